"""`best`: a small Q-network over the observation and the legal moves. It runs in numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dqchat.engine.media.actions import BeliefFeatures, Option
from dqchat.engine.media.manager import Decision, Dialog, mixed
from dqchat.engine.media.policies.observation import FEATURES, Memory, Observer, inputs_of, observe
from dqchat.engine.media.policies.recipes import NetworkRecipe
from dqchat.engine.media.policies.store import Arrays, Epoch, write_policy
from dqchat.engine.media.wide import MOVES

Floats = NDArray[np.float32]
Layers = Sequence[tuple[Floats, Floats]]  # weights (inputs, outputs) and biases, with a ReLU between layers


class NetworkPolicy(Observer):
    def __init__(self, layers: Layers, mix: float) -> None:
        self.layers = layers
        self.mix = mix

    def q_values(self, inputs: Floats) -> Floats:
        """(..., features and mask) -> (..., moves)."""
        for weights, biases in self.layers[:-1]:
            inputs = np.maximum(inputs @ weights + biases, 0)
        weights, biases = self.layers[-1]
        return inputs @ weights + biases

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Decision:
        return self.decide_all([situation], [options], [before])[0]

    def decide_all(
        self,
        situations: Sequence[BeliefFeatures],
        options: Sequence[Sequence[Option]],
        before: Sequence[Dialog],
    ) -> list[Decision]:
        memories = list(map(observe, situations, options, before))
        # A product for each row, so that rounding never makes a decision depend on the other dialogs.
        q = self.q_values(inputs_of(memories)[:, None])[:, 0].tolist()
        return list(map(self._mixed, q, options, memories))

    def _mixed(self, q: list[float], options: Sequence[Option], memory: Memory) -> Decision:
        values = [q[move] for move in memory.moves]
        return Decision(mixed(values, options, self.mix), values, memory=memory)


class Fitted(NamedTuple):
    policy: NetworkPolicy
    recipe: NetworkRecipe
    curve: list[Epoch]


def save_network(fitted: Fitted, path: Path) -> None:
    policy, recipe, curve = fitted
    arrays: Arrays = {}
    for number, (weights, biases) in enumerate(policy.layers):
        arrays |= {f"weights_{number}": weights, f"biases_{number}": biases}
    write_policy(
        path, arrays, {"network": asdict(recipe), "curve": curve, "features": FEATURES, "moves": MOVES}
    )


def read_network(arrays: Arrays, header: Mapping[str, Any]) -> Fitted:
    if (tuple(header["features"]), tuple(header["moves"])) != (FEATURES, MOVES):
        raise ValueError("it was trained with other features or moves")
    recipe = NetworkRecipe(**header["network"])
    layers = [(arrays[f"weights_{number}"], arrays[f"biases_{number}"]) for number in range(len(arrays) // 2)]
    policy = NetworkPolicy(layers, recipe.mix)
    q = policy.q_values(np.ones(len(FEATURES) + len(MOVES), np.float32))
    if q.shape != (len(MOVES),) or not (0 <= recipe.mix <= 1 and np.isfinite(q).all()):
        raise ValueError("its layers do not fit the moves, or λ or a weight is out of range")
    return Fitted(policy, recipe, [Epoch(*epoch) for epoch in header["curve"]])
