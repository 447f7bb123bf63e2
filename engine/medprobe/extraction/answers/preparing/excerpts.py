"""A stretch of the user's text without its markup, which still knows where each character stood."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from medprobe.extraction.answers.record import Span
from medprobe.literature.passages import split_sentences

_PLAIN_SIGNS = str.maketrans("\u2010\u2011\u2019\t\n\u00a0\u202f\u2009", "--'     ")
_CITATIONS = (
    r"\[\^?\d{1,3}\^?(?:[,–-] ?\d{1,3})*\](?:\([^() ]*\))?(?![\w-])",
    r"\[(?:cite|source|ref|web|citation)[^\[\]]{0,60}\]",
    r"【[^【】]{0,80}】",
    r"\ue200[^\ue201]{0,200}\ue201|\b(?:file)?cite(?:turn\d+[a-z]+\d+)+",
    r":?contentReference\[[^\[\]]{0,40}\]\{[^{}]{0,40}\}",
    r"\u200b\d{1,3}\u200b|(?<=[a-z.,])[¹²³⁴-⁹⁰]+",
    # A link in brackets names a source, where one in a sentence is part of it.
    r"\((?:\[[^\[\]]{1,200}\](?:\(https?:[^() ]*\)|\[\d{1,3}\])[,; ]*)+\)",
)
_LINKS = r"\[(?=[^\[\]]{1,200}\]\(https?:)|\]\(https?:[^() ]*\)|https?://[^\s)]+"
_EMPHASIS = r"~~[^~]{1,200}~~|\*+|`|(?<!\w)_+|_+(?!\w)|\$|[\"“”]|</?[a-z]+(?: [^<>]{0,200})?>|\x1b\[[\d;]*m"
# A cross is left in, since it warns.
_SIGNS = (
    r"(?![❌✗✘✖🚫⛔])[\x00-\x1f\u200b-\u200f\u2060\ufe0f\u20e3®™\u2600-\u2793\u2b50\ue000-\uf8ff\U0001f300-\U0001faff]"
)
_SOURCES = re.compile("|".join((*_CITATIONS, _LINKS)))
_MARKUP = re.compile("|".join((*_CITATIONS, _LINKS, _EMPHASIS, _SIGNS)))
# A longer sentence is left unread: its names could be paired in too many ways.
LONGEST_SENTENCE = 1_000
_UNSPACED_STOP = re.compile(r"(?<=[a-z)]{3}\.)(?=[A-Z][a-z])")
_SPARE_SPACE = re.compile(r"^ +|(?<![ ]) +(?=[,.;:]|$)|(?<= ) +")


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str = ""
    places: Sequence[int] = ()

    def __bool__(self) -> bool:
        return any(map(str.isalnum, self.text))

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.places[part])

    @property
    def span(self) -> Span:
        return self.places[0], self.places[-1] + 1

    def without(self, pattern: re.Pattern[str]) -> "Excerpt":
        pieces = list(self.split(pattern))
        return Excerpt("".join(each.text for each in pieces), [place for each in pieces for place in each.places])

    def split(self, pattern: re.Pattern[str]) -> Iterator["Excerpt"]:
        start = 0
        for found in pattern.finditer(self.text):
            yield self[start : found.start()]
            start = found.end()
        yield self[start:]

    def tidied(self) -> "Excerpt":
        return self.without(_SPARE_SPACE)

    def sentences(self) -> Iterator["Excerpt"]:
        end = 0
        for sentence in (each for found in split_sentences(self.text) for each in _UNSPACED_STOP.split(found)):
            start = self.text.index(sentence, end)
            end = start + len(sentence)
            if found := self[start:end].tidied():
                yield found


def is_marked_up(text: str) -> bool:
    """Whether it has citation marks or links."""
    return bool(_SOURCES.search(text))


def excerpt_of(text: str, start: int, end: int) -> Excerpt:
    """Without emphasis, emoji, citation marks and the addresses of links."""
    written = re.sub(r"<br ?/?>", lambda tag: ",".ljust(len(tag[0])), text[start:end])
    return Excerpt(written.translate(_PLAIN_SIGNS), range(start, end)).without(_MARKUP).tidied()
