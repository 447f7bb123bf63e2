"""Giving `causes` claims made elsewhere the shape of a probed graph: a root, with causes and effects around it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from medprobe.claims import CAUSES, Claim, Term
from medprobe.parsing.folding import fold
from medprobe.records import Node


def nodes_of_claims(claims: Sequence[Claim], concept: str | None) -> list[Node]:
    """The root first: `concept` if the claims name it, else the best connected name. Empty without causal claims."""
    terms: dict[str, Term] = {}
    neighbours: dict[str, list[tuple[str, Literal["cause", "effect"]]]] = defaultdict(list)
    for claim in claims:
        if claim.relation == CAUSES:
            cause, effect = fold(claim.subject.text), fold(claim.object.text)
            terms.setdefault(cause, claim.subject)
            terms.setdefault(effect, claim.object)
            neighbours[cause].append((effect, "effect"))
            neighbours[effect].append((cause, "cause"))
    degrees = Counter({key: len(others) for key, others in neighbours.items()})
    starts = [key for key in (fold(concept or ""),) if key in terms] + [key for key, _ in degrees.most_common()]
    nodes: dict[str, Node] = {}
    for start in starts:
        if start in nodes:
            continue
        # A part that does not touch the root has no parent and no side.
        nodes[start] = Node(terms[start], level=1 if nodes else 0, role="effect" if nodes else "root")
        queue = [start]
        for key in queue:
            for other, role in neighbours[key]:
                if other not in nodes:
                    nodes[other] = Node(terms[other], nodes[key].level + 1, terms[key].text, role)
                    queue.append(other)
    return list(nodes.values())
