"""One column's cells, coded so that a constraint is tested once for each distinct value."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dqchat.kb.query import Constraint, Value


class Range(NamedTuple):
    """A cell such as "10-15" or "50+". It holds every number between its ends, which may be infinite."""

    low: float
    high: float

    @property
    def bounds(self) -> Constraint:
        low, high = (end if isfinite(end) else None for end in self)
        return Constraint(low=low, high=high)


Cell = Value | tuple[Value, ...] | None  # None where it is unknown
Truths = NDArray[np.bool_]


def values_in(cell: Cell) -> tuple[Value, ...]:
    if isinstance(cell, Range):
        return tuple(filter(isfinite, cell))
    return () if cell is None else cell if isinstance(cell, tuple) else (cell,)


class Index:
    def __init__(self, cells: Sequence[Cell], order: NDArray[np.intp] | slice = slice(None)) -> None:
        """Rows are numbered by their place in `order`."""
        distinct = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        self._cell_of_row = np.fromiter(map(distinct.__getitem__, cells), np.intp, len(cells))[order]
        self.values: list[Any] = sorted({value for cell in distinct for value in values_in(cell)})
        self._codes = {value: code for code, value in enumerate(self.values)}
        # Each value of each distinct cell, as the cell's code and the value's.
        pairs = [(code, self._codes[value]) for cell, code in distinct.items() for value in values_in(cell)]
        self._holders, self._held = np.array(pairs, np.intp).reshape(-1, 2).T.copy()
        self._known = np.array([cell is not None for cell in distinct], bool)
        ranges = [(code, *cell) for cell, code in distinct.items() if isinstance(cell, Range)]
        self._ranges = np.array(ranges, float).reshape(-1, 3)

    def meeting(self, constraint: Constraint) -> Truths:
        """Which rows meet a constraint. An unknown cell meets none."""
        met = self._known.copy()
        if constraint.any_of:
            met &= self._having(constraint.any_of)
        if constraint.none_of:
            met &= ~self._having(constraint.none_of)
        for value in constraint.all_of:
            met &= self._having([value])
        if (constraint.low, constraint.high) != (None, None):
            ends = constraint.low, constraint.high
            met &= self._holding(self._between(*ends), within=ends)
        return met.take(self._cell_of_row)

    def unknown(self) -> Truths:
        return ~self._known.take(self._cell_of_row)

    def counts(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """How many of these rows hold each of `values`."""
        of_cells = np.bincount(self._cell_of_row[rows], minlength=len(self._known))
        return np.bincount(self._held, of_cells[self._holders], len(self.values)).astype(np.intp)

    def ranks(self, *, descending: bool) -> NDArray[np.intp]:
        """A number for each row by which to sort it. Unknown cells come last."""
        of_cells = np.full(len(self._known), len(self.values))
        np.minimum.at(of_cells, self._holders, -self._held if descending else self._held)
        return of_cells.take(self._cell_of_row)

    def _having(self, values: Sequence[Value]) -> Truths:
        chosen = np.zeros(len(self.values), bool)
        chosen[[self._codes[value] for value in values if value in self._codes]] = True
        return self._holding(chosen, within=values)

    def _between(self, low: Any, high: Any) -> Truths:
        chosen = np.zeros(len(self.values), bool)
        textual = bool(self.values) and isinstance(self.values[0], str)
        if all(bound is None or isinstance(bound, str) == textual for bound in (low, high)):
            start = 0 if low is None else bisect_left(self.values, low)
            chosen[start : None if high is None else bisect_right(self.values, high)] = True
        return chosen

    def _holding(self, chosen: Truths, within: Sequence[Value | None]) -> Truths:
        """Which distinct cells hold a chosen value, or are a range that one of `within` falls in."""
        holds = np.zeros(len(self._known), bool)
        holds[self._holders[chosen.take(self._held)]] = True
        for number in within if len(self._ranges) else ():
            if isinstance(number, int | float):
                codes, lows, highs = self._ranges.T
                holds[codes[(lows <= number) & (number <= highs)].astype(np.intp)] = True
        return holds
