"""Choosing a concept, a model and a size, and starting the run. A typed concept opens the sources' map at once."""

from functools import partial

import streamlit as st

from medprobe.probes.graph.run import most_nodes
from medprobe.probes.registry import GRAPH
from medprobe.records import SIZES, Request
from medprobe.runs.requests import with_aid
from pages.widgets.checks.options import advanced
from pages.widgets.explore.quiz import concept_in_view, quiz_button, start_quiz
from pages.widgets.explore.recorded import recorded_menu
from pages.widgets.explore.state import ANSWERED, CONCEPT, show_map
from pages.widgets.shared.aid_picker import aid_field, chosen_aid
from pages.widgets.shared.model_picker import chosen_family, family_field, model_notes, pick_model
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.starting import estimate_line, is_whole_name, pick_concept, start

_REFINE = "explore.refine.kept"


@st.fragment
def run_form() -> None:
    with st.container(gap=None):
        _form()


def _form() -> None:
    concept_box, model_box, size_box, button, recorded = st.columns([2.6, 2.85, 2.7, 1.4, 2.45], gap="xsmall")
    with concept_box:
        concept = pick_concept("Concept", CONCEPT, "Type a condition or drug", labelled=False, drugs=True)
    with model_box:
        name = pick_model("explore.model", notes=False, labelled=False)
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
            label_visibility="collapsed",
        )
    draw = button.button("Draw graph", type="primary", width="stretch")
    with recorded:
        recorded_menu(name)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        notes = st.container(horizontal=True, key="notes")
        quiz = bool(shown := concept_in_view()) and quiz_button()
        checks = advanced("explore", _own_options)
    refine = st.session_state.get(_REFINE, True)
    request = Request("graph", name, concept, *SIZES[size], refine, prompt_family=chosen_family("explore"))
    aided = partial(with_aid, request, chosen_aid("explore"), checks.get("literature"))
    with notes, friendly_errors():
        estimate_line(aided(), f"Up to {most_nodes(*SIZES[size])} concepts. ")
        model_notes(name, "explore.model")
    is_new = concept != st.session_state.get(ANSWERED)
    st.session_state[ANSWERED] = concept
    if draw:
        with friendly_errors():
            start(aided(), checks)
    elif quiz and shown:
        with friendly_errors():
            start_quiz(name, shown)
    elif is_new and concept and is_whole_name(concept):
        show_map(concept)
        st.rerun()


def _own_options() -> None:
    family_field("explore")
    aid_field("explore", GRAPH.aids)
    st.session_state[_REFINE] = st.checkbox(
        "Ask about every pair of concepts",
        st.session_state.get(_REFINE, True),
        key="explore.refine",
        help="The method's refinement step. It takes most of the questions.",
    )
