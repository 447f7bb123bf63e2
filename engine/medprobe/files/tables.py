"""Tables as people save them: any delimiter, Markdown or Excel, with titles above the header and empty rows."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from medprobe.errors import InputError
from medprobe.files import limits
from medprobe.files.streams import bounded_lines, open_text
from medprobe.files.workbook import Rows, is_workbook, open_sheets
from medprobe.progress import Progress, silent

IsHeader = Callable[[list[str]], bool]

_DELIMITERS = ["\t", ";", "|", ","]
_SAMPLE_CHARACTERS = 2000
_HEADER_WITHIN = 100
_LINES_IN_A_CELL = 1000
# Lines that may be read twice in search of closing quotes, which bounds the time that a file of open quotes takes.
_LINES_REREAD = 200_000
_RULE = re.compile(r"[\s|:+]*+[-=][-=\s|:+]*+")
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_CAMEL_JOINT = re.compile(r"(?<=[a-z]{2})(?=I[Dd]s?$)")

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


@dataclass(slots=True)
class Table:
    """Iterating gives (line number, cells) once for each filled row. Cells are stripped, and padded to the header."""

    # Normalised; None when no row looked like a header, and then the rows start at the first line.
    columns: list[str] | None
    rows: Rows
    # The header as written.
    headings: list[str] = field(default_factory=list)
    # None for a workbook.
    delimiter: str | None = None
    # The rows passed over on the way to the header.
    above: list[tuple[int, list[str]]] = field(default_factory=list)

    def __iter__(self) -> Rows:
        return self.rows


def normalise_column(heading: str) -> str:
    """A heading as a key: " Disease-ID " gives "disease_id"."""
    plain = heading.strip().strip("\ufeff\u200b#*`\"': ")
    return re.sub(r"[\s_-]+", "_", _CAMEL_JOINT.sub("_", plain).lower()).strip("_")


def _pipe_cells(line: str) -> list[str]:
    inner = line.strip()
    if inner.startswith("|"):
        inner = inner[1:].removesuffix("|")
    return [cell.replace("\\|", "|") for cell in _UNESCAPED_PIPE.split(inner)]


def split_rows(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Rows:
    """Delimited lines as rows. A quote that is never closed stays text, so it cannot swallow the rows below."""
    source = iter(lines)
    returned: deque[str] = deque()
    taken: list[str] = []

    def take() -> str | None:
        return returned.popleft() if returned else next(source, None)

    def record() -> Iterator[str]:
        yield taken[0]
        while len(taken) < _LINES_IN_A_CELL and reread < _LINES_REREAD and (line := take()) is not None:
            taken.append(line)
            yield line

    number, reread = first_line, 0
    while (line := take()) is not None:
        taken[:] = [line]
        if delimiter == "|" and _RULE.fullmatch(line):
            cells = []
        elif delimiter == "|" and ('"' not in line or line.lstrip().startswith("|")):
            cells = _pipe_cells(line)
        elif '"' not in line:
            cells = line.split(delimiter)
        else:
            try:
                cells = next(csv.reader(record(), delimiter=delimiter, skipinitialspace=True, strict=True))
            except csv.Error:
                returned.extendleft(reversed(taken[1:]))
                reread += len(taken) - 1
                del taken[1:]
                cells = _loose_cells(line, delimiter)
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield number, cells
        number += len(taken)


def _loose_cells(line: str, delimiter: str) -> list[str]:
    if delimiter != "\t" and line.count('"') % 2 == 0:
        try:
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            pass
    return line.split(delimiter)


def _delimiter_of(sample: str) -> str:
    """A tab where there is none, which leaves each line one cell."""
    from clevercsv import Detector

    sample = sample[:_SAMPLE_CHARACTERS].replace("\0", "").strip("\n ;,")
    dialect = Detector().detect(sample, delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or "\t"


def _under_header(
    headings: list[str], rows: Rows, delimiter: str | None, above: Iterable[tuple[int, list[str]]]
) -> Table:
    width = min(len(headings), limits.MAX_COLUMNS)

    def body() -> Rows:
        for number, cells in rows:
            # Files joined end to end repeat their header.
            if cells != headings:
                yield number, cells + [""] * (width - len(cells))

    return Table([normalise_column(heading) for heading in headings[:width]], body(), headings, delimiter, list(above))


def _accepts(is_header: IsHeader, cells: list[str]) -> bool:
    accepted = is_header([normalise_column(cell) for cell in cells[: limits.MAX_COLUMNS]])
    if accepted and any(cells[limits.MAX_COLUMNS :]):
        raise InputError(f"The table has more than {limits.MAX_COLUMNS:,} columns, which is the limit; remove some.")
    return accepted


def read_table(lines: Iterable[str], is_header: IsHeader) -> Table:
    """The table in lines of text, each with its line ending."""
    source = iter(lines)
    head = list(islice(source, _HEADER_WITHIN))
    for index, line in enumerate(head):
        # Each line is judged alone, since titles above the header and ragged rows below it follow no pattern.
        delimiter = _delimiter_of(line)
        for _, headings in split_rows([line], delimiter):
            if _accepts(is_header, headings):
                rows = split_rows(chain(head[index + 1 :], source), delimiter, index + 2)
                return _under_header(headings, rows, delimiter, split_rows(head[:index], delimiter))
    skip = 1 if head and re.fullmatch(r"sep=.\s*", head[0]) else 0
    delimiter = _delimiter_of("".join(head[skip:]))
    return Table(None, split_rows(chain(head[skip:], source), delimiter, skip + 1), [], delimiter)


def read_sheet(rows: Rows, is_header: IsHeader) -> Table:
    """The table in the rows of one sheet."""
    head = list(islice(rows, _HEADER_WITHIN))
    for index, (_, cells) in enumerate(head):
        if _accepts(is_header, cells):
            return _under_header(cells, chain(head[index + 1 :], rows), None, head[:index])
    if head and all(len(cells) == 1 for _, cells in head):
        # A CSV file opened with the wrong delimiter and saved as a workbook.
        return read_table((cells[0] + "\n" for _, cells in chain(head, rows)), is_header)
    return Table(None, chain(head, rows))


def _reporting(rows: Rows, progress: Progress, stage: str) -> Rows:
    for done, row in enumerate(rows):
        if done % 500 == 0:
            progress(stage, done, None)
        yield row


@contextmanager
def open_table(
    path: Path,
    is_header: IsHeader,
    progress: Progress = silent,
    stage: str = "Reading",
    *,
    limit: int = limits.MAX_UNPACKED_BYTES,
) -> Iterator[Table]:
    """Stream the table in a file. Of a workbook, it is the first sheet that has a header, or else the first sheet."""
    if is_workbook(path):
        with open_sheets(path, min(limit, limits.MAX_WORKBOOK_UNPACKED_BYTES)) as sheets:
            tables = [read_sheet(_reporting(rows, progress, stage), is_header) for _, rows in sheets]
            with_header = (table for table in tables if table.columns is not None)
            yield next(chain(with_header, tables), Table(None, iter(())))
    else:
        with open_text(path, progress, stage, limit=limit) as text:
            yield read_table(bounded_lines(text, path.name), is_header)
