"""Finer views of a comparison, worked out only when they are shown."""

from collections import defaultdict
from dataclasses import dataclass

from medprobe.compare.measures import Breakdown, breakdown_parts
from medprobe.compare.records import Comparison, Observation, Score, Summary
from medprobe.compare.statistics import summary_of
from medprobe.reviews.store import SCALES
from medprobe.stats.agreement import spearman

SHAPE_MEASURES = ("density", "reciprocity", "cycles", "precision")


@dataclass(frozen=True, slots=True)
class Part:
    """One model's figure for a kind of term and a rule, or for a relation and a period."""

    part: str
    detail: str
    summary: Summary


@dataclass(frozen=True, slots=True)
class Correlation:
    """A rating scale against another measure, over all rated graphs."""

    scale: str
    measure: str
    graphs: int
    rho: float
    p: float


def breakdown(comparison: Comparison, name: Breakdown) -> list[Part]:
    """Summaries of one breakdown, by group and part, with details and models in their own order."""
    scores: dict[tuple[str, str], dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))
    for cell in comparison.cells:
        for key, score in cell.scores.items():
            if key.startswith(name):
                scores[cell.group, key][cell.model].append(score)
    return [
        Part(*parts, summary_of(key, group, model, found))
        for (group, key), by_model in sorted(scores.items(), key=lambda item: item[0][0])
        if (parts := breakdown_parts(key, name))
        for model, found in by_model.items()
    ]


def rated_against(comparison: Comparison, scale: str, measure: str) -> list[Observation]:
    """The graphs that have both figures. A rating that names no run stands for its model and concept as a whole."""
    both = [o for o in comparison.observations if scale in o.scores and measure in o.scores]
    covered = {(o.model, o.concept) for o in both}
    return both + [
        Observation(cell.model, cell.concept, cell.scores)
        for cell in comparison.cells
        if scale in cell.scores and measure in cell.scores and (cell.model, cell.concept) not in covered
    ]


def rating_correlations(comparison: Comparison) -> list[Correlation]:
    """Spearman's rho of each scale with each measure of shape, where it is defined."""
    found = []
    for scale in SCALES:
        for measure in SHAPE_MEASURES:
            graphs = [o.scores for o in rated_against(comparison, scale, measure) if not o.scores[measure].at_least]
            if result := spearman([g[scale].value for g in graphs], [g[measure].value for g in graphs]):
                found.append(Correlation(scale, measure, len(graphs), *result))
    return found
