"""A causal graph as a Plotly figure: causes on the left, effects on the right, and every name clear of the others."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from medprobe.display import style
from medprobe.report.graph.merging import ROOT, MergedGraph

Edge = tuple[str, str]
Point = tuple[float, float]

_CURVE_POINTS = 12
_LABEL_WIDTH = 24


@dataclass(frozen=True, slots=True)
class Stroke:
    """Edges drawn alike. `name` goes into the legend, unless it is empty."""

    name: str
    edges: Sequence[Edge]
    colour: str
    width: float = 1.5
    dash: str = "solid"
    opacity: float = 0.9


def positions(graph: MergedGraph) -> dict[str, Point]:
    """Columns by distance from the root, on the side of the neighbour of the root that each node hangs from."""
    columns: dict[int, list[str]] = defaultdict(list)
    column_of = {ROOT: 0}
    for edges in (graph.skeleton, set(graph.edges)):
        neighbours: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for cause, effect in sorted(edges):
            neighbours[effect].append((cause, -1))
            neighbours[cause].append((effect, 1))
        frontier = list(column_of)
        for node in frontier:
            for other, side in sorted(neighbours[node], key=lambda found: found[1]):
                if other not in column_of:
                    here = column_of[node]
                    column_of[other] = max(-3, min(3, here + (side if here == 0 else 1 if here > 0 else -1)))
                    frontier.append(other)
    for node in [*column_of, *(node for node in graph.names if node not in column_of)]:
        columns[column_of.get(node, -2 if len(columns[-2]) < len(columns[2]) else 2)].append(node)
    placed = {}
    for column, nodes in columns.items():
        for place, node in enumerate(nodes):
            y = 1 - (2 * place + 1) / len(nodes)
            # Bowed, so that an edge within a column does not run over the nodes between its ends.
            placed[node] = (column * (1 - 0.16 * y * y), y)
    return placed


def draw(graph: MergedGraph, strokes: Sequence[Stroke], *, narrow: bool = False) -> go.Figure:
    """The graph's nodes with the given edges. `narrow` suits half a page."""
    placed = positions(graph)
    widest = max(abs(x) for x, _ in placed.values()) or 1
    outermost = max(round(abs(x) + 0.2) for x, _ in placed.values())
    outer = {node for node, (x, _) in placed.items() if node != ROOT and round(abs(x) + 0.2) == outermost}
    sides = [[node for node in outer if (placed[node][0] < 0) == left] for left in (True, False)]
    inner = [[node for node, (x, _) in placed.items() if node not in outer and x * side > 0] for side in (-1, 1)]
    width = 18 if narrow else _LABEL_WIDTH
    height = max(400 if narrow else 470, 38 * max(map(len, sides)), 62 * max(map(len, inner)))
    nodes = go.Scatter(
        x=[x for x, _ in placed.values()],
        y=[y for _, y in placed.values()],
        mode="markers",
        marker={"size": [18 if node == ROOT else 9 for node in placed], "color": style.GREY},
        hovertext=["<br>".join(style.wrap(name, 60) for name in graph.names[node]) for node in placed],
        hovertemplate="%{hovertext}<extra></extra>",
        cliponaxis=False,
        showlegend=False,
    )
    hidden = {"visible": False}
    xs = [x for x, _ in placed.values()]
    margin = (6 if narrow else 7) * width + 10
    layout = style.base_layout(
        height=height + 60,
        margin={"l": margin, "r": margin, "t": 50, "b": 10},
        legend={"xref": "container", "yref": "container", "y": 1, "yanchor": "top"},
        xaxis=hidden | {"range": [min(xs) - widest * 0.03, max(xs) + widest * 0.03]},
        yaxis=hidden | {"range": [-1.05, 1.05]},
        annotations=[_label(graph, node, point, node in outer, width) for node, point in placed.items()],
        showlegend=any(stroke.name for stroke in strokes),
        dragmode="pan",
    )
    lines = [trace for stroke in strokes if stroke.edges for trace in _lines(stroke, placed, widest)]
    return go.Figure([*lines, nodes], layout)


def _label(graph: MergedGraph, node: str, point: Point, outer: bool, width: int) -> dict[str, Any]:
    lines = textwrap.wrap(graph.label(node), width, max_lines=2 if outer else 3, placeholder="…")
    text = "<br>".join(map(style.escape, lines))
    label = {"x": point[0], "y": point[1], "showarrow": False, "font": {"size": 11 if width < _LABEL_WIDTH else 13}}
    if outer:
        anchor, shift = ("right", -7) if point[0] < 0 else ("left", 7)
        return label | {"text": text, "xanchor": anchor, "align": anchor, "xshift": shift}
    # Edges pass behind the inner names, so these get a plate that reads in either theme.
    plate = {"bgcolor": "rgba(238, 241, 245, 0.92)", "bordercolor": style.GREY, "borderpad": 2, "yanchor": "bottom"}
    font = {"size": 11 if width < _LABEL_WIDTH else 13, "color": style.INK}
    return label | plate | {"text": f"<b>{text}</b>" if node == ROOT else text, "yshift": 9, "font": font}


def _curve(start: Point, end: Point, widest: float) -> list[Point]:
    """Bent to one side, so that the two arrows of a two-way link stay apart; within a column, bent inwards."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    if abs(dx) < 0.5:
        x -= (1 if x > 0 else -1) * widest * (0.1 + abs(dy) * 0.15) * (1.5 if dy > 0 else 1)
    else:
        y += 0.06 * dx
    steps = [step / _CURVE_POINTS for step in range(_CURVE_POINTS + 1)]
    return [
        (
            round((1 - t) ** 2 * start[0] + 2 * t * (1 - t) * x + t * t * end[0], 3),
            round((1 - t) ** 2 * start[1] + 2 * t * (1 - t) * y + t * t * end[1], 3),
        )
        for t in steps
    ]


def _lines(stroke: Stroke, placed: dict[str, Point], widest: float) -> list[go.Scatter]:
    curves = [_curve(placed[cause], placed[effect], widest) for cause, effect in stroke.edges]
    shared = {"opacity": stroke.opacity, "hoverinfo": "skip", "legendgroup": style.escape(stroke.name)}
    line = go.Scatter(
        **_joined(curves),
        mode="lines",
        line={"color": stroke.colour, "width": stroke.width, "dash": stroke.dash},
        name=style.escape(stroke.name),
        showlegend=bool(stroke.name),
        **shared,
    )
    # The head sits short of the end, where the arrows into one node are still apart.
    heads = go.Scatter(
        **_joined([curve[-4:-2] for curve in curves]),
        mode="markers",
        marker={
            "symbol": "arrow",
            "angleref": "previous",
            "color": stroke.colour,
            "size": [0, 10 + stroke.width, 0] * len(curves),
            "opacity": 1,
            "line": {"width": 0},
        },
        showlegend=False,
        **shared,
    )
    return [line, heads]


def _joined(curves: Sequence[Sequence[Point]]) -> dict[str, list[float | None]]:
    points = [point for curve in curves for point in (*curve, (None, None))]
    return {"x": [x for x, _ in points], "y": [y for _, y in points]}
