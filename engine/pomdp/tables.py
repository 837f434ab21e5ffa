"""The tables of a `.pomdp` file, in which a later statement overrides an earlier one."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dqchat.engine.pomdp.model import Floats, row_entries

MAX_ENTRIES = 4_000_000
MAX_REWARD_WORK = 200_000_000
EVERY = slice(None)

Index = int | slice
"""One state, action or observation, or `EVERY` for `*`."""


class TooLargeError(Exception):
    pass


class ProbabilityTable:
    """T or O: a distribution for each action and state, kept as a log of assignments."""

    def __init__(self, actions: int, states: int, columns: int) -> None:
        self.shape = actions, states, columns
        self.lines = np.zeros((actions, states), dtype=np.int64)
        """The last line that set each row; 0 where none did."""
        self._rows = np.arange(actions * states).reshape(actions, states)
        self._valid_from = np.zeros((actions, states), dtype=np.int64)
        self._cells = array("q")
        self._values = array("d")

    def set_entry(self, action: Index, state: Index, column: int, value: float, line: int) -> None:
        self._log(np.reshape(self._rows[action, state] * self.shape[2] + column, -1), np.array(value))
        self.lines[action, state] = line

    def set_rows(self, action: Index, state: Index, row: Floats, line: int) -> None:
        self._clear(action, state, line)
        columns = np.flatnonzero(row)
        rows = np.reshape(self._rows[action, state], (-1, 1))
        self._check_room(rows.size * columns.size)
        self._log(rows * self.shape[2] + columns, row[columns])

    def set_identity(self, action: Index, line: int) -> None:
        self._clear(action, EVERY, line)
        self._log(self._rows[action] * self.shape[2] + np.arange(self.shape[1]), np.array(1.0))

    def build(self) -> sparse.csr_array:
        """The table as (A·S, columns)."""
        cells, values = np.asarray(self._cells), np.asarray(self._values)
        cells, from_end = np.unique(cells[::-1], return_index=True)
        last = len(values) - 1 - from_end
        rows, columns = np.divmod(cells, self.shape[2])
        keep = (last >= self._valid_from.ravel()[rows]) & (values[last] > 0)
        return sparse.csr_array(
            (values[last[keep]], (rows[keep], columns[keep])), shape=(self._rows.size, self.shape[2])
        )

    def _clear(self, action: Index, state: Index, line: int) -> None:
        self._valid_from[action, state] = len(self._values)
        self.lines[action, state] = line

    def _log(self, cells: np.ndarray, values: Floats) -> None:
        self._check_room(cells.size)
        self._cells.frombytes(cells.astype(np.int64).tobytes())
        self._values.frombytes(np.full(cells.shape, values, dtype=np.float64).tobytes())

    def _check_room(self, entries: int) -> None:
        if len(self._values) + entries > MAX_ENTRIES:
            raise TooLargeError(f"a table has more entries than the limit of {MAX_ENTRIES:,}")


@dataclass(frozen=True, slots=True)
class RewardRule:
    action: Index
    state: Index
    arrival: Index
    observation: Index
    values: Floats
    """One number, one for each observation, or one for each next state and observation."""


def expected_rewards(
    rules: Sequence[RewardRule], transitions: sparse.csr_array, observations: sparse.csr_array
) -> Floats:
    """R(s, a) = Σ P(s' | s, a) P(o | s', a) R(a, s, s', o), from one action's rules and tables."""
    count = transitions.shape[0]
    # Only what can happen is listed, and only in as much detail as the rules tell apart.
    if all(rule.observation == EVERY and rule.values.ndim == 0 for rule in rules):
        observations = sparse.csr_array(np.ones((count, 1)))
        if all(rule.arrival == EVERY for rule in rules):
            transitions = sparse.eye_array(count, format="csr")
    outcomes = int(np.diff(observations.indptr)[transitions.indices].sum())
    if outcomes > MAX_ENTRIES or outcomes * sum(rule.state == EVERY for rule in rules) > MAX_REWARD_WORK:
        raise TooLargeError("the rewards tell too many outcomes apart; give them by state and action")
    moves = transitions.tocoo()
    move, entries = row_entries(observations, moves.col.astype(np.intp))
    states, arrivals, seen = moves.row[move], moves.col[move], observations.indices[entries]
    bounds = np.searchsorted(states, np.arange(count + 1))
    rewards = np.zeros(len(move))
    for rule in rules:
        where = np.arange(
            *(bounds[rule.state : rule.state + 2] if isinstance(rule.state, int) else [outcomes])
        )
        if rule.arrival != EVERY:
            where = where[arrivals[where] == rule.arrival]
        if rule.observation != EVERY:
            where = where[seen[where] == rule.observation]
        rewards[where] = rule.values[(arrivals[where], seen[where])[2 - rule.values.ndim :]]
    return np.asarray(
        np.bincount(states, moves.data[move] * observations.data[entries] * rewards, count), dtype=np.float64
    )
