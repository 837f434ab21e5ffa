"""95% confidence intervals."""

from math import sqrt

Z_95 = 1.959964


def percent_interval(hits: int, cases: int) -> tuple[float, float]:
    """Wilson's score interval for a share, in percent."""
    if cases == 0:
        return 0.0, 100.0
    centre = (hits + Z_95**2 / 2) / (cases + Z_95**2)
    half = Z_95 * sqrt(hits * (cases - hits) / cases + Z_95**2 / 4) / (cases + Z_95**2)
    return 100 * max(0.0, centre - half), 100 * min(1.0, centre + half)
