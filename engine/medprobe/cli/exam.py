"""`medprobe exam`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from medprobe.cli import options
from medprobe.cli.output import note


def register(app: typer.Typer) -> None:
    app.command()(exam)


def exam(
    model: options.ModelOption = None,
    questions: Annotated[
        int | None, typer.Option(metavar="N", help="How many. Default: 200 of the built-in key, or all of your own.")
    ] = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own table of subject, relation, object and label.")
    ] = None,
    key_version: Annotated[
        int | None, typer.Option(metavar="N", help="Which built-in key: 2, or 1 for the smaller one with genes.")
    ] = None,
    concept: Annotated[
        str | None, typer.Option(metavar="NAME", help="A quiz of about 20 questions on one condition or drug.")
    ] = None,
    concurrency: options.ConcurrencyOption = None,
    prompts: options.PromptsOption = None,
    prompt_family: options.PromptFamilyOption = None,
    aid: options.AidOption = "none",
    literature: Annotated[
        str | None, typer.Option(metavar="NAME", help="The corpus that --aid sources quotes, or none. Default: yours.")
    ] = None,
    repeat: options.RepeatOption = 1,
    retry_unanswered: options.RetryOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Ask a model yes-or-no questions whose answers are known, and mark them."""
    from medprobe.cli.results import ask_model, emit_run
    from medprobe.probes.exam.probe import UNCHECKED, exam_request
    from medprobe.runs.requests import with_aid

    request = exam_request(model, questions, key, concept=concept, version=key_version)
    request = replace(request, repeat=repeat, prompt_family=prompt_family)
    request = with_aid(request, aid, literature)
    if questions and request.count < questions:
        note(f"The key has only {request.count:,} questions, so all of them are asked.")
    run = ask_model(request, UNCHECKED, concurrency=concurrency, prompts=prompts, retry_unanswered=retry_unanswered)
    emit_run(run, as_json)
