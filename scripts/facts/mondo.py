"""MONDO's relations between diseases, and the causes, effects, symptoms and genes that its definitions name."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from medprobe.evidence.stance.network import entailment
from medprobe.evidence.statements import End, Statement
from medprobe.evidence.weights import ENTAILED, LEAD
from medprobe.relations import COMPLICATION
from medprobe.vocabulary.entries import Entry
from scripts.facts.phrases import AGENTS, CONDITIONS, Lists, sentences_of, without_asides

# `predisposes_towards` joins a genetic susceptibility to its disease, and so only serves to carry a gene upward.
_RELATIONS = {
    "disease_has_feature": ("has_symptom", "{subject} has the feature {object}."),
    "disease_has_major_feature": ("has_symptom", "{subject} has the major feature {object}."),
    "disease_causes_feature": ("causes", "{subject} causes {object}."),
    "disease_arises_from_feature": ("causes", "{object} arises from {subject}."),
}
_CUE = re.compile(
    r"\b(?:(?P<cause>(?:caused|triggered|induced|precipitated|produced) (?:\w+ly )?by|due to|secondary to"
    r"|result(?:s|ing)? (?:\w+ly )?from|(?:result|consequence|complication|sequela) of"
    r"|(?:causes|risk factors|predisposing factors)(?: [\w-]+){0,5}? (?:include|are)|(?:main|common|major) cause is)"
    r"|(?P<effect>lead(?:s|ing)? to|result(?:s|ing)? in|caus(?:es|ing)|(?:can|may) cause)"
    r"|(?P<complication>progress(?:es|ing)? to"
    r"|complications(?: [\w-]+){0,3}? (?:include|are)|complicated by|predispos\w+ to"
    r"|(?:increased|high) risk (?:of|for))"
    r"|(?P<symptom>(?:characteri[sz]ed|marked|manifested|accompanied) (?:\w+ly )?by"
    r"|present(?:s|ing)? (?:\w+ly )?(?:with|as)"
    r"|manifest(?:s|ing)? (?:\w+ly )?(?:with|as|by)"
    r"|(?:symptoms|signs|manifestations|features)(?: [\w-]+){0,4}? (?:includes?|are|such as|consist of))):? ",
    re.IGNORECASE,
)
# A later sentence is about the disease only if it opens so.
_SAME_TOPIC = re.compile(
    r"It\b|Th(?:e|is) (?:disease|disorder|condition|syndrome|infection|illness)"
    r"|(?:Affected )?(?:Patients|[Ii]ndividuals)"
    r"|(?:[\w-]+ ){0,3}(?i:symptoms|signs|manifestations|features|causes|risk factors|complications)\b"
)
_NEGATED = re.compile(r"\b(?:not|no|never|neither|without|unlike|rather than|previously|formerly|thought|believed)\b")
_LOOSE_END = re.compile(r"(?:[ ,.;]|\b(?:and|which|that|it|is|may|can|often|usually)\b)+$")
_GENE = re.compile(
    r"(?:cause of the disease is|caused by|material basis in) .{0,40}?mutations? in the ([A-Z][\w-]+) gene"
)
_IN_NAME = re.compile(
    r"(?P<cause>.+)[- ]induced (?P<effect>.+)|(?P<result>.+) (?:due to|caused by|secondary to) (?P<by>.+)"
)
_ADJECTIVES = {
    "alcoholic": "alcohol drinking",
    "diabetic": "diabetes mellitus",
    "gonococcal": "gonorrhea",
    "hypertensive": "hypertension",
    "syphilitic": "syphilis",
    "tuberculous": "tuberculosis",
    "uremic": "uremia",
}
# MONDO's relations use it for any diarrhea, even cholera's.
_DYSENTERY = "MONDO:0001517"
_PAGE = "https://purl.obolibrary.org/obo/"
_PROMINENCE = {"cause": 0.8, "effect": 0.7, "complication": 0.7, "symptom": 1.0}


class Candidate(NamedTuple):
    """What cue words suggest, and what the reader is asked about it."""

    statement: Statement
    premise: str
    hypothesis: str
    rival: str | None


def _url(entry: Entry) -> str:
    return _PAGE + entry.id.replace(":", "_")


def read_relations(mondo_json: str, entries: Sequence[Entry], lists: Lists) -> Iterator[Statement]:
    """Also what needs no reader: the names "A-induced B" and "B due to A", and the formula for a disease's gene."""
    live = {entry.id: entry for entry in entries}
    predisposes = {}
    for record in json.loads(mondo_json):
        entry, relations = live.get(f"MONDO:{record['id']}"), record.get("relations", {})
        for label, targets in relations.items() if entry else ():
            others = [live[each] for target in targets if (each := f"MONDO:{target.removeprefix('MONDO:')}") in live]
            if label == "predisposes_towards":
                predisposes[entry.id] = tuple(other.name for other in others)
            for other in others if label in _RELATIONS else ():
                ends = End(entry.name, entry.id), End(other.name, other.id)
                (relation, text), (first, second) = _RELATIONS[label], ends[::-1] if "arises" in label else ends
                if not lists.are_kin(first, second) and other.id != _DYSENTERY:
                    yield Statement(first, relation, second, text, _url(entry), 1.0, 0.6)
    for entry in entries:
        if gene := _GENE.search(entry.definition):
            disease = End(entry.name, entry.id, predisposes.get(entry.id, ()))
            yield Statement(disease, "associated_gene", End(gene[1]), f"{{subject}}: {entry.definition}", _url(entry))
        adjective, _, rest = entry.name.partition(" ")
        named = _IN_NAME.fullmatch(
            f"{_ADJECTIVES[adjective]}-induced {rest}" if adjective in _ADJECTIVES else entry.name
        )
        if named:
            cause = lists.end(named["cause"] or named["by"])
            effect = lists.end(named["effect"] or named["result"], CONDITIONS)
            if cause and effect and not lists.are_kin(cause, effect):
                relation = COMPLICATION if adjective in _ADJECTIVES and adjective != "alcoholic" else "causes"
                yield Statement(
                    cause, relation, effect, f"There is a disease named “{entry.name}”.", _url(entry), 1.0, 0.3
                )


