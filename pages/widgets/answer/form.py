"""The box for an answer, and the way from a text to its run."""

import streamlit as st

from medprobe.checks.base import NONE
from medprobe.claims import MAX_TERM_LENGTH
from medprobe.extraction.files.claims import PASTED, read_answer
from medprobe.extraction.reading import Reading
from medprobe.files.limits import MAX_ANSWER_CHARACTERS
from medprobe.models.registry import known_models
from medprobe.records import Checks
from medprobe.report.answer.words import PATIENT_WARNING
from medprobe.runs import jobs
from medprobe.runs.answers import helper_for
from medprobe.runs.verifying import open_reading
from medprobe.vocabulary.lookup import is_ready
from pages.widgets.shared.model_picker import model_label, model_notes
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.shown_run import show_run

_EXTRACTOR = "answer.extractor"


def answer_form() -> None:
    box, side = st.columns([5, 1], vertical_alignment="bottom")
    text = box.text_area(
        "A chatbot's answer",
        key="answer.text",
        height=96,
        label_visibility="collapsed",
        placeholder=f"Paste any chatbot's answer here, as it was written (up to {MAX_ANSWER_CHARACTERS:,} characters)",
    )
    with side:
        submitted = st.button("Check the answer", type="primary", width="stretch")
        with st.popover("Options", width="stretch"):
            concept, author = _options()
    st.caption(f":material/privacy_tip: {PATIENT_WARNING}")
    if submitted:
        with friendly_errors():
            check_text(text, concept, author)


def _options() -> tuple[str, str]:
    # The box empties with each check, so that one answer's concept never passes to the next.
    key = f"answer.concept.{st.query_params.get('run')}"
    concept = st.text_input("What is it about?", key=key, max_chars=MAX_TERM_LENGTH, placeholder="Taken from the text")
    author = st.text_input("Which chatbot wrote it?", max_chars=100, placeholder="For the record")
    hosted = [name for name in known_models() if not name.startswith("local:")]
    extractor = st.selectbox(
        "Who finds the claims?",
        [None, *hosted],
        key=_EXTRACTOR,
        format_func=lambda name: model_label(name) if name else "medprobe's rules; nothing is sent anywhere",
        placeholder="medprobe's rules; nothing is sent anywhere",
        help="A chat model that you added in Settings can do it instead. The whole text is then sent to it.",
    )
    if extractor:
        model_notes(extractor, _EXTRACTOR)
    return concept, author


def check_text(
    text: str, concept: str | None, author: str | None, source: str = PASTED, revises: str | None = None
) -> None:
    waiting = (
        "Reading the answer" if is_ready() else "Getting the medical vocabularies ready, which is needed only once"
    )
    with st.spinner(waiting, show_time=True):
        helper = helper_for(st.session_state.get(_EXTRACTOR), keys=session_keys())
        reading = read_answer(text, concept or None, helper)
    check_reading(reading, author, source, revises)


def check_reading(reading: Reading, author: str | None, source: str, revises: str | None = None) -> None:
    # Paths through a reference graph decide no verdict, and this page does not show them.
    run = open_reading(
        reading, source=source, checks=Checks(reference=NONE), model=author, keep_text=True, revises=revises
    )
    show_run(jobs.start(run, None, session_keys()))
    jobs.wait_briefly(run.info.id)
    st.rerun()
