"""Perseus, the randomized point-based value iteration of Spaan and Vlassis (2005).

Every vector is the exact backup of earlier ones, and the first are blind policies. So the value is a
lower bound at every belief, whenever the work stops.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dqchat.engine.pomdp.model import Floats, Indices, Pomdp
from dqchat.engine.pomdp.simulation import Episodes
from dqchat.engine.pomdp.values import ValueFunction, blind_policies

MAX_STAGES = 2_000
FIRST_BOUND_SECONDS = 0.5  # allowed past the deadline, so that there is a bound worth giving
EXPLORERS = 32
EXPLORATION = 0.1
# Rare outcomes are left out when a backup chooses its plan. The plan's vector still counts them all.
RARE = 1e-4
MAX_OUTCOMES_PER_ACTION = 2_000
# Above this share of entries, a dense product is faster than a sparse one.
DENSE = 0.1


def perseus(
    model: Pomdp,
    *,
    seed: int = 0,
    beliefs: int = 1_000,
    rounds: int = 4,
    tolerance: float = 1e-3,
    visited: Floats | sparse.csr_array | None = None,
    seconds: float = math.inf,
    on_stage: Callable[[ValueFunction], None] | None = None,
) -> ValueFunction:
    """Solve a model on up to `beliefs` sampled beliefs, and on any `visited` ones, given as rows.

    The beliefs are gathered in rounds: first by acting at random, then by following the policy so far.
    The last round ends when no backup at any belief gains more than `tolerance`. That shrinks in
    proportion where all rewards are below 1, or where fewer beliefs can be reached than were asked for.
    """
    deadline = time.monotonic() + seconds
    random = np.random.default_rng(seed)
    solver = _Solver(model, blind_policies(model, deadline=deadline + FIRST_BOUND_SECONDS))
    given: Iterable[Floats] = (
        [] if visited is None else visited.toarray() if isinstance(visited, sparse.csr_array) else visited
    )
    solver.add(iter([model.start, *given]), math.inf, deadline)
    tolerance *= min(1.0, abs(model.rewards).max())
    for round_ in range(1, rounds + 1):
        if time.monotonic() > deadline:
            break
        share = math.ceil(beliefs / rounds)
        met = _explore(
            model, solver.policy(), 1 if round_ == 1 else EXPLORATION, 20 * share, random, deadline
        )
        solver.add(met, share, deadline)
        # Early rounds only have to find where the policy goes.
        enough = 3 * tolerance if round_ < rounds else tolerance * min(1, solver.size / max(1, beliefs))
        for _ in range(MAX_STAGES):
            gain = solver.stage(enough, random, deadline)
            if on_stage:
                on_stage(solver.policy())
            if gain <= enough or time.monotonic() > deadline:
                break
    return solver.policy()


def _explore(
    model: Pomdp,
    policy: ValueFunction,
    exploration: float,
    count: int,
    random: np.random.Generator,
    deadline: float,
) -> Iterator[Floats]:
    """Beliefs, each about as often as the discount makes it matter to the start."""
    episodes = Episodes(model, EXPLORERS, random)
    steps = math.ceil(min(200, 2 / (1 - model.discount)))
    for _ in range(math.ceil(count / (EXPLORERS * steps))):
        episodes.restart(np.arange(EXPLORERS))
        met: list[Floats] = []
        for step in range(steps):
            if time.monotonic() > deadline:
                return
            wander = random.random(EXPLORERS) < exploration
            at_random = random.integers(model.action_count, size=EXPLORERS)
            episodes.step(np.where(wander, at_random, episodes.greedy_actions(policy)))
            met.extend(episodes.beliefs[random.random(EXPLORERS) <= model.discount**step])
        # Shuffled, because the caller may take only the first few.
        yield from (met[place] for place in random.permutation(len(met)))


@dataclass(frozen=True, slots=True)
class _Point:
    """A belief, with what a backup needs of it worked out once. A branch is an action and an observation."""

    belief: Floats
    rewards: Floats  # (A,)
    actions: Indices  # (branches,)
    observations: Indices  # (branches,)
    states: Indices  # the next states that can be reached
    joint: NDArray[np.float32] | sparse.csr_array  # P(o, s' | b, a) as (branches, states)

    @classmethod
    def at(cls, belief: Floats, model: Pomdp) -> "_Point":
        actions, observations, states, chances = model.outcomes(belief)
        kept = []
        for own in np.split(np.arange(len(actions)), np.flatnonzero(np.diff(actions)) + 1):
            likely = own[chances[own] >= RARE * chances[own].max()]
            if len(likely) > MAX_OUTCOMES_PER_ACTION:
                likely = likely[np.argsort(-chances[likely])[:MAX_OUTCOMES_PER_ACTION]]
            chances[likely] /= chances[likely].sum()
            kept.append(likely)
        keep = np.concatenate(kept)
        branches, rows = np.unique(
            (actions * model.observation_count + observations)[keep], return_inverse=True
        )
        reached, columns = np.unique(states[keep], return_inverse=True)
        joint = sparse.csr_array((chances[keep].astype(np.float32), (rows, columns)))
        actions, observations = np.divmod(branches, model.observation_count)
        return cls(belief.copy(), model.rewards @ belief, actions, observations, reached, _compact(joint))


def _compact(table: sparse.csr_array) -> Any:
    return table.toarray() if table.nnz > DENSE * math.prod(table.shape) else table


class _Solver:
    def __init__(self, model: Pomdp, start: ValueFunction) -> None:
        self._model = model
        self._emitters = [
            np.repeat(np.arange(model.state_count), np.diff(table.indptr)) for table in model.observations
        ]
        self._likelihoods = [sparse.csr_array(table.T) for table in model.observations]
        self._points: dict[bytes, _Point] = {}
        self._load(start.vectors, start.actions)

    @property
    def size(self) -> int:
        return len(self._points)

    def policy(self) -> ValueFunction:
        return ValueFunction(self._vectors[: self._count].copy(), self._actions[: self._count].copy())

    def add(self, beliefs: Iterator[Floats], limit: float, deadline: float) -> None:
        """Take up to `limit` beliefs that are not yet in the set."""
        wanted = len(self._points) + limit
        for belief in beliefs:
            key = np.round(belief, 3).astype(np.float16).tobytes()
            if key not in self._points:
                self._points[key] = _Point.at(belief, self._model)
            if len(self._points) >= wanted or time.monotonic() > deadline:
                break
        self._beliefs = _compact(
            sparse.csr_array(np.array([point.belief for point in self._points.values()]))
        )
        policy = self.policy()
        self._load(policy.vectors, policy.actions)
        scores = self._beliefs @ policy.vectors.T
        self._values, self._owners = scores.max(axis=1), scores.argmax(axis=1)

    def stage(self, enough: float, random: np.random.Generator, deadline: float) -> float:
        """Back up at random until each belief has gained `enough` or had its turn. Returns the top gain."""
        points = list(self._points.values())
        before = self._values.copy()
        # For an observation that a belief cannot give, follow the plan that suits the observation alone.
        vectors = np.ascontiguousarray(self._vectors[: self._count].T)
        defaults = np.array([(table @ vectors).argmax(axis=1) for table in self._likelihoods])
        for index in random.permutation(len(points)):
            if self._values[index] > before[index] + enough:
                continue
            if time.monotonic() > deadline:
                break
            vector, action = self._backup(points[index], defaults)
            if vector @ points[index].belief > self._values[index] + enough / 2:
                self._keep(vector, action)
        used, self._owners = np.unique(self._owners, return_inverse=True)
        self._load(self._vectors[used], self._actions[used])
        return float((self._values - before).max())

    def _backup(self, point: _Point, defaults: Indices) -> tuple[Floats, int]:
        """α(s) = R(s, a) + γ Σ_s' P(s' | s, a) Σ_o P(o | s', a) α_o(s'), for the best a and α_o."""
        model = self._model
        scores = point.joint @ self._by_state[point.states, : self._count]  # (branches, K)
        best = scores.argmax(axis=1)
        future = np.bincount(point.actions, scores[np.arange(len(best)), best])
        action = int((point.rewards + model.discount * future).argmax())
        following = defaults[action].copy()
        own = point.actions == action
        following[point.observations[own]] = best[own]
        emissions, states = model.observations[action], self._emitters[action]
        arrival = np.bincount(states, emissions.data * self._vectors[following[emissions.indices], states])
        return model.rewards[action] + model.discount * (model.transitions[action] @ arrival), action

    def _keep(self, vector: Floats, action: int) -> None:
        """Add a vector, which the rest of this stage's backups can already build on."""
        new = self._count
        self._vectors[new], self._by_state[:, new], self._actions[new] = vector, vector, action
        self._count += 1
        values = self._beliefs @ vector
        self._owners[values > self._values] = new
        np.maximum(self._values, values, out=self._values)

    def _load(self, vectors: Floats, actions: Indices) -> None:
        """Start from these vectors, with room for one more at each belief."""
        self._count = len(vectors)
        room = self._count + len(self._points)
        self._vectors = np.empty((room, self._model.state_count))
        self._actions = np.empty(room, dtype=np.intp)
        # Single precision is enough to choose among plans, and twice as fast.
        self._by_state = np.empty((self._model.state_count, room), dtype=np.float32)
        self._vectors[: self._count], self._actions[: self._count] = vectors, actions
        self._by_state[:, : self._count] = vectors.T
