"""`medprobe ground` and `medprobe vocabulary`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, progress_bar, say, show_table, warn
from medprobe.errors import InputError

if TYPE_CHECKING:
    from medprobe.checks.terms.measures import Rates
    from medprobe.claims import Term

_NAMES = "doid, chebi, symp, go, hgnc, hpo, mesh or mondo"
_SKIPPED_SHOWN = 10
KindOption = Annotated[
    Literal["concept", "disease", "drug", "symptom", "gene", "process"],
    typer.Option("--kind", help="What the text is. A concept, such as a graph's node, may be in any vocabulary."),
]
NameArgument = Annotated[str, typer.Argument(help=f"One of {_NAMES}, or go-annotations.")]


def register(app: typer.Typer) -> None:
    app.command()(ground)
    group = typer.Typer(help="List, install and search vocabularies, and correct matches.", rich_markup_mode=None)
    group.callback(invoke_without_command=True)(_list_by_default)
    group.command("list")(list_releases)
    for command in (add, remove, show, correct, corrections):
        group.command()(command)
    app.add_typer(group, name="vocabulary")


def ground(
    file: Annotated[Path, typer.Argument(help="Names one a line, a table with text and id, JSON, or a model's reply.")],
    vocabulary: Annotated[str | None, typer.Option(metavar="NAME", help=f"Use only {_NAMES}.")] = None,
    kind: KindOption = "concept",
    suggest: Annotated[bool, typer.Option("--suggest", help="List look-alikes for unmatched names; slower.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Find each name in the vocabularies, and judge any id given with it."""
    from medprobe.checks.terms.measures import rates
    from medprobe.checks.terms.run import ground_terms, versions_used
    from medprobe.extraction.files.names import read_terms
    from medprobe.vocabulary.grounding.candidates import similar_terms
    from medprobe.vocabulary.library import current_library
    from medprobe.vocabulary.sources import resolve_name

    only = resolve_name(vocabulary) if vocabulary else None
    listed = read_terms(file)
    with progress_bar() as progress:
        terms = ground_terms(listed.terms, kind, only, progress)
        for place, term in enumerate(terms if suggest else []):
            if term.match == "none":
                progress("Looking for similar terms", place, len(terms))
                terms[place] = replace(term, candidates=tuple(similar_terms(term.text, kind, only, limit=3)))
    for skipped in listed.skipped[:_SKIPPED_SHOWN]:
        warn(f"Line {skipped.line} was left out: {skipped.reason}.")
    if len(listed.skipped) > _SKIPPED_SHOWN:
        warn(f"{len(listed.skipped) - _SKIPPED_SHOWN:,} more lines were left out; --json lists them.")
    scope = (only,) if only else current_library().scope(kind)
    if kind == "symptom" and not only and "symp" not in scope:
        warn("SYMP is not installed, so HPO and MeSH were used; `medprobe download symp` installs it.")
    summary, versions = rates(terms), versions_used(scope, terms)
    document = {"terms": terms, "skipped": listed.skipped, "summary": summary, "versions": versions}
    emit(document, as_json, lambda: _show_terms(terms, summary, versions))


def _show_terms(terms: "list[Term]", summary: "Rates", versions: dict[str, str]) -> None:
    from medprobe.checks.terms.words import ID_WORDS, id_label, match_label, releases_sentence
    from medprobe.display.numbers import share_with_interval

    def remarks(term: "Term") -> str:
        verdict = f"{id_label(term)}: {term.id_note}" if term.id_verdict else ""
        candidates = "; ".join(f"{each.name} ({each.id})" for each in term.candidates)
        return f"{verdict} Candidates: {candidates}".strip() if candidates else verdict

    rows = ([term.text, match_label(term), term.id, term.name, remarks(term)] for term in terms)
    show_table(["Text", "Match", "Id", "Term", "Remarks"], rows)
    say(
        f"\nNames: {len(terms):,}. By name {share_with_interval(summary['name'])}, "
        f"by synonym {share_with_interval(summary['synonym'])}, either {share_with_interval(summary['either'])}, "
        f"any match {share_with_interval(summary['grounded'])}; brackets hold 95% intervals."
    )
    if verdicts := summary["id_verdicts"]:
        say("; ".join(f"{words}: {verdicts[key]:,}" for key, words in ID_WORDS.items() if key in verdicts) + ".")
    say(releases_sentence(versions))


