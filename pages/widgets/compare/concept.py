"""One concept across models: side by side, merged, and over repeats."""

from dataclasses import replace

import streamlit as st

from medprobe.claims import CAUSES
from medprobe.compare.figures import overlap
from medprobe.compare.records import Comparison
from medprobe.display import style
from medprobe.records import Run
from medprobe.report.graph.merging import MergedGraph, merge_graphs
from medprobe.runs.store import load_run
from pages.widgets.compare.parts import chart, table
from pages.widgets.shared.safe_text import plain

_MOST_READABLE_EDGES = 120

Runs = dict[str, list[Run]]


def one_concept(comparison: Comparison) -> None:
    left, middle, right = st.columns([4, 4.5, 3.9], vertical_alignment="bottom")
    concept = left.selectbox("Condition", comparison.concepts, key="condition", bind="query-params")
    runs = {c.model: list(map(_causal, c.runs)) for c in comparison.cells if c.concept == concept and c.runs}
    views = ["Side by side", "Merged"] if len(runs) > 1 else []
    views += ["Repeats"] if any(len(own) > 1 for own in runs.values()) else []
    if not views:
        st.info("This condition has one graph. Run a second model, or a repeat, to have something to set beside it.")
        return
    view = middle.segmented_control("View", views, default=views[0], required=True, key="view", bind="query-params")
    every_edge = bool(comparison.logit_models) and right.toggle(
        "Show low-confidence edges too", key="faint", bind="query-params"
    )
    if view == "Side by side":
        merged = _side_by_side(comparison, runs, every_edge)
    elif view == "Merged":
        merged = merge_graphs(runs, every_edge=every_edge)
        st.markdown(plain(overlap.overlap_sentence(merged)))
        shared_only = st.toggle("Only edges that several models gave", value=len(merged.edges) > _MOST_READABLE_EDGES)
        chart(overlap.merged_figure(merged, comparison.models, shared_only=shared_only), "merged")
    else:
        model = st.selectbox("Model", [model for model, own in runs.items() if len(own) > 1])
        merged = merge_graphs({model: runs[model]}, every_edge=every_edge)
        st.markdown(plain(overlap.stability_sentence(merged, model)))
        chart(overlap.stability_figure(merged, model), "stability")
    hidden = f" Low-confidence edges hidden: {merged.hidden:,}; the measures count them all." if merged.hidden else ""
    st.caption(f"Arrows point from cause to effect. Synonyms are one concept; point at it to see them.{hidden}")
    table("Edges", overlap.edge_rows(merged))


def _causal(run_id: str) -> Run:
    """A pasted answer also holds treatments and denials, which an arrow from cause to effect would misstate."""
    run = load_run(run_id)
    claims = [claim for claim in run.claims if claim.relation == CAUSES]
    return run if len(claims) == len(run.claims) else replace(run, claims=claims, nodes=[])


def _side_by_side(comparison: Comparison, runs: Runs, every_edge: bool) -> MergedGraph:
    sentence, columns = st.empty(), st.columns(2)
    first = columns[0].selectbox(
        "Left", list(runs), len(runs) - 2, key="left", label_visibility="collapsed", bind="query-params"
    )
    others = [model for model in runs if model != first]
    second = columns[1].selectbox(
        "Right", others, len(others) - 1, key="right", label_visibility="collapsed", bind="query-params"
    )
    merged = merge_graphs({model: runs[model][:1] for model in (first, second)}, every_edge=every_edge)
    sentence.markdown(plain(overlap.overlap_sentence(merged)))
    for side, (column, model) in enumerate(zip(columns, (first, second), strict=True)):
        with column:
            chart(overlap.side_figure(merged, model, style.colour(comparison.models.index(model))), f"side.{side}")
            label = "Open the first repeat" if len(runs[model]) > 1 else "Open this graph"
            st.page_link(
                "pages/explore.py", label=label, icon=":material/hub:", query_params={"run": runs[model][0].info.id}
            )
    return merged
