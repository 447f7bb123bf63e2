"""Rows of an Excel workbook, as text."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

from medprobe.errors import InputError
from medprobe.files import limits
from medprobe.files.streams import check_unpacked_size, failures_as_damage, open_file, zip_members

Rows = Iterator[tuple[int, list[str]]]
_EXCEL_ROWS = 1_048_576
_BLOCK = 1 << 20
_FILLED_ROW = b"</c></row>"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
# By first row, the column and the last row of each cell that spans several rows.
Merges = dict[int, dict[int, int]]


class _RootReached(Exception):  # noqa: N818 - ends the scan, not a fault
    pass


def is_workbook(path: Path) -> bool:
    """Whether the file is an .xlsx workbook, whatever it is called."""
    return any(member.filename == "xl/workbook.xml" for member in zip_members(path))


def _refuse_doctype(part: IO[bytes], name: str) -> None:
    """Entities can only be declared in a DOCTYPE, which comes before the root and which Excel never writes."""

    def on_doctype(*_: Any) -> None:
        raise InputError(f"{name} declares XML entities, which are not read; save it again from Excel, or as CSV.")

    def on_root(*_: Any) -> None:
        raise _RootReached

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = on_doctype
    parser.StartElementHandler = on_root
    try:
        parser.ParseFile(part)
    except (_RootReached, expat.ExpatError):
        return


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value).strip()


def _survey(part: IO[bytes]) -> tuple[Merges, int]:
    """A sheet's merged cells, which openpyxl does not stream, and the least number of its filled rows."""
    from openpyxl.utils import column_index_from_string

    merges: Merges = defaultdict(dict)
    filled, tail = 0, b""
    while block := part.read(_BLOCK):
        text = tail + block
        filled += text.count(_FILLED_ROW) - tail.count(_FILLED_ROW)
        for column, first, last in _MERGED.findall(text):
            if int(last) > int(first):
                merges[int(first)][column_index_from_string(column.decode()) - 1] = int(last)
        tail = text[-60:]
    return merges, filled


def _merges_by_part(archive: zipfile.ZipFile, name: str, most_rows: int) -> dict[str, Merges]:
    """Also refuses what openpyxl should not be given: entities, and more rows than it can read in seconds."""
    merges = {}
    for member in archive.infolist():
        with archive.open(member) as part:
            _refuse_doctype(part, name)
        if member.filename.startswith("xl/worksheets/"):
            with archive.open(member) as part:
                merges[member.filename], filled = _survey(part)
            # One row may be the header.
            if filled > most_rows + 1:
                raise InputError(f"{name} has a sheet of more than {most_rows:,} rows, which is the limit; split it.")
    return merges


def _rows(sheet: Any, merges: Merges, name: str) -> Rows:
    spanning: dict[int, tuple[int, str]] = {}
    with failures_as_damage(name):
        # Some writers state a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _EXCEL_ROWS:
                raise ValueError("more rows than a sheet can have")
            cells = [_text(value) for value in values]
            if not any(cells):
                continue
            spanning = {column: span for column, span in spanning.items() if span[0] >= number}
            for column, (_, text) in spanning.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = cells[column] or text
            spanning |= {at: (last, cells[at]) for at, last in merges.get(number, {}).items() if at < len(cells)}
            yield number, cells


@contextmanager
def open_sheets(
    path: Path, limit: int = limits.MAX_WORKBOOK_UNPACKED_BYTES, most_rows: int = _EXCEL_ROWS
) -> Iterator[list[tuple[str, Rows]]]:
    """The title and the filled rows of each visible sheet. A merged cell stands in each of its rows."""
    import openpyxl

    with open_file(path) as file:
        with failures_as_damage(path.name):
            with zipfile.ZipFile(file) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
                check_unpacked_size(path.name, path.stat().st_size, unpacked, limit)
                merges = _merges_by_part(archive, path.name, most_rows)
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        try:
            yield [(sheet.title, _rows(sheet, merges.get(sheet._worksheet_path, {}), path.name)) for sheet in sheets]
        finally:
            book.close()
