"""Tables as people save them: any delimiter, Markdown or Excel, with titles above the header and empty rows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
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
_COMMON_HEADINGS = (
    *("subject", "object", "source", "target", "from", "head", "cause", "effect", "exposure", "outcome"),
    *("disease", "condition", "diagnosis", "drug", "medication", "treatment", "symptom", "gene", "title", "abstract"),
)
_LONGEST_HEADING = 200
_FALSE_ALARMS = 1000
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
    # The title of its sheet, in a workbook that has several.
    sheet: str = ""
    # The rows as they stand, repeated headers included. It shares its source with `rows`, so read only one of them.
    unfiltered: Rows | None = None

    def __iter__(self) -> Rows:
        return self.rows

    def unread(self) -> str | None:
        """For a warning, where the rows of a table without columns stand; None if there are none."""
        first = next(self.rows, None)
        if first and self.sheet and not self.headings:
            return f"the sheet “{self.sheet}”"
        return first and f"the rows from line {first[0]}" + (f" of the sheet “{self.sheet}”" if self.sheet else "")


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

    columns = [normalise_column(heading) for heading in headings[:width]]
    return Table(columns, body(), headings, delimiter, list(above), unfiltered=rows)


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


class _Sections:
    """Walks the rows of a table, and notes each row that starts another."""

    def __init__(self, first: Table, is_header: IsHeader) -> None:
        self._rows, self._is_header = first.unfiltered or first.rows, is_header
        self._false_alarms: Counter[str] = Counter()
        # Only a row with one of these cells, or after an empty row, is looked at: a large graph has millions.
        words = {*_COMMON_HEADINGS, *filter(None, first.headings)}
        self._signs = {form for word in words for form in (word, word.lower(), word.title(), word.upper())}
        self.following: Table | None = None

    def _next_table(self, table: Table, cells: list[str], *, after_gap: bool) -> Table | None:
        if not any(len(cell) > _LONGEST_HEADING or cell.isdigit() for cell in cells):
            columns = [normalise_column(cell) for cell in cells[: limits.MAX_COLUMNS]]
            if self._is_header(columns):
                return replace(table, columns=columns, headings=cells, above=[])
            repeats = any(new and new == old for new, old in zip(columns, table.columns or [], strict=False))
            if after_gap and repeats and sum(map(bool, cells)) > 1:
                return replace(table, columns=None, headings=cells, above=[])
        self._false_alarms.update(signs := self._signs.intersection(cells))
        self._signs -= {sign for sign in signs if self._false_alarms[sign] > _FALSE_ALARMS}
        return None

    def body(self, table: Table) -> Rows:
        width, last = len(table.columns or ()), 0
        for number, cells in self._rows:
            after_gap, last = 0 < last < number - 1, number
            if after_gap or not self._signs.isdisjoint(cells) or cells == table.headings:
                self.following = self._next_table(table, cells, after_gap=after_gap)
                if self.following and self.following.columns != table.columns:
                    return
                if self.following:
                    self.following = None
                    continue
            yield number, cells + [""] * (width - len(cells))


def split_at_headers(first: Table, is_header: IsHeader) -> Iterator[Table]:
    """A table for each header in the rows, to be read in turn. One under headings that are not known has no columns."""
    if first.unfiltered is None:
        yield first
        return
    sections = _Sections(first, is_header)
    sections.following = first
    while table := sections.following:
        sections.following = None
        rows = sections.body(table)
        yield replace(table, rows=rows, unfiltered=None)
        deque(rows, maxlen=0)


def _reporting(rows: Rows, progress: Progress, stage: str) -> Rows:
    for done, row in enumerate(rows):
        if done % 500 == 0:
            progress(stage, done, None)
        yield row


@contextmanager
def _open_each_sheet(
    path: Path, is_header: IsHeader, progress: Progress, stage: str, limit: int
) -> Iterator[list[Table]]:
    if is_workbook(path):
        with open_sheets(path, min(limit, limits.MAX_WORKBOOK_UNPACKED_BYTES)) as sheets:
            yield [
                replace(read_sheet(_reporting(rows, progress, stage), is_header), sheet=title * (len(sheets) > 1))
                for title, rows in sheets
            ]
    else:
        with open_text(path, progress, stage, limit=limit) as text:
            yield [read_table(bounded_lines(text, path.name), is_header)]


@contextmanager
def open_tables(
    path: Path,
    is_header: IsHeader,
    progress: Progress = silent,
    stage: str = "Reading",
    *,
    limit: int = limits.MAX_UNPACKED_BYTES,
) -> Iterator[Iterator[Table]]:
    """Stream every table in a file: one for each visible sheet, and for each new header among the rows."""
    with _open_each_sheet(path, is_header, progress, stage, limit) as sheets:
        yield (table for sheet in sheets for table in split_at_headers(sheet, is_header))


@contextmanager
def open_table(
    path: Path,
    is_header: IsHeader,
    progress: Progress = silent,
    stage: str = "Reading",
    *,
    limit: int = limits.MAX_UNPACKED_BYTES,
) -> Iterator[Table]:
    """Stream a publisher's one table, or look at a header. What people save may hold more, so use `open_tables`."""
    with _open_each_sheet(path, is_header, progress, stage, limit) as sheets:
        yield next(chain((table for table in sheets if table.columns is not None), sheets), Table(None, iter(())))
