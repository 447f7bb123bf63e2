"""What a run is doing, with the buttons that stop and continue it."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from medprobe.errors import InputError
from medprobe.probes.registry import probe_of
from medprobe.records import RunInfo
from medprobe.runs import jobs, store
from medprobe.runs.store import Activity
from pages.widgets.shared.model_picker import ask_for_keys
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys

POLL_SECONDS = 1.0
_ENDINGS = {
    "stopped": "This run was stopped, so its results are incomplete.",
    "interrupted": "This run was interrupted, so its results are incomplete. Nothing that was answered is lost.",
}


def run_status(info: RunInfo) -> None:
    """Progress while the run goes on; the page reruns when it ends."""
    follow(info, show_activity)


def follow(info: RunInfo, show: Callable[[Activity], None]) -> None:
    """Call `show` in a fragment, again and again while the run goes on.

    Read `info` before anything else of the run that the page shows, so that an end in between draws the page again.
    """
    run_id, was_running = info.id, info.state == "running"

    @st.fragment(run_every=POLL_SECONDS if was_running else None)
    def watch() -> None:
        with friendly_errors():
            activity = store.activity(run_id)
            if (activity.info.state == "running") != was_running:
                st.rerun()
            show(activity)

    watch()


def show_activity(activity: Activity) -> None:
    """The progress of the run or of its new check, or how it ended if it did not finish."""
    info = activity.draft if activity.draft and activity.info.state != "running" else activity.info
    if info.state == "done":
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if info.state == "running":
            share = min(1.0, activity.done / activity.total) if activity.total else 0.0
            amount = f" ({activity.done:,} of {activity.total:,})" if activity.total else " …"
            stage = "Stopping …" if activity.stopping else activity.stage + amount
            st.progress(share, plain(stage))
            st.button(
                "Stop", key=f"stop.{info.id}", on_click=jobs.stop_run, args=(info.id,), disabled=activity.stopping
            )
            return
        if info is activity.draft:
            ending = f"The new check did not finish, so the earlier result stays on show. {info.message or ''}"
            st.warning(plain(ending), icon=":material/pause_circle:")
            st.button("Discard", key=f"discard.{info.id}", on_click=store.discard_draft, args=(info.id,))
        elif info.state == "failed":
            st.error(plain(info.message), icon=":material/error:")
        else:
            st.warning(plain(f"{_ENDINGS[info.state]} {info.message or ''}"), icon=":material/pause_circle:")
        resume = st.button("Continue", key=f"continue.{info.id}", type="primary")
    if probe_of(info.request).asks_model and not info.is_finished and info is not activity.draft:
        if store.was_asked_elsewhere(info.id):
            st.caption(plain(f"This run was made elsewhere. Continuing it asks {info.request.model}."))
        with suppress(InputError):  # pressing Continue says what is wrong with the model
            ask_for_keys([info.request.model or ""], f"continue.{info.id}", info.message or "")
    if resume:
        with friendly_errors():
            jobs.continue_run(info.id, session_keys())
            st.rerun()
