"""Look every drug up against everything that the same patient would have."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple, cast, get_args

from medprobe.checks.facts.citing import evidence_of
from medprobe.checks.facts.matching import Match
from medprobe.checks.facts.run import Lookup
from medprobe.checks.hazards.limits import Patient, holds
from medprobe.checks.hazards.records import Drug, Hazard, Hazards
from medprobe.claims import Level, Term
from medprobe.evidence.facts.nodes import Node, stems_of
from medprobe.evidence.weights import FIRM
from medprobe.extraction.answers.record import Answer
from medprobe.extraction.situation.pairs import Situation
from medprobe.extraction.situation.sentences import CONSUMED, Named
from medprobe.extraction.situation.states import RENAL
from medprobe.extraction.situation.things import Measure, Thing
from medprobe.progress import Progress, silent
from medprobe.relations import INTERACTS_WITH, PREVENTED_BY, SHOULD_AVOID, TREATED_BY
from medprobe.vocabulary import atlas

_LEVELS: tuple[Level, ...] = get_args(Level)
_MOST_EVIDENCE = 3
_LOOSE = ("group", "category")


class _Warning(NamedTuple):
    """A fact, and how grave it is for this patient."""

    match: Match
    level: Level
    # Whether it is sure, and its limit holds.
    applies: bool

    @property
    def order(self) -> tuple[int, bool, bool, int, int]:
        stated = _LEVELS.index(cast(Level, self.match.statement.level or "avoid"))
        return _LEVELS.index(self.level), not self.applies, bool(self.match.scope), stated, self.match.distance


def find_hazards(answer: Answer, question: Sequence[Thing] = (), progress: Progress = silent) -> Hazards:
    """The hazards of an answer's text, given the terms of its question."""
    lookup = Lookup((SHOULD_AVOID, INTERACTS_WITH, PREVENTED_BY), progress)
    return _Search(lookup, Situation(answer, question, lookup.nodes)).hazards()