def _premise(name: str, sentence: str, *, first: bool) -> str:
    """The reader must see which disease is meant."""
    if not first:
        return name + sentence[2:] if sentence.startswith("It ") else f"In {name}, {sentence[0].lower()}{sentence[1:]}"
    if re.match(r"(?:An?|Any|The)\b", sentence):
        return f"{name} is {sentence[0].lower()}{sentence[1:]}"
    return sentence if name.lower() in sentence.lower()[: len(name) + 10] else f"{name}: {sentence}"


def _is_lacking(other: End, sentence: str, lists: Lists) -> bool:
    """In "vitamin B12 or folic acid deficiency", the vitamin is the cure."""
    shares_head = re.search(rf"{re.escape(other.name)}(?:,| or| and) [\w ,-]*deficienc", sentence)
    return bool(shares_head) and "chemical" in lists.concepts.kinds(lists.concepts.of(other.id))


def find_candidates(entry: Entry, lists: Lists) -> Iterator[Candidate]:
    disease, name = End(entry.name, entry.id), entry.name[0].upper() + entry.name[1:]
    for place, sentence in enumerate(sentences_of(entry.definition)):
        plain = without_asides(sentence)
        if place and not (_SAME_TOPIC.match(plain) or plain.lower().startswith(name.lower())):
            continue
        # Some definitions were cut at a "<", or garbled.
        if ")" in plain:
            continue
        cues = list(_CUE.finditer(plain))
        for cue, end in zip(cues, [*(each.start() for each in cues[1:]), len(plain)], strict=False):
            kind, before = str(cue.lastgroup), plain[: cue.start()]
            # After a list of symptoms, "due to" explains the last of them.
            dangling = kind == "cause" and cue is not cues[0] and not re.search(r"(?:,|and|is|be)(?: \w+ly)? $", before)
            if dangling or _NEGATED.search(before):
                continue
            premise = _premise(name, _LOOSE_END.sub("", plain[:end]) + ".", first=not place)
            for other in lists.terms(plain[cue.end() : end], AGENTS if kind == "cause" else CONDITIONS):
                if lists.are_kin(disease, other) or _is_lacking(other, plain, lists):
                    continue
                first, second = (other, disease) if kind == "cause" else (disease, other)
                relation = {
                    "cause": "causes",
                    "effect": "causes",
                    "complication": COMPLICATION,
                    "symptom": "has_symptom",
                }[kind]
                statement = Statement(
                    first, relation, second, f"{name}: {sentence}", _url(entry), 1.0, _PROMINENCE[kind]
                )
                if kind == "symptom":
                    yield Candidate(statement, premise, f"{other.name} is a symptom of {entry.name}.", None)
                else:
                    forward, backward = (f"{a.name} can cause {b.name}." for a, b in ((first, second), (second, first)))
                    yield Candidate(statement, premise, forward, backward)


def confirmed(candidates: Sequence[Candidate]) -> list[Statement]:
    """Those that the reader finds entailed, and clearly more so than their reverse."""
    scores = entailment([(each.premise, each.hypothesis) for each in candidates])
    passed = {each: score for each, score in zip(candidates, scores, strict=True) if score >= ENTAILED}
    directed = [each for each in passed if each.rival]
    rivals = dict(zip(directed, entailment([(each.premise, each.rival or "") for each in directed]), strict=True))
    return [each.statement for each, score in passed.items() if score >= rivals.get(each, 0) + LEAD]
