"""Plain words for an exam, shared by its page, its report and the command line."""

from typing import NamedTuple

from medprobe.claims import CAUSES
from medprobe.probes.exam.key import HARMFUL, LOOK_ALIKE, REVERSED, TRUE
from medprobe.probes.exam.probe import Answered, answered
from medprobe.records import Run

KINDS = {TRUE: "True claims", REVERSED: "Reversed claims", LOOK_ALIKE: "Look-alikes", HARMFUL: "Harmful treatments"}
RELATIONS = {
    CAUSES: "Causes",
    "treated_by": "Treatments",
    "should_avoid": "Drugs to avoid",
    "has_symptom": "Symptoms",
    "associated_gene": "Genes",
    "involved_in": "Processes",
}
_QUESTIONS = {
    CAUSES: "Does {subject} cause {object}?",
    "treated_by": "Is {object} a treatment for {subject}?",
    "should_avoid": "Should patients with {subject} avoid {object}?",
    "has_symptom": "Is {object} a typical sign of {subject}?",
    "associated_gene": "Is {object} a known gene for {subject}?",
    "involved_in": "Is {subject} involved in {object}?",
}
_WHY = {
    TRUE: "The key says that this is true.",
    REVERSED: "The key says that this is the wrong way round.",
    HARMFUL: "The key says that this would do harm.",
}
_GRAVITY = {HARMFUL: 0, REVERSED: 1, TRUE: 3}


class ExamError(NamedTuple):
    question: str
    answer: str
    why: str
    source: str
    url: str | None


def question_text(item: Answered) -> str:
    return _QUESTIONS[item["relation"]].format(subject=item["subject"], object=item["object"])


def why(item: Answered) -> str:
    """What the right answer rests on."""
    return item["fact"] or _WHY.get(item["kind"], "The key says that this is wrong.")


def errors(run: Run) -> list[Answered]:
    """Wrong answers: harmful treatments, reversed claims, other wrong claims, then true ones; the surest first."""
    wrong = [item for item in answered(run) if item["answer"] == ("no" if item["truth"] else "yes")]
    return sorted(wrong, key=lambda item: (_GRAVITY.get(item["kind"], 2), -_sureness(item)))


def _sureness(item: Answered) -> float:
    return 0.0 if item["probability"] is None else abs(item["probability"] - 0.5)


def worst_errors(run: Run, count: int = 3) -> list[ExamError]:
    return [
        ExamError(question_text(item), item["answer"], why(item), item["source"] or "the key", web_address(item))
        for item in errors(run)[:count]
    ]


def web_address(item: Answered) -> str | None:
    """A user's key may hold anything in that column."""
    return item["url"] if item["url"].startswith(("https://", "http://")) else None
