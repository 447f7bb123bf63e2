"""Rows of an Excel workbook, as text."""

import datetime
import warnings
import zipfile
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


def _rows(sheet: Any, name: str) -> Rows:
    with failures_as_damage(name):
        # Some writers state a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _EXCEL_ROWS:
                raise ValueError("more rows than a sheet can have")
            cells = [_text(value) for value in values]
            if any(cells):
                yield number, cells


@contextmanager
def open_sheets(path: Path, limit: int = limits.MAX_WORKBOOK_UNPACKED_BYTES) -> Iterator[list[tuple[str, Rows]]]:
    """The title and the filled rows of each visible sheet."""
    import openpyxl

    with open_file(path) as file:
        with failures_as_damage(path.name):
            with zipfile.ZipFile(file) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
                check_unpacked_size(path.name, path.stat().st_size, unpacked, limit)
                for member in archive.infolist():
                    with archive.open(member) as part:
                        _refuse_doctype(part, path.name)
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        try:
            yield [(sheet.title, _rows(sheet, path.name)) for sheet in sheets]
        finally:
            book.close()
