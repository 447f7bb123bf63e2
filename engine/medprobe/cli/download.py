"""`medprobe download`."""

from typing import Annotated

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, note, progress_bar, say, show_table
from medprobe.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(download)


def download(
    name: Annotated[str | None, typer.Argument(help="What to fetch. Leave out to list what there is.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Install sources of facts, the reader, a vocabulary, a reference graph or the starter corpus."""
    from medprobe.evidence.catalogue import DOWNLOADS as KNOWLEDGE
    from medprobe.evidence.stance.network import OFFER as READER
    from medprobe.literature.corpus.downloads import DOWNLOADS as CORPORA
    from medprobe.reference.downloads import DOWNLOADS as REFERENCES
    from medprobe.vocabulary.releases.downloads import DOWNLOADS as VOCABULARIES

    offers = {**KNOWLEDGE, "reader": READER, **CORPORA, **VOCABULARIES, **REFERENCES}
    if name is None:
        rows = [{"name": key, "title": o.title, "size": o.size, "licence": o.licence} for key, o in offers.items()]
        emit({"downloads": rows}, as_json, lambda: show_table(list(rows[0]), [list(row.values()) for row in rows]))
        return
    if (offer := offers.get(name.lower())) is None:
        raise InputError(f"There is no download named {name!r}; choose from {', '.join(offers)}.")
    note(f"{offer.title}\n  Size: {offer.size}\n  Licence: {offer.licence}\n  From: {offer.origin}")
    with progress_bar() as progress:
        outcome = offer.install(progress)
    emit({"name": name.lower(), "result": outcome}, as_json, lambda: say(outcome))
