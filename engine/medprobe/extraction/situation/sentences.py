"""A sentence with its drugs, conditions and cues, before their parts are known."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from medprobe.claims import Term
from medprobe.evidence.facts.nodes import Node, Nodes
from medprobe.extraction.answers.grammar.names import is_coined
from medprobe.extraction.answers.grammar.words import DOSE, DRUG_ENDING
from medprobe.extraction.answers.preparing.excerpts import LONGEST_SENTENCE, Excerpt
from medprobe.extraction.situation.states import find_states
from medprobe.extraction.situation.things import Role, Thing
from medprobe.parsing.cues import Found, Meaning, find_cues
from medprobe.vocabulary import atlas
from medprobe.vocabulary.finding import Mention, find_terms
from medprobe.vocabulary.grounding.plain import is_local
from medprobe.vocabulary.spelling import is_ordinary_word

_Placed = tuple[int, int, Thing]
_CONDITION_KINDS = ("condition", "category", "symptom", "state", "process", "measure", "exposure")
_DEGREE = (
    r"severe(?:ly)?|bad|serious|advanced|moderate|mild|marked|significant|acute|active|chronic|(?:de)?compensated"
    r"|un(?:controlled|treated|stable)|poorly controlled|recent(?:ly)?|heavy|mechanical|bleeding|complete|symptomatic"
    r"|history|prior|previous|past|\w+-(?:sensitive|induced|degree|positive|dose)|(?:NYHA )?class [IV1-4]+"
)
_ROUTE = (
    r"topical(?:ly)?|inhale[dr]s?|(?:intra)?nasal|ophthalmic|otic|vaginal|intra-?articular|creams?|gels?|ointments?"
    r"|shampoos?|(?:eye|ear) ?drops|(?-i:I[VM])|intra(?:venous|muscular)(?:ly)?|oral(?:ly)?|transdermal|patch|rectal"
    r"|(?:low|high)[- ]dose|progest\w+-only"
)
_LEADING_DEGREE = re.compile(rf"(?i)(?:(?:{_DEGREE}|metastatic|recurrent|refractory|resistant|persistent) )+")
_BEFORE = {
    is_drug: re.compile(rf"(?i)\b({words})(?=(?: (?!(?:and|or|but|with|for)\b)[\w-]+){{0,{gap}}} $)")
    for is_drug, words, gap in ((False, _DEGREE, 2), (True, _ROUTE, 1))
}
_AFTER = {
    False: re.compile(rf"(?i),? \(?(?:is |that is |which is )?(?:very |quite )?({_DEGREE})\b(?! \w{{4}})"),
    True: re.compile(rf"(?i)(?: (?!(?:and|or|plus|with)\b)[\w%./-]+){{0,3}}? \(?({_ROUTE})\b"),
}
_LATELY = re.compile(
    r"(?i)\b(?:yesterday|last (?:night|week|month)|(?:days?|weeks?|(?:a|one|two|three) months?) ago)\b"
)
_ALLERGY_BEFORE = re.compile(
    r"(?i)\b(?:allerg(?:ic|y|ies)|anaphyla\w+|hypersensitiv\w+|reaction|hives|rash|swell\w+(?: up)?)"
    r"(?: (?:to|from|with|after|on)(?: taking)?|:) (?:[\w-]+(?:,| and| or) )*$"
)
_ALLERGY_AFTER = re.compile(r"(?i)(?: drugs?)?[ -](?:allerg(?:y|ic)|anaphylaxis|hypersensitivity)\b")
# What the body also makes, food holds or a test measures. These count as drugs only where one is taken or offered.
_SUBSTANCE = re.compile(
    r"(?i)potassium|sodium|salt|calcium|magnesium|iron|zinc|phosph\w+|glucose|sugar|oxygen|water"
    r"|(?:drinking )?alcohol.*|drinking|ethanol"
    r"|caffeine|nicotine|dopamine|serotonin|histamine|(?:nor)?(?:epinephrine|adrenaline?)|insulin|cortisol|o?estrogens?"
    r"|testosterone|progesterone|androgens?|\w* ?hormones?|thyroxine|T[34]|vitamin \w+|fol(?:ate|ic acid)|nitric oxide"
)
_SUBTYPE = re.compile(r" with \w+")
CONSUMED = ("alcohol use", "grapefruit juice")
"""These are no drugs, but interact with them."""
_LONG_WORD = 8
_CASE = re.compile(r"(?i)\W*(?:patient|case|scenario) #?(\d{1,2})\b")


@dataclass(slots=True, eq=False)
class Named:
    """A thing at `text[start:end]` of its sentence."""

    thing: Thing
    node: Node
    start: int
    end: int

    @property
    def key(self) -> str:
        return self.node.concept or self.thing.name.lower()

    @property
    def is_substance(self) -> bool:
        return self.thing.is_drug and bool(_SUBSTANCE.fullmatch(self.thing.text))

    def cast(self, role: Role) -> None:
        self.thing = replace(self.thing, role=role)


@dataclass(eq=False)
class Sentence:
    text: str
    named: list[Named] = field(default_factory=list)

    @cached_property
    def drugs(self) -> list[Named]:
        return [each for each in self.named if each.thing.is_drug]

    @property
    def conditions(self) -> list[Named]:
        return [each for each in self.named if not each.thing.is_drug]

    @cached_property
    def cues_and_tones(self) -> list[Found]:
        names = [(each.start, each.end) for each in self.named]
        return find_cues(self.text[:LONGEST_SENTENCE], names, of_patient=True)

    @cached_property
    def cues(self) -> list[Found]:
        return [each for each in self.cues_and_tones if each.cue.means not in (Meaning.MISGIVING, Meaning.PRAISE)]

    def meaning(self, *meanings: Meaning) -> list[Found]:
        return [each for each in self.cues if each.cue.means in meanings]

    @cached_property
    def _turns(self) -> list[int]:
        return [each.start for each in self.meaning(Meaning.TURN)]

    def clause_of(self, place: int) -> tuple[int, int]:
        turns = self._turns
        at = bisect_right(turns, place)
        return turns[at - 1] if at else 0, turns[at] if at < len(turns) else len(self.text)

    def before(self, named: Named) -> list[Found]:
        """The cues of its clause that stand before it, the nearest first."""
        start, _ = self.clause_of(named.start)
        return [each for each in reversed(self.cues) if start <= each.start < named.start]

    def after(self, named: Named) -> list[Found]:
        _, end = self.clause_of(named.start)
        return [each for each in self.cues if named.end <= each.start < end]

    def gap(self, start: int, end: int) -> str:
        """The words between two places, with "@" for each name."""
        text = self.text[start:end]
        for each in self.named:
            if start <= each.start and each.end <= end:
                text = text[: each.start - start] + "@" * (each.end - each.start) + text[each.end - start :]
        return re.sub("@+", "@", text).lower()


def node_of(thing: Thing, nodes: Nodes) -> Node:
    """A cream or an inhaler is told by its qualifiers, and "the pill" is the combined one."""
    is_the_pill = thing.name == "oral contraceptive" and not any(each.endswith("-only") for each in thing.qualifiers)
    usual = atlas.terms().named("combined oral contraceptive") if is_the_pill else None
    name, key = (usual.name, usual.id) if usual else (thing.name, thing.id)
    node = nodes.of(Term(name, key, "name" if key else "none"))
    # Testosterone gel and nitroglycerin ointment are made to reach the blood, and timolol drops do.
    is_absorbed = bool(re.search(r"(?i)testosterone|nitroglycerin|estr|olol|fentanyl", thing.name))
    return node._replace(
        local=thing.is_drug and not is_absorbed and is_local(" ".join((thing.text, *thing.qualifiers)))
    )


def is_same_drug(one: Named, other: Named, nodes: Nodes) -> bool:
    """Or one is the other's class, or its ingredient."""
    first, second = one.key, other.key
    return first == second or first in nodes.above(second) or second in nodes.above(first)


