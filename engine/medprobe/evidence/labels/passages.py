"""The passages of a label that name a term, and what is said around them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from medprobe.errors import InputError
from medprobe.evidence.labels.naming import wordings_of
from medprobe.evidence.labels.records import DISCLAIMER, SECTIONS, Label, Passage
from medprobe.literature.passages import split_sentences
from medprobe.parsing.abbreviations import is_abbreviation

MOST_PASSAGES = 6
# openFDA flattens lists and tables into one run of words, of which only so much on each side of a name is shown.
_AROUND = 220


def _pattern(term: str) -> re.Pattern[str]:
    def source(name: str) -> str:
        words = r"(?:['’]s)?[\s-]+".join(map(re.escape, re.split(r"(?:['’]s)?[\s-]+", name)))
        return words if is_abbreviation(name) else f"(?i:{words})"

    return re.compile(rf"\b(?:{'|'.join(map(source, sorted(wordings_of(term), key=len, reverse=True)))})s?\b")


def _stretches(sentence: str, names: re.Pattern[str]) -> Iterator[str]:
    shown = 0
    while found := names.search(sentence, shown):
        start = sentence.rfind(" ", 0, max(0, found.start() - _AROUND)) + 1
        end = sentence.find(" ", found.end() + _AROUND)
        shown = len(sentence) if end < 0 else end
        yield "… " * (start > 0) + sentence[start:shown] + " …" * (end >= 0)


def passages_on(label: Label, term: str) -> list[Passage]:
    """The first few, the gravest sections first. A class that the term belongs to counts as its name."""
    if not any(map(str.isalnum, term)):
        raise InputError("The term to look for is empty; name a condition or a drug.")
    names, found = _pattern(term), dict[str, Passage]()
    for field, title in SECTIONS.items():
        for sentence in split_sentences(label.sections.get(field, "")):
            for text in _stretches(sentence, names):
                found.setdefault(text, Passage(term, title, text, tuple(each.span() for each in names.finditer(text))))
                if len(found) == MOST_PASSAGES:
                    return list(found.values())
    return list(found.values())


def label_document(label: Label, terms: Iterable[str]) -> dict[str, Any]:
    """The label for a script, with the passages on these terms."""
    passages = [asdict(each) for term in terms for each in passages_on(label, term)]
    return asdict(label) | {"passages": passages, "disclaimer": DISCLAIMER}


def heading(label: Label) -> str:
    """ "Glucophage (metformin hydrochloride): oral, prescription, by Bristol-Myers Squibb. Label of 2018-05-31." """
    contents = f" ({', '.join(label.ingredients)})" if label.ingredients else ""
    about = (", ".join(label.routes) or "route not stated", label.sold, label.maker and f"by {label.maker}")
    dated = f"Label of {label.date}" if label.date else "Undated label"
    return f"{label.product}{contents}: {', '.join(filter(None, about)).rstrip('.')}. {dated}, fetched {label.fetched}."


def no_passage(term: str) -> str:
    return f"No passage names {term} in words that medprobe knows. That does not mean that it is safe; read the label."
