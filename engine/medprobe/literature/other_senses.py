"""Where a term's words stand in a text without meaning the term: inside a longer name, or as redefined letters.

`scripts/build_other_senses.py` works out both tables from the bundled vocabularies.
"""

import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from zlib import crc32

from medprobe.files.folders import DATA
from medprobe.parsing.abbreviations import find_long_form, names_the_gene

# A line: two words, then each longer name that starts with them, with the first and last word of each name it hides.
LONGER_NAMES = DATA / "vocabularies" / "longer-names.tsv.xz"
# A line: a symbol of letters only, then the names of the genes that bear it.
GENE_SYMBOLS = DATA / "vocabularies" / "gene-symbols.tsv.xz"

_LONGEST_OPPOSITE = 8
_NON = re.compile(r" [Nn](?:on|ON)(?= )")
_BRACKETED = re.compile(r"\(([A-Z]{2,8})[),;]")

Places = dict[str, set[int]]
"""Phrases with a space on each side, and where in the text each starts."""


@cache
def tables_digest() -> str:
    return f"{crc32(LONGER_NAMES.read_bytes() + GENE_SYMBOLS.read_bytes()):08x}"


@cache
def _longer_names() -> dict[tuple[str, ...], str]:
    rows = (line.split("\t", 2) for line in lzma.decompress(LONGER_NAMES.read_bytes()).decode("utf-8").split("\n"))
    return {(first, second): names for first, second, names in rows}


@cache
def _starting_with(start: tuple[str, ...]) -> dict[str, list[tuple[str, list[tuple[int, str]]]]]:
    """By third word, or "" for none: each longer name, and the offset and text of each phrase that it hides."""
    found = defaultdict(list)
    for listed in _longer_names()[start].split("\t"):
        rest, _, ranges = listed.partition(":")
        words = [*start, *rest.split()]
        bounds = [(int(first), int(last)) for first, last in ranges.split()]
        hidden = [(len(" ".join(["", *words[:a]])), f" {' '.join(words[a : b + 1])} ") for a, b in bounds]
        found[words[2] if rest else ""].append((f" {' '.join(words)} ", hidden))
    return dict(found)


@cache
def _gene_names() -> dict[str, str]:
    lines = lzma.decompress(GENE_SYMBOLS.read_bytes()).decode("utf-8").split("\n")
    return {symbol: names for symbol, _, names in (line.partition("\t") for line in lines)}


def starts_of(phrase: str, text: str) -> Iterator[int]:
    """Every place of the phrase, overlapping ones included."""
    start = text.find(phrase)
    while start >= 0:
        yield start
        start = text.find(phrase, start + 1)


def after_non(text: str) -> Places:
    """The phrases that "non" turns into their opposite. The text has one space around each word."""
    places = defaultdict(set)
    for found in _NON.finditer(text):
        start = end = found.end()
        for _ in range(_LONGEST_OPPOSITE):
            if (end := text.find(" ", end + 1)) < 0:
                break
            places[text[start : end + 1]].add(start)
    return places


def within_longer_names(text: str) -> Places:
    """The names inside a longer name that is no kind of them, as "stroke" in "stroke volume", or after "non".

    The text is in lower case, with one space around each word.
    """
    places = defaultdict(set, after_non(text))
    for pair in _longer_names().keys() & pairwise(text.split()):
        by_third, opening = _starting_with(pair), f" {pair[0]} {pair[1]} "
        for start in starts_of(opening, text):
            third = text[start + len(opening) : text.find(" ", start + len(opening))]
            for name, hidden in (*by_third.get("", ()), *by_third.get(third, ())):
                if text.startswith(name, start):
                    for offset, phrase in hidden:
                        places[phrase].add(start + offset)
    return places


def redefined_symbols(text: str) -> set[str]:
    """The gene symbols that a text defines as something else, as in "metabolic equivalent (MET)"."""
    redefined = set()
    for found in _BRACKETED.finditer(text):
        names = _gene_names().get(found[1])
        if names and (long := find_long_form(found[1], text[: found.start()])) and not names_the_gene(long, [names]):
            redefined.add(found[1])
    return redefined
