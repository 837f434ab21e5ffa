"""A domain's table, ready to be searched."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dqchat.kb.domain import Column, Domain, Match
from dqchat.kb.errors import InputError
from dqchat.kb.parsing.columns import read_column
from dqchat.kb.table import Table

_COMPARE = {"at_most": np.less_equal, "at_least": np.greater_equal, "equal": np.equal}


class Row(NamedTuple):
    name: str
    cells: Mapping[str, str]  # by key; an empty cell is left out
    number: int = -1  # its place in the catalog


class Condition(NamedTuple):
    value: str
    match: Match = "equal"


def number_text(number: float) -> str:
    return f"{number:.15g}"


def required_columns(domain: Domain) -> list[str]:
    return [domain.name, *(column.column for column in domain.columns.values() if not column.optional)]


class Catalog:
    def __init__(self, domain: Domain, names: Sequence[str], cells: Mapping[str, Sequence[str]]) -> None:
        """`cells` holds each key's column as text: numbers as `number_text`, flags as yes or no."""
        self.domain = domain
        self.names = names
        self.cells = cells
        self._numbers: dict[str, NDArray[np.float64]] = {}
        self._codes: dict[str, dict[str, int]] = {}
        for key, column in domain.columns.items():
            if column.kind in ("number", "people"):
                self._numbers[key] = np.array([float(cell or "nan") for cell in cells[key]])
            elif key in domain.search:
                commonest = Counter(filter(None, cells[key])).most_common()
                self._codes[key] = codes = {value: code for code, (value, _) in enumerate(commonest)}
                self._numbers[key] = np.array([codes.get(cell, np.nan) for cell in cells[key]], dtype=float)
        key, ascending = domain.ranking
        scores = self._numbers[key] if key else np.zeros(len(names))
        self._best_first = np.argsort(scores if ascending else -scores, kind="stable")  # unrated rows last

    @classmethod
    def from_table(cls, domain: Domain, table: Table) -> "Catalog":
        names = table.texts(domain.name)
        if not names:
            raise InputError("the table has no rows", table.path)
        if "" in names:
            raise InputError(f"this row has no {domain.name}", table.path, table.lines[names.index("")])
        return cls(domain, names, {key: _cells(table, column) for key, column in domain.columns.items()})

    def __len__(self) -> int:
        return len(self.names)

    def subset(self, numbers: Sequence[int]) -> "Catalog":
        cells = {key: [column[n] for n in numbers] for key, column in self.cells.items()}
        return Catalog(self.domain, [self.names[n] for n in numbers], cells)

    def row(self, number: int) -> Row:
        cells = {key: column[number] for key, column in self.cells.items() if column[number]}
        return Row(self.names[number], cells, number)

    def values(self, key: str) -> Collection[str]:
        """A searched category's values, commonest first."""
        return self._codes[key].keys()

    def search(self, query: Mapping[str, Condition], limit: int, skip: Collection[int] = ()) -> list[Row]:
        """The best matching rows with distinct names, in the table's order."""
        mask = self._matching(query)
        mask[list(skip)] = False
        best: dict[str, int] = {}
        for number in self._best_first[mask[self._best_first]]:
            best.setdefault(self.names[number], int(number))
            if len(best) == limit:
                break
        return [self.row(number) for number in sorted(best.values())]

    def named(self, name: str, query: Mapping[str, Condition]) -> Row:
        """Of the rows with this name, the best among those that meet most of the query."""
        met = sum((self._meets(key, condition) for key, condition in query.items()), np.zeros(len(self)))
        namesakes = [number for number in self._best_first.tolist() if self.names[number] == name]
        return self.row(max(namesakes, key=lambda number: met[number]))

    def relaxable(self, query: Mapping[str, Condition]) -> list[str]:
        """The keys of which dropping one alone would give a match."""
        return [key for key in query if self._matching({k: c for k, c in query.items() if k != key}).any()]

    def _matching(self, query: Mapping[str, Condition]) -> NDArray[np.bool_]:
        masks = (self._meets(key, condition) for key, condition in query.items())
        return reduce(np.logical_and, masks, np.ones(len(self), dtype=bool))

    def _meets(self, key: str, condition: Condition) -> NDArray[np.bool_]:
        column = self._numbers[key]
        if key in self._codes:
            return np.equal(column, self._codes[key].get(condition.value, -1))
        if self.domain.search[key].kind == "people":
            return ~(column < float(condition.value))  # a row that states no limit has none
        return np.asarray(_COMPARE[condition.match](column, float(condition.value)))


def _cells(table: Table, column: Column) -> list[str]:
    if column.optional and column.column not in table:
        return [""] * len(table)
    spelled = {bool: lambda c: "yes" if c else "no", int: number_text, float: number_text, tuple: ", ".join}
    return ["" if c is None else spelled.get(type(c), str)(c) for c in read_column(table, column).cells]
