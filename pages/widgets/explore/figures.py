"""A graph's figures."""

import streamlit as st

from medprobe.compare.comparison import reads_logits
from medprobe.records import Run
from medprobe.report import run_words
from medprobe.report.run_words import figure
from medprobe.stats.intervals import Share
from pages.widgets.shared.safe_text import plain

_NOT_COMPARABLE = (
    " A small model's density and reciprocity largely reflect the wording, so they do not compare with a chat model's."
)


def figures(run: Run) -> None:
    """Each counts every edge, whatever the filters hide."""
    summary = run.info.summary
    if not summary:
        return
    caveat, star = (_NOT_COMPARABLE, "*") if reads_logits(run.info) else ("", "")
    literature = run.reports.get("literature", {}).get("overall")
    chance = literature["chance"]["coverage"]["value"] if literature and literature["chance"] else None
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        _metric("Nodes", f"{summary['nodes']:,}", "The concepts in the graph.")
        _metric("Edges", f"{summary['edges']:,}", "Every 'causes' link, including those that the filters hide.")
        _metric(f"Density{star}", figure(summary["density"]), "Edges as a share of all ordered pairs." + caveat)
        _metric(f"Reciprocity{star}", figure(summary["reciprocity"]), "Edges whose reverse is an edge too." + caveat)
        _metric("Cycles", run_words.cycles(summary), "Closed loops of causes.")
        _share(
            "Terms verified",
            run.reports.get("vocabulary", {}).get("verified"),
            "Names that are literally a name or synonym in a medical vocabulary. Unverified does not mean false.",
        )
        _share(
            "Edges in the literature",
            literature["coverage"] if literature else None,
            "Edges whose two terms share at least one abstract, which shows neither direction nor truth. "
            "Chance is the same figure for shuffled pairs.",
            "" if chance is None else f", chance {chance:.0%}",
        )
        _metric(
            "Unanswered", f"{summary['unanswered']:,}", "Questions with no readable answer. They never count as no."
        )


def _metric(label: str, value: str, meaning: str, below: str | None = None) -> None:
    st.metric(plain(label), value, below, "off", delta_arrow="off", help=meaning, width="content")


def _share(label: str, share: Share | None, meaning: str, beside: str = "") -> None:
    if not share or share["value"] is None:
        _metric(label, "not checked", meaning)
        return
    interval = f" 95% interval: {share['low']:.0%} to {share['high']:.0%}."
    _metric(label, f"{share['value']:.0%}", meaning + interval, f"{share['k']:,} of {share['n']:,}{beside}")


def small_model_note(run: Run) -> None:
    if run.answers and reads_logits(run.info):
        st.caption(plain(f"* {_NOT_COMPARABLE}"))
