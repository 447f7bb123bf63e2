"""The known and the coined names of a text, each with the words that belong to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from medprobe.extraction.answers.cues import EXAMPLES, NAME, cues_in
from medprobe.extraction.answers.excerpts import LONGEST_SENTENCE, Excerpt
from medprobe.extraction.answers.naming.names import (
    COINED_CONDITION,
    CONDITION,
    DRUG_ENDING,
    PREGNANCY,
    Name,
    Placed,
    Skeleton,
    end_of,
    is_everyday,
    is_term,
)
from medprobe.extraction.answers.naming.phrases import with_phrases
from medprobe.extraction.answers.naming.words import GENERIC, GRAMMAR, MODIFIER, PREPOSITION
from medprobe.parsing.abbreviations import abbreviates, is_abbreviation
from medprobe.vocabulary.concepts import parents
from medprobe.vocabulary.finding import Mention, find_terms

_GENE = frozenset(("gene",))
_PLACE_OR_DEGREE = re.compile(
    r"(?i)(?<![\w-])(?:(?:lack|loss|deficiency|absence|overuse|overdose|withdrawal|shortage|excess"
    r"|family history) (?:of|from|in)|(?:low|high|elevated|reduced|decreased|increased) levels of|too (?:much|little)"
    r"|low(?:ered)?|high|elevated|raised|increased|decreased|reduced|poor|impaired|delayed|insufficient|inadequate"
    r"|excess|abnormal|weakened|secondhand|non) $"
)
_SAME_THING_AFTER = re.compile(
    r"(?i)(?:-based|-containing| (?:therap(?:y|ies)|treatments?|medications?|medicines?|drugs?|agents?|supplements?"
    r"|supplementation|use|intake|consumption|exposure|tablets?|pills?|injections?|infusions?|inhalers?|creams?|gels?"
    r"|ointments?|sprays?|drops|patch(?:es)?|succinate|tartrate|hydrochloride|sulfate|acetate|[XSEC][RL]|alone"
    r"|monotherapy))+\b"
)
_NOUN_OF_ADJECTIVE = re.compile(
    r"(?:(?<=ic|al)|(?<=ive|ant|ory)) (?:therapy|treatment|medications?|medicines?|drugs?|agents?)\b"
)
_SAME_CONDITION_AFTER = re.compile(
    r"(?i) (?:infections?|attacks?|flares?|flare-ups?|episodes?|exacerbations?|itself)\b"
)
_CONDITION_AFTER = re.compile(
    r"(?i) (?:deficienc(?:y|ies)|resistance|intolerance|allerg(?:y|ies)|toxicity|overdose|poisoning|withdrawal|abuse"
    r"|imbalances?|retention|dysfunction|damage|loss|pain|aches?|swelling|stiffness|weakness|discomfort|tightness"
    r"|anomalies|abnormalities|defects|problems|irritation|sensitivity|changes|upset|infections?|injury|disturbances?"
    r"|buildup|enlargement)\b"
)
_TREATMENT_AFTER = re.compile(
    r"(?i)(?: receptor| channel| reuptake)? (?:inhibitors?|blockers?|(?:ant)?agonists?|modulators?|analog(?:ue)?s?"
    r"|replacement|cessation|restriction|transplant(?:ation|s)?|surgery|removal|relievers?|reducers?|softeners?"
    r"|vaccin(?:es?|ation)|shots?)\b"
)
_OTHER_THING_AFTER = re.compile(
    r"(?i)-(?!based|containing)\w| (?:levels?|production|synthesis|secretion|release|absorption|uptake|receptors?"
    r"|tests?|testing|screening|cells?|(?-i:[A-Z][A-Z\d]+ )?genes?|specialists?|function|activity|metabolism"
    r"|signall?ing|research|society|association|foundation|clinic)\b"
)
_PRODUCT_AFTER = re.compile(r" (?:creams?|ointments?|pads|pills|syrups?|drops|control|threshold)\b")
_ORGANISM_AFTER = re.compile(r" (?:virus(?:es)?|bacteri(?:um|a)|parasites?)\b")
_PART_OF_NEXT = re.compile(r"(?i)infections? (?:with|by) |inflammation of |(?<=same )virus\b")
_GENE_SYMBOL = re.compile(
    r"\b[A-Z][A-Z\d]*(?:orf\d+|-[A-Z\d]+)?[A-Z\d](?=\)? (?:genes?|mutations?|variants?)\b)"
    r"|(?:(?<=utations in )|(?<=utations in the )|(?<=gene called )|(?<=variants in ))[A-Z][A-Z\d]+(?:orf\d+)?\b"
)
_NEXT_SYMBOL = re.compile(r",? (?:and |or )?([A-Z][A-Z\d]{2,})\b(?!-)")
_ABOUT_GENES = re.compile(r"(?i)\b(?:genes?|genetics?|mutat\w+|variants?|alleles?|polymorphisms?)\b")
_GENE_TRIMMINGS = re.compile(r"(?: genes?)?(?: mutations?| variants?)?\b")
_OWN_CONCEPT = re.compile(
    r"(?i)\b(?:the|this|your|active|severe) (?:condition|disease|disorder|syndrome|illness|infection|virus)\b(?! of)"
)
_DEFINITION = re.compile(r"\(([A-Za-z][\w-]{1,9})\)")
_PREGNANCY = re.compile(r"(?i)\bpregnan(?:cy|t(?: (?:women|people|patients))?)\b(?! (?:test|categor|loss))")


class Names:
    """Finds the names of one text, whose own abbreviations it knows."""

    def __init__(self, texts: Sequence[Excerpt]) -> None:
        self._texts = texts
        self._mentions = cache(find_terms)
        self._defined: dict[str, Name] = {}
        for found in (found for text in texts for found in _DEFINITION.finditer(text.text)):
            before = found.string[max(0, found.start() - 90) : found.start()].rstrip()
            named = (name for _, end, name in self._sure(before) if end == len(before))
            if is_abbreviation(found[1]) and (name := next(named, None)) and abbreviates(found[1], name.text):
                self._defined.setdefault(found[1], name)

    def is_defined(self, short: str) -> bool:
        return short in self._defined

    def is_only_form(self, name: Name, concept: Name | None) -> bool:
        """Whether `name` is a form of the concept, and the text names no other."""

        def is_form(each: Name) -> bool:
            return bool(concept and each.concept and concept.concept in parents(each.concept))

        forms = {each.key for text in self._texts for each in self.sure(text) if is_form(each)} if is_form(name) else ()
        return len(forms) == 1

    def sure(self, text: Excerpt) -> list[Name]:
        """The known and the coined names."""
        return [
            replace(name, span=text[start:end].span) for start, end, name in self._sure(text.text[:LONGEST_SENTENCE])
        ]

    def skeleton(self, text: Excerpt) -> Skeleton:
        pieces, names, position = "", {}, 0
        for start, end, name in with_phrases(text.text, self._sure(text.text, implied=True)):
            pieces += text.text[position:start].lower().replace(NAME, " ")
            names[len(pieces)] = replace(name, span=text[start:end].span)
            pieces, position = pieces + NAME, end
        return Skeleton(pieces + text.text[position:].lower().replace(NAME, " "), names)

    def _sure(self, text: str, *, implied: bool = False) -> list[Placed]:
        """Where two overlap, the earlier source here wins."""
        placed: list[Placed] = []
        mentions = self._mentions(text)
        own = ((*found.span(), Name(found[0], CONDITION, "implied")) for found in _OWN_CONCEPT.finditer(text))
        defined = (
            (*found.span(), name)
            for short, name in self._defined.items()
            for found in re.finditer(rf"(?<![\w-]){re.escape(short)}(?![\w-])", text)
            if not any(each.start <= found.start() < each.end and len(each.text) > len(short) for each in mentions)
        )
        for start, end, name in (
            *_genes(text, mentions),
            *defined,
            *_coined(text, mentions),
            *(own if implied else ()),
            *filter(None, (_in_its_phrase(text, each) for each in mentions if not _PREGNANCY.fullmatch(each.text))),
            *((*found.span(), PREGNANCY) for found in _PREGNANCY.finditer(text)),
        ):
            if not any(start < taken_end and taken_start < end for taken_start, taken_end, _ in placed):
                placed.append((start, end, name))
        return sorted(placed, key=lambda each: each[0])


def _genes(text: str, mentions: list[Mention]) -> Iterator[Placed]:
    """Letters are a gene only where the text speaks of genes, or where they can be nothing else."""
    symbols = [found.span() for found in _GENE_SYMBOL.finditer(text)]
    for each in mentions:
        if (
            (
                each.kinds == _GENE
                and is_abbreviation(each.text)
                and (_ABOUT_GENES.search(text) or each.text[-1].isdigit())
            )
            and not _TREATMENT_AFTER.match(text, each.end)
            and not _OTHER_THING_AFTER.match(text, each.end)
        ):
            symbols.append((each.start, each.end))
    symbols += [found.span(1) for _, end in symbols if (found := _NEXT_SYMBOL.match(text, end))]
    for start, end in symbols:
        if text[start:end] not in ("DNA", "RNA"):
            yield start, end_of(_GENE_TRIMMINGS, text, end), Name(text[start:end], _GENE)


def _coined(text: str, mentions: list[Mention]) -> Iterator[Placed]:
    for pattern, kinds in ((COINED_CONDITION, {"disease"}), (DRUG_ENDING, {"drug"})):
        for found in pattern.finditer(text):
            start, end = _start_of_name(text, *found.span()), found.end()
            name = text[start:end]
            covered = any(each.start <= start and end <= each.end for each in mentions)
            words = re.findall(r"[^\W\d_]+", name)
            eponym = len(words) > 1 and start > 0 and name[0].isupper() and words[-1].islower()
            ends_known = any(each.end == end and not GENERIC.fullmatch(each.text.lower()) for each in mentions)
            strange = [word for word in words if not is_everyday(word) and not is_term(word)]
            named = eponym or (len(words) > 2 and words[-1].lower() == "syndrome")
            if (
                not covered
                and not GENERIC.fullmatch(name.lower())
                and (strange or (named and not ends_known) or (pattern is DRUG_ENDING and name != "magazine"))
            ):
                yield start, end, Name(name, frozenset(kinds), "coined")


def _start_of_name(text: str, start: int, end: int) -> int:
    """After the last word that cannot be part of it."""
    lowered = text[start:end].lower()
    head = lowered.rfind(" ") + 1
    stops = re.finditer(rf"\b(?:{GRAMMAR}|{PREPOSITION}|{MODIFIER}|{EXAMPLES}|and|or) ", lowered[:head])
    ends = [*(stop.end() for stop in stops), *(cue.end + 1 for cue in cues_in(lowered[:head]))]
    return start + max(ends, default=0)


def _in_its_phrase(text: str, mention: Mention) -> Placed | None:
    """The name, with the words that make it another thing: "lack of exercise" is not exercise."""
    start, end, kinds = mention.start, mention.end, frozenset[str](mention.kinds) - {"anatomy", "process", "gene"}
    is_generic = bool(GENERIC.fullmatch(mention.text.lower()))
    if (text[start - 1 : start] == "-" and start > 1 and not kinds & CONDITION) or _PART_OF_NEXT.match(text, start):
        return None
    if kinds & CONDITION and _PRODUCT_AFTER.match(text, end):
        return None
    if kinds & {"disease", "organism"} and (after := _ORGANISM_AFTER.match(text, end)):
        if "organism" in kinds:
            return start, after.end(), Name(mention.text, kinds, concept=mention.concept)
        end, kinds = after.end(), frozenset(("organism",))
    elif not is_generic and not kinds & CONDITION and (after := _CONDITION_AFTER.match(text, end)):
        if not ("organism" in kinds and after[0].lower().startswith(" infection")):
            end, kinds = after.end(), CONDITION
    elif not is_generic and (after := _TREATMENT_AFTER.match(text, end)):
        end, kinds = after.end(), frozenset(("drug",))
    elif is_generic or (_OTHER_THING_AFTER.match(text, end) and not _PLACE_OR_DEGREE.search(text, 0, start)):
        return None
    before = _PLACE_OR_DEGREE.search(text, max(0, start - 25), start)
    if before and (not kinds & CONDITION or " of" in before[0]):
        start, kinds = before.start(), frozenset(("exposure",)) if kinds - CONDITION else CONDITION
    if not kinds:
        return None
    if (start, end) == (mention.start, mention.end):
        name = Name(mention.text, kinds, concept=mention.concept)
    else:
        name = Name(text[start:end], kinds, "coined")
    trimmings = _SAME_CONDITION_AFTER if name.is_condition or "organism" in kinds else _SAME_THING_AFTER
    if name.is_treatment and (noun := _NOUN_OF_ADJECTIVE.match(text, end)):
        name = replace(name, text=text[start : noun.end()])
    return start, end_of(trimmings, text, end), name
