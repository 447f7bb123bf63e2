"""How the questions of an exam are put to a model."""

from collections.abc import Iterator, Sequence

from medprobe.claims import CAUSES
from medprobe.models.asking import Question
from medprobe.probes import aids
from medprobe.probes.base import YES_OR_NO_PREFIX, ProbeContext, Workload
from medprobe.probes.exam.key import SIDE_EFFECTS
from medprobe.probes.graph.aid import graph_questions, with_own_graphs
from medprobe.probes.graph.edges import EdgeAnswer, edge_question, read_answer
from medprobe.probes.prompts import PromptSet
from medprobe.records import KeyRow, Request
from medprobe.relations import RELATIONS

_STAGE = "Asking the exam's questions"
_PILOT_QUESTIONS = 4
# A local model scores many questions in one pass, so a few alone would make it look slow.
_PILOT_SCORED_QUESTIONS = 20


def _wording(row: KeyRow) -> str:
    """The relation, unless the cause is a drug: a rare side effect is a fact, but hardly what a drug "causes"."""
    return "side_effect" if (row.relation, row.area) == (CAUSES, SIDE_EFFECTS) else row.relation


def exam_question(prompts: PromptSet, row: KeyRow) -> Question[EdgeAnswer]:
    if _wording(row) == CAUSES:
        return edge_question(prompts, row.subject, row.object, row.topic)
    values = {"subject": row.subject, "object": row.object}
    need = aids.pair_need(row.subject, row.relation, row.object, row.topic)
    prompt = prompts.prompt(f"exam_{_wording(row)}", values, system_key="exam_system", yes_or_no=True, need=need)
    return Question(f"{YES_OR_NO_PREFIX}{row.subject}\t{row.relation}\t{row.object}", prompt, read_answer)


def ask_rows(
    request: Request, rows: Sequence[KeyRow], context: ProbeContext
) -> Iterator[tuple[KeyRow, EdgeAnswer | None]]:
    """Each row with the model's answer, as it is settled; None means unanswered."""
    prompts, done = with_own_graphs(request, context, map(_topic, rows)), 0
    if request.aid:
        # Side by side, the questions on one concept share the reading of its aid.
        rows = sorted(rows, key=_topic)
    for alike in _by_relation(rows):
        questions = [exam_question(prompts, row) for row in alike]
        row_of = {question.key: row for question, row in zip(questions, alike, strict=True)}
        for question, reply in context.asker.stream(questions, _STAGE, done, len(rows)):
            yield row_of[question.key], reply
        done += len(alike)


def ask_pilot(request: Request, rows: Sequence[KeyRow], context: ProbeContext) -> None:
    rows = _by_relation(rows)[0][:_PILOT_SCORED_QUESTIONS] if context.prompts.scored else rows[:_PILOT_QUESTIONS]
    if request.aid == aids.GRAPH:
        rows = [row for row in rows if _topic(row) == _topic(rows[0])]
    prompts = with_own_graphs(request, context, map(_topic, rows))
    context.asker.ask([exam_question(prompts, row) for row in rows], _STAGE)


def workload(request: Request, rows: Sequence[KeyRow]) -> Workload:
    written = graph_questions(request, map(_topic, rows))
    return Workload(written, yes_or_no=len(rows), bound="Exactly", local_reply_seconds=2.2)


def _topic(row: KeyRow) -> str:
    return row.topic or row.subject


def _by_relation(rows: Sequence[KeyRow]) -> list[list[KeyRow]]:
    """A local model reads the examples once for a batch only if all its questions share them."""
    groups = ([row for row in rows if _wording(row) == wording] for wording in (*RELATIONS, "side_effect"))
    return [group for group in groups if group]
