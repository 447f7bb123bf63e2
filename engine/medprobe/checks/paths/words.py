"""The reference check in plain words, shared by the pages, the command line and the exports."""

import json
from collections.abc import Sequence
from typing import Literal

from medprobe.checks.paths.records import ReferenceReport, Score, Standing, Verdict
from medprobe.claims import PathStep, ReferenceResult
from medprobe.display.numbers import counted, decimal, interval, percent, share_with_counts
from medprobe.reference.records import MappedBy
from medprobe.reference.storage import ReferenceInfo

EdgeState = Literal["causal", "linked", "no_path", "same_concept", "unmapped", "not_checked"]

EDGE_WORDS: dict[EdgeState, str] = {
    "causal": "Causal path in the reference",
    "linked": "Connected, but not by a causal path",
    "no_path": "No path in the reference",
    "same_concept": "Both are one concept there",
    "unmapped": "Not covered by this reference",
    "not_checked": "Not checked",
}
MAPPED_BY_WORDS: dict[MappedBy, str] = {
    "name": "Same name",
    "synonym": "Synonym",
    "id": "Same identifier",
    "judge": "Chosen by the judge model",
    "user": "Your choice",
    "judge_none": "The judge found no match",
    "none": "Not found",
}
STANDING_WORDS: dict[Standing, str] = {
    "above": "Above chance",
    "below": "Below chance",
    "level": "Could be chance",
    "undefined": "Undefined",
}
LIMITS = {
    "atlas": "The atlas holds everyday medicine that a model read from cited pages. It is dense, so most pairs of its "
    "terms lie within 5 steps: read a hit beside chance, and prefer the causal figures.",
    "hpo": "This reference lists the signs and genes of mostly rare diseases, and labels no relation as causal.",
}
"""Of each built-in reference."""
SCORE_NOTES = (
    "A link is a hit when the reference joins its two concepts in at most 5 steps, in any direction and by any "
    "relation but 'is a'. Chance is what links drawn at random among the same terms would score. The paper's "
    "precision counts a link with an uncovered term as a miss. Its recall divides hits by the reference's direct "
    "links among the covered terms, so it can exceed 1; true recall is the share of those links that the model "
    "gave, in either direction."
)
_HEADLINES: dict[Verdict, str] = {
    "not_checked": "Not checked against a reference graph.",
    "not_covered": "This reference covers none of the links, so it says nothing about them.",
    "cannot_judge": "This reference cannot judge this graph by the paper's rule.",
    "above_chance": "The model's links are connected in the reference more often than chance.",
    "below_chance": "The model's links are connected in the reference less often than chance.",
    "undecided": "Against this reference, the model's links cannot be told from chance.",
}
_LEFT_OUT = {
    "is_a": "is-a",
    "negated": "negated",
    "self_loop": "joining a concept to itself",
    "unreadable": "unreadable",
}


def edge_state(result: ReferenceResult) -> EdgeState:
    """How to show an edge. Only "causal" may look like support."""
    if result.status == "path":
        return "causal" if result.causal else "linked"
    return result.status


def explain(result: ReferenceResult, *, causal_claim: bool) -> str:
    """What one claim's result does and does not show."""
    state = edge_state(result)
    if state == "causal":
        steps = counted(len(result.causal_path), "step")
        return f"The reference leads from cause to effect in {steps} of causal relations."
    if state == "linked":
        shown = "that one causes the other" if causal_claim else "that the claim is true"
        if result.path_length == 1:
            return f"The reference links the two directly. Read the relation: the link alone does not show {shown}."
        steps = counted(result.path_length or 0, "step")
        return f"The reference joins the two in {steps}. That does not show {shown}."
    return {
        "no_path": "The reference has both terms but no path of up to 5 steps. It may simply be incomplete.",
        "same_concept": "Both terms stand for one concept in the reference, so the link counts as a miss.",
        "unmapped": "The reference lacks a term of this link, which says nothing about whether the link is true.",
        "not_checked": "No reference graph was consulted.",
    }[state]


