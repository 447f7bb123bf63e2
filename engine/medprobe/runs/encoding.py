"""Records to JSON and back."""

import dataclasses
import json
from functools import cache
from typing import Any, TypeVar, cast

from medprobe.claims import OpenRecord

T = TypeVar("T")


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


def _fields(record: Any) -> dict[str, Any]:
    values = {name: getattr(record, name) for name in _field_names(record.__class__)}
    if isinstance(record, OpenRecord) and (others := values.pop("others")):
        values |= {name: value for name, value in others.items() if name not in values}
    return values


def to_json(value: Any) -> str:
    """ASCII JSON of records, and of lists and dictionaries that hold them."""
    return json.dumps(value, default=_fields, separators=(",", ":"), allow_nan=False)


def to_plain(value: Any) -> Any:
    """The same as lists and dictionaries."""
    return json.loads(to_json(value))


@cache
def adapter(kind: Any) -> Any:
    """Pydantic's validator for a type. Commands that read no record never import pydantic."""
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def from_plain(kind: type[T], value: Any) -> T:
    """Rebuild records; a field added since they were written takes its default. Raises ValueError on a wrong shape."""
    return cast(T, adapter(cast(Any, kind)).validate_python(value))
