"""Scoring a policy on simulated dialogs (§5.3)."""

from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version
from math import sqrt
from statistics import fmean, stdev
from typing import Any

from dqchat.engine.experiments.intervals import Z_95, percent_interval
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.simulation.batches import Progress, evaluation_seeds, play
from dqchat.engine.simulation.episode import Outcome
from dqchat.engine.simulation.errors import DEFAULT_NOISE

DIALOGS = 10_000


@dataclass(frozen=True)
class Evaluation:
    policy: str
    noise: float
    seed: int
    outcomes: list[Outcome]
    mix: float | None = None  # λ, for a POMDP policy
    bare_product: bool = False

    def failures(self) -> dict[str, list[Outcome]]:
        """The failed dialogs by cause, commonest first."""
        causes = defaultdict(list)
        for outcome in self.outcomes:
            if outcome.fault:
                causes[outcome.fault].append(outcome)
        return dict(sorted(causes.items(), key=lambda entry: -len(entry[1])))

    def to_json(self) -> dict[str, Any]:
        dialogs = len(self.outcomes)
        successes = sum(outcome.fault is None for outcome in self.outcomes)
        rewards = [outcome.reward for outcome in self.outcomes]
        reward = fmean(rewards)
        # One dialog shows no spread, so its interval is as wide as rewards can differ.
        margin = Z_95 * stdev(rewards) / sqrt(dialogs) if dialogs > 1 else 45.0
        return {
            "policy": self.policy,
            "noise": self.noise,
            "dialogs": dialogs,
            "completion": 100 * successes / dialogs,
            "completion_ci": list(percent_interval(successes, dialogs)),
            "reward": reward,
            "reward_ci": [reward - margin, reward + margin],
            "turns": fmean(outcome.turns for outcome in self.outcomes),
            "failures": {cause: len(outcomes) for cause, outcomes in self.failures().items()},
            "lambda": self.mix,
            "bare_product": self.bare_product,
            "data": "simulated",
            "seed": self.seed,
            "version": version("dqchat"),
        }


def evaluate(
    policy: str,
    noise: float = DEFAULT_NOISE,
    dialogs: int = DIALOGS,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress | None = None,
    *,
    mix: float | None = None,
    bare_product: bool = False,
) -> Evaluation:
    """`policy` is a name or a policy file's path. With the same seed, all policies meet the same goals."""
    loaded = load_policy(policy, noise, mix)
    outcomes = play(loaded, noise, evaluation_seeds(seed, dialogs), jobs, progress, bare_product)
    return Evaluation(policy, noise, seed, outcomes, getattr(loaded, "mix", None), bare_product)
