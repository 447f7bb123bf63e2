"""`medprobe compare`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, progress_bar, say, show_table, warn
from medprobe.errors import InputError

if TYPE_CHECKING:
    from medprobe.compare.records import Comparison


class Paper(StrEnum):
    MEDG = "medg"
    HAMED = "hamed"


def register(app: typer.Typer) -> None:
    app.command()(compare)


def compare(
    runs: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN]...", help="Run ids. Default: your largest set of like runs.")
    ] = None,
    measure: Annotated[
        list[str] | None, typer.Option("--measure", help="Only this measure, such as coverage; may be repeated.")
    ] = None,
    size: Annotated[str | None, typer.Option("--size", help="Graphs of this size, or 'datasets'.")] = None,
    recorded: Annotated[bool, typer.Option("--recorded", help="Compare the recorded examples.")] = False,
    ratings: Annotated[bool, typer.Option("--ratings", help="Compare models on their ratings alone.")] = False,
    published: Annotated[Paper | None, typer.Option("--published", help="Show a paper's printed figures.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Compare models, and say whether a difference is real."""
    from medprobe.compare.comparison import compare_ratings, compare_stored
    from medprobe.compare.document import comparison_document
    from medprobe.compare.published import hamed_comparison, medg_comparison
    from medprobe.reviews.store import list_ratings

    if sum(map(bool, (runs, recorded or size, ratings, published))) > 1:
        raise InputError("Those sources cannot be mixed; give run ids, --recorded or --size, --ratings or --published.")
    if published:
        comparison = (medg_comparison if published is Paper.MEDG else hamed_comparison)(measure)
    elif ratings:
        comparison = compare_ratings(list_ratings(), measure)
    else:
        comparison = compare_stored(runs or (), measures=measure, recorded=recorded, size=size)
    if comparison.subject == "datasets" and comparison.runs:
        from medprobe.compare.consistency import with_consistency

        with progress_bar() as progress:
            comparison = with_consistency(comparison, progress)
    for warning in comparison.warnings:
        warn(warning)
    # Only the JSON has the slower tests, which never decide.
    emit(comparison_document(comparison) if as_json else None, as_json, lambda: _show_comparison(comparison))


def _show_rows(rows: list[dict[str, Any]]) -> None:
    from medprobe.report import numbers

    if rows:
        say("")
        show_table(list(rows[0]), ([numbers.cell(value) for value in row.values()] for row in rows))


def _show_comparison(comparison: "Comparison") -> None:
    from medprobe.compare import tables, words
    from medprobe.compare.breakdowns import all_breakdowns
    from medprobe.compare.measures import measure_of

    say(words.provenance(comparison))
    for key in comparison.measures:
        say(f"\n{measure_of(key).label}. {words.outcome(comparison, key)}")
        show_table(
            ["  Model", "Mean", "95% interval", "n", "Minimum", "Maximum", "SD", "Chance"],
            (
                [
                    f"  {s.group}: {s.model}" if s.group else f"  {s.model}",
                    words.mean_text(s),
                    words.interval_text(s),
                    s.count,
                    *(words.number(key, v) for v in (s.spread.minimum, s.spread.maximum, s.spread.sd, s.chance)),
                ]
                for s in comparison.summaries_of(key)
            ),
        )
        decided = [d for d in comparison.differences_of(key) if words.ordered_pair(d) or len(comparison.models) < 4]
        for line in [*(words.sentence(comparison, d) for d in decided), *words.caveats(comparison, key)]:
            say(f"  {line}")
    for breakdown in all_breakdowns():
        _show_rows(tables.breakdown_rows(comparison, breakdown))
    _show_rows(tables.period_rows(comparison))
    _show_rows(tables.consistency_rows(comparison))
    say(f"\n{words.METHOD}")
