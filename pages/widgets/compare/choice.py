"""Choosing what to compare."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from medprobe.compare.comparison import cohorts, compare_ratings, compare_runs, compare_stored, short_names
from medprobe.compare.measures import measure_of
from medprobe.compare.published import hamed_comparison, medg_comparison
from medprobe.compare.records import Comparison
from medprobe.compare.words import cohort_label
from medprobe.records import RunInfo
from medprobe.report.numbers import counted
from medprobe.report.run_words import model_of
from medprobe.reviews.store import Rating, list_ratings
from medprobe.runs.store import list_runs

_CHOSEN = "Chosen runs"
_OWN = "Your runs"
_RECORDED = "Recorded examples"
_RATINGS = "Ratings"
_PUBLISHED = "Published figures"
_PAPERS = ("MedG-KRP: causal graphs", "Hamed and Lee: associations")

Build = Callable[[Collection[str] | None], Comparison]
Row = Sequence[DeltaGenerator]


def choose_comparison() -> Comparison:
    """The row of choices, and the comparison that they make."""
    runs, ratings = list_runs(), list_ratings()
    own, recorded = ([info for info in runs if info.recorded == shipped] for shipped in (False, True))
    chosen = [run_id for run_id in st.query_params.get("runs", "").split(",") if run_id]
    first, *row, last = st.columns([2.3, 2.9, 5.6, 1.6], vertical_alignment="bottom")
    source = first.selectbox("Results", _sources(own, recorded, ratings, chosen), key="source", bind="query-params")
    advanced = last.popover("Advanced", width="stretch")
    build: Build
    if source == _CHOSEN:
        row[0].caption(f"{counted(len(chosen), 'run')} named in the link")
        build = lambda measures: compare_stored(chosen, measures=measures)  # noqa: E731
    elif source == _PUBLISHED:
        paper = row[0].selectbox("Paper", _PAPERS, key="paper", bind="query-params")
        build = medg_comparison if paper == _PAPERS[0] else hamed_comparison
    elif source == _RATINGS:
        row[0].caption(f"{counted(len(ratings), 'rating')}, for graphs of any size")
        models = _pick_models(row[1], {rating.model for rating in ratings}, source)
        build = lambda measures: compare_ratings([r for r in ratings if r.model in models], measures)  # noqa: E731
    else:
        mixed = source == _OWN and recorded and advanced.checkbox("Add the recorded examples", key="compare.recorded")
        infos = _pick_runs(row, advanced, runs if mixed else own if source == _OWN else recorded, f"{source}.{mixed}")
        build = lambda measures: compare_runs(infos, ratings, measures)  # noqa: E731
    comparison = build(None)
    measures = advanced.multiselect(
        "Measures",
        comparison.measures,
        format_func=lambda key: measure_of(key).label,
        placeholder="All measures",
        help="Outcomes allow for every comparison made. Narrow this only to measures that you chose before looking.",
    )
    return build(measures) if measures else comparison


def _sources(own: list[RunInfo], recorded: list[RunInfo], ratings: list[Rating], chosen: list[str]) -> list[str]:
    """Those that have results. The user's own come first once they hold two models to compare."""
    largest = next(iter(cohorts(own).values()), [])
    present = {_CHOSEN: chosen, _OWN: largest, _RECORDED: cohorts(recorded), _RATINGS: ratings, _PUBLISHED: True}
    order = [_OWN, _RECORDED] if len(set(map(model_of, largest))) > 1 else [_RECORDED, _OWN]
    return [source for source in (_CHOSEN, *order, _RATINGS, _PUBLISHED) if present[source]]


def _pick_models(column: DeltaGenerator, models: set[str], scope: str) -> list[str]:
    names = short_names(models)
    # The key follows the options, so that a model whose first run has just finished joins the chart.
    key = f"compare.models.{scope}.{len(names)}"
    picked = column.multiselect(
        "Models", list(names), list(names), names.__getitem__, key=key, placeholder="All models", wrap=False
    )
    return picked or list(names)


def _pick_runs(row: Row, advanced: DeltaGenerator, runs: list[RunInfo], scope: str) -> list[RunInfo]:
    found = cohorts(runs)
    by_label = {cohort_label(cohort): cohort for cohort in found}
    label = row[0].selectbox("Runs", list(by_label), key="set", bind="query-params")
    others = [name for name, cohort in by_label.items() if name != label and cohort.subject == by_label[label].subject]
    added = advanced.multiselect("Also include", others, placeholder="No other size") if others else []
    infos = [info for name in (label, *added) for info in found[by_label[name]]]
    models = _pick_models(row[1], set(map(model_of, infos)), f"{scope}.{label}.{added}")
    infos = [info for info in infos if model_of(info) in models]
    concepts = sorted({info.request.concept for info in infos if info.request.concept}, key=str.casefold)
    wanted = advanced.multiselect("Conditions", concepts, placeholder="All conditions") if concepts else []
    return [info for info in infos if not wanted or info.request.concept in wanted]
