"""Read names to ground, each perhaps with an id: a list, a table, JSON, or a model's reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from medprobe.claims import Skipped, Term
from medprobe.errors import InputError
from medprobe.files.limits import MAX_CLAIM_FILE_BYTES, MAX_CLAIMS
from medprobe.files.streams import open_text
from medprobe.files.tables import Table, read_sheet, read_table, split_at_headers
from medprobe.files.workbook import is_workbook, open_sheets
from medprobe.parsing.fields import field_of, is_id, name_and_id, plain_name
from medprobe.parsing.json_scan import JsonList, JsonObject, Value, json_spans
from medprobe.parsing.reasoning import blank_reasoning

_BULLET = re.compile(r"(?:[-*•]|\d{1,5}[.)])\s+")
_ID_AND_LABEL = re.compile(r"id: ?(?P<id>\S*) ?[!,;|] ?(?:label|name)(?:: ?| )(?P<text>.*)", re.IGNORECASE)
_NAME_THEN_ID = re.compile(r"(?P<text>.+?) ?(?:[\t,;|=]|: | [-–—] |->) ?(?P<id>[^\s,;|]+)[,;]?")
_ID_THEN_NAME = re.compile(r"(?P<id>[^\s,;|]+) ?[\t,;|] ?(?P<text>.+)")
_JSON_START = re.compile(r"""^\s*(?:\{\s*["']|\[\s*["'{])""", re.MULTILINE)
_LONGEST_WITH_ID = 700
_WORDS_IN_PROSE = 12
_TOO_MANY = f"The file has more than {MAX_CLAIMS:,} names, which is the limit; split it."


@dataclass(slots=True)
class TermList:
    """The names in the file's order, and the lines that were not names."""

    terms: list[Term] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def add(self, text: str | None, given_id: str | None) -> None:
        """Append one row."""
        if len(self.terms) >= MAX_CLAIMS:
            raise InputError(_TOO_MANY)
        self.terms.append(Term(text or "", given_id=given_id))


def read_terms(path: Path) -> TermList:
    """The names in a file, packed or not."""
    found = TermList()
    if is_workbook(path):
        with open_sheets(path, MAX_CLAIM_FILE_BYTES, MAX_CLAIMS) as sheets:
            for _, rows in sheets:
                table = read_sheet(rows, _is_header)
                if table.columns is None:
                    _read_lines([(line, "\t".join(cells).strip()) for line, cells in table], found)
                else:
                    _read_tables(table, found)
    else:
        with open_text(path, limit=MAX_CLAIM_FILE_BYTES) as stream:
            _read_text(stream.read(), found)
    if not found.terms:
        raise InputError(f"{path.name} holds no names; give one name a line, or a table with a column called text.")
    return found


def _read_text(text: str, found: TermList) -> None:
    text = blank_reasoning(text)
    if _JSON_START.search(text[:5000]) and _read_json(text, found):
        return
    lines = ["" if line.lstrip().startswith("```") else line for line in text.split("\n")]
    if sum(map(bool, lines)) > MAX_CLAIMS + 1:
        raise InputError(_TOO_MANY)
    table = read_table((line + "\n" for line in lines), _is_header)
    if table.columns is not None and len(table.columns) > 1:
        _read_tables(table, found)
    else:
        _read_lines([(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()], found)


def _columns(headings: list[str], *slots: str) -> list[int]:
    return [place for place, heading in enumerate(headings) if (role := field_of(heading)) and role.slot in slots]


def _is_header(columns: list[str]) -> bool:
    """Strict, because "Disease, Alzheimer" in a plain list also splits into a heading and something else."""
    names = _columns(columns, "text")
    bare = any(column in ("text", "name", "term", "label") for column in columns)
    return len(columns) > 1 and bool(names) and (bare or len(names) > 1 or bool(_columns(columns, "id", "given")))


def _chosen_columns(headings: list[str]) -> tuple[int | None, int | None]:
    """Where the name and the id are. In medprobe's own output, the id to judge is `given_id`."""
    names = [place for place, heading in enumerate(headings) if heading == "text"] or _columns(headings, "text")
    names = [place for place in names if headings[place] in ("name", "term", "label")][:1] or names
    if len(names) > 1:
        listed = " and ".join(headings[place] for place in names[:3])
        raise InputError(f"The columns {listed} all hold names; call the one to ground text, or use `medprobe verify`.")
    ids = _columns(headings, "given") or [place for place, heading in enumerate(headings) if heading == "id"]
    return next(iter(names), None), next(iter(ids or _columns(headings, "id")), None)


def _read_tables(first: Table, found: TermList) -> None:
    for table in split_at_headers(first, _is_header):
        if table.columns is None:
            found.skipped += [Skipped(line, "no heading says which cell is the name") for line, _ in table]
        else:
            _read_table(table, found)


def _read_table(table: Table, found: TermList) -> None:
    headings = table.columns or []
    name_at, id_at = _chosen_columns(headings)
    for line, cells in table:
        if table.delimiter and any(cells[len(headings) :]):
            reason = f"more cells than headings; put quotes around a name that contains “{table.delimiter}”"
            found.skipped.append(Skipped(line, reason))
        else:
            _add_cells(cells[name_at or 0], None if id_at is None else cells[id_at], found)


def _add_cells(name: str, given_id: str | None, found: TermList) -> None:
    text, inline_id = name_and_id(name)
    # "Unknown" or "None" in a list of names is still a row.
    found.add(text or ("" if inline_id else name), name_and_id(given_id or "", "id")[1] or inline_id)


def _read_lines(lines: list[tuple[int, str]], found: TermList) -> None:
    lines = [(number, line) for number, line in lines if line.strip(",;|\t-: ")]
    names = [plain_name(line.strip("|,; ")).lower() for _, line in lines[:10]]
    if names[:1] == ["id"]:
        raise InputError("The table has ids but no names; add a column called text.")
    if "text" in names:
        lines = lines[names.index("text") + 1 :]
    elif len(lines) > 1 and len(names[0]) < 40 and _columns(names[:1], "text"):
        found.skipped.append(Skipped(lines.pop(0)[0], "read as the list's heading"))
    if len(lines) > MAX_CLAIMS:
        raise InputError(_TOO_MANY)
    rows = [(number, *_split(line)) for number, line in lines]
    is_reply = sum(given_id is not None for _, _, given_id in rows) * 2 > len(rows)
    for number, text, given_id in rows:
        sentence = text.endswith(":") or (
            is_reply and (len(text.split()) > _WORDS_IN_PROSE or text.endswith((".", "!")))
        )
        if given_id is None and sentence:
            found.skipped.append(Skipped(number, "a sentence, not a name"))
        else:
            found.add(text, given_id)


def _split(line: str) -> tuple[str, str | None]:
    """One line's name and id."""
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    line = line.strip("|,; \t")
    if len(line) > _LONGEST_WITH_ID:
        return line, None
    if labelled := _ID_AND_LABEL.fullmatch(line):
        return plain_name(labelled["text"]), name_and_id(labelled["id"], "id")[1]
    for pattern in (_NAME_THEN_ID, _ID_THEN_NAME):
        if (parts := pattern.fullmatch(line)) and is_id(given_id := plain_name(parts["id"])):
            return plain_name(parts["text"]), given_id
    text, inline_id = name_and_id(line)
    return text or ("" if inline_id else line), inline_id


def _read_json(text: str, found: TermList) -> bool:
    for container, _, _ in json_spans(text):
        for name, given_id in _json_rows(container):
            _add_cells(name, given_id, found)
        if not container.closed:
            found.skipped.append(Skipped(container.line, "the JSON that starts here is broken or cut off"))
    if not found.terms:
        found.skipped.clear()
    return bool(found.terms)


def _json_rows(value: Value) -> Iterator[tuple[str, str | None]]:
    if isinstance(value, str):
        yield value, None
    elif isinstance(value, JsonList):
        for item in value.items:
            yield from _json_rows(item)
    elif isinstance(value, JsonObject):
        yield from _object_rows(value)


def _object_rows(record: JsonObject) -> Iterator[tuple[str, str | None]]:
    plain = [(key.lower(), value) for key, value in record.pairs if isinstance(value, str) or value is None]
    name_at, id_at = _chosen_columns([key for key, _ in plain])
    if name_at is not None:
        yield plain[name_at][1] or "", None if id_at is None else plain[id_at][1]
        return
    for key, value in record.pairs:
        if not isinstance(value, str):
            yield from ((name, given_id or (key if is_id(key) else None)) for name, given_id in _json_rows(value))
        elif is_id(key):
            yield value, key
        elif is_id(value):
            yield key, value
