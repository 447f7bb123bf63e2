"""`medprobe atlas`."""

import textwrap
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, progress_bar, say

if TYPE_CHECKING:
    from medprobe.checks.facts.topic import Fact, Topic

_WIDTH = 110
_MOST_NAMES = 25


def register(app: typer.Typer) -> None:
    app.command()(atlas)


def atlas(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A condition, symptom, drug or class of drugs.")],
    citations: Annotated[bool, typer.Option("--citations", help="List every fact with its page and section.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show what the sources hold on a condition or drug. No model is asked, and nothing is downloaded."""
    from medprobe.checks.facts.topic import look_up

    with progress_bar() as progress:
        topic = look_up(name, progress)
    emit(topic, as_json, lambda: _show(topic, citations))


def _brief(fact: "Fact") -> str:
    if fact.heading == "Denied":
        return fact.text.removesuffix(".")
    notes = ", ".join(filter(None, (fact.rank if fact.rank not in ("main", "other") else None, fact.scope)))
    return f"{fact.other} ({notes})" if notes else fact.other


def _show(topic: "Topic", citations: bool) -> None:
    from medprobe.checks.facts.topic import UNREVIEWED

    if topic.name:
        say(f"{topic.name} ({topic.id}){', a kind of ' + ', '.join(topic.parents) if topic.parents else ''}\n")
    for heading, own in groupby(topic.facts, lambda fact: fact.heading):
        say(f"{heading}:")
        if citations:
            for fact in own:
                say(f"  {fact.text} {fact.citation or fact.source}{', ' + fact.url if fact.url else ''}")
            continue
        briefs: dict[str, str] = {}
        for fact in own:
            briefs.setdefault(fact.other.lower(), _brief(fact))
        more = f"; and {len(briefs) - _MOST_NAMES} more" if len(briefs) > _MOST_NAMES else ""
        listing = "; ".join(list(briefs.values())[:_MOST_NAMES]) + more
        say(textwrap.fill(listing, _WIDTH, initial_indent="  ", subsequent_indent="  "))
    if not any(fact.citation for fact in topic.facts):
        nearest = f" The nearest names are: {'; '.join(topic.nearest)}." if topic.nearest else ""
        say(f"The atlas has nothing on {topic.text!r}.{nearest}")
    elif not citations:
        say("\nAdd --citations for every fact with its page and section.")
    if topic.facts:
        say(UNREVIEWED)
