"""Aids: what a model can be given to help it, and what a question asks them for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from medprobe.claims import Candidate
from medprobe.records import Request
from medprobe.relations import DENIAL, relation_named

PLAIN, TERMS, SOURCES, GRAPH = "none", "terms", "sources", "graph"


class Aid(NamedTuple):
    # As in "aided by ontology terms".
    title: str
    method: str


AIDS = {
    TERMS: Aid(
        "ontology terms",
        "Each question comes with candidate ontology terms and their ids: the terms that it names or, where it asks "
        "for a list, terms that the atlas names beside its concept.",
    ),
    SOURCES: Aid(
        "sources",
        "Each question comes with some of the atlas's facts on its concept: those that share words with the question, "
        "then the main ones.",
    ),
    GRAPH: Aid(
        "its own graph",
        "The model first lists up to three direct causes and three direct effects of each concept, as for a quick "
        "graph, and then answers with that graph in view.",
    ),
}
CHOICES = (PLAIN, *AIDS)


@dataclass(frozen=True, slots=True)
class Need:
    """What a question is about. It holds nothing of the answer, so no aid can be chosen by it."""

    concept: str
    relation: str
    # Whether the concept is the relation's subject.
    forward: bool = True
    # The second term of a yes-or-no question. Empty where a list is asked for.
    other: str = ""
    # Whether `concept` is a dataset's topic, such as "heart diseases".
    is_topic: bool = False
    # How many requests of a dataset were about it before this one, so that each can be shown something new.
    turn: int = 0


Notes = Callable[[Need], Sequence[str]]
"""The lines of an aid for one question; none where nothing is held on its concept."""


def pair_need(subject: str, relation: str, object_: str, topic: str = "") -> Need:
    """Of a yes-or-no question, which is about its subject unless `topic` says otherwise."""
    if topic == object_:
        return Need(object_, relation, forward=False, other=subject)
    return Need(topic or subject, relation, other=object_)


def listing(concept: str, relation: str, forward: bool, names: Iterable[str]) -> str:
    """Several facts of one relation as a line: "gout is treated by: colchicine; naproxen."."""
    record = relation_named(relation)
    verb = record.denied_verb if relation.startswith(DENIAL) else record.verb
    opening = f"{concept} {verb}" if forward or record.symmetric else f"Each of these {verb} {concept}"
    return f"{opening}: {'; '.join(names)}."


def term_line(terms: Iterable[Candidate]) -> list[str]:
    """In alphabetical order, which says nothing of what goes with what."""
    ordered = sorted(set(terms), key=lambda term: (term.name.casefold(), term.id))
    return ["; ".join(f"{term.name} ({term.id})" for term in ordered) + "."] if ordered else []


def aid_title(aid: str) -> str:
    """A run made by a later release may name an aid that this one lacks."""
    return AIDS[aid].title if aid in AIDS else aid


def aided_by(request: Request) -> str:
    """Such as "aided by sources"; empty for a plain run."""
    if not request.aid:
        return ""
    return f"aided by {aid_title(request.aid)}" + (f" with {request.aid_corpus}" if request.aid_corpus else "")


def aid_method(request: Request) -> str:
    """For a report; empty for a plain run."""
    if not request.aid:
        return ""
    sentences = (
        f"This run is aided by {aid_title(request.aid)}, and is not pooled with plain runs.",
        AIDS[request.aid].method if request.aid in AIDS else "",
        f"Sentences on the concept from the corpus {request.aid_corpus} follow." if request.aid_corpus else "",
    )
    return " ".join(filter(None, sentences))
