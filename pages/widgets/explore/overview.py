"""Beside the graph while nothing is selected: the problems, and what the model missed."""

import streamlit as st

from medprobe.checks.verdict.words import problems
from medprobe.display.numbers import counted
from medprobe.records import Run, RunInfo
from medprobe.report.graph.edges import agreed_errors, causal_claims, is_listed
from pages.widgets.checks.evidence import evidence_offer
from pages.widgets.checks.heading import notices
from pages.widgets.checks.verdict import error_rates, missed_list, problem_list
from pages.widgets.explore.state import View, open_claim, show_map
from pages.widgets.shared.safe_text import plain

_PROBLEMS_LISTED = 3


def overview(run: Run, info: RunInfo, view: View) -> None:
    notices(run, info)
    if any(claim.verdict.status != "not_checked" for claim in run.claims):
        _problems(run, view, running=info.state == "running")
    elif info.state != "done":
        st.caption("The verdicts appear here once the model has answered.")
    missed_list(run)
    if run.nodes:
        map_button(run.nodes[0].term.text)
    evidence_offer(run, info)
    error_rates()


def map_button(concept: str) -> None:
    label = plain(f"The sources' map of {concept}")
    with st.container(key="rows-map"):
        st.button(label, icon=":material/map:", type="tertiary", on_click=show_map, args=(concept,))


def _problems(run: Run, view: View, *, running: bool) -> None:
    wrong, so_far = problems(view.claims_of(run)), " so far" * running
    added = [] if view.with_added else problems(claim for claim in causal_claims(run) if not is_listed(claim))
    drawn = [] if wrong else agreed_errors(run)
    if wrong:
        st.markdown(f"##### {counted(len(wrong), 'problem')}{so_far}", anchors=False)
        problem_list(wrong, "explore.problems", open_claim, _PROBLEMS_LISTED, quoted=1)
    elif drawn:
        st.markdown(f"##### {counted(len(added), 'problem')} when asked pair by pair", anchors=False)
        problem_list(drawn, "explore.added", open_claim, quoted=1)
        which = "this link" if len(added) == 1 else "these links" if added == drawn else "such links"
        st.caption(f"The model did not list {which}, but said yes when asked.")
    else:
        st.markdown(f"##### Sources go against no {'listed ' * bool(added)}link{so_far}", anchors=False)
    if added and not drawn:
        st.caption(f"Asked pair by pair, it also said yes to {counted(len(added), 'link')} that sources go against.")
