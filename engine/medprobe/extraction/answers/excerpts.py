"""A stretch of the user's text without its markup, which still knows where each character stood."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from medprobe.extraction.answers.record import Span
from medprobe.literature.passages import split_sentences

_PLAIN_SIGNS = str.maketrans("\u2010\u2011\u2019\t\n\u00a0\u202f\u2009", "--'     ")
_MARKUP = re.compile(
    r"~~[^~]{1,200}~~|\*+|`|(?<!\w)_+|_+(?!\w)|\$|\x1b\[[\d;]*m|[\x00-\x1f\u200b-\u200f\u2060\ufe0f\u20e3]"
    r"|[\u2600-\u2793\u2b50\U0001f300-\U0001faff]"
    r"|\[\^?\d{1,3}\^?(?:[,–-] ?\d{1,3})*\](?:\([^() ]*\))?(?![\w-])|【[^【】]{0,80}】|(?<=[a-z.,])[¹²³⁴-⁹⁰]+"
    r"|\[(?=[^\[\]]{1,200}\]\(https?:)|\]\(https?:[^() ]*\)|https?://\S+|</?(?:b|i|u|em|strong|p|li|ul|ol|su[bp])>"
)
# A longer sentence is left unread: its names could be paired in too many ways.
LONGEST_SENTENCE = 1_000
_UNSPACED_STOP = re.compile(r"(?<=[a-z]{3}\.)(?=[A-Z][a-z])")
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


def excerpt_of(text: str, start: int, end: int) -> Excerpt:
    """Without emphasis, emoji, citation marks and the addresses of links."""
    written = re.sub(r"<br ?/?>", lambda tag: ",".ljust(len(tag[0])), text[start:end])
    return Excerpt(written.translate(_PLAIN_SIGNS), range(start, end)).without(_MARKUP).tidied()


def joined(cells: Sequence[Excerpt]) -> Excerpt:
    """The cells of a row as one text."""
    filled = [cell for cell in cells if cell]
    places = [place for cell in filled for place in (*cell.places, cell.places[-1])]
    return Excerpt("".join(f"{cell.text};" for cell in filled), places)
