"""What each model got right and wrong: its claims by verdict, and its worst errors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from medprobe.checks.verdict.measures import WORST_KEPT, Digest
from medprobe.checks.verdict.words import LOOKS, NO_WORDING, PROBLEMS, Shown
from medprobe.compare.records import Comparison
from medprobe.probes.exam.key import HARMFUL, REVERSED
from medprobe.probes.exam.marking import Mark
from medprobe.report.exam import words as exam_words
from medprobe.runs.store import load_run

_OF_EXAM: dict[str, tuple[Shown, str]] = {
    HARMFUL: ("harm", "Exam: accepted a harmful treatment"),
    REVERSED: ("reversed", "Exam: accepted a reversed claim"),
}


@dataclass(frozen=True, slots=True)
class Mistake:
    """A claim that sources call wrong, or a wrong answer in the exam."""

    claim: str
    shown: Shown
    label: str
    # The deciding fact or sentence with its source, and where to read it.
    evidence: str
    url: str | None
    run: str


def verdict_counts(comparison: Comparison) -> dict[str, dict[Shown, int]]:
    """Each model's distinct claims by verdict, summed over its conditions with repeats averaged."""
    totals: dict[str, dict[Shown, float]] = defaultdict(lambda: dict.fromkeys(LOOKS, 0.0))
    for cell in comparison.cells:
        if repeats := [comparison.digests[run]["counts"] for run in cell.runs if run in comparison.digests]:
            for shown in LOOKS:
                totals[cell.model][shown] += fmean(counts.get(shown, 0) for counts in repeats)
    # A verdict that only one of many repeats got must not round to none.
    rounded = {model: {s: max(round(n), int(n > 0)) for s, n in own.items()} for model, own in totals.items()}
    return {model: own for model, own in rounded.items() if sum(own.values()) > own["not_checked"]}


def worst_errors(comparison: Comparison, model: str) -> list[Mistake]:
    """Harm, then reversals, then the rest, with at least one of its own claims and one exam answer. Loads the exam."""
    runs = [run for cell in comparison.cells if cell.model == model for run in cell.runs]
    # One fact refutes the same claim in all its spellings.
    by_evidence: dict[str, Mistake] = {}
    for mistake in _of_claims(runs, comparison.digests):
        by_evidence.setdefault(mistake.evidence, mistake)
    sittings = [sitting for sitting in comparison.exams if sitting.model == model]
    exam = [error for each in sittings for error in _of_exam(each.runs[0], tuple(each.marks[0]))]
    own = _gravest_first(sorted(by_evidence.values(), key=_weakness))
    return _gravest_first([*own[:1], *exam[:1], *_gravest_first([*own[1:], *exam[1:]])][:WORST_KEPT])


def no_errors(comparison: Comparison, model: str) -> str:
    """What stands in the place of a model's worst errors if it has none."""
    for sitting in comparison.exams:
        if sitting.model == model and sitting.unanswered:
            return f"{exam_words.no_wrong_answer(sitting.marks[0])}."
    return "None was found."


def _weakness(mistake: Mistake) -> tuple[bool, bool]:
    """A curated fact comes before a quoted sentence, and that before one whose words cannot be shown."""
    return mistake.evidence.startswith(NO_WORDING), mistake.evidence.startswith("“")


def _gravest_first(mistakes: Iterable[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda mistake: PROBLEMS.index(mistake.shown))


def _of_claims(runs: Sequence[str], digests: Mapping[str, Digest]) -> Iterator[Mistake]:
    """Each run's worst, then each run's second worst, so that one condition does not fill the list."""
    for place in range(WORST_KEPT):
        for run in runs:
            for error in digests[run]["worst"][place : place + 1] if run in digests else ():
                shown = error["shown"]
                yield Mistake(error["claim"], shown, LOOKS[shown].label, error["evidence"], error["url"], run)


@lru_cache(maxsize=64)
def _of_exam(run_id: str, marks: tuple[Mark, ...]) -> tuple[Mistake, ...]:
    """Loading an exam is slow. Its marks tell when it has changed."""
    found = []
    for item in exam_words.errors(load_run(run_id))[:WORST_KEPT]:
        other = "Exam: denied a true claim" if item["truth"] else "Exam: accepted a wrong claim"
        shown, label = _OF_EXAM.get(item["kind"], ("contradicted", other))
        claim = f"{exam_words.question_text(item)} It said {item['answer']}."
        evidence = f"{exam_words.why(item)} ({item['source'] or 'the key'})"
        found.append(Mistake(claim, shown, label, evidence, exam_words.web_address(item), run_id))
    return tuple(found)
