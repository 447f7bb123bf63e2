"""How well reviewers agree."""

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
