"""The rows that one record of a file stands for."""

import math
import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import product

from medprobe.errors import InputError
from medprobe.extraction.several import names_in
from medprobe.parsing.denials import may_deny
from medprobe.parsing.edges import relation_key
from medprobe.parsing.fields import field_of, is_nothing, name_and_id
from medprobe.parsing.folding import tidy
from medprobe.parsing.json_scan import JsonList, JsonObject, Value
from medprobe.parsing.record_shapes import Flattener, Named, Row
from medprobe.parsing.records import shape_of

# medprobe's own exports have one of these, and one name in each cell whatever it looks like.
_OWN_KEYS = ("subject_match", "subject_given_id", "literature_status")
_MOST_COMBINATIONS = 10_000
Warn = Callable[[str], None]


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


@lru_cache(maxsize=256)
def spare_keys(keys: tuple[str, ...]) -> tuple[frozenset[str], bool]:
    """The keys that could hold a relation which no key announces, and whether the ends imply one already."""
    roles = roles_of(list(keys))
    links = shape_of(roles)
    if "relation" in roles or len(links) != 1:
        return frozenset(), False
    first, relation, second = links[0]
    spare = (key for key in keys if roles_of([key]).isdisjoint((first, second)) and not may_deny(key))
    return frozenset(spare), bool(relation)


def _with_relation(record: JsonObject) -> JsonObject:
    spare, implied = spare_keys(tuple(key for key, _ in record.pairs))
    texts = ((key, value) for key, value in record.pairs if key in spare and isinstance(value, str))
    key = relation_key(texts, implied=implied) if spare else None
    if key is None:
        return record
    return replace(record, pairs=[("relation" if old == key else old, value) for old, value in record.pairs])


def _choices(record: JsonObject, place: int, warn: Warn) -> list[dict[int, Value]]:
    """For each name in one member, the values that replace it and the id beside it. None if it holds one name."""
    key, value = record.pairs[place]
    if isinstance(value, JsonList):
        return [{place: replace(value, items=[part for item in value.items for part in _spread(item, warn)])}]
    if isinstance(value, JsonObject):
        parts = _spread(value, warn)
        return [{place: parts[0] if len(parts) == 1 else JsonList(value.line, parts, True)}]
    found = field_of(key)
    if not isinstance(value, str) or not found or found.role in (None, "relation") or found.slot != "text":
        return []
    if len(names := names_in(value, warn)) == 1:
        return []
    for at, (other, ids) in enumerate(record.pairs):
        if field_of(other) == (found.role, "id") and isinstance(ids, str) and not is_nothing(ids):
            listed = re.split(r" ?[;|,\n] ?", ids)
            if len(listed) == len(names):
                return [{place: name, at: own} for name, own in zip(names, listed, strict=True)]
            warn("A cell that may hold several names was read as one, since the ids beside it do not match them.")
            return []
    return [{place: name} for name in names]


def _spread(value: Value, warn: Warn) -> list[Value]:
    """A record once for each name of a cell that holds several."""
    if not isinstance(value, JsonObject):
        return [value]
    choices = [found for place in range(len(value.pairs)) if (found := _choices(value, place, warn))]
    if not choices:
        return [_with_relation(value)]
    if sum(len(found) > 1 for found in choices) > 1:
        warn("A row has several names in more than one cell, so each was paired with each.")
    if math.prod(map(len, choices)) > _MOST_COMBINATIONS:
        raise InputError(f"Line {value.line} pairs more than {_MOST_COMBINATIONS:,} names; give each claim a row.")
    changes = (ChainMap(*combination) for combination in product(*choices))
    return [
        _with_relation(replace(value, pairs=[(key, new.get(at, old)) for at, (key, old) in enumerate(value.pairs)]))
        for new in changes
    ]


def _own_rows(record: JsonObject) -> list[Row]:
    """Names stay as they were exported. `answer` there is a later question's result, and no part of the claim."""
    rows = Flattener().rows(replace(record, pairs=[pair for pair in record.pairs if pair[0] != "answer"], lines=[]))
    for row, end in product(rows, ("subject", "object")):
        if isinstance(text := record.get(end), str) and row.roles.get(end, Named()).text:
            row.roles[end] = replace(row.roles[end], text=tidy(text))
    return rows


def record_rows(record: JsonObject, warn: Warn) -> list[Row]:
    """One row for each claim that a record may hold."""
    if rows := _around_a_concept(record):
        return rows
    if any(key in _OWN_KEYS for key, _ in record.pairs):
        return _own_rows(record)
    return [row for part in _spread(record, warn) for row in Flattener().rows(part)]
