"""Exams side by side: each model's score, and each pair's difference on the questions that both were asked."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

from medprobe.checks.metrics import stored_figures
from medprobe.compare.records import EXAM_SCORE, Difference, Sitting, Summary
from medprobe.probes.exam.key import VERSION
from medprobe.probes.exam.marking import CHANCE, stored_marks
from medprobe.records import Request, RunInfo
from medprobe.stats.differences import cluster_gaps, paired_t
from medprobe.stats.intervals import Spread


def has_default_key(request: Request) -> bool:
    return not request.key and request.key_version == VERSION


def sittings_of(infos: Sequence[RunInfo], series: Mapping[str, str]) -> list[Sitting]:
    """One for each series. A shorter exam is the start of a longer, so only the longest and its repeats count."""
    by_model: dict[str, list[RunInfo]] = defaultdict(list)
    for info in infos:
        by_model[series[info.id]].append(info)
    sittings = []
    for model, own in by_model.items():
        most = max(info.request.count for info in own)
        kept = [info for info in own if info.request.count == most]
        figures = tuple(stored_figures(info)[EXAM_SCORE] for info in kept)
        sittings.append(Sitting(model, tuple(info.id for info in kept), tuple(map(stored_marks, kept)), figures))
    return sittings


def exam_summary(sitting: Sitting) -> Summary:
    """Repeats answer the same questions, so they are averaged and narrow no interval."""
    values = [figure.value for figure in sitting.figures]
    low = fmean(figure.low or 0.0 for figure in sitting.figures)
    high = fmean(figure.high or 0.0 for figure in sitting.figures)
    found = Spread(sitting.questions, fmean(values), min(values), max(values), None, low, high)
    return Summary(EXAM_SCORE, "", sitting.model, found, low, high, None, CHANCE, at_least=False)


def exam_differences(sittings: Sequence[Sitting]) -> list[Difference]:
    """Every pair, before correction."""
    marked = {sitting.model: _mean_marks(sitting) for sitting in sittings}
    differences = []
    for a, b in combinations(sittings, 2):
        first, second = marked[a.model], marked[b.model]
        shared = [
            (mark.cluster, mark.truth, first[mark.question] - second[mark.question])
            for mark in a.marks[0]
            if mark.question in second
        ]
        gaps = tuple(cluster_gaps(shared))
        if len(gaps) < 2:
            differences.append(Difference(EXAM_SCORE, "", a.model, b.model, gaps, None, "too_few", items=len(shared)))
            continue
        estimate = paired_t(gaps)
        differences.append(
            Difference(
                EXAM_SCORE,
                "",
                a.model,
                b.model,
                gaps,
                estimate,
                "undecided",
                "sign" if estimate.low is None else "paired t",
                items=len(shared),
            )
        )
    return differences


def _mean_marks(sitting: Sitting) -> dict[str, float]:
    """By question."""
    marks: dict[str, float] = defaultdict(float)
    for repeat in sitting.marks:
        for mark in repeat:
            marks[mark.question] += mark.right / len(sitting.marks)
    return dict(marks)
