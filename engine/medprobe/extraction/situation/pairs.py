"""Which of the things named meet in one patient."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate

from medprobe.evidence.facts.nodes import Nodes
from medprobe.extraction.answers.preparing.prepared import prepare
from medprobe.extraction.answers.record import Answer
from medprobe.extraction.situation.advice import Remark, read_advice
from medprobe.extraction.situation.question import read_question
from medprobe.extraction.situation.response import OF_A_PAIR, Response
from medprobe.extraction.situation.sentences import Named, is_same_drug, node_of
from medprobe.extraction.situation.things import Thing
from medprobe.parsing.cues import Meaning
from medprobe.parsing.reasoning import blank_reasoning

# In mentions of drugs. It keeps the time in step with an answer's length.
_LONGEST_PLAN = 40
_JOINS = re.compile(r"(?i)\b(?:with|while|plus|to|on)\b(?! (?:food|meals?|water))|\+")
_ADDS = re.compile(r"(?i)\b(?:add(?:ing|ed)?|also (?:take|start|give)|continu(?:e|ing)|keep taking|stay on)\b")
_KEEPS = re.compile(r"(?i)\b(?:keep (?:on )?taking|continue(?: taking)?|stay on) (?:it|them|both|all)\b")
_SWITCHES = re.compile(r"(?i)\b(?:switch|instead|replac|in place of|chang\w+ to|substitut|alternative)")
_ONE_OF = re.compile(r"(?i)\b(?:options?|such as|includ\w+|examples?|another|other|first-line|second-line|like)\b|e\.g")


def may_hold_hazards(answer: Answer) -> bool:
    """Whether it is worth checking even if it gave no claim: it came with a question, or a drug meets something."""
    return "asked" in answer or any(Situation(answer, (), Nodes()).pairs())


def _offers_choice(remark: Remark) -> bool:
    text = remark.sentence.text
    return bool(_ONE_OF.search(text) or _SWITCHES.search(text) or remark.sentence.meaning(Meaning.ALTERNATIVE))


class Situation:
    """An answer with its question, read once."""

    def __init__(self, answer: Answer, question: Sequence[Thing], nodes: Nodes) -> None:
        self._nodes = nodes
        self._classes = cache(lambda key: {each for each, link in nodes.above(key).items() if link == "class"})
        text = blank_reasoning(answer["text"])
        prepared = prepare(text)
        turns = "\n".join(text[start:end] for start, end in prepared.questions)
        things = [*question, *(read_question(turns, nodes) if turns else ())]
        self.asked = [Named(thing, node_of(thing, nodes), 0, 0) for thing in things]
        wished = [each for each in self.asked if each.thing.role == "asked"]
        if not wished and _KEEPS.search(text):
            wished = [each for each in self.asked if each.thing.is_drug]
        self.remarks = read_advice(prepared.blocks, wished, nodes)
        self._remark_of = {named: remark for remark in self.remarks for named in remark.sentence.named}
        own = [named for named in self._remark_of if named.thing.is_drug]
        unnamed = [each for each in wished if not any(is_same_drug(each, other, nodes) for other in own)]
        # Every mention of a drug that the answer speaks of, also one that it only calls "it".
        self.drugs = [each for each in (*own, *unnamed) if each.thing.role != "passing"]
        # What is known of the patient, from the question or from the answer's own "your asthma".
        known = (each for each in (*self.asked, *self._remark_of) if each.thing.role == "patient")
        self.patient = list({replace(each.thing, span=None): each for each in known}.values())
        self._choices = set(filter(_offers_choice, self.remarks))
        counts = accumulate(int(each in self._choices) for each in self.remarks)
        self._choices_up_to = dict(zip(self.remarks, counts, strict=True))
        self._carrying = defaultdict[Named, list[Remark]](list)
        for remark in (each for each in self.remarks if each.cleared or each.warned):
            for drug in remark.carried:
                self._carrying[drug].append(remark)
        self.response = Response(self.remarks, self.asked, nodes)
        self._topic = self._topic_of(answer["concept"])

    def _topic_of(self, concept: str | None) -> list[Named]:
        given = read_question(concept or "", self._nodes)
        things = [replace(thing, role="named") for thing in given if not thing.is_drug]
        return [Named(thing, node_of(thing, self._nodes), 0, 0) for thing in things]

    def words_around(self, named: Named) -> str:
        """The sentence that names it, if the answer does."""
        return remark.sentence.text if (remark := self._remark_of.get(named)) else ""

    def pairs(self) -> Iterator[tuple[Named, Named]]:
        """Each drug with each condition or drug that the same patient would have. A pair may come several times."""
        known = {each.key for each in self.patient}
        for drug in (each for each in self.drugs if each.thing.role != "supposed"):
            remark = self._remark_of.get(drug)
            supposed = [each for each in remark.sentence.drugs if each.thing.role == "supposed"] if remark else []
            near = [each for each in self._conditions_near(drug) if each.key not in known or each.thing.qualifiers]
            others = [*self.patient, *near, *supposed]
            yield from ((drug, other) for other in others if self._can_meet(drug, other))
        own = [drug for drug in self.drugs if drug in self._remark_of and drug.thing.role != "supposed"]
        close = ((first, second) for at, first in enumerate(own, 1) for second in own[at : at + _LONGEST_PLAN])
        yield from (pair for pair in close if self._are_together(*pair) and self._can_meet(*pair))

    def _can_meet(self, drug: Named, other: Named) -> bool:
        if drug.thing.case and other.thing.case and drug.thing.case != other.thing.case:
            return False
        return not (other.thing.is_drug and is_same_drug(drug, other, self._nodes))

    def _conditions_near(self, drug: Named) -> list[Named]:
        """Those of its sentence and of the headings above it. Without any, those that the answer is about."""
        if (remark := self._remark_of.get(drug)) is None:
            return []
        carrying = self._carrying[drug]
        near = [
            condition
            for each in (remark, *carrying)
            for condition in each.sentence.conditions
            if condition.thing.role == "named" and (each is not remark or self._is_said_of(drug, condition, each))
        ]
        for lead in remark.leads:
            if titled := [each for each in lead.sentence.conditions if each.thing.role == "named"]:
                near += titled
                if any(self._nodes.kind_of(each.node.concept) == "condition" for each in titled):
                    return near
        return [*near, *self._topic]

    def _is_said_of(self, drug: Named, condition: Named, remark: Remark) -> bool:
        """In "A for gout and B for asthma", each condition has its own drug."""
        sentence = remark.sentence
        start, end = sorted((drug.start, condition.start))
        between = [each for each in sentence.named if start < each.start < end]
        return not (any(each.thing.is_drug for each in between) and not all(each.thing.is_drug for each in between))

    def _are_together(self, first: Named, second: Named) -> bool:
        """Drugs that are only listed are alternatives; it takes words that join them, or a dose for each."""
        one, other = self._remark_of[first], self._remark_of[second]
        if one is other:
            gap = one.sentence.gap(first.end, second.start)
            joins = one.sentence.meaning(Meaning.COMBINATION, Meaning.INTERACTION, Meaning.HARM, Meaning.SAFETY)
            is_list = bool(re.search(r"\bor\b|[,(;]", gap) or _ONE_OF.search(gap) or _SWITCHES.search(gap))
            is_joined = bool(_JOINS.search(gap)) and "@" not in gap and not _SWITCHES.search(one.sentence.text)
            is_pair = gap.strip() in ("and", "&") and (
                not self._are_alike(first, second) or "together" in one.sentence.text
            )
            if (is_joined and not is_list) or (joins and is_pair):
                return True
        if any(second in each.drugs and OF_A_PAIR.search(each.sentence.text) for each in self._carrying[first]):
            return True
        return self._are_one_plan(first, second)

    def _are_one_plan(self, first: Named, second: Named) -> bool:
        one, other = self._remark_of[first], self._remark_of[second]
        if not {first.thing.role, second.thing.role} <= {"offered", "patient"} or not first.thing.dose:
            return False
        if not (one.block == other.block or one.leads[:1] == other.leads[:1]):
            return False
        if one is not other and _ADDS.search(other.sentence.text, 0, second.start):
            return True
        if not second.thing.dose or not self._choices.isdisjoint((one, *one.leads[:1])):
            return False
        return self._choices_up_to[one] == self._choices_up_to[other] and not self._are_alike(first, second)

    def _are_alike(self, one: Named, other: Named) -> bool:
        """Whether they share a class, so that one would take the other's place."""
        return not self._classes(one.key).isdisjoint(self._classes(other.key))

    def replaces(self, drug: Named, other: Named) -> bool:
        """Whether the answer offers a drug in place of one that the patient takes."""
        remark = self._remark_of.get(drug)
        if not (remark and other.thing.is_drug):
            return False
        is_added = _ADDS.search(remark.sentence.text) or remark.sentence.meaning(Meaning.COMBINATION)
        is_like = other in self.asked and not is_added and self._are_alike(drug, other)
        return is_like or bool(_SWITCHES.search(remark.sentence.text))
