"""The names in a sentence: known terms, coined ones that no vocabulary has, and phrases that may be items of a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from medprobe.parsing.abbreviations import abbreviates, is_abbreviation
from medprobe.parsing.folding import fold
from medprobe.progress import silent
from medprobe.readers.answers.cues import ADVERB, AUXILIARY, EXAMPLES, NAME, PERSON, cues_in
from medprobe.readers.answers.excerpts import Excerpt
from medprobe.readers.answers.record import Span
from medprobe.vocabulary.concepts import concept_of, current, parents
from medprobe.vocabulary.concepts import kinds as kinds_of
from medprobe.vocabulary.finding import Mention, find_terms
from medprobe.vocabulary.grounding.terms import TermChecker
from medprobe.vocabulary.library import Library, current_library
from medprobe.vocabulary.spelling import is_known_word, is_ordinary_word

CONDITION = frozenset(("disease", "symptom"))
TREATMENT = frozenset(("drug", "chemical", "procedure"))
_GENE = frozenset(("gene",))

PREPOSITION = (
    r"(?:of|in|on|at|to|for|from|by|with|without|within|into|after|before|during|despite|against|about|around|through"
    r"|throughout|under|over|between|among|across|near|behind|upon|via|until|per|as|since|towards?|beyond)"
)
_GRAMMAR = (
    rf"{AUXILIARY}|{PERSON}|that|which|who|whose|what|when|where|while|whether|why|how|if|because|but|so|then|than|not"
    r"|no|nor|it|its|it's|they|them|their|this|these|there|here|you|your|we|i|he|she|one|each|all|any|etc|called|known"
    r"|recover\w*|others?|more|most|less|also|often|only|very|too|well|however|both|either|everyone|yes|includ\w+"
    r"|involv\w+|var(?:y|ies)|depend\w*|occur\w*|appears?|lasts?|ranges?|become\w*|mak\w+|get\w*|keep|stay|eat|drink"
    r"|apply|maintain|limit|follow|ensure|provid\w+|increases?|decreases?|blocks?|inhibits?|damages|tends?|seems?"
    r"|shows?|means?|allows?|comes?|go(?:es)?|see|mentioned"
)
_NOT_A_NAME = re.compile(
    rf"\b(?:{_GRAMMAR})\b(?!-)|^(?:{PREPOSITION}|{ADVERB})\b(?!-)|\b(?:{PREPOSITION}|{ADVERB})$|\d\d|[^\w '/-]"
)
# Words that say how much or how often, and leave a name what it is.
MODIFIER = (
    r"(?:an?|the|some|certain|other|various|several|many|any|both|either|even|also|often|sometimes|then|your|their"
    r"|possible|mild|moderate|severe|serious|extreme|intense|slight|significant|persistent|prolonged|constant|ongoing"
    r"|recurrent|new|occasional|intermittent|sudden|gradual|progressive|unexplained|unintentional|unintended|untreated"
    r"|uncontrolled|general|common|typical|regular|proper|strong(?:er)?|newer|older(?! age)|specific|additional|oral"
    r"|topical|intravenous|iv|inhaled|daily|injectable|systemic|over-the-counter|otc|prescription|(?:low|high)-dose"
    r"|(?:long|short)-(?:term|acting)|emergency|(?:(?:wide )?(?:variety|range)|combination|number|use|history) of"
    rf"|(?:most |more |less )?{ADVERB})"
)
_MODIFIERS = re.compile(rf"(?:{MODIFIER}(?:,? |$))*")
_GENERIC = re.compile(
    r"(?:(?:chronic|acute|rare|medical|clinical|genetic|inherited|hereditary|underlying|advanced|severe|mild|common"
    r"|other|health|serious|progressive|prescription|over-the-counter|otc|drug|medication|combination"
    r"|pharmacologic(?:al)?|maintenance|supportive|urgent|lifestyle|first|primary|early|late|initial|first-line"
    r"|long-term|warning|physical(?! therap)) )*(?:diseases?|disorders?|conditions?|syndromes?|illness(?:es)?"
    r"|problems?|issues?|symptoms?|signs?|complications?|health|drugs?|medications?|medicines?|treatments?|therap(?:y"
    r"|ies)|therapeutics|agents?|procedures?|methods?|management|care|diagnos[ie]s|prognosis|prevention"
    r"|risks?(?: factors?)?|(?:side|adverse) (?:effects?|events?|reactions?)|mutations?|genes?|genetics|proteins?|dna"
    r"|rna|molecules?|chemicals?|substances?|acids?|enzymes?|receptors?|cells?|inhibitors?|groups?"
    r"|(?:disease )?progression|recurrence|relapse|remission|exacerbations?|flare-?ups?|flares?|attacks?|episodes?"
    r"|onset|death|emergenc(?:y|ies)|damage|humans?|man|lead|base|label|role|control|contraindications?|prescriptions?"
    r"|tablets?|capsules?|pills?|solutions?|doses?|dosage|forms?|types?|class(?:es)?|examples?|factors?|modifications?"
    r"|changes|life|time|age of onset|works?|use|signs and symptoms|severity|outcomes?|monitoring|consultation"
    r"|referral|hospitali[sz]ations?|pathogens?|purpose|name|notes?|brands?|important)"
)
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
_WORD = r"[^\W\d_][\w'-]*"
_COINED_CONDITION = re.compile(
    rf"(?:{_WORD} ){{1,4}}(?:[Ss]yndrome|[Dd]isease|[Dd]isorder|sign|phenomenon)\b"
    r"|[^\W\d_][\w-]{2,}(?:itis|osis|iasis|opathy|algia|a?emia|oma|uria|plegia|penia|rrho?ea|plasia|phagia|pno?ea)\b"
)
DRUG_ENDING = re.compile(
    r"[^\W\d_]{3,}(?:mab|nib|pril|sartan|olol|dipine|statin|azole|cillin|mycin|micin|cycline|oxacin|vir|parin|xaban"
    r"|gliptin|flozin|tide|glitazone|formin|asone|olone|profen|coxib|caine|azepam|oxetine|triptan|afil|lukast|terol"
    r"|semide|azine|amine|idine|odone|platin|taxel|rubicin)\b"
)
_GENE_SYMBOL = re.compile(
    r"\b[A-Z][A-Z\d]*(?:orf\d+|-[A-Z\d]+)?[A-Z\d](?=\)? (?:genes?|mutations?|variants?)\b)"
    r"|(?:(?<=utations in )|(?<=utations in the )|(?<=gene called )|(?<=variants in ))[A-Z][A-Z\d]+(?:orf\d+)?\b"
)
_NEXT_SYMBOL = re.compile(r",? (?:and |or )?([A-Z][A-Z\d]{2,})\b(?!-)")
_ABOUT_GENES = re.compile(r"(?i)\b(?:genes?|genetics?|mutat\w+|variants?|alleles?|polymorphisms?)\b")
_GENE_TRIMMINGS = re.compile(r"(?: genes?)?(?: mutations?| variants?)?\b")
_BETWEEN_ITEMS = re.compile(
    rf"[,;:.!?]+(?: |$)|(?<![\w-])(?:and/or|and|or|&|plus|as well as|{EXAMPLES}|includes?|involves?|consists? of"
    r"|rang\w+ from|(?:high|rich) in|(?:mind|note|remember) that|followed by|nor|but|when|while|whereas"
    rf"|{AUXILIARY})(?![\w-])|/ | \+ "
)
_OWN_CONCEPT = re.compile(
    r"(?i)\b(?:the|this|your) (?:condition|disease|disorder|syndrome|illness|infection|virus)\b(?! of)"
)
_DEFINITION = re.compile(r"\(([A-Za-z][\w-]{1,9})\)")
_ENGLISH_ENDING = re.compile(r"(?:ing|ed|ness|ful|less|able|ment|tion|ive|ers?|est|y|ies|ish)$")
_NAMED_TREATMENT = re.compile(
    r"(?i)\w (?:therapy|surgery|inhibitors?|blockers?|supplements?|softeners?|agonists?|suppress(?:ant|or)s?)$"
    r"|(?:ectomy|otomy|plasty|excision|resection)$"
)
_SYMPTOM_IN_WORDS = re.compile(
    r"(?i)(?:problems? with|trouble|difficult(?:y|ies)|changes? in|loss of|sensitivity to|inability to"
    r"|thoughts of) (?!.*\bgene)"
)
_COLOUR = re.compile(r"(?i)\b(?:red|brown|white|yellow|green|blue|black|purple|pink|gr[ae]y|dark|pale)$")
_PREGNANCY = re.compile(r"(?i)\bpregnan(?:cy|t(?: (?:women|people|patients))?)\b(?! (?:test|categor|loss))")
_TEST = re.compile(
    r"(?i)\b(?:tests?|testing|exam\w*|scans?|biops\w+|x-rays?|imaging|ultraso\w+|mri|ct|e[ck]g|cultures?|counts?"
    r"|\w+(?:graphy|gram|ometry)|urinalysis)\b"
)
_MOST_WORDS = 6


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    kinds: frozenset[str] = frozenset()
    # A phrase is a name only if it stands where one belongs. "implied" is such as "the disease".
    standing: Literal["known", "coined", "phrase", "implied"] = "known"
    concept: str | None = None
    span: Span | None = None
    # The examples, brand or generic name in brackets after it.
    examples: tuple["Name", ...] = ()

    @property
    def key(self) -> str:
        return self.concept or fold(self.text)

    @property
    def is_sure(self) -> bool:
        """Whether it is a name wherever it stands."""
        return self.standing != "phrase" or (
            len(self.text) > 5 and len(self.text.split()) <= 3 and is_coined(self.text)
        )

    @property
    def is_condition(self) -> bool:
        return bool(self.kinds & CONDITION)

    @property
    def is_treatment(self) -> bool:
        return bool(self.kinds & TREATMENT) and not self.is_condition and not _TEST.search(self.text)

    @property
    def is_mere_symptom(self) -> bool:
        """Most symptoms are also filed as diseases, so MeSH's branch of signs and symptoms decides."""
        trees = (each.group for each in current().members(self.concept)) if self.concept else ()
        return "symptom" in self.kinds and ("disease" not in self.kinds or any("C23.888" in tree for tree in trees))


