"""Rows as files for a spreadsheet, in which no text can become a formula."""

import csv
import io
import json
import math
import re
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from medprobe.errors import StorageError

Records = Sequence[Mapping[str, Any]]

_FORMULA_START = r"[\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]"
_FORMULA = re.compile(_FORMULA_START)
_GUARDED = re.compile(f"'(?:{_FORMULA_START})")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_TITLE_CHARACTERS = 31


def unguarded(cell: str) -> str:
    """The text of a cell written by `csv_bytes`, without the apostrophe that kept it from being a formula."""
    return cell[1:] if _GUARDED.match(cell) else cell


def _columns(rows: Records) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _value(value: Any) -> str | int | float | None:
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Mapping):
        value = json.dumps(dict(value), ensure_ascii=False, default=str)
    elif isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    return _NOT_IN_XML.sub("", str(value))


def _csv_cell(value: Any) -> str | int | float | None:
    cell = _value(value)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_bytes(rows: Records) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles accents."""
    columns = _columns(rows)
    text = io.StringIO(newline="")
    # All text is quoted, since a spreadsheet set to semicolons would otherwise start a new cell at ";=".
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    if columns:
        csv.writer(text).writerow(map(_csv_cell, columns))
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _add_sheets(book: Any, sheets: Mapping[str, Records]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(sheet: Any, value: Any, *, bold: bool = False) -> Any:
        value = _value(value)
        if not isinstance(value, str):
            return value
        written = WriteOnlyCell(sheet, value[:_EXCEL_CELL_CHARACTERS])
        written.data_type = "s"
        if bold:
            written.font = Font(bold=True)
        return written

    for title, rows in (sheets or {"Sheet": []}).items():
        name = re.sub(r"[\\/*?:\[\]']", " ", _NOT_IN_XML.sub("", title)).strip()[:_EXCEL_TITLE_CHARACTERS]
        sheet = book.create_sheet(name or "Sheet")
        sheet.freeze_panes = "A2"
        columns = _columns(rows)
        for index, column in enumerate(columns, 1):
            widest = max(len(str(value)) for value in (column, *(row.get(column, "") for row in rows[:100])))
            sheet.column_dimensions[get_column_letter(index)].width = min(widest + 2, 60)
        sheet.append([cell(sheet, column, bold=True) for column in columns])
        for row in rows:
            sheet.append([cell(sheet, row.get(column)) for column in columns])


def _check_whole(content: io.BytesIO) -> None:
    """lxml does not report a failure of its last write, which leaves a sheet cut off."""
    with zipfile.ZipFile(content) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/sheet") and not archive.read(name).endswith(b"</worksheet>"):
                raise OSError(f"{name} is cut off")


def xlsx_bytes(sheets: Mapping[str, Records]) -> bytes:
    """A workbook with one sheet for each title, its header bold and frozen."""
    from lxml.etree import LxmlError
    from openpyxl import Workbook

    book, content = Workbook(write_only=True), io.BytesIO()
    try:
        _add_sheets(book, sheets)
        for sheet in book.worksheets:
            sheet.close()
        book.save(content)
        _check_whole(content)
    except (OSError, LxmlError) as error:
        # openpyxl builds each sheet in a temporary file. One left open prints a traceback when it is collected.
        for sheet in book.worksheets:
            with suppress(Exception):
                sheet.close()
        raise StorageError(
            f"Cannot build the workbook in {tempfile.tempdir or 'the folder for temporary files'}; "
            "free some disk space there, set TMPDIR to another folder, or export CSV."
        ) from error
    return content.getvalue()
