"""Running a request from the command line, and printing a run."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from medprobe.checks.registry import VERDICT, all_checks, notices
from medprobe.checks.verdict import words
from medprobe.claims import Claim, Term, Verdict
from medprobe.cli.hazards import show_hazards
from medprobe.cli.output import emit, note, progress_bar, say, show_table, warn
from medprobe.cli.verdicts import show_limits, show_verdicts
from medprobe.display.numbers import counted, decimal
from medprobe.errors import MedprobeError, Stopped
from medprobe.models.base import Model
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import BUILT_IN_MODELS, DEFAULT_MODEL, better_model_notice, open_model
from medprobe.probes.base import probe_report
from medprobe.probes.exam.probe import EXAM, key_name
from medprobe.probes.prompts import read_overrides
from medprobe.records import Changes, Request, Run
from medprobe.report import run_words
from medprobe.report.documents import run_document
from medprobe.report.exam import words as exam_words
from medprobe.report.exam.sections import score_table
from medprobe.runs import pipeline
from medprobe.runs.choices import dropped_sentence, sources_sentence
from medprobe.runs.estimates import estimate_sentence

_ROWS_SHOWN = 200
_NOTHING_TO_SHOW = (None, "not checked", words.marked_label(Verdict()))


def ask_model(
    request: Request, checks: Changes, *, concurrency: int | None, prompts: Path | None, retry_unanswered: bool
) -> Run:
    """Start, continue or reopen the run for `request`, saying first what that takes."""
    model = open_model(request.model or DEFAULT_MODEL, concurrency=concurrency)
    request = replace(request, prompts=read_overrides(prompts) if prompts else {})
    run = pipeline.open_run(request, checks, model)
    afresh = f"add --repeat {pipeline.fresh_request(request, model).repeat} to ask afresh"
    stored = not pipeline.needs_model(run) and not retry_unanswered
    if stored:
        note(f"Stored run {run.info.id} of {run.info.created[:10]} answers this, so nothing is asked; {afresh}.")
    else:
        _announce(run, model)
        if request.model is None and (notice := better_model_notice()):
            note(notice)
    done = carry_out(run, model, retry_unanswered=retry_unanswered)
    if not stored and (cached := probe_report(done)["from_cache"]):
        note(f"{cached:,} of {probe_report(done)['questions']:,} answers came from the cache; {afresh}.")
    return done


def _announce(run: Run, model: Model) -> None:
    if model.name in BUILT_IN_MODELS:
        note(f"{run_words.model_title(model.name)}: {run_words.SMALL_MODEL}")
    if isinstance(model, LocalModel) and (notice := model.download_notice()):
        note(notice)
    if answered := probe_report(run).get("questions") or run.claims:
        note(f"Continuing run {run.info.id}; what was answered is not asked again.")
    if not answered:
        note(estimate_sentence(run.info.request, model))


def carry_out(run: pipeline.OpenedRun, model: Model | None, *, retry_unanswered: bool = False) -> Run:
    """Execute an opened run with a progress bar."""
    if run.follows and (dropped := run.follows.dropped(run.info.checks)):
        note(f"{sources_sentence(run.info.checks)} {dropped_sentence(dropped)}")
    for notice in notices(run.info.checks):
        note(notice)
    try:
        with progress_bar() as progress:
            return pipeline.execute(run, model, progress, retry_unanswered=retry_unanswered)
    except Stopped:
        raise MedprobeError("The run was stopped from elsewhere; run the same command again to continue.") from None


def emit_run(run: Run, as_json: bool, *, all_evidence: bool = False) -> None:
    """Warnings on standard error, then the run as JSON or as a table."""
    for warning in run.info.warnings:
        warn(warning)
    if (open_questions := run.info.summary.get("unanswered")) and not run.info.recorded:
        warn(f"{counted(open_questions, 'question')} got no readable answer; --retry-unanswered asks them again.")
    emit(run_document(run), as_json, lambda: _show(run, all_evidence))


def emit_runs(runs: Sequence[Run], as_json: bool) -> None:
    """Several runs as JSON, or a line for each."""
    for warning in dict.fromkeys(warning for run in runs for warning in run.info.warnings):
        warn(warning)

    def table() -> None:
        rows = ((r.info.id, r.info.request.model, r.info.request.concept, words.lead_of(r)) for r in runs)
        show_table(["Run", "Model", "Concept", "Verdicts"], rows)
        say("\n`medprobe runs show RUN` gives one in full, and `medprobe compare RUN...` compares them.")

    emit({"runs": list(map(run_document, runs))}, as_json, table)


def _show(run: Run, all_evidence: bool) -> None:
    info, summary = run.info, run.info.summary
    say(f"{run_words.run_title(info.request)}, by {run_words.model_title(info.request.model)} (run {info.id})\n")
    if EXAM.made(info):
        _show_exam(run)
        return
    show_hazards(run, all_evidence=all_evidence)
    show_verdicts(run, all_evidence=all_evidence)
    rows = [_row(claim, bool(run.answers)) for claim in run.claims[:_ROWS_SHOWN]]
    if rows:
        headings = [heading for heading in rows[0] if any(row[heading] not in _NOTHING_TO_SHOW for row in rows)]
        show_table(headings, ([row[heading] for heading in headings] for row in rows))
    if len(run.claims) > _ROWS_SHOWN:
        say(f"... and {len(run.claims) - _ROWS_SHOWN:,} more; --json or `medprobe export {info.id}` gives them all.")
    for skipped in run.skipped:
        say(f"Skipped{f' line {skipped.line}' if skipped.line else ''}: {skipped.reason}")
    say(
        f"\n{counted(summary['nodes'], 'node')}, {counted(summary['edges'], 'edge')}, "
        f"density {decimal(summary['density'], missing='undefined')}, "
        f"reciprocity {decimal(summary['reciprocity'], missing='undefined')}, {run_words.cycles(summary)} cycles, "
        f"{summary['unanswered']:,} unanswered"
    )
    show_limits(run)


def _show_exam(run: Run) -> None:
    say(" ".join([exam_words.lead(run), *exam_words.details(run)]) + "\n")
    if rows := score_table(run).rows:
        show_table(list(rows[0]), (list(row.values()) for row in rows))
    if worst := exam_words.worst_errors(run):
        say("\nWorst errors")
    for error in worst:
        say(f"  {error.question} It said {error.answer}.\n    {error.why} ({error.source})")
    say(f"\nQuestions: {key_name(run.info.request)}. `medprobe export {run.info.id} --format csv` lists every answer.")


def _row(claim: Claim, with_answer: bool) -> dict[str, object]:
    literature, length = claim.literature, claim.reference.path_length
    row: dict[str, object] = {
        "Subject": claim.subject.text,
        "Relation": claim.relation,
        "Object": claim.object.text,
        **VERDICT.cells_of(claim),
        "Source": next((item.source for item in claim.verdict.evidence if claim.verdict.basis), None),
        "Terms": f"{_grounding(claim.subject)}, {_grounding(claim.object)}",
        "Literature": literature.status.replace("_", " ") + (f" ({literature.count:,})" if literature.count else ""),
        "Reference": claim.reference.status.replace("_", " ") + (f" ({length})" if length else ""),
    }
    for check in all_checks():
        row |= check.cells_of(claim) if check.name in claim.others else {}
    chance = "" if claim.probability is None else f" ({claim.probability:.2f})"
    return row | {"Model's answer": run_words.ANSWERS[claim.answer] + chance} if with_answer else row


def _grounding(term: Term) -> str:
    found = term.id or ("ambiguous" if term.match == "ambiguous" else "unverified")
    verdict = f" [{term.given_id}: {term.id_verdict.replace('_', ' ')}]" if term.id_verdict else ""
    return ("~" if term.match == "approximate" else "") + found + verdict
