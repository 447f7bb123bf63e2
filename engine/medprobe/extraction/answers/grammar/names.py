"""A name with its kinds, and what a run of words names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from medprobe.extraction.answers.grammar import words
from medprobe.extraction.answers.record import Span
from medprobe.parsing.folding import fold
from medprobe.vocabulary.concepts import current
from medprobe.vocabulary.finding import find_terms
from medprobe.vocabulary.grounding.grounder import Grounder
from medprobe.vocabulary.grounding.matching import Level
from medprobe.vocabulary.library import Library, current_library
from medprobe.vocabulary.spelling import is_known_word, is_ordinary_word

CONDITION = frozenset(("disease", "symptom"))
_TREATMENT = frozenset(("drug", "chemical", "procedure"))
_ENGLISH_ENDING = re.compile(r"(?:ing|ed|ness|ful|less|able|ment|tion|ive|ers?|est|y|ies|ish|ages?|ance|ence)s?$")
_TEST = re.compile(
    r"(?i)\b(?:tests?|testing|smears?|education|exam\w*|imaging|scans?|biops\w+|x-rays?|ultraso\w+|mri|ct|e[ck]g|cultures?|counts?|angiogram|diagnostic|stethoscope|hba1c|panels?|screening|studies|scores?|monitoring|\w*(?:analysis|scopy)|\w+(?:graphy|gram|ometry))\b"
)
_CLASS = re.compile(r"(?i)(?:[eo]rs?|ists?|ants?|ives?|ics?|analog\w*|vaccines?|supplements?)$")
_PREGNANCY = re.compile(r"(?i)pregnan(?:cy|t)|breast-?feeding")
_MOST_WORDS = 6


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    kinds: frozenset[str] = frozenset()
    # "coined" is built like a name, though no vocabulary has all of it. A "phrase" is a name only in a list of names.
    standing: Literal["known", "coined", "phrase", "generic"] = "known"
    concept: str | None = None
    span: Span | None = None
    # Its places in MeSH's tree.
    trees: str = ""

    @property
    def key(self) -> str:
        return self.concept if self.concept and self.standing == "known" else fold(self.text)

    @property
    def is_sure(self) -> bool:
        return self.standing in ("known", "coined")

    @property
    def is_condition(self) -> bool:
        return bool(self.kinds & CONDITION)

    @property
    def is_drug(self) -> bool:
        return "drug" in self.kinds and not self.is_condition

    @property
    def is_treatment(self) -> bool:
        return bool(self.kinds & _TREATMENT) and not self.is_condition and not self.is_test

    @property
    def is_test(self) -> bool:
        is_diagnostic = "E01" in self.trees and not re.search("E0[2-7]", self.trees)
        return not self.is_condition and (is_diagnostic or bool(_TEST.search(self.text)))

    @property
    def may_be_drug(self) -> bool:
        """Whether it could be a drug that no vocabulary has."""
        return (
            self.standing == "phrase"
            and self.text.isalpha()
            and self.text.istitle()
            and is_coined(self.text)
            and is_strange(self.text)
        )

    @property
    def is_habit(self) -> bool:
        """Whether it is a substance such as alcohol, which a list of treatments names only to have it cut down."""
        return {"exposure", "chemical"} <= self.kinds

    @property
    def is_measured(self) -> bool:
        return bool(words.MEASURED.fullmatch(self.text))

    @property
    def is_regimen(self) -> bool:
        """Whether it is in MeSH's branches of diets, exercise and rest."""
        return not self.is_condition and bool(re.search(r"G07\.203\.650\.240|I03\.(?:350|450\.769)", self.trees))

    @property
    def is_mere_symptom(self) -> bool:
        """Most symptoms are also filed as diseases, so MeSH's branch of signs and symptoms decides."""
        return "symptom" in self.kinds and ("disease" not in self.kinds or "C23.888" in self.trees)

    @property
    def is_disease(self) -> bool:
        return "disease" in self.kinds and not self.is_mere_symptom

    @property
    def is_state(self) -> bool:
        """Drugs are avoided in pregnancy and it raises risks, but it has no symptoms or treatments."""
        return "state" in self.kinds


class Word(NamedTuple):
    """A word of a run, or the several words of a term."""

    start: int
    end: int
    text: str
    term: Name | None = None


def term_name(text: str, kinds: Iterable[str], concept: str) -> Name:
    return Name(
        text, frozenset(kinds), concept=concept, trees=" ".join(each.group for each in current().members(concept))
    )


def known_name(text: str) -> Name | None:
    """The term that is all of `text`."""
    whole = [each for each in find_terms(text) if each.text == text]
    return term_name(text, whole[0].kinds, whole[0].concept) if whole else None


def is_term(text: str) -> bool:
    return known_name(text) is not None


def is_coined(text: str) -> bool:
    """Whether it is written like a technical name, rather than in everyday words."""
    return not all(map(_is_everyday, re.findall(r"[^\W\d_]{5,}", text)))


def is_strange(text: str) -> bool:
    """Whether it has a word that no word list has, as an invented drug does."""
    stems = (
        {word, re.sub(r"(?:e?s|ed|ing|ly|ments?|tions?)$", "", word)}
        for word in re.findall(r"[^\W\d_]{5,}", text.lower())
    )
    return any(not any(is_known_word(form) or is_ordinary_word(form) for form in forms) for forms in stems)


def _is_everyday(word: str) -> bool:
    """The word lists come from medical definitions, so English endings vouch for words that they lack."""
    forms = (word, word.removesuffix("s"))
    return any(is_known_word(form) or is_ordinary_word(form) for form in forms) or bool(_ENGLISH_ENDING.search(word))


