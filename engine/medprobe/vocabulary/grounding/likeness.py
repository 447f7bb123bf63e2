"""Whether two names are the same name otherwise written.

Every word must find its partner. That is what keeps hyper from hypo, type 1 from type 2, left from right, acute from
chronic and a negation from its absence, however alike the two strings look.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from medprobe.vocabulary.spelling import (
    americanize,
    are_akin,
    make_skeletons,
    normalize,
    singularize,
    split_words,
    stem,
)

Likeness = Literal["variant", "approximate"]

# Around these, order is meaning: "left to right shunt", "anemia without neutropenia".
_DIRECTED = frozenset(
    "to by from into with without due induced in on for after before via not no non secondary versus vs".split()  # noqa: SIM905
)
_SHORTEST_RESPELLED_CHEMICAL = 6
_CONTRASTS = re.compile(r"(?:left|right|acute|chronic|benign|no|not|without|\d+)$|hyper|hypo|non")

_words = lru_cache(maxsize=50_000)(split_words)
_stem = lru_cache(maxsize=50_000)(stem)


def compare_phrases(text: str, name: str, *, derived: bool) -> Likeness | None:
    """For names made of ordinary words. `derived` lets "renal" meet "kidney" and "ischemic" meet "ischemia"."""
    given = _words(text)
    orders = [_words(order) for order in _readings(name)]
    if any(_run_together(given, order) or _aligned(given, order, _same_word, reorder=True) for order in orders):
        return "variant"
    if derived and any(_aligned(given, order, _same_stem, reorder=True) for order in orders):
        return "approximate"
    return None


def compare_chemicals(text: str, name: str) -> Likeness | None:
    """For substances, where word order and single letters tell one from another."""
    given = _words(text)
    orders = [_words(order) for order in _readings(name)]
    if any(_run_together(given, order) or _aligned(given, order, _same_word, reorder=False) for order in orders):
        return "variant"
    if any(_aligned(given, order, _same_sound, reorder=False) for order in orders):
        return "approximate"
    return None


def compare_symbols(text: str, name: str) -> Likeness | None:
    """For genes, where only spacing and punctuation may differ: "IL-6" is IL6, but CATS is not CAT."""
    given, known = _words(text), _words(name)
    same = "".join(given) == "".join(known) and _numbers(given) == _numbers(known)
    return "variant" if same and given else None


def find_contrasts(text: str) -> set[str]:
    """The parts of a name that have an opposite or a sibling, which no close match may gain, lose or change."""
    return {found[0] for found in map(_CONTRASTS.match, _words(text)) if found}


def _readings(name: str) -> list[str]:
    """The name, and an inverted heading such as "Failure, Acute Renal" in its spoken order."""
    return [name, " ".join(reversed(name.split(", ")))] if ", " in name else [name]


def _numbers(name: list[str]) -> list[str]:
    return [word for word in name if word[0].isdigit()]


def _codes(name: list[str]) -> list[str]:
    """Numbers and lone letters, whose order tells subtypes apart: type D2 is not type 2D."""
    return [word for word in name if len(word) == 1 or word[0].isdigit()]


def _run_together(given: list[str], known: list[str]) -> bool:
    """Equal but for spacing, as "beta blockers" and "betablocker" are."""
    if len(given) == len(known) or not given or not known or _numbers(given) != _numbers(known):
        return False
    first, second = "".join(given), "".join(known)
    # A lone letter is a subtype, not a plural: "protein S", "hemoglobin E".
    lettered = len(given[-1]) == 1 or len(known[-1]) == 1
    return first == second or (not lettered and _same_word(first, second))


def _same_word(first: str, second: str) -> bool:
    return first == second or americanize(first) in singularize(second) or americanize(second) in singularize(first)


def _same_stem(first: str, second: str) -> bool:
    return _same_word(first, second) or (_stem(first) == _stem(second) and are_akin(first, second))


def _same_sound(first: str, second: str) -> bool:
    if min(len(first), len(second)) < _SHORTEST_RESPELLED_CHEMICAL:
        return _same_word(first, second)
    return make_skeletons(normalize(first)) == make_skeletons(normalize(second))


def _aligned(given: list[str], known: list[str], same: Callable[[str, str], bool], *, reorder: bool) -> bool:
    if len(given) != len(known) or not given:
        return False
    if given == known:
        return True
    differing = [place for place in range(len(given)) if not same(given[place], known[place])]
    if not differing:
        return True
    if not reorder or not _DIRECTED.isdisjoint(given) or _codes(given) != _codes(known):
        return False
    # Only two neighbouring stretches may change places, so that no adjective moves to another noun.
    moved, target = given[differing[0] : differing[-1] + 1], known[differing[0] : differing[-1] + 1]
    return any(all(map(same, moved[cut:] + moved[:cut], target)) for cut in range(1, len(moved)))
