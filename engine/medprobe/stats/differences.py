"""Whether a difference between two models is more than chance. Every p-value is two-sided."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from medprobe.stats.intervals import Share, spread

_ROUNDING = 1e-9
MAX_SIGN_FLIP_PAIRS = 24


@dataclass(frozen=True, slots=True)
class Estimate:
    """A difference with its 95% interval and p-value, each None where the data cannot give one."""

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def paired_t(gaps: Sequence[float]) -> Estimate:
    """The mean of paired differences with its t interval and test.

    Equal differences have no spread, and t would call any two of them certain. They get the sign test and no interval.
    """
    found = spread(gaps)
    if found.sd is None:
        return Estimate(found.mean)
    if found.sd < _ROUNDING:
        return Estimate(found.mean, p=1.0 if abs(found.mean) < _ROUNDING else 2.0 ** (1 - found.n))
    # Compare makes hundreds of these before its first chart, and scipy.stats takes a millisecond for each.
    from scipy.special import stdtr

    t = found.mean / (found.sd / math.sqrt(found.n))
    return Estimate(found.mean, found.low, found.high, float(2 * stdtr(found.n - 1, -abs(t))))


def wilcoxon_p(gaps: Sequence[float]) -> float | None:
    """The signed-rank test: zeros dropped, normal approximation with the tie correction, no continuity correction."""
    kept = [round(gap, 9) for gap in gaps if abs(gap) > _ROUNDING]
    if len(kept) < 2:
        return None
    from scipy.stats import wilcoxon

    return float(wilcoxon(kept, method="asymptotic", correction=False).pvalue)


def sign_flip_p(gaps: Sequence[float]) -> float | None:
    """The exact share of all sign assignments whose sum is at least as far from 0; None above 24 pairs or below 2."""
    if not 2 <= len(gaps) <= MAX_SIGN_FLIP_PAIRS:
        return None
    needed = abs(math.fsum(gaps)) - _ROUNDING
    if needed <= 0:
        return 1.0
    # Two halves of 2^(n/2) sums each stand for all 2^n, which scipy's permutation test would list.
    left, right = _signed_sums(gaps[::2]), sorted(_signed_sums(gaps[1::2]))
    above = sum(len(right) - bisect_left(right, needed - total) for total in left)
    return 2 * above / (len(left) * len(right))


def _signed_sums(gaps: Sequence[float]) -> list[float]:
    sums = [0.0]
    for gap in gaps:
        sums = [total + gap for total in sums] + [total - gap for total in sums]
    return sums


def share_difference(a: Share, b: Share) -> Estimate:
    """The difference of two independent, non-empty shares: Newcombe's interval and Fisher's exact test."""
    from scipy.stats import fisher_exact

    (first, first_down, first_up), (second, second_down, second_up) = map(_value_and_margins, (a, b))
    gap = first - second
    low, high = gap - math.hypot(first_down, second_up), gap + math.hypot(first_up, second_down)
    return Estimate(gap, low, high, float(fisher_exact([[part["k"], part["n"] - part["k"]] for part in (a, b)]).pvalue))


def _value_and_margins(part: Share) -> tuple[float, float, float]:
    value, low, high = part["value"], part["low"], part["high"]
    if value is None or low is None or high is None:
        raise ValueError("An empty share has no value to compare")
    return value, value - low, high - value


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted = [1.0] * len(p_values)
    floor = 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, (len(p_values) - place) * p_values[index]))
    return adjusted
