"""Running a request from the command line, and printing a run."""

from dataclasses import replace
from pathlib import Path

from medprobe.checks.comention.words import SENT_TO_PUBMED
from medprobe.claims import Claim, Term
from medprobe.cli.output import emit, note, progress_bar, say, show_table, warn
from medprobe.errors import MedprobeError, Stopped
from medprobe.literature.pubmed.query import DISCLAIMER_URL
from medprobe.literature.sources import PUBMED
from medprobe.models.base import Model
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import BUILT_IN_MODELS, DEFAULT_MODEL, open_model
from medprobe.probes.prompts import read_overrides
from medprobe.records import Checks, Request, Run
from medprobe.report import run_words
from medprobe.report.documents import run_document
from medprobe.report.numbers import counted
from medprobe.runs import pipeline
from medprobe.runs.estimates import estimate_sentence

_ROWS_SHOWN = 200


def ask_model(
    request: Request, checks: Checks, *, concurrency: int | None, prompts: Path | None, retry_unanswered: bool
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
    done = carry_out(run, model, retry_unanswered=retry_unanswered)
    if not stored and (cached := done.reports["probe"]["from_cache"]):
        note(f"{cached:,} of {done.reports['probe']['questions']:,} answers came from the cache; {afresh}.")
    return done


def _announce(run: Run, model: Model) -> None:
    if model.name in BUILT_IN_MODELS:
        note(f"{run_words.model_title(model.name)}: {run_words.SMALL_MODEL}")
    if isinstance(model, LocalModel) and (notice := model.download_notice()):
        note(notice)
    if answered := run.reports.get("probe", {}).get("questions") or run.claims:
        note(f"Continuing run {run.info.id}; what was answered is not asked again.")
    if not answered:
        note(estimate_sentence(run.info.request, model))


def carry_out(run: pipeline.OpenedRun, model: Model | None, *, retry_unanswered: bool = False) -> Run:
    """Execute an opened run with a progress bar."""
    if run.info.checks.literature == PUBMED:
        note(f"{SENT_TO_PUBMED} NCBI's disclaimer and copyright notice: {DISCLAIMER_URL}")
    if run.info.checks.judge:
        from medprobe.reference.embedder import download_notice

        if notice := download_notice():
            note(notice)
    try:
        with progress_bar() as progress:
            return pipeline.execute(run, model, progress, retry_unanswered=retry_unanswered)
    except Stopped:
        raise MedprobeError("The run was stopped from elsewhere; run the same command again to continue.") from None


def emit_run(run: Run, as_json: bool) -> None:
    """Warnings on standard error, then the run as JSON or as a table."""
    for warning in run.info.warnings:
        warn(warning)
    if (open_questions := run.info.summary.get("unanswered")) and not run.info.recorded:
        warn(f"{counted(open_questions, 'question')} got no readable answer; --retry-unanswered asks them again.")
    emit(run_document(run), as_json, lambda: _show(run))


def _show(run: Run) -> None:
    info, summary = run.info, run.info.summary
    say(f"{run_words.run_title(info.request)}, by {run_words.model_title(info.request.model)} (run {info.id})\n")
    columns = ["Subject", "Relation", "Object", "Terms", "Literature", "Reference", "Model's answer"]
    show_table(columns[: None if run.answers else -1], [_row(c, bool(run.answers)) for c in run.claims[:_ROWS_SHOWN]])
    if len(run.claims) > _ROWS_SHOWN:
        say(f"... and {len(run.claims) - _ROWS_SHOWN:,} more; --json or `medprobe export {info.id}` gives them all.")
    for skipped in run.skipped:
        say(f"Skipped{f' line {skipped.line}' if skipped.line else ''}: {skipped.reason}")
    say(
        f"\n{counted(summary['nodes'], 'node')}, {counted(summary['edges'], 'edge')}, "
        f"density {run_words.figure(summary['density'])}, "
        f"reciprocity {run_words.figure(summary['reciprocity'])}, {run_words.cycles(summary)} cycles, "
        f"{summary['unanswered']:,} unanswered"
    )


def _row(claim: Claim, with_answer: bool) -> list[str]:
    literature = claim.literature
    cells = [
        claim.subject.text,
        claim.relation,
        claim.object.text,
        f"{_grounding(claim.subject)}, {_grounding(claim.object)}",
        literature.status.replace("_", " ") + (f" ({literature.count:,})" if literature.count else ""),
        claim.reference.status.replace("_", " ") + (f" ({n})" if (n := claim.reference.path_length) else ""),
    ]
    chance = "" if claim.probability is None else f" ({claim.probability:.2f})"
    return [*cells, run_words.ANSWERS[claim.answer] + chance] if with_answer else cells


def _grounding(term: Term) -> str:
    found = term.id or ("ambiguous" if term.match == "ambiguous" else "unverified")
    verdict = f" [{term.given_id}: {term.id_verdict.replace('_', ' ')}]" if term.id_verdict else ""
    return ("~" if term.match == "approximate" else "") + found + verdict