@dataclass(frozen=True, slots=True)
class Skeleton:
    """A sentence in lower case with one sign for each name, and the names by where their signs stand."""

    text: str
    names: dict[int, Name]


Placed = tuple[int, int, Name]
# Drugs are avoided in it and it raises risks, but it has no symptoms or treatments.
PREGNANCY = Name("pregnancy", frozenset(("disease",)), "coined")


@lru_cache(maxsize=2)
def _checker(library: Library) -> TermChecker:
    return TermChecker(library, "concept", None, silent)


def known_name(text: str) -> Name | None:
    """The term that is all of `text`."""
    whole = [each for each in find_terms(text) if each.text == text]
    return Name(text, whole[0].kinds, concept=whole[0].concept) if whole else None


def is_term(text: str) -> bool:
    return known_name(text) is not None


def is_coined(text: str) -> bool:
    """Whether it is written like a technical name, rather than in everyday words."""
    words = re.findall(r"[^\W\d_]{5,}", text)
    return bool(_COINED_CONDITION.search(text)) or not all(map(_is_everyday, words))


def _is_everyday(word: str) -> bool:
    """The word list comes from medical definitions, so English endings vouch for words that it lacks."""
    forms = (word, word.removesuffix("s"))
    return any(map(is_known_word, forms)) or any(map(is_ordinary_word, forms)) or bool(_ENGLISH_ENDING.search(word))


