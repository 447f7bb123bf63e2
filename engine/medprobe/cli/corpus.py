"""`medprobe corpus`, and the commands that read the literature behind a run."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, note, progress_bar, say, show_table, warn
from medprobe.errors import InputError

Name = Annotated[str, typer.Argument(metavar="NAME", help="The corpus's name.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, from `medprobe runs`.")]
Description = Annotated[
    str | None, typer.Option("--description", help="What these records are; shown with every result.")
]
_SKIPPED_SHOWN = 5


def add(
    name: Name,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Read in the order given.")],
    description: Description = None,
    simulated_by: Annotated[
        str | None,
        typer.Option("--simulated-by", metavar="MODEL", help="These abstracts were made up by this model."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Create or extend a corpus from PubMed XML, MEDLINE, RIS, abstract text, CSV, Excel, JSON or JSON Lines."""
    from medprobe.checks.comention.words import import_sentence, records
    from medprobe.literature.corpus.catalogue import add_files
    from medprobe.probes.abstracts.probe import SIMULATED

    with progress_bar() as progress:
        report = add_files(name, files, progress, description=description, simulated_by=simulated_by)
    for warning in report.warnings:
        warn(warning)
    info = report.corpus

    def show() -> None:
        for file in report.files:
            say(import_sentence(file))
            for skipped in [entry for entry in file.skipped if entry.line][:_SKIPPED_SHOWN]:
                say(f"  line {skipped.line}: {skipped.reason}")
        retracted = f", with {info.retracted:,} retracted and left out of counts" if info.retracted else ""
        say(f"The corpus {info.name} has {records(info.records)}{retracted}.")
        say(SIMULATED if info.simulated_by else "Choose it with --literature, or for good with `medprobe corpus use`.")

    document = {
        **asdict(info),
        "skipped": [{"file": file.file, **asdict(entry)} for file in report.files for entry in file.skipped],
        "files": [asdict(file) for file in report.files],
        "warnings": report.warnings,
    }
    emit(document, as_json, show)


def fetch(
    name: Name,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="As you would type it on PubMed.")],
    description: Description = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="Refuse a query with more records.")] = 1_000_000,
    as_json: JsonOption = False,
) -> None:
    """Build a corpus from a PubMed query, which is sent to NCBI. Run it again to continue or update."""
    from medprobe.checks.comention.words import records
    from medprobe.literature.pubmed.harvest import add_query
    from medprobe.literature.pubmed.query import DISCLAIMER_URL

    note(f"Abstracts may be under copyright; see NCBI's disclaimer at {DISCLAIMER_URL}")
    with progress_bar() as progress:
        done = add_query(name, query, progress, description=description, limit=limit)
    for warning in done.warnings:
        warn(warning)
    document = {**asdict(done.corpus), "matches": done.matches, "added": done.added, "warnings": done.warnings}
    size = records(done.corpus.records)
    emit(document, as_json, lambda: say(f"Added {done.added:,}; the corpus {done.corpus.name} has {size}."))


def list_all(as_json: JsonOption = False) -> None:
    """List the corpora and the default source."""
    from medprobe.literature import sources

    for problem in sources.unreadable_corpora():
        warn(problem)
    corpora, default = sources.list_corpora(), sources.default_source()

    def show() -> None:
        if corpora:
            rows = ([info.name, f"{info.records:,}", sources.describe(info)] for info in corpora)
            show_table(["Name", "Records", "Description"], rows)
        else:
            say(f"No corpus yet; `medprobe download {sources.STARTER}` gets a small one.")
        say(f"Default source: {default or sources.NONE}")

    emit({"corpora": [asdict(info) for info in corpora], "default": default}, as_json, show)


def use(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A corpus, 'pubmed' or 'none'.")],
    as_json: JsonOption = False,
) -> None:
    """Set the source for checks that name none."""
    from medprobe.checks.comention.words import SENT_TO_PUBMED
    from medprobe.literature import sources
    from medprobe.literature.pubmed.query import DISCLAIMER_URL

    sources.set_default_source(name)
    default = sources.default_source()
    if default == sources.PUBMED:
        note(f"{SENT_TO_PUBMED} NCBI's disclaimer: {DISCLAIMER_URL}")
    emit({"default": default}, as_json, lambda: say(f"Default source: {default or sources.NONE}"))


