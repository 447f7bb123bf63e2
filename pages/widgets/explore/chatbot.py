"""Checking the causes and effects that any chat window gives."""

import streamlit as st

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.extraction.files.claims import PASTED, read_pasted
from medprobe.extraction.reading import Reading
from medprobe.parsing.folding import fold, tidy
from medprobe.probes.prompts import prompt_set
from medprobe.records import Checks
from medprobe.report.associations.words import PATIENT_WARNING
from medprobe.report.graph.edges import mostly_causal
from medprobe.runs import jobs
from medprobe.runs.verifying import open_reading
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.shown_run import open_page_of, show_run

_JUST_CHECKED = "paste.just_checked"
# The form is at the foot of Explore and its result at the head, and Streamlit keeps the scroll position.
_SCROLL_UP = "<script>/* %s */ document.querySelector('[data-testid=stMain]')?.scrollTo(0, 0)</script>"


def chatbot_test(concept: str) -> None:
    """A prompt to copy into any chat window, and a box for the reply."""
    concept = tidy(concept)[:MAX_TERM_LENGTH]
    if run_id := st.session_state.pop(_JUST_CHECKED, None):
        st.html(_SCROLL_UP % run_id, unsafe_allow_javascript=True)
    st.warning(PATIENT_WARNING, icon=":material/privacy_tip:")
    ask, answer = st.columns(2, gap="medium")
    with ask:
        st.markdown(f"**1. Copy this prompt about {plain(concept)} into a new chat**")
        st.code(prompt_set("chat").text("chatbot", {"concept": concept}), language=None, wrap_lines=True)
        st.caption("The copy button is at its top right. For another concept, change the Concept box above.")
    with answer, st.form("paste.chatbot", border=False):
        reply = st.text_area("**2. Paste the chatbot's reply**", height=210, placeholder="smoking -> emphysema")
        author = st.text_input("Which chatbot was it? (optional)", max_chars=100, placeholder="Such as ChatGPT")
        submitted = st.form_submit_button("Check the reply", type="primary")
        st.caption("The result comes from a single prompt, so it does not compare with a graph probed link by link.")
        if submitted:
            with friendly_errors():
                # The Concept box may still hold the last run's, so the reply itself says what it is about.
                _check(read_pasted(reply), author, concept)


def _check(reading: Reading, author: str, concept: str) -> None:
    is_named = any(fold(term.text) == fold(concept) for claim in reading.claims for _, term in claim.ends)
    root = concept if is_named else None
    run = open_reading(reading, source=PASTED, checks=Checks(), model=author, concept=root, single_prompt=True)
    run_id = jobs.start(run, None, session_keys())
    if run.info.request.answer:
        open_page_of(run.info)
    if not mostly_causal(reading.claims):
        st.switch_page("pages/associations.py", query_params={"run": run_id})
    st.session_state[_JUST_CHECKED] = run_id
    show_run(run_id)
    st.rerun()
