"""Claims in GraphML, as networkx, Gephi, Cytoscape and yEd write it."""

from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from medprobe.errors import InputError
from medprobe.extraction.files.edges import UNDIRECTED, add_edge
from medprobe.extraction.reading import Reading, too_many_rows
from medprobe.files.limits import MAX_CLAIMS, MAX_NESTING


@dataclass(slots=True)
class _Element:
    """A node or an edge, with its data by the names that the keys declare."""

    line: int
    attributes: dict[str, str]
    data: dict[str, str] = field(default_factory=dict)


class _Collector:
    def __init__(self, name: str) -> None:
        self._name = name
        self._titles: dict[str, str] = {}
        self._open: list[tuple[str, dict[str, str]]] = []
        self._owners: list[_Element] = []
        self._text: list[str] = []
        self.nodes: dict[str, _Element] = {}
        self.edges: list[_Element] = []
        self.hyperedges: list[int] = []
        self.defaults: dict[str, str] = {}
        self.undirected = False
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._doctype
        self.parser.SkippedEntityHandler = self._refuse_entities
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text.append

    def _refuse_entities(self, *_: Any) -> None:
        raise InputError(f"{self._name} uses XML entities, which are not read; remove its DOCTYPE and save it again.")

    def _doctype(self, _name: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            self._refuse_entities()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self._open.append((tag, attributes))
        self._text.clear()
        if len(self._open) > MAX_NESTING:
            raise InputError(f"{self._name} is nested more than {MAX_NESTING} levels deep, which is the limit.")
        if tag == "key":
            self._titles[attributes.get("id", "")] = attributes.get("attr.name", attributes.get("id", "")).lower()
        elif tag == "graph":
            self.undirected |= attributes.get("edgedefault") == "undirected"
        elif tag == "hyperedge":
            self.hyperedges.append(self.parser.CurrentLineNumber)
        elif tag in ("node", "edge"):
            self._owners.append(element := _Element(self.parser.CurrentLineNumber, attributes))
            if tag == "node":
                self.nodes[attributes.get("id", "")] = element
            else:
                self.edges.append(element)
            if len(self.edges) > MAX_CLAIMS or len(self.nodes) > 2 * MAX_CLAIMS:
                raise too_many_rows()

    def _end(self, _tag: str) -> None:
        tag, attributes = self._open.pop()
        text = "".join(self._text).strip()
        self._text.clear()
        if tag in ("node", "edge"):
            self._owners.pop()
        elif tag == "default" and text and self._open and self._open[-1][1].get("for") == "edge":
            self.defaults[self._titles.get(self._open[-1][1].get("id", ""), "")] = text
        elif self._owners and text and tag in ("data", "NodeLabel", "EdgeLabel"):
            key = attributes.get("key", "")
            self._owners[-1].data.setdefault(self._titles.get(key, key) if tag == "data" else "label", text)


def add_graphml(reading: Reading, text: str, name: str) -> None:
    """Add one claim for each edge, in the order of the file."""
    if text.count("<edge ") > MAX_CLAIMS:
        raise too_many_rows()
    graph = _Collector(name)
    try:
        graph.parser.Parse(text.lstrip(), True)
    except (expat.ExpatError, UnicodeError) as error:
        raise InputError(f"{name} is not valid GraphML ({error}); export it again.") from error
    if graph.undirected:
        reading.warn(UNDIRECTED)
    for line in graph.hyperedges:
        reading.skip(line, "a hyperedge joins more than two names")
    nodes = {key: node.data for key, node in graph.nodes.items()}
    for edge in graph.edges:
        ends = edge.attributes.get("source", ""), edge.attributes.get("target", "")
        add_edge(reading, edge.line, ends, graph.defaults | edge.data, nodes)
