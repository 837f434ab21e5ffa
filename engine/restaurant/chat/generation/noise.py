"""What strangers and the reader will do to a turn, so that the network needs both words and marks."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from dqchat.engine.restaurant.entities import NAME, LookupTable
from dqchat.engine.understanding.reading import Act, Reading, Role

MISSED_SHARE = 0.25  # of turns: the reader misses what they do, and the words have to tell
STRANGE_SHARE = 0.35  # of turns: the words are none that the patterns have, and the marks have to tell
ADDED_SHARE = 0.15  # of turns: they do one more thing than their pattern did
RENUMBERED_SHARE = 0.2
_NEVER_GUESSED = frozenset((Act.CANCEL, Act.RESTART, Act.REST_ANY))
# The reader may say one thing in several ways.
_COMPANIONS = {Act.SELECT: Act.YES, Act.YES: Act.SELECT, Act.ANOTHER: Act.NO, Act.BYE: Act.THANKS}
_COMPANIONS |= {Act.DESCRIBE: Act.ASK, Act.COUNT: Act.ASK, Act.REST_ANY: Act.ANY, Act.HEDGE: Act.YES}
_COMPANIONS |= {Act.CANCEL: Act.HEDGE, Act.LIST: Act.ANOTHER}
_OFTEN_ADDED = (Act.ASK, Act.START, Act.THANKS, Act.YES, Act.NO, Act.SELECT, Act.ANOTHER) * 3
_WORD = re.compile(r"[^\W\d_]{2,}")


class Noise:
    def __init__(self, words: Sequence[str], tags: Sequence[str], rng: random.Random) -> None:
        self._tags, self._rng = tags, rng
        self._by_length: dict[int, list[str]] = {}
        for word in words:
            self._by_length.setdefault(len(word), []).append(word)

    def blur(self, text: str, meant: Reading) -> tuple[str, Reading, Reading]:
        """The text, what it now means, and what the reader makes of it."""
        rng, luck = self._rng, self._rng.random()
        if luck < MISSED_SHARE:
            mentions = tuple(m for m in meant.mentions if m.role != Role.ASKED or Act.VALUES in meant.acts)
            acts = meant.acts & (_NEVER_GUESSED | {Act.ASK} if rng.random() < 0.5 else _NEVER_GUESSED)
            return text, meant, Reading(acts, mentions)
        if luck < MISSED_SHARE + STRANGE_SHARE and (meant.acts or meant.mentions):
            share = rng.random()
            text = _WORD.sub(lambda word: self._other(word[0]) if rng.random() < share else word[0], text)
        added = {_COMPANIONS[act] for act in sorted(meant.acts) if act in _COMPANIONS and rng.random() < 0.3}
        if rng.random() < ADDED_SHARE and (meant.acts or meant.mentions):
            added.add(rng.choice([*Act, *_OFTEN_ADDED]))
        meant = replace(meant, acts=meant.acts | added)
        return text, meant, meant

    def table(self) -> LookupTable:
        """A lookup table, at times with a type's first indices used up, so that high ones are learned."""
        table = LookupTable()
        if self._rng.random() < RENUMBERED_SHARE:
            table.counts[self._rng.choice([NAME, *self._tags])] = self._rng.randint(1, 4)
        return table

    def _other(self, word: str) -> str:
        """An unknown word or any known one, as long as this one, so that the mentions keep their places."""
        known = self._by_length.get(len(word))
        return self._rng.choice(known) if known and self._rng.random() < 0.5 else "q" * len(word)
