"""Literature: how much of a run is in the papers, period by period and claim by claim."""

import streamlit as st

from medprobe.checks.comention import words
from medprobe.checks.registry import COMENTION
from medprobe.probes.registry import ABSTRACTS
from medprobe.runs import store
from pages.widgets.checks.comention import DISCLAIMER
from pages.widgets.literature.choice import check_form, pick_run, with_unfinished_check
from pages.widgets.literature.claims import claims_section
from pages.widgets.literature.consistency import consistency_section
from pages.widgets.literature.periods import by_period, headline
from pages.widgets.shared.run_status import run_status
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, setup_page

SECTIONS = ["By period", "Claims", "Consistency"]

setup_page("Literature")
runs = store.list_runs()
choice, action = st.columns([4, 1], vertical_alignment="bottom")
with choice:
    run = pick_run(runs)
status = st.container()
run = run and with_unfinished_check(run)
report = COMENTION.checked_report(run) if run else None
if run is None:
    st.info("There is no run yet. Draw a graph on Explore, or generate or check claims on Associations.")
else:
    with status:
        run_status(next(info for info in runs if info.id == run.info.id))
    if report:
        with action.popover("Check again", icon=":material/refresh:", width="stretch"):
            check_form(run)
        matching = " Terms were matched as written, without synonyms." if report["literal"] else ""
        notice = f" {DISCLAIMER}." if report["kind"] == "pubmed" else ""
        st.caption(plain(f"Source: {words.source_title(report)}.{matching}") + notice)
    stored = COMENTION.report_of(run)
    for warning in stored.get("warnings", []) if stored else []:
        st.warning(plain(warning), icon=":material/warning:")
    if report:
        headline(report)
    elif run.info.state != "running":
        with st.container(border=True):
            st.markdown("**This run has not been checked against the literature.**")
            check_form(run)

opened_abstracts = any(info.id == st.query_params.get("run") for info in ABSTRACTS.runs_in(runs))
asked = "Consistency" if opened_abstracts or run is None else st.query_params.get("section")
periods, claims, simulated = st.tabs(
    SECTIONS, default=asked if asked in SECTIONS else None, key="literature.section", on_change="rerun"
)
with simulated if simulated.open else claims if claims.open else periods, friendly_errors():
    if simulated.open:
        consistency_section(run, runs)
    elif run is None or report is None:
        st.caption("The results appear here once the run has been checked.")
    elif claims.open:
        claims_section(run)
    else:
        by_period(run, report, runs)