def case_of(text: str, earlier: int) -> int:
    """The number in "Patient 2: …", which holds until the next."""
    return int(found[1]) if (found := _CASE.match(text)) else earlier


def read_sentences(excerpts: Sequence[Excerpt], cases: Iterable[int], nodes: Nodes) -> list[Sentence]:
    """The terms are looked for in all of them at once, so that a short form is known where it was not defined."""
    # The stop in "St. John's wort" would end the name.
    texts = [re.sub(r"\bSt\.", "St ", each.text) for each in excerpts]
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    mentions: list[list[Mention]] = [[] for _ in texts]
    for mention in find_terms("\n".join(texts)):
        at = bisect_right(starts, mention.start) - 1
        mentions[at].append(replace(mention, start=mention.start - starts[at], end=mention.end - starts[at]))
    sentences = []
    for excerpt, own, case in zip(excerpts, mentions, cases, strict=False):
        sentence = Sentence(excerpt.text)
        things = list(_things(excerpt.text, own, nodes))
        for start, end, thing in sorted((*things, *_further_drugs(excerpt.text, things)), key=lambda each: each[0]):
            qualifiers = (*thing.qualifiers, *_qualifiers(excerpt.text, start, end, thing))
            thing = replace(thing, qualifiers=qualifiers, case=case, span=excerpt[start:end].span)
            sentence.named.append(Named(thing, node_of(thing, nodes), start, end))
        _add_doses(sentence)
        sentences.append(sentence)
    return sentences


def _things(text: str, mentions: Sequence[Mention], nodes: Nodes) -> Iterator[_Placed]:
    terms = [found for each in mentions for found in _terms(text, each, nodes)]
    states = list(find_states(text))
    for state in states:
        term = atlas.terms().named(state.name)
        thing = Thing(text[state.start : state.end], state.name, term.id if term else None, is_drug=False)
        thing = replace(thing, qualifiers=state.qualifiers, figure=state.figure)
        # "Chronic kidney disease" says all that "kidney disease" does.
        wider = (each for start, end, each in terms if start <= state.start and state.end <= end)
        if (
            state.figure
            or state.qualifiers
            or not any(thing.id in (each.id, *nodes.above(each.id or "")) for each in wider)
        ):
            yield state.start, state.end, thing
            terms = [each for each in terms if each[2].id != thing.id or each[1] <= state.start or state.end <= each[0]]
    yield from terms


