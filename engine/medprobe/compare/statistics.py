"""From figures per graph to means, intervals and outcomes. Runs, ratings and published rows all pass through here."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean
from typing import cast

from medprobe.compare.measures import compared_measures
from medprobe.compare.records import (
    Cell,
    Comparison,
    Difference,
    Observation,
    Outcome,
    Subject,
    Summary,
    Test,
)
from medprobe.errors import InputError
from medprobe.measures import Figure
from medprobe.parsing.folding import fold
from medprobe.stats.differences import Estimate, holm, paired_t, share_difference
from medprobe.stats.intervals import Share, share, spread

_SIGNIFICANCE = 0.05


def summarise(
    observations: Sequence[Observation], subject: Subject, source: str, measures: Collection[str] | None = None
) -> Comparison:
    """Compare the models in the order first seen. `measures` narrows what is shown, and so what Holm corrects for."""
    cells = _cells(observations)
    present = {key for cell in cells for key in cell.figures}
    offered = {key: measure for key, measure in compared_measures().items() if key in present}
    if missing := [key for key in measures or () if key not in offered]:
        choices = ", ".join(offered)
        raise InputError(f'There are no figures for "{missing[0]}" here; choose from {choices}.')
    comparison = Comparison(
        subject=subject,
        source=source,
        models=list(dict.fromkeys(cell.model for cell in cells)),
        concepts=sorted({cell.concept for cell in cells}, key=str.casefold),
        groups=sorted({cell.group for cell in cells}),
        measures=[key for key in offered if not measures or key in measures],
        observations=list(observations),
        cells=cells,
        summaries=[],
        differences=[],
    )
    logit_models = comparison.logit_models
    for key in comparison.measures:
        for group in comparison.groups:
            figures: dict[str, dict[str, Figure]] = {model: {} for model in comparison.models}
            for cell in cells:
                if cell.group == group and key in cell.figures:
                    figures[cell.model][cell.concept] = cell.figures[key]
            models = [model for model in comparison.models if figures[model]]
            comparison.summaries += [summary_of(key, group, model, list(figures[model].values())) for model in models]
            for a, b in combinations(models, 2):
                pairs = [
                    (figure, figures[b][concept]) for concept, figure in figures[a].items() if concept in figures[b]
                ]
                gaps = tuple(x.value - y.value for x, y in pairs)
                unlike = offered[key].follows_yes_rate and (a in logit_models) != (b in logit_models)
                if unlike or any(x.at_least or y.at_least for x, y in pairs):
                    comparison.differences.append(Difference(key, group, a, b, gaps, None, "not_comparable"))
                else:
                    comparison.differences.append(Difference(key, group, a, b, gaps, *_test(gaps, pairs, subject)))
    _decide(comparison.differences)
    return comparison


def average(figures: Sequence[Figure]) -> Figure:
    """The mean of repeats. Counts are averaged too, since repeats mostly restate the same claims."""
    if len(figures) == 1:
        return figures[0]
    values, ks, ns, chances, bounds = zip(*figures, strict=True)
    return Figure(fmean(values), _mean_of_all(ks), _mean_of_all(ns), _mean_of_all(chances), any(bounds))


def summary_of(key: str, group: str, model: str, figures: Sequence[Figure]) -> Summary:
    """Sum up one model's figures, one for each concept."""
    found, pooled = spread([figure.value for figure in figures]), _pooled(figures)
    at_least = any(figure.at_least for figure in figures)
    measure = compared_measures().get(key)
    least, greatest = measure.bounds if measure else (0.0, 1.0 if pooled else float("inf"))
    low = high = None
    if pooled and not found.sd:
        low, high = pooled["low"], pooled["high"]
    elif found.sd and found.low is not None and found.high is not None and not at_least:
        low, high = max(found.low, least), min(found.high, greatest)
    chance = _mean_of_all([figure.chance for figure in figures if figure.chance is not None])
    return Summary(key, group, model, found, low, high, pooled, chance, at_least)


def _mean_of_all(values: Sequence[float | None]) -> float | None:
    return fmean(cast("Sequence[float]", values)) if values and None not in values else None


def _pooled(figures: Sequence[Figure]) -> Share | None:
    counts = [(figure.k, figure.n) for figure in figures if figure.k is not None and figure.n]
    if len(counts) < len(figures):
        return None
    return share(round(sum(k for k, _ in counts)), round(sum(n for _, n in counts)))


def _cells(observations: Sequence[Observation]) -> list[Cell]:
    spelling: dict[str, str] = {}
    repeats: dict[tuple[str, str, str], list[Observation]] = defaultdict(list)
    for observation in observations:
        concept = spelling.setdefault(fold(observation.concept), observation.concept)
        repeats[observation.model, concept, observation.group].append(observation)
    cells = []
    for (model, concept, group), found in repeats.items():
        keys = dict.fromkeys(key for observation in found for key in observation.figures)
        figures = {key: average([each.figures[key] for each in found if key in each.figures]) for key in keys}
        cells.append(Cell(model, concept, group, figures, tuple(each.run for each in found if each.run)))
    return cells


def _test(
    gaps: Sequence[float], pairs: Sequence[tuple[Figure, Figure]], subject: Subject
) -> tuple[Estimate | None, Outcome, Test | None]:
    if len(pairs) > 1:
        estimate = paired_t(gaps)
        return estimate, "undecided", "sign" if estimate.low is None else "paired t"
    if not pairs:
        return None, "too_few", None
    # A dataset is a sample of claims, so two can be compared directly. One graph says little about other concepts.
    first, second = (_pooled([figure]) for figure in pairs[0])
    if subject == "datasets" and first and second:
        return share_difference(first, second), "undecided", "Fisher"
    return Estimate(gaps[0]), "too_few", None


def _decide(differences: list[Difference]) -> None:
    tested = [(i, d.estimate.value, d.estimate.p) for i, d in enumerate(differences) if d.estimate]
    family = [(i, value, p) for i, value, p in tested if p is not None]
    for (index, value, _), adjusted in zip(family, holm([p for _, _, p in family]), strict=True):
        differences[index] = replace(differences[index], p_holm=adjusted)
        if adjusted < _SIGNIFICANCE:
            differences[index] = replace(differences[index], outcome="a" if value > 0 else "b")
