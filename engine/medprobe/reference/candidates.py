"""The five reference concepts nearest to a text. They are offered to a judge or the user; cosine alone never maps."""

from collections.abc import Sequence

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.progress import Progress, silent
from medprobe.reference.catalogue import open_reference
from medprobe.reference.embedder import Vectors, embed
from medprobe.reference.graph import Offer, ReferenceGraph
from medprobe.reference.records import Concept
from medprobe.reference.shortlist import shortlist

CANDIDATES = 5
SHORTLIST = 20
_CONCEPTS_AT_ONCE = 2048


def offered_concepts(
    reference: str, texts: Sequence[str], *, by_meaning: bool, embed_all: bool = False, progress: Progress = silent
) -> list[list[Concept]]:
    """Candidates for a user to choose from. By spelling alone, no model is loaded."""
    if any(len(text) > MAX_TERM_LENGTH for text in texts):
        raise InputError(f"A term is longer than {MAX_TERM_LENGTH} characters, which is the limit; shorten it.")
    graph = open_reference(reference, progress)
    if by_meaning:
        nearest = nearest_concepts(graph, texts, embed_all=embed_all, progress=progress)
        return [[graph.record(concept, cosine) for concept, cosine in found] for found in nearest]
    lists = shortlist(graph, texts, CANDIDATES, progress)
    return [[graph.record(int(graph.label_concepts[label])) for label in labels] for labels in lists]


def _best(cosines: dict[int, float]) -> dict[int, float]:
    return dict(sorted(cosines.items(), key=lambda item: (-item[1], item[0]))[:CANDIDATES])


def nearest_concepts(
    graph: ReferenceGraph, texts: Sequence[str], *, embed_all: bool = False, progress: Progress = silent
) -> list[list[Offer]]:
    """The offers for each text, best first, from its shortlist and, with `embed_all`, from every concept."""
    if not texts:
        return []
    lists = shortlist(graph, texts, SHORTLIST, progress)
    names = list(dict.fromkeys([*texts, *(graph.labels[label] for labels in lists for label in labels)]))
    vectors = embed(names, progress, lambda done: progress("Comparing names by meaning", done, len(names)))
    rows = {name: row for row, name in enumerate(names)}
    queries = vectors[[rows[text] for text in texts]]
    found = [
        {int(graph.label_concepts[label]): float(vectors[rows[graph.labels[label]]] @ query) for label in labels}
        for labels, query in zip(lists, queries, strict=True)
    ]
    if embed_all:
        for start in range(0, len(graph), _CONCEPTS_AT_ONCE):
            cosines = queries @ _embed_concepts(graph, start, progress).T
            for index, row in enumerate(cosines):
                nearest = _best(found[index])
                for column in (-row).argsort()[:CANDIDATES].tolist():
                    nearest[start + column] = max(float(row[column]), nearest.get(start + column, -1.0))
                found[index] = nearest
    return [[Offer(*each) for each in _best(cosines).items()] for cosines in found]


def _embed_concepts(graph: ReferenceGraph, start: int, progress: Progress) -> Vectors:
    names = [graph.name(concept) for concept in range(start, min(start + _CONCEPTS_AT_ONCE, len(graph)))]
    return embed(names, progress, lambda done: progress("Embedding every concept (once)", start + done, len(graph)))
