"""The wordings of the five relations."""

import re
from functools import lru_cache

from medprobe.claims import CAUSES, Claim, Term

# For each relation: wordings that run from its subject to its object, then wordings that run the other way.
_WORDINGS = {
    CAUSES: (
        "causes, cause, caused, leads to, lead to, results in, result in, induces, induce, triggers, gives rise to, "
        "is a cause of, cause of, is a major cause of, is a common cause of",
        "caused by, results from, result from, is due to, are due to, "
        "induced by, triggered by, is an effect of, is a complication of, "
        "is a consequence of, is a result of, effect of",
    ),
    "treated_by": (
        "treated by, treated with",
        "treats, treat, is used to treat, are used to treat, is a treatment for, is indicated for, treatment for",
    ),
    "has_symptom": (
        "has symptom, has the symptom, presents with, has phenotype",
        "is a symptom of, are symptoms of, is a sign of, symptom of",
    ),
    "associated_gene": (
        "associated gene, has associated gene, is associated with the gene, is associated with gene",
        "gene associated with condition",
    ),
    "involved_in": ("involved in, takes part in, participates in", ""),
}
WORDINGS: dict[str, tuple[str, bool]] = {
    wording: (relation, reverse)
    for relation, directions in _WORDINGS.items()
    for reverse, wordings in zip((False, True), directions, strict=True)
    for wording in wordings.split(", ")
    if wording
}
"""Wording to (relation, whether the ends swap)."""
_AUXILIARY = re.compile(r"^(?:(?:is|are|be|can|may|directly) )+")


@lru_cache(maxsize=256)
def _words(wording: str) -> str:
    if wording in ("->", "-->", "=>", "→"):
        return CAUSES
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", wording.removeprefix("biolink:"))
    return " ".join(re.split(r"[\s_-]+", spaced.lower())).strip()


def _meaning(words: str) -> tuple[str, bool] | None:
    return WORDINGS.get(words) or WORDINGS.get(_AUXILIARY.sub("", words))


def relation_of(wording: str) -> str | None:
    """Which of the five relations `wording` is, in either direction."""
    meaning = _meaning(_words(wording))
    return meaning[0] if meaning else None


def stated(first: Term, wording: str, second: Term, line: int | None) -> Claim:
    """The claim that `first wording second` makes. A relation that we do not know keeps its own words."""
    words = _words(wording)
    relation, reverse = _meaning(words) or (words.replace(" ", "_") or wording, False)
    return Claim(second, relation, first, line=line) if reverse else Claim(first, relation, second, line=line)
