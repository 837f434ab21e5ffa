"""The mistakes behind a figure: searching and filtering them, and grouping them alone or against a rival."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dqchat.kb.text import fold

LAST_TURN = -1


class Place(NamedTuple):
    dialog: int
    turn: int = 0


class Tag(NamedTuple):
    """What a filter asks for."""

    facet: str
    value: str

    def __str__(self) -> str:
        return f"{self.facet}: {self.value}"


@dataclass(frozen=True)
class Mistake:
    place: Place
    kind: tuple[str, ...]  # the heading of its group
    words: tuple[str, ...]  # what the user said or wanted; then, if known, the right answer and the given one
    tags: tuple[Tag, ...]

    @cached_property
    def text(self) -> str:
        return fold(" ".join([*self.kind, *self.words, *(tag.value for tag in self.tags)]))


@dataclass(frozen=True, slots=True)
class Scored:
    """One model, policy or reader on one set of cases. The cases that it got right are only counted."""

    name: str
    mistakes: Mapping[Hashable, Mistake]  # by case, under the keys that its rivals use too
    cases: int
    dialogs: int


@dataclass(frozen=True, slots=True)
class Sieve:
    """A mistake passes if it has every word of the search, and every tag."""

    search: str = ""
    tags: frozenset[Tag] = frozenset()

    def __str__(self) -> str:
        search = [f'"{self.search.strip()}"'] if self.search.strip() else []
        return ", ".join([*search, *map(str, sorted(self.tags))])

    def sift(self, scored: Scored) -> dict[Hashable, Mistake]:
        words = fold(self.search).split()
        return {
            case: mistake
            for case, mistake in scored.mistakes.items()
            if self.tags.issubset(mistake.tags) and all(word in mistake.text for word in words)
        }


class Group(NamedTuple):
    heading: tuple[str, ...]
    mistakes: Sequence[Mistake]


def against(own: Scored, rival: Scored, sieve: Sieve) -> list[Group]:
    """The cases on which the two differ, each way round. A group holds the mistakes of the one that erred."""
    return [
        Group(
            (f"{right.name} right, {wrong.name} wrong",),
            [mistake for case, mistake in sieve.sift(wrong).items() if case not in right.mistakes],
        )
        for right, wrong in ((rival, own), (own, rival))
    ]


def by_kind(mistakes: Iterable[Mistake]) -> list[Group]:
    """The commonest first."""
    kinds = defaultdict(list)
    for mistake in mistakes:
        kinds[mistake.kind].append(mistake)
    return sorted((Group(*pair) for pair in kinds.items()), key=lambda group: -len(group.mistakes))
