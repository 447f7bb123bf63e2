"""`medprobe runs` and `medprobe check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from medprobe.cli import options
from medprobe.cli.output import emit, note, say, show_table, warn

if TYPE_CHECKING:
    from medprobe.records import RunInfo

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, as `medprobe runs` lists it.")]


def register(app: typer.Typer) -> None:
    runs = typer.Typer(rich_markup_mode=None)
    runs.callback(invoke_without_command=True)(list_runs)
    runs.command()(show)
    runs.command()(checks)
    runs.command("continue")(continue_run)
    runs.command()(stop)
    runs.command()(discard)
    runs.command()(delete)
    app.add_typer(runs, name="runs")
    app.command(cls=options.CheckingCommand)(check)


def list_runs(
    context: typer.Context,
    examples: Annotated[bool, typer.Option("--examples", help="List the recorded examples instead.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """List stored runs, or show, continue, stop or delete one."""
    if context.invoked_subcommand:
        return
    from medprobe.report.documents import info_document
    from medprobe.report.run_words import run_title
    from medprobe.runs import store

    infos = store.list_runs(recorded=examples)
    rows = [(info.id, info.created[:10], info.state, info.request.model, run_title(info.request)) for info in infos]

    def table() -> None:
        if rows:
            show_table(["Run", "Date", "State", "Model", "What"], rows)
        else:
            say("No runs yet; try `medprobe graph Asthma --size quick`, or `medprobe runs --examples`.")

    emit({"runs": [info_document(info) for info in infos]}, as_json, table)


def show(
    run_id: RunArgument,
    check: options.CheckOption = None,
    evidence: Annotated[bool, typer.Option("--evidence", help="Cite the evidence of every verdict.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Print a run as it is stored."""
    from medprobe.cli.results import emit_run
    from medprobe.runs import store

    run, activity = store.load_run(run_id, check), store.activity(run_id)
    if check is None and (draft := activity.draft):
        run.info.state = activity.info.state
        warn(_draft_sentence(draft))
    emit_run(run, as_json, all_evidence=evidence)


def _draft_sentence(draft: "RunInfo") -> str:
    if draft.state == "running":
        return "A new check is under way; the last whole result is on show until it ends."
    return (
        f"A later check did not finish ({(draft.message or draft.state).rstrip('.')}), so the last whole result is on "
        f"show; `medprobe runs continue {draft.id}` finishes it, and `medprobe runs discard {draft.id}` drops it."
    )


def checks(run_id: RunArgument, as_json: options.JsonOption = False) -> None:
    """List a run's finished checks, with the options and data that made each."""
    from medprobe.report.documents import info_document
    from medprobe.runs import store

    finished, draft = store.finished_checks(run_id), store.activity(run_id).draft
    rows = [
        (
            f"{each.number}{' (on show)' if each.shown else ''}",
            each.info.checked,
            " ".join(f"{name}={value}" for name, value in each.info.checks.given().items()),
            "; ".join(f"{name} {version}" for name, version in each.info.versions.items()),
        )
        for each in finished
    ]
    listed = [{"check": each.number, "shown": each.shown, **info_document(each.info)} for each in finished]
    unfinished = draft and {"state": draft.state, "message": draft.message, "checks": draft.checks}
    if draft:
        warn(_draft_sentence(draft))
    document = {"run": run_id, "checks": listed, "unfinished": unfinished}
    emit(document, as_json, lambda: show_table(["Check", "Finished", "Options", "Data"], rows))


def continue_run(
    run_id: RunArgument, retry_unanswered: options.RetryOption = False, as_json: options.JsonOption = False
) -> None:
    """Go on with a stopped, failed or interrupted run or check."""
    from medprobe.cli.results import carry_out, emit_run
    from medprobe.runs import pipeline

    run, model = pipeline.open_to_continue(run_id, retry_unanswered=retry_unanswered)
    if model:
        note(f"The open questions go to {model.name}.")
    emit_run(carry_out(run, model, retry_unanswered=retry_unanswered), as_json)


def stop(run_id: RunArgument) -> None:
    """Ask a run in another terminal or in the dashboard to stop."""
    from medprobe.runs import store

    if store.activity(run_id).info.state != "running":
        say(f"Run {run_id} is not running.")
        return
    store.job_of(run_id).stop()
    say(f"Run {run_id} will stop at its next safe point.")


def discard(run_id: RunArgument) -> None:
    """Drop a check that did not finish. The result on show stays."""
    from medprobe.runs import store

    if store.activity(run_id).draft:
        store.discard_draft(run_id)
    say(f"Run {run_id} now has no unfinished check beside its result.")


def delete(run_id: RunArgument, as_json: options.JsonOption = False) -> None:
    """Delete a run with all of its checks, prompts and replies. Its ratings stay."""
    from medprobe.runs import store

    store.delete_run(run_id)
    emit({"deleted": run_id}, as_json, lambda: say(f"Deleted run {run_id}."))


def check(context: typer.Context, run_id: RunArgument, as_json: options.JsonOption = False) -> None:
    """Check a stored run again without asking its model anything. What you leave out stays as it was."""
    from medprobe.cli.results import carry_out, emit_run
    from medprobe.runs import pipeline

    emit_run(carry_out(pipeline.open_for_check(run_id, options.given_checks(context)), None), as_json)
