"""How the edges and nodes of a causal graph look. Line width and dashes repeat what colour says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from medprobe.checks.base import DASHED, DOTTED, Check, State
from medprobe.checks.registry import TERMS, VERDICT, all_checks
from medprobe.checks.verdict.words import look_of
from medprobe.claims import Claim, Term
from medprobe.display import style
from medprobe.probes.registry import GRAPH
from medprobe.records import Run

NodeState = Literal["verified", "close", "unverified", "pending"]

UNRECOGNISED = "Dashed box: term not recognised"


@dataclass(frozen=True, slots=True)
class Colouring:
    """What the colour of an edge stands for."""

    title: str
    states: Mapping[str, State]
    state_of: Callable[[Claim], str]
    # A sentence for a picture's caption.
    source: Callable[[Run], str]
    # A sign that repeats what the colour says.
    mark: Callable[[Claim], str] = lambda _: ""

    def look(self, claim: Claim) -> State:
        return self.states[self.state_of(claim)]


def _answer_state(claim: Claim) -> str:
    if claim.origin == "refinement":
        return "added"
    return {"yes": "confirmed", "no": "contradicted", "unanswered": "unanswered", None: "listed"}[claim.answer]


BY_ANSWER = Colouring(
    "Model's answer",
    {
        "confirmed": State("Listed, and yes when asked", style.BLUE, 3.4),
        "added": State("Only a yes when asked", style.SKY),
        "contradicted": State("Listed, but no when asked", style.VERMILION, 2, DASHED),
        "unanswered": State("Listed, no readable answer when asked", style.GREY, 1.8, DOTTED),
        "listed": State("Listed, not asked", style.GREY, 1.2),
    },
    _answer_state,
    lambda run: "Edges are coloured by what the model said when asked about each.",
)


def _by_check(check: Check[Any, Any]) -> Colouring:
    def source(run: Run) -> str:
        report = check.report_of(run)
        return f"{check.title}: not checked." if report is None else check.source(report)

    def mark(claim: Claim) -> str:
        return look_of(claim.verdict).mark if check is VERDICT else ""

    return Colouring(check.title, check.states, check.state_of, source, mark)


def all_colourings() -> dict[str, Colouring]:
    """By the name that an address or an export gives."""
    return {check.name: _by_check(check) for check in all_checks() if check.states} | {"answer": BY_ANSWER}


def term_state(term: Term, *, looked_up: bool = True) -> NodeState:
    """Until a name has been looked up it is pending, which is not the same as unverified."""
    return "verified" if term.verified else "close" if term.id else "unverified" if looked_up else "pending"


def node_states(run: Run) -> dict[str, NodeState]:
    """By node text."""
    looked_up = TERMS.name in run.reports or (GRAPH.report_of(run) or {}).get("grounded", False)
    return {node.term.text: term_state(node.term, looked_up=looked_up) for node in run.nodes}
