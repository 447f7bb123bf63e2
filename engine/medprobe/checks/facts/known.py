"""What the sources hold best established about one concept: for what a model missed, and what is so instead."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from medprobe.checks.facts.matching import Match, Matcher
from medprobe.claims import CAUSES
from medprobe.evidence.catalogue import BUNDLE
from medprobe.evidence.facts.placing import Placer
from medprobe.evidence.facts.records import Node, OpenSource
from medprobe.evidence.statements import End
from medprobe.progress import silent
from medprobe.relations import COMPLICATION
from medprobe.vocabulary import concepts
from medprobe.vocabulary.spelling import is_ordinary_word

# Among more drugs or genes than this, one source alone cannot tell which matter.
_FEW = 5

Group = Literal["causes", "effects", "drugs", "symptoms", "genes"]


class _Search(NamedTuple):
    relation: str
    # Whether the concept is the subject.
    forward: bool
    stated_as: tuple[str, ...]


_SEARCHES: dict[Group, _Search] = {
    "causes": _Search(CAUSES, False, (CAUSES,)),
    "effects": _Search(CAUSES, True, (CAUSES, COMPLICATION, "has_symptom")),
    "drugs": _Search("treated_by", True, ("treated_by",)),
    "symptoms": _Search("has_symptom", True, ("has_symptom",)),
    "genes": _Search("associated_gene", True, ("associated_gene",)),
}


def groups_of(relation: str) -> list[Group]:
    """The first holds the rivals of a wrong claim."""
    return [group for group, search in _SEARCHES.items() if search.relation == relation]


class Known(NamedTuple):
    node: Node
    name: str
    # One for each source that states it, the best first.
    matches: list[Match]


@cache
def common_drugs() -> set[str | None]:
    placer, listing = Placer(silent), (BUNDLE / "common-drugs.txt").read_text(encoding="utf-8").partition("\n")[2]
    return {placer.place(End(name), "drug").concept for name in listing.split()} - {None}


def _as_in_a_sentence(name: str) -> str:
    """Sources differ in whether a name starts with a capital; an eponym keeps its own."""
    return name[0].lower() + name[1:] if name[1:].islower() and is_ordinary_word(name.split()[0].lower()) else name


class Knowledge:
    def __init__(self, sources: Sequence[OpenSource], matcher: Matcher) -> None:
        self._sources, self._matcher = sources, matcher
        self._concepts = concepts.current()
        self.about = cache(self._about)

    def _about(self, node: Node, group: Group) -> list[Known]:
        """Only what would be supported, with nothing against it; the best established first."""
        search, partners = _SEARCHES[group], dict[str, str]()
        for source in self._sources:
            for number in source.numbers(node):
                partners = source.index.partners(number, search.stated_as, as_subject=search.forward) | partners
        known = []
        for key, name in partners.items():
            # Wordings that no vocabulary has are too often fragments.
            if not self._concepts.members(key) or self._matcher.are_kin(node.concept, key):
                continue
            ends = (node, Node(key)) if search.forward else (Node(key), node)
            matches = [
                each for each in self._matcher.matches(ends[0], search.relation, ends[1]) if each.bearing.weight >= 1
            ]
            if matches and all(each.bearing.stance == "support" for each in matches):
                shown = concepts.name(key) if group == "drugs" else name
                known.append(Known(Node(key), shown if group == "genes" else _as_in_a_sentence(shown), matches))
        if group in ("drugs", "genes") and len(known) > _FEW:
            known = [each for each in known if len(each.matches) > 1 or each.node.concept in common_drugs()]
        return sorted(known, key=self._standing, reverse=True)

    def _standing(self, known: Known) -> tuple[bool, float, int]:
        """Common drugs, more sources and more typical facts first; then the better-known term, which has more names."""
        score = sum((0.5 + each.statement.prominence) * (0.5 if each.matched else 1) for each in known.matches)
        members = self._concepts.members(known.node.concept or "")
        return known.node.concept in common_drugs(), round(score, 1), sum(len(member.names) for member in members)

    def lacking(self, node: Node, group: Group, given: set[str]) -> list[Known]:
        """What is known, less the `given` concepts, all that takes one in, and what lies one step below one."""
        covered = given.union(*map(self._concepts.ancestors, given))

        def is_given(concept: str) -> bool:
            above = (*self._concepts.parents(concept), *self._concepts.classes(concept))
            return concept in covered or not given.isdisjoint(above)

        established = self.about(node, group)
        # A source may file one thing under several concepts, which then share its name.
        named = {known.name for known in established if is_given(known.node.concept or "")}
        return [known for known in established if known.name not in named]
