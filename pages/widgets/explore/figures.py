"""A graph's figures."""

import streamlit as st

from medprobe.compare.comparison import reads_logits
from medprobe.probes.registry import GRAPH
from medprobe.records import Run
from pages.widgets.checks.results import figure_metrics
from pages.widgets.shared.safe_text import plain

_NOT_COMPARABLE = (
    " A small model's density and reciprocity largely reflect the wording, so they do not compare with a chat model's."
)


def figures(run: Run) -> None:
    """Each counts every edge, whatever the filters hide."""
    if not run.info.summary:
        return
    star = "*" if reads_logits(run.info) else ""
    labels = {"nodes": "Nodes", "edges": "Edges", "density": f"Density{star}", "reciprocity": f"Reciprocity{star}"}
    labels |= {"cycles": "Cycles", "term_accuracy": "Terms verified", "coverage": "Edges in the literature"}
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        figure_metrics(run, labels | ({"unanswered": "Unanswered"} if GRAPH.made(run.info) else {}))


def small_model_note(run: Run) -> None:
    if run.answers and reads_logits(run.info):
        st.caption(plain(f"* {_NOT_COMPARABLE}"))
