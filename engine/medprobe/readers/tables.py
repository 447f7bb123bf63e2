"""Claims in a table."""

import re

from medprobe.files.spreadsheet import unguarded
from medprobe.files.tables import Table, split_rows
from medprobe.parsing.json_scan import JsonObject, Value
from medprobe.parsing.lists import unbracketed, without_list_mark
from medprobe.parsing.records import shape_of
from medprobe.parsing.relations import is_known
from medprobe.readers.reading import Reading, excerpt
from medprobe.readers.records import roles_of

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,2}-(?:Mar|Sep|Oct|Dec)|(?:Mar|Sep|Oct|Dec)-\d\d")
_BETWEEN_MARKS = re.compile(r"(?=([\t,;|])[ \"']*([^\t,;|\"]{1,60})[ \"]*\1)")
_TRIPLE = ["subject", "relation", "object"]


def is_header(columns: list[str]) -> bool:
    """Whether these columns can hold a claim."""
    return len(columns) > 1 and bool(shape_of(roles_of(columns)))


def is_triple(cells: list[str]) -> bool:
    """Whether a row needs no header, since its middle cell is a relation that we know."""
    return len(cells) == len(_TRIPLE) and is_known(cells[1])


def triple_in(line: str) -> list[str] | None:
    """The three cells of a lone line that has a relation between two like marks, as in "1. (a, causes, b)"."""
    line = unbracketed(without_list_mark(line))
    mark = next((found[1] for found in _BETWEEN_MARKS.finditer(line) if is_known(found[2].strip("' "))), None)
    rows = split_rows([line], mark) if mark else ()
    return next(filter(is_triple, ([re.sub(r"^'(.+)'$", r"\1", cell) for cell in cells] for _, cells in rows)), None)


def add_row(reading: Reading, line: int, cells: list[str], columns: list[str] = _TRIPLE) -> None:
    if any(cells[len(columns) :]):
        reading.skip(line, "more cells than the header has; put quotes around a name that contains the separator")
        return
    pairs: list[tuple[str, Value]] = [(column, unguarded(cell)) for column, cell in zip(columns, cells, strict=False)]
    before = len(reading.claims)
    reading.add_record(JsonObject(line, pairs, closed=True))
    for claim in reading.claims[before:]:
        if "gene" in claim.kinds and _DATE.fullmatch((claim.subject, claim.object)[claim.kinds.index("gene")].text):
            reading.warn("A gene looks like a date; Excel turns symbols such as SEPT9 into dates unless set to text.")


def add_table(reading: Reading, table: Table) -> None:
    """Add the rows under a header. A title above it is passed over, but anything as full as a row is listed."""
    columns = table.columns or _TRIPLE
    reading.has_header |= table.columns is not None
    for line, cells in table.above:
        if sum(map(bool, cells)) >= sum(map(bool, columns)):
            reading.skip(line, f"above the header: {excerpt(' '.join(cells))}")
    for line, cells in table:
        if table.columns is None and not is_triple(cells):
            reading.skip(line, f"no header says what these cells are: {excerpt(' '.join(cells))}")
        elif not (cells[0].startswith(("```", "#")) and not any(cells[1:])):
            add_row(reading, line, cells, columns)
