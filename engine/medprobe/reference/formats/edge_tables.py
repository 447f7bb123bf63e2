"""Graphs in tables with a header: Hetionet, PrimeKG, KGX, and any list of subjects and objects."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from medprobe.errors import InputError
from medprobe.files.tables import open_table
from medprobe.progress import Progress
from medprobe.reference.builder import UNREADABLE, GraphBuilder, Numbering
from medprobe.reference.graph import Numbers

Layout = Literal["PrimeKG", "Hetionet", "edge table", "node table"]
Row = list[str]
Edge = tuple[int, int, int]

_BATCH = 500
_CAUSAL_ENDS = (("cause", "effect"), ("cause", "outcome"), ("cause", "consequence"), ("causes", "effects"))
_OTHER_ENDS = (("subject", "object"), ("head", "tail"), ("source", "target"), ("from", "to"), ("node1", "node2"))
_NAME_SUFFIXES = ("_name", "_label", "_text", "", "_id")
_RELATION_COLUMNS = ("relation", "predicate", "relationship", "relation_name", "predicate_label", "relation_type")
_VAGUE_RELATION_COLUMNS = ("edge_type", "edge", "rel", "type", "label", "interaction")
_PRIMEKG_COLUMNS = ("relation", "display_relation", "x_type", "x_name", "y_type", "y_name")
_TRUE = frozenset({"true", "yes", "y", "1", "not"})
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


class TableReader:
    """Reads the tables of one import. Node tables go first, since they give the names behind the edges' ids."""

    def __init__(self, builder: GraphBuilder, progress: Progress) -> None:
        self._builder = builder
        self._progress = progress
        self._nodes: dict[str, int] = {}

    def read(self, path: Path) -> None:
        """Add the concepts or edges of one file."""
        with open_table(path, is_header, self._progress, f"Reading {path.name}") as table:
            columns = table.columns or []
            layout = layout_of(columns)
            if layout == "node table":
                self._read_nodes(columns, (cells for _, cells in table))
                return
            edges = self._edge_reader(layout, columns, table.delimiter, path)
            rows = iter(table)
            unreadable: list[int] = []
            while batch := list(islice(rows, _BATCH)):
                numbers: Numbers = np.array([edges(cells) for _, cells in batch], np.int32)
                self._builder.add_edges(*numbers.T)
                if len(unreadable) < 5:
                    unreadable += [batch[index][0] for index in np.flatnonzero((numbers == UNREADABLE).any(axis=1))]
        if unreadable:
            lines = ", ".join(map(str, unreadable[:5]))
            self._builder.notes.append(
                f"{path.name} has rows with a missing, overlong or unknown term, or too many cells "
                f"({'first on lines' if len(unreadable) > 1 else 'line'} {lines})."
            )

    def _read_nodes(self, columns: list[str], rows: Iterator[Row]) -> None:
        id_column, name = columns.index("id"), columns.index("name" if "name" in columns else "label")
        kind = _first(columns, ("kind", "category", "type"))
        synonyms = _first(columns, ("synonyms", "synonym", "exact_synonyms"))
        for row in rows:
            # Hetionet writes "Disease::DOID:2841".
            short = row[id_column].rpartition("::")[2]
            is_gene = kind is not None and row[kind].lower().rpartition(":")[2] == "gene"
            symbol = is_gene and " " not in row[name]
            concept = self._builder.concept(
                row[name] or short, short if ":" in short else row[id_column], symbol=symbol
            )
            self._nodes[row[id_column]] = concept
            for synonym in row[synonyms].split("|") if synonyms is not None else ():
                self._builder.add_label(concept, synonym)

    def _edge_reader(
        self, layout: Layout | None, columns: list[str], delimiter: str | None, path: Path
    ) -> Callable[[Row], Edge]:
        if layout == "PrimeKG":
            return self._primekg(columns)
        if layout != "Hetionet":
            return self._plain(columns, delimiter, path)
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

    def _plain(self, columns: list[str], delimiter: str | None, path: Path) -> Callable[[Row], Edge]:
        ends = _ends(columns)
        if ends is None:
            raise InputError(f"{path.name} changed while it was being read; import it again.")
        subject, object_, causal = ends
        relation = _first(columns, _RELATION_COLUMNS + (() if causal else _VAGUE_RELATION_COLUMNS))
        negated = _first(columns, ("negated", "negation", "is_negated"))
        implied = "causes" if causal else "related to"
        if relation is None and not causal:
            self._builder.notes.append(f"{path.name} has no relation column, so none of its edges counts as causal.")
        codes, concepts, width = self._builder.relations, self._builder.by_name, len(columns)
        concepts.update(self._nodes)

        def edge(row: Row) -> Edge:
            if len(row) > width and delimiter == "," and any(row[width:]):
                # An unquoted comma in a name has shifted the cells.
                return UNREADABLE, UNREADABLE, UNREADABLE
            label = implied if relation is None or (causal and not row[relation]) else row[relation]
            if negated is not None and row[negated].lower() in _TRUE:
                label = "negated"
            return concepts[row[subject]], codes[label], concepts[row[object_]]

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
