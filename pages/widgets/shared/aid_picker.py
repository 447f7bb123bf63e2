"""Choosing what a model is given to help it."""

from collections.abc import Sequence

import streamlit as st

from medprobe.probes.aids import GRAPH, PLAIN, SOURCES, TERMS

AID_LABELS = {PLAIN: "None", TERMS: "Ontology terms", SOURCES: "Facts from sources", GRAPH: "Its own graph"}
AID_HELP = (
    "What stands before each question: candidate terms with their ids; the atlas's facts and sentences from your "
    "corpus; or a quick graph that the model draws first. An aided run is never pooled with plain ones."
)


def aid_field(page: str, aids: Sequence[str]) -> None:
    """The choice outlasts the field, which in a form's Advanced menu exists only while that is open."""
    choices = [PLAIN, *aids]
    st.session_state[f"{page}.aid.kept"] = st.selectbox(
        "Aid", choices, choices.index(chosen_aid(page)), AID_LABELS.__getitem__, key=f"{page}.aid", help=AID_HELP
    )


def chosen_aid(page: str) -> str:
    return str(st.session_state.get(f"{page}.aid.kept", PLAIN))
