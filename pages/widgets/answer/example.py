"""The invented answer that the page opens on. It is checked here and now, like any other."""

from pathlib import Path

import streamlit as st

from medprobe.extraction.files.claims import read_answer
from medprobe.records import Run
from medprobe.runs.answers import preview
from medprobe.vocabulary.lookup import is_ready
from pages.widgets.answer.view import show_answer

SOURCE = "an invented example with planted errors"
TEXT = Path(__file__).with_name("example.md").read_text(encoding="utf-8")


@st.cache_resource(ttl=60, show_spinner=False)
def _checked() -> Run:
    return preview(read_answer(TEXT), SOURCE)


def show_example() -> None:
    st.markdown(
        ":blue-badge[:material/science: An invented example] No chatbot wrote it, and errors were planted in it."
    )
    waiting = (
        "Checking the example" if is_ready() else "Getting the medical vocabularies ready, which is needed only once"
    )
    with st.spinner(waiting, show_time=True):
        run = _checked()
    show_answer(run)