class Names:
    """Finds the names of one text, whose own abbreviations it knows."""

    def __init__(self, texts: Sequence[Excerpt]) -> None:
        self._texts = texts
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
        return [replace(name, span=text[start:end].span) for start, end, name in self._sure(text.text)]

    def skeleton(self, text: Excerpt) -> Skeleton:
        pieces, names, position = "", {}, 0
        for start, end, name in _with_phrases(text.text, self._sure(text.text, implied=True)):
            pieces += text.text[position:start].lower().replace(NAME, " ")
            names[len(pieces)] = replace(name, span=text[start:end].span)
            pieces, position = pieces + NAME, end
        return Skeleton(pieces + text.text[position:].lower().replace(NAME, " "), names)

    def _sure(self, text: str, *, implied: bool = False) -> list[Placed]:
        """Where two overlap, the earlier source here wins."""
        placed: list[Placed] = []
        mentions = find_terms(text)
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


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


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
            yield start, _end_of(_GENE_TRIMMINGS, text, end), Name(text[start:end], _GENE)


def _coined(text: str, mentions: list[Mention]) -> Iterator[Placed]:
    for pattern, kinds in ((_COINED_CONDITION, {"disease"}), (DRUG_ENDING, {"drug"})):
        for found in pattern.finditer(text):
            start, end = _start_of_name(text, *found.span()), found.end()
            name = text[start:end]
            covered = any(each.start <= start and end <= each.end for each in mentions)
            words = re.findall(r"[^\W\d_]+", name)
            eponym = len(words) > 1 and start > 0 and name[0].isupper() and words[-1].islower()
            ends_known = any(each.end == end and not _GENERIC.fullmatch(each.text.lower()) for each in mentions)
            strange = [word for word in words if not _is_everyday(word) and not is_term(word)]
            named = eponym or (len(words) > 2 and words[-1].lower() == "syndrome")
            if not covered and not _GENERIC.fullmatch(name.lower()) and (strange or (named and not ends_known)):
                yield start, end, Name(name, frozenset(kinds), "coined")


