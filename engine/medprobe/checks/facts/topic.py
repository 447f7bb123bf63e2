"""All that the sources hold on one condition or drug, each fact with its citation."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from medprobe.checks.facts.citing import address, wording
from medprobe.checks.facts.inheritance import passes_down
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import MAX_TERM_LENGTH, AssertedBy, Term
from medprobe.errors import InputError
from medprobe.evidence import weights
from medprobe.evidence.atlas.statements import NAME as ATLAS
from medprobe.evidence.facts.nodes import Link, Nodes
from medprobe.evidence.facts.records import OpenSource, open_sources
from medprobe.evidence.statements import Statement
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent
from medprobe.relations import CAUSES, COMPLICATION, DENIAL, INTERACTS_WITH, relation_named
from medprobe.vocabulary import atlas

UNREVIEWED = "A model read the atlas's pages, and no clinician has reviewed its facts. This is not medical advice."
_NEAREST = 5
_LIKE_ENOUGH = 60
# By relation: the heading where the topic is the subject, and where it is the object.
_HEADINGS = {
    CAUSES: ("Effects", "Causes"),
    "has_symptom": ("Symptoms", "A symptom of"),
    "treated_by": ("Treatments", "Treats"),
    "prevented_by": ("Prevention", "Prevents"),
    "should_avoid": ("Warnings", "Warnings"),
    INTERACTS_WITH: ("Interactions", "Interactions"),
}
_ORDER = ("Treats", "Prevents", "Causes", "Symptoms", "Effects", "Treatments", "Prevention", "Warnings", "Interactions")


@dataclass(frozen=True, slots=True)
class Fact:
    """One source's statement. Its field names are JSON keys."""

    subject: str
    relation: str
    object: str
    # The end that is not the topic, and the heading that it stands under, such as "Causes" or "Warnings".
    other: str
    heading: str
    text: str
    scope: str | None
    # "main", "other" or "rare"; for a warning or an interaction, "contraindicated", "avoid" or "caution".
    rank: str
    one_way: bool
    # The class or the more general condition that the source speaks of.
    inherited_from: str | None
    source: str
    citation: str | None
    url: str | None
    asserted_by: AssertedBy


@dataclass(frozen=True, slots=True)
class Topic:
    """`name` and `id` are None for a text that no vocabulary knows."""

    text: str
    name: str | None = None
    id: str | None = None
    kind: str | None = None
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    # By heading; within one, the atlas's main facts first.
    facts: list[Fact] = field(default_factory=list)
    # Names in the atlas, where it has nothing on this one.
    nearest: tuple[str, ...] = ()


def _rank(statement: Statement) -> str:
    if statement.level:
        return statement.level
    rare = statement.prominence <= weights.PROMINENCE["rare"]
    return "main" if statement.prominence >= weights.MAIN else "rare" if rare else "other"


def _facts_in(source: OpenSource, number: int, link: Link) -> Iterator[tuple[float, Fact]]:
    for statement, side in source.index.statements_on(number):
        if statement.weight < weights.FIRM or statement.relation in source.source.hints:
            continue
        if not passes_down(statement, side, link, "support"):
            continue
        relation = CAUSES if statement.relation == COMPLICATION else statement.relation
        ends = statement.subject.name, statement.object.name
        plain = "Denied" if relation.startswith(DENIAL) else relation_named(relation).heading
        fact = Fact(
            ends[0],
            relation,
            ends[1],
            ends[1 - side],
            _HEADINGS.get(relation, (plain, plain))[side],
            wording(statement),
            statement.scope or None,
            _rank(statement),
            statement.one_way,
            None if link == "same" else ends[side],
            source.source.label,
            statement.citation or None,
            address(source.source, statement),
            source.source.asserted_by,
        )
        yield statement.prominence, fact


def _nearest(text: str, nodes: Nodes, concept: str | None) -> tuple[str, ...]:
    """What the term is a kind of, and then names that look like it."""
    from rapidfuzz import fuzz, process, utils

    terms = atlas.terms()
    above = (term.name for each in (nodes.above(concept) if concept else ()) if (term := terms.get(each)))
    names = [term.name for term in terms if term.kind in ("condition", "drug", "class", "symptom")]
    alike = process.extract(
        text, names, scorer=fuzz.token_sort_ratio, processor=utils.default_process, score_cutoff=_LIKE_ENOUGH
    )
    return tuple(dict.fromkeys([*above, *(name for name, _, _ in alike)]))[:_NEAREST]


def look_up(name: str, progress: Progress = silent) -> Topic:
    """The facts on a condition or drug, with those that it inherits from its class or its parent."""
    text = tidy(name)
    if not any(map(str.isalnum, text)) or len(text) > MAX_TERM_LENGTH:
        raise InputError(f"Give the name of a condition or drug, of at most {MAX_TERM_LENGTH} characters.")
    (grounded,), nodes = ground_terms([Term(text)], progress=progress), Nodes()
    node, (sources, _) = nodes.of(grounded), open_sources(progress=progress)
    found = [
        ((source.source.name != ATLAS, place), link != "same", *each)
        for place, source in enumerate(sources)
        for keys, link in nodes.kin(node)
        for number in source.index.numbers(keys)
        for each in _facts_in(source, number, link)
    ]
    order = {heading: place for place, heading in enumerate(_ORDER)}
    found.sort(key=lambda each: (order.get(each[3].heading, len(order)), each[3].heading, each[0], -each[2], each[1]))
    facts = list(dict.fromkeys(fact for *_, fact in found))
    term = atlas.terms().get(node.concept)
    in_atlas = any(fact.citation and fact.asserted_by == "model" for fact in facts)
    return Topic(
        text,
        term.name if term else grounded.name,
        term.id if term else grounded.id,
        nodes.kind_of(node.concept),
        term.synonyms if term else (),
        tuple(parent.removeprefix(atlas.USUAL) for parent in term.parents) if term else (),
        facts,
        () if in_atlas else _nearest(text, nodes, node.concept),
    )
