"""Which names are abbreviations, and of what."""

import re
from collections.abc import Iterable

_LONGEST_IN_OWN_CASE = 5
_LONGEST_LONG_FORM = 200
_BRACKETED = re.compile(r"[(\[](\w[\w-]{1,9})(?=[)\],;])")
_CLAUSE_END = re.compile(r"[.;:?!] |[()\[\]]")
_WORD = re.compile(r"[^\W_]+")
_OF_A_GENE = re.compile(r"gene\b|homolog|rat sarcoma|kinase|(?:growth|transition|transcription) factor")
_IN_ANY_GENE = frozenset(
    ("prote", "recep", "facto", "famil", "membe", "type", "assoc", "relat", "domai", "like", "with")
)


def is_abbreviation(name: str) -> bool:
    """Whether a name is written like "COPD", "T2DM", "TdP" or "K"."""
    if len(name) > 10 or " " in name:
        return False
    letters = sum(map(str.isalpha, name))
    capitals = sum(map(str.isupper, name))
    if letters <= 2:
        return letters > 0
    return capitals >= 2 and capitals * 2 >= letters and (letters <= 6 or not name.isalpha())


def keeps_case(name: str) -> bool:
    """Whether a name counts only in its own case: ALL is not "all".

    Longer capitals are a word in capitals, or an acronym that no ordinary word shares.
    """
    return len(name) <= _LONGEST_IN_OWN_CASE and not name.islower() and is_abbreviation(name)


def abbreviates(short: str, long: str) -> bool:
    """Whether `short` is written like an abbreviation and spells letters of `long` in order, from a word's start."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    spelled = long.lower()
    if not is_abbreviation(short) or sum(map(str.isalpha, letters)) < 2 or " " not in long.replace("-", " "):
        return is_abbreviation(short) and len(letters) > 2 and _in_order(letters, spelled)
    return any(_in_order(letters, spelled[start.start() :]) for start in re.finditer(r"\b\w", spelled))


def find_definitions(text: str) -> dict[str, str]:
    """The short forms that a text defines, as in "metabolic equivalent (MET)", each with its long form."""
    defined: dict[str, str] = {}
    for found in _BRACKETED.finditer(text):
        if is_abbreviation(found[1]) and (long := find_long_form(found[1], text[: found.start()])):
            defined.setdefault(found[1], long)
    return defined


def find_long_form(short: str, before: str) -> str | None:
    """The fewest words at the end of `before` that hold the letters of `short` in order (Schwartz and Hearst, 2003)."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    clause = _CLAUSE_END.split(before[-_LONGEST_LONG_FORM:])[-1].rstrip()
    starts = [word.start() for word in _WORD.finditer(clause)][-min(len(letters) + 5, 2 * len(letters)) :]
    longs = (clause[start:] for start in reversed(starts) if len(letters) > 1)
    return next((long for long in longs if short not in _WORD.findall(long) and _in_order(letters, long.lower())), None)


def names_the_gene(long: str, names: Iterable[str]) -> bool:
    """Whether the long form of a gene's symbol is that gene: it speaks of a gene, or shares a word of its name."""
    if _OF_A_GENE.search(long.lower()):
        return True
    spelled = " ".join(name for name in names if not is_abbreviation(name))
    stems = {word[:5] for word in _WORD.findall(spelled.lower()) if len(word) > 3} - _IN_ANY_GENE
    return any(word[:5] in stems for word in _WORD.findall(long.lower()))


def _in_order(letters: list[str], spelled: str) -> bool:
    remaining = iter(spelled)
    return spelled.startswith(letters[0]) and all(letter in remaining for letter in letters)
