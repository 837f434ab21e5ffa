"""The middle of three ordered values, as named by ruling out both ends: "not cheap, but not too dear"."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from dqchat.engine.language.tokens import Token, split_words
from dqchat.engine.language.values import ValueIndex
from dqchat.engine.restaurant.entities import Entity
from dqchat.kb.domain import Column

_NEGATIONS = frozenset(("not", "no", "nothing", "neither", "nor", "dont", "isnt", "without"))
_REACH = 4  # from a negation to its end, as in "not at the very cheapest"
_GAP = 7  # between the two ends


class MiddleBand:
    def __init__(self, column: Column, entity: Entity) -> None:
        self.entity = entity
        self._ends: ValueIndex[str] = ValueIndex()
        for end in column.bands[::2]:
            for phrase in next((group for group in column.synonyms if end in group), [end]):
                if _NEGATIONS.isdisjoint(split_words(phrase)):
                    self._ends.add(phrase, end)

    def find(self, tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
        words = [token.text for token in tokens]
        openers = [i for i, word in enumerate(words) if word in _NEGATIONS or word == "between"]
        for first, second in pairwise(self._ends.find(tokens) if openers else ()):
            start = max((i for i in openers if first.start - _REACH <= i < first.start), default=None)
            gap = words[first.end : second.start]
            if start is None or first.value == second.value or len(gap) > _GAP:
                continue
            # In "not cheap, expensive" the negation stops at the comma.
            if gap[:1] == ["and" if words[start] == "between" else "or"] or not _NEGATIONS.isdisjoint(gap):
                yield start, second.end
