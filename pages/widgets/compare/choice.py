"""Choosing what to compare."""

from collections.abc import Callable, Collection, Sequence
from typing import Final

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from medprobe.compare.comparison import Cohort, compare_ratings, compare_runs, like_runs, short_names
from medprobe.compare.measures import measure_of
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

_CHOSEN = "Chosen runs"
_OWN = "Your runs"
_RECORDED = "Recorded examples"
_RATINGS = "Ratings"
_PUBLISHED = "Published figures"
_PAPERS = ("MedG-KRP: causal graphs", "Hamed and Lee: associations")
# Every choice is kept in the address, so that a copied link gives the same comparison.
_ADDRESS: Final = "query-params"
_LEFT = "compare.left"

Sets = dict[Cohort, list[RunInfo]]
Build = Callable[[Collection[str] | None], Comparison]
Row = Sequence[DeltaGenerator]


def choose_comparison() -> Comparison:
    """The row of choices, and the comparison that they make."""
    runs, ratings = list_runs(), list_ratings()
    own, recorded = (like_runs([info for info in runs if info.recorded == shipped]) for shipped in (False, True))
    chosen = list(dict.fromkeys(filter(None, st.query_params.get("runs", "").split(","))))
    first, *row, last = st.columns([2.3, 2.9, 5.6, 1.6], vertical_alignment="bottom")
    source = first.selectbox("Results", _sources(own, recorded, ratings, chosen), key="source", bind=_ADDRESS)
    advanced = last.popover("Advanced", width="stretch")
    build: Build
    if source == _CHOSEN:
        named = _named_runs(row[0], chosen, runs)
        build = lambda measures: compare_runs(named, ratings, measures)  # noqa: E731
    elif source == _PUBLISHED:
        paper = row[0].selectbox("Paper", _PAPERS, key="paper", bind=_ADDRESS)
        build = medg_comparison if paper == _PAPERS[0] else hamed_comparison
    elif source == _RATINGS:
        row[0].caption(f"{counted(len(ratings), 'rating')}, for graphs of any size")
        models = _pick_models(row[1], {rating.model for rating in ratings})
        build = lambda measures: compare_ratings([r for r in ratings if r.model in models], measures)  # noqa: E731
    else:
        mixed = (
            source == _OWN and recorded and advanced.checkbox("Add the recorded examples", key="mixed", bind=_ADDRESS)
        )
        infos = _pick_runs(row, advanced, like_runs(runs) if mixed else own if source == _OWN else recorded)
        build = lambda measures: compare_runs(infos, ratings, measures)  # noqa: E731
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
    if source == _CHOSEN and (gone := len(chosen) - len(named)):
        comparison.warnings.insert(
            0, f"Left out as deleted, or not stored here: {gone} of the link's {len(chosen)} runs."
        )
    return comparison


def keep_choices() -> None:
    """For the way back: `st.switch_page` rewrites this page's address in the history before it leaves."""
    st.session_state[_LEFT] = {name: st.query_params.get_all(name) for name in st.query_params}


def restore_choices() -> None:
    """Back arrives at that rewritten address, which names only the run that was opened."""
    if (left := st.session_state.pop(_LEFT, None)) is not None and "run" in st.query_params:
        st.switch_page("pages/compare.py", query_params=left)


def _sources(own: Sets, recorded: Sets, ratings: list[Rating], chosen: list[str]) -> list[str]:
    """Those that have results. The user's own come first once they hold two models to compare."""
    largest = [info for info in next(iter(own.values()), []) if info.state == "done"]
    present = {_CHOSEN: chosen, _OWN: largest, _RECORDED: recorded, _RATINGS: ratings, _PUBLISHED: True}
    order = [_OWN, _RECORDED] if len(set(map(model_of, largest))) > 1 else [_RECORDED, _OWN]
    return [source for source in (_CHOSEN, *order, _RATINGS, _PUBLISHED) if present[source]]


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
    others = [name for name, cohort in by_label.items() if name != label and cohort.subject == by_label[label].subject]
    added = (
        advanced.multiselect("Also include", others, key="also", placeholder="Nothing else", bind=_ADDRESS)
        if others
        else []
    )
    infos = [info for name in (label, *added) for info in found[by_label[name]]]
    models = _pick_models(row[1], set(map(model_of, infos)))
    infos = [info for info in infos if model_of(info) in models]
    concepts = sorted({info.request.concept for info in infos if info.request.concept}, key=str.casefold)
    wanted = (
        advanced.multiselect("Conditions", concepts, key="conditions", placeholder="All conditions", bind=_ADDRESS)
        if concepts
        else []
    )
    return [info for info in infos if not wanted or info.request.concept in wanted or EXAM.made(info)]
