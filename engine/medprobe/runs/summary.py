"""The figures that stand above a run."""

from typing import Any

from medprobe.parsing.folding import fold
from medprobe.records import Run
from medprobe.stats.graphs import graph_attributes


def summarise(run: Run) -> dict[str, Any]:
    """Graph attributes over distinct names and pairs, the questions left open, and the reference scores."""
    probe, reference = run.reports.get("probe", {}), run.reports.get("reference", {})
    names = {term.text for claim in run.claims for term in (claim.subject, claim.object)}
    keys = {name: fold(name) for name in names}
    edges = [(keys[claim.subject.text], keys[claim.object.text]) for claim in run.claims]
    open_questions = probe.get("unanswered", 0) + len(probe.get("unanswered_expansions", ()))
    return {
        **graph_attributes([fold(node.term.text) for node in run.nodes], edges),
        "unanswered": open_questions + sum(pair.answer == "unanswered" for pair in run.answers),
        "contradictions": sum(claim.answer == "no" for claim in run.claims) if run.answers else None,
        "precision": reference.get("precision"),
        "recall": reference.get("recall"),
    }
