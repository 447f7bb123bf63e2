"""What counts as a mention of a term: whole words, within one clause, abbreviations in their own case."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from medprobe.claims import Kind, Term
from medprobe.parsing.abbreviations import keeps_case

Names = Callable[[Term], Sequence[str]]
Ambiguous = Callable[[str], bool]
Span = tuple[int, int]

# Stands for punctuation that ends a clause, so that "the heart. Failure to" is not "heart failure".
BREAK = "|"
MARKS = (BREAK, "+", "-")

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# The sign of "HER2-", as opposed to the hyphen of "HER2-positive" or "pre- and post-".
_MINUS = re.compile(rb"-(?<=[A-Z0-9]-)(?![A-Za-z0-9_(\[\x80-\xff])")
_GREEK = re.compile(r"GREEK (?:SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)")
_STAND_INS = {1: ord(BREAK), 2: ord("-")}
_KEEP = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "+" else _STAND_INS.get(byte, 32) for byte in range(256)
)


@cache
def plain_character(character: str) -> str:
    """A character without its accent, a Greek letter by name, and a space for what is no part of a word."""
    pieces = []
    for part in unicodedata.normalize("NFKD", character):
        category = unicodedata.category(part)
        if greek := _GREEK.match(unicodedata.name(part, "")):
            # Underscores part words as spaces do, but keep the hyphen of TNF-alpha from looking like a sign.
            pieces.append(f"_{greek[1].lower().replace('lamda', 'lambda')}_")
        elif part.isalnum() or part.isascii():
            pieces.append(part)
        elif category == "Pd" or part == "\u2212":
            pieces.append("-")
        elif category not in ("Mn", "Cf"):
            pieces.append(" ")
    return " " if character in "™℠" else "".join(pieces)


def words_of(text: str) -> str:
    """The words and marks of a text in their own case, separated by one space or more."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: plain_character(found[0]), text)
    data = _MINUS.sub(b" \x02 ", text.encode("utf-8").translate(None, b"\x01\x02"))
    for ending in (b". ", b", ", b"; ", b": ", b"? ", b"! "):
        # Looking for one byte is far quicker than for two, and most texts lack most of these.
        if ending[0] in data:
            data = data.replace(ending, b" \x01 ")
    return data.replace(b"+", b" + ").translate(_KEEP).decode("utf-8")


def record_words(title: str, abstract: str) -> str:
    """The searchable text of a record."""
    return words_of(f"{title}. {abstract}")


class Form(NamedTuple):
    """One way to write a term. Unless `cased`, its words are in lower case and match any case."""

    words: tuple[str, ...]
    cased: bool = False


class Wording(NamedTuple):
    """Every way in which a term is looked for."""

    forms: tuple[Form, ...]
    # The term's own text, in lower case.
    own: tuple[str, ...]
    # Ambiguous abbreviations: no mention alone, but worth highlighting in a record that also spells the term out.
    weak: tuple[Form, ...] = ()


def _is_cased(name: str, kind: Kind) -> bool:
    if kind == "gene":
        return not (name.islower() or " " in name.strip() or (name.istitle() and name.isalpha()))
    return keeps_case(name)


def _phrases(name: str, cased: bool) -> list[tuple[str, ...]]:
    """The words of a name as written, and also without its commas and full stops."""
    if name.isascii() and name.replace(" ", "").isalnum():
        return [tuple((name if cased else name.lower()).split())]
    words = words_of(name).strip(f" {BREAK}")
    written = tuple((words if cased else words.lower()).split())
    if all(word in MARKS for word in written):
        return []
    return [written, tuple(word for word in written if word != BREAK)] if BREAK in written else [written]


def _as_the_vocabulary_writes_it(term: Term, kind: Kind, known: Sequence[str]) -> str:
    """The text "aids" means AIDS and "ins" means INS, but "iron" stays a word even where IRON is listed."""
    text = term.text.strip()
    if term.name and term.name.lower() == text.lower():
        return term.name
    lower = text.lower()
    twins = (name for name in known if name.lower() == lower and _is_cased(name, kind))
    return next(twins, text)


