"""Value functions made of α-vectors, and acting on them."""

import math
import time
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dqchat.engine.pomdp.model import Floats, Indices, Pomdp


@dataclass(frozen=True, eq=False)
class ValueFunction:
    """V(b) = max_α α·b. Each vector is the value of a plan that starts with its action."""

    vectors: Floats  # (K, S)
    actions: Indices  # (K,)

    def value(self, belief: Floats) -> float:
        return float((self.vectors @ belief).max())

    def action(self, belief: Floats) -> int:
        return int(self.actions[(self.vectors @ belief).argmax()])


class Lookahead:
    """Q(b, a) = R(b, a) + γ Σ_o max_α Σ_s' P(o, s' | b, a) α(s'), for every action."""

    def __init__(self, model: Pomdp, value_function: ValueFunction) -> None:
        self._model = model
        self._vectors = np.ascontiguousarray(value_function.vectors.T)  # (S, K)

    def q_values(self, belief: Floats) -> Floats:
        model = self._model
        actions, observations, states, chances = model.outcomes(belief)
        branches, rows = np.unique(actions * model.observation_count + observations, return_inverse=True)
        joint = sparse.coo_array((chances, (rows, states)), shape=(len(branches), model.state_count))
        best = np.asarray(joint @ self._vectors).reshape(len(branches), -1).max(axis=1)
        future = np.bincount(branches // model.observation_count, best, model.action_count)
        return np.asarray(model.rewards @ belief + model.discount * future)


def blind_policies(
    model: Pomdp, *, tolerance: float = 1e-6, max_steps: int = 5_000, deadline: float = math.inf
) -> ValueFunction:
    """The value of repeating each action for ever.

    The iteration starts from the worst case and only rises, so it is a lower bound wherever it stops.
    """
    transitions = sparse.block_diag(model.transitions, format="csr")
    values = np.repeat(model.rewards.min(axis=1), model.state_count) / (1 - model.discount)
    for _ in range(max_steps):
        before, values = values, model.rewards.ravel() + model.discount * (transitions @ values)
        if (values - before).max() <= tolerance or time.monotonic() > deadline:
            break
    return ValueFunction(values.reshape(model.rewards.shape), np.arange(model.action_count))
