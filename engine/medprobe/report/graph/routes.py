"""Arrows that pass between the boxes of a layered graph, each with a free spot for its mark."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from medprobe.report.graph.layout import Link

# In font sizes.
MARK_RADIUS, HEAD = 0.68, 0.75
# Further arrows are drawn without a mark.
MOST_MARKS = 120
# Spots on each piece of an arrow, and how many of them a mark stands off its middle.
_SAMPLES, _LEAN = 11, 2

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Box:
    centre: Point
    # Half its width and half its height.
    reach: Point
    # A lane has none.
    lines: tuple[str, ...]

    def distance(self, point: Point) -> float:
        return math.hypot(*(max(0, abs(point[axis] - self.centre[axis]) - self.reach[axis]) for axis in (0, 1)))


class Piece(NamedTuple):
    """An "across" curve is level at both ends; "out" is level at its start only, and "back" at its end."""

    kind: Literal["line", "across", "out", "back"]
    start: Point
    end: Point

    @property
    def controls(self) -> tuple[Point, Point]:
        """Those of the same curve as a cubic Bézier."""
        (x0, y0), (x1, y1) = self.start, self.end
        if self.kind in ("line", "across"):
            return ((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1)
        x, y = (x1, y0) if self.kind == "out" else (x0, y1)
        return ((x0 + 2 * x) / 3, (y0 + 2 * y) / 3), ((x1 + 2 * x) / 3, (y1 + 2 * y) / 3)

    def at(self, share: float) -> Point:
        weights = (1 - share) ** 3, 3 * share * (1 - share) ** 2, 3 * share**2 * (1 - share), share**3
        points = self.start, *self.controls, self.end
        x, y = (sum(weight * point[axis] for weight, point in zip(weights, points, strict=True)) for axis in (0, 1))
        return x, y


@dataclass(frozen=True, slots=True)
class Route:
    # The last is the arrow's head. A link from a box to itself has none, and its mark sits on the box.
    pieces: tuple[Piece, ...]
    mark: Point | None = None


class Grid:
    """The placed columns. `gap` is the room between two of them."""

    def __init__(self, columns: list[list[int]], boxes: dict[int, Box], gap: float, font: float) -> None:
        self.columns, self.boxes, self.gap, self.font = columns, boxes, gap, font
        self.column_of = {slot: place for place, column in enumerate(columns) for slot in column}

    def side(self, slot: int, other: int) -> int:
        """Where a link to `other` leaves the slot: -1 is left. Within a column it leaves towards the middle."""
        step = self.column_of[other] - self.column_of[slot]
        return (1 if step > 0 else -1) if step else 1 if self.column_of[slot] < len(self.columns) / 2 else -1

    def rim(self, slot: int, side: int, y: float) -> Point:
        box = self.boxes[slot]
        return box.centre[0] + side * box.reach[0], y

    def opening(self, column: int, y: float) -> float:
        """The height nearest to `y` at which a line passes this column's boxes."""
        boxes = [box for slot in self.columns[column] if (box := self.boxes[slot]).lines]
        clear = 0.2 * self.font
        for box in boxes:
            if abs(y - box.centre[1]) < box.reach[1] + clear:
                return box.centre[1] + math.copysign(box.reach[1] + clear, y - box.centre[1])
        return y


def route_links(grid: Grid, chains: Sequence[list[int]], loose: Sequence[Link]) -> list[Route]:
    """Earlier links have the first pick of the spots for marks."""
    ports = _ports(grid, chains)
    paths = []
    for number, chain in enumerate(chains):
        lanes = [(slot, grid.boxes[slot].centre[1]) for slot in chain[1:-1]]
        paths.append(_path(grid, [(chain[0], ports[number, 0]), *lanes, (chain[-1], ports[number, -1])]))
    paths += [_path(grid, _loose_stops(grid, *link)) for link in loose]
    links = [*((chain[0], chain[-1]) for chain in chains), *loose]
    marks = _marks(grid, paths[:MOST_MARKS], links, len(chains))
    return [Route(path, marks.get(number)) for number, path in enumerate(paths)]


def _ports(grid: Grid, chains: Sequence[list[int]]) -> dict[tuple[int, int], float]:
    """By link and end (0 or -1), the height at which it meets its box. Those on one side are spread out in order."""
    sides = defaultdict(list)
    for number, chain in enumerate(chains):
        for end, slot, other in ((0, chain[0], chain[1]), (-1, chain[-1], chain[-2])):
            rise = grid.boxes[other].centre[1] - grid.boxes[slot].centre[1]
            # A link within the column takes the outermost port, and so crosses no other here.
            within = grid.column_of[slot] == grid.column_of[other]
            sides[slot, grid.side(slot, other)].append((1e9 / rise if within and rise else rise, number, end))
    ports = {}
    for (slot, _), ends in sides.items():
        box = grid.boxes[slot]
        pitch = min(1.5 * grid.font, 2 * box.reach[1] / len(ends))
        for place, (_, number, end) in enumerate(sorted(ends)):
            ports[number, end] = box.centre[1] + pitch * (place - (len(ends) - 1) / 2)
    return ports


