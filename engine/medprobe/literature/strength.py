"""How strong a count is, given how common each term is by itself."""

import math

from medprobe.claims import LiteratureStatus

LEAST_RECORDS = 2
LEAST_RATIO = 4
SIGNIFICANCE = 0.05
COMMON_FROM = 20


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def fisher_p(both: int, first: int, second: int, size: int) -> float:
    """The chance of `both` or more shared records if the terms fell independently on `size` records."""
    if both <= max(0, first + second - size):
        return 1.0
    if both > min(first, second):
        return 0.0
    log_term = _log_choose(first, both) + _log_choose(size - first, second - both) - _log_choose(size, second)
    total = math.exp(log_term)
    for shared in range(both, min(first, second)):
        step = (first - shared) * (second - shared) / ((shared + 1) * (size - first - second + shared + 1))
        log_term += math.log(step)
        total += (term := math.exp(log_term))
        if step < 1 and term <= total * 1e-15:
            break
    return min(total, 1.0)


def status_of(both: int, first: int, second: int, size: int) -> LiteratureStatus:
    """The status of a claim whose terms are in `first` and `second` of `size` records, and together in `both`."""
    if not both:
        return "not_found" if min(first, second) >= COMMON_FROM else "too_rare"
    often = both >= LEAST_RECORDS and both * size >= LEAST_RATIO * first * second
    return "enriched" if often and fisher_p(both, first, second, size) < SIGNIFICANCE else "mentioned"


def found_in_sample(count: int, size: int, sample: int) -> float:
    """The chance that `sample` of `size` records, drawn at random, include at least one of `count`."""
    if not count:
        return 0.0
    if size - count < sample:
        return 1.0
    return -math.expm1(_log_choose(size - count, sample) - _log_choose(size, sample))
