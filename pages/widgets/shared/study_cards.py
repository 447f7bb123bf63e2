"""The studies that were started, with their progress."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from medprobe.display.numbers import counted
from medprobe.records import RunInfo
from medprobe.runs.store import list_runs
from medprobe.studies import store, words
from medprobe.studies.file import MAX_REQUESTS
from medprobe.studies.records import StudyStatus
from medprobe.studies.results import comparable_runs
from medprobe.studies.running import continue_study
from pages.widgets.shared.compare_link import CHOSEN
from pages.widgets.shared.confirm import confirm
from pages.widgets.shared.model_picker import ask_for_keys
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys

_COMPARE = "pages/compare.py"
_STAGES_SHOWN = 3


def study_list() -> None:
    """Every study that was started, newest first."""
    if not (studies := store.list_studies()):
        st.info("No studies yet. A study asks several models about the same conditions.")
        st.page_link(_COMPARE, label="Start one on Compare", icon=":material/bar_chart:")
        return
    runs = {info.id: info for info in list_runs(recorded=False)}
    for status in studies:
        study_card(status, "list", runs)


def show_here(run_ids: list[str]) -> None:
    """On Compare itself a link is not enough, since its menu of results keeps its last choice."""
    st.session_state["source"] = CHOSEN
    st.query_params["runs"] = ",".join(run_ids)
    st.rerun()


def study_card(status: StudyStatus, place: str, runs: Mapping[str, RunInfo] | None = None) -> None:
    key = f"study.{place}.{status.id}"
    with st.container(border=True), friendly_errors():
        st.markdown(f"**{plain(status.study.name)}** · {words.STATES[status.state]}")
        st.caption(plain(f"{words.contents(status.study)} ({words.model_titles(status.study)}). {status.created[:10]}"))
        if status.state == "running":
            _running(status.id, key)
        else:
            _ended(status, key, place, runs)


@st.fragment(run_every=1)
def _running(study_id: str, key: str) -> None:
    with friendly_errors():
        status = store.study_status(study_id)
        if status.state != "running":
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            text = "Stopping …" if status.stopping else words.progress_sentence(status)
            st.progress(status.runs_done / len(status.study.items), plain(text))
            st.button("Stop", key=f"{key}.stop", on_click=store.stop_study, args=(study_id,), disabled=status.stopping)
        lines = [plain(stage) for stage in status.stages[:_STAGES_SHOWN]]
        if len(status.stages) > _STAGES_SHOWN:
            lines[-1] += f" … and {len(status.stages) - _STAGES_SHOWN} more at once"
        st.caption("  \n".join(lines))


def _ended(status: StudyStatus, key: str, place: str, runs: Mapping[str, RunInfo] | None) -> None:
    outcomes = store.outcomes(status, runs)
    unfinished = [outcome for outcome in outcomes if outcome.state != "done"]
    st.markdown(plain(words.progress_sentence(status, outcomes)))
    if unfinished:
        if status.state == "failed":
            st.error(plain(status.message), icon=":material/error:")
        elif message := words.INTERRUPTED if status.state == "interrupted" else status.message:
            st.warning(plain(message), icon=":material/pause_circle:")
        with st.expander(f"{counted(len(unfinished), 'run')} not done"):
            st.dataframe(words.outcome_rows(unfinished), hide_index=True)
    held_back = bool(unfinished) and ask_for_keys(status.study.models, key)
    cap, resume = status.study.max_requests, False
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if unfinished:
            if cap and status.requests >= cap:
                least = status.requests + 1
                most = max(least, MAX_REQUESTS)
                cap = st.number_input("New cap", least, most, None, key=f"{key}.cap.{least}", width=160)
                held_back = held_back or cap is None
            resume = st.button("Continue", key=f"{key}.continue", type="primary", disabled=held_back)
        for group, run_ids in comparable_runs(outcomes).items():
            label, icon = f"Compare the {group}", ":material/bar_chart:"
            if place == "list":
                st.page_link(_COMPARE, label=label, icon=icon, query_params={"runs": ",".join(run_ids)})
            elif st.button(label, key=f"{key}.{group}", icon=icon):
                show_here(run_ids)
        forget = partial(store.forget_study, status.id)
        confirm("Remove from list", f"{key}.forget", "Its runs are kept.", "Remove this study", forget)
    if resume:
        continue_study(status.id, session_keys(), max_requests=cap)
        st.rerun()
