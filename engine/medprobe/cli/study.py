"""`medprobe study` and `medprobe studies`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from medprobe.cli import options
from medprobe.cli.output import emit, note, progress_bar, say, show_table, warn
from medprobe.errors import InputError

if TYPE_CHECKING:
    from medprobe.studies.plan import Plan
    from medprobe.studies.records import Outcome, Study, StudyStatus


def register(app: typer.Typer) -> None:
    app.command(cls=options.CheckingCommand)(study)
    app.command()(studies)


def study(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE.toml]", help="The study file.")] = None,
    preset: Annotated[str | None, typer.Option(help="Instead of a file: quick, medg-krp or hamed-lee.")] = None,
    resume: Annotated[str | None, typer.Option("--continue", metavar="ID", help="Instead: a stored study.")] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", metavar="BACKEND:NAME", help="A model to ask; may be repeated.")
    ] = None,
    max_requests: Annotated[
        int | None, typer.Option(min=1, help="The most requests to models, over the pilot and every start.")
    ] = None,
    concurrency: options.ConcurrencyOption = None,
    plan_only: Annotated[bool, typer.Option("--plan", help="Show what the study takes, and do not start it.")] = False,
    pilot: Annotated[bool, typer.Option(help="Ask the first few questions early, to measure each model.")] = True,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Start without asking, as scripts do anyway.")] = False,
    recheck: Annotated[bool, typer.Option("--recheck", help="Check finished runs again.")] = False,
    retry_unanswered: options.RetryOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Run several models on several concepts. The same command continues an unfinished study."""
    from medprobe.studies import store, words
    from medprobe.studies.running import run_study

    chosen = _chosen(file, preset, resume, models, options.given_checks(context))
    limits = {"max_requests": max_requests, "concurrency": concurrency}
    chosen = replace(chosen, **{key: value for key, value in limits.items() if value is not None})  # type: ignore[arg-type]
    plan = _announce(chosen, pilot=pilot)
    document = {"study": store.id_of(chosen), "name": chosen.name, "departures": words.departures(chosen)}
    if plan_only:
        emit(document | {"plan": plan}, as_json, lambda: None)
        return
    at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if plan.questions and at_terminal and not yes and not _agrees():
        emit(document | {"plan": plan}, as_json, lambda: say("Not started; any pilot replies are kept."))
        return
    with progress_bar() as progress:
        status = run_study(chosen, progress, retry_unanswered=retry_unanswered, recheck=recheck)
    outcomes = store.outcomes(status)
    failure = {} if status.state == "done" else {"error": status.message}
    emit(document | _document(status, outcomes) | {"plan": plan} | failure, as_json, lambda: _show(status, outcomes))
    if failure:
        note(f"Error: {status.message}")
        raise typer.Exit(1)


def _agrees() -> bool:
    print("Start the study? [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")


def _chosen(
    file: Path | None, preset: str | None, resume: str | None, models: list[str] | None, given: dict[str, Any]
) -> "Study":
    from medprobe.studies.file import read_design, study_from, with_choices
    from medprobe.studies.store import study_status

    if sum(source is not None for source in (file, preset, resume)) != 1:
        raise InputError("Name one study: a FILE.toml, --preset NAME or --continue ID.")
    if resume is not None:
        if models or given:
            raise InputError("A stored study keeps its models and checks; leave those options out to continue it.")
        return study_status(resume).study
    if file is not None:
        return study_from(with_choices(read_design(file), models, given), file.name, folder=file.parent)
    if not models:
        raise InputError("A preset names no models; add --model BACKEND:NAME for each one.")
    return study_from(with_choices({"preset": preset}, models, given), "the preset")


def _announce(chosen: "Study", *, pilot: bool) -> "Plan":
    from medprobe.studies import words
    from medprobe.studies.pilot import run_pilot
    from medprobe.studies.plan import plan_study

    note(f"{chosen.name} ({words.contents(chosen)})")
    if departures := words.departures(chosen):
        note(f"Departures from {chosen.paper or 'the paper'}:")
        note("\n".join(f"  - {line}" for line in departures))
    plan = plan_study(chosen)
    if pilot and not all(model.measured for model in plan.models):
        with progress_bar() as progress:
            problems = run_pilot(chosen, progress)
        for model, problem in problems.items():
            warn(f"The pilot of {model} failed. {problem}")
        plan = plan_study(chosen)
    for row in words.plan_rows(chosen, plan):
        model = row.pop("Model")
        note(f"  {model}: " + "; ".join(f"{column.lower()} {cell}" for column, cell in row.items()))
    note("\n".join([words.plan_sentence(chosen, plan), *words.destinations(chosen), *words.plan_notes(chosen, plan)]))
    return plan


def _document(status: "StudyStatus", outcomes: "list[Outcome]") -> dict[str, Any]:
    runs = [
        {"run": outcome.run_id, "state": outcome.state, "message": outcome.message}
        | {key: getattr(outcome.item.request, key) for key in ("model", "kind", "concept", "association", "repeat")}
        for outcome in outcomes
    ]
    facts = {key: getattr(status, key) for key in ("created", "state", "message", "requests")}
    return {"study": status.id, "name": status.study.name, **facts, "runs": runs}


def _show(status: "StudyStatus", outcomes: "list[Outcome]") -> None:
    from medprobe.studies import words
    from medprobe.studies.results import comparable_runs

    rows = words.outcome_rows(outcomes)
    show_table(list(rows[0]), (list(row.values()) for row in rows))
    say(f"\nStudy {status.id}: {words.progress_sentence(status, outcomes)}")
    for label, run_ids in comparable_runs(outcomes).items():
        say(f"To compare the {label}: medprobe compare {' '.join(run_ids)}")


def studies(
    stop: Annotated[str | None, typer.Option(metavar="ID", help="Stop a study, wherever it is running.")] = None,
    forget: Annotated[str | None, typer.Option(metavar="ID", help="Take a study off the list; its runs stay.")] = None,
    show_preset: Annotated[str | None, typer.Option(metavar="NAME", help="Print a preset, to copy and edit.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """List studies and how far they have come."""
    from medprobe.runs.store import list_runs
    from medprobe.studies import store, words
    from medprobe.studies.file import preset_design, preset_text

    if show_preset is not None:
        emit(preset_design(show_preset), as_json, lambda: say(preset_text(show_preset)))
        return
    if stop is not None:
        store.stop_study(stop)
    if forget is not None:
        store.forget_study(forget)
    runs = {info.id: info for info in list_runs(recorded=False)}
    found = [(status, store.outcomes(status, runs)) for status in store.list_studies()]
    rows = [
        [
            status.id,
            status.created[:10],
            status.study.name,
            "Stopping" if status.stopping else words.STATES[status.state],
            f"{sum(outcome.state == 'done' for outcome in outcomes):,} of {len(outcomes):,}",
            f"{status.requests:,}",
        ]
        for status, outcomes in found
    ]

    def show() -> None:
        if rows:
            show_table(["Study", "Started", "Name", "State", "Runs done", "Requests"], rows)
        else:
            say("There are no studies yet; start one with `medprobe study FILE.toml`, or on the Compare page.")

    emit({"studies": [_document(*entry) for entry in found]}, as_json, show)
