"""The sections of the Compare page. Only the open one is worked out."""

from collections.abc import Callable

import streamlit as st

from medprobe.compare import tables, words
from medprobe.compare.breakdowns import all_breakdowns, has_parts
from medprobe.compare.exam_tables import exam_tables
from medprobe.compare.figures import details
from medprobe.compare.figures.ranking import differences_figure, exam_figures, headline_figure, heat_map_figure
from medprobe.compare.measures import compared_measures, measure_of
from medprobe.compare.records import EXAM_SCORE, Comparison
from medprobe.display.numbers import counted
from medprobe.display.style import PLOTLY_CONFIG
from medprobe.measures import Breakdown
from medprobe.probes.registry import EXAM
from medprobe.reviews import tables as review_tables
from medprobe.reviews.store import SCALES, list_ratings
from medprobe.reviews.summary import agreement
from medprobe.reviews.words import agreement_sentence
from medprobe.runs.store import activity
from pages.widgets.compare.aids import aids_section
from pages.widgets.compare.choice import RATINGS
from pages.widgets.compare.concept import one_concept
from pages.widgets.compare.overview import overview, ranking
from pages.widgets.compare.parts import chart, pair_sentences, show_warnings, table
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import open_page_of

_INTERVAL = ("95% low", "95% high")
_SHAPE = ("density", "reciprocity", "cycles", "edges")


def show_sections(comparison: Comparison) -> None:
    # A row that wraps, since a projector has no room for all of it on one line.
    row = st.container(horizontal=True, vertical_alignment="center")
    breakdowns = {found.title: found for found in all_breakdowns() if has_parts(comparison, found.key)}
    exam, aids, graphs, shape, *others = _OTHERS
    names = [
        name for name in (*_BY_MEASURE, exam, aids, graphs, shape, *breakdowns, *others) if _applies(name, comparison)
    ]
    _keep_in_address(names)
    with row:
        section = st.segmented_control(
            "Section",
            names,
            default=names[0],
            required=True,
            key="section",
            bind="query-params",
            label_visibility="collapsed",
        )
    if section != "Overview":
        show_warnings(comparison)
    measure = None
    if section in _BY_MEASURE:
        # The exam has no conditions. A menu of its own keeps that from changing the measure of the other sections.
        apart = section == "Conditions" and EXAM_SCORE in comparison.measures
        with row:
            measure = _pick_measure(*((comparison.claim_measures, "by") if apart else (comparison.measures, "measure")))
        _BY_MEASURE[section](comparison, measure)
    elif section in breakdowns:
        _breakdown(comparison, breakdowns[section])
    else:
        _OTHERS[section](comparison)
    # Loaded only now, so that the chart does not wait for it.
    from pages.widgets.shared.exports import comparison_exports

    with row:
        comparison_exports(comparison, measure)


def _keep_in_address(sections: list[str]) -> None:
    """When a menu goes, Streamlit sends the browser the whole address, which can undo a click on a section that was
    made meanwhile. It also leaves in a section that this comparison lacks."""
    if (section := st.session_state.get("section")) is None:
        return
    section = section if section in sections else sections[0]
    if st.query_params.get("section", sections[0]) != section:
        st.session_state["section"] = section
    else:
        st.query_params.update()


def _pick_measure(measures: list[str], key: str) -> str:
    """Unless the user has chosen another, the menu follows the opening measure from comparison to comparison."""
    state, opening = st.session_state, f"compare.opening.{key}"
    if key in state and state[key] == state.get(opening) != measures[0]:
        state[key] = measures[0]
    state[opening] = measures[0]
    return st.selectbox(
        "Measure",
        measures,
        format_func=lambda each: measure_of(each).label,
        key=key,
        width=220,
        bind="query-params",
        label_visibility="collapsed",
    )


def _applies(section: str, comparison: Comparison) -> bool:
    graphs = comparison.subject == "graphs"
    applies = {
        "Overview": comparison.measures != ["claims"],
        "Differences": bool(comparison.differences),
        "Conditions": bool(comparison.claim_measures) and (graphs or bool(comparison.runs)),
        "Exam": bool(comparison.exams),
        "Aids": bool(comparison.runs and comparison.setup),
        "Graphs": graphs and bool(comparison.setup),
        "Shape": any(key in comparison.measures for key in _SHAPE),
        "Literature": has_parts(comparison, "coverage"),
        "Consistency": comparison.subject == "datasets",
        "Ratings": graphs,
    }
    return applies.get(section, True)


def _differences(comparison: Comparison, measure: str) -> None:
    st.markdown(f"**{plain(words.outcome(comparison, measure))}**")
    chart(differences_figure(comparison, measure), "differences")
    pair_sentences(comparison, measure)
    other_tests = st.toggle("Advanced: add Wilcoxon's test and the exact sign-flip test")
    table("Every comparison", tables.difference_rows(comparison, other_tests=other_tests))
    st.caption(plain(words.METHOD))


