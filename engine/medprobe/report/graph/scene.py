"""A layered graph on a canvas of one size, so that its frame never changes: the largest font at which every name is
whole, and a place for each box."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, count, pairwise
from statistics import fmean

from medprobe.report.graph.labels import breadth, wrapped
from medprobe.report.graph.layout import Layers, Link, columns_of, layers_of
from medprobe.report.graph.routes import Box, Grid, Route, route_links

WIDTH, HEIGHT = 1200, 600
_MARGIN = 8
# Above the ample size, room goes to the arrows first.
_LARGEST_FONT, _AMPLE_FONT = 26.0, 21.5

# All in font sizes: around a name, between boxes, between columns, for a lane, and for each arrow at a box's side.
PADDING = 0.3
_LEAST_APART, _MOST_APART = 0.45, 2.8
# The columns move apart until every arrow has room for its mark.
_LEAST_GAPS, _MOST_GAP, _MOST_WORTH_WIDENING = (3.7, 4.6, 5.5, 6.5), 11.0, 60
_LANE, _PORT, _TALLEST_FOR_PORTS = 0.5, 0.7, 6.0
_LINE_LENGTHS = (6.0, 7.0, 8.5, 10.5, 13.0, 17.0)
_MOST_LINES = 4
# A computer without Arial falls back on a wider font.
_WIDER_FONTS = 1.08

Name = tuple[str, ...]
"""The wordings in one box, each of which starts a line."""


@dataclass(frozen=True, slots=True)
class Scene:
    font: float
    boxes: list[Box]
    # Of the links, and then of the loose ones.
    routes: list[Route]


@dataclass(frozen=True, slots=True)
class _Column:
    """At one length of line. Sizes are in font sizes."""

    lines: dict[int, tuple[str, ...]]
    heights: list[float]
    width: float

    def fits(self, height: float) -> bool:
        return sum(self.heights) + _LEAST_APART * (len(self.heights) - 1) <= height


@lru_cache(maxsize=32)
def arrange(
    names: tuple[Name, ...], links: tuple[Link, ...], loose: tuple[Link, ...] = (), given: tuple[int, ...] = ()
) -> Scene:
    """`links` shape the picture, and `loose` ones find their way between its boxes. `given` fixes the columns."""
    if not names:
        return Scene(_LARGEST_FONT, [], [])
    layers = layers_of(given or columns_of(len(names), links), links)
    is_roomy = _fitted(names, layers, _LEAST_GAPS[1])[0] >= _AMPLE_FONT
    for least_gap in _LEAST_GAPS[is_roomy:]:
        scene = _placed(names, layers, loose, least_gap)
        if len(links) > _MOST_WORTH_WIDENING or all(route.mark for route in scene.routes[: len(links)]):
            break
    return scene


def _placed(names: Sequence[Name], layers: Layers, loose: Sequence[Link], least_gap: float) -> Scene:
    font, columns = _fitted(names, layers, least_gap)
    spare = (WIDTH - 2 * _MARGIN) / font - sum(column.width for column in columns)
    outer = _outer_loops(layers)
    gap = min(_MOST_GAP, spare / max(1, len(columns) - 1 + outer))
    lefts = list(accumulate((column.width + gap for column in columns), initial=0.0))
    heights = _heights(layers, columns, (HEIGHT - 2 * _MARGIN) / font)
    boxes = {}
    for slots, column, left in zip(layers.columns, columns, lefts, strict=False):
        x = left + column.width / 2 - (lefts[-1] - gap) / 2
        for slot, height in zip(slots, column.heights, strict=True):
            reach = column.width * font / 2, height * font / 2
            boxes[slot] = Box((x * font, heights[slot] * font), reach, column.lines.get(slot, ()))
    routes = route_links(Grid(layers.columns, boxes, gap * font, font), layers.chains, loose)
    return Scene(font, [boxes[node] for node in range(len(names))], routes)


def _outer_loops(layers: Layers) -> int:
    """A link within a column bends inward, so only a lone column needs room outside it."""
    return 2 * (len(layers.columns) == 1)


def _fitted(names: Sequence[Name], layers: Layers, least_gap: float) -> tuple[float, list[_Column]]:
    """The largest font at which all fits, and at that font the longest lines."""
    choices = [[_column(names, layers, slots, length) for length in _LINE_LENGTHS] for slots in layers.columns]
    gaps = least_gap * (len(choices) - 1 + _outer_loops(layers))
    for step in count():
        font = _LARGEST_FONT * 0.97**step
        fitting = [[each for each in own if each.fits((HEIGHT - 2 * _MARGIN) / font)] for own in choices]
        for narrower in range(len(_LINE_LENGTHS)) if all(fitting) else ():
            columns = [_not_too_narrow(own[-1 - narrower :]) for own in fitting]
            if sum(column.width for column in columns) + gaps <= (WIDTH - 2 * _MARGIN) / font:
                return font, columns
    raise AssertionError("Some font is small enough.")


def _not_too_narrow(choices: Sequence[_Column]) -> _Column:
    most = max(_MOST_LINES, max(map(len, choices[-1].lines.values())) + 1)
    return next(each for each in choices if max(map(len, each.lines.values())) <= most)


def _column(names: Sequence[Name], layers: Layers, slots: list[int], length: float) -> _Column:
    lines = {
        slot: tuple(line for wording in names[slot] for line in wrapped(wording, length))
        for slot in slots
        if slot < len(names)
    }
    place = {slot: number for number, column in enumerate(layers.columns) for slot in column}

    def height(slot: int) -> float:
        ports = max(Counter(place[other] for other in layers.neighbours[slot]).values(), default=0)
        return max(len(lines[slot]) + 2 * PADDING, min(_TALLEST_FOR_PORTS, ports * _PORT))

    width = max(breadth(line) for own in lines.values() for line in own) * _WIDER_FONTS + 2 * PADDING
    return _Column(lines, [height(slot) if slot in lines else _LANE for slot in slots], width)


def _heights(layers: Layers, columns: Sequence[_Column], room: float) -> dict[int, float]:
    """The middle of each slot: as level with its neighbours as the others in its column allow."""
    middle = dict.fromkeys((slot for slots in layers.columns for slot in slots), 0.0)
    for slots, column in list(zip(layers.columns, columns, strict=True)) * 12:
        apart = min(_MOST_APART, (room - sum(column.heights)) / max(1, len(slots) - 1))
        steps = [(upper + lower) / 2 + apart for upper, lower in pairwise(column.heights)]
        offsets = list(accumulate(steps, initial=0.0))
        wanted = [fmean([middle[other] for other in layers.neighbours[slot]] or [0]) for slot in slots]
        tops = _ascending([want - offset for want, offset in zip(wanted, offsets, strict=True)])
        least, most = (column.heights[0] - room) / 2, (room - column.heights[-1]) / 2 - offsets[-1]
        middle |= {slot: min(max(top, least), most) + at for slot, top, at in zip(slots, tops, offsets, strict=True)}
    edges = [
        middle[slot] + side * height / 2
        for slots, column in zip(layers.columns, columns, strict=True)
        for slot, height in zip(slots, column.heights, strict=True)
        for side in (-1, 1)
    ]
    return {slot: y - (min(edges) + max(edges)) / 2 for slot, y in middle.items()}


def _ascending(values: Sequence[float]) -> list[float]:
    """The nearest sequence that never falls. SciPy has this too, but would slow the first screen."""
    pools: list[list[float]] = []
    for value in values:
        pools.append([value])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return [fmean(pool) for pool in pools for _ in pool]
