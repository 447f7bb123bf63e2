"""How well reviewers, or two measures, agree."""

import math
from collections.abc import Sequence
from typing import Literal


def krippendorff_alpha(
    units: Sequence[Sequence[float]], level: Literal["ordinal", "interval"] = "ordinal"
) -> float | None:
    """Alpha over the scores that each unit got: 1 is full agreement and 0 is chance.

    Only units with two or more scores count. None with fewer than two such units, or when all their scores are equal.
    """
    shared = [unit for unit in units if len(unit) > 1]
    scale = sorted({score for unit in shared for score in unit})
    if len(shared) < 2 or len(scale) < 2:
        return None
    import krippendorff

    counts = [[list(unit).count(score) for score in scale] for unit in shared]
    return float(krippendorff.alpha(value_counts=counts, value_domain=scale, level_of_measurement=level))


def spearman(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float] | None:
    """Spearman's rho and its two-sided p-value; None below four pairs or when either side is constant."""
    # Values apart only by rounding error are tied.
    sides = [[round(value, 9) for value in side] for side in (xs, ys)]
    if len(xs) < 4 or any(len(set(side)) == 1 for side in sides):
        return None
    from scipy.stats import spearmanr

    rho, p = map(float, spearmanr(*sides))
    # scipy gives 0 for a perfect fit, but two of the n! orders agree that well.
    return rho, 2 / math.factorial(len(xs)) if abs(rho) > 1 - 1e-12 else p
