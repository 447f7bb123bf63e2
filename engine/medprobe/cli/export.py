"""`medprobe export` and `medprobe import`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from medprobe.cli.compare import BackdropOption, Paper
from medprobe.cli.options import CheckOption, JsonOption
from medprobe.cli.output import emit, note, progress_bar, say, warn
from medprobe.errors import InputError

if TYPE_CHECKING:
    from medprobe.compare.records import Comparison

_STANDARD_OUTPUT = "-"
_FORMAT_HELP = "html, csv, xlsx, graphml, dot, png, svg, json or bundle. Default: by the file's ending, else html."


def register(app: typer.Typer) -> None:
    app.command()(export)
    app.command("import")(import_bundle)


def export(
    runs: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN]...", help="One run's id, or several for their comparison.")
    ] = None,
    file_format: Annotated[str | None, typer.Option("--format", "-f", metavar="F", help=_FORMAT_HELP)] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, a folder, or - for standard output. Default: here.")
    ] = None,
    table: Annotated[str | None, typer.Option(help="For csv and xlsx: only this table, such as terms.")] = None,
    chart: Annotated[str | None, typer.Option(help="For png and svg: this chart, such as heat-map.")] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Export what `medprobe compare` shows.")] = False,
    measure: Annotated[
        list[str] | None, typer.Option("--measure", help="Compare on this measure only; may be repeated.")
    ] = None,
    size: Annotated[str | None, typer.Option(help="Compare graphs of this size, or 'datasets'.")] = None,
    recorded: Annotated[bool, typer.Option("--recorded", help="Compare the recorded examples.")] = False,
    ratings: Annotated[bool, typer.Option("--ratings", help="Compare models on their ratings alone.")] = False,
    published: Annotated[Paper | None, typer.Option(help="A paper's printed figures.")] = None,
    backdrop: BackdropOption = False,
    check: CheckOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a run or a comparison as a report, tables, a graph file, a chart or a bundle."""
    from medprobe.files.atomic import write_output
    from medprobe.report import tables
    from medprobe.report.exports import formats as exports
    from medprobe.runs import store

    runs, piped = runs or [], str(output) == _STANDARD_OUTPUT
    if piped and as_json:
        raise InputError("Standard output cannot hold both the file and --json; name a file with --output.")
    folder = Path() if output is None else output if os.path.isdir(output) else None  # noqa: PTH112 - never raises
    chosen = exports.choose_format(file_format, None if folder or piped else output)
    if chosen == "png":
        note("Drawing the chart in a browser, which takes a few seconds.")
    if compare or measure or size or recorded or ratings or published or backdrop or len(runs) > 1:
        if check is not None:
            raise InputError("A comparison uses each run's result on show; leave out --check, or name one run.")
        comparison = _comparison(runs, measure, size, recorded=recorded, ratings=ratings, published=published)
        if backdrop:
            from medprobe.compare.backdrop import with_backdrop

            comparison = with_backdrop(comparison)
        with progress_bar() as progress:
            content = exports.export_comparison(comparison, chosen, table=table, chart=chart, progress=progress)
        name, warnings, runs = exports.comparison_file_name(chosen), comparison.warnings, comparison.runs
    elif runs:
        run = store.load_run(runs[0], check)
        content = exports.export_run(run, chosen, table=table, chart=chart)
        name, warnings = exports.run_file_name(run, chosen), tables.cautions(run.info)
    else:
        raise InputError("Nothing is named to export; give a run's id from `medprobe runs`, several, or --compare.")
    for warning in warnings:
        warn(warning)
    if piped:
        sys.stdout.buffer.write(content)
        return
    target = _unused(folder / name) if folder else Path(output or name)
    write_output(target, content)
    document = {"path": str(target), "format": chosen, "bytes": len(content), "runs": runs}
    emit(document, as_json, lambda: say(f"Wrote {target}"))


def _unused(path: Path) -> Path:
    """Only a file that the user named is ever replaced."""
    found, number = path, 1
    while found.exists():
        number += 1
        found = path.with_stem(f"{path.stem}-{number}")
    return found


def _comparison(
    runs: list[str],
    measures: list[str] | None,
    size: str | None,
    *,
    recorded: bool,
    ratings: bool,
    published: Paper | None,
) -> "Comparison":
    from medprobe.compare.comparison import compare_ratings, compare_stored
    from medprobe.compare.published import hamed_comparison, medg_comparison
    from medprobe.reviews.store import list_ratings

    if sum(map(bool, (runs, recorded or size, ratings, published))) > 1:
        raise InputError("Those sources cannot be mixed; give run ids, --recorded or --size, --ratings or --published.")
    if published:
        return medg_comparison(measures) if published is Paper.MEDG else hamed_comparison(measures)
    if ratings:
        return compare_ratings(list_ratings(), measures)
    return compare_stored(runs, measures=measures, recorded=recorded, size=size)


def import_bundle(
    bundle: Annotated[Path, typer.Argument(help="A file from `medprobe export RUN --format bundle`.")],
    as_json: JsonOption = False,
) -> None:
    """Add a run from another installation. No stored run is changed, and importing twice adds it once."""
    from medprobe.report.exports.formats import import_file, import_sentence

    imported = import_file(bundle)
    document = {"run": imported.info.id, "imported": imported.is_new, "bundle_run": imported.bundle_id}
    emit(document, as_json, lambda: say(import_sentence(imported)))
