"""The summary POMDP's tables, counted from dialogs (§5.2, step 1)."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dqchat.engine.media.actions import SUMMARY_ACTIONS
from dqchat.engine.pomdp.model import Floats, Pomdp
from dqchat.engine.simulation.episode import SUCCESS_REWARD, TURN_REWARD

# The summary states before the first turn and after a booking, each with an observation of its own.
START, END = -2, -1
BOOK = SUMMARY_ACTIONS.index("book")
# Each action is taken to have wasted this many turns in each state, so that one lucky try does not decide.
PRIOR_TURNS = 1.0
# A summary state does not always settle what is legal. An action that was legal in a smaller share of the
# visits to a state only wastes a turn there, so that no plan relies on it. A booking there counts as a
# failure instead: it is legal there only where the belief is wrong, and it ends the dialog.
RARELY_LEGAL = 0.1

Tally = defaultdict[tuple[int, ...], float]


def _tally() -> Tally:
    return defaultdict(float)


@dataclass
class Counts:
    """A corpus, reduced to what the tables need."""

    moves: Tally = field(default_factory=_tally)  # by s, a, s' and o
    successes: Tally = field(default_factory=_tally)  # by the s of the booking
    taken: Tally = field(default_factory=_tally)  # by s and a
    legal: Tally = field(default_factory=_tally)  # by s and a

    def merge(self, other: "Counts") -> None:
        for own, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            for key, count in theirs.items():
                own[key] += count


class Tables(NamedTuple):
    """A model over the summary states and observations that the corpus met."""

    model: Pomdp
    states: list[int]
    observations: list[int]


def estimate(counts: Counts, discount: float) -> tuple[Tables, sparse.csr_array]:
    """The model, and for each observation the belief that it alone gives."""
    moves, weights = np.array(list(counts.moves)), np.array(list(counts.moves.values()), dtype=float)
    states = np.unique(np.concatenate([[START, END], moves[:, 0], moves[:, 2]]))
    observations = np.unique(np.concatenate([[START, END], moves[:, 3]]))
    before, after = states.searchsorted(moves[:, 0]), states.searchsorted(moves[:, 2])
    actions, seen = moves[:, 1], observations.searchsorted(moves[:, 3])
    size, shape = len(states), (len(states), len(observations))

    def by_state(tally: Tally, *rest: int) -> Floats:
        return np.array([tally.get((state, *rest), 0.0) for state in states.tolist()])

    ends = sparse.csr_array((np.ones(2), ([0, 1], [0, 1])), shape)
    pooled = sparse.csr_array((weights, (after, seen)), shape) + ends
    visits = sum(by_state(counts.taken, action) for action in range(len(SUMMARY_ACTIONS)))
    transitions, emissions = [], []
    rewards = np.full((len(SUMMARY_ACTIONS), size), TURN_REWARD)
    for action in range(len(SUMMARY_ACTIONS)):
        open_to = by_state(counts.legal, action) >= RARELY_LEGAL * visits
        own = (actions == action) & (open_to[before] | (action == BOOK))
        moved = sparse.csr_array((weights[own], (before[own], after[own])), (size, size))
        transitions.append(_normalized(moved + PRIOR_TURNS * sparse.eye_array(size)))
        emitted = sparse.csr_array((weights[own], (after[own], seen[own])), shape)
        emissions.append(_normalized(emitted + _normalized(pooled)))
        if action == BOOK:
            earned = SUCCESS_REWARD * by_state(counts.successes) * open_to + TURN_REWARD * PRIOR_TURNS
            rewards[action] = earned / (moved.sum(axis=1) + PRIOR_TURNS)
    rewards[:, states == END] = 0
    model = Pomdp.from_tables(transitions, emissions, rewards, discount, states == START)
    return Tables(model, states.tolist(), observations.tolist()), _normalized(sparse.csr_array(pooled.T))


def _normalized(table: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(1 / table.sum(axis=1)) @ table)
