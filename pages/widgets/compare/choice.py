"""Choosing what to compare."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Final

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from medprobe.compare.backdrop import with_backdrop
from medprobe.compare.comparison import compare_ratings, short_names, with_aids
from medprobe.compare.measures import measure_of
from medprobe.compare.opening import Sets, opens_on_own, own_and_recorded, remembered_comparison
from medprobe.compare.published import hamed_comparison, medg_comparison
from medprobe.compare.records import Comparison
from medprobe.compare.words import cohort_label
from medprobe.display.numbers import counted
from medprobe.errors import InputError
from medprobe.probes.registry import EXAM
from medprobe.records import RunInfo
from medprobe.report.run_words import model_of
from medprobe.reviews.store import Rating, list_ratings
from medprobe.runs.store import list_runs
from pages.widgets.shared.compare_link import CHOSEN, OWN, RECORDED

BACKDROP = "Show the recorded models for scale"
RATINGS = "Ratings"
_PUBLISHED = "Published figures"
_PAPERS = ("MedG-KRP: causal graphs", "Hamed and Lee: associations")
# Every choice is kept in the address, so that a copied link gives the same comparison.
_ADDRESS: Final = "query-params"

Build = Callable[[Collection[str] | None], Comparison]
Row = Sequence[DeltaGenerator]


def choose_comparison() -> Comparison:
    """The row of choices, and the comparison that they make."""
    runs, ratings = list_runs(), list_ratings()
    own, recorded = own_and_recorded(runs)
    chosen = list(dict.fromkeys(filter(None, st.query_params.get("runs", "").split(","))))
    first, *row, last = st.columns([2.3, 2.9, 5.6, 1.6], vertical_alignment="bottom")
    source = first.selectbox("Results", _sources(own, recorded, ratings, chosen), key="source", bind=_ADDRESS)
    advanced = last.popover("Advanced", width="stretch")
    build: Build
    if source == CHOSEN:
        named = _named_runs(row[0], chosen, runs)
        build = partial(remembered_comparison, named, ratings)
    elif source == _PUBLISHED:
        paper = row[0].selectbox("Paper", _PAPERS, key="paper", bind=_ADDRESS)
        build = medg_comparison if paper == _PAPERS[0] else hamed_comparison
    elif source == RATINGS:
        row[0].caption(f"{counted(len(ratings), 'rating')}, for graphs of any size")
        models = _pick_models(row[1], {rating.model for rating in ratings})
        build = lambda measures: compare_ratings([r for r in ratings if r.model in models], measures)  # noqa: E731
    else:
        build = partial(remembered_comparison, _pick_runs(row, advanced, own if source == OWN else recorded), ratings)
    comparison = build(None)
    measures = advanced.multiselect(
        "Measures",
        comparison.measures,
        format_func=lambda key: measure_of(key).label,
        key="measures",
        placeholder="All measures",
        help="Outcomes allow for every comparison made. Narrow this only to measures that you chose before looking.",
        bind=_ADDRESS,
    )
    comparison = build(measures) if measures else comparison
    comparison = with_aids(comparison, runs) if source in (OWN, RECORDED) else comparison
    if source in (CHOSEN, OWN) and advanced.checkbox(
        BACKDROP,
        key="backdrop",
        help="In grey, on your questions and conditions. No test includes them.",
        bind=_ADDRESS,
    ):
        comparison = with_backdrop(comparison)
    if source == CHOSEN and (gone := len(chosen) - len(named)):
        warning = f"Left out as deleted, or not stored here: {gone} of the link's {len(chosen)} runs."
        comparison = replace(comparison, warnings=[warning, *comparison.warnings])
    return comparison


def _sources(own: Sets, recorded: Sets, ratings: list[Rating], chosen: list[str]) -> list[str]:
    """Those that have results. The user's own come first once they hold two models to compare."""
    present = {CHOSEN: chosen, OWN: own, RECORDED: recorded, RATINGS: ratings, _PUBLISHED: True}
    order = [OWN, RECORDED] if opens_on_own(own) else [RECORDED, OWN]
    return [source for source in (CHOSEN, *order, RATINGS, _PUBLISHED) if present[source]]


def _named_runs(column: DeltaGenerator, chosen: list[str], runs: list[RunInfo]) -> list[RunInfo]:
    """A saved link outlives some of its runs."""
    stored = {info.id: info for info in runs}
    named = [stored[run_id] for run_id in chosen if run_id in stored]
    column.caption(f"{counted(len(chosen), 'run')} named in the link")
    if not named:
        raise InputError("None of the runs in this link is stored here any more; choose other results above.")
    return named


def _pick_models(column: DeltaGenerator, models: set[str]) -> list[str]:
    names = short_names(models)
    everyone = f"All {len(names)} models" if len(names) > 1 else next(iter(names.values()))
    picked = column.multiselect(
        "Models", list(names), None, names.__getitem__, key="models", placeholder=everyone, wrap=False, bind=_ADDRESS
    )
    return picked or list(names)


def _pick_runs(row: Row, advanced: DeltaGenerator, found: Sets) -> list[RunInfo]:
    by_label = {cohort_label(cohort): cohort for cohort in found}
    label = row[0].selectbox("Runs", list(by_label), key="set", bind=_ADDRESS)
    # Exams of two keys never mix.
    subject = by_label[label].subject
    others = [name for name, cohort in by_label.items() if name != label and cohort.subject == subject != "exams"]
    added = (
        advanced.multiselect("Also include", others, key="also", placeholder="Nothing else", bind=_ADDRESS)
        if others
        else []
    )
    infos = [info for name in (label, *added) for info in found[by_label[name]]]
    models = _pick_models(row[1], set(map(model_of, infos)))
    infos = [info for info in infos if model_of(info) in models]
    concepts = sorted({i.request.concept for i in infos if i.request.concept and not EXAM.made(i)}, key=str.casefold)
    wanted = (
        advanced.multiselect("Conditions", concepts, key="conditions", placeholder="All conditions", bind=_ADDRESS)
        if concepts
        else []
    )
    return [info for info in infos if not wanted or info.request.concept in wanted or EXAM.made(info)]
