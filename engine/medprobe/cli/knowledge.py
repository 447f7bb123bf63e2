"""`medprobe knowledge`."""

from pathlib import Path
from typing import Annotated

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, progress_bar, say, show_table, warn

Name = Annotated[str, typer.Argument(metavar="NAME", help="A source that `list` shows, or a name for your own table.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Install the sources that verdicts rest on.", rich_markup_mode=None)
    group.command()(add)
    group.command("list")(list_all)
    group.command()(remove)
    app.add_typer(group, name="knowledge")


def add(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Packed or not.")],
    as_json: JsonOption = False,
) -> None:
    """Install a source from its publisher's file, or your own table of subject, relation and object."""
    from medprobe.evidence import catalogue
    from medprobe.extraction.files.claims import read_claims

    with progress_bar() as progress:
        info = catalogue.add(name, file, read_claims, progress)
    for message in info.notes:
        warn(message)
    outcome = f"Installed {info.name}: {info.content}. `medprobe check RUN` applies it to a saved run."
    emit(info, as_json, lambda: say(outcome))


def list_all(as_json: JsonOption = False) -> None:
    """List the sources: bundled, installed, and those that `medprobe download knowledge` adds."""
    from medprobe.evidence.catalogue import list_sources

    infos = list_sources()
    rows = []
    for info in infos:
        state = "bundled" if info.bundled else "installed" if info.installed else "not installed"
        rows.append(
            (info.name, "damaged" if info.problem else state, info.content or info.size, info.licence, info.gives)
        )
        if info.problem:
            warn(info.problem)
    emit({"sources": infos}, as_json, lambda: show_table(["name", "state", "size", "licence", "gives"], rows))


def remove(name: Name, as_json: JsonOption = False) -> None:
    """Delete an installed source. Runs keep their results."""
    from medprobe.evidence import catalogue

    catalogue.remove(name)
    emit({"removed": name}, as_json, lambda: say(f"Removed {name}."))
