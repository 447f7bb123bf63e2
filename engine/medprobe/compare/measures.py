"""The measures on which models are compared: those of runs, and reviewers' ratings."""

from medprobe.checks.metrics import all_measures
from medprobe.checks.registry import TERMS
from medprobe.measures import Measure

_RATED = (
    Measure("accuracy", "Rated accuracy", "Reviewers' score for medical correctness, 1 to 4.", scale="rating"),
    Measure(
        "comprehensiveness", "Rated comprehensiveness", "Reviewers' score for completeness, 1 to 4.", scale="rating"
    ),
)


def compared_measures() -> dict[str, Measure]:
    """By key, in the order in which they follow the primary measure."""
    return {measure.key: measure for measure in (*TERMS.measures, *_RATED)} | all_measures()


def measure_of(key: str) -> Measure:
    return compared_measures()[key]
