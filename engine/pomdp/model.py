"""A discrete POMDP with sparse tables, and its belief update."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Pomdp:
    transitions: tuple[sparse.csr_array, ...]
    """For each action, P(s' | s, a) as (S, S')."""
    observations: tuple[sparse.csr_array, ...]
    """For each action, P(o | s', a) as (S', O)."""
    rewards: Floats
    """The expected reward R(s, a), as (A, S)."""
    discount: float
    start: Floats

    @classmethod
    def from_tables(
        cls,
        transitions: Iterable[Any],
        observations: Iterable[Any],
        rewards: ArrayLike,
        discount: float,
        start: ArrayLike,
    ) -> Self:
        """Build a model from one dense or sparse table for each action."""
        return cls(
            tuple(sparse.csr_array(table, dtype=np.float64) for table in transitions),
            tuple(sparse.csr_array(table, dtype=np.float64) for table in observations),
            np.asarray(rewards, dtype=np.float64),
            discount,
            np.asarray(start, dtype=np.float64),
        )

    def __post_init__(self) -> None:
        if not 0 <= self.discount < 1:
            raise ValueError("the discount must be at least 0 and below 1")
        if self.rewards.ndim != 2 or not np.isfinite(self.rewards).all():
            raise ValueError("rewards must be finite, with a row for each action")
        actions, states = self.rewards.shape
        if len(self.transitions) != actions or len(self.observations) != actions:
            raise ValueError("each action needs a transition table and an observation table")
        for name, tables, shape in (
            ("transition", self.transitions, (states, states)),
            ("observation", self.observations, (states, self.observation_count)),
            ("start", (sparse.csr_array(self.start[None]),), (1, states)),
        ):
            for table in tables:
                if table.shape != shape:
                    raise ValueError(f"a {name} table has the shape {table.shape}, not {shape}")
                if (table.data < 0).any() or not np.allclose(table.sum(axis=1), 1, atol=1e-5):
                    raise ValueError(f"a row of a {name} table is not a probability distribution")

    @property
    def action_count(self) -> int:
        return len(self.transitions)

    @property
    def state_count(self) -> int:
        return len(self.start)

    @property
    def observation_count(self) -> int:
        return int(self.observations[0].shape[1])

    @cached_property
    def arrivals(self) -> sparse.csr_array:
        """All transitions as (A·S', S): times a belief, it predicts for every action at once."""
        return sparse.csr_array(sparse.vstack([table.T for table in self.transitions]))

    @cached_property
    def emissions(self) -> sparse.csr_array:
        """All observation tables as (A·S', O)."""
        return sparse.csr_array(sparse.vstack(self.observations))

    @cached_property
    def likelihoods(self) -> sparse.csr_array:
        """All observation tables as (A·O, S')."""
        return sparse.csr_array(sparse.vstack([table.T for table in self.observations]))

    @cached_property
    def _arrivals_by_action(self) -> tuple[sparse.csr_array, ...]:
        return tuple(sparse.csr_array(table.T) for table in self.transitions)

    def predict(self, belief: Floats, action: int) -> Floats:
        """P(s' | b, a) = Σ_s P(s' | s, a) b(s)."""
        return np.asarray(self._arrivals_by_action[action] @ belief)

    def update(self, belief: Floats, action: int, observation: int) -> Floats:
        """b'(s') ∝ P(o | s', a) P(s' | b, a).

        A learned model can rule out what then happens. The observation alone is then believed, or,
        if no state gives it, the prediction alone.
        """
        if not 0 <= observation < self.observation_count:
            raise IndexError(f"there is no observation {observation}")
        row = action * self.observation_count + observation
        entries = slice(*self.likelihoods.indptr[row : row + 2])
        likelihood = np.zeros(self.state_count)
        likelihood[self.likelihoods.indices[entries]] = self.likelihoods.data[entries]
        predicted = self.predict(belief, action)
        weights = next(w for w in (likelihood * predicted, likelihood, predicted) if w.any())
        return weights / float(weights.sum())

    def outcomes(self, belief: Floats) -> tuple[Indices, Indices, Indices, Floats]:
        """The actions, observations, next states and P(o, s' | b, a) of all that can follow a belief."""
        predicted = self.arrivals @ belief
        reached = np.flatnonzero(predicted)
        source, entries = row_entries(self.emissions, reached)
        actions, states = np.divmod(reached, self.state_count)
        chances = predicted[reached][source] * self.emissions.data[entries]
        return actions[source], self.emissions.indices[entries].astype(np.intp), states[source], chances


def row_entries(table: sparse.csr_array, rows: Indices) -> tuple[Indices, Indices]:
    """For each stored entry of these rows, its row's place in `rows` and its own in `table.data`."""
    starts = table.indptr[rows]
    counts = table.indptr[rows + 1] - starts
    source = np.repeat(np.arange(len(rows)), counts)
    return source, np.arange(len(source)) + (starts - counts.cumsum() + counts)[source]
