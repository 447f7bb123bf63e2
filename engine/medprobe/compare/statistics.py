"""From figures per graph to means, intervals and outcomes. Runs, ratings and published rows all pass through here."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations
from statistics import fmean
from typing import cast

from medprobe.compare.exams import exam_differences, exam_summary
from medprobe.compare.measures import compared_measures
from medprobe.compare.records import (
    EXAM_SCORE,
    NET_SUPPORT,
    Cell,
    Comparison,
    Difference,
    Observation,
    Outcome,
    Sitting,
    Subject,
    Summary,
    Test,
)
from medprobe.errors import InputError
from medprobe.measures import Figure, Measure
from medprobe.parsing.folding import fold
from medprobe.stats.differences import Estimate, NetScore, holm, net_difference, paired_t, share_difference
from medprobe.stats.intervals import Share, share, spread

_SIGNIFICANCE = 0.05


def summarise(
    observations: Sequence[Observation],
    subject: Subject,
    source: str,
    measures: Collection[str] | None = None,
    exams: Sequence[Sitting] = (),
) -> Comparison:
    """Compare the models in the order first seen. `measures` narrows what is shown, and so what Holm corrects for."""
    cells = _cells(observations)
    models = list(dict.fromkeys([*(cell.model for cell in cells), *(sitting.model for sitting in exams)]))
    holders = {
        EXAM_SCORE: {sitting.model for sitting in exams},
        NET_SUPPORT: {cell.model for cell in cells if NET_SUPPORT in cell.figures},
    }
    # Which measure leads follows from what was run, never from a result.
    leading = [key for key, own in holders.items() if own and len(own) >= min(2, len(models))]
    described = compared_measures()
    present = {key for cell in cells for key in cell.figures} | ({EXAM_SCORE} if exams else set())
    offered = list(dict.fromkeys([*leading, *(key for key in described if key in present)]))
    if missing := [key for key in measures or () if key not in offered]:
        choices = ", ".join(offered)
        raise InputError(f'There are no figures for "{missing[0]}" here; choose from {choices}.')
    comparison = Comparison(
        subject=subject,
        source=source,
        models=models,
        concepts=sorted({cell.concept for cell in cells}, key=str.casefold),
        groups=sorted({cell.group for cell in cells}),
        measures=[key for key in offered if not measures or key in measures],
        observations=list(observations),
        cells=cells,
        summaries=[],
        differences=[],
        primary=next(iter(leading), None),
        measures_offered=len(offered),
        exams=list(exams),
    )
    for key in comparison.measures:
        if key == EXAM_SCORE:
            comparison.summaries += map(exam_summary, exams)
            comparison.differences += exam_differences(exams)
        else:
            for group in comparison.groups:
                _compare_group(comparison, described[key], group)
    comparison.differences = _decided(comparison.differences, comparison.primary)
    return comparison


def _compare_group(comparison: Comparison, measure: Measure, group: str) -> None:
    key, logit_models = measure.key, comparison.logit_models
    cells: dict[str, dict[str, Cell]] = defaultdict(dict)
    for cell in comparison.cells:
        if cell.group == group and key in cell.figures:
            cells[cell.model][cell.concept] = cell
    models = [model for model in comparison.models if model in cells]
    for model in models:
        comparison.summaries.append(summary_of(key, group, model, [c.figures[key] for c in cells[model].values()]))
    for a, b in combinations(models, 2):
        pairs = [(cell, cells[b][concept]) for concept, cell in cells[a].items() if concept in cells[b]]
        gaps = tuple(x.figures[key].value - y.figures[key].value for x, y in pairs)
        unlike = measure.follows_yes_rate and (a in logit_models) != (b in logit_models)
        if unlike or any(x.figures[key].at_least or y.figures[key].at_least for x, y in pairs):
            comparison.differences.append(Difference(key, group, a, b, gaps, None, "not_comparable"))
        else:
            tested = _test(key, gaps, pairs, comparison.subject)
            comparison.differences.append(Difference(key, group, a, b, gaps, *tested))


def average(figures: Sequence[Figure]) -> Figure:
    """The mean of repeats. Counts are averaged too, since repeats mostly restate the same claims."""
    if len(figures) == 1:
        return figures[0]
    values, ks, ns, chances, capped, lows, highs = zip(*figures, strict=True)
    k, n, chance, low, high = map(_mean_of_all, (ks, ns, chances, lows, highs))
    return Figure(fmean(values), k, n, chance, any(capped), low, high)


def summary_of(key: str, group: str, model: str, figures: Sequence[Figure]) -> Summary:
    """Sum up one model's figures, one for each concept."""
    found, pooled = spread([figure.value for figure in figures]), _pooled(figures)
    at_least = any(figure.at_least for figure in figures)
    measure = compared_measures().get(key)
    least, greatest = measure.bounds if measure else (0.0, 1.0 if pooled else float("inf"))
    low = high = None
    if pooled and not found.sd:
        low, high = pooled["low"], pooled["high"]
    elif len(figures) == 1:
        low, high = figures[0].low, figures[0].high
    elif found.sd and found.low is not None and found.high is not None and not at_least:
        low, high = max(found.low, least), min(found.high, greatest)
    chance = _mean_of_all([figure.chance for figure in figures if figure.chance is not None])
    items = round(figures[0].n) if len(figures) == 1 and figures[0].n else None
    return Summary(key, group, model, found, low, high, pooled, chance, at_least, items)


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
    key: str, gaps: Sequence[float], pairs: Sequence[tuple[Cell, Cell]], subject: Subject
) -> tuple[Estimate | None, Outcome, Test | None]:
    if len(pairs) > 1:
        estimate = paired_t(gaps)
        return estimate, "undecided", "sign" if estimate.low is None else "paired t"
    if not pairs:
        return None, "too_few", None
    # A dataset is a sample of claims, so two can be compared directly. One graph says little about other concepts.
    if subject == "datasets":
        a, b = pairs[0]
        if key == NET_SUPPORT and (one := _net_score(a)) and (other := _net_score(b)):
            return net_difference(one, other), "undecided", "trend"
        if (first := _share(a.figures[key])) and (second := _share(b.figures[key])):
            return share_difference(first, second), "undecided", "Fisher"
    return Estimate(gaps[0]), "too_few", None


def _share(figure: Figure) -> Share | None:
    return share(round(figure.k), round(figure.n)) if figure.k is not None and figure.n else None


def _net_score(cell: Cell) -> NetScore | None:
    net, right, wrong = (cell.figures.get(key) for key in (NET_SUPPORT, "supported", "wrong"))
    if not (net and right and wrong and net.n) or net.low is None or net.high is None:
        return None
    return NetScore(right.k or 0, wrong.k or 0, net.n, net.low, net.high)


def _decided(differences: Sequence[Difference], primary: str | None) -> list[Difference]:
    """The primary measure is corrected over its own pairs, and all the others over theirs together."""
    families: dict[bool, list[tuple[int, float, float]]] = defaultdict(list)
    for index, d in enumerate(differences):
        if d.estimate and d.estimate.p is not None:
            families[d.measure == primary].append((index, d.estimate.value, d.estimate.p))
    found = list(differences)
    for family in families.values():
        for (index, value, _), adjusted in zip(family, holm([p for _, _, p in family]), strict=True):
            d = found[index]
            outcome: Outcome = d.outcome if adjusted >= _SIGNIFICANCE else "a" if value > 0 else "b"
            found[index] = Difference(
                d.measure, d.group, d.a, d.b, d.gaps, d.estimate, outcome, d.test, adjusted, len(family), d.items
            )
    return found
