"""Starting a study, and following those that were started."""

from collections.abc import Mapping

import streamlit as st

from medprobe.errors import MedprobeError
from medprobe.models.registry import open_model
from medprobe.models.remote.model import RemoteModel
from medprobe.progress import Progress
from medprobe.records import RunInfo
from medprobe.report.numbers import counted
from medprobe.runs.store import list_runs
from medprobe.runs.tasks import task_status
from medprobe.studies import store, words
from medprobe.studies.file import MAX_REQUESTS
from medprobe.studies.pilot import pilot_items, run_pilot
from medprobe.studies.plan import plan_study
from medprobe.studies.records import Study, StudyStatus
from medprobe.studies.results import comparable_runs
from medprobe.studies.running import continue_study, start_study
from pages.widgets.compare.study_choices import choose_study
from pages.widgets.shared.model_picker import key_input
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.tasks import task_button

_COMPARE = "pages/compare.py"
_STARTED = "study.started"
_STAGES_SHOWN = 3


def study_form() -> None:
    """The fields, what the study will take, and Start. When it is done, its comparison opens."""
    with friendly_errors():
        if study := choose_study():
            _offer(study)
    # Last, so that progress appears where Start was.
    with friendly_errors():
        _follow_started()


def study_list() -> None:
    """Every study that was started, newest first."""
    if not (studies := store.list_studies()):
        st.info("No studies yet. A study asks several models about the same conditions.")
        st.page_link(_COMPARE, label="Start one on Compare", icon=":material/bar_chart:")
        return
    runs = {info.id: info for info in list_runs(recorded=False)}
    for status in studies:
        _card(status, "list", runs)


def _follow_started() -> None:
    """This session's study, or else any that is running, which a reloaded page would otherwise hide."""
    for status in store.list_studies():
        own = status.id == st.session_state.get(_STARTED)
        if own and status.state == "done":
            del st.session_state[_STARTED]
            if groups := comparable_runs(store.outcomes(status)):
                _show_here(next(iter(groups.values())))
        if own or status.state == "running":
            _card(status, "form")


def _show_here(run_ids: list[str]) -> None:
    """On Compare itself a link is not enough, since its menu of results keeps its last choice."""
    st.session_state["source"] = "Chosen runs"
    st.query_params["runs"] = ",".join(run_ids)
    st.rerun()


def _offer(study: Study) -> None:
    keys, study_id = dict(session_keys()), store.id_of(study)
    if any(status.id == study_id and status.state == "running" for status in store.list_studies()):
        return
    if departures := words.departures(study):
        st.markdown(f"**Departures from** {plain(study.paper or 'the paper')}")
        st.markdown("\n".join(f"- {plain(line)}" for line in departures))
    plan = plan_study(study, keys)
    st.table([{k: plain(cell) for k, cell in row.items()} for row in words.plan_rows(study, plan)], hide_index=True)
    st.markdown(plain(f"{words.contents(study)}. {words.plan_sentence(study, plan)}"))
    st.caption(plain(" ".join([*words.destinations(study), *words.plan_notes(study, plan)])))
    waits_for_key = _ask_for_keys(study, "form")

    def pilot(progress: Progress) -> str:
        if problems := run_pilot(study, progress, keys):
            raise MedprobeError(" ".join(f"{model}: {problem}" for model, problem in problems.items()))
        return "The figures now rest on the pilot, whose replies the study will use."

    task = f"study.pilot.{study_id}"
    last = task_status(task)
    piloting = last is not None and last.state == "running"
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.button(
            "Start study", type="primary", disabled=waits_for_key or piloting, icon=":material/play_arrow:"
        )
        task_button(
            "Measure with a short pilot",
            task,
            pilot,
            disabled=waits_for_key or not pilot_items(study),
            help="Asks each model the study's first few questions, for its tokens, time and cost. No reply is wasted.",
        )
    if start:
        st.session_state[_STARTED] = start_study(study, keys)
        st.rerun()


def _ask_for_keys(study: Study, place: str) -> bool:
    """A field for each server that needs a key and has none, and whether there is such a server."""
    models = [open_model(name, keys=session_keys()) for name in study.models]
    lacking = dict.fromkeys(model.endpoint for model in models if isinstance(model, RemoteModel) and model.lacks_key)
    for address in lacking:
        key_input(address, f"study.key.{place}.{address}", plain(f"API key for {address}"))
    return bool(lacking)


def _card(status: StudyStatus, place: str, runs: Mapping[str, RunInfo] | None = None) -> None:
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
            text = "Stopping …" if status.stopping else words.progress_sentence(status, status.runs_done)
            st.progress(status.runs_done / len(status.study.items), plain(text))
            st.button("Stop", key=f"{key}.stop", on_click=store.stop_study, args=(study_id,), disabled=status.stopping)
        lines = [plain(stage) for stage in status.stages[:_STAGES_SHOWN]]
        if len(status.stages) > _STAGES_SHOWN:
            lines[-1] += f" … and {len(status.stages) - _STAGES_SHOWN} more at once"
        st.caption("  \n".join(lines))


def _ended(status: StudyStatus, key: str, place: str, runs: Mapping[str, RunInfo] | None) -> None:
    outcomes = store.outcomes(status, runs)
    unfinished = [outcome for outcome in outcomes if outcome.state != "done"]
    st.markdown(plain(words.progress_sentence(status, len(outcomes) - len(unfinished))))
    if unfinished:
        if status.state == "failed":
            st.error(plain(status.message), icon=":material/error:")
        elif message := words.INTERRUPTED if status.state == "interrupted" else status.message:
            st.warning(plain(message), icon=":material/pause_circle:")
        with st.expander(f"{counted(len(unfinished), 'run')} not done"):
            st.dataframe(words.outcome_rows(unfinished), hide_index=True)
    held_back = bool(unfinished) and _ask_for_keys(status.study, key)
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
                _show_here(run_ids)
        st.button(
            "Remove from list",
            key=f"{key}.forget",
            type="tertiary",
            on_click=store.forget_study,
            args=(status.id,),
            help="Its runs are kept.",
        )
    if resume:
        continue_study(status.id, session_keys(), max_requests=cap)
        st.rerun()
