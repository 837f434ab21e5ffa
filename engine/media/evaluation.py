"""Scoring a policy on simulated dialogs (§5.3)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

from dqchat.engine.experiments.intervals import mean_and_margin, percent_interval
from dqchat.engine.media.manager import Policy
from dqchat.engine.media.policies.loading import find_policy, load_policy
from dqchat.engine.simulation.batches import Progress, World, evaluation_seeds, play, world_of
from dqchat.engine.simulation.episode import MAX_TURNS, SUCCESS_REWARD, Outcome
from dqchat.engine.simulation.errors import DEFAULT_NOISE, NewErrors
from dqchat.engine.simulation.user import NewUser
from dqchat.kb.search import Catalog

DIALOGS = 10_000


@dataclass(frozen=True)
class Evaluation:
    policy: str
    noise: float
    seed: int
    outcomes: list[Outcome]
    played: Policy  # as it was loaded, so that a dialog can be played again
    world: World = field(default_factory=World)

    def failures(self) -> dict[str, list[Outcome]]:
        """The failed dialogs by cause, commonest first."""
        causes = defaultdict(list)
        for outcome in self.outcomes:
            if outcome.fault:
                causes[outcome.fault].append(outcome)
        return dict(sorted(causes.items(), key=lambda entry: -len(entry[1])))

    def dialogs(self) -> list[dict[str, Any]]:
        return [{"policy": self.policy, **one._asdict(), "reward": one.reward} for one in self.outcomes]

    def to_json(self) -> dict[str, Any]:
        dialogs = len(self.outcomes)
        successes = sum(outcome.fault is None for outcome in self.outcomes)
        rewards = [outcome.reward for outcome in self.outcomes]
        return {
            "policy": self.policy,
            "noise": self.noise,
            "dialogs": dialogs,
            "completion": 100 * successes / dialogs,
            "completion_ci": list(percent_interval(successes, dialogs)),
            "reward": fmean(rewards),
            "reward_ci": _interval(rewards),
            "turns": fmean(outcome.turns for outcome in self.outcomes),
            "failures": {cause: len(outcomes) for cause, outcomes in self.failures().items()},
            "lambda": getattr(self.played, "mix", None),
            "bare_product": self.world.bare_product,
            "table": self.world.catalog.domain.table,
            "user": self.world.user.name,
            "errors": self.world.errors.name,
            "data": "simulated",
            "seed": self.seed,
            "version": version("dqchat"),
        }


def compare(evaluations: Sequence[Evaluation]) -> list[dict[str, Any]]:
    """Their records. Each that played the first one's dialogs adds its paired gain over it."""
    first, *others = evaluations
    records = [first.to_json()]
    for other in others:
        records.append(other.to_json())
        if all(
            records[0][key] == records[-1][key]
            for key in ("noise", "seed", "dialogs", "table", "user", "errors")
        ):
            gains = [
                own.reward - base.reward for own, base in zip(other.outcomes, first.outcomes, strict=True)
            ]
            records[-1] |= {"reward_gain": fmean(gains), "reward_gain_ci": _interval(gains)}
    return records


def _interval(rewards: Sequence[float]) -> list[float]:
    mean, margin = mean_and_margin(rewards)
    margin = SUCCESS_REWARD + MAX_TURNS if margin is None else margin  # as wide as rewards can differ
    return [mean - margin, mean + margin]


def evaluate(
    policy: object,
    noise: float = DEFAULT_NOISE,
    dialogs: int = DIALOGS,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress | None = None,
    *,
    mix: float | None = None,
    bare_product: bool = False,
    table: Catalog | Path | str | None = None,
    user: str | NewUser = "agenda",
    errors: str | NewErrors = "concepts",
) -> Evaluation:
    """With the same seed, all policies meet the same goals. `table` is the hotels by default.

    The policy, the user and the error model may each be a name, `FILE.py:NAME` or the object itself.
    """
    world = world_of(table, user, errors, bare_product=bare_product)
    plugin = find_policy(policy, world.catalog)
    loaded = load_policy(plugin, noise, mix, catalog=world.catalog)
    outcomes = play(loaded, noise, evaluation_seeds(seed, dialogs), jobs, progress, world)
    return Evaluation(plugin.name, noise, seed, outcomes, loaded, world)