def _conditions(comparison: Comparison, measure: str) -> None:
    figure = heat_map_figure(comparison, measure)
    if comparison.runs:
        st.caption(f"Click a cell to open its {'graph' if comparison.subject == 'graphs' else 'dataset'}.")
        event = st.plotly_chart(
            figure, config=PLOTLY_CONFIG, key="compare.heat", on_select="rerun", selection_mode="points"
        )
        for point in event["selection"]["points"]:
            if (run_id := point["customdata"][0]) in comparison.runs:
                open_page_of(activity(run_id).info)
    else:
        chart(figure, "heat")
    table(f"Ranked by {measure_of(measure).label.lower()}", tables.condition_rows(comparison, measure), _share_labels())


def _exam(comparison: Comparison) -> None:
    for title, figure in exam_figures(comparison).items():
        chart(figure, title)
    shares = ("Balanced accuracy", "Always yes, or a coin", "True claims accepted", "Wrong claims rejected", "Share")
    for title, rows in exam_tables(comparison).items():
        table("By kind of question" if title == "Exam" else title, rows, (*shares, *_INTERVAL))
    with st.container(horizontal=True):
        for sitting in comparison.exams:
            label, address = plain(f"Every answer of {sitting.model}"), {"run": sitting.runs[0]}
            st.page_link(f"pages/{EXAM.page}.py", label=label, icon=":material/quiz:", query_params=address)


def _shape(comparison: Comparison) -> None:
    for pair in (_SHAPE[:2], _SHAPE[2:]):
        for column, key in zip(
            st.columns(2, gap="medium"), filter(comparison.measures.__contains__, pair), strict=False
        ):
            with column:
                st.subheader(measure_of(key).label, anchor=False)
                ranking(comparison, key, key)
                st.markdown(plain(words.outcome(comparison, key)))


def _share_labels() -> list[str]:
    return [measure.label for measure in compared_measures().values() if measure.scale == "share"]


def _breakdown(comparison: Comparison, breakdown: Breakdown) -> None:
    chart(details.breakdown_figure(comparison, breakdown), breakdown.key)
    shares = (breakdown.headings[2], "Chance", *_INTERVAL)
    table(breakdown.title, tables.breakdown_rows(comparison, breakdown), shares)


def _literature(comparison: Comparison) -> None:
    chart(details.period_figure(comparison), "periods")
    table("By period", tables.period_rows(comparison), ("Found together", "Not found", "Chance", *_INTERVAL))


def _consistency(comparison: Comparison) -> None:
    if comparison.runs:
        from medprobe.compare.consistency import with_consistency

        with st.spinner("Looking for the claims in simulated abstracts", show_time=True):
            comparison = with_consistency(comparison)
    if not comparison.consistency:
        st.info("There are no simulated abstracts yet. Have a model write some on the Literature page, or in a study.")
    chart(details.consistency_figure(comparison), "consistency")
    chart(details.consistency_summary_figure(comparison), "consistency.summary")
    table("Claims in simulated abstracts", tables.consistency_rows(comparison), ("Share", "Chance", *_INTERVAL))


def _ratings(comparison: Comparison) -> None:
    ratings = comparison.ratings
    if not ratings:
        st.info("Nobody has rated these graphs yet.")
        if others := list_ratings():
            label = f"Show the {counted(len(others), 'rating')} of other graphs"
            st.button(label, on_click=st.session_state.update, args=({"source": RATINGS},), icon=":material/star:")
        st.page_link("pages/review.py", label="Rate them blind, or import ratings", icon=":material/rate_review:")
        return
    st.markdown(f"**{plain(agreement_sentence(agreement(ratings)))}**")
    scales = [scale for scale in SCALES if scale in comparison.measures]
    if scales:
        scale = st.radio("Scale", scales, format_func=str.capitalize, horizontal=True, label_visibility="collapsed")
        chart(headline_figure(comparison, scale), "ratings")
        chart(details.ratings_figure(comparison, scale), "ratings.shape")
    table("By model", review_tables.agreement_rows(ratings))
    table("By graph", review_tables.rated_graph_rows(ratings))
    table("Against the shape of the graph", tables.correlation_rows(comparison))
    table("Arrows flagged as wrong", review_tables.flagged_rows(ratings))
    table("Every rating", review_tables.score_rows(ratings))


def _tables(comparison: Comparison) -> None:
    table("Claims by verdict", tables.verdict_rows(comparison))
    table("Mean, minimum, maximum and SD", tables.summary_rows(comparison))
    table(words.BACKDROP_TITLE, tables.backdrop_rows(comparison))
    table("Every result", tables.result_rows(comparison), _share_labels())
    table("Sources and method", tables.setup_rows(comparison))


_BY_MEASURE: dict[str, Callable[[Comparison, str], None]] = {
    "Overview": overview,
    "Differences": _differences,
    "Conditions": _conditions,
}
_OTHERS: dict[str, Callable[[Comparison], None]] = {
    "Exam": _exam,
    "Aids": aids_section,
    "Graphs": one_concept,
    "Shape": _shape,
    "Literature": _literature,
    "Consistency": _consistency,
    "Ratings": _ratings,
    "Tables": _tables,
}
