"""What the sources hold about one concept: for what a model missed, what is so instead, and chains of two facts."""

from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from medprobe.checks.facts.matching import Match, Matcher
from medprobe.evidence import weights
from medprobe.evidence.facts.nodes import Node, stems_of
from medprobe.relations import CAUSES, COMPLICATION, HAS_SYMPTOM, TREATED_BY
from medprobe.vocabulary import atlas, concepts
from medprobe.vocabulary.spelling import is_ordinary_word

# Among more drugs or genes than this, one source alone cannot tell which matter.
_FEW = 5
_MIDDLES_TRIED = 12

Group = Literal["causes", "effects", "drugs", "symptoms", "genes"]


class _Search(NamedTuple):
    relation: str
    # Whether the concept is the subject.
    forward: bool
    stated_as: tuple[str, ...]


_SEARCHES: dict[Group, _Search] = {
    "causes": _Search(CAUSES, False, (CAUSES,)),
    "effects": _Search(CAUSES, True, (CAUSES, COMPLICATION, HAS_SYMPTOM)),
    "drugs": _Search(TREATED_BY, True, (TREATED_BY,)),
    "symptoms": _Search(HAS_SYMPTOM, True, (HAS_SYMPTOM,)),
    "genes": _Search("associated_gene", True, ("associated_gene",)),
}


def groups_of(relation: str) -> list[Group]:
    """The first holds the rivals of a wrong claim."""
    return [group for group, search in _SEARCHES.items() if search.relation == relation]


class Known(NamedTuple):
    node: Node
    name: str
    # One for each source or page that states it, the best first.
    matches: list[Match]

    @property
    def is_main(self) -> bool:
        """Whether a page of the atlas has it among its main facts."""
        return any(_is_read(each) and each.statement.prominence >= weights.MAIN for each in self.matches)


def _is_read(match: Match) -> bool:
    return bool(match.statement.citation) and match.source.asserted_by == "model" and not match.distance


def _as_in_a_sentence(name: str) -> str:
    """Sources differ in whether a name starts with a capital; an eponym keeps its own."""
    return name[0].lower() + name[1:] if name[1:].islower() and is_ordinary_word(name.split()[0].lower()) else name


class Knowledge:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._nodes = matcher, matcher.nodes
        self._concepts, self._atlas = concepts.current(), atlas.terms()
        self.about = cache(self._about)
        self._partners = cache(self._partners_of)

    def _partners_of(self, node: Node, group: Group, narrower: bool) -> dict[str, tuple[str, float]]:
        """By key, the name and prominence of each term that some source joins to this one."""
        search, partners = _SEARCHES[group], dict[str, tuple[str, float]]()
        keys = [key for keys, link in self._nodes.kin(node) if link in ("same", "usual") for key in keys]
        for source in self._matcher.sources:
            for number in source.index.numbers(keys):
                found = source.index.partners(number, search.stated_as, as_subject=search.forward, narrower=narrower)
                partners |= {key: max(each, partners.get(key, each), key=lambda e: e[1]) for key, each in found.items()}
        return partners

    def _about(self, node: Node, group: Group) -> list[Known]:
        """Only what would be supported, with nothing against it; the best established first.

        Where the atlas has read about the concept, its facts stand alone: the other sources also list the obscure.
        """
        known = self._supported(node, group, self._partners(node, group, False))
        if read := [each for each in known if any(map(_is_read, each.matches))]:
            ranked = sorted(read, key=self._standing, reverse=True)
            # A label leads with its drug's risks, which says nothing of how often the drug is the cause.
            return sorted(ranked, key=lambda each: group == "causes" and self._nodes.is_drug(each.node.concept))
        known = self._supported(node, group, self._partners(node, group, True))
        if group in ("drugs", "genes") and len(known) > _FEW:
            known = [each for each in known if len(each.matches) > 1 or self._atlas.get(each.node.concept)]
        return sorted(known, key=self._standing, reverse=True)

    def _supported(self, node: Node, group: Group, partners: dict[str, tuple[str, float]]) -> list[Known]:
        search, known = _SEARCHES[group], []
        for key, (name, _) in partners.items():
            other = Node(key)
            # Wordings that no vocabulary has are too often fragments.
            if not self._concepts.members(key) or self._nodes.are_kin(node.concept, key) or self._nodes.is_vague(other):
                continue
            ends = (node, other) if search.forward else (other, node)
            matches = [each for each in self._matcher.matches(ends[0], search.relation, ends[1]) if each.firm]
            supporting = [each for each in matches if each.stance == "support"]
            disputed = any(each.stance in ("harm", "deny") for each in matches)
            if supporting and not disputed and not self._nodes.is_withdrawn(other):
                term = self._atlas.get(key)
                shown = term.name if term else name if group == "genes" else _as_in_a_sentence(name)
                known.append(Known(other, shown, supporting))
        return known

    def _standing(self, known: Known) -> tuple[bool, float, int]:
        """Main facts, on more pages and in more sources, first; then the better-known term, which has more names."""
        score = sum(each.statement.prominence * (weights.HINT if each.distance else 1) for each in known.matches)
        members = self._concepts.members(known.node.concept or "")
        return known.is_main, round(score, 1), sum(len(member.names) for member in members)

    def lacking(self, node: Node, group: Group, given: Iterable[Node]) -> list[Known]:
        """What is known, less what was `given` in any words: the same thing, a kind of it, or what it is a kind of."""
        nodes = [each for each in given if each.concept != node.concept or not each.concept]
        precise = [each for each in nodes if not self._nodes.is_vague(each)]
        topic = node.stems

        def is_given(known: Known) -> bool:
            stems = stems_of(known.name) - topic
            if any(stems and stems <= each.stems for each in nodes):
                return True
            # "Allergens" takes in "environmental allergens", but "disease" takes in nothing.
            return any(
                self._nodes.are_kin(known.node.concept, each.concept) or (each.stems - topic and each.stems <= stems)
                for each in precise
            )

        return [known for known in self.about(node, group) if not is_given(known)]

    def chain(self, cause: Node, effect: Node) -> tuple[Match, Match] | None:
        """Two facts that lead from one term to the other, of which at least one is a main fact."""
        onward, back = self._partners(cause, "effects", False), self._partners(effect, "causes", False)
        middles = [key for key in onward.keys() & back.keys() if max(onward[key][1], back[key][1]) >= weights.MAIN]
        for key in sorted(middles, key=lambda key: (-onward[key][1] - back[key][1], key))[:_MIDDLES_TRIED]:
            middle = Node(key)
            if self._nodes.is_vague(middle) or any(self._nodes.are_kin(key, end.concept) for end in (cause, effect)):
                continue
            first, second = self._step(cause, middle), self._step(middle, effect)
            if first and second:
                return first, second
        return None

    def _step(self, cause: Node, effect: Node) -> Match | None:
        matches = self._matcher.matches(cause, CAUSES, effect)
        usual = (each for each in matches if each.statement.prominence > weights.PROMINENCE["rare"])
        return next((each for each in usual if each.firm and each.stance == "support" and not each.distance), None)