def delete(name: Name, as_json: JsonOption = False) -> None:
    """Remove a corpus. Runs keep their counts and PMIDs."""
    from medprobe.literature.corpus.catalogue import delete_corpus

    with progress_bar() as progress:
        delete_corpus(name, progress)
    emit({"deleted": name}, as_json, lambda: say(f"Deleted the corpus {name}."))


def evidence(
    run_id: RunId,
    subject: Annotated[str, typer.Argument(metavar="SUBJECT")],
    object_: Annotated[str, typer.Argument(metavar="OBJECT")],
    as_json: JsonOption = False,
) -> None:
    """Show the sentences behind one claim's count. For a run checked on live PubMed, they are fetched from there."""
    from medprobe.checks.comention import words
    from medprobe.literature.pubmed.query import record_link
    from medprobe.parsing.folding import fold
    from medprobe.runs.passages import access, evidence_for
    from medprobe.runs.store import load_run

    run, wanted = load_run(run_id), (fold(subject), fold(object_))
    claim = next((c for c in run.claims if (fold(c.subject.text), fold(c.object.text)) == wanted), None)
    if claim is None:
        raise InputError(f"Run {run_id} has no claim from {subject!r} to {object_!r}; give both as the run has them.")
    result, passages = claim.literature, []
    if result.count and access(run) == "missing_corpus":
        warn("The corpus of this run is not installed, so there are PMIDs but no sentences.")
    elif result.count:
        with progress_bar() as progress:
            passages = evidence_for(run, claim, progress).passages

    def show() -> None:
        say(" ".join(filter(None, [f"{words.STATUS_WORDS[result.status]}.", words.count_sentence(claim), result.note])))
        say(f"Source: {words.source_title(run.reports.get('literature'))}. {words.CO_MENTION}")
        for label, pmids in result.pmids.items():
            say(f"  {label}: PMID {', '.join(pmids)}")
        for passage in passages:
            link = record_link(passage.pmid) if passage.pmid else None
            say("\n" + " | ".join(map(str, filter(None, [passage.title, passage.year, passage.label, link]))))
            for sentence in passage.sentences:
                say("  " + "".join(f"[{text}]" if role else text for text, role in sentence.pieces()))
            for kind, cues in (("Negating", passage.negating), ("Hedging", passage.hedging)):
                if cues:
                    say(f"  {kind} wording: {', '.join(cues)}")

    emit({"literature": asdict(result), "passages": [asdict(passage) for passage in passages]}, as_json, show)


def consistency(
    run_id: RunId,
    corpora: Annotated[
        list[str] | None, typer.Option("--corpus", metavar="NAME", help="Only these simulated corpora.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Count how many of a run's claims recur in each model's simulated abstracts."""
    from medprobe.checks.comention import words
    from medprobe.runs import consistency as engine
    from medprobe.runs.store import load_run

    claims, sets = load_run(run_id).claims, engine.simulated_sets()
    if not claims:
        raise InputError(f"Run {run_id} has no claims; name a graph or a dataset.")
    wanted = {name.casefold() for name in corpora or ()}
    unknown = wanted - {simulated.name.casefold() for simulated in sets}
    if unknown or not sets:
        which = f" named {min(unknown)!r}" if unknown else ""
        raise InputError(
            f"There are no simulated abstracts{which}; write some with `medprobe abstracts`, "
            "or import them with `medprobe corpus add --simulated-by`."
        )
    with progress_bar() as progress:
        hits = engine.consistency(claims, [s for s in sets if not wanted or s.name.casefold() in wanted], progress)

    def show() -> None:
        rows = words.hit_rows(hits)
        show_table(list(rows[0]), [list(row.values()) for row in rows])
        from medprobe.probes.abstracts.probe import SIMULATED

        say(SIMULATED)

    emit({"run": run_id, "simulated": True, "hits": hits}, as_json, show)


def register(app: typer.Typer) -> None:
    corpus = typer.Typer(help="Local collections of abstracts.", no_args_is_help=True, rich_markup_mode=None)
    for name, command in (("add", add), ("fetch", fetch), ("list", list_all), ("use", use), ("delete", delete)):
        corpus.command(name)(command)
    app.add_typer(corpus, name="corpus")
    app.command()(evidence)
    app.command()(consistency)
