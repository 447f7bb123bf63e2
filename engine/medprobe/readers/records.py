"""The rows that one record of a file stands for."""

from collections.abc import Callable

from medprobe.parsing.fields import field_of, name_and_id
from medprobe.parsing.json_scan import JsonList, JsonObject, Value
from medprobe.parsing.record_shapes import Flattener, Named, Row
from medprobe.parsing.records import shape_of

# Keys that name the relation of an edge, though elsewhere they mean other things.
_EDGE_LABELS = ("label", "interaction", "edge", "edge_type", "edge_label", "link", "verb", "type")


def roles_of(keys: list[str]) -> frozenset[str]:
    """The roles that these headings name."""
    return frozenset(found.role for key in keys if (found := field_of(key)) and found.role)


def _around_a_concept(record: JsonObject) -> list[Row]:
    """A concept with lists of its causes and effects, in which no cause is said to lead to an effect."""
    lists = [(key, value) for key, value in record.pairs if isinstance(value, JsonList)]
    sides = [(side, value) for key, value in lists for side in ("cause", "effect") if key.lower().endswith(f"{side}s")]
    name = record.get("concept", "disease", "condition", "name", "node") if sides else None
    if not isinstance(name, str):
        return [Row(record.line, {"effect": Named()})] if len(sides) > 1 else []
    concept = Named(*name_and_id(name))
    rest = JsonObject(record.line, [pair for pair in record.pairs if all(pair[1] is not v for _, v in sides)], [], True)
    return [
        row.over({"effect" if side == "cause" else "cause": concept})
        for side, value in sides
        for row in Flattener().rows(value, record.line, side)
    ] + [row for row in Flattener().rows(rest) if len(row.roles) > 1]


def _labels_edge(key: str, value: Value) -> bool:
    return (
        key.lower() in _EDGE_LABELS and isinstance(value, str) and value.lower() not in ("", "directed", "undirected")
    )


def _with_relation(record: JsonObject) -> JsonObject:
    label = next((value for key, value in record.pairs if _labels_edge(key, value)), None)
    if label is None:
        return record
    roles = roles_of([key for key, _ in record.pairs])
    if "relation" in roles or any(relation for _, relation, _ in shape_of(roles)):
        return record
    return JsonObject(record.line, [*record.pairs, ("relation", label)], closed=record.closed)


def record_rows(record: JsonObject, warn: Callable[[str], None]) -> list[Row]:
    """One row for each claim that a record may hold."""
    return _around_a_concept(record) or Flattener().rows(_with_relation(record))
