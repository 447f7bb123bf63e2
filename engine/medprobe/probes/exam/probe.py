"""The exam's record: which questions a request takes, and what is kept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from medprobe.claims import Answer
from medprobe.errors import InputError
from medprobe.measures import Figure, Figures, Measure, count_figure
from medprobe.probes.aids import AIDS
from medprobe.probes.base import (
    Findings,
    Probe,
    ProbeContext,
    ProbeReport,
    Questions,
    require_within,
)
from medprobe.probes.exam import asking, marking
from medprobe.probes.exam.key import (
    MAX_QUESTIONS,
    TRUE,
    VERSION,
    VERSIONS,
    built_in_key,
    key_digest,
    question_id,
    read_key,
)
from medprobe.probes.exam.marking import CHANCE, Mark
from medprobe.probes.exam.quiz import QUIZ_QUESTIONS, quiz_rows
from medprobe.probes.graph.edges import EdgeAnswer
from medprobe.probes.study_tables import ProbeTable, Text, Texts, whole
from medprobe.records import Checks, KeyRow, Request, Run
from medprobe.relations import RELATIONS

DEFAULT_QUESTIONS = 200
KEY_SETTING = "Exam key"
UNCHECKED = Checks(literature="none", reference="none")
"""An exam makes no claims, so it never depends on the user's sources."""

METHOD = (
    "The model is asked yes-or-no questions whose answers are known, one at a time. Balanced accuracy is the mean of "
    "two shares: true claims that got yes, and wrong claims that got no. A refusal, or a reply that is unreadable "
    "after three attempts, is unanswered and not right. Always saying yes scores 50%, as does a coin on average."
)
BUILT_IN_METHOD = (
    "Each true claim cites a bundled fact and has one wrong twin: its reverse, a look-alike or a harmful treatment. "
    "The choice of facts and the wrong claims are model-labelled; no clinician has reviewed them."
)
_ONE_SIDED = "The questions hold only true or only wrong claims, so there is no balanced accuracy; ask some of each."


class Answered(TypedDict):
    """A question of the key, and what the model said."""

    subject: str
    relation: str
    object: str
    kind: str
    cluster: str
    truth: bool
    answer: Answer
    # Of yes, where that was read from the logits.
    probability: float | None
    source: str
    fact: str
    url: str
    topic: NotRequired[str]
    area: NotRequired[str]
    difficulty: NotRequired[str]


class ExamReport(ProbeReport):
    # In the key's order. While the exam is under way, only the questions that are settled.
    answered: list[Answered]


class ExamTable(ProbeTable):
    heading = "exams"
    files = ("key",)
    questions: int = whole(MAX_QUESTIONS, default=0)
    key: Text = ""
    key_version: int = whole(len(VERSIONS), default=0)
    concepts: Texts = Field(default_factory=list)

    def requests(self, models: list[str], place: str) -> Iterator[Request]:
        key, version = Path(self.key) if self.key else None, self.key_version or None
        concepts: Sequence[str | None] = self.concepts
        for concept in concepts or [None]:
            request = exam_request(None, self.questions or None, key, concept=concept, version=version)
            yield from (replace(request, model=model) for model in models)


def exam_request(
    model: str | None,
    count: int | None = None,
    key: Path | None = None,
    *,
    concept: str | None = None,
    version: int | str | None = None,
) -> Request:
    """By default 200 questions of the newest built-in key, 20 on a `concept`, or all of one's own `key`.

    A shorter exam is the start of a longer.
    """
    if sum(each is not None for each in (key, concept, version)) > 1:
        raise InputError("An exam takes its questions from one place; give only a key file, a concept or a version.")
    if count is not None:
        require_within("The number of questions", count, MAX_QUESTIONS)
    if key:
        rows: Sequence[KeyRow] = read_key(key)
        asked = tuple(rows[:count])
        return Request("exam", model, count=len(asked), source=key.name, key_version=key_digest(rows), key=asked)
    if concept is not None:
        name, rows = quiz_rows(concept)
        asked = tuple(rows[: count or QUIZ_QUESTIONS])
        return Request("exam", model, name, count=len(asked), key_version=key_digest(rows), key=asked)
    version = VERSION if version is None else str(version)
    return Request("exam", model, count=len(built_in_key(version)[: count or DEFAULT_QUESTIONS]), key_version=version)


def is_quiz(request: Request) -> bool:
    return request.kind == "exam" and bool(request.concept)


def key_name(request: Request) -> str:
    """Equal for exams that draw on the same questions and answers."""
    if is_quiz(request):
        return f"quiz on {request.concept} {request.key_version}"
    return f"your own key {request.key_version}" if request.key else f"built-in key, version {request.key_version}"


def _validate(request: Request) -> None:
    require_within("The number of questions", request.count, MAX_QUESTIONS)
    if not request.key_version or any(row.relation not in RELATIONS for row in request.key):
        raise InputError("The exam has no usable key; start it again with `medprobe exam`.")


