"""Ambiguities that other tables will bring, added to training turns so that context has to decide."""

import random
from collections import deque
from collections.abc import Sequence

from dqchat.engine.restaurant.chat.reader import ABSENT, OR, STRANGE
from dqchat.engine.restaurant.entities import NAME, Entity, LookupTable, Pieces
from dqchat.engine.restaurant.vocabulary import UNKNOWN
from dqchat.kb.domain import Domain

DECOY_SHARE = 0.1  # of turns: an everyday word is also some value ("a nice place")
EVERYDAY_SHARE = 0.08  # of values: it is also an everyday word ("in Nice")
PRESENT_SHARE = 0.6  # of everyday words that name a value which this table lacks: another table has it
TWO_TYPES_SHARE = 0.03  # of values: it is also a value of another column
UNKNOWN_WORD_SHARE = 0.25  # of turns: strangers use words that no pattern has
RENUMBERED_SHARE = 0.2


class Noise:
    def __init__(self, domain: Domain, words: Sequence[str], rng: random.Random) -> None:
        self._tags = [NAME, *(slot.tag for slot in domain.search.values() if slot.kind == "category")]
        # Drawn as often as decoys are, so that the word itself does not tell the two cases apart.
        self._words = deque([word for word in words if len(word) > 3], maxlen=5_000)
        self._nouns = {noun for slot in domain.search.values() for noun in (slot.label, *slot.nouns)}
        self._rng = rng

    def blur(self, pieces: Pieces) -> Pieces:
        rng = self._rng
        decoy = rng.randrange(len(pieces)) if rng.random() < DECOY_SHARE else -1
        blurred: list[str | Entity] = []
        for position, piece in enumerate(pieces):
            readings = [piece]
            if piece == ABSENT and pieces[position - 2] == OR and rng.random() < PRESENT_SHARE:
                continue
            if OR in pieces[max(position - 1, 0) : position + 2]:
                if isinstance(piece, str) and piece.isalpha() and rng.random() < 0.3:
                    self._words.append(piece)
            elif isinstance(piece, str):
                if position == decoy and piece.isalpha() and len(piece) > 2:
                    readings += [OR, Entity(rng.choice(self._tags), piece)]
                    self._words.append(piece)
            elif piece.tag in self._tags and rng.random() < EVERYDAY_SHARE:
                readings = [rng.choice(self._words), OR, piece]
            elif ABSENT in pieces[position + 1 : position + 2]:
                pass
            elif piece.tag in self._tags and len(pieces) > 3 and rng.random() < TWO_TYPES_SHARE:
                twin = Entity(rng.choice(self._tags), piece.value)
                first, second = (piece, twin)[:: rng.choice([1, -1])]
                readings = [first, OR, second] if twin != piece else readings
            blurred += readings
        while len(pieces) > 1 and rng.random() < UNKNOWN_WORD_SHARE:
            self._insert_unknown_word(blurred)
        return tuple(blurred)

    def _insert_unknown_word(self, pieces: list[str | Entity]) -> None:
        """Anywhere but where it would read as a value, or would part the readings of one phrase."""
        word = self._rng.choice([UNKNOWN, UNKNOWN, STRANGE])
        at = self._rng.randint(0, len(pieces))
        before, after = pieces[max(at - 1, 0) : at], pieces[at : at + 1]
        names_a_value = self._nouns.intersection(after) or (word == STRANGE and before == ["in"])
        if OR not in before + after and after != [ABSENT] and not names_a_value:
            pieces.insert(at, word)

    def table(self) -> LookupTable:
        """A lookup table, at times with a type's first indices used up, so that high ones are learned."""
        table = LookupTable()
        if self._rng.random() < RENUMBERED_SHARE:
            table.counts[self._rng.choice([NAME, NAME, "NUM", *self._tags])] = self._rng.randint(1, 6)
        return table
