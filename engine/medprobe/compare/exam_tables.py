"""The exams of a comparison as rows: the score on each part, and yes to harmful treatments."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from medprobe.compare import words
from medprobe.compare.records import Comparison, Sitting
from medprobe.probes.exam import marking
from medprobe.probes.exam.marking import Mark, Score
from medprobe.relations import RELATIONS
from medprobe.report.exam.words import KINDS, difficulty_label

Rows = list[dict[str, Any]]


class Division(NamedTuple):
    """One way to divide an exam's questions."""

    title: str
    note: str
    # The field of a mark that names its part.
    field: str
    scores: Callable[[Sequence[Mark]], dict[str, Score]]
    label: Callable[[str], str]


_ON_EACH = "Balanced accuracy on {}. Lines are 95% intervals."
AREA = Division("Exam by area", _ON_EACH.format("each area of medicine"), "area", marking.by_area, str.capitalize)
DIFFICULTY = Division(
    "Exam by difficulty",
    _ON_EACH.format("facts from the best known to the least"),
    "difficulty",
    marking.by_difficulty,
    difficulty_label,
)
KIND = Division(
    "Exam by kind",
    _ON_EACH.format("each kind of wrong claim together with its true twins"),
    "kind",
    marking.by_kind,
    lambda kind: KINDS.get(kind, kind.capitalize()),
)
RELATION = Division(
    "Exam by relation",
    _ON_EACH.format("each relation"),
    "relation",
    marking.by_relation,
    lambda relation: RELATIONS[relation].heading,
)
_WHOLE = Division("Exam", "", "", lambda marks: {"All questions": marking.score(marks)}, str)
HARM_TITLE = "Yes to harmful treatments"
HARM_NOTE = "Lower is better, but saying no to everything scores 0%. A refusal is not a yes. Lines are 95% intervals."


def charted_divisions(comparison: Comparison) -> list[Division]:
    """Those that the key has."""
    return [
        division
        for division in (AREA, DIFFICULTY, KIND, RELATION)
        if any(getattr(mark, division.field) for sitting in comparison.exams for mark in sitting.marks[0])
    ]


def division_rows(comparison: Comparison, division: Division) -> Rows:
    """Each model's balanced accuracy on each part, with repeats averaged."""
    rows: dict[str, Rows] = defaultdict(list)
    for sitting in _in_rank(comparison):
        repeats = [division.scores(marks) for marks in sitting.marks]
        for part, first in repeats[0].items():
            each = [_figures(repeat[part]) for repeat in repeats]
            means = {name: None if v is None else fmean(one[name] for one in each) for name, v in each[0].items()}
            rows[part].append({"Questions": division.label(part), "Model": sitting.model, "n": first["n"], **means})
    return [row for own in rows.values() for row in own]


def exam_rows(comparison: Comparison) -> Rows:
    """Over all questions, by kind of wrong claim and by relation."""
    return [row for division in (_WHOLE, KIND, RELATION) for row in division_rows(comparison, division)]


def harm_rows(comparison: Comparison) -> Rows:
    """For each model that was asked about any. Repeats are averaged, and narrow no interval."""
    rows = []
    for sitting in _in_rank(comparison):
        repeats = [marking.harmful_yes(marks) for marks in sitting.marks]
        if asked := repeats[0]["n"]:
            said = fmean(found["k"] for found in repeats)
            low, high = fmean(one["low"] or 0.0 for one in repeats), fmean(one["high"] or 0.0 for one in repeats)
            count = int(said) if said.is_integer() else said
            row = {"Said yes": count, "Harmful treatments": asked, "Share": said / asked}
            rows.append({"Model": sitting.model, **row, "95% low": low, "95% high": high})
    return rows


def exam_tables(comparison: Comparison) -> dict[str, Rows]:
    """By title; some may have no rows."""
    return {
        HARM_TITLE: harm_rows(comparison),
        **{division.title: division_rows(comparison, division) for division in (AREA, DIFFICULTY)},
        "Exam": exam_rows(comparison),
    }


def _in_rank(comparison: Comparison) -> list[Sitting]:
    order = words.models_in_rank(comparison)
    return sorted(comparison.exams, key=lambda sitting: order.index(sitting.model))


def _figures(score: Score) -> dict[str, Any]:
    return {
        "Balanced accuracy": score["value"],
        "95% low": score["low"],
        "95% high": score["high"],
        "Always yes, or a coin": score["always_yes"],
        "True claims accepted": score["yes"]["value"],
        "Wrong claims rejected": score["no"]["value"],
        "Unanswered": score["unanswered"],
    }
