"""Many episodes of a POMDP at once: to score a policy, and to find the beliefs that it meets."""

from math import ceil, log

import numpy as np
from scipy import sparse

from dqchat.engine.pomdp.model import Floats, Indices, Pomdp
from dqchat.engine.pomdp.values import ValueFunction
from dqchat.kb.errors import InputError

EPISODES_AT_ONCE = 500
# An episode is cut when the discount has shrunk its rewards to this share.
NEGLIGIBLE = 1e-4
MAX_HORIZON = 100_000


class _RowSampler:
    """Draws a column from each given row of a table of distributions."""

    def __init__(self, table: sparse.csr_array) -> None:
        self._table = table
        self._cumulative = np.concatenate([[0], table.data.cumsum()])

    def draw(self, rows: Indices, random: np.random.Generator) -> Indices:
        first, end = self._table.indptr[rows], self._table.indptr[rows + 1]
        points = random.uniform(self._cumulative[first], self._cumulative[end])
        entries = np.searchsorted(self._cumulative, points, side="right") - 1
        return np.asarray(self._table.indices[np.clip(entries, first, end - 1)], dtype=np.intp)


class Episodes:
    """The hidden states of parallel episodes, and an agent's belief in each."""

    def __init__(self, model: Pomdp, count: int, random: np.random.Generator) -> None:
        self._model, self._random = model, random
        self._transitions = _RowSampler(sparse.csr_array(sparse.vstack(model.transitions)))
        self._emissions = _RowSampler(model.emissions)
        self.states = np.zeros(count, dtype=np.intp)
        self.beliefs = np.zeros((count, model.state_count))
        self.restart(np.arange(count))

    def restart(self, episodes: Indices) -> None:
        start = self._model.start
        self.states[episodes] = self._random.choice(len(start), len(episodes), p=start / start.sum())
        self.beliefs[episodes] = start

    def greedy_actions(self, policy: ValueFunction) -> Indices:
        return np.asarray(policy.actions[(self.beliefs @ policy.vectors.T).argmax(axis=1)])

    def step(self, actions: Indices) -> Floats:
        """Act in every episode, and return the rewards."""
        model = self._model
        rewards = model.rewards[actions, self.states]
        self.states = self._transitions.draw(actions * model.state_count + self.states, self._random)
        seen = self._emissions.draw(actions * model.state_count + self.states, self._random)
        for action in np.unique(actions):
            acting = actions == action
            self.beliefs[acting] = model.predict(self.beliefs[acting].T, action).T
        self.beliefs *= model.likelihoods[actions * model.observation_count + seen].toarray()
        self.beliefs /= self.beliefs.sum(axis=1, keepdims=True)
        return rewards


def simulate(model: Pomdp, policy: ValueFunction, episodes: int, seed: int = 0) -> Floats:
    """The discounted return of each episode, when the best vector's action is always taken."""
    random = np.random.default_rng(seed)
    horizon = ceil(log(NEGLIGIBLE) / log(model.discount)) if model.discount else 1
    if horizon > MAX_HORIZON:
        raise InputError(f"at this discount an episode has more steps than the limit of {MAX_HORIZON:,}")
    returns = np.zeros(episodes)
    for first in range(0, episodes, EPISODES_AT_ONCE):
        share = returns[first : first + EPISODES_AT_ONCE]
        running = Episodes(model, len(share), random)
        for step in range(horizon):
            share += model.discount**step * running.step(running.greedy_actions(policy))
    return returns
