"""The warnings and interactions that the sources hold between two terms."""

from collections.abc import Iterator
from functools import cache

from medprobe.checks.facts.matching import Match
from medprobe.checks.facts.run import Lookup
from medprobe.evidence.facts.nodes import Node
from medprobe.evidence.weights import FIRM
from medprobe.relations import INTERACTS_WITH, PREVENTED_BY, SHOULD_AVOID, TREATED_BY

RELATIONS = (SHOULD_AVOID, INTERACTS_WITH, TREATED_BY, PREVENTED_BY)
_LOOSE = ("group", "category")


class Warnings:
    """Serves one answer, and remembers what it has looked up."""

    def __init__(self, lookup: Lookup) -> None:
        self._sources, self._nodes, self._stated = lookup.sources, lookup.nodes, lookup.matcher.stated
        self.between = cache(self._between)
        self._uses, self._kind_of = cache(self._stated), cache(self._nodes.kind_of)

    def _between(self, drug: Node, other: Node, is_drug: bool) -> list[Match]:
        """Each has its whole limit as its `scope`, and is sure if its weight is firm."""
        found = self._stated(other, INTERACTS_WITH if is_drug else SHOULD_AVOID, drug)
        if not found:
            return found
        kept = [each for match in found if (each := self._as_it_holds(match, (drug, other)))]
        kinds = {each.statement.subject.id for each in found if not is_drug and each.statement.level != "caution"}
        return kept + [match for kind in sorted(kinds) for match in self._on_kind(drug, other, kind)]

    def _as_it_holds(self, match: Match, ends: tuple[Node, Node]) -> Match | None:
        """None for a fact that does not pass to these terms. A hint stays one, as does what is true of only some."""
        if match.matched and any(self._is_of_member(match, end) for end in ends):
            return None
        if match.weight < FIRM:
            is_of_some = match.statement.some_only and self._is_of_classes(match, ends)
            if any(end.local for end in ends) or (match.matched and not is_of_some):
                return None
        return match if match.scope == match.statement.scope else match._replace(scope=match.statement.scope)

    def _is_of_classes(self, match: Match, ends: tuple[Node, Node]) -> bool:
        near = {key for end in ends for keys, link in self._nodes.kin(end) if link not in _LOOSE for key in keys}
        return {match.statement.subject.id, match.statement.object.id} <= near

    def _is_of_member(self, match: Match, end: Node) -> bool:
        """Phenelzine's warnings are not those of "an antidepressant", nor are one drug's interactions its class's."""
        stated = match.statement
        wide = ("group", "class") if stated.relation == INTERACTS_WITH else ("group",)
        if not match.matched or self._kind_of(end.concept) not in wide:
            return False
        return any(end.concept in self._nodes.above(each.id) for each in (stated.subject, stated.object) if each.id)

    def _on_kind(self, drug: Node, condition: Node, kind: str) -> Iterator[Match]:
        """Warnings on one kind of the condition. That is their limit, unless it is what the name usually means."""
        link = self._nodes.above(kind).get(condition.concept or "") if kind else None
        for match in self._stated(Node(kind), SHOULD_AVOID, drug) if link in ("usual", "parent") else ():
            stated = match.statement
            if match.weight >= FIRM and stated.subject.id == kind and not self._is_of_member(match, drug):
                limits = (stated.subject.name if link == "parent" else "", stated.scope)
                yield match._replace(scope=", ".join(filter(None, limits)), distance=match.distance + 1)

    def is_outranked(self, warning: Match, drug: Node, condition: Node, *, is_topic: bool) -> bool:
        """Whether a use of these very terms outranks a warning that they inherit: aspirin treats a heart attack.

        Where the condition is only the answer's topic, a drug that treats or prevents it is named for that.
        """
        relations = (TREATED_BY, PREVENTED_BY) if is_topic else (TREATED_BY,) if warning.distance else ()
        uses = (each for relation in relations for each in self._uses(condition, relation, drug))
        return any(each.firm and each.distance < warning.distance + is_topic for each in uses)

    def is_used_for(self, drug: Node, condition: Node) -> bool:
        return any(each.weight >= FIRM for each in self._uses(condition, TREATED_BY, drug))

    def cover(self, drug: Node) -> bool:
        """Whether the drug or its class has a warning. A loose group, such as the antibiotics, vouches for none."""
        keys = [key for keys, link in self._nodes.kin(drug) if link != "group" for key in keys]
        return any(
            source.index.partners(number, (SHOULD_AVOID,), as_subject=False, narrower=False)
            for source in self._sources
            if SHOULD_AVOID in source.index.relations
            for number in source.index.numbers(keys)
        )
