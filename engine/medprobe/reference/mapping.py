"""Which reference concept a node stands for: a correction, a look-up, or a judge's choice among five candidates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from medprobe.claims import Term
from medprobe.corrections import corrections_in, reference_scope
from medprobe.parsing.abbreviations import is_abbreviation, keeps_case
from medprobe.progress import Progress
from medprobe.reference.candidates import CANDIDATES, nearest_concepts
from medprobe.reference.graph import Named, Offer, ReferenceGraph, id_key, name_key, symbol_key
from medprobe.reference.records import MappedBy, NodeMapping

Names = Callable[[Term], Sequence[str]]
Judge = Callable[[Sequence[tuple[str, Sequence[str]]]], list[int | None]]
"""Given (text, candidate names) pairs, the index chosen for each: None for "none", UNANSWERED for no usable reply."""

UNANSWERED = -1


@dataclass(slots=True)
class Mapped:
    """One node's concept, and how it was found."""

    text: str
    concept: int | None = None
    by: MappedBy = "none"
    via: str | None = None
    candidates: list[Offer] = field(default_factory=list)

    def record(self, graph: ReferenceGraph) -> NodeMapping:
        """As it is stored and exported."""
        return NodeMapping(
            text=self.text,
            concept=None if self.concept is None else graph.record(self.concept),
            by=self.by,
            via=self.via,
            candidates=[graph.record(concept, score) for concept, score in self.candidates],
        )


def _offers(found: list[Named]) -> list[Offer]:
    return [Offer(each.concept) for each in found[:CANDIDATES]]


def _chosen(text: str, found: list[Named], by: MappedBy, via: str | None = None) -> Mapped:
    return Mapped(text, found[0].concept, by, via, _offers(found) if len(found) > 1 else [])


def look_up(graph: ReferenceGraph, term: Term, names: Names) -> Mapped:
    """Map by the text itself, the term's id, or the vocabulary's names for it, in that order."""
    found = graph.lookup(symbol_key(term.text), name_key(term.text))
    if found and not found[0].by_synonym:
        return _chosen(term.text, found, "name")
    # In a table of bare ids, the id is the concept's name.
    if term.id and (by_id := graph.lookup(id_key(term.id), name_key(term.id))):
        return _chosen(term.text, by_id, "id", term.id)
    # An abbreviation that several concepts share could be any of them.
    if len(found) == 1 or (found and not is_abbreviation(term.text)):
        return _chosen(term.text, found, "synonym", term.text)
    for name in names(term):
        # A synonym's initials mean too many other things: ALL is not "all". A gene's own symbol is safe.
        if name == term.text or (keeps_case(name) and name != term.name):
            continue
        by_name = graph.lookup(symbol_key(name), name_key(name))
        # A synonym of a synonym drifts too far, so one side must be a preferred name.
        if by_name and (name == term.name or not by_name[0].by_synonym):
            return _chosen(term.text, by_name, "synonym", name)
    return Mapped(term.text, candidates=_offers(found))


def map_nodes(
    graph: ReferenceGraph,
    terms: Mapping[str, Term],
    names: Names,
    judge: Judge | None,
    *,
    embed_all: bool,
    progress: Progress,
) -> tuple[dict[str, Mapped], list[str]]:
    """The mapping of each term by its folded text, and warnings. Only a judge or `embed_all` loads the embedder."""
    corrected = corrections_in(reference_scope(graph.info.name))
    mapped: dict[str, Mapped] = {}
    warnings = []
    for done, (key, term) in enumerate(terms.items()):
        if done % 200 == 0:
            progress("Finding the terms in the reference graph", done, len(terms))
        if wanted := corrected.get(key):
            concept = graph.find(wanted.name, wanted.term_id) if wanted.name else None
            if wanted.name is None or concept is not None:
                mapped[key] = Mapped(term.text, concept, "user")
                continue
            warnings.append(
                f"Your mapping of {term.text!r} was not used: {wanted.name!r} is no longer in the reference."
            )
        mapped[key] = look_up(graph, term, names)

    open_nodes = [node for node in mapped.values() if node.by == "none"]
    if open_nodes and (judge or embed_all):
        nearest = nearest_concepts(graph, [node.text for node in open_nodes], embed_all=embed_all, progress=progress)
        for node, candidates in zip(open_nodes, nearest, strict=True):
            node.candidates = candidates
        if judge and (unanswered := _ask(judge, graph, [node for node in open_nodes if node.candidates])):
            warnings.append(f"The judge gave no usable answer for {unanswered} of the terms, which stay unmapped.")
    if judged := sum(node.by == "judge" for node in open_nodes):
        warnings.append(f"A judge model matched {judged} of the terms; it can be wrong, so read the mappings.")
    return mapped, warnings


def _ask(judge: Judge, graph: ReferenceGraph, nodes: Sequence[Mapped]) -> int:
    """Apply the judge's choices, and count the nodes that it left unanswered."""
    choices = judge([(node.text, [graph.name(offer.concept) for offer in node.candidates]) for node in nodes])
    for node, choice in zip(nodes, choices, strict=True):
        if choice is None:
            node.by = "judge_none"
        elif choice != UNANSWERED:
            node.concept, node.by = node.candidates[choice].concept, "judge"
    return choices.count(UNANSWERED)
