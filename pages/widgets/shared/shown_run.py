"""The run that a page shows. It is named in the address, so that a link reopens the same view."""

import streamlit as st

from medprobe.files.folders import home
from medprobe.probes.registry import probe_of
from medprobe.records import Run, RunInfo
from medprobe.report.run_words import model_title, run_title
from medprobe.runs import store


def change(**values: object) -> None:
    """Set parts of the view; None, False and "" clear one."""
    for name, value in values.items():
        if value is None or value is False or value == "":
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = "1" if value is True else str(value)


def show_run(run_id: str) -> None:
    """Open another run, keeping only the choice of colours."""
    colouring = st.query_params.get("colour")
    st.query_params.from_dict({"run": run_id})
    change(colour=colouring)


def loaded(run_id: str) -> Run:
    """The run as it now stands, shared between reruns and sessions: read it, never change it."""
    activity = store.activity(run_id)
    return _load(str(home()), run_id, activity.info.created, activity.revision, activity.info.state)


@st.cache_resource(max_entries=24, show_spinner=False)
def _load(folder: str, run_id: str, created: str, revision: int, state: str) -> Run:
    return store.load_run(run_id)


def run_label(info: RunInfo) -> str:
    when = "recorded example" if info.recorded else info.created[:16].replace("T", " ") + " UTC"
    repeat = f", repeat {info.request.repeat}" if info.request.repeat > 1 else ""
    return f"{run_title(info.request)} · {model_title(info.request.model)}{repeat} · {when}"


def open_page_of(info: RunInfo) -> None:
    """Leave for the page that shows this kind of run."""
    st.switch_page(f"pages/{probe_of(info.request).page}.py", query_params={"run": info.id})
