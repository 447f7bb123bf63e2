"""Checking claims made elsewhere: a pasted answer, or an uploaded file."""

from collections.abc import Mapping

import streamlit as st

from medprobe.extraction.files.claims import PASTED, read_claims
from medprobe.extraction.reading import Reading
from medprobe.files import limits
from medprobe.records import Changes
from medprobe.report.associations.words import STORED_WARNING
from medprobe.report.graph.edges import mostly_causal
from medprobe.runs import jobs
from medprobe.runs.verifying import open_reading
from pages.widgets.associations.state import show_new_dataset
from pages.widgets.checks.pasting import Pasted, chosen_checks, paste_box
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.shown_run import open_page_of
from pages.widgets.shared.tasks import brief_upload

_FORMATS = (
    "CSV, TSV, Excel, JSON, GraphML, a Markdown table, or lines such as “smoking causes emphysema”. "
    "Columns: disease with drug, symptom or gene and process; cause and effect; or subject, relation and object. "
    "Ids go in columns such as disease_id."
)


def _check(reading: Reading, source: str, author: str, checks: Changes) -> None:
    run = open_reading(reading, source=source, checks=checks, model=author)
    run_id = jobs.start(run, None, session_keys())
    if run.info.request.answer:
        open_page_of(run.info)
    if mostly_causal(reading.claims):
        st.switch_page("pages/explore.py", query_params={"run": run_id})
    show_new_dataset(run_id)
    st.rerun()


def paste_form(checks: Mapping[str, object]) -> None:
    """A box for claims in any of the text formats."""

    def check(pasted: Pasted) -> None:
        _check(pasted.reading, PASTED, pasted.author, {**checks, **chosen_checks()})

    example = "asthma is treated with budesonide\ngout presents with joint pain\nsmoking -> emphysema"
    paste_box("associations", "Claims", "Check the claims", example, check)
    st.caption(plain(_FORMATS))


def upload_form(checks: Changes) -> None:
    """An uploader for a file of claims."""
    box, side = st.columns([2, 1])
    with box:
        file = st.file_uploader("File of claims", max_upload_size=limits.MAX_CLAIM_FILE_BYTES // limits.MEGABYTE)
        st.caption(plain(f"{_FORMATS} {STORED_WARNING}"))
    with side:
        author = st.text_input("Which model wrote it? (optional)", max_chars=100, placeholder="For the record")
        submitted = st.button("Check the file", type="primary", disabled=file is None)
    if submitted and file is not None:
        with friendly_errors():
            with st.spinner("Reading the file"), brief_upload(file) as path:
                reading = read_claims(path, name=file.name)
            _check(reading, file.name, author, checks)
