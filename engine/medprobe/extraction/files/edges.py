"""The claim that an edge of a graph file makes."""

from collections.abc import Mapping

from medprobe.extraction.reading import Reading
from medprobe.parsing.edges import node_name
from medprobe.parsing.fields import field_of
from medprobe.parsing.json_scan import JsonObject, Value

Data = Mapping[str, str]
UNDIRECTED = "The graph is undirected, so each edge is read from the end written first to the other."
_IDS = ("given_id", "curie", "ontology_id")


def add_edge(reading: Reading, line: int, ends: tuple[str, str], data: Data, nodes: Mapping[str, Data]) -> None:
    """`ends` are keys of `nodes`, or else names."""
    pairs: list[tuple[str, Value]] = []
    for key, role in zip(ends, ("subject", "object"), strict=True):
        node = nodes.get(key, {})
        given = data.get(f"{role}_given_id") or next((node[title] for title in _IDS if title in node), None)
        pairs += [(role, node_name(key, node)), (f"{role}_id", given)]
    # An edge's "source" or "disease" is a remark, and its "subject_id" what an earlier check found.
    pairs += [(key, value) for key, value in data.items() if not (found := field_of(key)) or found.role == "relation"]
    pairs += [(title, data[key]) for key, title in (("label", "link label"), ("name", "own name")) if key in data]
    reading.add_record(JsonObject(line, pairs, closed=True))