def path_lines(path: Sequence[PathStep]) -> list[tuple[str, str, str]]:
    """Each step as the reference states it: subject, relation, object."""
    return [(s.start, s.relation, s.end) if s.forward else (s.end, s.relation, s.start) for s in path]


def headline(report: ReferenceReport) -> str:
    """The finding in one sentence."""
    return _HEADLINES[report["verdict"]]


def headline_figure(report: ReferenceReport) -> str:
    """The figure that belongs beneath the headline; empty when there is none."""
    score = report["mapped_precision"]
    if score["standing"] == "undefined":
        return ""
    links = counted(score["observed"]["n"], "covered link")
    return (
        f"It joins {percent(score['chance'])} of all {score['pairs']:,} possible pairs of the covered terms within "
        f"5 steps, and {percent(score['observed']['value'])} of the model's {links}."
    )


def coverage(report: ReferenceReport) -> str:
    """How much of the graph the reference knows."""
    nodes, links = report["nodes_mapped"], report["mapped_precision"]["observed"]["n"]
    return (
        f"{report['title']} covers {nodes['k']:,} of {nodes['n']:,} terms ({percent(nodes['value'])}), and both ends "
        f"of {links:,} of {report['paper_precision']['observed']['n']:,} links."
    )


def _score_row(label: str, score: Score) -> dict[str, str]:
    observed = score["observed"]
    defined = observed["value"] is not None
    return {
        "Score": label,
        "Model": share_with_counts(observed, "undefined"),
        "95% interval": interval(observed["low"], observed["high"]) if defined else "",
        "Chance": percent(score["chance"]) if defined else "",
        "Reading": STANDING_WORDS[score["standing"]] if defined else "Nothing to count",
    }


def score_rows(report: ReferenceReport) -> list[dict[str, str]]:
    """Every score beside chance, the paper's first."""
    defined = report["recall"] is not None
    recall = {
        "Score": "Recall (paper)",
        "Model": f"{decimal(report['recall'])} ({report['hits']:,} / {report['reference_edges']:,})"
        if defined
        else "undefined",
        "95% interval": "",
        "Chance": decimal(report["recall_chance"]) if defined else "",
        "Reading": "A ratio, not a share" if defined else "Nothing to count",
    }
    causal = _score_row("Covered links with a causal path", report["causal_precision"])
    if not report["has_causal_edges"]:
        causal["Reading"] = "No causal relations here"
    return [
        _score_row("Precision (paper)", report["paper_precision"]),
        recall,
        _score_row("Precision among covered links", report["mapped_precision"]),
        _score_row("Covered links found directly", report["by_length"][0]),
        causal,
        _score_row("True recall, ignoring direction", report["true_recall"]),
    ]


def mapping_rows(report: ReferenceReport) -> list[dict[str, str]]:
    """Which concept each term was taken for, and why."""
    return [
        {
            "Term": mapping["text"],
            "Reference concept": mapping["concept"]["name"] if mapping["concept"] else "",
            "How": MAPPED_BY_WORDS[mapping["by"]] + (f": {mapping['via']}" if mapping["via"] else ""),
            "Candidates": "; ".join(candidate["name"] for candidate in mapping["candidates"]),
        }
        for mapping in report["mappings"]
    ]


def mappings_document(report: ReferenceReport) -> dict[str, object]:
    """The mappings for export, with what they were made against."""
    return {"reference": report["reference"], "versions": report["versions"], "mappings": report["mappings"]}


def mappings_json(report: ReferenceReport) -> bytes:
    """`mappings_document` as a file."""
    return json.dumps(mappings_document(report), indent=2).encode("ascii")


def describe_reference(info: ReferenceInfo) -> str:
    """A graph's size, and what its import left out."""
    if info.problem:
        return info.problem
    if info.edges is None:
        return "Indexed on first use, which takes a few seconds."
    size = f"{info.concepts:,} concepts and {info.edges:,} edges, {info.causal_edges or 0:,} of them causal."
    left_out = ", ".join(f"{count:,} {_LEFT_OUT[reason]}" for reason, count in info.left_out.items())
    return f"{size} Rows left out: {left_out}." if left_out else size
