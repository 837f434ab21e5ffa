"""Recorded delexicalization (§2.1): entities become indexed placeholders, and a table remembers them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

NAME = "NAME"
LATER = "#"  # "CITY#2" is the hole for a reply's second city
PLACEHOLDER = re.compile(r"\[([A-Z][A-Z0-9]*)-([0-9]+)\]")


class Entity(NamedTuple):
    tag: str  # its type, such as "LOC"
    value: str  # as the KB spells it
    row: int | None = None  # in the chat, where two rows may share a name


Pieces = tuple[str | Entity, ...]  # an utterance whose entities have been found
Sentence = tuple[str, ...]  # an utterance as the network sees it


def placeholder(tag: str, index: int) -> str:
    return f"[{tag}-{index}]"


class LookupTable:
    """Numbers each type's entities in order of appearance, and turns them back into values."""

    def __init__(self) -> None:
        self._placeholders: dict[Entity, str] = {}
        self.entities: dict[str, Entity] = {}
        self.counts: dict[str, int] = {}

    def copy(self) -> "LookupTable":
        twin = LookupTable()
        vars(twin).update({name: table.copy() for name, table in vars(self).items()})
        return twin

    def record(self, entity: Entity) -> str:
        if entity not in self._placeholders:
            self.counts[entity.tag] = index = self.counts.get(entity.tag, 0) + 1
            self._placeholders[entity] = token = placeholder(entity.tag, index)
            self.entities[token] = entity
        return self._placeholders[entity]

    def find(self, entity: Entity) -> str | None:
        return self._placeholders.get(entity)

    def delexicalize(self, pieces: Iterable[str | Entity]) -> Sentence:
        return tuple([piece if isinstance(piece, str) else self.record(piece) for piece in pieces])

    def lexicalize(self, text: str) -> str:
        """Put the values back. A placeholder that the table lacks stays as it is."""
        return PLACEHOLDER.sub(lambda m: self.entities[m[0]].value if m[0] in self.entities else m[0], text)

    def to_json(self) -> dict[str, str]:
        return {token[1:-1]: entity.value for token, entity in self.entities.items()}
