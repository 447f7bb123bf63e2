"""The sentences of a record that show two terms together."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from medprobe.literature.mentions import MARKS, Text, Wording, plain_character, separate, words_of
from medprobe.literature.other_senses import Span
from medprobe.literature.records import Record
from medprobe.parsing.cues import denials

Role = Literal["subject", "object"]

_SENTENCE_END = re.compile(
    r"[.?!][\"')\]]? (?=[\"'(\[]?[A-Z0-9]|[a-z]{1,3}-?[A-Z0-9])"
    # Exports often join the sections of an abstract without a space.
    r"|(?<=\w{3})[.?](?=[A-Z][a-z]+[ :,])"
)
_LONG_SENTENCE = 450
_NOT_AN_END = re.compile(r"(?:\b(?:e\.g|i\.e|vs|et al|cf|Figs?|No|Dr|St|approx|ca)|[A-Z]\.[A-Z])\.$")
_NEGATING = re.compile(
    rf"\b(?:{denials()}|without|unrelated|ineffective|unlikely|lack(?:s|ed)? of|absence of|ruled? out)\b", re.IGNORECASE
)
_HEDGING = re.compile(
    r"\b(?:(?-i:may)|might|could|possibl[ey]|potential(?:ly)?|probabl[ey]|perhaps|putative|suggest\w*|"
    r"hypothesi[sz]\w*|whether|unclear|uncertain|unknown|controversial|inconclusive|appears? to|seems? to)\b",
    re.IGNORECASE,
)
_KIND_IN_TITLE = {
    "Meta-analysis": re.compile(r"\bmeta-?analysis\b", re.IGNORECASE),
    "Systematic review": re.compile(r"\bsystematic (?:literature )?review\b", re.IGNORECASE),
    "Randomised trial": re.compile(r"\brandomi[sz]ed\b.{0,60}\btrial\b", re.IGNORECASE),
    "Review": re.compile(r"(?:^|: )an? (?:\w+ )?review\b(?! of \d)", re.IGNORECASE),
}
_ABOUT_A_STUDY = re.compile(
    r"\b(?:protocol|design|comment\w*|reply|response to|re|letter|erratum|correction)\b", re.IGNORECASE
)
_STRONGEST_FIRST = ("Meta-analysis", "Systematic review", "Randomised trial", "Guideline", "Clinical trial", "Review")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    # (start, end, role) by character, in order and never overlapping.
    highlights: tuple[tuple[int, int, Role], ...]

    def pieces(self) -> list[tuple[str, Role | None]]:
        """The whole text, cut at its highlights."""
        pieces: list[tuple[str, Role | None]] = []
        position = 0
        for start, end, role in self.highlights:
            pieces += [(self.text[position:start], None), (self.text[start:end], role)]
            position = end
        return [piece for piece in (*pieces, (self.text[position:], None)) if piece[0]]


@dataclass(frozen=True, slots=True)
class Passage:
    """One sentence with both terms, or else one for each."""

    title: str
    year: int | None
    pmid: int | None
    label: str
    same_sentence: bool
    sentences: tuple[Sentence, ...]
    # Words found in the sentences. They say how something is worded, not what it concludes.
    negating: tuple[str, ...]
    hedging: tuple[str, ...]


def split_sentences(text: str) -> list[str]:
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if not _NOT_AN_END.search(text, max(start, end.start() - 8), end.start() + 1):
            sentences.append(text[start : end.end()].rstrip())
            start = end.end()
    return [sentence for sentence in (*sentences, text[start:]) if sentence]


def _offsets(text: str) -> list[Span]:
    """Where in the text each of its `words_of` stands; a mark takes no room."""
    plain = [character if character.isascii() else plain_character(character) for character in text]
    origin = [place for place, piece in enumerate(plain) for _ in piece] + [len(text)]
    joined, position, offsets = "".join(plain), 0, []
    for word in words_of(text).split():
        if joined.startswith(word, position) or word not in MARKS:
            start = max(joined.find(word, position), position)
            position = min(start + len(word), len(joined))
            offsets.append((origin[start], origin[position - 1] + 1))
        else:
            offsets.append((origin[position], origin[position]))
    return offsets


def _highlighted(text: str, ones: Sequence[Span], others: Sequence[Span]) -> Sentence:
    offsets = _offsets(text)
    roles: tuple[tuple[Role, Sequence[Span]], ...] = (("subject", ones), ("object", others))
    marks = [(offsets[first][0], offsets[end - 1][1], role) for role, spans in roles for first, end in spans]
    highlights: list[tuple[int, int, Role]] = []
    for start, end, role in sorted(marks, key=lambda mark: (mark[0], -mark[1])):
        start = max(start, highlights[-1][1]) if highlights else start
        if start < end:
            highlights.append((start, end, role))
    return Sentence(text, tuple(highlights))


def mark_both(sentence: str, subject: Wording, object_: Wording) -> Sentence | None:
    """The sentence with every mention of both terms marked; None unless it mentions both."""
    mentions = Text(words_of(sentence), sentence).mentions(subject, object_)
    return _highlighted(sentence, *mentions) if separate(*mentions) else None


def _cues(pattern: re.Pattern[str], sentences: Sequence[Sentence]) -> tuple[str, ...]:
    """Words within a term ("migraine without aura") and capitals ("NO") are not cues."""
    around = (text for sentence in sentences for text, role in sentence.pieces() if role is None)
    return tuple(dict.fromkeys(cue.lower() for text in around for cue in pattern.findall(text) if not cue.isupper()))


def _label(record: Record) -> str:
    """Many files give no publication types, but a title often names the kind of study."""
    if record.label or _ABOUT_A_STUDY.search(record.title):
        return record.label
    return next((label for label, pattern in _KIND_IN_TITLE.items() if pattern.search(record.title)), "")


def passage_of(record: Record, subject: Wording, object_: Wording) -> Passage | None:
    """None when the title and abstract do not mention both terms."""
    whole = Text.of_record(record.title, record.abstract)
    if not whole.together(subject, object_):
        return None
    # The record spells both terms out, so here their ambiguous abbreviations mean them too.
    subject, object_ = (wording._replace(forms=wording.forms + wording.weak) for wording in (subject, object_))
    texts = [*reversed(split_sentences(record.abstract)), record.title]
    found = [(text, *Text(words_of(text), whole.source).mentions(subject, object_)) for text in texts]
    # From the end, since an abstract closes with its findings and opens with what was known before.
    chosen = [entry for entry in found if separate(entry[1], entry[2])][:1]
    same_sentence = bool(chosen)
    if not same_sentence:
        firsts = [next((entry for entry in reversed(found) if entry[side]), None) for side in (1, 2)]
        chosen = [entry for entry in reversed(found) if any(entry is first for first in firsts)]
    sentences = tuple(_highlighted(*entry) for entry in chosen)
    cues = _cues(_NEGATING, sentences), _cues(_HEDGING, sentences)
    return Passage(record.title, record.year, record.pmid, _label(record), same_sentence, sentences, *cues)


def best_passages(records: Iterable[Record], subject: Wording, object_: Wording, limit: int) -> list[Passage]:
    """Same-sentence mentions first, then the stronger kinds of study, then the newest. Wording plays no part."""

    def rank(passage: Passage) -> tuple[bool, bool, int, int]:
        kind = _STRONGEST_FIRST.index(passage.label) if passage.label in _STRONGEST_FIRST else len(_STRONGEST_FIRST)
        # In a list that runs on, two terms can share a sentence and little else.
        runs_on = any(len(sentence.text) > _LONG_SENTENCE for sentence in passage.sentences)
        return not passage.same_sentence, runs_on, kind, -(passage.year or 0)

    passages = (passage_of(record, subject, object_) for record in records if not record.retracted)
    return sorted(filter(None, passages), key=rank)[:limit]
