"""Shares and means with their 95% intervals.

Every command and page comes through here, so none of it may import scipy.stats, which takes a second.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from typing_extensions import TypedDict

_Z = 1.959963984540054


class Share(TypedDict):
    """`k` of `n`, with the Wilson interval. Value and bounds are None when `n` is 0."""

    k: int
    n: int
    value: float | None
    low: float | None
    high: float | None


def share(k: int, n: int) -> Share:
    """The share k / n with its 95% Wilson score interval."""
    if not 0 <= k <= n:
        raise ValueError(f"{k} of {n} is not a share")
    if n == 0:
        return Share(k=0, n=0, value=None, low=None, high=None)
    centre = (k + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(k * (n - k) / n + _Z**2 / 4) / (n + _Z**2)
    return Share(k=k, n=n, value=k / n, low=centre - half if k else 0.0, high=centre + half if k < n else 1.0)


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


def spread(values: Sequence[float]) -> Spread:
    """Describe at least one value."""
    n, mean = len(values), fmean(values)
    if n == 1:
        return Spread(1, mean, mean, mean, None, None, None)
    from scipy.special import stdtrit

    sd = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (n - 1))
    half = float(stdtrit(n - 1, 0.975)) * sd / math.sqrt(n)
    return Spread(n, mean, min(values), max(values), sd, mean - half, mean + half)
