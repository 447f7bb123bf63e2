"""The bundled names that no vocabulary holds: everyday words, usual abbreviations, and brands of drugs."""

import lzma
from collections import defaultdict
from functools import cache
from typing import Literal, NamedTuple

from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.parsing.folding import fold
from medprobe.vocabulary.index import letters_keys
from medprobe.vocabulary.releases.catalogue import BUNDLE
from medprobe.vocabulary.spelling import normalize

Fit = Literal["same", "narrower", "alone"]
_FITS: tuple[Fit, ...] = ("same", "narrower", "alone")


class Sense(NamedTuple):
    """What one wording means. "alone" is the same as the term, but only outside running text."""

    wording: str
    term_id: str
    fit: Fit


@cache
def read_rows() -> list[list[str]]:
    """The table of everyday words, whose head explains its columns."""
    lines = (BUNDLE / "everyday.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@cache
def senses_by_key() -> dict[int, list[Sense]]:
    """Every sense, under the `letters_key` of its wording."""
    senses = [
        Sense(wording, ids.split()[0], fit)
        for ids, _, *columns in read_rows()
        for fit, column in zip(_FITS, columns, strict=False)
        for wording in filter(None, column.split("; "))
    ]
    filed = defaultdict(list)
    for key, sense in zip(letters_keys(normalize("\n".join(each.wording for each in senses))), senses, strict=True):
        filed[key].append(sense)
    return dict(filed)


def spelled_out(wording: str) -> list[str]:
    """The name of the one term that the wording means, and the first plain wording of its row."""
    return _spellings().get(wording if is_abbreviation(wording) else wording.lower(), [])


@cache
def _spellings() -> dict[str, list[str]]:
    rows = defaultdict(list)
    for _, name, same, *_ in read_rows():
        wordings = same.split("; ")
        plain = [name, *[each for each in wordings if not is_abbreviation(each)][:1]]
        for wording in wordings:
            rows[wording if is_abbreviation(wording) else wording.lower()].append(plain)
    return {wording: meanings[0] for wording, meanings in rows.items() if len(meanings) == 1}


def find_drug(text: str) -> str | None:
    """The id of the drug that has this brand or other name."""
    return drug_names().get(fold(text))


@cache
def drug_names() -> dict[str, str]:
    """The drugs' ids, under the `fold` of each brand or other name."""
    lines = lzma.decompress((BUNDLE / "drug-names.txt.xz").read_bytes()).decode("utf-8").split("\n")
    return {name: term_id for term_id, *names in map(str.split, lines) for name in names}
