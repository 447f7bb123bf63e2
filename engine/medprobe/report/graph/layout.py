"""Where the nodes of a causal graph go: a cause one column to the left of what named it, an effect one to the right."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

from medprobe.records import Node

COLUMN_WIDTH = 200
ROW_HEIGHT = 46
# Rows above and below the root's: enough for the paper's size.
_REACH = 9

Cell = tuple[int, int]


def positions(nodes: Sequence[Node]) -> dict[str, tuple[int, int]]:
    """(x, y) in pixels by node text, with the root at the origin and y growing downwards.

    A node's place depends only on the nodes before it, so nothing moves while a graph of up to 81 nodes grows.
    """
    reach = max(_REACH, math.isqrt(len(nodes)))
    cells: dict[str, Cell] = {}
    taken: set[Cell] = set()
    for node in nodes:
        cell = next(cell for cell in _choices(node, cells, reach) if cell not in taken)
        cells[node.term.text] = cell
        taken.add(cell)
    return {text: (column * COLUMN_WIDTH, row * ROW_HEIGHT) for text, (column, row) in cells.items()}


def room_for(depth: int) -> list[tuple[int, int]]:
    """Places that a graph of this depth will come to span, so that a picture can keep its scale while it grows."""
    columns, rows = ((-1, 0, 1), (-3, 0, 3)) if depth == 1 else (range(-2, 3), range(-4, 5))
    return [(column * COLUMN_WIDTH, row * ROW_HEIGHT) for column in columns for row in rows]


def _choices(node: Node, cells: dict[str, Cell], reach: int) -> Iterator[Cell]:
    """Cells from the best to the worst."""
    if not cells:
        yield 0, 0
    step = -1 if node.role == "cause" else 1
    parent_column, parent_row = cells.get(node.parent or "", (-step, 0))
    column = parent_column + step
    rows = sorted(range(-reach, reach + 1), key=lambda row: abs(row - parent_row))
    if column == 0:
        # Neither cause nor effect of the root: what its causes also do goes above it, its effects' other causes below.
        rows = [row for row in rows if row * step <= -2]
        rows.sort(key=abs)
    elif node.level == 1:
        # The root's own neighbours stand apart, leaving room for theirs.
        yield from ((column, row) for row in (-3, 3, 0))
    else:
        yield from ((column, row) for row in (parent_row - 1, parent_row + 1) if abs(row) <= reach)
    for further in count():
        outward = step if column == 0 else 1 if column > 0 else -1
        yield from ((column + further * outward, row) for row in rows)
