"""What stands between a graph's name and its picture: the verdicts in a sentence, and the figures on a line."""

import streamlit as st

from medprobe.checks.verdict.words import lead_of
from medprobe.compare.comparison import reads_logits
from medprobe.display.numbers import counted
from medprobe.probes.registry import GRAPH
from medprobe.records import Run
from medprobe.report.graph.edges import causal_claims, is_listed
from pages.widgets.checks.results import figure_line
from pages.widgets.checks.verdict import headline, lead
from pages.widgets.explore.state import View
from pages.widgets.shared.shown_run import change

_LABELS = {
    "nodes": "Concepts",
    "edges": "Links",
    "density": "Density",
    "reciprocity": "Reciprocity",
    "cycles": "Cycles",
    "coverage": "In the literature",
}
_NOT_COMPARABLE = (
    "A small model's density and reciprocity largely reflect the wording, so they do not compare with a chat model's."
)


def _added(run: Run) -> int:
    return sum(not is_listed(claim) for claim in causal_claims(run))


def verdict_sentence(run: Run, view: View, *, running: bool = False) -> None:
    claims, noun = view.claims_of(run), "listed link" if _added(run) and not view.with_added else "link"
    if running and all(claim.verdict.status == "not_checked" for claim in claims):
        so_far = f"The model has given {counted(len(claims), noun)} so far; the verdicts follow."
        headline(so_far if claims else "Waiting for the model's first link.")
    elif view.with_added and _added(run):
        lead(claims, noun)
    else:
        headline(lead_of(run))


def figures(run: Run, view: View) -> None:
    """Each counts every edge, whatever the filters hide."""
    with st.container(horizontal=True, vertical_alignment="center", key="figures"):
        caveat = _NOT_COMPARABLE if run.answers and reads_logits(run.info) else ""
        unanswered = {"unanswered": "Unanswered"} if run.info.summary.get("unanswered") else {}
        added = _added(run)
        labels = _LABELS | unanswered | ({"edges": "All links"} if added else {})
        figure_line(run, labels, dict.fromkeys(("density", "reciprocity"), caveat))
        if added:
            st.session_state["explore.with_added"] = view.with_added
            st.toggle(
                f"Add {counted(added, 'link')} that it only agreed to",
                key="explore.with_added",
                help="The model did not list these, but said yes when it was asked about each pair of concepts.",
                on_change=lambda: change(added=st.session_state["explore.with_added"]),
            )


def measures_of(run: Run) -> dict[str, str]:
    """The labels of the papers' measures of a graph."""
    labels = _LABELS | {"terms_recognised": "Terms recognised", "term_accuracy": "Term accuracy"}
    return labels | ({"unanswered": "Unanswered"} if GRAPH.made(run.info) else {})
