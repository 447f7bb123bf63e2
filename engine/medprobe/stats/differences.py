"""Whether a difference between two models is more than chance. Every p-value is two-sided.

A comparison makes thousands of these tests. scipy.stats takes a second to import and a millisecond for each.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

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
    from scipy.special import stdtr

    t = found.mean / (found.sd / math.sqrt(found.n))
    return Estimate(found.mean, found.low, found.high, float(2 * stdtr(found.n - 1, -abs(t))))


def cluster_gaps(questions: Sequence[tuple[str, bool, float]]) -> list[float]:
    """One gap for each cluster, whose mean is the difference in balanced accuracy; none without both classes.

    A question is its cluster, its class and the difference between two models' marks. It weighs 1 / (2 * the size of
    its class). A cluster of one true and one wrong claim in a balanced exam thus gets the mean of its two differences.
    """
    sizes = Counter(truth for _, truth, _ in questions)
    if len(sizes) < 2:
        return []
    sums: dict[str, float] = defaultdict(float)
    for cluster, truth, gap in questions:
        sums[cluster] += gap / (2 * sizes[truth])
    return [total * len(sums) for total in sums.values()]


def wilcoxon_p(gaps: Sequence[float]) -> float | None:
    """The signed-rank test: zeros dropped, normal approximation with the tie correction, no continuity correction."""
    kept = [round(gap, 9) for gap in gaps if abs(gap) > _ROUNDING]
    if len(kept) < 2:
        return None
    ranks, below = {}, 0
    for size, ties in sorted(Counter(map(abs, kept)).items()):
        ranks[size] = below + (ties + 1) / 2
        below += ties
    signed = [math.copysign(ranks[abs(gap)], gap) for gap in kept]
    return _normal_p(sum(signed) / math.hypot(*signed))


def _normal_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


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
    return _joined(_value_and_margins(a), _value_and_margins(b), _fisher_p(a["k"], a["n"], b["k"], b["n"]))


class NetScore(NamedTuple):
    """`n` items that each score 1, 0 or -1, with the interval of their mean."""

    right: float
    wrong: float
    n: float
    low: float
    high: float


def net_difference(a: NetScore, b: NetScore) -> Estimate:
    """The difference of two independent means: Newcombe's interval, and Mantel's trend test with Yates's correction."""
    first, second = ((part.right - part.wrong) / part.n for part in (a, b))
    n, total = a.n + b.n, a.right + b.right - a.wrong - b.wrong
    squares = a.right + b.right + a.wrong + b.wrong - total**2 / n
    excess = max(0.0, abs(a.right - a.wrong - a.n * total / n) - 0.5)
    p = _normal_p(excess / math.sqrt(squares * a.n * b.n / (n * (n - 1)))) if excess and n > 1 else 1.0
    return _joined((first, first - a.low, a.high - first), (second, second - b.low, b.high - second), p)


def _joined(a: tuple[float, float, float], b: tuple[float, float, float], p: float) -> Estimate:
    (first, first_down, first_up), (second, second_down, second_up) = a, b
    gap = first - second
    return Estimate(gap, gap - math.hypot(first_down, second_up), gap + math.hypot(first_up, second_down), p)


@lru_cache(maxsize=65_536)
def _fisher_p(k: int, n: int, other_k: int, other_n: int) -> float:
    """The probability of all tables with these margins that are no likelier than this one."""
    hits = k + other_k
    possible = range(max(0, hits - other_n), min(n, hits) + 1)
    logs = [0.0]
    for x in possible[:-1]:
        logs.append(logs[-1] + math.log((n - x) * (hits - x) / ((x + 1) * (other_n - hits + x + 1))))
    observed, peak = logs[k - possible.start] + 1e-7, max(logs)
    weights = [math.exp(log - peak) for log in logs]
    return sum(weight for weight, log in zip(weights, logs, strict=True) if log <= observed) / sum(weights)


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
