"""Whether a section names both ends of a fact."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

from medprobe.parsing.atlas import End, Entry

# An anchor's words may stand apart, as in "renal or hepatic impairment", but within so many words.
REACH = 10
# An anchor is a name, never a sentence of the source.
MOST_WORDS = 8
_ACCENT = re.compile("[\u0300-\u036f]")
# A possessive, or the place where a copy ran a heading into its text: "TreatmentRest".
_BREAK = re.compile(r"['\u2019]s\b|(?<=[a-z]{3})(?=[A-Z][a-z]{2})")


def words(text: str) -> tuple[str, ...]:
    """Without case, accents, plurals and British spellings."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", _BREAK.sub(" ", text).lower()))
    return tuple(map(_plain_word, re.findall(r"[^\W_]+", plain)))


@cache
def _plain_word(word: str) -> str:
    spelled = re.sub(r"[ao]e", "e", word).replace("our", "or").replace("iz", "is")
    return re.sub(r"(?:ies|es|s|e|y)$", "", spelled) if len(spelled) > 3 else spelled


@lru_cache(maxsize=16)
def _positions(heading: str, text: str) -> dict[str, list[int]]:
    found = defaultdict(list)
    for at, word in enumerate(words(f"{heading}\n{text}")):
        found[word].append(at)
    return dict(found)


def _names(anchor: str, positions: dict[str, list[int]]) -> bool:
    first, *rest = words(anchor) or ("",)
    return any(
        all(any(abs(other - at) <= REACH for other in positions.get(word, ())) for word in rest)
        for at in positions.get(first, ())
    )


def unanchored(entry: Entry, text: str) -> list[End]:
    """The ends that neither the section nor its heading names. The page's topic needs no anchor."""
    ends = (end for end in (entry.first, entry.second) if end != End(entry.topic))
    positions = _positions(entry.section, text)
    return [
        end for end in ends if len(end.anchor.split()) > MOST_WORDS or not _names(end.anchor or end.name, positions)
    ]
