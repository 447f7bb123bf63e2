"""Choosing a concept, a model and a size, and starting the run."""

import streamlit as st

from medprobe.probes.graph.run import most_nodes
from medprobe.records import SIZES, Request
from pages.widgets.checks.options import advanced
from pages.widgets.shared.model_picker import model_notes, pick_model
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.starting import estimate_line, pick_concept, start

CONCEPT = "explore.concept"
_REFINE = "explore.refine.kept"


@st.fragment
def run_form() -> None:
    with st.container(gap=None):
        _form()


def _form() -> None:
    concept_box, model_box, size_box, button = st.columns([3, 3, 2.6, 1.5], vertical_alignment="bottom")
    with concept_box:
        if (linked := st.query_params.pop("concept", None)) is not None:
            st.session_state[CONCEPT] = linked
        concept = pick_concept("Concept", CONCEPT, "Type any concept, such as Asthma")
    with model_box:
        name = pick_model("explore.model", notes=False)
    local = name.startswith("local:")
    with size_box:
        size = st.segmented_control(
            "Size",
            list(SIZES),
            default="quick" if local else "medium",
            required=True,
            format_func=str.title,
            key=f"explore.size.{local}",
            persist_state="session",
            width="stretch",
            help=" ".join(f"{size.title()}: up to {most_nodes(*shape)} concepts." for size, shape in SIZES.items()),
        )
    draw = button.button("Draw graph", type="primary", width="stretch")
    with st.container(horizontal=True, vertical_alignment="center"):
        notes = st.container(horizontal=True, gap="xsmall")
        checks = advanced("explore", _refinement)
    request = Request("graph", name, concept, *SIZES[size], st.session_state.get(_REFINE, True))
    with notes, friendly_errors():
        estimate_line(request)
        model_notes(name, "explore.model")
    if draw:
        with friendly_errors():
            start(request, checks)


def _refinement() -> None:
    st.session_state[_REFINE] = st.checkbox(
        "Ask about every pair of concepts",
        st.session_state.get(_REFINE, True),
        key="explore.refine",
        help="The method's refinement step. It takes most of the questions.",
    )
