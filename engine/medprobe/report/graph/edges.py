"""Which edges of a causal graph are drawn. A small model says yes so often that all of them would make a hairball."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from medprobe.checks.verdict.words import problems
from medprobe.claims import CAUSES, Claim
from medprobe.parsing.folding import fold
from medprobe.probes.base import probe_report
from medprobe.probes.graph.edges import Control
from medprobe.probes.graph.probe import GraphReport
from medprobe.records import Node, Run

MOST_NODES = 150
MOST_EDGES = 1_000
_AGREED_ERRORS = 2

Ends = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Drawing:
    nodes: list[Node]
    edges: dict[Ends, Claim]
    # A sentence on what is not drawn; empty when everything is.
    left_out: str = ""
    # The same in a few words, for a legend.
    brief: str = ""


def causal_claims(run: Run) -> list[Claim]:
    return [claim for claim in run.claims if claim.relation == CAUSES]


def is_listed(claim: Claim) -> bool:
    """Whether the model gave the link by itself, rather than only a yes when asked about the pair."""
    return claim.origin != "refinement"


def mostly_causal(claims: Sequence[Claim]) -> bool:
    """Whether a graph shows these claims better than a table does."""
    return sum(claim.relation == CAUSES for claim in claims) * 2 > len(claims)


def ends(claim: Claim) -> Ends:
    """The folded names of cause and effect."""
    return fold(claim.subject.text), fold(claim.object.text)


def agreed_errors(run: Run) -> list[Claim]:
    """Where sources go against no listed link, the worst of those that the model only said yes to."""
    wrong = problems(confident(causal_claims(run), control_threshold(run)))
    return [] if any(map(is_listed, wrong)) else wrong[:_AGREED_ERRORS]


def control_of(run: Run) -> Control | None:
    """How the model scored pairs whose answer is known; None if it gives no probabilities."""
    return cast(GraphReport, probe_report(run)).get("control")


def control_threshold(run: Run) -> float | None:
    """The confidence above which an added edge is shown at first; None for a model that gives no probabilities."""
    return max(0.5, control["threshold"]) if (control := control_of(run)) else None


def confident(claims: Sequence[Claim], threshold: float | None) -> list[Claim]:
    """The edges that the model listed, and those added with a probability above `threshold`."""
    return [claim for claim in claims if threshold is None or is_listed(claim) or (claim.probability or 1) > threshold]


def choose_edges(
    run: Run,
    *,
    added: bool = True,
    threshold: float | None = None,
    keep: Callable[[Claim], bool] = lambda claim: True,
    selected: Ends | None = None,
    around: str | None = None,
) -> Drawing:
    """The confident edges that `keep` passes, and the `selected` one. With `around`, only that concept's own edges.

    Without `added`, the graph is that of the listed links, with its `agreed_errors`.
    """
    kept = {selected, *map(ends, agreed_errors(run))}
    claims = [claim for claim in causal_claims(run) if added or is_listed(claim) or ends(claim) in kept]
    threshold = control_threshold(run) if threshold is None else threshold
    sure = confident(claims, threshold)
    wanted = [*(claim for claim in claims if ends(claim) == selected), *filter(keep, sure)]
    nodes = run.nodes
    if around is not None:
        wanted = [claim for claim in wanted if fold(around) in ends(claim)]
        near = {fold(around), *(end for claim in wanted for end in ends(claim))}
        nodes = [node for node in nodes if fold(node.term.text) in near]
    nodes = nodes[:MOST_NODES]
    drawn = {fold(node.term.text) for node in nodes}
    edges: dict[Ends, Claim] = {}
    for claim in wanted:
        if len(drawn.intersection(ends(claim))) == 2 and len(edges) < MOST_EDGES:
            edges.setdefault(ends(claim), claim)
    if len(edges) == len(claims) and len(nodes) == len(run.nodes):
        return Drawing(nodes, edges)
    unsure = len({*map(ends, claims)} - {*map(ends, sure), selected})
    why = f"; {unsure:,} are hidden because the model's confidence is {threshold:.2f} or less" if unsure else ""
    cut = f" and {len(nodes):,} of {len(run.nodes):,} concepts" if len(nodes) < len(run.nodes) else ""
    brief = f"Showing {len(edges):,} of {len(claims):,} edges{cut}"
    return Drawing(nodes, edges, f"{brief}{why}. The figures count every edge.", brief)
