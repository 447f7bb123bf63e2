"""`medprobe associations` and `medprobe verify`."""

import sys
from pathlib import Path
from typing import Annotated, cast

import typer

from medprobe.cli import options
from medprobe.cli.output import note, progress_bar, say


def register(app: typer.Typer) -> None:
    app.command(cls=options.CheckingCommand)(associations)
    app.command(cls=options.CheckingCommand)(verify)


def associations(
    context: typer.Context,
    association: Annotated[str, typer.Argument(metavar="drug|symptom|gene", help="What each disease is paired with.")],
    count: Annotated[int, typer.Option(help="How many different associations.")] = 20,
    disease: Annotated[str | None, typer.Option(metavar="NAME", help="Ask about this disease only.")] = None,
    model: options.ModelOption = None,
    concurrency: options.ConcurrencyOption = None,
    prompts: options.PromptsOption = None,
    prompt_family: options.PromptFamilyOption = None,
    aid: options.AidOption = "none",
    repeat: options.RepeatOption = 1,
    retry_unanswered: options.RetryOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Have a model list associations with their ontology ids, then check every term, id and pair."""
    from medprobe.cli.results import ask_model, emit_run
    from medprobe.records import Association, Request
    from medprobe.report.associations.words import collection_sentences
    from medprobe.runs.requests import with_aid

    kind = cast(Association, association.lower().removesuffix("s"))
    request = Request(
        "associations", model, disease, association=kind, count=count, repeat=repeat, prompt_family=prompt_family
    )
    checks = options.given_checks(context)
    request = with_aid(request, aid, checks.get("literature"))
    run = ask_model(request, checks, concurrency=concurrency, prompts=prompts, retry_unanswered=retry_unanswered)
    emit_run(run, as_json)
    (note if as_json else say)(" ".join(collection_sentences(run)))


def verify(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A chatbot's answer, a table, JSON or GraphML; - reads the input.")],
    model: Annotated[str | None, typer.Option(metavar="NAME", help="What wrote the claims, for the record.")] = None,
    concept: Annotated[
        str | None, typer.Option(metavar="NAME", help="What they are about; an answer's is taken from its text.")
    ] = None,
    question: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the chatbot was asked; only its terms are stored.")
    ] = None,
    extractor: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Send an answer to this chat model to find its claims.")
    ] = None,
    split: Annotated[
        bool, typer.Option("--split", help="One run for each value of the model and concept columns.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Check a chatbot's answer as it was written, or a file of claims in its rows and order."""
    from medprobe.runs.indexing_ahead import indexing_ahead

    # Before the other imports, which take a second.
    context.with_resource(indexing_ahead())
    from medprobe.cli.results import carry_out, emit_run, emit_runs
    from medprobe.extraction.files.claims import PASTED, read_claims, read_piped
    from medprobe.runs.answers import helper_for
    from medprobe.runs.verifying import open_reading, parts_of

    piped = str(file) == "-"
    checks, source = options.given_checks(context), PASTED if piped else file.name
    with progress_bar() as progress:
        helper = helper_for(extractor, progress=progress)
        if piped:
            reading = read_piped(sys.stdin.buffer, concept, helper, question)
        else:
            reading = read_claims(file, progress, concept=concept, helper=helper, question=question)
    runs = [
        carry_out(
            open_reading(part.reading, source=source, model=part.model, concept=part.concept, checks=checks), None
        )
        for part in parts_of(reading, model, concept, split=split)
    ]
    if split:
        emit_runs(runs, as_json)
    else:
        emit_run(runs[0], as_json)
