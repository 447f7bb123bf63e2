"""Graphs in tables with a header: Hetionet, PrimeKG, KGX, and any list of subjects and objects."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, product
from pathlib import Path
from typing import Literal

import numpy as np

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.files.streams import bounded_lines, open_text
from medprobe.files.tables import Table, open_tables
from medprobe.parsing.denials import attitude_of, may_deny
from medprobe.parsing.edges import node_name, relation_key
from medprobe.parsing.fields import is_id, is_nothing, is_spreadsheet_error, plain_name
from medprobe.parsing.lists import several_names
from medprobe.progress import Progress
from medprobe.reference.builder import UNREADABLE, GraphBuilder, Numbering
from medprobe.reference.formats import kgx_lines
from medprobe.reference.graph import Numbers

Layout = Literal["PrimeKG", "Hetionet", "edge table", "node table"]
Row = list[str]
Edge = tuple[int, int, int]

_BATCH = 500
_CAUSAL_ENDS = (("cause", "effect"), ("cause", "outcome"), ("cause", "consequence"), ("causes", "effects"))
_OTHER_ENDS = (("subject", "object"), ("head", "tail"), ("source", "target"), ("from", "to"), ("node1", "node2"))
_NAME_SUFFIXES = ("_name", "_label", "_text", "", "_id")
# In KGX, "relation" is the source's own finer term, often an id, and the predicate is the one to read.
_RELATION_COLUMNS = (
    *("predicate_label", "predicate", "edge_label", "relation_label", "relation_name"),
    *("relation", "relationship", "relation_type", "relationship_type"),
)
_VAGUE_RELATION_COLUMNS = ("edge_type", "edge", "rel", "type", "label", "interaction")
# The number of a cell that holds several names.
_SEVERAL = -9
_PRIMEKG_COLUMNS = ("relation", "display_relation", "x_type", "x_name", "y_type", "y_name")
_HETIONET_RELATIONS = {
    "AdG": "downregulates",
    "AeG": "expresses",
    "AuG": "upregulates",
    "CbG": "binds",
    "CcSE": "causes side effect",
    "CdG": "downregulates",
    "CpD": "palliates",
    "CrC": "resembles",
    "CtD": "treats",
    "CuG": "upregulates",
    "DaG": "associated with gene",
    "DdG": "downregulates",
    "DlA": "localises in",
    "DpS": "has symptom",
    "DrD": "resembles",
    "DuG": "upregulates",
    "GcG": "covaries with",
    "GiG": "interacts with",
    "GpBP": "participates in",
    "GpCC": "participates in",
    "GpMF": "participates in",
    "GpPW": "participates in",
    "Gr>G": "regulates",
    "PCiC": "includes",
}
# PrimeKG lists every edge both ways under one label, so the direction comes from the kinds of its ends.
_PRIMEKG_SUBJECT_ORDER = {"drug": 0, "exposure": 1, "disease": 2, "gene/protein": 3}
_PRIMEKG_LABELS = {"side effect": "causes side effect", "phenotype present": "has phenotype"}


def _first(columns: Sequence[str], names: Sequence[str]) -> int | None:
    return next((columns.index(name) for name in names if name in columns), None)


def _ends(columns: Sequence[str]) -> tuple[int, int, bool] | None:
    """The columns of subject and object, names before ids, and whether their headings say cause and effect."""
    for pair in _CAUSAL_ENDS + _OTHER_ENDS:
        subject, object_ = (_first(columns, [end + suffix for suffix in _NAME_SUFFIXES]) for end in pair)
        if subject is not None and object_ is not None:
            return subject, object_, pair in _CAUSAL_ENDS
    return None


def _relation_places(columns: list[str], sample: list[Row], ends: tuple[int, int], *, causal: bool) -> list[int]:
    """The columns that may hold a row's relation, best first."""
    if named := [columns.index(name) for name in _RELATION_COLUMNS if name in columns]:
        return named
    spare = [place for place, column in enumerate(columns) if place not in ends and not may_deny(column)]
    key = relation_key(((columns[place], row[place]) for row in sample for place in spare), implied=causal)
    place = _first(columns, [key] if key else () if causal else _VAGUE_RELATION_COLUMNS)
    return [] if place is None else [place]


