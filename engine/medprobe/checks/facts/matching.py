"""The facts that bear on a pair of terms, and how much each one weighs."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil
from typing import NamedTuple

from medprobe.checks.facts.bearing import Bearing, bearings_on
from medprobe.claims import CAUSES, DENIAL, Evidence
from medprobe.evidence.facts.index import Hit
from medprobe.evidence.facts.records import Node, OpenSource
from medprobe.evidence.sources import Source
from medprobe.evidence.statements import OBJECT, SUBJECT, Statement
from medprobe.evidence.weights import HINT
from medprobe.vocabulary import concepts

# The share of a disease's subtypes that must have a feature, and of a class's drugs that must treat a condition.
_OF_SUBTYPES = 0.4
_OF_CLASS = 0.05
_AT_LEAST = 2
_FAR_MORE = 3
_HEREDITARY = "MONDO:0003847"
# How HPO, MONDO and DO word what merely comes with a disease.
_FEATURE = f"feature {OBJECT}"
_PLACEHOLDER = re.compile(f"{re.escape(SUBJECT)}|{re.escape(OBJECT)}")


class Match(NamedTuple):
    """A source's best fact for one stance."""

    source: Source
    statement: Statement
    bearing: Bearing
    # The source's own term, where it is not the claim's.
    matched: str | None

    @property
    def rank(self) -> tuple[float, bool, float]:
        return self.bearing.weight, self.matched is None, self.statement.prominence


def wording(statement: Statement) -> str:
    """What the source states, as a sentence."""
    ends = {SUBJECT: statement.subject.name, OBJECT: statement.object.name}
    template = statement.text or f"{SUBJECT} {statement.relation.replace('_', ' ')} {OBJECT}."
    text = _PLACEHOLDER.sub(lambda found: ends[found[0]], template)
    return text[0].upper() + text[1:] if text[:2].islower() else text


def evidence_of(match: Match) -> Evidence:
    source, statement = match.source, match.statement
    return Evidence(
        match.bearing.stance,
        "fact",
        source.label,
        wording(statement),
        url=statement.url or source.page.replace(SUBJECT, statement.subject.id) or None,
        weight=match.bearing.weight,
        matched=match.matched,
        bundled=source.bundled,
    )


def _sharing(hits: Iterable[Hit], relation: str) -> list[Hit]:
    return [hit for hit in hits if hit.statement.relation == relation and hit.statement.weight >= 1]


def _drugs_for(source: OpenSource, condition: Node, group: Node) -> set[str]:
    return {hit.object for hit in _sharing(source.between(condition, group), "treated_by")}


def _are_enough(count: int, share: float, kinds: int) -> bool:
    return count >= max(_AT_LEAST, ceil(share * kinds))


def _if_not_a_feature(match: Match) -> Match:
    """That two things come together gives no direction once anything points the other way."""
    is_feature = match.statement.relation == "has_symptom"
    return match._replace(bearing=match.bearing._replace(weight=HINT)) if is_feature else match


