"""A simulated user's turn in words, and an error model that types them badly for the real reader to read."""

import re
from datetime import date
from functools import cache, lru_cache
from random import Random
from string import ascii_lowercase

from dqchat.engine.dialog.offers import Offers
from dqchat.engine.dialog.validation import screen
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.chat.hearing import context_of
from dqchat.engine.media.frames import ANY, Concept
from dqchat.engine.media.goal import Search
from dqchat.engine.media.manager import Dialog
from dqchat.engine.media.normalization import concepts_of
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.state import Concepts
from dqchat.engine.understanding.loading import load_reader

OPENINGS = ("I am looking for a {thing}", "Please find me a {thing}", "Hello, I need a {thing}")
_WORD = re.compile(r"[^\W\d_]{4,}")  # Shorter ones are seldom mistyped, and a wrong digit is no slip to mend.

_reader = cache(load_reader)
_wording = lru_cache(maxsize=8)(Wording)


def in_words(said: Concepts, ontology: Ontology, words: Wording) -> str:
    def phrase(concept: Concept) -> str:
        if (key := ontology.column_of(concept.slot)) in words.columns:
            return words("user.ask" if concept.act == "ask" else "user.withdraw", label=words.label(key))
        return words(words.language.choose("user", concept.slot, "skip"))

    given = [concept for concept in said if concept.act == "inform" and concept.value != ANY]
    wishes = words.wishes(ontology.wishes((slot, value) for _, slot, value in given))
    return ", ".join(filter(None, (*(phrase(concept) for concept in said if concept not in given), wishes)))


def mistyped(word: str, random: Random) -> str:
    """Two letters swapped, or one dropped, doubled or replaced."""
    at = random.randrange(1, len(word) - 1)
    first, second = word[at], word[at + 1]
    slips = (second + first, second, first + first + second, random.choice(ascii_lowercase) + second)
    return word[:at] + random.choice(slips) + word[at + 2 :]


class Sentences:
    """`noise` is the chance that a word is mistyped. The reader may err without any."""

    def __init__(self, noise: float, search: Search, today: date, reader: str = "judge") -> None:
        self._noise = noise
        self._search = search
        self._today = today
        self._reader = _reader(reader)

    def typed(self, said: Concepts, random: Random, dialog: Dialog) -> str:
        words = _wording(self._search.catalog)
        text = in_words(said, self._search.ontology, words)
        if dialog.action.form == "greet":
            text = f"{random.choice(OPENINGS).format(thing=words.domain.thing)} {text}"
        return _WORD.sub(lambda m: mistyped(m[0], random) if random.random() < self._noise else m[0], text)

    def hear(self, said: Concepts, random: Random, dialog: Dialog) -> NBest:
        catalog, today, row = self._search.catalog, self._today, dialog.action.row
        context = context_of(dialog, Offers() if row is None else Offers().offer(row), today, "en")
        heard: dict[Concepts, float] = {}
        for reading in self._reader.read(self.typed(said, random, dialog), catalog, context):
            concepts = concepts_of(screen(reading, catalog.domain, today)[0], dialog, self._search)
            heard[concepts] = heard.get(concepts, 0.0) + reading.probability
        return sorted(heard.items(), key=lambda entry: -entry[1])
