"""Checking the causes and effects that any chat window gives."""

import streamlit as st

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.extraction.files.claims import PASTED
from medprobe.extraction.reading import Reading
from medprobe.parsing.folding import fold, tidy
from medprobe.probes.prompts import prompt_set
from medprobe.records import Checks
from medprobe.report.graph.edges import mostly_causal
from medprobe.runs import jobs
from medprobe.runs.verifying import open_reading
from pages.widgets.checks.pasting import chosen_checks, paste_box
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import session_keys
from pages.widgets.shared.shown_run import open_page_of, show_run

_JUST_CHECKED = "paste.just_checked"
# The form is at the foot of Explore and its result at the head, and Streamlit keeps the scroll position.
_SCROLL_UP = "<script>/* %s */ document.querySelector('[data-testid=stMain]')?.scrollTo(0, 0)</script>"


def chatbot_test(concept: str) -> None:
    """A prompt to copy into any chat window, and a box for the reply."""
    concept = tidy(concept)[:MAX_TERM_LENGTH]
    if run_id := st.session_state.pop(_JUST_CHECKED, None):
        st.html(_SCROLL_UP % run_id, unsafe_allow_javascript=True)
    st.markdown(f"**1. Copy this prompt about {plain(concept)} into a new chat**")
    st.code(prompt_set("chat").text("chatbot", {"concept": concept}), language=None, wrap_lines=True)
    st.caption("The copy button is at its top right. For another concept, change the Concept box above.")
    st.markdown("**2. Paste the chatbot's reply**")
    # The Concept box may still hold the last run's, so the reply itself says what it is about.
    paste_box(
        "explore.reply",
        "Paste the chatbot's reply",
        "Check the reply",
        "smoking -> emphysema",
        lambda pasted: _check(pasted.reading, pasted.author, concept),
        height=150,
    )
    st.caption("The result comes from a single prompt, so it does not compare with a graph probed link by link.")


def _check(reading: Reading, author: str, concept: str) -> None:
    is_named = any(fold(term.text) == fold(concept) for claim in reading.claims for _, term in claim.ends)
    root = concept if is_named else None
    run = open_reading(
        reading, source=PASTED, checks=Checks().changed(chosen_checks()), model=author, concept=root, single_prompt=True
    )
    run_id = jobs.start(run, None, session_keys())
    if run.info.request.answer:
        open_page_of(run.info)
    if not mostly_causal(reading.claims):
        st.switch_page("pages/associations.py", query_params={"run": run_id})
    st.session_state[_JUST_CHECKED] = run_id
    show_run(run_id)
    st.rerun()