def _rows(request: Request) -> Sequence[KeyRow]:
    if not request.key and request.key_version not in VERSIONS:
        raise InputError(
            f"This exam was begun on version {request.key_version} of the built-in key, which this medprobe lacks; "
            "start a new exam."
        )
    return request.key or built_in_key(request.key_version or VERSION)[: request.count]


def _answered(row: KeyRow, reply: EdgeAnswer | None) -> Answered:
    answer, probability = reply or ("unanswered", None)
    return Answered(
        subject=row.subject,
        relation=row.relation,
        object=row.object,
        kind=row.label,
        cluster=row.cluster,
        truth=row.label == TRUE,
        answer=answer,
        probability=probability,
        source=row.source,
        fact=row.fact,
        url=row.url,
        topic=row.topic,
        area=row.area,
        difficulty=row.difficulty,
    )


def _run(request: Request, context: ProbeContext) -> Findings:
    rows = _rows(request)
    replies: dict[KeyRow, EdgeAnswer | None] = {}
    warnings = [] if len({row.label == TRUE for row in rows}) == 2 else [_ONE_SIDED]

    def findings() -> Findings:
        settled = [_answered(row, replies[row]) for row in rows if row in replies]
        return Findings(ExamReport(answered=settled, warnings=warnings))

    for row, reply in asking.ask_rows(request, rows, context):
        replies[row] = reply
        context.show(findings)
    return findings()


def answered(run: Run) -> list[Answered]:
    """Empty for a run of another kind."""
    report = EXAM.report_of(run)
    return report["answered"] if report else []


def is_whole(run: Run) -> bool:
    """Questions are asked by relation, so a part is no fair sample, and gets no score."""
    return len(answered(run)) >= run.info.request.count


def marks_of(run: Run) -> list[Mark]:
    return [
        Mark(
            question_id(each["subject"], each["relation"], each["object"]),
            each["cluster"],
            each["relation"],
            each["kind"],
            each["truth"],
            each["answer"],
            each.get("area", ""),
            each.get("difficulty", ""),
        )
        for each in answered(run)
    ]


def _questions(run: Run) -> Questions:
    answers = [each["answer"] for each in answered(run)]
    return Questions(len(answers), answers.count("unanswered"))


def _summary(run: Run) -> dict[str, Any]:
    marks = marks_of(run)
    counts = {"questions": len(marks), "unanswered": _questions(run).unanswered}
    if not is_whole(run):
        return counts | {"balanced_accuracy": None, "exam": None}
    overall = marking.score(marks)
    return counts | {
        "balanced_accuracy": overall["value"],
        "exam": {
            "key": key_name(run.info.request),
            "overall": overall,
            "by_kind": marking.by_kind(marks),
            "by_relation": marking.by_relation(marks),
            "by_area": marking.by_area(marks),
            "by_difficulty": marking.by_difficulty(marks),
            "harmful_yes": marking.harmful_yes(marks),
        },
    }


def _figures(run: Run) -> Figures:
    found = marking.score(marks_of(run))
    value, n = found["value"] if is_whole(run) else None, found["n"]
    return {
        "exam": None if value is None else Figure(value, n=n, chance=CHANCE, low=found["low"], high=found["high"]),
        "unanswered": count_figure(found["unanswered"], n),
    }


def _title(request: Request) -> str:
    if is_quiz(request):
        return f"Quiz on {request.concept}"
    title = f"Exam of {request.count:,} question{'' if request.count == 1 else 's'}"
    if not request.key and request.key_version != VERSION:
        return f"{title} from key {request.key_version}"
    return f"{title} from {request.source}" if request.source else title


EXAM: Probe[ExamReport] = Probe(
    kind="exam",
    noun="exam",
    report_type=ExamReport,
    title=_title,
    methods=lambda request: METHOD if request.source else f"{METHOD} {BUILT_IN_METHOD}",
    validate=_validate,
    estimate=lambda request, prompts: asking.workload(request, _rows(request)),
    run=_run,
    pilot=lambda request, context: asking.ask_pilot(request, _rows(request), context),
    study_table=ExamTable,
    aids=tuple(AIDS),
    gives_claims=False,
    page="exam",
    settings=lambda request: {KEY_SETTING: key_name(request)},
    questions=_questions,
    summary=_summary,
    measures=(
        Measure(
            "exam",
            "Exam score",
            "Balanced accuracy on yes-or-no questions with known answers. Always saying yes scores 50%.",
            depends_on=KEY_SETTING,
        ),
    ),
    figures=_figures,
    digest=lambda run: [list(mark) for mark in marks_of(run)],
    setup=lambda request: {KEY_SETTING: key_name(request)},
    cohort=lambda info: ("exams", key_name(info.request)),
)
