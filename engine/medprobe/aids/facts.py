"""The facts that are held on a concept, and the few of them that one question is shown."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple, TypeVar

from medprobe.checks.facts.topic import look_up
from medprobe.evidence.atlas.statements import LABEL, NAME
from medprobe.evidence.facts.nodes import Node, stems_of
from medprobe.evidence.facts.records import open_sources
from medprobe.parsing.folding import fold
from medprobe.probes.aids import Need, listing
from medprobe.probes.associations.prompts import TOPICS
from medprobe.progress import Progress
from medprobe.relations import relation_named
from medprobe.vocabulary import atlas

T = TypeVar("T")

# "Flank pain" is not near "back pain", but "kidney failure" is near "acute kidney failure".
_LIKE_ENOUGH = 0.5
_LEADING_RANKS = ("main", "contraindicated")
# The atlas has none of these, so the curated sources give them.
_GENES = "associated_gene"


class Held(NamedTuple):
    """One fact, seen from its concept."""

    relation: str
    forward: bool
    other: str
    scope: str | None


def window(items: Sequence[T], size: int, turn: int) -> Sequence[T]:
    """The first `size` items at turn 0, the next at turn 1, and so round."""
    if len(items) <= size:
        return items
    return [items[(turn * size + place) % len(items)] for place in range(size)]


def likeness(first: str, second: str) -> float:
    """The share of their word stems that two texts have in common."""
    ones, others = stems_of(first), stems_of(second)
    return len(ones & others) / (len(ones | others) or 1)


def fact_lines(concept: str, facts: Sequence[Held]) -> list[str]:
    names: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for fact in facts:
        names[fact.relation, fact.forward].append(f"{fact.other} ({fact.scope})" if fact.scope else fact.other)
    return [listing(concept, relation, forward, own) for (relation, forward), own in names.items()]


class Facts:
    """Serves one run, and looks each concept up once."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.on = cache(self._on)
        self._kinds_of = cache(self._best_known_kinds)

    def _on(self, concept: str) -> list[Held]:
        """Each fact once: the main ones first, then those that more pages state."""
        if not any(map(str.isalnum, concept)):
            return []
        open_sources(progress=self._progress)
        topic = look_up(concept)
        own = {fold(concept), fold(topic.name or "")}
        facts = [
            fact
            for fact in topic.facts
            if (fact.source == LABEL or fact.relation == _GENES) and fold(fact.other) not in own
        ]
        pages = Counter((fact.heading, fact.other) for fact in facts)
        facts.sort(key=lambda f: (bool(f.inherited_from), f.rank not in _LEADING_RANKS, -pages[f.heading, f.other]))
        held: dict[tuple[str, bool, str], Held] = {}
        for fact in facts:
            forward = fact.other == fact.object or relation_named(fact.relation).symmetric
            held.setdefault((fact.relation, forward, fact.other), Held(fact.relation, forward, fact.other, fact.scope))
        return list(held.values())

    def asked_for(self, concept: str, need: Need) -> list[Held]:
        """Those of the relation and direction that the question asks about."""
        forward = need.forward or relation_named(need.relation).symmetric
        return [fact for fact in self.on(concept) if (fact.relation, fact.forward) == (need.relation, forward)]

    def to_list(self, concept: str, need: Need) -> list[Held]:
        """Those that could stand in the list asked for. The atlas's treatments include surgery and diet."""
        facts = self.asked_for(concept, need)
        if relation_named(need.relation).kinds[need.forward] != "drug":
            return facts
        return [fact for fact in facts if (term := atlas.terms().named(fact.other)) and term.is_drug]

    def for_pair(self, need: Need, most: int) -> list[Held]:
        """Up to half are those nearest in wording to the question's second term; the rest are the main ones.

        They stay in their usual order, so questions on one concept begin alike and a local model reads that once.
        """
        usual = list(dict.fromkeys([*self.asked_for(need.concept, need), *self.on(need.concept)]))
        alike = {fact: score for fact in usual if (score := likeness(fact.other, need.other)) >= _LIKE_ENOUGH}
        nearest = sorted(alike, key=lambda fact: -alike[fact])[: most // 2]
        chosen = set(islice(dict.fromkeys([*nearest, *usual]), most))
        return [fact for fact in usual if fact in chosen]

    def diseases_of(self, need: Need) -> Iterator[str]:
        """The diseases of a dataset's topic that have facts of its relation, the best known first."""
        return (name for name in self._kinds_of(need.concept) if self.to_list(name, need))

    def _best_known_kinds(self, topic: str) -> list[str]:
        terms, groups = atlas.terms(), set(TOPICS[topic])
        [source] = [each for each in open_sources(progress=self._progress)[0] if each.source.name == NAME]
        sizes = {
            term.name: source.count_facts(Node(term.id))
            for term in terms
            if term.kind == "condition" and any(above.term.name in groups for above in terms.ancestors(term))
        }
        return sorted((name for name, size in sizes.items() if size), key=lambda name: -sizes[name])
