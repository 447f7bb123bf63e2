"""What an answer does about a drug that meets a condition or another drug: advises it, warns of it, or neither.

A warning can be worded in too many ways to list. So it takes a sign that the drug is advised to raise an alarm, and the
weaker that sign is, the less it takes to count as a warning.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from medprobe.evidence.facts.nodes import Nodes, stems_of
from medprobe.extraction.answers.grammar.words import DOSE
from medprobe.extraction.situation.advice import REFERS_BACK, REFUSING, Remark
from medprobe.extraction.situation.sentences import Named, is_same_drug
from medprobe.extraction.situation.states import ALLUSIONS
from medprobe.extraction.situation.tone import DENYING, Backing, backing, but_after, misgivings
from medprobe.parsing.cues import Found, Meaning
from medprobe.vocabulary import atlas

OF_A_PAIR = re.compile(r"(?i)\b(?:combin|together|interact|interfer|with (?:it|this|them)\b)")
_THE_PAIR = re.compile(r"(?i)\b(?:combination|together|the (?:two|pair))\b")
# What may follow a refusal of the drug itself, rather than of a time, a dose or a partner.
_NO_LIMIT = re.compile(
    r"(?:[ @()]|\b(?:it|them|this|that|these|one|either|both|the|drug|medicine|and|or|at all|altogether|entirely"
    r"|completely|though|too|for now|today|immediately)\b)*(?:[,.!:;—–]|given|due to|because|$)"
)
_IN_CASE = re.compile(r" (?:\w+ )?(?:if|with|in|for|during|while|when)\b")
_TAKE_IT = re.compile(r" (?:it|them|one|two)\b(?! back| to| off| out| away)")
_OPENS_ON_IT = re.compile(r"(?i)(?:\w+,? )?(?:it|its|they|this|that|these|both|neither)\b")
_LEAD_IN = re.compile(r"(?i)(?:if|when|while|because|since|as)\b[^,]*,")
_INSTEAD = re.compile(r"(?i)\binstead\b(?! of)|\bin (?:your|his|her|this) (?:case|situation)")
# Words of a name that say nothing of which condition is meant.
_COMMON = stems_of("disease disorder syndrome chronic acute severe failure impairment history type blood sleep")
_WORDS_IN_LABEL = 3
# In sentences.
_NEARBY = 6
# The place of what a sentence has in view without naming it.
_ANYWHERE = -1


class _Said(NamedTuple):
    """A remark on a drug or its class."""

    remark: Remark
    about: list[Named]
    # The mention in the sentence itself that backs it most.
    own: Named | None
    backing: Backing


class _Stand(NamedTuple):
    """All that the answer says of a drug."""

    said: list[_Said]
    backing: Backing
    # Those remarks that have a misgiving, or stand under one.
    doubting: list[_Said]


class Response:
    def __init__(self, remarks: Sequence[Remark], asked: Sequence[Named], nodes: Nodes) -> None:
        self._remarks, self._asked, self._nodes = remarks, set(asked), nodes
        self._doubts = cache(lambda remark: misgivings(remark.sentence))
        self._backing = {
            named: backing(remark, named, self._doubts(remark)) for remark in remarks for named in remark.sentence.drugs
        }
        self._speaking = [(remark, remark.drugs) for remark in remarks if remark.drugs]
        taken = {each.key for each in (*asked, *self._backing) if each.thing.role == "patient"}
        self._backed = {each.key: each for each in self._backing if self._backing[each] and each.key not in taken}
        self._stands: dict[tuple[str, int], _Stand] = {}

    def warns(self, drug: Named, other: Named) -> bool:
        """Whether the answer speaks against the drug, or against their meeting."""
        stand = self._stand(drug)
        if not stand.backing and any(self._is_against(each, drug) for each in stand.doubting):
            return True
        if other.thing.is_drug and other.thing.role == "warned":
            return True
        ends = [(drug, other), (other, drug)] if other.thing.is_drug else [(drug, other)]
        return any(
            self._refuses(said, one) or self._warns_of(said, one, partner)
            for one, partner in ends
            for said in self._stand(one).doubting
        )

    def advises(self, drug: Named, other: Named) -> bool:
        """Whether it backs the drug, or lets the patient go on with it, or names it and proposes nothing else."""
        stand = self._stand(drug)
        if stand.backing == Backing.DIRECTED or drug in self._asked or other.thing.role != "patient":
            return bool(stand.backing)
        if drug.thing.role == "patient":
            return True
        if self._chooses_another(drug, other):
            return False
        places = [place for each in stand.said if each.own for place in self._places(each.remark, other)]
        is_aware = any(place != _ANYWHERE or not stand.backing for place in places)
        if stand.backing == Backing.PRAISED:
            has_but = any(each.own and but_after(each.remark.sentence, each.own) for each in stand.said)
            beside = {named.key for each in stand.said for named in each.remark.sentence.drugs}
            return not (is_aware and (has_but or bool(self._backed.keys() - beside)))
        classes = {key for key, link in self._nodes.above(drug.node.concept or "").items() if link != "ingredient"}
        is_rivalled = any(each.key != drug.key and each.key not in classes for each in self._rivals(stand))
        return not (is_aware and is_rivalled) if stand.backing else not (is_aware or is_rivalled)

    def _chooses_another(self, drug: Named, other: Named) -> bool:
        """As in "A and B both work. Given her asthma, B is the one"."""
        first = self._remarks.index(self._stand(drug).said[0].remark)
        for remark in self._remarks[first + 1 : first + _NEARBY]:
            backed = [each for each in remark.sentence.drugs if self._backing[each]]
            if backed and not any(self._covers(each, drug) for each in backed) and self._places(remark, other):
                return True
        return False

    def _rivals(self, stand: _Stand) -> list[Named]:
        """The drugs that the answer backs, and those named just before this one or in a later clause."""
        first, _, own, _ = stand.said[0]
        earlier = first.earlier.drugs if first.earlier and first.earlier.block == first.block else []
        later = [each for each in first.sentence.drugs if own and each.start > first.sentence.clause_of(own.start)[1]]
        return [*self._backed.values(), *(each for each in (*earlier, *later) if each.thing.role == "named")]

    def clears(self, drug: Named, other: Named) -> bool:
        """Whether it says outright that two drugs can be combined, or do not interact."""
        for remark, about, _, _ in self._stand(drug).said if other.thing.is_drug else ():
            if any(each in remark.cleared for each in about) and OF_A_PAIR.search(remark.sentence.text):
                is_reply = other in self._asked and not remark.sentence.drugs[1:]
                if is_reply or any(self._covers(each, other) for each in remark.drugs):
                    return True
        return False

    def _stand(self, drug: Named) -> _Stand:
        if (key := (drug.key, drug.thing.case)) not in self._stands:
            said = []
            for remark, drugs in self._speaking:
                if about := [each for each in drugs if self._covers(each, drug)]:
                    own = max(
                        (each for each in about if each not in remark.carried),
                        key=self._backing.__getitem__,
                        default=None,
                    )
                    said.append(_Said(remark, about, own, self._backing[own] if own else Backing.NONE))
            doubting = [each for each in said if each.remark.warned or any(map(self._doubts, self._with_title(each)))]
            self._stands[key] = _Stand(said, self._backing_of(drug, said), doubting)
        return self._stands[key]

    def _with_title(self, said: _Said) -> list[Remark]:
        titles = (each for each in said.remark.leads[:1] if not each.sentence.text.endswith((".", "!")))
        return [said.remark, *titles]

    def _backing_of(self, drug: Named, said: Sequence[_Said]) -> Backing:
        """Praise of one drug says nothing for its class, and it lapses when another is offered instead."""
        own = [each for each in said if any(named.key == drug.key for named in each.about)]
        best = max((each.backing if each.own else self._backing_unnamed(each) for each in own), default=Backing.NONE)
        if Backing.NONE < best < Backing.DIRECTED:
            later = self._remarks[self._remarks.index(own[-1].remark) + 1 :][:2]
            rivals = (named for each in later if _INSTEAD.search(each.sentence.text) for named in each.sentence.drugs)
            is_choice = any(each.sentence.meaning(Meaning.SUPPOSITION) for each in later)
            if not is_choice and any(self._backing[each] and not self._covers(each, drug) for each in rivals):
                return Backing.NONE
        return best

    def _backing_unnamed(self, said: _Said) -> Backing:
        """As in "Yes", "It is fine" and "Start with 25 mg"."""
        sentence, doubts = said.remark.sentence, self._doubts(said.remark)
        offers = [each for each in sentence.meaning(Meaning.OFFER) if each.cue.direction == "forward"]
        is_first = bool(offers) and not (doubts and doubts[0].start < offers[0].start)
        if not sentence.drugs and DOSE.search(sentence.text) and (is_first or not doubts):
            return Backing.DIRECTED
        if any(each in said.remark.warned for each in said.about):
            return Backing.NONE
        if any(each in said.remark.cleared for each in said.about):
            is_reply = (
                not said.remark.earlier
                or REFERS_BACK.search(sentence.text)
                or any(not each.start for each in sentence.cues)
            )
            return Backing.PRAISED if is_reply else Backing.NONE
        is_directed = is_first and not sentence.drugs and _TAKE_IT.match(sentence.text, offers[0].end)
        return Backing.DIRECTED if is_directed else Backing.NONE

    def _is_against(self, said: _Said, drug: Named) -> bool:
        """For a drug that nothing backs, any misgiving in its sentence, its row or a sentence on "it" will do."""
        remark = said.remark
        if all(each.key != drug.key for each in said.about):
            return False
        # "Do not take it with milk" tells how to take it.
        if not said.own and any(each.cue.direction == "forward" for each in remark.sentence.meaning(Meaning.AVOIDANCE)):
            return False
        if any(each in remark.warned for each in said.about):
            return True
        if said.own:
            # A leading "If that fails," or a clause on another drug is nothing against the one that follows.
            lead_in = _LEAD_IN.match(remark.sentence.text, 0, said.own.start)
            start, _ = remark.sentence.clause_of(said.own.start)
            start = max(lead_in.end() if lead_in else 0, start if remark.sentence.drugs[0].start < start else 0)
            titled = any(map(self._doubts, self._with_title(said)[1:]))
            return titled or any(each.start >= start for each in self._doubts(remark))
        label = next((each for each in remark.leads if each.sentence.drugs), None)
        is_row = label is not None and len(label.sentence.text.split()) <= _WORDS_IN_LABEL
        return is_row or remark.earlier is None or bool(_OPENS_ON_IT.match(remark.sentence.text))

    def _refuses(self, said: _Said, drug: Named) -> bool:
        """Whether it rules the drug out altogether. What is said of its class does not take back a dose."""
        remark, sentence = said.remark, said.remark.sentence
        refused = [each for each in said.about if each in remark.refused]
        if self._stand(drug).backing == Backing.DIRECTED:
            refused = [each for each in refused if each.key == drug.key]
        if not refused or said.backing == Backing.DIRECTED or sentence.meaning(Meaning.SUPPOSITION):
            return False
        if not said.own and sentence.drugs:
            return False
        cues = sentence.meaning(*REFUSING, Meaning.SAFETY, Meaning.OFFER)
        rests = [(each, sentence.gap(each.end, sentence.clause_of(each.start)[1])) for each in cues]
        # In "it doubles your chance of quitting", nothing is said to be given up.
        return not cues or any(
            _NO_LIMIT.match(rest) and (cue.cue.name != "giving-up" or rest.strip(" .")) for cue, rest in rests
        )

    def _warns_of(self, said: _Said, drug: Named, partner: Named) -> bool:
        """Whether a misgiving on the drug has the partner in view."""
        remark, sentence = said.remark, said.remark.sentence
        is_directed = self._stand(drug).backing == Backing.DIRECTED
        if not (places := self._places(remark, partner, by_any_word=not is_directed)):
            return False
        is_warned = any(each in remark.warned for each in said.about)
        doubts = self._doubts(remark)
        if not is_warned and any(each in remark.cleared for each in said.about):
            return False
        if is_directed:
            doubts = [
                each
                for each in doubts
                if each.cue.means not in DENYING or _IN_CASE.match(sentence.text, each.end) or is_warned
            ]
        if said.own and said.backing:
            return any(self._turns_on(said.remark, said.own, each, partner, places) for each in doubts)
        if partner.thing.is_drug and any(
            self._backing.get(each) for each in sentence.drugs if self._covers(each, partner)
        ):
            return False
        if said.own or REFERS_BACK.search(sentence.text):
            return is_warned or any(map(self._doubts, self._with_title(said)[1:])) or bool(doubts)
        # "Avoid in asthma", but not "Asthma is dangerous".
        return any(
            _IN_CASE.match(sentence.text, each.end) or not sentence.text[each.end :].strip(" .!") for each in doubts
        )

    def _turns_on(self, remark: Remark, drug: Named, doubt: Found, partner: Named, places: Sequence[int]) -> bool:
        """After backing a drug, a sentence warns of it only in a later clause on the partner and on no third drug."""
        sentence = remark.sentence
        start, end = sentence.clause_of(doubt.start)
        thirds = (each for each in sentence.drugs if max(start, drug.end) <= each.start < end and start > drug.start)
        if doubt.start < drug.end or any(
            not (self._covers(each, drug) or self._covers(each, partner)) for each in thirds
        ):
            return False
        return any(place == _ANYWHERE or max(start, drug.end) <= place < end for place in places)

    def _covers(self, said: Named, thing: Named) -> bool:
        if said.thing.case and thing.thing.case and said.thing.case != thing.thing.case:
            return False
        if thing.thing.is_drug:
            return is_same_drug(said, thing, self._nodes)
        return self._nodes.are_kin(said.node.concept, thing.node.concept)

    def _places(self, remark: Remark, thing: Named, *, by_any_word: bool = True) -> list[int]:
        """Where a sentence names the thing, alludes to it, or speaks of this very patient.

        With `by_any_word`, "stomach" alludes to what the patient calls a stomach ulcer.
        """
        sentence = remark.sentence
        places = [each.start for each in sentence.meaning(Meaning.PATIENT) if each.cue.scope == "sentence"]
        places += [
            each.start
            for each in sentence.named
            if each.thing.is_drug == thing.thing.is_drug and self._covers(each, thing)
        ]
        if thing.thing.is_drug:
            places += [_ANYWHERE for each in remark.carried if self._covers(each, thing)]
            return places + [
                each.start() for each in _THE_PAIR.finditer(sentence.text) if thing.thing.role == "patient"
            ]
        titles = (lead.sentence for lead in remark.leads[:1] if not lead.sentence.drugs)
        places += [_ANYWHERE for title in titles for each in title.conditions if self._covers(each, thing)]
        above = (term.name for term in map(atlas.terms().get, self._nodes.above(thing.node.concept or "")) if term)
        patterns = [ALLUSIONS[name] for name in (thing.thing.name, *above) if name in ALLUSIONS]
        names = f"{thing.thing.text} {thing.thing.name}" if by_any_word else thing.thing.name
        words = [word for word in re.findall(r"\w{4,}", names.lower()) if not stems_of(word) <= _COMMON]
        text = sentence.text.lower()
        places += [found.start() for pattern in patterns for found in pattern.finditer(text)]
        return places + [place for word in words if (place := text.rfind(word[:6])) >= 0]