def _start_of_name(text: str, start: int, end: int) -> int:
    """After the last word that cannot be part of it."""
    lowered = text[start:end].lower()
    head = lowered.rfind(" ") + 1
    stops = re.finditer(rf"\b(?:{_GRAMMAR}|{PREPOSITION}|{MODIFIER}|{EXAMPLES}|and|or) ", lowered[:head])
    ends = [*(stop.end() for stop in stops), *(cue.end + 1 for cue in cues_in(lowered[:head]))]
    return start + max(ends, default=0)


def _in_its_phrase(text: str, mention: Mention) -> Placed | None:
    """The name, with the words that make it another thing: "lack of exercise" is not exercise."""
    start, end, kinds = mention.start, mention.end, frozenset[str](mention.kinds) - {"anatomy", "process", "gene"}
    is_generic = bool(_GENERIC.fullmatch(mention.text.lower()))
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
    return start, _end_of(trimmings, text, end), name


def _with_phrases(text: str, placed: list[Placed]) -> list[Placed]:
    """Adds each stretch between commas, conjunctions and cues that reads like a name."""
    masked = text.lower() if len(text.lower()) == len(text) else text
    for start, end, _ in placed:
        masked = masked[:start] + NAME * (end - start) + masked[end:]
    breaks = sorted([*(found.span() for found in _BETWEEN_ITEMS.finditer(masked)), *_cue_spans(masked)])
    pieces, position = [], 0
    for start, end in [*breaks, (len(text), len(text))]:
        if masked[position:start].strip():
            first = position + len(masked[position:start]) - len(masked[position:start].lstrip())
            last = position + len(masked[position:start].rstrip())
            pieces.append((min(last, _end_of(_MODIFIERS, masked, first)), last))
        position = max(position, end)
    found, nouns = list(placed), {cue.start for cue in cues_in(masked) if cue.form == "noun"}
    for place, (start, end) in enumerate(pieces):
        if shared := _with_shared_words(text, pieces, place):
            found = [each for each in found if not start <= each[0] < end] + [(start, end, shared)]
        elif _SYMPTOM_IN_WORDS.match(masked, start, end) and _reads_like_a_name(text[start:end].lower()):
            name = _standing_alone(text[start:end])
            name = name if name.is_condition else Name(name.text, frozenset(("symptom",)), "coined")
            if not any(start <= each[0] < end and (each[0] == start or "gene" in each[2].kinds) for each in placed):
                found = [each for each in found if not start <= each[0] < end] + [(start, end, name)]
        elif NAME not in masked[start:end] and _reads_like_a_name(masked[start:end]):
            is_aside = masked[:start].endswith(("when ", "while "))
            if end + 1 not in nouns and not is_aside and not _lends_its_word(text, pieces, place):
                found.append((start, end, _standing_alone(text[start:end])))
        elif fuller := _with_own_words(text, start, end, placed):
            found = [each for each in found if not start <= each[0] < end] + [(start, end, fuller)]
    return sorted(found, key=lambda each: each[0])


