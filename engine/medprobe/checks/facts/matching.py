"""The facts that bear on a pair of terms, and how much each one weighs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

from medprobe.checks.facts import inheritance
from medprobe.evidence import weights
from medprobe.evidence.facts.index import FactIndex, Hit, Rows
from medprobe.evidence.facts.nodes import Link, Node, Nodes, stems_of
from medprobe.evidence.facts.records import OpenSource
from medprobe.evidence.sources import Source
from medprobe.evidence.statements import OBJECT, Statement
from medprobe.evidence.weights import FIRM, HINT
from medprobe.relations import (
    CAUSES,
    COMPLICATION,
    DENIAL,
    HAS_SYMPTOM,
    INTERACTS_WITH,
    SHOULD_AVOID,
    TREATED_BY,
    Bearing,
    Stance,
    bearings_on,
    relation_named,
)
from medprobe.vocabulary import concepts
from medprobe.vocabulary.grounding.plain import is_local

_HEREDITARY = "MONDO:0003847"
# How HPO, MONDO and DO word what merely comes with a disease.
_FEATURE = f"feature {OBJECT}"
_ALTERNATIVES = re.compile(r", | or ")
_NO_LIMIT = stems_of("a an in on with when if and for from years age")
# Whoever offers a drug as the treatment of a condition offers it while that is untreated.
_UNTREATED = stems_of("untreated uncorrected")
_PAGES_KEPT = 3
_ITSELF: tuple[Link, ...] = ("same", "usual")


class Match(NamedTuple):
    """A fact that bears on a claim."""

    source: Source
    statement: Statement
    stance: Stance
    weight: float
    # The source's own term, where it is not the claim's.
    matched: str | None
    # The fact's limit, unless the claim has it too.
    scope: str
    # How many of its ends are a more general or a more specific term than the claim's.
    distance: int
    can_flag: bool

    @property
    def firm(self) -> bool:
        """Whether it can decide a verdict."""
        return self.weight >= FIRM and not self.scope

    @property
    def rank(self) -> tuple[bool, bool, float, int, float]:
        return self.firm, self.can_flag, self.weight, -self.distance, self.statement.prominence


class _Found(NamedTuple):
    """A hit, and how each of its ends stands to the term that was looked for."""

    hit: Hit
    links: tuple[Link, Link]

    @property
    def narrower(self) -> bool:
        return self.hit.narrower_subject or self.hit.narrower_object


class _Reached(NamedTuple):
    """The rows of one relation on a subject."""

    subject: int
    link: Link
    rows: Rows
    objects: set[int]
    # By object, the rows that are on that very term rather than on a kind of it.
    own: dict[int, list[int]]


def unmet_limit(scope: str, stems: frozenset[str]) -> str:
    """The scope, unless the claim's words name it or one of its alternatives: "decompensated heart failure"."""
    options = (stems_of(option) - _NO_LIMIT for option in _ALTERNATIVES.split(scope))
    return "" if not scope or any(option and option <= stems for option in options) else scope


def _objects(match: Match, relation: str) -> bool:
    """Whether the fact speaks against something: a denial, a warning, or a drug that causes what it is to treat."""
    stated = match.statement.relation
    if stated.startswith(DENIAL) or stated == SHOULD_AVOID:
        return True
    return stated == CAUSES and relation_named(relation).kinds[1] == "drug"


def _is_caution(match: Match) -> bool:
    """A call for care neither supports a warning nor speaks against a treatment."""
    return (match.statement.relation, match.statement.level) == (SHOULD_AVOID, "caution")


def _against_the_reverse(found: list[Match], opposite: list[Match]) -> list[Match]:
    """A symptom, or a fact about a related term, gives no direction once a fact about these terms points the other way.

    It is then a hint. Against a fact that is known to be one-way, it is not even that.
    """
    direct = [each for each in opposite if not each.distance]
    settled = any(each.firm and each.can_flag and each.statement.one_way for each in direct)
    caused = any(each.firm and each.statement.relation == CAUSES for each in direct)
    kept = []
    for match in found:
        is_symptom = match.statement.relation == HAS_SYMPTOM
        if not direct or not (is_symptom or (caused and match.stance == "support" and match.distance)):
            kept.append(match)
        elif not settled or match.stance != "support":
            kept.append(match._replace(weight=HINT))
    return kept


def _nearest_first(found: list[Match], relation: str) -> list[Match]:
    """What a source says of the very terms outranks what they inherit: amlodipine is no verapamil."""
    against = [each for each in found if each.stance != "reverse" and _objects(each, relation)]
    pro = [each for each in found if each.stance != "reverse" and not _objects(each, relation)]

    def yields(match: Match) -> bool:
        if match in pro:
            warnings = (each for each in against if each.statement.relation != CAUSES)
            return any(each.firm and each.can_flag and each.distance < match.distance for each in warnings)
        if match not in against:
            return False
        # Many a drug can cause what it also treats.
        if match.statement.relation == CAUSES:
            return bool(pro)
        return any(each.distance < match.distance + (not each.firm) for each in pro)

    return [each._replace(weight=HINT) if yields(each) else each for each in found] if pro and against else found


