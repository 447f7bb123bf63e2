"""The columns of a user's table that are no part of its claims."""

from collections.abc import Sequence
from functools import lru_cache

from medprobe.files.spreadsheet import unguarded
from medprobe.parsing.fields import field_of
from medprobe.parsing.records import shape_of

# medprobe's own table of claims has these, and its results end at "line".
_EXPORTED = {"subject_match", "object_id_verdict", "line"}


@lru_cache(maxsize=32)
def _extra_columns(columns: tuple[str, ...]) -> dict[str, int]:
    """Each place by a heading of its own."""
    roles = [found.role if (found := field_of(column)) else None for column in columns]
    shape = shape_of(frozenset(filter(None, roles)))
    used = {"relation"} | {role for first, _, second in shape for role in (first, second)}
    first = columns.index("line") + 1 if _EXPORTED.issubset(columns) else 0
    places: dict[str, int] = {}
    for place in range(first, len(columns)):
        if roles[place] not in used and (heading := unguarded(columns[place])):
            places[f"{heading} ({place + 1})" if heading in places else heading] = place
    return places


def extra_cells(columns: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    """By heading. The results in an exported table are left out, since they are worked out again."""
    places = _extra_columns(tuple(columns))
    return {heading: unguarded(cells[place]) if place < len(cells) else "" for heading, place in places.items()}
