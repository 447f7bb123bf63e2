"""KGX JSON Lines, or any file with one flat object a line, as a table."""

import json
import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from medprobe.files.tables import Table, normalise_column

OPENING = re.compile(r'\s*\{\s*".*\}[ \t]*(?:\n|$)')
_SAMPLED_LINES = 200
# A line has only the keys that it needs, so these may first occur anywhere.
_RARE_KEYS = ("negated", "name", "synonym")


def _object(line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _cell(value: Any) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value).strip()


def as_table(lines: Iterable[str]) -> Table:
    """A broken line is a row of empty cells."""
    objects = ((number, _object(line)) for number, line in enumerate(lines, 1) if line.strip())
    head = list(islice(objects, _SAMPLED_LINES))
    keys = list(dict.fromkeys(chain((key for _, found in head for key in found), _RARE_KEYS)))
    rows = ((number, [_cell(found.get(key)) for key in keys]) for number, found in chain(head, objects))
    return Table(list(map(normalise_column, keys)), rows, keys)
