"""How the edges and nodes of a causal graph look. Line width and dashes repeat what colour says."""

from dataclasses import dataclass
from typing import Literal

from medprobe.checks.comention.words import STATUS_WORDS
from medprobe.checks.paths.words import EDGE_WORDS, edge_state
from medprobe.claims import Claim
from medprobe.probes.registry import GRAPH
from medprobe.records import Run
from medprobe.report import style

Colouring = Literal["literature", "reference", "answer"]
NodeState = Literal["verified", "close", "unverified", "pending"]

_SOLID: tuple[int, ...] = ()
_DASHED, _DOTTED, _DASH_DOT = (9, 6), (2, 5), (12, 4, 2, 4)


@dataclass(frozen=True, slots=True)
class EdgeStyle:
    label: str
    colour: str
    width: float
    dashes: tuple[int, ...] = _SOLID


_NOT_CHECKED = EdgeStyle("Not checked", style.GREY, 1.2)
EDGE_STYLES: dict[Colouring, dict[str, EdgeStyle]] = {
    "literature": {
        "enriched": EdgeStyle(STATUS_WORDS["enriched"], style.BLUE, 3.4),
        "mentioned": EdgeStyle(STATUS_WORDS["mentioned"], style.SKY, 2),
        "not_found": EdgeStyle(STATUS_WORDS["not_found"], style.VERMILION, 2, _DASHED),
        "too_rare": EdgeStyle(STATUS_WORDS["too_rare"], style.GREY, 1.8, _DOTTED),
        "not_checked": _NOT_CHECKED,
    },
    "reference": {
        "causal": EdgeStyle(EDGE_WORDS["causal"], style.BLUE, 3.4),
        "linked": EdgeStyle(EDGE_WORDS["linked"], style.PINK, 2),
        "no_path": EdgeStyle(EDGE_WORDS["no_path"], style.VERMILION, 2, _DASHED),
        "same_concept": EdgeStyle(EDGE_WORDS["same_concept"], style.ORANGE, 2, _DASH_DOT),
        "unmapped": EdgeStyle(EDGE_WORDS["unmapped"], style.GREY, 1.8, _DOTTED),
        "not_checked": _NOT_CHECKED,
    },
    "answer": {
        "confirmed": EdgeStyle("Listed, and yes when asked", style.BLUE, 3.4),
        "added": EdgeStyle("Only a yes when asked", style.SKY, 2),
        "contradicted": EdgeStyle("Listed, but no when asked", style.VERMILION, 2, _DASHED),
        "unanswered": EdgeStyle("Listed, no readable answer when asked", style.GREY, 1.8, _DOTTED),
        "listed": EdgeStyle("Listed, not asked", style.GREY, 1.2),
    },
}
COLOURINGS: dict[Colouring, str] = {
    "literature": "Literature",
    "reference": "Reference graph",
    "answer": "Model's answer",
}
NODE_NOTES = {"close": "≈ near match in a vocabulary", "unverified": "? unverified term, which does not mean false"}
NODE_MARKS: dict[NodeState, str] = {"verified": "", "close": "≈ ", "unverified": "? ", "pending": ""}


def state_of(claim: Claim, colouring: Colouring) -> str:
    """The key of a claim's style."""
    if colouring == "literature":
        return claim.literature.status
    if colouring == "reference":
        return edge_state(claim.reference)
    if claim.origin == "refinement":
        return "added"
    return {"yes": "confirmed", "no": "contradicted", "unanswered": "unanswered", None: "listed"}[claim.answer]


def node_states(run: Run) -> dict[str, NodeState]:
    """By node text. Until a name has been looked up it is pending, which is not the same as unverified."""
    looked_up = "vocabulary" in run.reports or (GRAPH.report_of(run) or {}).get("grounded")
    return {
        term.text: "verified" if term.verified else "close" if term.id else "unverified" if looked_up else "pending"
        for term in (node.term for node in run.nodes)
    }
