"""`medprobe reference`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, note, progress_bar, say, show_table, warn
from medprobe.errors import InputError

Name = Annotated[str, typer.Argument(metavar="NAME", help="The reference graph.")]

ReferenceOption = Annotated[str | None, typer.Option("--reference", metavar="NAME", help="A reference graph.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Import reference graphs, and map terms to their concepts.", rich_markup_mode=None)
    group.command()(add)
    group.command("list")(list_all)
    group.command()(default)
    group.command()(remove)
    group.command()(candidates)
    group.command("map")(map_term)
    group.command()(mappings)
    app.add_typer(group, name="reference")


def add(
    name: Name,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="All its files, packed or not.")],
    as_json: JsonOption = False,
) -> None:
    """Import BIOS, Hetionet, PrimeKG, CauseNet or a table of edges. Replaces a graph of the same name."""
    from medprobe.checks.paths.words import describe_reference
    from medprobe.reference.catalogue import add_reference, is_imported

    replaced = is_imported(name)
    with progress_bar() as progress:
        info = add_reference(name, files, progress)
    for message in info.notes:
        warn(message)
    outcome = f"{'Replaced' if replaced else 'Imported'} {info.name} ({info.layout}): {describe_reference(info)}"
    emit({**asdict(info), "replaced": replaced}, as_json, lambda: say(outcome))


def list_all(as_json: JsonOption = False) -> None:
    """List the reference graphs."""
    from medprobe.checks.paths.words import describe_reference
    from medprobe.reference.catalogue import default_reference, list_references

    infos, chosen = list_references(), default_reference()
    rows = [(info.name, "yes" if info.name == chosen else "", describe_reference(info)) for info in infos]
    document = {"default": chosen, "references": [asdict(info) for info in infos]}
    emit(document, as_json, lambda: show_table(["name", "default", "content"], rows))


def default(name: Name, as_json: JsonOption = False) -> None:
    """Choose the graph, or 'none', that is used when --reference is left out."""
    from medprobe.reference.catalogue import default_reference, set_default_reference

    set_default_reference(name)
    chosen = default_reference()
    emit({"default": chosen}, as_json, lambda: say(f"The default reference graph is {chosen}."))


def remove(name: Name, as_json: JsonOption = False) -> None:
    """Delete an imported graph. Runs keep their results."""
    from medprobe.reference.catalogue import remove_reference

    remove_reference(name)
    emit({"removed": name}, as_json, lambda: say(f"Removed {name}."))


def candidates(
    terms: Annotated[list[str], typer.Argument(metavar="TERM...")],
    reference: ReferenceOption = None,
    spelling: Annotated[bool, typer.Option("--spelling", help="By spelling alone; needs no model.")] = False,
    embed_all: Annotated[bool, typer.Option("--embed-all", help="Search every concept; slow once.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show the five reference concepts nearest to each term."""
    from medprobe.reference.candidates import offered_concepts
    from medprobe.reference.catalogue import default_reference
    from medprobe.reference.embedder import download_notice

    if not spelling and (notice := download_notice()):
        note(notice)
    with progress_bar() as progress:
        found = offered_concepts(
            reference or default_reference(), terms, by_meaning=not spelling, embed_all=embed_all, progress=progress
        )
    listed = list(zip(terms, found, strict=True))
    rows = [(term, c["name"], c["id"], c["score"]) for term, concepts in listed for c in concepts]
    document = {"terms": [{"text": term, "candidates": concepts} for term, concepts in listed]}
    emit(document, as_json, lambda: show_table(["term", "concept", "id", "cosine"], rows))


def map_term(
    term: Annotated[str, typer.Argument(metavar="TERM", help="As the model wrote it.")],
    concept: Annotated[str | None, typer.Argument(metavar="[CONCEPT]", help="Its name in the reference.")] = None,
    reference: ReferenceOption = None,
    nothing: Annotated[bool, typer.Option("--none", help="No concept fits this term.")] = False,
    forget: Annotated[bool, typer.Option("--forget", help="Map this term automatically again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Correct a term's mapping for all later checks. `medprobe check RUN` applies it to a saved run."""
    from medprobe import corrections
    from medprobe.reference.catalogue import default_reference, open_reference

    if (concept is not None) + nothing + forget != 1:
        raise InputError("Say what the term stands for; give one of CONCEPT, --none and --forget.")
    with progress_bar() as progress:
        graph = open_reference(reference or default_reference(), progress)
    chosen = None if concept is None else graph.concept_named(concept)
    scope = corrections.reference_scope(graph.info.name)
    if forget:
        corrections.forget(term, scope)
    else:
        corrections.remember(term, scope, chosen)
    outcome = "is mapped automatically" if forget else f"stands for {chosen.name if chosen else 'no concept'}"
    document = {"reference": graph.info.name, "text": term, "concept": chosen and asdict(chosen), "forgotten": forget}
    emit(document, as_json, lambda: say(f"In {graph.info.name}, {term} now {outcome}."))


def mappings(run: Annotated[str, typer.Argument(metavar="RUN")], as_json: JsonOption = False) -> None:
    """Show which reference concept each term of a run was taken for."""
    from medprobe.checks.paths.words import mapping_rows, mappings_document
    from medprobe.runs.store import load_run

    report = load_run(run).reports.get("reference")
    if not report or not report["reference"]:
        raise InputError(f"Run {run} was not checked against a reference; run `medprobe check {run} --reference hpo`.")
    rows = [list(row.values()) for row in mapping_rows(report)]
    emit(mappings_document(report), as_json, lambda: show_table(["term", "concept", "how", "candidates"], rows))