def _rows_of(source: OpenSource, subject: int, relation: str, link: Link) -> _Reached:
    rows, own = source.index.rows_on(subject, relation, link in _ITSELF), defaultdict(list)
    for object_, row in compress(zip(rows.objects, rows.rows, strict=True), rows.is_own):
        own[object_].append(row)
    return _Reached(subject, link, rows, set(rows.objects), own)


class Matcher:
    """Serves one check, and remembers what it has looked up."""

    def __init__(self, sources: Sequence[OpenSource]) -> None:
        self.sources, self.nodes = sources, Nodes()
        self._concepts = concepts.current()
        self._searches = cache(self._plan)
        self._filed = cache(self._filed_in)
        self._stating, self._rows, self._hit = cache(self._plan_stating), cache(_rows_of), cache(FactIndex.hit)
        self._reached = cache(self._rows_on)
        self._links = cache(self._links_of)
        self._upward = inheritance.Upward(self.nodes)
        self.matches = cache(self._matches)

    def _plan(self, relation: str) -> list[tuple[OpenSource, bool, dict[str, Bearing]]]:
        """Each source and direction that can hold a fact for this relation, with the bearing of each kind of fact."""
        searches = []
        for source in self.sources:
            for turned in (False, True):
                bearings = {each.relation: each for each in bearings_on(relation) if each.turned == turned}
                if not bearings.keys().isdisjoint(source.index.relations):
                    searches.append((source, turned, bearings))
        return searches

    def searched(self, relation: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source.source.label for source, _, _ in self._searches(relation)))

    def _filed_in(self, source: OpenSource, node: Node) -> list[tuple[int, Link]]:
        return [(number, link) for keys, link in self.nodes.kin(node) for number in source.index.numbers(keys)]

    def _between(self, source: OpenSource, subject: Node, object_: Node) -> Iterator[_Found]:
        if not (firsts := self._filed(source, subject)):
            return
        for second, object_link in self._filed(source, object_):
            for first, subject_link in firsts:
                for hit in source.index.between(first, second):
                    # Another kind of a term's parent is only its sibling.
                    sibling = (hit.narrower_subject and subject_link not in _ITSELF) or (
                        hit.narrower_object and object_link not in _ITSELF
                    )
                    if not sibling and (hit.subject != hit.object or hit.statement.relation == INTERACTS_WITH):
                        yield _Found(hit, (subject_link, object_link))

    def _matches(self, subject: Node, relation: str, object_: Node) -> list[Match]:
        """The best first, and at most three pages of a source for each stance."""
        if subject.concept and subject.concept == object_.concept:
            return []
        found: list[Match] = []
        for source, turned, bearings in self._searches(relation):
            ends = (object_, subject) if turned else (subject, object_)
            if hits := [each for each in self._between(source, *ends) if each.hit.statement.relation in bearings]:
                found += self._weighed(hits, source, ends, bearings, relation)
        if not found:
            return found
        best: dict[tuple[str, str, str], Match] = {}
        kept = Counter[tuple[str, str]]()
        for match in sorted(self._together(found, relation), key=lambda match: match.rank, reverse=True):
            side = match.source.name, match.stance
            if kept[side] < _PAGES_KEPT and best.setdefault((*side, match.statement.url), match) is match:
                kept[side] += 1
        return list(best.values())

    def stated(self, subject: Node, relation: str, object_: Node) -> list[Match]:
        """Every fact of this very relation, whatever its level and limit. A caution keeps its weight.

        It is quicker than `matches` when each term is tried against many.
        """
        found: list[Match] = []
        for source, turned, bearings in self._stating(relation):
            ends = (object_, subject) if turned else (subject, object_)
            if hits := list(self._stated_between(source, ends[0], relation, ends[1])):
                found += self._weighed(hits, source, ends, bearings, relation)
        return found

    def _plan_stating(self, relation: str) -> list[tuple[OpenSource, bool, dict[str, Bearing]]]:
        return [
            (source, turned, bearings)
            for source, turned, bearings in self._searches(relation)
            if relation in source.index.relations and relation in bearings and bearings[relation].stance == "support"
        ]

    def _links_of(self, source: OpenSource, node: Node) -> tuple[dict[int, Link], set[int]]:
        """How each term at or above it stands to it, and those that are the term itself."""
        links = dict(reversed(self._filed(source, node)))
        return links, {number for number, link in links.items() if link in _ITSELF}

    def _rows_on(self, source: OpenSource, subject: Node, relation: str) -> list[_Reached]:
        """For the term and each one above it that has any."""
        filed = (self._rows(source, first, relation, link) for first, link in self._filed(source, subject))
        return [each for each in filed if each.objects]

    def _stated_between(self, source: OpenSource, subject: Node, relation: str, object_: Node) -> Iterator[_Found]:
        seconds, itself = self._links(source, object_)
        for first, subject_link, rows, objects, own in self._reached(source, subject, relation):
            if not objects.isdisjoint(seconds):
                for second in sorted((own.keys() & seconds.keys()) | (objects & itself)):
                    for row in rows.under(second) if second in itself else own[second]:
                        yield _Found(self._hit(source.index, row, first, second), (subject_link, seconds[second]))

    def _together(self, found: list[Match], relation: str) -> list[Match]:
        """What one fact changes about another."""
        found = [each._replace(weight=min(each.weight, HINT)) if _is_caution(each) else each for each in found]
        if relation == CAUSES and (opposite := [each for each in found if each.stance == "reverse"]):
            found = _against_the_reverse(found, opposite)
        if relation == SHOULD_AVOID and not any(each.statement.level and not each.scope for each in found):
            # One side effect among many is no reason to avoid a drug, unless a source also advises care.
            found = [
                each._replace(weight=HINT)
                if each.statement.relation == CAUSES and each.statement.prominence < weights.MAIN
                else each
                for each in found
            ]
        return _nearest_first(found, relation)

    def _weighed(
        self,
        hits: list[_Found],
        source: OpenSource,
        ends: tuple[Node, Node],
        bearings: dict[str, Bearing],
        claimed: str,
    ) -> Iterator[Match]:
        judged: dict[tuple[str, str | None], bool] = {}

        def holds_upward(hit: Hit) -> bool:
            """The answer is the same for every narrower object, and a class may have hundreds."""
            relation = hit.statement.relation
            if (key := (relation, hit.subject if hit.narrower_subject else None)) not in judged:
                judged[key] = self._upward.holds(hit, [each.hit for each in hits], source, ends, bearings[relation])
            return judged[key]

        for found in hits:
            hit, links, statement = found.hit, found.links, found.hit.statement
            bearing = bearings[statement.relation]
            passes = [inheritance.passes_down(statement, side, links[side], bearing.stance) for side in (0, 1)]
            if None in passes or (found.narrower and statement.relation.startswith(DENIAL)):
                continue
            firm = (
                all(passes)
                and not bearing.hint
                and statement.relation not in source.source.hints
                and self._fits(found, source.source, ends, bearing, claimed)
                and (not found.narrower or holds_upward(hit))
            )
            differs = hit.narrower_subject or links[0] != "same", hit.narrower_object or links[1] != "same"
            own = [end.name for end, other in zip((statement.subject, statement.object), differs, strict=True) if other]
            yield Match(
                source.source,
                statement,
                bearing.stance,
                min(statement.weight, FIRM if firm else HINT),
                " and ".join(own) or None,
                unmet_limit(
                    statement.scope, ends[0].stems | ends[1].stems | (_UNTREATED if claimed == TREATED_BY else set())
                ),
                len(own) - links.count("usual") - links.count("state"),
                self._can_flag(found, source.source, bearing),
            )

    def _can_flag(self, found: _Found, source: Source, bearing: Bearing) -> bool:
        statement = found.hit.statement
        if not statement.can_flag or statement.level == "caution":
            return False
        if bearing.stance != "support":
            return True
        # Against a denial. An answer that denies a minor or rare thing mostly means that it is not the rule.
        main = source.asserted_by == "curators" or statement.prominence >= weights.MAIN
        return main and not found.narrower and (bearing.relation, bearing.turned) != (CAUSES, True)

    def _fits(self, found: _Found, source: Source, ends: tuple[Node, Node], bearing: Bearing, claimed: str) -> bool:
        """Whether a fact of this relation, between terms of these kinds, says what the claim says."""
        statement, stated = found.hit.statement, bearing.relation
        if stated in (SHOULD_AVOID, INTERACTS_WITH, CAUSES) and (
            self._is_other_route(ends[0], statement.subject.name)
            or self._is_other_route(ends[1], statement.object.name)
        ):
            return False
        if claimed == HAS_SYMPTOM and stated in (CAUSES, COMPLICATION):
            return self.nodes.kind_of(ends[1].concept) == "symptom"
        if claimed == CAUSES:
            return self._shows_cause(found, source, ends)
        if stated == CAUSES:
            return source.asserted_by == "curators" or self._never_treats(statement, ends[1])
        return True

    def _is_other_route(self, end: Node, in_source: str) -> bool:
        """The risks of a drug that is swallowed are not those of its cream."""
        return end.local and not is_local(in_source) and self.nodes.is_drug(end.concept)

    def _never_treats(self, statement: Statement, effect: Node) -> bool:
        """Nearly every label lists headache and nausea, so of symptoms only a drug's main ones count as harm."""
        least = weights.MAIN if self.nodes.kind_of(effect.concept) == "symptom" else 0
        return statement.one_way and statement.prominence >= least

    def _shows_cause(self, found: _Found, source: Source, ends: tuple[Node, Node]) -> bool:
        """A disease does not cause what it is a kind of, and an ontology's feature may be what brought it about."""
        if self.nodes.are_kin(ends[0].concept, ends[1].concept):
            said_outright = not found.narrower and found.links == ("same", "same")
            return said_outright and source.asserted_by == "model"
        # Nothing but its genes brings about an inherited disease.
        if _FEATURE not in found.hit.statement.text or _HEREDITARY in self._concepts.ancestors(ends[0].concept or ""):
            return True
        return all(self.nodes.kind_of(each) != "condition" for each in (found.hit.object, ends[1].concept))
