"""The run that a page shows. It is named in the address, so that a link reopens the same view."""

from collections.abc import Mapping

import streamlit as st

from medprobe.files.folders import home
from medprobe.probes.registry import probe_of
from medprobe.records import Run, RunInfo
from medprobe.report.run_words import model_title, run_title
from medprobe.runs import store
from medprobe.runs.store import Activity


def change(**values: object) -> None:
    """Set parts of the view, as one step of the browser's history; None, False and "" clear one."""
    address = st.query_params.to_dict()
    for name, value in values.items():
        if value is None or value is False or value == "":
            address.pop(name, None)
        else:
            address[name] = "1" if value is True else str(value)
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)


def show_run(run_id: str) -> None:
    """Open another run, keeping only the choice of colours and of a model."""
    kept = {name: value for name, value in st.query_params.items() if name in ("colour", "model")}
    st.query_params.from_dict({"run": run_id, **kept})


def loaded(run_id: str) -> Run:
    """The run's present result, shared between reruns and sessions: read it, never change it."""
    return _load(_version(store.activity(run_id)), run_id)


def on_show(activity: Activity) -> Run:
    """The same, unless new results are arriving or the address names an earlier check."""
    run_id = activity.info.id
    if activity.draft and activity.draft.state == "running":
        return _load(_version(activity, activity.draft_revision), run_id, draft=True)
    return _load(_version(activity), run_id, chosen_check(run_id))


def chosen_check(run_id: str) -> int | None:
    asked = st.query_params.get("check")
    checks = store.finished_checks(run_id) if asked else []
    return next((check.number for check in checks if str(check.number) == asked and not check.shown), None)


def _version(activity: Activity, *more: int) -> str:
    return repr((home(), activity.info.created, activity.info.state, activity.revision, *more))


@st.cache_resource(max_entries=24, show_spinner=False)
def _load(version: str, run_id: str, check: int | None = None, draft: bool = False) -> Run:
    return (store.load_draft(run_id) if draft else None) or store.load_run(run_id, check)


def run_label(info: RunInfo) -> str:
    when = "recorded example" if info.recorded else info.created[:16].replace("T", " ") + " UTC"
    when = "recorded example, checked again" if info.copy_of else when
    repeat = f", repeat {info.request.repeat}" if info.request.repeat > 1 else ""
    return f"{run_title(info.request)} · {model_title(info.request.model)}{repeat} · {when}"


def run_menu(label: str, key: str, run_ids: Mapping[str, str], placeholder: str) -> str | None:
    """A menu that empties itself. Gives the run that was just picked, if any."""
    state = st.session_state
    st.selectbox(
        label,
        run_ids,
        index=None,
        key=key,
        placeholder=placeholder,
        label_visibility="collapsed",
        on_change=lambda: state.update({f"{key}.picked": run_ids.get(state[key]), key: None}),
    )
    picked: str | None = state.pop(f"{key}.picked", None)
    return picked


def open_page_of(info: RunInfo) -> None:
    """Leave for the page that shows this kind of run."""
    page = "answer" if info.request.answer else probe_of(info.request).page
    st.switch_page(f"pages/{page}.py", query_params={"run": info.id})
