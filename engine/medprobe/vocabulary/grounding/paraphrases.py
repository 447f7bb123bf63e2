"""Everyday turns of phrase in the words that the vocabularies use: "broken hip" is their "hip fracture"."""

import re
from collections.abc import Iterator

from medprobe.vocabulary.concepts import ConceptKind
from medprobe.vocabulary.everyday import spelled_out

Kinds = frozenset[ConceptKind]

CONDITION: Kinds = frozenset(("disease", "symptom"))
_PROCEDURE: Kinds = frozenset(("procedure",))
_DRUG: Kinds = frozenset(("drug",))
CHEMICAL: Kinds = frozenset(("chemical",))
# Alone, "high protein" is a diet.
_IN_BLOOD = r"(?!protein$)(?:blood |serum |levels? of )?(.+?)(?: levels?)?(?: in the blood)?"
# Each reading counts only if a vocabulary has it, as a term of these kinds.
_TURNS = tuple(
    (re.compile(pattern, re.IGNORECASE), readings.split("; "), kinds)
    for pattern, readings, kinds in (
        ("(?:broken|fractured) (.+)", "{} fracture", CONDITION),
        ("dislocated (.+)", "{} dislocation", CONDITION),
        ("(?:ruptured|burst) (.+)", "{} rupture", CONDITION),
        ("perforated (.+)", "{} perforation", CONDITION),
        ("(?:swollen|puffy) (.+)", "{} swelling; {} edema", CONDITION),
        ("(.+) swelling", "{} edema; swollen {}", CONDITION),
        ("(?:sore|painful|aching|achy) (.+)", "{} pain", CONDITION),
        ("(.+) (?:aches?|soreness)", "{} pain", CONDITION),
        ("stiff (.+)", "{} stiffness", CONDITION),
        ("itchy (.+)", "{} pruritus", CONDITION),
        ("inflamed (.+)", "{} inflammation", CONDITION),
        ("infected (.+)", "{} infection", CONDITION),
        ("enlarged (.+)", "{} enlargement", CONDITION),
        ("blocked (.+)|(.+) blockage", "{} obstruction", CONDITION),
        ("narrowed (.+)|(.+) narrowing", "{} stenosis", CONDITION),
        ("(.+) (?:problems?|issues|conditions?)", "{} disease; {} disorder", CONDITION),
        (r"(?:trouble|difficulty|problems)(?: with)? (\w+)", "impaired {}; {} impairment; {} difficulties", CONDITION),
        ("(?:lack|deficiency) of (.+)", "{} deficiency", CONDITION),
        (
            f"(?:high|elevated|raised|increased) {_IN_BLOOD}",
            "hyper{}emia; elevated circulating {} concentration; increased circulating {} level; elevated {}",
            CONDITION,
        ),
        (
            f"(?:low|decreased|reduced) {_IN_BLOOD}",
            "hypo{}emia; decreased circulating {} concentration; decreased circulating {} level; decreased {}",
            CONDITION,
        ),
        ("(.+) (?:transplants?|grafts?|grafting)", "{} transplantation", _PROCEDURE),
        ("(.+)grams?", "{}graphy", _PROCEDURE),
        ("(.+) surgery", "{} surgical procedures", _PROCEDURE),
        ("(.+) (?:antibiotics|antifungals|antidepressants|diuretics)", "{}s", CHEMICAL),
        ("(.+) blockers?", "{} antagonists; {} receptor antagonists; {} inhibitors", _DRUG),
        (r"((?:alpha|beta)-?\d) ((?:ant)?agonist)s?", "adrenergic {} receptor {}s", _DRUG),
        ("(.+) (?:shots?|jabs?|vaccinations?|immuni[sz]ations?)", "{} vaccine", CHEMICAL),
    )
)
_REMOVAL = re.compile(r"(?:surgical )?removal of (?:the |a |an )?(.+)|(.+) removal(?: surgery)?", re.IGNORECASE)
_INFLAMMATION = re.compile(r"inflamed (.+)|(.+) inflammation", re.IGNORECASE)
# The stems that -ectomy and -itis take, where they are not the organ's own name.
_STEMS = dict(
    pair.split(":")
    for pair in (  # noqa: SIM905
        "appendix:appendic bladder:cyst breast:mast colon:col esophagus:esophag gallbladder:cholecyst gum:gingiv "
        "kidney:nephr larynx:laryng liver:hepat ovaries:ovari ovary:ovari pancreas:pancreat prostate:prostat "
        "spleen:splen stomach:gastr tongue:gloss uterus:hyster vein:phleb womb:hyster"
    ).split()
)
_LONGEST_EVERYDAY_NAME = 3


def paraphrases(text: str) -> Iterator[tuple[str, Kinds]]:
    """Other words for the text, each with the kinds of concept that it may lead to."""
    for pattern, readings, kinds in _TURNS:
        if found := pattern.fullmatch(text):
            yield from ((reading.format(*filter(None, found.groups())), kinds) for reading in readings)
    for pattern, ending, kinds in ((_REMOVAL, "ectomy", _PROCEDURE), (_INFLAMMATION, "itis", CONDITION)):
        if found := pattern.fullmatch(text):
            organ = (found[1] or found[2]).lower().removesuffix(" gland")
            yield (_STEMS.get(organ) or _STEMS.get(organ[:-1]) or organ.removesuffix("s")) + ending, kinds
    # An everyday name at the end of a longer one: "pulmonary TB", "oral yeast infection".
    words = text.split()
    for start in range(max(1, len(words) - _LONGEST_EVERYDAY_NAME), len(words)):
        for name in spelled_out(" ".join(words[start:])):
            yield " ".join((*words[:start], name)), CONDITION | _PROCEDURE
