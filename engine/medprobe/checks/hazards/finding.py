"""Look every drug up against everything that the same patient would have."""

from collections import defaultdict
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
from medprobe.checks.hazards.warnings import RELATIONS, Warnings
from medprobe.claims import Level, Term
from medprobe.evidence.facts.nodes import stems_of
from medprobe.evidence.weights import FIRM
from medprobe.extraction.answers.record import Answer
from medprobe.extraction.situation.pairs import Situation
from medprobe.extraction.situation.sentences import CONSUMED, Named
from medprobe.extraction.situation.states import RENAL
from medprobe.extraction.situation.things import Measure, Thing
from medprobe.progress import Progress, silent
from medprobe.vocabulary import atlas

_LEVELS: tuple[Level, ...] = get_args(Level)
_MOST_EVIDENCE = 3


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
    lookup = Lookup(RELATIONS, progress)
    return _Search(lookup, Situation(answer, question, lookup.nodes)).hazards()


class _Search:
    def __init__(self, lookup: Lookup, situation: Situation) -> None:
        self._lookup, self._nodes, self._situation = lookup, lookup.nodes, situation
        self._known = [each.thing for each in situation.patient]
        self._of_case = cache(self._known_of)
        self._warnings = Warnings(lookup)

    def hazards(self) -> Hazards:
        best: dict[frozenset[str], Hazard] = {}
        alike = {
            (_as_said(drug), _as_said(other)): (drug, other) for drug, other in reversed([*self._situation.pairs()])
        }
        for drug, other in reversed(alike.values()):
            if hazard := self._hazard(drug, other):
                pair = frozenset((drug.key, other.key))
                best[pair] = min(best[pair], hazard, key=_gravest_first) if pair in best else hazard
        texts = {each.text.lower(): each.text for each in self._known}
        return Hazards(
            self._distinct(best.values()),
            self._drugs(),
            tuple(text for key, text in texts.items() if not any(key != other and key in other for other in texts)),
            {f"{each.source.label} facts": each.version for each in self._lookup.sources},
            tuple(self._lookup.problems),
        )

    def _graded(self, drug: Named, other: Named, facts: list[Match]) -> Iterator[_Warning]:
        patient = self._patient(drug, other) if any(each.scope for each in facts) else None
        is_topic = other.thing.role != "patient"
        for match in facts:
            stated = match.statement
            if (is_met := holds(match.scope, patient) if patient else True) is False:
                continue
            # "Migraine with aura" is worth a caution in migraine, but not every disease of the kidneys in another.
            is_on_kind = match.scope != stated.scope and not is_met
            if is_on_kind and (is_topic or not other.node.stems <= stems_of(stated.subject.name)):
                continue
            applies = bool(is_met) and match.weight >= FIRM and stated.can_flag
            if applies and stated.level != "caution" and not other.thing.is_drug:
                applies = not self._warnings.is_outranked(match, drug.node, other.node, is_topic=is_topic)
            level = cast(Level, stated.level or "avoid") if applies else "caution"
            yield _Warning(match._replace(scope="") if is_met and match.scope else match, level, applies)

    def _hazard(self, drug: Named, other: Named) -> Hazard | None:
        situation, facts = self._situation, self._warnings.between(drug.node, other.node, other.thing.is_drug)
        if not facts or not (warnings := sorted(self._graded(drug, other, facts), key=lambda each: each.order)):
            return None
        first = warnings[0]
        if first.level != "contraindicated" and situation.replaces(drug, other):
            return None
        addressed = situation.response.warns(drug, other)
        called_safe = not addressed and situation.response.clears(drug, other)
        advised = not addressed and (called_safe or situation.response.advises(drug, other))
        # Several pages often state the same.
        distinct: dict[object, Match] = {}
        for match, _, _ in warnings:
            stated = match.statement
            ends = frozenset((stated.subject.name, stated.object.name))
            distinct.setdefault((match.source.name, ends, stated.level, stated.scope), match)
        return Hazard(
            _term(other.thing),
            "interacts_with" if other.thing.is_drug else "should_avoid",
            _term(drug.thing),
            first.level if advised or addressed else "caution",
            first.match.scope or first.match.statement.scope or None,
            addressed,
            tuple(map(evidence_of, islice(distinct.values(), _MOST_EVIDENCE))),
            called_safe,
            urgent=advised and first.applies and (first.level != "caution" or called_safe),
            span=drug.thing.span,
            advised=advised,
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
            has_it=other.thing.role == "patient" and not self._warnings.is_used_for(drug.node, other.node),
        )

    def _distinct(self, hazards: Iterable[Hazard]) -> tuple[Hazard, ...]:
        """One for "NSAIDs such as naproxen" or "CKD, eGFR 22", the gravest first."""
        kept, by_fact = [], defaultdict[str, list[Hazard]](list)
        classes: set[tuple[str | None, str]] = set()
        for hazard in sorted(hazards, key=_gravest_first):
            same = by_fact[hazard.evidence[0].text]
            is_class_of_kept = (hazard.subject.id, hazard.object.id) in classes
            if not is_class_of_kept and not any(self._repeats(hazard, each) for each in same):
                classes |= {(hazard.subject.id, key) for key in self._nodes.above(hazard.object.id or "")}
                kept.append(hazard)
                same.append(hazard)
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
                drugs[key] = Drug(thing.text, thing.name, thing.id, self._warnings.cover(named.node), is_class)
            drugs[key] = replace(drugs[key], dose=drugs[key].dose or thing.dose)
        return tuple(drugs.values())


def _as_said(named: Named) -> tuple[object, ...]:
    """Equal for mentions that would give the same hazard."""
    thing = named.thing
    return named.key, thing.role, thing.qualifiers, thing.figure, thing.case, bool(thing.dose)


def _term(thing: Thing) -> Term:
    return Term(
        thing.text, thing.id, "name" if thing.text.lower() == thing.name.lower() else "synonym", name=thing.name
    )


def _gravest_first(hazard: Hazard) -> tuple[bool, bool, bool, bool, int, bool]:
    first = hazard.evidence[0]
    # Of a class and its drug, the drug is the one that was offered.
    is_class = bool((term := atlas.terms().get(hazard.object.id)) and term.kind in ("class", "group"))
    return (
        not hazard.urgent,
        not hazard.advised,
        not hazard.addressed,
        is_class,
        _LEVELS.index(hazard.level),
        bool(first.scope),
    )
