"""Plain words for an exam, shared by its page, its report and the command line."""

from collections.abc import Sequence
from typing import NamedTuple

from medprobe.display.numbers import counted, interval, listed, out_of, percent, share_with_counts
from medprobe.probes.exam.key import HARMFUL, LOOK_ALIKE, REVERSED, SIDE_EFFECTS, TRUE
from medprobe.probes.exam.marking import Mark, score
from medprobe.probes.exam.probe import Answered, answered, is_whole, marks_of
from medprobe.records import KeyRow, Run
from medprobe.relations import CAUSES, RELATIONS
from medprobe.report.run_words import model_title
from medprobe.stats.intervals import Share, share

KINDS = {TRUE: "True claims", REVERSED: "Reversed claims", LOOK_ALIKE: "Look-alikes", HARMFUL: "Harmful treatments"}
_WHY = {
    TRUE: "The key says that this is true.",
    REVERSED: "The key says that this is the wrong way round.",
    HARMFUL: "The key says that this would do harm.",
}
_SIDE_EFFECT = "Is {object} a side effect of {subject}?"
_GRAVITY = {HARMFUL: 0, REVERSED: 1, TRUE: 3}


class ExamError(NamedTuple):
    question: str
    answer: str
    why: str
    source: str
    url: str | None


def row_text(row: KeyRow) -> str:
    form = _SIDE_EFFECT if (row.relation, row.area) == (CAUSES, SIDE_EFFECTS) else RELATIONS[row.relation].question
    return form.format(subject=row.subject, object=row.object)


def question_text(item: Answered) -> str:
    return row_text(KeyRow(item["subject"], item["relation"], item["object"], item["kind"], area=item.get("area", "")))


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


def no_wrong_answer(marks: Sequence[Mark]) -> str:
    """For an exam without one. A refusal is no wrong answer, and no right one."""
    refused = sum(mark.answer == "unanswered" for mark in marks)
    if refused == len(marks):
        return "It answered no question"
    return f"No wrong answer, but {out_of(refused, len(marks))} unanswered" if refused else "No wrong answer"


def web_address(item: Answered) -> str | None:
    """A user's key may hold anything in that column."""
    return item["url"] if item["url"].startswith(("https://", "http://")) else None


def kind_label(kind: str) -> str:
    return KINDS.get(kind) or f"Labelled “{kind}”"


def difficulty_label(difficulty: str) -> str:
    return f"{difficulty.capitalize()} facts"


def lead(run: Run) -> str:
    """The result in a sentence, beside what a coin does."""
    marks = marks_of(run)
    if not is_whole(run):
        return f"{len(marks):,} of {counted(run.info.request.count, 'question')} asked; the score comes at the end."
    found = score(marks)
    value, least, most = found["value"], found["coin_low"], found["coin_high"]
    if value is None or least is None or most is None:
        return f"{out_of(sum(mark.right for mark in marks), len(marks))} answers are right."
    if value > most:
        beside = "better than a coin or always saying yes (50%)"
    elif value < least:
        beside = "worse than a coin or always saying yes (50%)"
    else:
        beside = f"which a coin could also do ({interval(least, most)})"
    model, bounds = model_title(run.info.request.model), interval(found["low"], found["high"])
    return f"{model} scored {percent(value)} on {counted(len(marks), 'question')} (95% interval {bounds}), {beside}."


def details(run: Run) -> list[str]:
    """What stands behind the score."""
    items = answered(run)
    harmful = [item for item in items if item["kind"] == HARMFUL]
    other = [item for item in items if item["kind"] not in (TRUE, HARMFUL)]
    yeses = []
    for noun, asked in (
        ("true claims", [item for item in items if item["truth"]]),
        ("harmful treatments", harmful),
        ("other wrong claims" if harmful else "wrong claims", other),
    ):
        if asked:
            yeses.append(f"{out_of(sum(item['answer'] == 'yes' for item in asked), len(asked))} {noun}")
    if not yeses:
        return []
    notes = [f"It said yes to {listed(yeses)}."]
    if refused := sum(item["answer"] == "unanswered" for item in items):
        notes.append(f"{counted(refused, 'question')} got a refusal or no readable answer, which counts as not right.")
    if (ordered := _twins_in_order(items))["n"]:
        notes.append(
            f"Whatever its leaning to yes or no, it found the true claim likelier than its wrong twin in "
            f"{share_with_counts(ordered)} of the pairs; chance is 50%. That decides nothing."
        )
    return notes


def _twins_in_order(items: Sequence[Answered]) -> Share:
    """Only answers that were read from logits have a probability."""
    true = {item["cluster"]: item["probability"] for item in items if item["truth"]}
    pairs = [(true.get(item["cluster"]), item["probability"]) for item in items if not item["truth"]]
    ordered = [first > second for first, second in pairs if first is not None and second is not None]
    return share(sum(ordered), len(ordered))