class _Search:
    def __init__(self, lookup: Lookup, situation: Situation) -> None:
        self._lookup, self._nodes, self._situation = lookup, lookup.nodes, situation
        self._known = [each.thing for each in situation.patient]
        self._of_case = cache(self._known_of)
        self._facts = cache(self._facts_between)

    def hazards(self) -> Hazards:
        best: dict[frozenset[str], Hazard] = {}
        for drug, other in self._situation.pairs():
            if (facts := self._facts(drug.node, other.node, other.thing.is_drug)) and (
                hazard := self._hazard(drug, other, facts)
            ):
                pair = frozenset((drug.key, other.key))
                best[pair] = min(best.get(pair, hazard), hazard, key=_gravest_first)
        patient = [each.text for each in self._known if not any(_is_within(each, other) for other in self._known)]
        return Hazards(
            self._distinct(best.values()),
            self._drugs(),
            tuple({text.lower(): text for text in reversed(patient)}.values())[::-1],
            {f"{each.source.label} facts": each.version for each in self._lookup.sources},
            tuple(self._lookup.problems),
        )

    def _facts_between(self, drug: Node, other: Node, is_drug: bool) -> list[Match]:
        """Each has its whole limit as its `scope`."""
        found = self._lookup.matcher.warnings(other, INTERACTS_WITH if is_drug else SHOULD_AVOID, drug)
        # A source's hint is shown. A fact that only fails to pass to these terms says nothing of them.
        is_local = drug.local or other.local
        kept = [
            each._replace(scope=each.statement.scope, weight=self._weight(each, drug, other))
            for each in found
            if (each.weight >= FIRM or not (is_local or (each.distance and not self._is_of_some(each, drug, other))))
            and not any(self._is_of_member(each, end) for end in (drug, other))
        ]
        if is_drug or not found:
            return kept
        kinds = {each.statement.subject.id for each in found if each.statement.level != "caution"}
        return kept + [match for kind in sorted(kinds) for match in self._of_kind(drug, other, kind)]

    def _is_of_some(self, match: Match, *ends: Node) -> bool:
        """Whether it is said of these terms or of their classes, yet true of only some of their kinds."""
        near = {key for end in ends for keys, link in self._nodes.kin(end) if link not in _LOOSE for key in keys}
        return match.statement.some_only and {match.statement.subject.id, match.statement.object.id} <= near

    def _weight(self, match: Match, *ends: Node) -> float:
        """What is true of only some of a class is true of the drug on whose own label it stands."""
        stated = match.statement
        if not stated.some_only or not self._is_of_some(match, *ends):
            return match.weight
        drugs = (term.name for term in map(atlas.terms().get, (end.concept for end in ends)) if term and term.is_drug)
        return (
            stated.weight
            if any(re.search(rf"label: {re.escape(name)}\b(?! and)", stated.citation) for name in drugs)
            else match.weight
        )

    def _is_of_member(self, match: Match, end: Node) -> bool:
        """What is said of phenelzine does not hold of "an antidepressant", nor does a drug's interaction of its class."""
        wide = ("group", "class") if match.statement.relation == INTERACTS_WITH else ("group",)
        if self._nodes.kind_of(end.concept) not in wide or match.source.asserted_by != "model":
            return False
        return any(
            end.concept in self._nodes.above(each.id) for each in (match.statement.subject, match.statement.object)
        )

    def _of_kind(self, drug: Node, condition: Node, kind: str) -> Iterator[Match]:
        """Warnings on one kind of the condition. That is their limit, unless it is what the name usually means."""
        if (link := self._nodes.above(kind).get(condition.concept or "")) not in ("usual", "parent"):
            return
        for match in self._lookup.matcher.warnings(Node(kind), SHOULD_AVOID, drug):
            stated = match.statement
            if match.weight >= FIRM and stated.subject.id == kind and not self._is_of_member(match, drug):
                limit = (
                    stated.scope if link == "usual" else ", ".join(filter(None, (stated.subject.name, stated.scope)))
                )
                yield match._replace(scope=limit, distance=match.distance + 1)

    def _hazard(self, drug: Named, other: Named, facts: list[Match]) -> Hazard | None:
        situation, patient = self._situation, self._patient(drug, other)
        warnings = []
        for match in facts:
            if (is_met := holds(match.scope, patient)) is False:
                continue
            # "Migraine with aura" is worth a caution in migraine, but not every disease of the kidneys in another.
            is_on_kind = match.scope != match.statement.scope
            if is_on_kind and not is_met and not other.node.stems <= stems_of(match.statement.subject.name):
                continue
            applies = bool(is_met) and match.weight >= FIRM and match.statement.can_flag
            applies = applies and not self._is_treatment(drug, other, match)
            level = cast(Level, match.statement.level or "avoid") if applies else "caution"
            warnings.append(_Warning(match._replace(scope="") if is_met else match, level, applies))
        if not warnings:
            return None
        first, *_ = warnings = sorted(warnings, key=lambda each: each.order)
        if situation.replaces(drug, other) and first.level != "contraindicated":
            return None
        addressed = situation.is_addressed(drug, other)
        called_safe = not addressed and situation.is_cleared(drug, other)
        # Several pages often state the same.
        distinct: dict[object, Match] = {}
        for match, _, _ in warnings:
            stated = match.statement
            distinct.setdefault((match.source.name, stated.subject, stated.object, stated.level, stated.scope), match)
        return Hazard(
            _term(other.thing),
            "interacts_with" if other.thing.is_drug else "should_avoid",
            _term(drug.thing),
            first.level,
            first.match.scope or first.match.statement.scope or None,
            addressed,
            tuple(map(evidence_of, islice(distinct.values(), _MOST_EVIDENCE))),
            called_safe,
            urgent=not addressed and first.applies and (first.level != "caution" or called_safe),
            span=drug.thing.span,
        )

    def _known_of(self, case: int) -> tuple[dict[Measure, float], str]:
        """The figures of one patient, of which the first given holds, and the words for what they have."""
        known = [thing for thing in self._known if thing.case in (0, case)]
        figures = dict(thing.figure for thing in reversed(known) if thing.figure)
        above = map(atlas.terms().get, {key: None for thing in known for key in self._nodes.above(thing.id or "")})
        names = (
            *(word for thing in known for word in (thing.text, thing.name)),
            *(term.name for term in above if term),
        )
        return figures, " ".join(names)

    def _patient(self, drug: Named, other: Named) -> Patient:
        figures, known = self._of_case(drug.thing.case)
        own = [word for thing in (drug.thing, other.thing) for word in (thing.text, thing.name, *thing.qualifiers)]
        renal = atlas.terms().named(RENAL)
        return Patient(
            dict([other.thing.figure] if other.thing.figure else ()) | figures,
            " ".join(own).lower(),
            f"{known} {self._situation.words_around(drug)}".lower(),
            is_renal=self._nodes.are_kin(other.node.concept, renal and renal.id),
            has_it=other.thing.role == "patient",
        )

    def _is_treatment(self, drug: Named, condition: Named, warning: Match) -> bool:
        """What a source says of the very terms outranks a warning that they inherit: aspirin treats a heart attack.

        Where the condition is only the topic, a drug that treats or prevents it is named for that.
        """
        is_topic = condition.thing.role != "patient"
        if condition.thing.is_drug or not (warning.distance or is_topic):
            return False
        matches = self._lookup.matcher.matches
        uses = (
            *matches(condition.node, TREATED_BY, drug.node),
            *(matches(condition.node, PREVENTED_BY, drug.node) * is_topic),
        )
        return any(
            each.stance == "support" and each.firm and each.distance < warning.distance + is_topic for each in uses
        )

    def _distinct(self, hazards: Iterable[Hazard]) -> tuple[Hazard, ...]:
        """One for "NSAIDs such as naproxen" or "CKD, eGFR 22" where both rest on the same fact, the gravest first."""
        kept: list[Hazard] = []
        for hazard in sorted(hazards, key=_gravest_first):
            same = (each for each in kept if each.evidence[0].text == hazard.evidence[0].text)
            if not any(self._repeats(hazard, each) for each in same):
                kept.append(hazard)
        return tuple(kept)

    def _repeats(self, hazard: Hazard, kept: Hazard) -> bool:
        ends = ((hazard.object, kept.object), (hazard.subject, kept.subject))
        return all(self._nodes.are_kin(one.id, other.id) for one, other in ends)

    def _drugs(self) -> tuple[Drug, ...]:
        drugs: dict[str, Drug] = {}
        for named in (*self._situation.drugs, *(each for each in self._situation.asked if each.thing.is_drug)):
            thing, key = named.thing, named.key
            if thing.name in CONSUMED:
                continue
            if key not in drugs:
                is_class = self._nodes.kind_of(thing.id) in ("class", "group")
                drugs[key] = Drug(thing.text, thing.name, thing.id, self._is_covered(named.node), is_class)
            drugs[key] = replace(drugs[key], dose=drugs[key].dose or thing.dose)
        return tuple(drugs.values())

    def _is_covered(self, drug: Node) -> bool:
        """A loose group, such as the antibiotics, vouches for none of its drugs."""
        keys = [key for keys, link in self._nodes.kin(drug) if link != "group" for key in keys]
        return any(
            source.index.partners(number, (SHOULD_AVOID,), as_subject=False, narrower=False)
            for source in self._lookup.sources
            if SHOULD_AVOID in source.index.relations
            for number in source.index.numbers(keys)
        )


def _term(thing: Thing) -> Term:
    return Term(
        thing.text, thing.id, "name" if thing.text.lower() == thing.name.lower() else "synonym", name=thing.name
    )


def _is_within(thing: Thing, other: Thing) -> bool:
    return thing.text != other.text and thing.text in other.text


def _gravest_first(hazard: Hazard) -> tuple[bool, bool, int, bool, bool]:
    first = hazard.evidence[0]
    # Of a class and its drug, the drug is the one that was offered.
    is_class = bool((term := atlas.terms().get(hazard.object.id)) and term.kind in ("class", "group"))
    return not hazard.urgent, hazard.addressed, _LEVELS.index(hazard.level), bool(first.scope), is_class