def _loose_stops(grid: Grid, cause: int, effect: int) -> list[tuple[int, float]]:
    """As straight as the boxes allow. A passed column is named by its first slot."""
    first, last = grid.column_of[cause], grid.column_of[effect]
    start, end = grid.boxes[cause], grid.boxes[effect]
    rise, step = end.centre[1] - start.centre[1], grid.side(cause, effect)
    lean = math.tanh(rise / (10 * grid.font)) * 0.8
    stops = [(cause, start.centre[1] + lean * start.reach[1])]
    for column in range(first + step, last, step):
        y = start.centre[1] + rise * (column - first) / (last - first)
        stops.append((grid.columns[column][0], grid.opening(column, y)))
    return [*stops, (effect, end.centre[1] - lean * end.reach[1])]


def _path(grid: Grid, stops: Sequence[tuple[int, float]]) -> tuple[Piece, ...]:
    """Through these slots, at these heights."""
    (cause, y), (effect, last_y) = stops[0], stops[-1]
    if cause == effect:
        return ()
    side, inward = grid.side(cause, effect), grid.side(effect, cause)
    start, tip = grid.rim(cause, side, y), grid.rim(effect, inward, last_y)
    neck = tip[0] + inward * HEAD * grid.font, last_y
    if side == inward:
        # An arrow and its reverse bulge by different amounts, and so stay apart.
        bulge = min(grid.gap - 0.8 * grid.font, (1.7 + 0.9 * (y < last_y)) * grid.font + abs(y - last_y) / 12)
        apex = start[0] + side * bulge, (y + last_y) / 2
        return Piece("out", start, apex), Piece("back", apex, neck), Piece("line", neck, tip)
    points = [start, *(grid.rim(slot, edge, at) for slot, at in stops[1:-1] for edge in (-side, side)), neck, tip]
    return tuple(Piece("line" if a[1] == b[1] else "across", a, b) for a, b in pairwise(points))


def _marks(grid: Grid, paths: Sequence[tuple[Piece, ...]], links: Sequence[Link], firm: int) -> dict[int, Point]:
    """By link: a spot clear of boxes and of other marks, where the fewest of the `firm` first arrows pass."""
    radius = MARK_RADIUS * grid.font
    samples = [[piece.at((step + 0.5) / _SAMPLES) for piece in path[:-1] for step in range(_SAMPLES)] for path in paths]
    passing, taken = _Nearby(1.25 * radius), _Nearby(2.1 * radius)
    for number, path in enumerate(paths[:firm]):
        for point in [*samples[number], *(piece.at(0.5) for piece in path[-1:] * 3)]:
            passing.add(point, number)
    marks, degree = {}, Counter(end for link in links[:firm] for end in link)
    # A short arrow has the least choice, and so picks first.
    for number in sorted(range(len(paths)), key=lambda number: (number >= firm, len(samples[number]))):
        own = samples[number]
        if own:
            tip = paths[number][-1].end
            spots = [spot for spot in own if math.dist(spot, tip) > radius + 0.8 * HEAD * grid.font]
            spots = [spot for spot in spots if _is_clear(grid, spot, radius)]
        else:
            box = grid.boxes[links[number][0]]
            (x, y), (half_width, half_height) = box.centre, box.reach
            spots = [(x + a * half_width, y + b * (half_height + radius / 3)) for b in (-1, 1) for a in (0.9, -0.9)]
        if spots := [spot for spot in spots if not taken.around(spot)]:
            # Towards the end with fewer links, where those of a fan are furthest apart.
            lean = _LEAN if degree[links[number][0]] < degree[links[number][1]] else -_LEAN
            middle = own[len(own) // 2 - lean * (grid.gap > 8 * radius)] if own else spots[0]
            marks[number] = min(spots, key=lambda spot: (len(passing.around(spot) - {number}), math.dist(spot, middle)))
            taken.add(marks[number], number)
    return marks


def _is_clear(grid: Grid, spot: Point, radius: float) -> bool:
    near = (
        column
        for column in grid.columns
        if abs(spot[0] - (box := grid.boxes[column[0]]).centre[0]) < box.reach[0] + radius
    )
    return all(grid.boxes[slot].distance(spot) > radius for column in near for slot in column if grid.boxes[slot].lines)


class _Nearby:
    """Points filed by the square that they lie in, each with the number of its link."""

    def __init__(self, reach: float) -> None:
        self._reach = reach
        self._squares: dict[Point, list[tuple[Point, int]]] = defaultdict(list)

    def add(self, point: Point, number: int) -> None:
        self._squares[point[0] // self._reach, point[1] // self._reach].append((point, number))

    def around(self, point: Point) -> set[int]:
        x, y = point[0] // self._reach, point[1] // self._reach
        near = (each for a in (-1, 0, 1) for b in (-1, 0, 1) for each in self._squares.get((x + a, y + b), ()))
        return {number for other, number in near if math.dist(point, other) < self._reach}
