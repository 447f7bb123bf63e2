"""Checking claims made elsewhere: a pasted answer, or an uploaded file."""

import streamlit as st

from medprobe.claims import CAUSES, MAX_TERM_LENGTH
from medprobe.files import limits
from medprobe.parsing.folding import tidy
from medprobe.probes.prompts import prompt_set
from medprobe.readers.files import PASTED, read_claims, read_pasted
from medprobe.readers.reading import Reading
from medprobe.records import Checks
from medprobe.report.associations.words import PATIENT_WARNING, STORED_WARNING
from medprobe.runs import jobs
from medprobe.runs.verifying import open_reading
from pages.widgets.associations.state import show_new_dataset
from pages.widgets.explore.state import show_run
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.tasks import saved_upload

_FORMATS = (
    "CSV, TSV, Excel, JSON, GraphML, a Markdown table, or lines such as “smoking causes emphysema”. "
    "Columns: disease with drug, symptom or gene and process; cause and effect; or subject, relation and object. "
    "Ids go in columns such as disease_id."
)
_JUST_CHECKED = "paste.just_checked"
# The form is at the foot of Explore and its result at the head, and Streamlit keeps the scroll position.
_SCROLL_UP = "<script>/* %s */ document.querySelector('[data-testid=stMain]')?.scrollTo(0, 0)</script>"


def _author(key: str, label: str = "Which model wrote it? (optional)") -> str:
    return st.text_input(label, key=f"{key}.author", max_chars=100, placeholder="For the record, such as ChatGPT")


def _check(
    reading: Reading, source: str, author: str, checks: Checks, concept: str | None = None, single_prompt: bool = False
) -> None:
    """Start the checks, and open the run on the page that suits its claims."""
    run = open_reading(
        reading, source=source, checks=checks, model=author, concept=concept, single_prompt=single_prompt
    )
    run_id = jobs.start(run, None, session_keys())
    causal = sum(claim.relation == CAUSES for claim in reading.claims) * 2 > len(reading.claims)
    st.session_state[_JUST_CHECKED] = run_id if single_prompt else None
    # The chatbot test is on Explore and the other forms on Associations, so this means the page already open.
    if causal == single_prompt:
        (show_run if causal else show_new_dataset)(run_id)
        st.rerun()
    st.switch_page("pages/explore.py" if causal else "pages/associations.py", query_params={"run": run_id})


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
        author = _author("paste.chatbot", "Which chatbot was it? (optional)")
        submitted = st.form_submit_button("Check the reply", type="primary")
        st.caption("The result comes from a single prompt, so it does not compare with a graph probed link by link.")
        if submitted:
            with friendly_errors():
                _check(read_pasted(reply, concept), PASTED, author, Checks(), concept, single_prompt=True)


def paste_form(checks: Checks) -> None:
    """A box for claims in any of the text formats."""
    with st.form("paste.text", border=False):
        box, side = st.columns([2, 1])
        example = "asthma is treated with budesonide\ngout presents with joint pain\nsmoking -> emphysema"
        text = box.text_area("Claims", height=150, placeholder=example, help=plain(_FORMATS))
        with side:
            author = _author("paste.text")
            submitted = st.form_submit_button("Check the claims", type="primary")
        st.caption(STORED_WARNING)
        if submitted:
            with friendly_errors():
                _check(read_pasted(text), PASTED, author, checks)


def upload_form(checks: Checks) -> None:
    """An uploader for a file of claims."""
    box, side = st.columns([2, 1])
    with box:
        file = st.file_uploader("File of claims", max_upload_size=limits.MAX_CLAIM_FILE_BYTES // limits.MEGABYTE)
        st.caption(plain(f"{_FORMATS} {STORED_WARNING}"))
    with side:
        author = _author("paste.file")
        submitted = st.button("Check the file", type="primary", disabled=file is None)
    if submitted and file is not None:
        with friendly_errors():
            with st.spinner("Reading the file"):
                reading = read_claims(saved_upload(file), name=file.name)
            _check(reading, file.name, author, checks)
