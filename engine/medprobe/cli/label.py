"""`medprobe label`."""

from typing import TYPE_CHECKING, Annotated

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, say, say_wrapped, warn

if TYPE_CHECKING:
    from medprobe.evidence.labels.records import Label


def register(app: typer.Typer) -> None:
    app.command()(label)


def label(
    drug: Annotated[str, typer.Argument(metavar="DRUG", help="A generic name or a brand.")],
    terms: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="TERM", help="Show only what it says of this condition or drug; repeatable."),
    ] = None,
    route: Annotated[str | None, typer.Option(metavar="NAME", help="Such as topical; by default oral.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Fetch a drug's current US label from openFDA, which is sent only the drug's name."""
    from medprobe.evidence.labels.fetching import fetch_label
    from medprobe.evidence.labels.passages import label_document

    found = fetch_label(drug, route)
    if found.warning:
        warn(found.warning)
    emit(label_document(found, terms or ()), as_json, lambda: _show(found, terms or []))


def _show(found: "Label", terms: list[str]) -> None:
    from medprobe.evidence.labels.passages import heading, no_passage, passages_on
    from medprobe.evidence.labels.records import BOXED_WARNING, DISCLAIMER, SECTIONS

    say_wrapped(heading(found))
    if found.url:
        say(found.url)
    if found.other_routes:
        say_wrapped(f"--route gives its other labels: {', '.join(found.other_routes)}.")
    for term in terms:
        say(f"\nOn {term}:")
        for text in [f"{each.section}: “{each.text}”" for each in passages_on(found, term)] or [no_passage(term)]:
            say_wrapped(text, 2)
    for field, text in found.sections.items():
        if not terms or field == BOXED_WARNING:
            say(f"\n{SECTIONS[field]}:")
            say_wrapped(text, 2)
    say("")
    say_wrapped(DISCLAIMER)