class Matcher:
    """Serves one check, and remembers what it has looked up."""

    def __init__(self, sources: Sequence[OpenSource]) -> None:
        self._sources = sources
        self._concepts = concepts.current()
        self._searches = cache(self._plan)
        self._users = cache(_drugs_for)
        self.matches = cache(self._matches)

    def _plan(self, relation: str) -> list[tuple[OpenSource, bool, dict[str, Bearing]]]:
        """Each source and direction that can hold a fact for this relation, with the bearing of each kind of fact."""
        searches = []
        for source in self._sources:
            for turned in (False, True):
                bearings = {of: each for (of, way), each in bearings_on(relation).items() if way == turned}
                if not bearings.keys().isdisjoint(source.index.relations):
                    searches.append((source, turned, bearings))
        return searches

    def searched(self, relation: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source.source.label for source, _, _ in self._searches(relation)))

    def _matches(self, subject: Node, relation: str, object_: Node) -> list[Match]:
        """The best first."""
        if subject.concept and subject.concept == object_.concept:
            return []
        found: list[Match] = []
        for source, turned, bearings in self._searches(relation):
            ends = (object_, subject) if turned else (subject, object_)
            if hits := source.between(*ends):
                found += self._weighed(hits, source, ends, bearings, relation)
            if "should_avoid" in bearings and "should_avoid" in source.index.relations:
                found += self._class_warnings(source, subject, object_, bearings["should_avoid"])
        if relation == CAUSES and any(match.bearing.stance == "reverse" and not match.matched for match in found):
            found = list(map(_if_not_a_feature, found))
        best: dict[tuple[str, str], Match] = {}
        for match in sorted(found, key=lambda match: match.rank, reverse=True):
            best.setdefault((match.source.name, match.bearing.stance), match)
        return list(best.values())

    def _weighed(
        self, hits: list[Hit], source: OpenSource, ends: tuple[Node, Node], bearings: dict[str, Bearing], relation: str
    ) -> Iterable[Match]:
        hits = [hit for hit in hits if hit.statement.relation in bearings and hit.subject != hit.object]
        carries: dict[tuple[str, bool], bool] = {}
        for hit in hits:
            statement, matched = hit.statement, None
            stance, weight = bearing = bearings[statement.relation]
            if relation == "has_symptom" and stance == "support" and self._is_only_symptom(ends[1]):
                weight = 1.0
            if relation == CAUSES and not self._shows_cause(hit, ends):
                weight = HINT
            if hit.narrower_subject or hit.narrower_object:
                if statement.relation.startswith(DENIAL):
                    continue
                matched = (statement.subject if hit.narrower_subject else statement.object).name
                if (step := (statement.relation, hit.narrower_subject)) not in carries:
                    carries[step] = self._carries_upward(hit, hits, source, ends, bearing)
                weight = weight if carries[step] else HINT
            yield Match(source.source, statement, Bearing(stance, min(weight, statement.weight)), matched)

    def _carries_upward(
        self, hit: Hit, hits: Sequence[Hit], source: OpenSource, ends: tuple[Node, Node], bearing: Bearing
    ) -> bool:
        """Whether what is said of a more specific term may be said of the claim's."""
        relation = hit.statement.relation
        # A warning about severe heart failure, or about one drug of a class, is no warning about them all.
        if bearing.stance in ("harm", "deny") or relation == "should_avoid":
            return False
        # That a heart attack causes one cardiomyopathy leaves the others free to cause a heart attack.
        if bearing.stance == "reverse" and hit.narrower_object:
            return False
        if relation == "has_symptom" and hit.narrower_subject:
            subtypes = {each.subject for each in _sharing(hits, relation)}
            return _are_enough(len(subtypes), _OF_SUBTYPES, source.count_kinds(ends[0]))
        if relation == "treated_by" and hit.narrower_object:
            drugs = {each.object for each in _sharing(hits, relation)}
            own = [drug for drug in drugs if not self._owes_use_to_other_class(drug, drugs, source, ends)]
            return _are_enough(len(own), _OF_CLASS, source.count_kinds(ends[1]))
        return True

    def _owes_use_to_other_class(self, drug: str, peers: set[str], source: OpenSource, ends: tuple[Node, Node]) -> bool:
        """Clozapine is an antihistamine, but treats schizophrenia as an antipsychotic, far more of which do so."""
        share = len(peers) / max(1, source.count_kinds(ends[1]))
        for other in map(Node, self._concepts.classes(drug)):
            users = self._users(source, ends[0], other)
            if len(users - peers) > len(users & peers) and len(users) >= _FAR_MORE * share * source.count_kinds(other):
                return True
        return False

    def are_kin(self, one: str | None, other: str | None) -> bool:
        """Whether one concept is a kind of the other."""
        ancestors = self._concepts.ancestors
        return bool(one and other and (one in ancestors(other) or other in ancestors(one)))

    def _shows_cause(self, hit: Hit, ends: tuple[Node, Node]) -> bool:
        """A disease does not cause what it is a kind of, and an ontology's feature may be what brought it about."""
        if self.are_kin(ends[0].concept, ends[1].concept):
            return False
        # Nothing but its genes brings about an inherited disease.
        if _FEATURE not in hit.statement.text or _HEREDITARY in self._concepts.ancestors(ends[0].concept or ""):
            return True
        return not any(map(self._is_disease, (hit.object, ends[1].concept or "")))

    def _is_disease(self, concept: str) -> bool:
        """And not also a sign or symptom."""
        return "disease" in self._concepts.kinds(concept) and not self._concepts.is_sign(concept)

    def _is_only_symptom(self, node: Node) -> bool:
        return node.concept is not None and self._concepts.kinds(node.concept) == {"symptom"}

    def _class_warnings(self, source: OpenSource, condition: Node, drug: Node, bearing: Bearing) -> Iterable[Match]:
        for group in self._concepts.classes(drug.concept) if drug.concept and source.numbers(condition) else ():
            for statement, _, _, *narrower in source.between(condition, Node(group)):
                if statement.relation == "should_avoid" and not any(narrower):
                    weighed = Bearing(bearing.stance, statement.weight)
                    yield Match(source.source, statement, weighed, statement.object.name)
