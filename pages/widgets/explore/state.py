"""What Explore is showing. It lives in the URL, so that a link reopens the same view."""

from dataclasses import dataclass
from typing import get_args

import streamlit as st

from medprobe.files.folders import home
from medprobe.records import Run
from medprobe.report.graph.styles import Colouring
from medprobe.runs import store
from medprobe.runs.store import Activity

_LAST_VIEW = "explore.last_view"


@dataclass(frozen=True, slots=True)
class View:
    node: str | None
    edge: tuple[str, str] | None
    colouring: Colouring
    hidden: frozenset[str]
    threshold: float | None
    focus: bool
    listed_only: bool


def current_view() -> View:
    params = st.query_params
    st.session_state[_LAST_VIEW] = params.to_dict()
    try:
        threshold = min(1.0, max(0.5, float(params["confidence"])))
    except (KeyError, ValueError):
        threshold = None
    return View(
        node=params.get("node"),
        edge=(params["cause"], params["effect"]) if "cause" in params and "effect" in params else None,
        colouring=next((name for name in get_args(Colouring) if name == params.get("colour")), "literature"),
        hidden=frozenset(params.get("hide", "").split(",")) - {""},
        threshold=threshold,
        focus="focus" in params,
        listed_only="listed" in params,
    )


def change(**values: object) -> None:
    """Set parts of the view; None, False and "" clear one."""
    for name, value in values.items():
        if value is None or value is False or value == "":
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = "1" if value is True else str(value)


def select_node(name: str | None) -> None:
    change(node=name, cause=None, effect=None)


def select_edge(cause: str, effect: str) -> None:
    change(cause=cause, effect=effect)


def show_run(run_id: str) -> None:
    """Open another run, keeping only the choice of colours."""
    colouring = st.query_params.get("colour")
    st.query_params.from_dict({"run": run_id})
    change(colour=colouring)


def run_to_show() -> str | None:
    """The URL's run; else the one that this session last saw; else the first recorded example."""
    if "run" not in st.query_params:
        last = st.session_state.get(_LAST_VIEW, {})
        infos = store.list_runs(recorded=None if "run" in last or "concept" in st.query_params else True)
        graphs = [info for info in infos if info.request.kind == "graph"]
        concept = st.query_params.get("concept", "").casefold()
        if named := [info.id for info in graphs if (info.request.concept or "").casefold() == concept]:
            change(run=named[0])
        elif any(info.id == last.get("run") for info in infos):
            st.query_params.update({key: value for key, value in last.items() if key != "concept"})
        elif recorded := [info.id for info in graphs if info.recorded]:
            change(run=recorded[0])
    return st.query_params.get("run")


def loaded(activity: Activity) -> Run:
    """The run at this revision, shared between reruns and sessions: read it, never change it."""
    return _load(str(home()), activity.info.id, activity.info.created, activity.revision)


@st.cache_resource(max_entries=16, show_spinner=False)
def _load(folder: str, run_id: str, created: str, revision: int) -> Run:
    return store.load_run(run_id)