def wording_of(term: Term, kind: Kind, names: Names, ambiguous: Ambiguous, *, literal: bool = False) -> Wording:
    """The forms of a term: its text, and unless `literal` its name and safe synonyms."""
    known = names(term)
    if term.vocabulary and term.vocabulary.lower() == "hgnc":
        kind = "gene"
    own = _as_the_vocabulary_writes_it(term, kind, known)
    others = [] if literal else [name for name in known if name.lower() != own.lower()]
    forms: dict[Form, None] = {}
    weak: dict[Form, None] = {}
    for name in (own, *others):
        cased = _is_cased(name, kind)
        # Papers name a gene by its approved symbol and little else, so only the shortest are doubted.
        symbol = kind == "gene" and len(name) > 2 and name == (term.name or own)
        doubtful = cased and not symbol and ambiguous(name)
        for words in _phrases(name, cased):
            (weak if doubtful else forms)[Form(words, cased)] = None
    return Wording(tuple(forms), next(iter(_phrases(own, cased=False)), ()), tuple(weak))


class Text:
    """Words in which to find forms."""

    def __init__(self, words: str) -> None:
        self._cased = f" {' '.join(words.split())} "
        self._lower = self._cased.lower()

    def spans(self, forms: Sequence[Form]) -> dict[Span, tuple[str, ...]]:
        """Each mention as (first word, one past the last), with its words in lower case."""
        found = {}
        for form in forms:
            text = self._cased if form.cased else self._lower
            needle = f" {' '.join(form.words)} "
            start, before, counted = text.find(needle), 0, 0
            while start >= 0:
                before += text.count(" ", counted, start)
                counted = start
                found[before, before + len(form.words)] = tuple(needle.lower().split())
                start = text.find(needle, start + 1)
        return found

    def mentions(self, first: Wording, second: Wording) -> tuple[list[Span], list[Span]]:
        """Where each term stands by itself: the "diabetes" within "type 2 diabetes" is not a mention of its own."""
        ones, others = self.spans(first.forms), self.spans(second.forms)
        return _by_itself(ones, first, others, second), _by_itself(others, second, ones, first)

    def together(self, first: Wording, second: Wording) -> bool:
        """Whether two separate stretches of the text mention the two terms."""
        return separate(*self.mentions(first, second))


def separate(ones: Sequence[Span], others: Sequence[Span]) -> bool:
    """Whether some span of each has no word in common."""
    return any(end <= other[0] or other[1] <= start for start, end in ones for other in others)


def _by_itself(
    spans: dict[Span, tuple[str, ...]], term: Wording, rivals: dict[Span, tuple[str, ...]], rival: Wording
) -> list[Span]:
    longest = max((end - start for start, end in rivals), default=0)

    def taken(start: int, end: int) -> bool:
        # A name that both terms have belongs to the one that was written that way.
        if (start, end) in rivals and not spans[start, end] == term.own != rival.own:
            return True
        return any(
            (left, right) in rivals and (left, right) != (start, end)
            for left in range(end - longest, start + 1)
            for right in range(end, left + longest + 1)
        )

    return sorted(span for span in spans if not taken(*span))


def contains(outer: Sequence[str], inner: Sequence[str]) -> bool:
    """Whether the words of `inner` stand in a row within `outer`."""
    return f" {' '.join(inner)} ".lower() in f" {' '.join(outer)} ".lower()


def can_overlap(first: Form, second: Form) -> bool:
    """Whether one stretch of text could hold both forms, so that finding each proves nothing."""
    ones, others = [word.lower() for word in first.words], [word.lower() for word in second.words]
    if contains(ones, others) or contains(others, ones):
        return True
    sizes = range(1, min(len(ones), len(others)))
    return any(ones[-size:] == others[:size] or others[-size:] == ones[:size] for size in sizes)
