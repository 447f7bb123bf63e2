"""Which run the Literature page shows, and checking it again."""

import streamlit as st

from medprobe.literature.periods import DEFAULT_PERIODS
from medprobe.literature.sources import NONE, PUBMED
from medprobe.probes.registry import probe_of
from medprobe.records import Run, RunInfo
from medprobe.runs import pipeline
from pages.widgets.checks.comention import pick_literature
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.shown_run import loaded, run_label
from pages.widgets.shared.starting import check_again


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


def check_form(run: Run) -> None:
    """Another source or other periods. The model is asked nothing."""
    checks, key = pipeline.last_checks(run.info.id), f"literature.check.{run.info.id}"
    source = pick_literature(f"{key}.source", checks.literature)
    periods = st.text_input("Periods", checks.periods or DEFAULT_PERIODS, key=f"{key}.periods")
    with st.expander("Advanced"):
        literal = st.checkbox("Match terms as written, without synonyms", checks.literal, key=f"{key}.literal")
        baseline = st.checkbox(
            "Count shuffled pairs for the chance level",
            source != PUBMED,
            key=f"{key}.baseline.{source == PUBMED}",
            help="Twenty shuffles of a local corpus; one of live PubMed, where it doubles the time.",
        )
    copied = " The example is kept, and you get a copy." if run.info.recorded else " It replaces this run's counts."
    st.caption(f"The model is asked nothing.{copied}")
    if st.button("Check", key=f"{key}.start", type="primary", disabled=source == NONE or run.info.state == "running"):
        with friendly_errors():
            check_again(run, literature=source, periods=periods, literal=literal, baseline=baseline)
