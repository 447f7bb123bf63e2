"""Claims in a table."""

import re
from dataclasses import replace
from itertools import islice, pairwise

from medprobe.extraction.answers.grammar.names import is_term
from medprobe.extraction.files.extra import extra_cells
from medprobe.extraction.files.records import roles_of, spare_keys
from medprobe.extraction.reading import Reading, excerpt, too_many_rows
from medprobe.files.limits import MAX_CLAIMS
from medprobe.files.spreadsheet import unguarded
from medprobe.files.tables import Table, split_at_headers, split_rows
from medprobe.parsing.edges import relation_key
from medprobe.parsing.fields import field_of
from medprobe.parsing.json_scan import JsonObject, Value
from medprobe.parsing.lists import unbracketed, without_list_mark
from medprobe.parsing.records import shape_of
from medprobe.parsing.relations import is_known

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,2}-(?:Mar|Sep|Oct|Dec)|(?:Mar|Sep|Oct|Dec)-\d\d")
_BETWEEN_MARKS = re.compile(r"(?=([\t,;|])[ \"']*([^\t,;|\"]{1,60})[ \"]*\1)")
_TRIPLE = ["subject", "relation", "object"]
_SAMPLED_ROWS = 200
Rows = list[tuple[int, list[str]]]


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
    if extra := extra_cells(columns, cells):
        reading.claims[before:] = [replace(claim, extra=extra) for claim in reading.claims[before:]]
    for claim in reading.claims[before:]:
        if "gene" in claim.kinds and _DATE.fullmatch((claim.subject, claim.object)[claim.kinds.index("gene")].text):
            reading.warn("A gene looks like a date; Excel turns symbols such as SEPT9 into dates unless set to text.")


def add_fanned_rows(reading: Reading, rows: Rows) -> bool:
    """Rows that each give a subject, a relation and its targets, as Cytoscape's SIF does. False if they are not such.

    A further cell can also be a score or a remark, so it is a target only if it is a known term.
    """
    links = [(line, cells) for line, cells in rows if any(cells[1:])]
    if not any(any(cells[3:]) for _, cells in links) or not all(is_triple(cells[:3]) for _, cells in links):
        return False
    for line, (subject, relation, first, *further) in links:
        add_row(reading, line, [subject, relation, first])
        for cell in filter(None, further):
            if is_term(cell):
                add_row(reading, line, [subject, relation, cell])
            else:
                reading.skip(line, f"a further cell that is no known term; give it a row of its own: {excerpt(cell)}")
    return True


def _with_relation_column(columns: list[str], rows: Rows) -> list[str]:
    """A column that holds a known relation in one row holds the relation in all."""
    spare, implied = spare_keys(tuple(columns))
    pairs = (
        pair for _, cells in rows[:_SAMPLED_ROWS] for pair in zip(columns, cells, strict=False) if pair[0] in spare
    )
    key = None if implied else relation_key(pairs, implied=False)
    return ["relation" if column == key else column for column in columns]


def _fill_down(reading: Reading, columns: list[str], rows: Rows) -> None:
    """People write a disease once, above its drugs. A lone gap, or one among repeated names, is a missing name."""
    place = next((at for at, column in enumerate(columns) if roles_of([column])), 0)
    if roles_of([columns[place]]).isdisjoint(("disease", "cause", "subject", "source")):
        return
    neighbours = [(above, cells) for (_, above), (_, cells) in pairwise(rows)]
    gaps = [(above, cells) for above, cells in neighbours if not cells[place]]
    if len(gaps) > 1 and not any(cells[place] and above[place] == cells[place] for above, cells in neighbours):
        reading.warn(f"An empty cell under “{columns[place]}” was read as the name above it, as merged cells are.")
        own = [at for at, column in enumerate(columns) if roles_of([column]) == roles_of([columns[place]])]
        for above, cells in gaps:
            if not any(cells[at] for at in own):
                for at in own:
                    cells[at] = above[at]
    elif gaps:
        reading.warn(
            f"A row with nothing under “{columns[place]}” was not read; fill it in if the name above is meant."
        )


def _refuse_too_many(columns: list[str], rows: Rows) -> None:
    """Counting is far quicker than reading up to the limit."""
    places = {
        found.role: at for at, column in enumerate(columns) if (found := field_of(column)) and found.slot == "text"
    }
    links = [(places[first], places[second]) for first, _, second in shape_of(frozenset(filter(None, places)))]
    if max(len(rows), sum(bool(cells[a] and cells[b]) for a, b in links for _, cells in rows)) > MAX_CLAIMS:
        raise too_many_rows()


def _add_section(reading: Reading, table: Table) -> None:
    if table.columns is None:
        for line, cells in table:
            if is_triple(cells):
                add_row(reading, line, cells)
            else:
                reading.skip(line, f"no header says what these cells are: {excerpt(' '.join(cells))}")
        return
    width = len(table.columns)
    rows = [
        (line, cells + [""] * (width - len(cells)))
        for line, cells in islice(table, 2 * MAX_CLAIMS)
        if not cells[0].startswith(("```", "#")) or any(cells[1:])
    ]
    if next(table.rows, None):
        raise too_many_rows()
    _refuse_too_many(table.columns, rows)
    _fill_down(reading, table.columns, rows)
    columns = _with_relation_column(table.columns, rows)
    for line, cells in rows:
        add_row(reading, line, cells, columns)


def add_table(reading: Reading, table: Table) -> None:
    """Add the rows under each header. Of what stands above the first, anything as full as a row is listed."""
    reading.has_header |= table.columns is not None
    for line, cells in table.above:
        if sum(map(bool, cells)) >= sum(map(bool, table.columns or _TRIPLE)):
            reading.skip(line, f"above the header: {excerpt(' '.join(cells))}")
    # "drug, treats, disease" is a claim, though it names two columns.
    for section in split_at_headers(table, lambda columns: is_header(columns) and not is_triple(columns)):
        _add_section(reading, section)
