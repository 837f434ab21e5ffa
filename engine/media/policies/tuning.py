"""Tuning the thresholds of `tuned` for each noise level, by hill climbing on training dialogs."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import sqrt
from operator import sub
from statistics import fmean, pstdev

from dqchat.engine.media.policies.rules import Thresholds, Tuned
from dqchat.engine.simulation.batches import World, play, shared_among, training_seeds
from dqchat.engine.simulation.errors import DEFAULT_NOISE

NOISES = (DEFAULT_NOISE, 0.35, 0.1)  # the others start from the thresholds of the first
DIALOGS = 8_000  # for each set of thresholds tried, at most
LOTS = 10  # in which they are played
PASSES = 2
LEAST_GAIN = 0.02  # smaller gains are luck
DIP = 0.06  # a smaller loss may lie on the way to a gain

START = Thresholds(
    before_offer=0, again=0, before_booking=0.8, wide=1, few=1e6, in_offer=1.01, ask_two=1, check_in_offer=1
)
_CONFIDENCES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1.01)
STEPS: dict[str, Sequence[float]] = {
    "few": (0, 3, 10, 30, 100, 1e6),
    **dict.fromkeys(("ask_two", "ask_first", "check_in_offer"), (0, 1)),
    **dict.fromkeys(("before_booking", "consent", "in_offer"), _CONFIDENCES),
    **dict.fromkeys(("before_offer", "before_relax", "early", "late", "again"), (0.0, 0.55, 0.7, 0.85)),
    "confirm_ask": (0, 1),
    "repeat": (0.0, 0.7),
    "deadline": (12, 16, 22),
}
MAIN = (
    "before_booking",
    "consent",
    "in_offer",
    "early",
)  # these alone are gone over again, and at other noise


def tune(
    noises: Sequence[float] = NOISES,
    dialogs: int = DIALOGS,
    passes: int = PASSES,
    seed: int = 0,
    jobs: int = 1,
    worlds: Sequence[World] = (),
) -> Iterator[tuple[float, Thresholds]]:
    """Move one threshold at a time to where the same dialogs earn most."""
    seeds = training_seeds(seed, 0, dialogs)

    @cache
    def rewards(noise: float, thresholds: Thresholds, lot: int) -> list[float]:
        shares = shared_among(worlds or [World()], seeds[lot::LOTS])
        played = (play(Tuned(thresholds), noise, share, jobs, world=world) for world, share in shares)
        return [outcome.reward for outcomes in played for outcome in outcomes]

    def gain(noise: float, trial: Thresholds, best: Thresholds) -> float:
        """Dialog by dialog. The trial is given up as soon as it is clear that it will not gain enough."""
        gains: list[float] = []
        for lot in range(LOTS):
            gains += map(sub, rewards(noise, trial, lot), rewards(noise, best, lot))
            if fmean(gains) + 2 * pstdev(gains) / sqrt(len(gains)) < LEAST_GAIN:
                break
        return fmean(gains)

    first = None
    for noise in noises:
        best = first or START
        for name in (
            ([*STEPS] + [*MAIN] * (passes - 1) if first is None else MAIN) if passes and noise else ()
        ):
            best = _best_step(best, name, partial(gain, noise))
        first = first or best
        yield noise, best


def _best_step(start: Thresholds, name: str, gain: Callable[[Thresholds, Thresholds], float]) -> Thresholds:
    steps, best = STEPS[name], start
    at = steps.index(getattr(start, name))
    for side in (steps[at + 1 :], steps[:at][::-1]):
        for value in side:
            trial = start._replace(**{name: value})
            if (gained := gain(trial, best)) >= LEAST_GAIN:
                best = trial
            elif gained < -DIP:
                break
    return best
