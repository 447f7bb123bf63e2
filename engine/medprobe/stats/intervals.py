"""Shares with their 95% intervals."""

import math
from typing import TypedDict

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
