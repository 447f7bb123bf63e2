"""Describing a sample, and relating two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True, slots=True)
class Spread:
    """A sample's mean with its 95% t interval. `sd` divides by n - 1; it and the interval are None for one value."""

    n: int
    mean: float
    minimum: float
    maximum: float
    sd: float | None
    low: float | None
    high: float | None


def mean(values: Sequence[float]) -> float:
    """The mean of at least one value."""
    return math.fsum(values) / len(values)


def variance(values: Sequence[float]) -> float | None:
    """The sample variance, None for fewer than two values."""
    if len(values) < 2:
        return None
    centre = mean(values)
    return math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def spread(values: Sequence[float]) -> Spread:
    """Describe at least one value."""
    centre, squares = mean(values), variance(values)
    if squares is None:
        return Spread(1, centre, centre, centre, None, None, None)
    from scipy.special import stdtrit

    half = float(stdtrit(len(values) - 1, 0.975)) * math.sqrt(squares / len(values))
    return Spread(len(values), centre, min(values), max(values), math.sqrt(squares), centre - half, centre + half)


def t_test_p(t: float, degrees: int) -> float:
    """The two-sided p-value of Student's t."""
    from scipy.special import stdtr

    return float(2 * stdtr(degrees, -abs(t)))


def ranks(values: Sequence[float]) -> list[float]:
    """Ranks from 1. Ties share their mean rank, and values apart only by rounding error are tied."""
    rounded = [round(value, 9) for value in values]
    rank_of: dict[float, float] = {}
    below = 0
    for value, tied in groupby(sorted(rounded)):
        count = len(list(tied))
        rank_of[value] = below + (count + 1) / 2
        below += count
    return [rank_of[value] for value in rounded]


def spearman(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float] | None:
    """Spearman's rho and its two-sided p-value; None below four pairs or when either side is constant."""
    middle = (len(xs) + 1) / 2
    x, y = ([rank - middle for rank in ranks(values)] for values in (xs, ys))
    scale = math.sqrt(_dot(x, x) * _dot(y, y))
    if len(xs) < 4 or not scale:
        return None
    rho = _dot(x, y) / scale
    if abs(rho) > 1 - 1e-12:
        # t is infinite here; only two of the n! orders agree this well.
        return rho, 2 / math.factorial(len(xs))
    return rho, t_test_p(rho * math.sqrt((len(xs) - 2) / (1 - rho**2)), len(xs) - 2)


def _dot(xs: Sequence[float], ys: Sequence[float]) -> float:
    return math.fsum(x * y for x, y in zip(xs, ys, strict=True))
