"""Where a term's words stand in a text without meaning the term: inside a longer name, or as redefined letters.

`scripts/build_other_senses.py` works out both tables from the bundled vocabularies.
"""

import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import compress, count, pairwise
from zlib import crc32

from medprobe.files.folders import DATA
from medprobe.parsing.abbreviations import find_long_form, names_the_gene

# A line: two words, then each longer name that starts with them, with the first and last word of each name it hides.
LONGER_NAMES = DATA / "vocabularies" / "longer-names.tsv.xz"
# A line: a symbol of letters only, then the names of the genes that bear it.
GENE_SYMBOLS = DATA / "vocabularies" / "gene-symbols.tsv.xz"

LONGEST_NAME = 7
_LONGEST_OPPOSITE = 8
_BRACKETED = re.compile(r"\(([A-Z]{2,8})[),;]")
# A gene may be spelled out under an earlier name, which no table here has.
_CALLED_A_GENE = re.compile(r" (?:genes?\b(?! expression)|(?:proto-)?oncogene|tumou?r[ -]suppressor|locus|allele)")

Span = tuple[int, int]
"""The first word, and one past the last."""


@cache
def tables_digest() -> str:
    return f"{crc32(LONGER_NAMES.read_bytes() + GENE_SYMBOLS.read_bytes()):08x}"


@cache
def _longer_names() -> dict[tuple[str, ...], str]:
    rows = (line.split("\t", 2) for line in lzma.decompress(LONGER_NAMES.read_bytes()).decode("utf-8").split("\n"))
    return {(first, second): names for first, second, names in rows}


@cache
def _starting_with(start: tuple[str, ...]) -> dict[str, list[tuple[list[str], str]]]:
    """By third word, or "" for none: the rest of each longer name, and what it hides."""
    found = defaultdict(list)
    for listed in _longer_names()[start].split("\t"):
        rest, _, ranges = listed.partition(":")
        found[rest.partition(" ")[0]].append((rest.split(), ranges))
    return dict(found)


@cache
def _gene_names() -> dict[str, str]:
    lines = lzma.decompress(GENE_SYMBOLS.read_bytes()).decode("utf-8").split("\n")
    return {symbol: names for symbol, _, names in (line.partition("\t") for line in lines)}


def after_non(words: list[str]) -> Iterator[Span]:
    """The phrases that "non" turns into their opposite. The words are in lower case."""
    if "non" in words:
        for start in (place for place, word in enumerate(words, 1) if word == "non"):
            yield from ((start, end) for end in range(start + 1, min(start + _LONGEST_OPPOSITE, len(words)) + 1))


def within_longer_names(words: list[str]) -> Iterator[Span]:
    """The names inside a longer name that is no kind of them, as "stroke" in "stroke volume"."""
    for start in compress(count(), map(_longer_names().__contains__, pairwise(words))):
        by_third = _starting_with((words[start], words[start + 1]))
        third = words[start + 2] if start + 2 < len(words) else "."
        for rest, ranges in (*by_third.get("", ()), *by_third.get(third, ())):
            if words[start + 2 : start + 2 + len(rest)] == rest:
                yield from ((start + int(each[0]), start + int(each[1]) + 1) for each in ranges.split())


def redefined_symbols(text: str) -> set[str]:
    """The gene symbols that a text defines as something else, as in "metabolic equivalent (MET)"."""
    redefined = set()
    for found in _BRACKETED.finditer(text):
        names = _gene_names().get(found[1])
        if _CALLED_A_GENE.match(text, found.end()):
            continue
        if names and (long := find_long_form(found[1], text[: found.start()])) and not names_the_gene(long, [names]):
            redefined.add(found[1])
    return redefined
