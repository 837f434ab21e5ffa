"""Tuning the thresholds of `tuned` for each noise level, by hill climbing on training dialogs."""

from functools import cache
from statistics import fmean

from dqchat.engine.media.policies.rules import Thresholds, Tuned
from dqchat.engine.simulation.batches import World, play, training_seeds
from dqchat.engine.simulation.errors import DEFAULT_NOISE

NOISES = (0.0, 0.1, DEFAULT_NOISE, 0.35)
DIALOGS = 2_000  # for each set of thresholds tried
PASSES = 2
LEAST_GAIN = 0.02  # smaller gains are luck

_CONFIDENCES = (0.0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1.01)
STEPS = dict.fromkeys(Thresholds._fields, _CONFIDENCES) | {"repeat": (0.0, 0.7), "deadline": (16, 19, 22, 25)}


def tune(
    noise: float,
    dialogs: int = DIALOGS,
    passes: int = PASSES,
    seed: int = 0,
    jobs: int = 1,
    world: World | None = None,
) -> Thresholds:
    """Move one threshold at a time, step by step, for as long as the same dialogs earn more."""

    @cache
    def reward(thresholds: Thresholds) -> float:
        outcomes = play(Tuned(thresholds), noise, training_seeds(seed, 0, dialogs), jobs, world=world)
        return fmean(outcome.reward for outcome in outcomes)

    best = Thresholds()
    # Without noise every confidence is 1, and there is nothing to tune.
    for _ in range(passes if noise else 0):
        for name, steps in STEPS.items():
            if name == "repeat" and not (best.early or best.late):
                continue
            for direction in (1, -1):
                start = best
                while 0 <= (at := steps.index(getattr(best, name)) + direction) < len(steps):
                    trial = best._replace(**{name: steps[at]})
                    if reward(trial) < reward(best) + LEAST_GAIN:
                        break
                    best = trial
                if best != start:
                    break
    return best
