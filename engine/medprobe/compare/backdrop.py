"""The recorded models beside a comparison, for scale. They are added once it is decided, so they change nothing."""

from dataclasses import replace

from medprobe.compare.comparison import cohorts, compare_runs
from medprobe.compare.records import Comparison, Sitting, Summary
from medprobe.compare.statistics import summarise
from medprobe.measures import Figure
from medprobe.parsing.folding import fold
from medprobe.probes.exam import marking
from medprobe.probes.exam.probe import KEY_SETTING
from medprobe.runs.store import list_runs

_NONE_ALIKE = "There is no backdrop, since no other recorded example has these questions, or these conditions and size."


def with_backdrop(comparison: Comparison) -> Comparison:
    """With the recorded models' figures on the questions and conditions that the compared models were asked."""
    if summaries := _summaries(comparison):
        return replace(comparison, backdrop=[replace(s, model=f"{s.model} (recorded)") for s in summaries])
    return replace(comparison, warnings=[*comparison.warnings, _NONE_ALIKE])


def _summaries(comparison: Comparison) -> list[Summary]:
    setup, compared = comparison.setup, set(comparison.runs)
    wanted = {("exams", key) for key in setup.get(KEY_SETTING, ())}
    wanted |= {(comparison.subject, size) for size in setup.get("Size", [""])} if comparison.cells and setup else set()
    found = cohorts(info for info in list_runs(recorded=True) if info.id not in compared)
    if not (alike := [info for c, infos in found.items() if (c.subject, c.size) in wanted for info in infos]):
        return []
    recorded, concepts = compare_runs(alike), set(map(fold, comparison.concepts))
    observations = [each for each in recorded.observations if fold(each.concept) in concepts]
    asked = {mark.question for sitting in comparison.exams for mark in sitting.marks[0]}
    exams = [part for sitting in recorded.exams if (part := _on_questions(sitting, asked))]
    summaries = summarise(observations, recorded.subject, recorded.source, exams=exams).summaries
    return [summary for summary in summaries if summary.measure in comparison.measures]


def _on_questions(sitting: Sitting, asked: set[str]) -> Sitting | None:
    marks = [mark for mark in sitting.marks[0] if mark.question in asked]
    found = marking.score(marks)
    if found["value"] is None:
        return None
    figure = Figure(found["value"], low=found["low"], high=found["high"])
    return replace(sitting, runs=sitting.runs[:1], marks=(marks,), figures=(figure,))
