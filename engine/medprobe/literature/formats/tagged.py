"""Formats with a tag at the start of each line: MEDLINE (.nbib) and RIS."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from medprobe.claims import Skipped
from medprobe.literature.records import Entry, make_record, read_pmid

_MEDLINE_LINE = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,3}[-\u2013](?: |$)")
_RIS_LINE = re.compile(r"([A-Z][A-Z0-9]|PMID) {0,2}[-\u2013](?: |$)")
_MEDLINE_TAGS = frozenset({"PMID", "TI", "BTI", "TT", "AB", "DP", "CTDT", "LID", "AID", "PT", "RIN", "LR"})
_MAX_LINES = 100_000

Fields = list[tuple[str, list[str]]]


def _records(lines: Iterable[str], pattern: re.Pattern[str], opening: str) -> Iterator[tuple[int, Fields | None]]:
    """Each record's first line number and its (tag, lines) pairs; None for one too long to be a record."""
    fields: Fields = []
    first = 0
    for number, written in enumerate(lines, 1):
        line = written.lstrip("\ufeff").replace("\xa0", " ").rstrip()
        # A wrapped line is indented by six spaces and may well start with something like "HIV - ".
        tagged = None if line.startswith("    ") else pattern.match(line.lstrip())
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
            text.get("TI") or text.get("BTI") or text.get("TT", ""),
            text.get("AB", ""),
            pmid=text.get("PMID", ""),
            date=text.get("CTDT") or text.get("DP", ""),
            doi=f"{text.get('AID', '')} {text.get('LID', '')}",
            types=found.get("PT", ()),
            retracted="RIN" in text,
            edition=f"001:{text['LR']}" if "LR" in text else "",
        )


def _ris_pmid(values: dict[str, list[str]]) -> str:
    """An accession number is a PMID only if the record says that it came from PubMed."""
    origin = " ".join(value for tag in ("DB", "DP") for value in values.get(tag, ())).lower()
    from_pubmed = any(word in origin for word in ("pubmed", "medline", "nlm"))
    numbers = [value for tag in ("PMID", "PM", *(("AN", "ID") if from_pubmed else ())) for value in values.get(tag, ())]
    labelled = [value for tag in ("AN", "UR", "L2", "N1", "U2") for value in values.get(tag, ()) if value[:1].isalpha()]
    return next((value for value in numbers + labelled if read_pmid(value)), "")


def _first(values: dict[str, list[str]], *tags: str) -> str:
    return next((" ".join(values[tag]) for tag in tags if any(values.get(tag, ()))), "")


def read_ris(lines: Iterable[str]) -> Iterator[Entry]:
    for line, fields in _records(lines, _RIS_LINE, "TY"):
        if fields is None:
            yield _too_long(line)
            continue
        values: dict[str, list[str]] = {}
        for tag, parts in fields:
            values.setdefault(tag, []).append(" ".join(parts))
        yield make_record(
            line,
            _first(values, "TI", "T1", "CT", "BT"),
            _first(values, "AB", "N2"),
            pmid=_ris_pmid(values),
            date=_first(values, "PY", "Y1", "DA"),
            doi=_first(values, "DO", "DI"),
            types=[kind for value in values.get("M3", []) + values.get("PT", []) for kind in value.split(";")],
        )
