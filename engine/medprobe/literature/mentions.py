"""What counts as a mention: whole words within one clause, singular or plural, that are no part of a longer name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain, product, starmap
from typing import NamedTuple

from medprobe.claims import Kind, Term
from medprobe.literature.other_senses import LONGEST_NAME, Span, after_non, redefined_symbols, within_longer_names
from medprobe.parsing.abbreviations import keeps_case

Names = Callable[[Term], Sequence[str]]
Ambiguous = Callable[[str], bool]

# Stands for punctuation that ends a clause, so that "the heart. Failure to" is not "heart failure".
BREAK = "|"
MARKS = (BREAK, "+", "-")

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# The sign of "HER2-", as opposed to the hyphen of "HER2-positive" or "pre- and post-".
_MINUS = re.compile(rb"-(?<=[A-Z0-9]-)(?![A-Za-z0-9_(\[\x80-\xff])")
_GREEK = re.compile(r"GREEK (?:SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)")
_TAKES_ES = ("ss", "x", "sh", "ch", "us")
# In the other number these are other words.
_ONE_NUMBER = frozenset(("aids", "falls", "fits", "hives", "lead", "piles", "shingles"))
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


class Form(NamedTuple):
    """One way to write a term. Unless `cased`, its words are in lower case and match any case."""

    words: tuple[str, ...]
    cased: bool = False
    # A gene's symbol has no plural, and does not count in a text that defines its letters otherwise.
    symbol: bool = False


@cache
def _other_numbers(word: str, cased: bool) -> tuple[str, ...]:
    """The plurals of a singular, or the singulars of a plural. A wrong guess is no word, and so finds nothing."""
    if len(word) < 3 or not word.isalpha() or word in _ONE_NUMBER:
        return ()
    if cased:
        return (word[:-1],) if word.endswith("s") else (f"{word}s",)
    if word.endswith("is"):
        return (f"{word[:-2]}es",)
    if word.endswith(_TAKES_ES):
        return (f"{word}s" if word.endswith(("mach", "euch")) else f"{word}es",)
    if word.endswith("ies"):
        return (f"{word[:-3]}y",)
    if word.endswith("es") and word[:-2].endswith(_TAKES_ES):
        return word[:-2], word[:-1]
    if word.endswith(("oses", "yses", "stases")):
        return f"{word[:-2]}is", word[:-1]
    if word.endswith("s"):
        return (word[:-1],) if len(word) > 3 else (f"{word}es",)
    return (f"{word[:-1]}ies" if word[-1] == "y" and word[-2] not in "aeou" else f"{word}s",)


def in_both_numbers(form: Form) -> list[tuple[str, ...]]:
    """The form's words, then the same with the last in its other number."""
    words, cased, symbol = form
    return [words] if symbol else [words] + [(*words[:-1], last) for last in _other_numbers(words[-1], cased)]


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
            (weak if doubtful else forms)[Form(words, cased, cased and kind == "gene")] = None
    return Wording(tuple(forms), next(iter(_phrases(own, cased=False)), ()), tuple(weak))


@lru_cache(maxsize=64)
def _by_last_word(forms: tuple[Form, ...]) -> dict[str, list[tuple[str, int, Form]]]:
    """Each phrase of the forms, with a space on each side, and its number of words."""
    phrases: dict[str, list[tuple[str, int, Form]]] = {}
    for form in forms:
        for words in in_both_numbers(form):
            phrases.setdefault(words[-1].lower(), []).append((f" {' '.join(words)} ", len(words), form))
    return phrases


def _starts_of(phrase: str, text: str) -> Iterator[int]:
    """Every place of the phrase, overlapping ones included."""
    start = text.find(phrase)
    while start >= 0:
        yield start
        start = text.find(phrase, start + 1)


class Text:
    """Words in which to find forms. `source` is the whole text, which may define a gene's letters otherwise."""

    def __init__(self, words: str, source: str = "") -> None:
        self.cased = f" {' '.join(words.split())} "
        self.lower = self.cased.lower()
        self._words = self.lower.split()
        self.source = source

    @classmethod
    def of_record(cls, title: str, abstract: str) -> "Text":
        """The searchable text of a record."""
        text = f"{title}. {abstract}"
        return cls(words_of(text), text)

    @cached_property
    def redefined(self) -> set[str]:
        """The gene symbols that mean something else here."""
        return redefined_symbols(self.source)

    def never_meant(self, *, cased: bool) -> list[str]:
        """The phrases that stand in the text, but nowhere as a mention."""
        if not (hidden := set(_hidden(self._words, cased))):
            return []
        text, words = (self.cased, self.cased.split()) if cased else (self.lower, self._words)
        phrases = Counter(f" {' '.join(words[start:end])} " for start, end in hidden)
        return [phrase for phrase, times in phrases.items() if times == len(list(_starts_of(phrase, text)))]

    def spans(self, forms: Sequence[Form]) -> dict[Span, tuple[str, ...]]:
        """Each mention, with its form's words in lower case."""
        found: dict[Span, tuple[str, ...]] = {}
        for last, phrases in _by_last_word(tuple(forms)).items():
            for phrase, size, form in phrases if last in self.lower else ():
                if form.symbol and phrase.strip() in self.redefined:
                    continue
                text = self.cased if form.cased else self.lower
                for start in _starts_of(phrase, text):
                    first = text.count(" ", 0, start)
                    left = max(0, first - LONGEST_NAME + 1)
                    near = self._words[left : first + max(size, LONGEST_NAME)]
                    if (first - left, first - left + size) not in _hidden(near, form.cased):
                        found.setdefault((first, first + size), tuple(map(str.lower, form.words)))
        return found

    def mentions(self, first: Wording, second: Wording) -> tuple[list[Span], list[Span]]:
        """Where each term stands by itself: the "diabetes" within "type 2 diabetes" is not a mention of its own."""
        ones, others = self.spans(first.forms), self.spans(second.forms)
        return _by_itself(ones, first, others, second), _by_itself(others, second, ones, first)

    def together(self, first: Wording, second: Wording) -> bool:
        """Whether two separate stretches of the text mention the two terms."""
        return separate(*self.mentions(first, second))


def _hidden(words: list[str], cased: bool) -> Iterable[Span]:
    return after_non(words) if cased else chain(after_non(words), within_longer_names(words))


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
    return any(starmap(_overlap, product(in_both_numbers(first), in_both_numbers(second))))


def _overlap(first: Sequence[str], second: Sequence[str]) -> bool:
    ones, others = [word.lower() for word in first], [word.lower() for word in second]
    if contains(ones, others) or contains(others, ones):
        return True
    sizes = range(1, min(len(ones), len(others)))
    return any(ones[-size:] == others[:size] or others[-size:] == ones[:size] for size in sizes)
