"""Runs and comparisons as files, and bundles back in: the one door for pages, the command line and the API."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medprobe.compare.records import Comparison
from medprobe.errors import InputError
from medprobe.files.spreadsheet import csv_bytes, xlsx_bytes
from medprobe.probes.registry import EXAM, probe_of
from medprobe.progress import Progress, silent
from medprobe.records import Run
from medprobe.report import tables
from medprobe.report.documents import run_document
from medprobe.report.exports import graphs, picture
from medprobe.report.html.page import page_bytes
from medprobe.report.run_words import run_title
from medprobe.runs import store
from medprobe.runs.answers import answer_of
from medprobe.runs.bundles.format import bundle_bytes
from medprobe.runs.encoding import to_json

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from medprobe.runs.bundles.importing import Imported


@dataclass(frozen=True, slots=True)
class Format:
    label: str
    suffix: str
    mime: str
    purpose: str


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "html": Format("Report (HTML)", ".html", "text/html", "One file with charts, methods and data versions."),
    "xlsx": Format("All tables (Excel)", ".xlsx", _XLSX, "One sheet for each table."),
    "csv": Format("Main table (CSV)", ".csv", "text/csv", "For a spreadsheet or a script."),
    "svg": Format("Picture (SVG)", ".svg", "image/svg+xml", "For a slide; sharp at any size."),
    "png": Format("Picture (PNG)", ".png", "image/png", "For a slide."),
    "graphml": Format("Graph (GraphML)", ".graphml", "application/graphml+xml", "For Gephi, Cytoscape or networkx."),
    "dot": Format("Graph (DOT)", ".dot", "text/vnd.graphviz", "For Graphviz."),
    "json": Format("Results (JSON)", ".json", "application/json", "What the command line prints with --json."),
    "bundle": Format(
        "Run bundle", ".medprobe", "application/x-xz", "Everything, with prompts and replies, for another medprobe."
    ),
}
COMPARISON_FORMATS = ("html", "xlsx", "csv", "svg", "png", "json")
_BY_SUFFIX = {known.suffix: name for name, known in FORMATS.items()} | {".htm": "html", ".gv": "dot", ".xz": "bundle"}


def choose_format(name: str | None, path: Path | None) -> str:
    """The format that is named, else the one that the file's ending stands for, else a report."""
    choices = ", ".join(FORMATS)
    if name is not None:
        if name.lower() not in FORMATS:
            raise InputError(f"There is no format {name!r}; choose from {choices}.")
        return name.lower()
    if path is not None and path.suffix.lower() not in _BY_SUFFIX:
        raise InputError(f"The ending of {path.name} names no format; give the format, one of {choices}.")
    return "html" if path is None else _BY_SUFFIX[path.suffix.lower()]


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def run_file_name(run: Run, file_format: str) -> str:
    """Safe on every system, whatever the concept is called."""
    request = run.info.request
    topic = "" if run.info.recorded else _slug(request.concept or request.association or request.kind)[:40]
    aid = "aided" if request.aid and not run.info.recorded else ""
    return _slug(f"medprobe {topic} {aid} {run.info.id}") + FORMATS[file_format].suffix


def comparison_file_name(file_format: str) -> str:
    return f"medprobe-comparison{FORMATS[file_format].suffix}"


def _named(what: str, name: str, titles: Collection[str]) -> str:
    for title in titles:
        if _slug(title) == _slug(name):
            return title
    raise InputError(f"There is no {what} {name!r} here; choose from {', '.join(map(_slug, titles))}.")


def _check_parts(file_format: str, table: str | None, chart: str | None) -> None:
    if table and file_format not in ("csv", "xlsx"):
        raise InputError(f"A table cannot be chosen for {file_format}; use the format csv or xlsx.")
    if chart and file_format not in ("png", "svg"):
        raise InputError(f"A chart cannot be chosen for {file_format}; use the format png or svg.")


def _spreadsheet(found: Mapping[str, Sequence[Mapping[str, Any]]], file_format: str, table: str | None) -> bytes:
    """A CSV file holds the first table unless another is named."""
    if table:
        title = _named("table", table, found)
        found = {title: found[title]}
    return xlsx_bytes(found) if file_format == "xlsx" else csv_bytes(next(iter(found.values())))


def _image(figure: "Figure", file_format: str) -> bytes:
    from medprobe.report.exports.images import image_bytes

    return image_bytes(figure, file_format)


def _run_spreadsheet(run: Run, file_format: str, table: str | None) -> bytes:
    if file_format == "xlsx" or table:
        return _spreadsheet(tables.run_tables(run), file_format, table)
    if rows := tables.RUN_TABLES[tables.main_table(run)](run):
        return csv_bytes(rows)
    # A reader of CSV expects the header even so.
    columns = tables.QUESTION_COLUMNS if EXAM.made(run.info) else tables.claim_columns()
    return csv_bytes([dict.fromkeys(columns)]).splitlines(keepends=True)[0]


