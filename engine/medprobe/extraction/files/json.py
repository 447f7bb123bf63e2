"""Claims in JSON and JSON Lines: records, node-link graphs, data frames and medprobe's own output."""

from dataclasses import replace

from medprobe.extraction.answers.notation import add_lines, states_a_claim
from medprobe.extraction.files.records import roles_of
from medprobe.extraction.files.tables import add_table, is_header
from medprobe.extraction.reading import Reading, too_many_rows
from medprobe.files.limits import MAX_CLAIMS
from medprobe.files.tables import Table
from medprobe.parsing.edges import node_name
from medprobe.parsing.json_scan import JsonList, JsonObject, Value, json_spans
from medprobe.parsing.record_shapes import Flattener, Row
from medprobe.parsing.records import BROKEN

_ENDS = ("source", "target", "from", "to", "subject", "object")
# Counted before parsing, so that a file of nothing but brackets is refused at once.
_MOST_CONTAINERS = 5 * MAX_CLAIMS
_MOST_MEMBERS = 20 * MAX_CLAIMS
# Each stands at most once in a claim.
_ONE_A_CLAIM = (
    *(f'"{key}":' for key in ("object", "effect", "target", "to", "drug", "symptom", "gene")),
    '"], ["',
    '"],["',
)


def _texts(value: Value) -> list[str] | None:
    """The cells of a flat list, or of a data frame's column keyed by row number."""
    if isinstance(value, JsonObject) and all(key.isdigit() for key, _ in value.pairs):
        value = JsonList(value.line, [item for _, item in value.pairs], value.closed)
    if isinstance(value, JsonList) and value.closed and all(isinstance(item, str | None) for item in value.items):
        return [item if isinstance(item, str) else "" for item in value.items]
    return None


def _as_table(value: JsonObject | JsonList) -> Table | None:
    if isinstance(value, JsonList):
        header, body = (_texts(value.items[0]) if value.items else None), value.items[1:]
    elif isinstance(data := value.get("data"), JsonList) and value.get("columns"):
        header, body = _texts(value.get("columns")), data.items
    else:
        header, columns = [key for key, _ in value.pairs], [_texts(column) or [] for _, column in value.pairs]
        if len({len(column) for column in columns}) != 1 or not columns[0]:
            return None
        body = [JsonList(value.line, list(cells), True) for cells in zip(*columns, strict=True)]
    if not header or not is_header(header):
        return None
    return Table(header, ((getattr(row, "line", value.line), _texts(row) or [""] * len(header)) for row in body))


def _unwrapped(value: Value) -> Value:
    """Cytoscape keeps each element's fields under "data"."""
    return value.get("data") or value if isinstance(value, JsonObject) else value


def _node_names(nodes: Value) -> dict[str, str]:
    names = {}
    for node in map(_unwrapped, nodes.items if isinstance(nodes, JsonList) else ()):
        if isinstance(node, JsonObject):
            key, inner = node.get("id", "key"), node.get("properties", "attributes")
            pairs = node.pairs + (inner.pairs if isinstance(inner, JsonObject) else [])
            if isinstance(key, str):
                names[key] = node_name(key, {title: text for title, text in pairs if isinstance(text, str)})
    return names


def _edges(graph: JsonObject, edges: JsonList) -> JsonList:
    names = _node_names(graph.get("nodes"))

    def named(edge: Value) -> Value:
        if not isinstance(edge, JsonObject):
            return edge
        pairs = [(k, names.get(v, v) if k in _ENDS and isinstance(v, str) else v) for k, v in edge.pairs if k != "id"]
        inner = edge.get("properties", "attributes")
        pairs += [pair for pair in inner.pairs if pair[0] not in _ENDS] if isinstance(inner, JsonObject) else []
        return replace(edge, pairs=[pair for pair in pairs if pair[0] not in ("properties", "attributes")], lines=[])

    return replace(edges, items=[named(_unwrapped(edge)) for edge in edges.items])


def _own_claims(claims: JsonList) -> JsonList:
    """What was claimed, and its verdict as a mark: the results of the checks are computed anew."""

    def stated(claim: Value) -> Value:
        if not isinstance(claim, JsonObject):
            return claim
        pairs = [(key, claim.get(key)) for key in ("subject", "relation", "object")]
        if isinstance(verdict := claim.get("verdict"), JsonObject):
            pairs.append(("verdict", verdict.get("status")))
        return replace(claim, pairs=pairs, lines=[])

    return replace(claims, items=[stated(claim) for claim in claims.items])


def _records(value: JsonObject | JsonList) -> JsonObject | JsonList:
    """The part of a document that lists its records."""
    if isinstance(value, JsonList):
        return value
    if isinstance(inner := value.get("elements", "graph"), JsonObject) and inner.get("edges"):
        value = inner
    if isinstance(claims := value.get("claims"), JsonList):
        return _own_claims(claims) if value.get("run") else claims
    if isinstance(edges := value.get("edges", "links"), JsonList) and not roles_of([key for key, _ in value.pairs]):
        return _edges(value, edges)
    return value


def _add(reading: Reading, value: JsonObject | JsonList) -> None:
    if table := _as_table(value):
        add_table(reading, table)
    elif isinstance(value, JsonObject):
        reading.add_record(value)
    elif any(isinstance(item, str) and states_a_claim(item) and " " in item for item in value.items):
        add_lines(reading, ((value.line, item if isinstance(item, str) else "(not text)") for item in value.items))
    elif all(isinstance(item, JsonObject) for item in value.items):
        for item in value.items:
            assert isinstance(item, JsonObject)
            reading.add_record(item)
    else:
        for row in Flattener().rows(value) or [Row(value.line, whole=value.closed)]:
            reading.add(row)


def add_json(reading: Reading, text: str) -> str:
    """Add the claims of any JSON in `text`, and give back the rest of the text with its lines and offsets intact."""
    containers = text.count("{") + text.count("[")
    if containers > _MOST_CONTAINERS or (containers and text.count(",") + text.count("\n") > _MOST_MEMBERS):
        raise too_many_rows()
    if containers > MAX_CLAIMS and max(map(text.count, _ONE_A_CLAIM)) > MAX_CLAIMS:
        raise too_many_rows()
    rest, position = [], 0
    for value, start, end in json_spans(text):
        # A short list of plain values is a citation mark or a bracketed name in a sentence.
        flat = isinstance(value, JsonList) and not any(isinstance(item, JsonObject | JsonList) for item in value.items)
        if flat and not (text[start - 1 : start] in "\n" and text[end : end + 1] in "\n" and end - start > 8):
            continue
        listed = len(reading.skipped)
        _add(reading, _records(value))
        if not value.closed and not any(item.reason == BROKEN for item in reading.skipped[listed:]):
            reading.skip(value.line + text.count("\n", start, end), "the JSON is cut off or broken here")
        if not value.closed:
            end = _past_fault(text, end)
        rest += [text[position:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
        position = end
    return "".join([*rest, text[position:]])


def _past_fault(text: str, position: int) -> int:
    """Where the remains of a broken record end, so that they are not listed a second time."""
    while position < len(text) and text[position] not in "\n{[":
        position += 1
    return position
