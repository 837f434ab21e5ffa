"""Training the Q-network by Watkins's Q(λ): play with exploration, fit the recent returns, and play again."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from dqchat.engine.media.manager import Manager, Policy
from dqchat.engine.media.policies.network import Fitted, Floats, NetworkPolicy
from dqchat.engine.media.policies.observation import FEATURES, Memory, Observer, inputs_of
from dqchat.engine.media.policies.recipes import NetworkRecipe
from dqchat.engine.media.policies.store import Epoch
from dqchat.engine.media.policies.training import epoch_of
from dqchat.engine.media.wide import MOVES, move_of
from dqchat.engine.simulation.batches import World, run, shared_among, training_seeds
from dqchat.engine.simulation.episode import SUCCESS_REWARD, Outcome

FIRST_EXPLORATION = 0.5  # around the baseline, which never tries most moves
REMEMBERED = 12  # iterations whose dialogs are fitted
SWEEPS = 2  # in an iteration: the returns are worked out again, and fitted for STEPS
STEPS, BATCH = 300, 512
REACH = 8  # turns. The trace has faded by then
FIRST_RATE, LAST_RATE = 2e-3, 1e-4


class Turns(NamedTuple):
    """Decisions, dialog after dialog."""

    inputs: Floats  # (turns, features + moves): the observation and the mask
    moves: NDArray[np.int64]
    rewards: Floats
    ends: NDArray[np.bool_]


def fit(
    recipe: NetworkRecipe,
    jobs: int = 1,
    on_epoch: Callable[[Epoch], None] | None = None,
    worlds: Sequence[World] = (),
) -> Fitted:
    """The dialogs of an iteration are shared among the worlds. By default there is one, the hotels'."""
    worlds = worlds or [World()]
    torch.manual_seed(recipe.seed)
    torch.set_num_threads(1)
    widths = len(FEATURES) + len(MOVES), recipe.width, recipe.width, 1 + len(MOVES)
    first, second, last = map(nn.Linear, widths[:-1], widths[1:])
    network = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last)
    optimizer = torch.optim.Adam(network.parameters())
    recent: deque[Turns] = deque(maxlen=REMEMBERED)
    curve: list[Epoch] = []
    policy: Policy = Observer()
    for iteration in range(recipe.iterations + 1):
        exploration = recipe.exploration if iteration else FIRST_EXPLORATION
        seeds = training_seeds(recipe.seed, iteration * recipe.dialogs, recipe.dialogs)
        batches: list[tuple[Turns, list[Outcome]]] = []
        for world, share in shared_among(worlds, seeds):
            work = partial(_play, world=world, recipe=recipe, exploration=exploration)
            batches += run(work, policy, share, jobs, world)
        recent.append(_joined([turns for turns, _ in batches]))
        curve.append(epoch_of(iteration, [outcome for _, outcomes in batches for outcome in outcomes]))
        progress = iteration / max(recipe.iterations, 1)
        optimizer.param_groups[0]["lr"] = FIRST_RATE * (LAST_RATE / FIRST_RATE) ** progress**2
        _improve(network, optimizer, _joined(recent), recipe)
        policy = exported = _export(network)
        if on_epoch:
            on_epoch(curve[-1])
    return Fitted(NetworkPolicy(exported.layers, recipe.mix), recipe, curve)


def _play(
    manager: Manager, seeds: range, world: World, recipe: NetworkRecipe, exploration: float
) -> tuple[Turns, list[Outcome]]:
    memories, moves, rewards, ends, outcomes = [], [], [], [], []
    for seed in seeds:
        random = Random(f"explore {seed}")
        episode = world.episode(manager, recipe.noises[seed % len(recipe.noises)], seed)
        episode.step()
        while True:
            memory: Memory = episode.dialog.decision.memory
            if random.random() < exploration:
                episode.choose(memory.option_for(random.choice(sorted(set(memory.moves)))))
            memories.append(memory)
            moves.append(move_of(episode.dialog.action, manager.ontology))
            reward, over = episode.advance()
            rewards.append(reward - recipe.caution * (over and reward < 0))
            ends.append(over)
            if over:
                break
        outcomes.append(episode.outcome())
    return Turns(
        inputs_of(memories), np.array(moves), np.array(rewards, np.float32), np.array(ends)
    ), outcomes


def _joined(parts: Sequence[Turns]) -> Turns:
    return Turns(*map(np.concatenate, zip(*parts, strict=True)))


def _q(network: nn.Sequential, inputs: torch.Tensor) -> torch.Tensor:
    """The first output is the state's value and the others are advantages, both in successes."""
    outputs: torch.Tensor = network(inputs)
    return SUCCESS_REWARD * (outputs[:, :1] + outputs[:, 1:] / 4)


def _export(network: nn.Sequential) -> NetworkPolicy:
    linear = [layer for layer in network if isinstance(layer, nn.Linear)]
    layers = [
        (layer.weight.detach().numpy().T.copy(), layer.bias.detach().numpy().copy()) for layer in linear
    ]
    weights, biases = (SUCCESS_REWARD * (part[..., :1] + part[..., 1:] / 4) for part in layers[-1])
    return NetworkPolicy([*layers[:-1], (weights, biases)], 1.0)


def _improve(
    network: nn.Sequential, optimizer: torch.optim.Optimizer, turns: Turns, recipe: NetworkRecipe
) -> None:
    inputs, moves = torch.from_numpy(turns.inputs), torch.from_numpy(turns.moves)
    for _ in range(SWEEPS):
        returns = torch.from_numpy(_returns(_export(network), turns, recipe))
        for batch in torch.randint(len(moves), (min(STEPS, len(moves)), BATCH)):
            q = _q(network, inputs[batch]).gather(1, moves[batch, None])[:, 0]
            optimizer.zero_grad()
            nn.functional.mse_loss(q, returns[batch]).backward()  # type: ignore[no-untyped-call]
            optimizer.step()


def _returns(policy: NetworkPolicy, turns: Turns, recipe: NetworkRecipe) -> Floats:
    """G = r + γ(max Q' + λ(G' − max Q')), where λ is 0 if the next move is no longer the best."""
    q = np.concatenate([policy.q_values(block) for block in np.array_split(turns.inputs, 64)])
    q[turns.inputs[:, -len(MOVES) :] == 0] = -np.inf
    best = np.roll(q.max(axis=1), -1)
    trace = np.roll(recipe.trace * (q.argmax(axis=1) == turns.moves), -1)
    returns = turns.rewards
    for _ in range(REACH):
        returns = turns.rewards + recipe.discount * ~turns.ends * (
            best + trace * (np.roll(returns, -1) - best)
        )
    return returns.astype(np.float32)
