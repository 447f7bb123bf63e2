"""A run's earlier checks."""

import streamlit as st

from medprobe.checks.metrics import stored_setup
from medprobe.records import RunInfo
from medprobe.runs import store
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import change, chosen_check


def earlier_checks(info: RunInfo) -> None:
    """A menu of the run's finished checks, when it has several."""
    checks = store.finished_checks(info.id)
    if len(checks) < 2:
        return
    with st.popover("Earlier checks", icon=":material/history:"):
        for check in reversed(checks):
            when = (check.info.checked or check.info.created)[:16].replace("T", " ")
            st.button(
                plain(f"Check {check.number}, {when} UTC" + (" (the present result)" if check.shown else "")),
                key=f"history.{check.number}",
                on_click=change,
                kwargs={"check": None if check.shown else check.number},
            )
            setup = "; ".join(f"{name}: {value}" for name, value in stored_setup(check.info).items())
            st.caption(plain(setup or "No source was used."), width=480)


def earlier_notice(info: RunInfo) -> None:
    if (number := chosen_check(info.id)) is not None and info.state != "running":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"This is the run's earlier check {number}.", icon=":material/history:")
            st.button("Show the present result", on_click=change, kwargs={"check": None})