def _run_image(run: Run, file_format: str, chart: str | None) -> bytes:
    drawn = {f"Graph by {colouring}": colouring for colouring in picture.colourings(run)}
    figures = {}
    if not drawn or (chart and _slug(chart) not in map(_slug, drawn)):
        from medprobe.report.html.run import run_figures

        figures = run_figures(run)
    if not (titles := [*drawn, *figures]):
        raise InputError(f"Run {run.info.id} has no graph and no chart; export it as html or csv.")
    title = _named("chart", chart, titles) if chart else titles[0]
    if title in figures:
        return _image(figures[title], file_format)
    if file_format == "svg":
        return picture.graph_svg(run, drawn[title]).encode("utf-8")
    return _image(picture.graph_figure(run, drawn[title]), file_format)


def export_run(run: Run, file_format: str, *, table: str | None = None, chart: str | None = None) -> bytes:
    """The content of a file in one of `FORMATS`."""
    _check_parts(file_format, table, chart)
    if file_format == "html" and (answer := answer_of(run)):
        from medprobe.report.html.answer import answer_bytes

        return answer_bytes(run, answer)
    if file_format == "html":
        from medprobe.report.html.run import run_page

        return page_bytes(run_page(run))
    if file_format in ("csv", "xlsx"):
        return _run_spreadsheet(run, file_format, table)
    if file_format in ("png", "svg"):
        return _run_image(run, file_format, chart)
    if file_format == "json":
        return to_json(run_document(run)).encode("ascii")
    if file_format == "bundle":
        return bundle_bytes(store.bundle_of(run))
    if not probe_of(run.info.request).gives_claims:
        what = run_title(run.info.request)
        raise InputError(f"Run {run.info.id} holds {what}, not a graph; export it as html or csv.")
    return graphs.graphml_bytes(run) if file_format == "graphml" else graphs.dot_bytes(run)


def export_comparison(
    comparison: Comparison,
    file_format: str,
    *,
    measure: str | None = None,
    table: str | None = None,
    chart: str | None = None,
    progress: Progress = silent,
) -> bytes:
    """The content of a file in one of `COMPARISON_FORMATS`. Reports and charts lead with `measure`."""
    from medprobe.compare.consistency import with_consistency
    from medprobe.compare.document import comparison_document
    from medprobe.compare.figures.ranking import comparison_figures
    from medprobe.compare.figures.slides import slides
    from medprobe.compare.tables import comparison_tables, error_rows
    from medprobe.report.html.comparison import comparison_page, version_rows

    if file_format not in COMPARISON_FORMATS:
        formats = ", ".join(COMPARISON_FORMATS)
        raise InputError(f"A comparison cannot be exported as {file_format}; name one run, or choose from {formats}.")
    _check_parts(file_format, table, chart)
    if not comparison.consistency and (table or chart or file_format in ("html", "xlsx", "json")):
        comparison = with_consistency(comparison, progress)
    if file_format == "html":
        return page_bytes(comparison_page(comparison, measure))
    if file_format == "json":
        return to_json(comparison_document(comparison)).encode("ascii")
    if file_format in ("png", "svg"):
        figures = {f"{title} slide": draw() for title, draw in slides(comparison, measure).items()}
        figures |= comparison_figures(comparison, measure) if chart else {}
        return _image(figures[_named("chart", chart or "Ranking slide", figures)], file_format)
    stored = {"Worst errors": error_rows(comparison), "Versions": version_rows(comparison)}
    found = comparison_tables(comparison) | {title: rows for title, rows in stored.items() if rows}
    if file_format == "csv":
        # Published figures must not travel without their source.
        credit = {"Source": comparison.credit} if comparison.credit else {}
        rows = found[_named("table", table or "Summary", found)]
        return csv_bytes([row | credit for row in rows])
    return _spreadsheet(found, file_format, table)


def _try_showing(run: Run) -> None:
    from medprobe.compare.comparison import cohort_of, compare_runs
    from medprobe.compare.tables import comparison_tables
    from medprobe.report.html.run import run_page

    run_page(run)
    if cohort_of(run.info):
        comparison_tables(compare_runs([run.info]))


def import_file(path: Path) -> "Imported":
    """Import a run bundle, having first drawn it with the words, tables and charts that the pages use."""
    from medprobe.runs.bundles.importing import import_run

    return import_run(path, _try_showing)


def import_sentence(imported: "Imported") -> str:
    info = imported.info
    if not imported.is_new:
        return f"This run is already here, as {info.id}; nothing was changed."
    renamed = "" if info.id == imported.bundle_id else ", under a new id since its own cannot be used here"
    return f"Imported run {info.id}{renamed}."
