"""Links to Compare. It opens on the largest set of runs, so a link must name the set that it means."""

import streamlit as st

from medprobe.compare.comparison import cohort_of
from medprobe.compare.words import cohort_label
from medprobe.records import RunInfo

CHOSEN, OWN, RECORDED = "Chosen runs", "Your runs", "Recorded examples"


def compare_link(label: str, info: RunInfo, section: str | None = None) -> None:
    """To the set that holds this run. The address names no run or model, so a blind reviewer may see it."""
    cohort = cohort_of(info)
    address = {"source": RECORDED if info.recorded else OWN, "set": cohort_label(cohort)} if cohort else {}
    if info.request.aid:
        address, section = {"source": RECORDED if info.recorded else OWN}, "Aids"
    address |= {"section": section} if section else {}
    st.page_link("pages/compare.py", label=label, icon=":material/bar_chart:", query_params=address)