def placeless(names: Iterable[Name]) -> tuple[Name, ...]:
    """For use in other sentences, whose claims are marked by their own words."""
    return tuple(replace(name, span=None) for name in names)


def is_vague(name: Name) -> bool:
    """Whether it is a term, but too wide for other sentences to be about it."""
    return bool(re.fullmatch(r"(?i)infections?|injur(?:y|ies)|inflammation|bacteri(?:a|um)|virus(?:es)?", name.text))


def is_generic(text: str) -> bool:
    return all(words.GENERIC.fullmatch(word) or words.NEUTRAL.fullmatch(word) for word in text.split())


@lru_cache(maxsize=2)
def _grounder(library: Library) -> Grounder:
    return Grounder(library, "concept", library.available())


@lru_cache(maxsize=20_000)
def _standing_alone(text: str, library: Library) -> Name | None:
    """A whole item may be a term that would be too doubtful within a phrase, such as "stress" or "redness"."""
    grounder = _grounder(library)
    found = grounder.usual(text)
    # "pads" is not the plural of PAD.
    if not found or found.level > Level.VARIANT or found.ambiguous or found.wording.isupper() or len(text) < 4:
        return None
    concept = grounder.concepts.of(found.entries[0].id)
    kinds = grounder.concepts.kinds(concept) & {*CONDITION, "exposure", "procedure"}
    return term_name(text, kinds, concept) if kinds else None


def name_of(run: Sequence[Word], sentence: str) -> tuple[Name, Span]:
    """What a run of words names, and where. Its last word decides: "alcohol moderation" is not alcohol."""
    while len(run) > 1 and not run[0].term and (words.NEUTRAL.fullmatch(run[0].text) or run[0].text[0].isdigit()):
        run = run[1:]
    bare = list(run)
    while len(bare) > 1 and words.FORMS.fullmatch(bare[-1].text):
        bare.pop()
    if len(bare) > 1 and bare[-2].term and "organism" in bare[-2].term.kinds and bare[-1].text.startswith("infection"):
        bare.pop()
    is_gene = bool(re.match(r"genes?|mutations?|variants?", run[-1].text)) and bare[-1].text[:2].isupper()
    if is_gene:
        return Name(bare[-1].text, frozenset(("gene",))), bare[-1][:2]
    head = bare[-1].term
    if (
        head
        and head.is_condition
        and len(bare) < len(run)
        and re.match("cream|ointment|gel|spray|drops|pill|tablet", run[-1].text)
    ):
        head = None
    if head and head.kinds - {"anatomy", "process"}:
        return _ending_in(head, bare, sentence)
    span = run[0].start, run[-1].end
    return _unknown(sentence[slice(*span)], run), span


def _ending_in(head: Name, run: Sequence[Word], sentence: str) -> tuple[Name, Span]:
    span = run[0].start, run[-1].end
    text, before = sentence[slice(*span)], [word.text for word in run[:-1]]
    if not before:
        return head, span
    if head.is_condition:
        return replace(head, text=text, standing="coined"), span
    if any(map(words.DEGREE.fullmatch, before)):
        kinds = ("exposure",) if head.kinds & {"exposure", "drug"} else ("symptom",)
        return Name(text, frozenset(kinds), "coined"), span
    # "Missing insulin" is no use of it.
    if before[0].endswith("ing") and "-" not in before[0] and not run[0].term:
        return Name(text, standing="phrase"), span
    if head.is_drug and not head.is_measured and not any(word.term and word.term.is_condition for word in run):
        return head, run[-1][:2]
    return (Name(text, standing="phrase") if head.is_measured else replace(head, text=text, standing="coined")), span


def _unknown(text: str, run: Sequence[Word]) -> Name:
    last, count = run[-1].text.rpartition(" ")[2], len(text.split())
    if is_generic(text):
        return Name(text, standing="generic")
    if _PREGNANCY.fullmatch(last):
        return Name("pregnancy" if last[0] in "pP" else last, frozenset(("state",)))
    if count > _MOST_WORDS:
        return Name(text, standing="generic")
    if alone := known_name(text) if len(run) > 1 else None:
        return alone
    if alone := _standing_alone(text, current_library()):
        return alone
    if words.FINDING.fullmatch(last):
        return Name(text, frozenset(("symptom",)), "coined")
    if words.DRUG_ENDING.fullmatch(last):
        return Name(text, frozenset(("drug",)), "coined")
    if count > 1 and words.TREATMENT_HEAD.fullmatch(last):
        return Name(text, frozenset(("drug" if _CLASS.search(last) else "procedure",)), "coined")
    is_placed = any(word.term or words.ORGAN.fullmatch(word.text) for word in run[:-1])
    if words.WORKINGS.fullmatch(last) or (words.VAGUE_HEAD.fullmatch(last) and not is_placed):
        return Name(text, standing="phrase")
    if words.CONDITION_HEAD.fullmatch(last) and (count > 1 or is_coined(last)):
        is_disease = re.search(
            r"(?i)(?:syndrome|disease|disorder|itis|osis|oma|deficiency|infection|tumou?r|cancer|cyst|illness|tear|fracture)(?:e?s)?$",
            last,
        )
        return Name(text, frozenset(("disease" if is_disease else "symptom",)), "coined")
    if count > 1 and words.DEGREE.fullmatch(run[0].text) and any(word.term or word.text.isupper() for word in run):
        return Name(text, frozenset(("symptom",)), "coined")
    return Name(text, run[-1].term.kinds if run[-1].term else frozenset(), "phrase")
