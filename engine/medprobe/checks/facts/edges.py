"""Facts from outside the knowledge sources: a reference graph's direct edges, and GO's annotations."""

from collections.abc import Iterator, Sequence
from functools import partial

from medprobe.claims import Claim, Evidence
from medprobe.evidence.weights import FIRM, HINT
from medprobe.parsing.folding import fold
from medprobe.parsing.relations import meaning_of
from medprobe.progress import Progress
from medprobe.reference.graph import ReferenceGraph
from medprobe.reference.mapping import Names, map_nodes
from medprobe.relations import bearings_on

GO = "GO annotations"
# Machines extracted these graphs from text, myths included.
_MINED = ("CauseNet", "BIOS")


class ReferenceEdges:
    """Terms are mapped by name, id or the user's choice; a judge's guess is not enough for a verdict."""

    def __init__(self, graph: ReferenceGraph, claims: Sequence[Claim], names: Names, progress: Progress) -> None:
        terms = {fold(term.text) or term.text: term for claim in claims for term in (claim.subject, claim.object)}
        self._mapped, _ = map_nodes(graph, terms, names, None, embed_all=False, progress=progress)
        self._graph = graph
        self._mined = any(name in graph.info.layout for name in _MINED)
        self.title = graph.info.title

    def evidence(self, claim: Claim) -> Iterator[Evidence]:
        start, end = (self._mapped[fold(term.text) or term.text].concept for term in (claim.subject, claim.object))
        if start is None or end is None or start == end:
            return
        bearings = {(each.relation, each.turned): each for each in bearings_on(claim.assertion)}
        for label, forward in self._graph.labels_between(start, end):
            relation, swapped = meaning_of(label) or (label.replace(" ", "_"), False)
            if bearing := bearings.get((relation, forward == swapped)):
                first, second = map(self._graph.name, (start, end) if forward else (end, start))
                yield Evidence(
                    bearing.stance,
                    "fact",
                    self.title,
                    f"{first} {label} {second}.",
                    weight=HINT if bearing.hint or self._mined else FIRM,
                    asserted_by="model" if self._mined else "curators",
                    can_flag=not self._mined,
                )


def annotation_evidence(claim: Claim) -> Iterator[Evidence]:
    """The check of terms has already looked the pair up."""
    gene, process = claim.subject.name, claim.object.name
    url = f"https://amigo.geneontology.org/amigo/term/{claim.object.id}"
    annotated = partial(Evidence, kind="fact", source=GO, url=url, bundled=True, asserted_by="curators", can_flag=True)
    if claim.annotation == "negated":
        yield annotated("deny", text=f"{gene} is annotated as not involved in {process}.")
    elif claim.annotation in ("annotated", "via_child"):
        part = "a kind or part of " if claim.annotation == "via_child" else ""
        yield annotated("support", text=f"{gene} is annotated to {part}{process}.")
