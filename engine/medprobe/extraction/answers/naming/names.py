"""A name with its kinds, and a sentence with its names taken out."""

import re
from dataclasses import dataclass
from typing import Literal

from medprobe.extraction.answers.record import Span
from medprobe.parsing.folding import fold
from medprobe.vocabulary.concepts import current
from medprobe.vocabulary.finding import find_terms
from medprobe.vocabulary.spelling import is_known_word, is_ordinary_word

_WORD = r"[^\W\d_][\w'-]*"
_ENGLISH_ENDING = re.compile(r"(?:ing|ed|ness|ful|less|able|ment|tion|ive|ers?|est|y|ies|ish)$")
_TEST = re.compile(
    r"(?i)\b(?:tests?|testing|exam\w*|scans?|biops\w+|x-rays?|imaging|ultraso\w+|mri|ct|e[ck]g|cultures?|counts?"
    r"|\w+(?:graphy|gram|ometry)|urinalysis)\b"
)
CONDITION = frozenset(("disease", "symptom"))
TREATMENT = frozenset(("drug", "chemical", "procedure"))
COINED_CONDITION = re.compile(
    rf"(?:{_WORD} ){{1,4}}(?:[Ss]yndrome|[Dd]isease|[Dd]isorder|sign|phenomenon)\b"
    r"|[^\W\d_][\w-]{2,}(?:itis|osis|iasis|opathy|algia|a?emia|oma|uria|plegia|penia|rrho?ea|plasia|phagia|pno?ea)\b"
)
DRUG_ENDING = re.compile(
    r"[^\W\d_]{3,}(?:mab|nib|pril|sartan|olol|dipine|statin|azole|cillin|mycin|micin|cycline|oxacin|vir|parin|xaban"
    r"|gliptin|flozin|tide|glitazone|formin|[ai]sone|olone|profen|coxib|caine|azepam|oxetine|triptan|afil|lukast|terol"
    r"|semide|azine|amine|idine|odone|platin|taxel|rubicin)\b"
)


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
        return bool(self.kinds & TREATMENT) and not self.is_condition and not self._is_test

    @property
    def is_disease(self) -> bool:
        return "disease" in self.kinds and not self.is_mere_symptom and self.key != PREGNANCY.key

    @property
    def is_mere_symptom(self) -> bool:
        """Most symptoms are also filed as diseases, so MeSH's branch of signs and symptoms decides."""
        return "symptom" in self.kinds and ("disease" not in self.kinds or "C23.888" in self._mesh_trees)

    @property
    def _is_test(self) -> bool:
        return bool(
            _TEST.search(self.text) or ("E01" in self._mesh_trees and not re.search("E0[2-7]", self._mesh_trees))
        )

    @property
    def _mesh_trees(self) -> str:
        return " ".join(each.group for each in current().members(self.concept)) if self.concept else ""


@dataclass(frozen=True, slots=True)
class Skeleton:
    """A sentence in lower case with one sign for each name, and the names by where their signs stand."""

    text: str
    names: dict[int, Name]


Placed = tuple[int, int, Name]
# Drugs are avoided in it and it raises risks, but it has no symptoms or treatments.
PREGNANCY = Name("pregnancy", frozenset(("disease",)), "coined")


def known_name(text: str) -> Name | None:
    """The term that is all of `text`."""
    whole = [each for each in find_terms(text) if each.text == text]
    return Name(text, whole[0].kinds, concept=whole[0].concept) if whole else None


def is_term(text: str) -> bool:
    return known_name(text) is not None


def is_coined(text: str) -> bool:
    """Whether it is written like a technical name, rather than in everyday words."""
    words = re.findall(r"[^\W\d_]{5,}", text)
    return bool(COINED_CONDITION.search(text)) or not all(map(is_everyday, words))


def is_word(word: str) -> bool:
    return any(is_known_word(form) or is_ordinary_word(form) for form in (word, word.removesuffix("s")))


def is_everyday(word: str) -> bool:
    """The word lists come from medical definitions, so English endings vouch for words that they lack."""
    return is_word(word) or bool(_ENGLISH_ENDING.search(word))


def end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
