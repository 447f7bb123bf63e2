"""Terms as PubMed queries. Only letters and digits of a term get in, so no text can change what a query means."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote_plus

from medprobe.literature.mentions import MARKS, Wording, contains

DISCLAIMER_URL = "https://www.ncbi.nlm.nih.gov/About/disclaimer.html"
RETRACTED = '"retracted publication"[pt]'
MAX_PHRASES = 12

_SITE = "https://pubmed.ncbi.nlm.nih.gov/"


class Phrase(NamedTuple):
    words: tuple[str, ...]
    # PubMed's phrase index lacks some phrases that do occur. Those are searched as adjacent words, in any order.
    near: bool = False

    def __str__(self) -> str:
        return f'"{" ".join(self.words)}"[tiab{":~0" if self.near else ""}]'


Group = tuple[Phrase, ...]
"""The ways to write one term, its own text first."""


def _bare(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(word.lower() for word in words if word not in MARKS)


def group_of(wording: Wording) -> Group:
    """PubMed ignores case, so an abbreviation is sent only when the claim itself uses it."""
    own = _bare(wording.own)
    phrases = (_bare(form.words) for form in wording.forms if not form.cased or _bare(form.words) == own)
    return tuple(Phrase(words) for words in dict.fromkeys(phrases))[:MAX_PHRASES]


def kept_apart(first: Group, second: Group) -> tuple[Group, Group] | None:
    """Both groups without synonyms that hold a phrase of the other; None when the terms themselves nest.

    PubMed cannot be asked for two separate mentions, so every record of the longer phrase would count.
    """
    if contains(first[0].words, second[0].words) or contains(second[0].words, first[0].words):
        return None

    def nests(one: Phrase, others: Sequence[Phrase]) -> bool:
        return any(contains(one.words, other.words) or contains(other.words, one.words) for other in others)

    ones = (first[0], *(phrase for phrase in first[1:] if not nests(phrase, second[:1])))
    return ones, (second[0], *(phrase for phrase in second[1:] if not nests(phrase, ones)))


def repaired(group: Group, rejected: Sequence[str]) -> Group:
    """The group with each phrase that PubMed rejected searched as adjacent words, or else left out."""
    names = {tuple(re.findall(r"[^\W_]+", re.sub(r"\[.*?\]", "", text).lower())) for text in rejected}
    return tuple(
        phrase._replace(near=True) if phrase.words in names else phrase
        for phrase in group
        if phrase.words not in names or (len(phrase.words) > 1 and not phrase.near)
    )


def years(first: int, last: int) -> str:
    return f"{first}:{last}[dp]"


def query_of(groups: Sequence[Group], limit: str = "", *, retracted: bool = False) -> str:
    """Records with a phrase of every group. PubMed reads operators from left to right, hence the brackets."""
    parts = [f"({' OR '.join(map(str, group))})" for group in groups] + ([limit] if limit else [])
    return f"{' AND '.join(parts)} {'AND' if retracted else 'NOT'} {RETRACTED}"


def narrowed(query: str, limit: str = "", *, retracted: bool = False) -> str:
    """A query from `query_of` within `limit`, or for its retracted records."""
    return query_of(
        [], " AND ".join(filter(None, [query.removesuffix(f" NOT {RETRACTED}"), limit])), retracted=retracted
    )


def query_link(query: str) -> str:
    return f"{_SITE}?term={quote_plus(query)}"


def record_link(pmid: int | str) -> str:
    return f"{_SITE}{quote_plus(str(pmid))}/"
