"""The one-time indexing of the vocabularies, begun on the first visit and shown while it lasts."""

import streamlit as st

from medprobe.runs.indexing import index_vocabularies, is_indexed
from medprobe.runs.jobs import start_task, task_status
from pages.widgets.shared.safe_text import plain

_KEY = "index vocabularies"
_SHOWN = "indexing.shown"
_LABEL = "Getting the medical vocabularies ready; you can carry on meanwhile"


def indexing_status() -> None:
    with st.container(key="indexing"):
        status = task_status(_KEY)
        if _is_due() or (status and status.state == "running"):
            _progress()
        elif status and status.state == "failed":
            st.warning(plain(status.message), icon=":material/warning:")


def _is_due() -> bool:
    status = task_status(_KEY)
    if status and status.state != "interrupted":
        return False
    return not is_indexed()


@st.fragment(run_every=3)
def _progress() -> None:
    # Not the first time that the bar is drawn: the browser needs the processor for the first screen.
    if st.session_state.get(_SHOWN) and _is_due():
        start_task(_KEY, _LABEL, index_vocabularies)
    st.session_state[_SHOWN] = True
    status = task_status(_KEY)
    if status is None or status.state == "interrupted":
        st.progress(0.0, _LABEL)
    elif status.state == "running":
        share = min(1.0, status.done / status.total) if status.total else 0.0
        st.progress(share, plain(_LABEL if status.stage == _LABEL else f"{_LABEL}. {status.stage}"))
    elif status.state == "failed":
        st.warning(plain(status.message), icon=":material/warning:")
