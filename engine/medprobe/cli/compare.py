"""`medprobe compare`."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from medprobe.cli.options import JsonOption
from medprobe.cli.output import emit, progress_bar, say, show_table, warn
from medprobe.errors import InputError

if TYPE_CHECKING:
    from medprobe.compare.aids import AidEffect
    from medprobe.compare.records import Comparison

_PAIRS_SHOWN = 45

# Of so few models, every pair is stated: on the primary measure, and on the others.
_FEW_ON_PRIMARY, _FEW = 5, 3

BackdropOption = Annotated[
    bool, typer.Option("--backdrop", help="Show the recorded models too, for scale. No test includes them.")
]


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
    size: Annotated[str | None, typer.Option("--size", help="Graphs of this size, 'datasets' or 'exams'.")] = None,
    recorded: Annotated[bool, typer.Option("--recorded", help="Compare the recorded examples.")] = False,
    ratings: Annotated[bool, typer.Option("--ratings", help="Compare models on their ratings alone.")] = False,
    published: Annotated[Paper | None, typer.Option("--published", help="Show a paper's printed figures.")] = None,
    backdrop: BackdropOption = False,
    aids: Annotated[bool, typer.Option("--aids", help="Only what aids changed, for every model and task.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Rank models, and say whether a difference is real."""
    from medprobe.compare.backdrop import with_backdrop
    from medprobe.compare.comparison import compare_ratings, compare_stored
    from medprobe.compare.document import comparison_document
    from medprobe.compare.published import hamed_comparison, medg_comparison
    from medprobe.reviews.store import list_ratings

    if sum(map(bool, (runs, recorded or size, ratings, published))) > 1:
        raise InputError("Those sources cannot be mixed; give run ids, --recorded or --size, --ratings or --published.")
    if aids:
        if any((measure, size, ratings, published, backdrop)):
            raise InputError("--aids goes only with run ids or --recorded; leave the other options out.")
        _only_aids(runs or (), recorded, as_json)
        return
    if published:
        comparison = (medg_comparison if published is Paper.MEDG else hamed_comparison)(measure)
    elif ratings:
        comparison = compare_ratings(list_ratings(), measure)
    else:
        comparison = compare_stored(runs or (), measures=measure, recorded=recorded, size=size)
    comparison = with_backdrop(comparison) if backdrop else comparison
    if comparison.subject == "datasets" and comparison.runs:
        from medprobe.compare.consistency import with_consistency

        with progress_bar() as progress:
            comparison = with_consistency(comparison, progress)
    for warning in comparison.warnings:
        warn(warning)
    # Only the JSON has the slower tests, which never decide.
    emit(comparison_document(comparison) if as_json else None, as_json, lambda: _show_comparison(comparison))


def _only_aids(runs: Sequence[str], recorded: bool, as_json: bool) -> None:
    from medprobe.compare.aid_words import effect_entries
    from medprobe.compare.comparison import effects_among, stored_effects
    from medprobe.runs.store import activity

    named = [activity(run_id).info for run_id in dict.fromkeys(runs)]
    if not (effects := effects_among(named) if named else stored_effects(recorded=recorded)):
        raise InputError("No model has finished the same work with and without an aid; repeat a run with --aid.")
    emit({"aids": effect_entries(effects)}, as_json, lambda: _show_aids(effects))


def _show_aids(effects: "Sequence[AidEffect]") -> None:
    from medprobe.compare import aid_words

    say(f"{aid_words.TITLE}. {aid_words.source_line(effects)}")
    for line in [*aid_words.sentences(effects), *aid_words.notes(effects)]:
        say(f"  {line}")


def _show_rows(rows: list[dict[str, Any]]) -> None:
    from medprobe.display import numbers

    if rows:
        say("")
        show_table(list(rows[0]), ([numbers.cell(value) for value in row.values()] for row in rows))


def _show_comparison(comparison: "Comparison") -> None:
    from medprobe.compare import tables, words
    from medprobe.compare.breakdowns import all_breakdowns
    from medprobe.compare.exam_tables import exam_tables

    say(words.provenance(comparison))
    first, *others = comparison.measures
    say("\n" + " ".join([words.headline(comparison), *words.standing(comparison, first)]))
    _show_measure(comparison, first)
    if comparison.aids:
        say("")
        _show_aids(comparison.aids)
    for rows in exam_tables(comparison).values():
        _show_rows(rows)
    _show_rows(tables.verdict_rows(comparison))
    for model, errors in groupby(tables.error_rows(comparison), itemgetter("Model")):
        say(f"\nWorst errors of {model}")
        for error in errors:
            say(f"  {error['Error']} [{error['Kind']}]\n    {error['Evidence']}")
    if others and first == comparison.primary:
        say("\nThe other measures are secondary.")
    for key in others:
        _show_measure(comparison, key)
    for breakdown in all_breakdowns():
        _show_rows(tables.breakdown_rows(comparison, breakdown))
    _show_rows(tables.period_rows(comparison))
    _show_rows(tables.consistency_rows(comparison))
    say(f"\n{words.METHOD}")


def _show_measure(comparison: "Comparison", key: str) -> None:
    from medprobe.compare import words
    from medprobe.compare.measures import measure_of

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
            for s in (*words.ranked(comparison, key), *comparison.backdrop_of(key))
        ),
    )
    few = len(comparison.models) <= (_FEW_ON_PRIMARY if key == comparison.primary else _FEW)
    shown = [d for d in comparison.differences_of(key) if few or d.outcome in ("a", "b")]
    lines = [words.sentence(comparison, d) for d in shown[:_PAIRS_SHOWN]]
    lines += [f"--json has the other {len(shown) - _PAIRS_SHOWN:,} pairs."] if len(shown) > _PAIRS_SHOWN else []
    lines += ["Rows marked (recorded) are for scale; no test includes them."] if comparison.backdrop_of(key) else []
    for line in [*lines, *words.caveats(comparison, key)]:
        say(f"  {line}")