def _standing_alone(phrase: str) -> Name:
    """A whole item may be a term that would be too doubtful in running text, such as "stress" or "redness"."""
    term = _checker(current_library()).check(phrase, None)
    # "pads" is not the plural of PAD.
    concept = term.id and (len(phrase) > 4 or term.verified) and concept_of(term.id)
    if concept and (found := kinds_of(concept) & {*CONDITION, "exposure", "procedure"}):
        return Name(phrase, frozenset(found), concept=None if term.broader else concept)
    return (
        Name(phrase, frozenset(("procedure",)), "coined")
        if _NAMED_TREATMENT.search(phrase)
        else Name(phrase, standing="phrase")
    )


def _cue_spans(masked: str) -> Iterator[Span]:
    """A noun that ends a name, as in "mirror therapy", is no break."""
    for cue in cues_in(masked):
        word = masked[: cue.start].rstrip().rpartition(" ")[2]
        is_named = word.isalpha() and not re.fullmatch(f"{MODIFIER}|{_GRAMMAR}|{PREPOSITION}|and|or", word)
        if not (cue.text in ("therapy", "sign") and is_named and not _GENERIC.fullmatch(f"{word} {cue.text}")):
            yield cue.start, cue.end


def _reads_like_a_name(phrase: str) -> bool:
    words = phrase.split()
    return 0 < len(words) <= _MOST_WORDS and not _NOT_A_NAME.search(phrase) and not _GENERIC.fullmatch(phrase)


def _with_own_words(text: str, start: int, end: int, placed: list[Placed]) -> Name | None:
    """An item keeps a strange word before its known term: "quantic neuropathy" must not pass as neuropathy."""
    inside = [each for each in placed if start <= each[0] < end]
    if len(inside) != 1 or inside[0][1] != end or not _reads_like_a_name(text[start : inside[0][0]].lower().strip()):
        return None
    name, before = inside[0][2], text[start : inside[0][0]]
    if name.standing == "implied" or not (
        name.kinds in ({"exposure"}, {"procedure"}) or (name.is_condition and is_coined(before))
    ):
        return None
    return Name(text[start:end], name.kinds, "coined")


def _neighbours(text: str, pieces: list[Span], place: int) -> tuple[list[str], list[str]]:
    """The words of the pieces that "and" or "or" joins to this one, before it and after it."""

    def words(other: int) -> list[str]:
        if not 0 <= other < len(pieces):
            return []
        first, second = sorted((pieces[place], pieces[other]))
        joined = text[first[1] : second[0]].lower() in (" or ", " and ", " and/or ")
        return text[slice(*pieces[other])].split() if joined else []

    return words(place - 1), words(place + 1)


def _with_shared_words(text: str, pieces: list[Span], place: int) -> Name | None:
    """The second name in "loss of taste or smell", and the first in "muscle or joint pain"."""
    word = text[slice(*pieces[place])]
    before, after = _neighbours(text, pieces, place)
    alone = known_name(word) if " " not in word and (before or after) else None
    if " " in word or not word or (alone and alone.kinds - {"anatomy", "process"} and word.lower() != "pain"):
        return None
    options = [[*before[first:-1], word] for first in range(len(before) - 1)] + [[word, *after[1:]]] * (len(after) > 1)
    found = (known_name(" ".join(words)) for words in options)
    return next((name for name in found if name and name.is_condition), None)


def _lends_its_word(text: str, pieces: list[Span], place: int) -> bool:
    """Whether one word only varies its neighbour, as "face" does in "bluish lips or face"."""
    word = text[slice(*pieces[place])]
    if _COLOUR.search(word):
        return True
    if " " in word or is_coined(word):
        return False
    known = known_name(word)
    is_adjective = word.lower().endswith(("al", "ic", "ive", "ous", "ed", "ful", "ary"))
    before, after = _neighbours(text, pieces, place)
    is_part = known is not None and "anatomy" in known.kinds and not word.endswith(("us", "um", "en", "egm"))
    is_part |= any(re.fullmatch(PREPOSITION, each) for each in before)
    return is_adjective or is_part or (len(after) > 1 and not word.endswith(("ion", "ing", "ness", "s")) and not before)
