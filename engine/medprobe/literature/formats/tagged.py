"""Formats with a tag at the start of each line: MEDLINE (.nbib), RIS, Web of Science and EndNote (.enw)."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from medprobe.claims import Skipped
from medprobe.literature.records import Entry, make_record, read_pmid
from medprobe.parsing.folding import without_markup

_MEDLINE_LINE = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,3}[-\u2013](?: |$)")
_RIS_LINE = re.compile(r"([A-Z][A-Z0-9]|PMID) {0,2}[-\u2013](?: |$)")
_WEB_OF_SCIENCE_LINE = re.compile(r"([A-Z][A-Z0-9])(?: |$)")
_ENDNOTE_LINE = re.compile(r"%(\S)(?: |$)")
# Ovid writes the PMID as a record's id. A reference manager puts its own, much smaller, number there.
_LIKELY_PMID = re.compile(r"[1-9]\d{6,7}")
_MEDLINE_TAGS = frozenset({"PMID", "TI", "BTI", "TT", "AB", "DP", "CTDT", "LID", "AID", "PT", "RIN", "LR"})
_MAX_LINES = 100_000

Fields = list[tuple[str, list[str]]]
Values = dict[str, list[str]]


def _records(lines: Iterable[str], pattern: re.Pattern[str], opening: str) -> Iterator[tuple[int, Fields | None]]:
    """Each record's first line number and its (tag, lines) pairs; None for one too long to be a record."""
    fields: Fields = []
    first = 0
    for number, written in enumerate(lines, 1):
        line = written.lstrip("\ufeff").replace("\xa0", " ").rstrip()
        # A wrapped line is indented, and may well start with something like "HIV - ".
        tagged = (
            None
            if line.startswith("   " if pattern is _WEB_OF_SCIENCE_LINE else "    ")
            else pattern.match(line.lstrip())
        )
        if tagged and tagged[1] == opening:
            if first:
                yield first, fields if number - first <= _MAX_LINES else None
            fields, first = [], number
        if not first or not line or number - first > _MAX_LINES:
            continue
        if tagged:
            fields.append((tagged[1], [line.lstrip()[tagged.end() :].strip()]))
        else:
            fields[-1][1].append(line.strip())
    if first:
        yield first, fields if number - first <= _MAX_LINES else None


def _too_long(line: int) -> Skipped:
    return Skipped(line, f"longer than the limit of {_MAX_LINES:,} lines")


def read_medline(lines: Iterable[str]) -> Iterator[Entry]:
    from Bio import Medline

    for line, fields in _records(lines, _MEDLINE_LINE, "PMID"):
        if fields is None:
            yield _too_long(line)
            continue
        # Biopython reads fixed columns, which editors and mail programs disturb.
        tidied = "".join(
            f"{tag:<4}- {' '.join(parts)}\n" for tag, parts in fields if tag in _MEDLINE_TAGS and any(parts)
        )
        found: Any = next(Medline.parse(io.StringIO(tidied)), {})  # type: ignore[no-untyped-call]
        text = {tag: value if isinstance(value, str) else " ".join(value) for tag, value in found.items()}
        yield make_record(
            line,
            without_markup(text.get("TI") or text.get("BTI") or text.get("TT", "")),
            without_markup(text.get("AB", "")),
            pmid=text.get("PMID", ""),
            date=text.get("CTDT") or text.get("DP", ""),
            doi=f"{text.get('AID', '')} {text.get('LID', '')}",
            types=found.get("PT", ()),
            retracted="RIN" in text,
            edition=f"001:{text['LR']}" if "LR" in text else "",
        )


def from_pubmed(origin: str) -> bool:
    """Whether a record's database and provider say that its accession number is a PMID."""
    origin = origin.lower()
    return bool(re.search("pubmed|medline|nlm", origin)) and not re.search("embase|cinahl|psyc|scopus", origin)


def pmid_among(numbers: Iterable[str], notes: Iterable[str]) -> str:
    """The first PMID among `numbers`, or else one that a note labels as such."""
    labelled = (note for note in notes if note[:1].isalpha())
    return next((value for value in chain(numbers, labelled) if read_pmid(value)), "")


def _all(values: Values, *tags: str) -> list[str]:
    return [value for tag in tags for value in values.get(tag, ())]


def _first(values: Values, *tags: str) -> str:
    return without_markup(next((" ".join(values[tag]) for tag in tags if any(values.get(tag, ()))), ""))


def _ris_pmid(values: Values) -> str:
    origin = " ".join(_all(values, "DB", "DP")).lower()
    numbers = _all(values, "PMID", "PM", *(["C2"] * ("scopus" in origin)), *(["C5"] * ("embase" in origin)))
    if from_pubmed(origin):
        numbers += [*_all(values, "AN"), *filter(_LIKELY_PMID.fullmatch, _all(values, "ID"))]
    return pmid_among(numbers, _all(values, "AN", "UR", "L2", "N1", "U2"))


def _ris(line: int, values: Values) -> Entry:
    return make_record(
        line,
        _first(values, "TI", "T1", "CT", "BT"),
        _first(values, "AB", "N2"),
        pmid=_ris_pmid(values),
        date=_first(values, "PY", "Y1", "DA"),
        doi=_first(values, "DO", "DI"),
        types=_all(values, "M3", "PT"),
        retracted=any(word.lower() == "retracted publication" for word in _all(values, "KW")),
    )


def _web_of_science(line: int, values: Values) -> Entry:
    title, abstract, pmid, year, doi = (_first(values, tag) for tag in ("TI", "AB", "PM", "PY", "DI"))
    return make_record(
        line, title, abstract, pmid=pmid, date=year or _first(values, "EA"), doi=doi, types=_all(values, "DT")
    )


def _endnote(line: int, values: Values) -> Entry:
    numbers = _all(values, "M") if from_pubmed(" ".join(_all(values, "~", "W"))) else []
    title, abstract, date, doi = (_first(values, *tags) for tags in ("T", "X", "D8", "R"))
    pmid = pmid_among(numbers, _all(values, "M", "U", "Z"))
    return make_record(line, title, abstract, pmid=pmid, date=date, doi=doi, types=_all(values, "9"))


def _read(
    lines: Iterable[str], pattern: re.Pattern[str], opening: str, record: Callable[[int, Values], Entry]
) -> Iterator[Entry]:
    for line, fields in _records(lines, pattern, opening):
        values: Values = {}
        for tag, parts in fields or ():
            values.setdefault(tag, []).append(" ".join(parts))
        yield _too_long(line) if fields is None else record(line, values)


def read_ris(lines: Iterable[str]) -> Iterator[Entry]:
    return _read(lines, _RIS_LINE, "TY", _ris)


def read_web_of_science(lines: Iterable[str]) -> Iterator[Entry]:
    return _read(lines, _WEB_OF_SCIENCE_LINE, "PT", _web_of_science)


def read_endnote(lines: Iterable[str]) -> Iterator[Entry]:
    return _read(lines, _ENDNOTE_LINE, "0", _endnote)
