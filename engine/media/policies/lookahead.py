"""One step of lookahead, made fast by how few summary states an observation leaves possible."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from dqchat.engine.pomdp.model import Floats, Indices, Pomdp
from dqchat.engine.pomdp.values import Lookahead, ValueFunction

MOST_STATES = 32  # in a group, for its plans to be worth tabling
SLACK = 0.3  # of reward. Near twins of an α-vector change no decision, and cost time at every turn
MOST_ENTRIES = 100_000_000  # in all the tables


class _Plans(NamedTuple):
    """What each way of going on is worth in each possible state. A branch is an action and an observation."""

    states: list[int]
    rewards: Floats  # (A, states)
    futures: NDArray[np.float32]  # (states, plans), discounted and weighted by the branch's chance
    starts: Indices  # (branches,) of their plans
    actions: Indices  # (branches,)


class TabledLookahead:
    """The Q values of `Lookahead`, with all but the belief worked out once for each group of states."""

    def __init__(self, model: Pomdp, values: ValueFunction) -> None:
        self._model = model
        self._vectors = values.vectors
        self._plain = Lookahead(model, values)
        # States that share an observation form a group, and a belief never spans two groups.
        emissions = sparse.csr_array(sum(model.observations[1:], model.observations[0]))
        count, groups = connected_components(emissions @ emissions.T)
        self._members = [np.flatnonzero(groups == group) for group in range(count)]
        self._group_of: list[int] = groups[emissions.argmax(axis=0)].tolist()  # by observation
        self._tabled = max(map(len, self._members)) <= MOST_STATES
        self._useful: dict[int, Indices] = {}
        self._plans: dict[int, _Plans] = {}
        self._entries = 0

    def q_values(self, observation: int, belief: Mapping[int, float]) -> list[float]:
        """`belief` is over the states that can give `observation`."""
        group = self._group_of[observation]
        if group not in self._plans:
            if not self._tabled:
                dense = np.zeros(self._model.state_count)
                dense[list(belief)] = list(belief.values())
                return list(map(float, self._plain.q_values(dense)))
            if self._entries > MOST_ENTRIES:
                self._plans, self._entries = {}, 0
            self._plans[group] = self._table(group)
            self._entries += self._plans[group].futures.size
        states, rewards, futures, starts, actions = self._plans[group]
        weights = np.array([belief.get(state, 0.0) for state in states], dtype=np.float32)
        best = np.maximum.reduceat(weights @ futures, starts)
        q: list[float] = (rewards @ weights + np.bincount(actions, best)).tolist()
        return q

    def _table(self, group: int) -> _Plans:
        model, states = self._model, self._members[group]
        sure = np.zeros((len(states), model.state_count))
        sure[np.arange(len(states)), states] = 1
        outcomes = [model.outcomes(belief) for belief in sure]
        origins = np.repeat(np.arange(len(states)), [len(chances) for *_, chances in outcomes])
        actions, observations, reached, chances = map(np.concatenate, zip(*outcomes, strict=True))
        branches, branch = np.unique(actions * model.observation_count + observations, return_inverse=True)
        shape = len(branches) * len(states), model.state_count
        joint = sparse.csr_array((chances, (branch * len(states) + origins, reached)), shape)
        worth = (joint @ self._vectors.T).reshape(len(branches), len(states), -1)
        useful = [
            self._undominated(self._group_of[seen]) for seen in (branches % model.observation_count).tolist()
        ]
        counts = np.array([len(vectors) for vectors in useful])
        futures = (
            model.discount * worth[np.repeat(np.arange(len(branches)), counts), :, np.concatenate(useful)]
        )
        starts, actions = counts.cumsum() - counts, branches // model.observation_count
        return _Plans(
            states.tolist(), model.rewards[:, states], futures.T.astype(np.float32, "C"), starts, actions
        )

    def _undominated(self, group: int) -> Indices:
        """The α-vectors that no other comes within `SLACK` of in all of a group's states."""
        if group not in self._useful:
            vectors = self._vectors[:, self._members[group]]
            left, kept = np.argsort(-vectors.sum(axis=1), kind="stable"), []
            while len(left):
                kept.append(left[0])
                left = left[(vectors[left] > vectors[left[0]] + SLACK).any(axis=1)]
            self._useful[group] = np.array(kept)
        return self._useful[group]
