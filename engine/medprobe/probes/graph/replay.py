"""A finished graph, step by step as it grew."""

from dataclasses import dataclass
from itertools import groupby

from medprobe.claims import Claim
from medprobe.records import Node, Run


@dataclass(frozen=True, slots=True)
class Step:
    caption: str
    nodes: list[Node]
    claims: list[Claim]


def replay_steps(run: Run) -> list[Step]:
    """The root; each edge that the model listed, in the order given; then refinement, one cause at a time."""
    if not run.nodes:
        return []
    named = {run.nodes[0].term.text}
    steps = [Step(f"The model is asked about {run.nodes[0].term.text}.", run.nodes[:1], [])]
    for claim in run.claims:
        if claim.origin == "expansion":
            named |= {claim.subject.text, claim.object.text}
            caption = f"It says that {claim.subject.text} causes {claim.object.text}."
            steps.append(Step(caption, run.nodes[: len(named)], [*steps[-1].claims, claim]))
    added = (claim for claim in run.claims if claim.origin == "refinement")
    for cause, claims in groupby(added, lambda claim: claim.subject.text):
        caption = f"It is asked, pair by pair, what else {cause} causes."
        steps.append(Step(caption, run.nodes, [*steps[-1].claims, *claims]))
    return steps
