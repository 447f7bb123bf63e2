"""Records as named fields: JSON, JSON Lines and tables."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from medprobe.claims import Skipped
from medprobe.errors import InputError
from medprobe.files import limits
from medprobe.files.tables import Table
from medprobe.literature.records import Entry, first_year, make_record
from medprobe.parsing.folding import without_markup

MAX_JSON_CHARACTERS = 300 * limits.MEGABYTE

# The likeliest name comes first. PubMed, Europe PMC, Scopus, Web of Science, Embase and Zotero are covered.
_NAMES = {
    "title": "title articletitle documenttitle primarytitle papertitle itemtitle studytitle ti",
    "abstract": "abstract abstracttext abstractnote abstracts ab summary text content",
    "pmid": "pmid pubmedid medlinepmid pubmed pubmedidentifier pm",
    "date": "year publicationyear pubyear yearpublished py pubdate publicationdate published date dp issued",
    "doi": "doi di doilink doiurl",
    "types": "publicationtypes publicationtype pubtypes pubtype documenttype pt dt types type",
    "retracted": "retracted isretracted retraction retractionstatus",
    "id": "id uid gptid recordid",
}
_FIELDS = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}
# Headings too varied to list, which rank after those above. A date of access, entry or revision matches none.
_PUBLISHED = (
    r"(?:first|journal|source|cover|issue|print|online|electronic|e)?(?:pub|publ|publish|published|publication)?"
)
_PATTERNS = (
    ("date", re.compile(rf"{_PUBLISHED}(?:year|yr)(?:of)?{_PUBLISHED}")),
    ("date", re.compile(rf"{_PUBLISHED}date(?:of)?{_PUBLISHED}|publishtime|published(?:at|print|online)")),
    ("types", re.compile(r"(?:pub|publication|doc|document|article|item|work|study|reference)types?(?:list)?")),
    ("types", re.compile(r"commentcorrectionlist")),
)
_YES = frozenset({"true", "yes", "y", "1", "1.0", "x", "retracted"})
_EMPTY = frozenset(
    {"[no abstract available]", "no abstract available", "n/a", "na", "nan", "null", "none", "#n/a", "-"}
)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


def _field(key: str) -> tuple[str, int] | None:
    """The field that a key holds, and its rank among the keys for that field."""
    bare = re.sub(r"\(.*\)|[^a-z]", "", key[:100].lower())
    matching = ((field, 100 + rank) for rank, (field, pattern) in enumerate(_PATTERNS) if pattern.fullmatch(bare))
    return _FIELDS.get(bare) or next(matching, None)


@lru_cache(maxsize=256)
def _columns(keys: tuple[str, ...]) -> dict[str, list[str]]:
    """For each field, the keys that may hold it, best first."""
    known = [(found, key) for key in keys if (found := _field(key))]
    columns: dict[str, list[str]] = {}
    for (field, _), key in sorted(known):
        columns.setdefault(field, []).append(key)
    return columns


def _has_text(keys: Iterable[str]) -> bool:
    columns = _columns(tuple(keys))
    return "title" in columns or "abstract" in columns


def is_header(cells: list[str]) -> bool:
    # A lone "Summary" or "Title" above a table is a heading, not a header.
    return _has_text(cells) and (len(_columns(tuple(cells))) > 1 or any(cell.startswith("abstract") for cell in cells))


def _as_text(value: Any, separator: str = " ", depth: int = 0) -> str:
    if isinstance(value, str):
        return value
    if value is None or depth > 4:
        return ""
    if isinstance(value, dict):
        value = [value["text"]] if "text" in value else list(value.values())
    if isinstance(value, list):
        return separator.join(_as_text(part, separator, depth + 1) for part in value)
    return str(value)


def _prose(text: str) -> str:
    if len(text) < 30 and text.strip().lower() in _EMPTY:
        return ""
    return without_markup(text)


def _date(text: str) -> str:
    """A spreadsheet writes a year as "2,021", and a date that lost its format as the days since 1900."""
    if re.fullmatch(r"[1-5]\d{4}(?:\.\d+)?", text):
        return str(date(1899, 12, 30) + timedelta(float(text)))
    return re.sub(r"^([12])[,. \xa0'](\d{3})$", r"\1\2", text)


def record_of(line: int | None, values: Mapping[str, Any], own_id: str = "") -> Entry:
    columns = _columns(tuple(values))

    def texts(field: str, separator: str = " ") -> Iterator[str]:
        return filter(None, (_as_text(values[key], separator) for key in columns.get(field, ())))

    def get(field: str) -> str:
        return next(texts(field), "")

    return make_record(
        line,
        _prose(get("title")),
        _prose(get("abstract")),
        pmid=_prose(get("pmid")),
        date=next(filter(first_year, map(_date, texts("date"))), ""),
        doi=get("doi"),
        types=re.split(r"[;|]", ";".join(texts("types", ";"))),
        retracted=get("retracted").strip().lower() in _YES,
        own_id=get("id") or own_id,
    )


def read_tables(tables: Iterable[Table]) -> Iterator[Entry]:
    for table in tables:
        if table.columns is not None:
            yield from _read_rows(table, table.columns)
        elif where := table.unread():
            yield Skipped(None, f"{where}, with no title or abstract column")


def _read_rows(table: Table, columns: list[str]) -> Iterator[Entry]:
    for line, cells in table:
        if any(cells[len(columns) :]):
            yield Skipped(line, "more cells than the header has, so a delimiter or a quote is out of place")
        else:
            yield record_of(line, dict(zip(columns, cells, strict=False)))


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and _has_text(item) for item in value[:20])


def _within(value: Any, line: int | None, key: str = "", depth: int = 0) -> Iterator[Entry]:
    """The records in a value: a record, a list of records or texts, or objects that wrap those."""
    if depth > 6:
        yield Skipped(line, "nested too deeply to be a record")
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, str) and " " in item.strip():
                yield make_record(line, "", item)
            else:
                yield from _within(item, line, depth=depth + 1)
    elif not isinstance(value, dict):
        yield Skipped(line, "not a JSON object")
    elif lists := [item for name, item in value.items() if _wraps(name, item, value)]:
        for item in lists:
            yield from _within(item, line, depth=depth + 1)
    elif _has_text(value):
        yield record_of(line, value, key)
    elif inner := {name: item for name, item in value.items() if isinstance(item, dict)}:
        for name, item in inner.items():
            yield from _within(item, line, name, depth + 1)
    else:
        yield Skipped(line, "neither a title nor an abstract")


def _wraps(name: str, item: Any, parent: dict[str, Any]) -> bool:
    """Whether `item` is the list for which `parent` is only an envelope, and not a record's sections or references."""
    if not isinstance(item, list):
        return False
    if name.lower() in ("abstracts", "records", "articles", "papers", "results"):
        return "pmid" not in _columns(tuple(parent))
    return not _has_text(parent) and _is_list_of_records(item)


def read_json_lines(lines: Iterable[str]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if text := line.strip("\ufeff\x00\x1a \t\n,"):
            try:
                value = _DECODER.decode(text)
            except (ValueError, RecursionError):
                yield Skipped(number, "not valid JSON")
            else:
                yield from _within(value, number)


def read_json(chunks: Iterable[str], name: str) -> Iterator[Entry]:
    """One JSON document, or several in a row."""
    held, size = [], 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if size > MAX_JSON_CHARACTERS:
            raise InputError(
                f"{name} is over the limit of {limits.megabytes(MAX_JSON_CHARACTERS)} for one JSON document; "
                "save it as JSON Lines, one record a line."
            )
    text = "".join(held).rstrip("\x00\x1a")
    held.clear()
    position = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"{name} is cut off or is not valid JSON{where}; mend it or save it again.") from error
        yield from _within(value, None)