def layout_of(columns: list[str]) -> Layout | None:
    """What a header announces."""
    if set(_PRIMEKG_COLUMNS) <= set(columns):
        return "PrimeKG"
    if {"source", "metaedge", "target"} <= set(columns):
        return "Hetionet"
    if _ends(columns):
        return "edge table"
    return "node table" if "id" in columns and ("name" in columns or "label" in columns) else None


def is_header(columns: list[str]) -> bool:
    """Whether a row is the header of a table that can be imported."""
    return layout_of(columns) is not None


@contextmanager
def _open(path: Path, progress: Progress, *, json_lines: bool) -> Iterator[Iterator[Table]]:
    if json_lines:
        with open_text(path, progress, f"Reading {path.name}") as text:
            yield iter([kgx_lines.as_table(bounded_lines(text, path.name))])
    else:
        with open_tables(path, is_header, progress, f"Reading {path.name}") as tables:
            yield tables


def _name(cell: str) -> str:
    """Empty for "N/A" or "#REF!", through which unrelated concepts would be joined."""
    name = plain_name(cell)
    return "" if is_nothing(name) or is_spreadsheet_error(name) else name


class TableReader:
    """Reads the tables of one import. Node tables go first, since they give the names behind the edges' ids."""

    def __init__(self, builder: GraphBuilder, progress: Progress) -> None:
        self._builder = builder
        self._progress = progress
        self._nodes: dict[str, int] = {}
        self._concepts = Numbering(self._concept)
        self._several: dict[str, list[int]] = {}
        # Edges beyond the first of a row, and the ends in the current file that are ids or numbers.
        self._further: list[Edge] = []
        self._unnamed = 0

    def read(self, path: Path, *, nodes: bool, json_lines: bool = False) -> None:
        """Add either the concepts or the edges of one file."""
        self._unnamed = 0
        with _open(path, self._progress, json_lines=json_lines) as tables:
            for table in tables:
                layout = layout_of(table.columns or [])
                if nodes:
                    if layout == "node table":
                        self._read_nodes(table.columns or [], (cells for _, cells in table))
                elif layout is None:
                    if where := table.unread():
                        self._builder.notes.append(
                            f"{path.name}: no header names edges in {where}, which was left out."
                        )
                elif layout != "node table":
                    self._read_edges(table, layout, path)
        if self._unnamed:
            self._builder.notes.append(
                f"{path.name} has {self._unnamed:,} concepts with an id or number but no name; "
                "import it together with its table of nodes."
            )

    def _read_edges(self, table: Table, layout: Layout, path: Path) -> None:
        head = list(islice(table.rows, _BATCH))
        edges = self._edge_reader(layout, table, [cells for _, cells in head], path)
        rows = chain(head, table.rows)
        unreadable: list[int] = []
        while batch := list(islice(rows, _BATCH)):
            numbers: Numbers = np.array([edges(cells) for _, cells in batch], np.int32)
            self._builder.add_edges(*numbers.T)
            if self._further:
                self._builder.add_edges(*np.array(self._further, np.int32).T)
                self._further.clear()
            if len(unreadable) < 5:
                unreadable += [batch[index][0] for index in np.flatnonzero((numbers == UNREADABLE).any(axis=1))]
        if unreadable:
            lines = ", ".join(map(str, unreadable[:5])) + (f" of the sheet “{table.sheet}”" if table.sheet else "")
            self._builder.notes.append(
                f"{path.name} has rows with a missing, overlong or unknown term, or too many cells "
                f"({'first on lines' if len(unreadable) > 1 else 'line'} {lines})."
            )

    def _concept(self, cell: str) -> int:
        if cell in self._nodes:
            return self._nodes[cell]
        if ";" in cell or "|" in cell:
            names = several_names(cell, lambda _: False) if len(cell) <= MAX_TERM_LENGTH else []
            if len(names) > 1:
                self._several[cell] = [self._concepts[name] for name in names]
                return _SEVERAL
        self._unnamed += cell.isdigit() or (":" in cell and " " not in cell and cell[-1].isdigit())
        return self._builder.concept(_name(cell), cell if is_id(cell) else "")

    def _read_nodes(self, columns: list[str], rows: Iterator[Row]) -> None:
        id_column = columns.index("id")
        titles = {title: columns.index(title) for title in ("name", "label") if title in columns}
        kind = _first(columns, ("kind", "category", "type"))
        synonyms = _first(columns, ("synonyms", "synonym", "exact_synonyms"))
        for row in rows:
            # Hetionet writes "Disease::DOID:2841".
            short = row[id_column].rpartition("::")[2]
            is_gene = kind is not None and row[kind].lower().rpartition(":")[2] == "gene"
            written: dict[str, str] = {title: _name(row[place]) for title, place in titles.items()}
            name = node_name(short, written) if all(map(written.get, ("name", "label"))) else max(written.values())
            symbol = is_gene and " " not in name
            concept = self._builder.concept(
                name or _name(short), short if ":" in short else row[id_column], symbol=symbol
            )
            self._nodes[row[id_column]] = concept
            for synonym in row[synonyms].split("|") if synonyms is not None else ():
                self._builder.add_label(concept, _name(synonym))

    def _edge_reader(self, layout: Layout, table: Table, sample: list[Row], path: Path) -> Callable[[Row], Edge]:
        columns = table.columns or []
        if layout == "PrimeKG":
            return self._primekg(columns)
        if layout != "Hetionet":
            return self._plain(columns, table.delimiter, sample, path)
        if not self._nodes:
            raise InputError(f"{path.name} holds Hetionet's ids but no names; give hetionet-v1.0-nodes.tsv with it.")
        source, metaedge, target = map(columns.index, ("source", "metaedge", "target"))
        nodes = self._nodes
        codes = Numbering(lambda short: self._builder.relations[_HETIONET_RELATIONS.get(short, short)])
        return lambda row: (
            nodes.get(row[source], UNREADABLE),
            codes[row[metaedge]],
            nodes.get(row[target], UNREADABLE),
        )

    def _plain(self, columns: list[str], delimiter: str | None, sample: list[Row], path: Path) -> Callable[[Row], Edge]:
        ends = _ends(columns)
        if ends is None:
            raise InputError(f"{path.name} changed while it was being read; import it again.")
        subject, object_, causal = ends
        relations = _relation_places(columns, sample, (subject, object_), causal=causal)
        denials = [(column, place) for place, column in enumerate(columns) if may_deny(column)]
        implied = "causes" if causal else "" if relations else "related to"
        if not relations and not causal:
            self._builder.notes.append(f"{path.name} has no relation column, so none of its edges counts as causal.")
        codes = Numbering(lambda label: self._builder.relations[_name(label) or implied])
        concepts, width = self._concepts, len(columns)

        def edge(row: Row) -> Edge:
            if len(row) > width and delimiter == "," and any(row[width:]):
                # An unquoted comma in a name has shifted the cells.
                return UNREADABLE, UNREADABLE, UNREADABLE
            label = ""
            for place in relations:
                label = label or row[place]
            for column, place in denials:
                if row[place] and attitude_of(column, row[place]) != "asserted":
                    label = "negated"
            found = concepts[row[subject]], codes[label], concepts[row[object_]]
            if _SEVERAL not in found:
                return found
            subjects, objects = (self._several.get(row[end]) or [concepts[row[end]]] for end in (subject, object_))
            self._further += product(subjects, [found[1]], objects)
            return self._further.pop()

        return edge

    def _primekg(self, columns: list[str]) -> Callable[[Row], Edge]:
        relation, display, x_type, x_name, y_type, y_name = map(columns.index, _PRIMEKG_COLUMNS)
        builder, known = self._builder, dict[tuple[str, str], tuple[int, int]]()

        def end(kind: str, name: str) -> tuple[int, int]:
            if (found := known.get((kind, name))) is None:
                concept = builder.concept(name, symbol=kind == "gene/protein")
                known[kind, name] = found = (_PRIMEKG_SUBJECT_ORDER.get(kind, 9), concept)
            return found

        def edge(row: Row) -> Edge:
            first, second = sorted((end(row[x_type], row[x_name]), end(row[y_type], row[y_name])))
            label = "negated" if row[relation].endswith("_negative") else row[display] or row[relation]
            return first[1], builder.relations[_PRIMEKG_LABELS.get(label, label)], second[1]

        return edge
