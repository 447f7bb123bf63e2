"""Finer views of a comparison, worked out only when they are shown."""

from collections import defaultdict
from dataclasses import dataclass

from medprobe.checks.registry import all_checks
from medprobe.compare.records import Comparison, Observation, Summary
from medprobe.compare.statistics import summary_of
from medprobe.measures import Breakdown, Figure, breakdown_parts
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


def all_breakdowns() -> list[Breakdown]:
    return [found for check in all_checks() for found in check.breakdowns]


def has_parts(comparison: Comparison, name: str) -> bool:
    """Whether `parts_of` would find any, without working them out."""
    return any(breakdown_parts(key, name) for key in {key for cell in comparison.cells for key in cell.figures})


def parts_of(comparison: Comparison, name: str) -> list[Part]:
    """Summaries of one breakdown, by group and part, with details and models in their own order."""
    figures: dict[tuple[str, str], dict[str, list[Figure]]] = defaultdict(lambda: defaultdict(list))
    for cell in comparison.cells:
        for key, figure in cell.figures.items():
            if key.startswith(name):
                figures[cell.group, key][cell.model].append(figure)
    return [
        Part(*parts, summary_of(key, group, model, found))
        for (group, key), by_model in sorted(figures.items(), key=lambda item: item[0][0])
        if (parts := breakdown_parts(key, name))
        for model, found in by_model.items()
    ]


def rated_against(comparison: Comparison, scale: str, measure: str) -> list[Observation]:
    """The graphs that have both figures. A rating that names no run stands for its model and concept as a whole."""
    both = [o for o in comparison.observations if scale in o.figures and measure in o.figures]
    covered = {(o.model, o.concept) for o in both}
    return both + [
        Observation(cell.model, cell.concept, cell.figures)
        for cell in comparison.cells
        if scale in cell.figures and measure in cell.figures and (cell.model, cell.concept) not in covered
    ]


def rating_correlations(comparison: Comparison) -> list[Correlation]:
    """Spearman's rho of each scale with each measure of shape, where it is defined."""
    found = []
    for scale in SCALES:
        for measure in SHAPE_MEASURES:
            graphs = [o.figures for o in rated_against(comparison, scale, measure) if not o.figures[measure].at_least]
            if result := spearman([g[scale].value for g in graphs], [g[measure].value for g in graphs]):
                found.append(Correlation(scale, measure, len(graphs), *result))
    return found
