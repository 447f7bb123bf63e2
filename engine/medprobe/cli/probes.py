"""`medprobe graph` and `medprobe abstracts`."""

from typing import Annotated

import typer

from medprobe.cli import options
from medprobe.cli.output import emit, say, warn
from medprobe.errors import InputError


def register(app: typer.Typer) -> None:
    app.command(cls=options.CheckingCommand)(graph)
    app.command()(abstracts)


def graph(
    context: typer.Context,
    concept: Annotated[str, typer.Argument(help="The concept at the root, such as Asthma.")],
    size: Annotated[str, typer.Option(help="quick, medium or paper.")] = "paper",
    depth: Annotated[int | None, typer.Option(help="Levels of expansion; overrides the size.")] = None,
    fanout: Annotated[int | None, typer.Option(help="Causes and effects for each node; overrides the size.")] = None,
    refine: Annotated[bool, typer.Option(help="Ask about every ordered pair of nodes.")] = True,
    model: options.ModelOption = None,
    concurrency: options.ConcurrencyOption = None,
    prompts: options.PromptsOption = None,
    prompt_family: options.PromptFamilyOption = None,
    aid: options.AidOption = "none",
    repeat: options.RepeatOption = 1,
    retry_unanswered: options.RetryOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Have a model draw the causal graph around a concept, then check it."""
    from medprobe.cli.results import ask_model, emit_run
    from medprobe.records import SIZES, Request
    from medprobe.runs.requests import with_aid

    if size not in SIZES:
        raise InputError(f"There is no size {size!r}; choose {', '.join(SIZES)}.")
    depth, fanout = SIZES[size][0] if depth is None else depth, SIZES[size][1] if fanout is None else fanout
    request = Request("graph", model, concept, depth, fanout, refine, repeat=repeat, prompt_family=prompt_family)
    checks = options.given_checks(context)
    request = with_aid(request, aid, checks.get("literature"))
    run = ask_model(request, checks, concurrency=concurrency, prompts=prompts, retry_unanswered=retry_unanswered)
    emit_run(run, as_json)


def abstracts(
    name: Annotated[str, typer.Argument(help="The corpus that the abstracts go into.")],
    count: Annotated[int, typer.Option(help="How many abstracts.")] = 100,
    model: options.ModelOption = None,
    concurrency: options.ConcurrencyOption = None,
    prompts: options.PromptsOption = None,
    prompt_family: options.PromptFamilyOption = None,
    repeat: options.RepeatOption = 1,
    retry_unanswered: options.RetryOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Have a model write simulated abstracts, to test its consistency. They never count as evidence."""
    from medprobe.cli.results import ask_model
    from medprobe.probes.registry import ABSTRACTS
    from medprobe.records import Checks, Request

    request = Request("abstracts", model, corpus=name, count=count, repeat=repeat, prompt_family=prompt_family)
    checks = Checks(literature="none", reference="none")
    run = ask_model(request, checks, concurrency=concurrency, prompts=prompts, retry_unanswered=retry_unanswered)
    for warning in run.info.warnings:
        warn(warning)
    report = ABSTRACTS.report_of(run)
    written, records = (len(report["abstracts"]), report["records"]) if report else (0, 0)
    document = {"run": run.info.id, "corpus": name, "abstracts": written, "records": records, "simulated": True}
    emit(document, as_json, lambda: say(f"{written:,} simulated abstracts; the corpus {name} holds {records:,}."))
