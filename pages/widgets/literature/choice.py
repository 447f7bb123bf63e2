"""Which run the Literature page shows, and checking it again."""

import streamlit as st

from medprobe.checks.registry import COMENTION
from medprobe.literature.sources import NONE
from medprobe.probes.registry import probe_of
from medprobe.records import Run, RunInfo
from medprobe.runs import pipeline, store
from pages.widgets.checks.options import choose_checks
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.shown_run import loaded, run_label
from pages.widgets.shared.starting import check_again, coming_sources


def pick_run(runs: list[RunInfo]) -> Run | None:
    """The run in the URL, or else the newest that has literature results."""
    labels = {info.id: run_label(info) for info in runs if probe_of(info.request).gives_claims}
    asked = st.query_params.get("run")
    if asked and all(info.id != asked for info in runs):
        st.warning("The run in this link does not exist here, so another is shown.", icon=":material/link_off:")
    if not labels:
        return None
    checked = (info.id for info in runs if info.id in labels and "literature" in info.versions)
    choices = (asked, st.session_state.get("literature.shown"), *checked, *labels)
    st.session_state["literature.run"] = next(run_id for run_id in choices if run_id in labels)

    def show_chosen() -> None:
        st.query_params.from_dict({"run": st.session_state["literature.run"]})

    run_id = st.selectbox(
        "Run", list(labels), key="literature.run", format_func=labels.__getitem__, on_change=show_chosen
    )
    st.session_state["literature.shown"] = run_id
    return loaded(run_id)


def with_unfinished_check(run: Run) -> Run:
    """What a later check found before it failed or was stopped, if that is wanted in place of the run's result."""
    draft = store.load_draft(run.info.id)
    if draft is None or draft.info.state == "running" or not COMENTION.checked_report(draft):
        return run
    is_all_there_is = COMENTION.checked_report(run) is None
    label = "Show what the unfinished check found instead"
    return draft if st.toggle(label, is_all_there_is, key=f"literature.unfinished.{run.info.id}") else run


def check_form(run: Run) -> None:
    """Another source or other periods. The model is asked nothing."""
    key = f"literature.check.{run.info.id}"
    changes = choose_checks(key, pipeline.last_checks(run.info.id), COMENTION.options)
    st.caption("The model is asked nothing, and the earlier result is kept.")
    with friendly_errors():
        coming_sources(run.info, changes)
    unusable = st.session_state[f"{key}.literature"] == NONE or run.info.state == "running"
    if st.button("Check", key=f"{key}.start", type="primary", disabled=unusable):
        with friendly_errors():
            check_again(run, **changes)
