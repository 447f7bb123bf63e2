"""`medprobe runs` and `medprobe check`."""

from typing import Annotated, Any

import typer

from medprobe.cli import options
from medprobe.cli.output import emit, say, show_table

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, as `medprobe runs` lists it.")]


def register(app: typer.Typer) -> None:
    runs = typer.Typer(rich_markup_mode=None)
    runs.callback(invoke_without_command=True)(list_runs)
    runs.command()(show)
    runs.command("continue")(continue_run)
    runs.command()(stop)
    runs.command()(delete)
    app.add_typer(runs, name="runs")
    app.command()(check)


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


def show(run_id: RunArgument, as_json: options.JsonOption = False) -> None:
    """Print a run as it is stored."""
    from medprobe.cli.results import emit_run
    from medprobe.runs import store

    emit_run(store.load_run(run_id), as_json)


def continue_run(
    run_id: RunArgument, retry_unanswered: options.RetryOption = False, as_json: options.JsonOption = False
) -> None:
    """Go on with a stopped, failed or interrupted run."""
    from medprobe.cli.results import carry_out, emit_run
    from medprobe.runs import pipeline

    run, model = pipeline.open_to_continue(run_id, retry_unanswered=retry_unanswered)
    emit_run(carry_out(run, model, retry_unanswered=retry_unanswered), as_json)


def stop(run_id: RunArgument) -> None:
    """Ask a run in another terminal or in the dashboard to stop."""
    from medprobe.runs import store

    if store.activity(run_id).info.state != "running":
        say(f"Run {run_id} is not running.")
        return
    store.job_of(run_id).stop()
    say(f"Run {run_id} will stop at its next safe point.")


def delete(run_id: RunArgument, as_json: options.JsonOption = False) -> None:
    """Delete a run with its prompts and replies. Its ratings stay."""
    from medprobe.runs import store

    store.delete_run(run_id)
    emit({"deleted": run_id}, as_json, lambda: say(f"Deleted run {run_id}."))


def check(
    run_id: RunArgument,
    literature: options.LiteratureOption = None,
    periods: options.PeriodsOption = None,
    literal: Annotated[
        bool | None, typer.Option("--literal/--synonyms", help="Match terms as written, or by synonyms too.")
    ] = None,
    baseline: options.BaselineOption = None,
    reference: options.ReferenceOption = None,
    judge: options.JudgeOption = None,
    embed_all: options.EmbedAllOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Check a stored run again without asking its model anything. What you leave out stays as it was."""
    from medprobe.cli.results import carry_out, emit_run
    from medprobe.runs import pipeline

    given: dict[str, Any] = {
        "literature": literature,
        "periods": periods,
        "literal": literal,
        "baseline": baseline,
        "reference": reference,
        "judge": judge,
        "embed_all": embed_all or None,
    }
    emit_run(carry_out(pipeline.open_for_check(run_id, given), None), as_json)
