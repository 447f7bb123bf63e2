"""Beside the graph while nothing is selected: the problems, and what the model missed."""

import streamlit as st

from medprobe.checks.verdict.words import problems
from medprobe.records import Run, RunInfo
from medprobe.report.graph.edges import causal_claims, is_listed
from medprobe.report.numbers import counted
from pages.widgets.checks.evidence import evidence_offer
from pages.widgets.checks.heading import notices
from pages.widgets.checks.verdict import error_rates, missed_list, problem_list
from pages.widgets.explore.state import View, open_claim

_PROBLEMS_LISTED = 4


def overview(run: Run, info: RunInfo, view: View) -> None:
    notices(run, info)
    shown = view.claims_of(run)
    if any(claim.verdict.status != "not_checked" for claim in shown):
        wrong = problems(shown)
        st.markdown(f"##### {counted(len(wrong), 'problem') if wrong else 'No problem found'}", anchors=False)
        problem_list(wrong, "explore.problems", open_claim, _PROBLEMS_LISTED)
        if added := [] if view.with_added else problems(c for c in causal_claims(run) if not is_listed(c)):
            st.caption(f"Asked pair by pair, it also said yes to {counted(len(added), 'wrong link')}, such as:")
            problem_list(added[: 1 if wrong else 3], "explore.added", open_claim)
    elif info.state == "running":
        st.caption("The verdicts appear here once the model has answered.")
    missed_list(run)
    evidence_offer(run, info)
    error_rates()