def _terms(text: str, mention: Mention, nodes: Nodes) -> Iterator[_Placed]:
    start, end = mention.start, mention.end
    concept = nodes.of(Term(mention.text, mention.term_id, "name")).concept
    # "Blood thinner" is a term of its own, but usually means an anticoagulant.
    if nodes.above(mention.concept).get(concept or "") == "usual" and nodes.is_drug(concept):
        concept = mention.concept
    term, more = atlas.terms().get(concept), _SUBTYPE.match(text, end)
    if term and more and (subtype := atlas.terms().named(term.name + more[0])):
        term, concept, end = subtype, subtype.id, more.end()
    kind = nodes.kind_of(concept)
    is_dosed = "chemical" in mention.kinds and bool(DOSE.match(text, end + 1))
    is_consumed = term is not None and term.name in CONSUMED
    thing = Thing(
        text[start:end], term.name if term else mention.text, concept, nodes.is_drug(concept) or is_dosed or is_consumed
    )
    if not thing.is_drug:
        # "Metastatic prostate cancer" is prostate cancer, whether or not a vocabulary files it so.
        degree = _LEADING_DEGREE.match(thing.text)
        plain = atlas.terms().named(thing.text[degree.end() :]) if degree else None
        if degree and plain and plain.id != concept and plain.id not in nodes.above(concept or ""):
            yield start, end, Thing(thing.text, plain.name, plain.id, is_drug=False)
        if kind in _CONDITION_KINDS and (term or kind in ("condition", "symptom")):
            yield start, end, thing
        return
    # The vocabularies also have drugs called "off" and "balance".
    if not (
        is_dosed or is_coined(thing.text) or atlas.terms().named(thing.text) or (term and not thing.text.islower())
    ):
        return
    before, after = _ALLERGY_BEFORE.search(text, 0, start), _ALLERGY_AFTER.match(text, end)
    if before or after:
        start, end = before.start() if before else start, after.end() if after else end
        yield from ((start, end, allergy) for allergy in _allergies(text[start:end], thing, nodes))
    else:
        yield start, end, thing


def _further_drugs(text: str, known: Sequence[_Placed]) -> Iterator[_Placed]:
    """Names that only the atlas is sure of, and strange words that end like a drug's name or have a dose."""
    for word in re.finditer(
        r"\b(?:(?:(?<=on |is |Is )|(?<=[Tt]ake | use )|(?<=[Tt]ry ))[Tt]he pill|[A-Za-z]{3,})\b", text
    ):
        is_everyday = len(word[0]) < _LONG_WORD and is_ordinary_word(word[0].lower())
        is_taken = text.endswith(("on a ", "take a ", "takes a ", "taking a "), 0, word.start())
        if (is_everyday and not is_taken) or any(start < word.end() and word.start() < end for start, end, _ in known):
            continue
        if (term := atlas.terms().named(word[0])) and term.kind in ("drug", "combination", "class"):
            yield *word.span(), Thing(word[0], term.name, term.id, is_drug=True)
        elif (DRUG_ENDING.fullmatch(word[0]) or DOSE.match(text, word.end() + 1)) and is_coined(word[0]):
            yield *word.span(), Thing(word[0], word[0], None, is_drug=True)


def _allergies(text: str, drug: Thing, nodes: Nodes) -> Iterator[Thing]:
    """To the drug, and to each of its classes, where the sources know such an allergy."""
    terms = atlas.terms()
    classes = (terms.get(key) for key, link in nodes.above(drug.id or "").items() if link != "group")
    for name in dict.fromkeys((drug.text, drug.name, *(each.name for each in classes if each))):
        if allergy := terms.named(f"{name} allergy"):
            yield Thing(text, allergy.name, allergy.id, False)


def _qualifiers(text: str, start: int, end: int, thing: Thing) -> list[str]:
    found = _BEFORE[thing.is_drug].findall(text[max(0, start - 60) : start])
    if after := _AFTER[thing.is_drug].match(text, end):
        found.append(after[1])
    if not thing.is_drug and _LATELY.search(text, end, end + 40):
        found.append("recent")
    return [each.lower() for each in found]


def _add_doses(sentence: Sentence) -> None:
    """A dose belongs to the drug before it, or to the one after it in "5 mg of warfarin"."""
    drugs = sentence.drugs
    for dose in DOSE.finditer(sentence.text) if drugs else ():
        at = bisect_right(drugs, dose.start(), key=lambda each: each.start)
        is_next = at < len(drugs) and (not at or sentence.gap(dose.end(), drugs[at].start).strip() in ("of", "dose of"))
        drug = drugs[at if is_next else at - 1]
        drug.thing = replace(drug.thing, dose=drug.thing.dose or dose[0])
