"""Whether a section names both ends of a fact."""

import re
import unicodedata
from functools import lru_cache

from medprobe.parsing.atlas import End, Entry

# An anchor's words may stand apart, as in "renal or hepatic impairment", but within so many words.
REACH = 10
# An anchor is a name, never a sentence of the source.
MOST_WORDS = 8
# A possessive, or the place where a copy ran a heading into its text: "TreatmentRest".
_BREAK = re.compile(r"['\u2019]s\b|(?<=[a-z]{3})(?=[A-Z][a-z]{2})")


@lru_cache(maxsize=2048)
def words(text: str) -> tuple[str, ...]:
    """Without case, accents, plurals and British spellings."""
    plain = unicodedata.normalize("NFKD", _BREAK.sub(" ", text).lower())
    found = re.findall(r"[^\W_]+", "".join(letter for letter in plain if not unicodedata.combining(letter)))
    spelled = (re.sub(r"[ao]e", "e", word).replace("our", "or").replace("iz", "is") for word in found)
    return tuple(re.sub(r"(?:ies|es|s|e|y)$", "", word) if len(word) > 3 else word for word in spelled)


def places(anchor: str, text: str) -> list[int]:
    """The positions, in words, at which the text has the anchor."""
    wanted, have = words(anchor), words(text)
    starts = (at for at, word in enumerate(have) if wanted and word == wanted[0])
    return [at for at in starts if set(wanted) <= set(have[max(0, at - REACH) : at + REACH + 1])]


def unanchored(entry: Entry, text: str) -> list[End]:
    """The ends that neither the section nor its heading names. The page's topic needs no anchor."""
    ends = (end for end in (entry.first, entry.second) if end != End(entry.topic))
    whole = f"{entry.section}\n{text}"
    return [end for end in ends if len(end.anchor.split()) > MOST_WORDS or not places(end.anchor or end.name, whole)]
