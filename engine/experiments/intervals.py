"""95% confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev

Z_95 = 1.959964


def mean_and_margin(values: Sequence[float]) -> tuple[float, float | None]:
    """By Student's t. One value shows no spread, so it has no margin."""
    from scipy.special import stdtrit

    mean, count = fmean(values), len(values)
    return mean, float(stdtrit(count - 1, 0.975)) * stdev(values) / sqrt(count) if count > 1 else None


def percent_interval(hits: int, cases: int) -> tuple[float, float]:
    """Wilson's score interval for a share, in percent."""
    if cases == 0:
        return 0.0, 100.0
    centre = (hits + Z_95**2 / 2) / (cases + Z_95**2)
    half = Z_95 * sqrt(hits * (cases - hits) / cases + Z_95**2 / 4) / (cases + Z_95**2)
    return 100 * max(0.0, centre - half), 100 * min(1.0, centre + half)


def grouped_interval(hits: Sequence[int], cases: Sequence[int]) -> list[float] | None:
    """For a share, in percent, whose cases come in groups that go wrong together. One group gives none."""
    share, size = sum(hits) / sum(cases), fmean(cases)
    _, margin = mean_and_margin([(hit - share * n) / size for hit, n in zip(hits, cases, strict=True)])
    return None if margin is None else [100 * (share - margin), 100 * (share + margin)]