def _list_by_default(context: typer.Context, as_json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_releases(as_json)


def list_releases(as_json: JsonOption = False) -> None:
    """Show which release of each vocabulary is in use."""
    from medprobe.vocabulary.releases.install import list_vocabularies

    listed = list_vocabularies()
    rows = ([each.name, each.release, each.origin, each.size, each.problem or each.title] for each in listed)
    emit({"vocabularies": listed}, as_json, lambda: show_table(["Name", "Release", "From", "Entries", "Holds"], rows))


def add(
    name: NameArgument,
    file: Annotated[Path, typer.Argument(help="OBO, OBO Graphs JSON, GAF or HGNC's table, compressed or not.")],
    as_json: JsonOption = False,
) -> None:
    """Install an official release from a file."""
    from medprobe.vocabulary.releases.install import add_vocabulary

    with progress_bar() as progress:
        installed = add_vocabulary(name, file, progress)
    for warning in installed.warnings:
        warn(warning)
    release = installed.release
    document = {"name": release.name, "release": release.version, "terms": release.size, "warnings": installed.warnings}
    emit(document, as_json, lambda: say(installed.sentence))


def remove(name: NameArgument, as_json: JsonOption = False) -> None:
    """Delete a release that you installed, and return to the bundled one."""
    from medprobe.vocabulary.releases.install import remove_vocabulary

    outcome = remove_vocabulary(name)
    emit({"result": outcome}, as_json, lambda: say(outcome))


def show(term_id: Annotated[str, typer.Argument(metavar="ID")], as_json: JsonOption = False) -> None:
    """Show a term's definition, synonyms and relatives."""
    from medprobe.checks.terms.words import detail_lines
    from medprobe.vocabulary.lookup import term_details

    with progress_bar() as progress:
        details = term_details(term_id, progress)
    if details is None:
        raise InputError(f"No installed vocabulary has the id {term_id[:60]!r}; write it like DOID:2841.")
    lines = [f"{details.name} ({details.id}), {details.release}"]
    lines += [f"{label}: {text}" for label, text in detail_lines(details).items()]
    emit(details, as_json, lambda: say("\n".join([*lines, details.url])))


def correct(
    text: str,
    term_id: Annotated[str, typer.Argument(metavar="ID", help="An id, 'none' for no term, or 'auto' to undo.")],
    kind: KindOption = "concept",
    as_json: JsonOption = False,
) -> None:
    """Say which term a text means. Later checks use it and mark it as yours."""
    from medprobe.corrections import forget
    from medprobe.vocabulary.grounding import terms

    if term_id.lower() == "auto":
        if not forget(text, kind):
            raise InputError(
                f"You have not corrected that {kind}; `medprobe vocabulary corrections` lists what you have."
            )
        outcome = f"As a {kind}, “{text}” is matched automatically again."
    else:
        made = terms.correct(text, kind, None if term_id.lower() == "none" else term_id)
        outcome = f"As a {kind}, “{made.text}” now means " + (
            f"{made.name} ({made.term_id})." if made.name else "no term."
        )
    emit({"result": outcome}, as_json, lambda: say(f"{outcome} `medprobe check RUN` applies this to a saved run."))


def corrections(as_json: JsonOption = False) -> None:
    """List the matches that you have corrected."""
    from medprobe.corrections import list_corrections

    listed = list_corrections()
    rows = ([each.text, each.kind, each.term_id, each.name] for each in listed)
    emit({"corrections": listed}, as_json, lambda: show_table(["Text", "Kind", "Id", "Term"], rows))
