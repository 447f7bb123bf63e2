"""A graph on a canvas of one size, so that its frame never changes: labels that fit, arrows that avoid them, and a
free spot on each arrow for its mark."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 1200, 600
# In font sizes.
PADDING, MARK_RADIUS = 0.26, 0.85
# Further arrows are drawn, but neither steered nor marked.
MOST_MARKS = 120

_LARGEST_FONT, _SMALLEST_ON_TWO_LINES = 26.0, 17
_WIDEST_ROW, _WIDEST_COLUMN = 170, 400
_SHARE_OF_COLUMN = 0.82
_SHRUNK = 0.8
# The drawing library's curves repeat every 4, further out, which gets an arrow around two labels that nearly touch.
_BENDS = np.array([0, *(side * bend for bend in (0.16, 0.3, 0.45, 0.65, 4.9, 8.9) for side in (1, -1))])
_ALONG = np.linspace(0.04, 0.96, 24)

Point = tuple[float, float]
Link = tuple[int, int]
Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Label:
    centre: Point
    lines: tuple[str, ...]
    font: float
    # Half its width and half its height.
    reach: Point


@dataclass(frozen=True, slots=True)
class Route:
    # vis-network's roundness: clockwise above 0, and straight at 0.
    bend: float
    mark: Point | None = None


@dataclass(frozen=True, slots=True)
class _Curve:
    bend: float
    points: Array
    # Those of them that have room for a mark.
    free: Array


def place_labels(names: Sequence[str], places: Sequence[Point], room: Collection[Point]) -> tuple[float, list[Label]]:
    """The font size, and a label for each name. `room` holds places that may be filled later."""
    points = {*places, *room} or {(0, 0)}
    columns: dict[float, list[float]] = defaultdict(list)
    for x, y in points:
        columns[x].append(y)
    width, scale_x, middle_x = _axis(list(columns), [columns], WIDTH, _WIDEST_COLUMN)
    height, scale_y, middle_y = _axis([y for _, y in points], columns.values(), HEIGHT, _WIDEST_ROW)
    lines = 2 if height / _depth(2) >= _SMALLEST_ON_TWO_LINES or width / height < 5 else 1
    font = min(_LARGEST_FONT, height / _depth(lines), width / (11 if lines == 2 else 14))
    labels = []
    for name, (x, y) in zip(names, places, strict=True):
        words, padding = name[:200].split() or [""], PADDING * font
        breadth = _SHARE_OF_COLUMN * width - 2 * padding
        # A long word is written smaller rather than broken.
        size = max(_SHRUNK * font, min(font, breadth / (max(map(_breadth, words)) + 0.01)))
        text = _wrapped(" ".join(words), breadth / size, lines)
        reach = size * max(map(_breadth, text)) / 2 + padding, size * len(text) / 2 + padding
        labels.append(Label(((x - middle_x) * scale_x, (y - middle_y) * scale_y), text, size, reach))
    return font, labels


def _axis(
    values: Sequence[float], lines: Iterable[Iterable[float]], size: int, most: int
) -> tuple[float, float, float]:
    """The room between the closest neighbours in any of `lines`, the scale that gives it, and the middle value."""
    span = max(values) - min(values)
    gap = min((b - a for line in lines for a, b in pairwise(sorted(line))), default=span or 1)
    pitch = min(most, size / (span / gap + 1))
    return pitch, pitch / gap, min(values) + span / 2


def _depth(lines: int) -> float:
    return lines + 2 * PADDING + 0.25


def _breadth(text: str) -> float:
    """In font sizes, and no less than Arial takes."""
    return sum(
        0.34 if c in " fijlrt.,'-()" else 1.02 if c in "mwMW@%" or ord(c) > 0x24F else 0.78 if c.isupper() else 0.57
        for c in text
    )


def _wrapped(name: str, breadth: float, lines: int) -> tuple[str, ...]:
    """A word is broken only if it is wider than a line. What finds no room gives way to an ellipsis."""
    text: list[str] = []
    rest = name
    while _breadth(rest) > breadth:
        last = len(text) == lines - 1
        room = breadth - last * _breadth("…")
        fitting = max(1, bisect(range(1, len(rest) + 1), room, key=lambda count: _breadth(rest[:count])))
        if last:
            return (*text, rest[:fitting].rstrip() + "…")
        end = space if (space := max(rest.rfind(" ", 0, fitting + 1), rest.rfind("-", 0, fitting) + 1)) > 0 else fitting
        text.append(rest[:end])
        rest = rest[end:].lstrip()
    return (*text, rest)


@lru_cache(maxsize=32)
def route_links(labels: tuple[Label, ...], links: tuple[Link, ...], font: float) -> list[Route]:
    """A route for each link between two labels. Earlier links have the first pick of the spots for marks."""
    centres, reaches = np.array([each.centre for each in labels]), np.array([each.reach for each in labels])
    marked, radius = links[:MOST_MARKS], MARK_RADIUS * font
    choices = [_choices(link, centres, reaches, font, bent=link[::-1] in marked) for link in marked]
    likeliest = np.array([each[0].points for each in choices])
    routes, marks = [], np.empty((0, 2))
    for number, curves in enumerate(choices):
        route = Route(curves[0].bend)
        for curve in curves:
            if len(spots := curve.free[(_distances(curve.free, marks) > 2 * radius).all(axis=1)]):
                # Where no other arrow passes, and then towards the middle.
                passing = _distances(spots, np.delete(likeliest, number, axis=0).reshape(-1, 2)) < 1.3 * radius
                x, y = spots[np.argmin(passing.sum(axis=1) + _distances(spots, spots).mean(axis=1) / WIDTH)]
                route, marks = Route(curve.bend, (float(x), float(y))), np.vstack([marks, (x, y)])
                break
        routes.append(route)
    return routes + [Route(float(_BENDS[1]))] * (len(links) - len(routes))


def _choices(link: Link, centres: Array, reaches: Array, font: float, *, bent: bool) -> list[_Curve]:
    """The ways to draw a link, the best first. Two arrows between the same labels are `bent`, and so stay apart."""
    start, end = link
    curves, radius = _curves(centres[start], centres[end], reaches[end] + font), MARK_RADIUS * font
    # By bend, point and label: how far the point is from the label.
    apart = np.linalg.norm(np.maximum(np.abs(curves[:, :, None] - centres) - reaches, 0), axis=3)
    inside = (np.abs(curves) < (WIDTH / 2 - radius, HEIGHT / 2 - radius)).all(axis=2)
    # The arrow's head needs room too.
    free = inside & (apart.min(axis=2) > radius) & (apart[:, :, end] > 1.8 * radius)
    crossed = (np.delete(apart, link, axis=2) < font / 4).any(axis=2)
    cost = crossed.sum(axis=1) + 3 * (~inside).sum(axis=1) + np.abs(_BENDS)
    order = [best for best in np.argsort(cost, kind="stable") if _BENDS[best] > 0 or not bent]
    return [_Curve(float(_BENDS[best]), curves[best], curves[best][free[best]]) for best in order]


def _curves(start: Array, end: Array, head: Array) -> Array:
    """By bend, points along the curve that vis-network draws. It stops at the arrow's head, `head` from the end."""
    angle = math.atan2(start[1] - end[1], end[0] - start[0]) + (_BENDS + 1) / 2 * math.pi
    away = (np.abs(_BENDS) + 1) / 2 * math.dist(start, end)
    via = start + away[:, None] * np.stack([np.sin(angle), np.cos(angle)], axis=1)
    whole = _bezier(start, via, np.broadcast_to(end, via.shape), np.linspace(0, 1, 80))
    outside = (np.abs(whole - end) > head).any(axis=2).sum(axis=1)
    return _bezier(start, via, whole[np.arange(len(via)), np.maximum(outside - 1, 0)], _ALONG)


def _bezier(start: Array, vias: Array, ends: Array, shares: Array) -> Array:
    along = shares[:, None]
    points: Array = (1 - along) ** 2 * start + 2 * along * (1 - along) * vias[:, None] + along**2 * ends[:, None]
    return points


def _distances(points: Array, others: Array) -> Array:
    distances: Array = np.linalg.norm(points[:, None] - others, axis=2)
    return distances
