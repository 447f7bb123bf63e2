"""The graph component, with fixed positions and its traps closed."""

import html
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from medprobe.checks.base import State
from medprobe.display import style
from medprobe.report.graph.scene import (
    HEIGHT,
    PADDING,
    WIDTH,
    Label,
    Point,
    Route,
    place_labels,
    route_links,
)
from pages.widgets.shared.shell import is_dark

# With larger labels than this there is no need to zoom, and the wheel should scroll the page.
_ZOOM_BELOW_FONT = 18
_FACE = "Arial, Helvetica, 'Liberation Sans', sans-serif"
_BOLD_FROM_WIDTH = 2.2
_FONT_OF_TRUE_WIDTHS = 18
# The component fits the picture once, when its frame is made. It fits these, and everything else lies between them.
# A node that has no size is left out of the fit.
_UNSEEN = {"shape": "dot", "size": 1, "color": style.TRANSPARENT}
_CORNERS = [{"id": f"corner{side}", "x": side * WIDTH / 2, "y": side * HEIGHT / 2} | _UNSEEN for side in (-1, 1)]

Selection = str | tuple[str, str]
"""A node's name, or an edge's two."""


@dataclass(frozen=True, slots=True)
class DrawnNode:
    name: str
    position: Point
    dashed: bool = False
    root: bool = False
    # A hidden node keeps its room.
    hidden: bool = False


@dataclass(frozen=True, slots=True)
class DrawnEdge:
    cause: str
    effect: str
    style: State
    # The component reports no click on an edge, so its mark takes the click. None for no mark.
    mark: str | None = ""
    faint: bool = False


def draw_graph(
    nodes: Sequence[DrawnNode],
    edges: Sequence[DrawnEdge],
    *,
    key: str,
    selected: Selection | None = None,
    on_select: Callable[[Selection], None],
    room: Collection[Point] = (),
) -> None:
    """Earlier edges are surer of a mark. `room` holds the positions that later nodes may take."""
    # The public `agraph` takes no key, so every change would reload the frame and lose the user's zoom.
    from streamlit_agraph import _agraph

    # The component reports only a changed id, so ids change whenever the selection changed by other means.
    epoch, last = st.session_state.get(f"{key}.selection", (0, None))
    epoch += selected != last
    st.session_state[f"{key}.selection"] = epoch, selected

    font, labels = place_labels([node.name for node in nodes], [node.position for node in nodes], room)
    numbers = {node.name: number for number, node in enumerate(nodes)}
    links = tuple((numbers[edge.cause], numbers[edge.effect]) for edge in edges)
    targets: dict[str, Selection] = {}
    drawn_nodes, drawn_edges = list(_CORNERS), []
    for number, (node, label) in enumerate(zip(nodes, labels, strict=True)):
        if not node.hidden:
            targets[name := f"n{epoch}-{number}"] = node.name
            drawn_nodes.append({"id": name, **_node(node, label, font, selected=node.name == selected)})
    for edge, (start, end), route in zip(edges, links, route_links(tuple(labels), links, font), strict=True):
        name, is_selected = f"e{epoch}-{start}-{end}", (edge.cause, edge.effect) == selected
        joins = {"id": name, "from": f"n{epoch}-{start}", "to": f"n{epoch}-{end}"}
        drawn_edges.append(joins | _edge(edge, route, font, selected=is_selected))
        if route.mark and edge.mark is not None:
            targets[name] = edge.cause, edge.effect
            drawn_nodes.append({"id": name, **_mark(edge, route.mark, font, selected=is_selected)})

    def clicked() -> None:
        if (target := targets.get(st.session_state[key])) is not None:
            st.session_state[f"{key}.selection"] = epoch, target
            on_select(target)

    zoom = font < _ZOOM_BELOW_FONT
    config = {
        "width": "100%",
        # The frame's own height, which style.css takes from the window's.
        "height": "calc(100vh - 0px)",
        "autoResize": True,
        "physics": {"enabled": False},
        "layout": {"improvedLayout": False},
        "nodes": {"chosen": False},
        "edges": {"chosen": False, "arrowStrikethrough": False},
        "interaction": {"zoomView": zoom, "dragView": zoom, "dragNodes": False, "selectConnectedEdges": False},
    }
    data = json.dumps({"nodes": drawn_nodes, "edges": drawn_edges[::-1]})
    with st.container(key="canvas"):
        _agraph(data=data, config=json.dumps(config), key=key, on_change=clicked)


def _at(point: Point) -> dict[str, int]:
    """Whole numbers, since the component would read 6e-15 as 6."""
    return {"x": round(point[0]), "y": round(point[1])}


def _ink_and_paper() -> tuple[str, str]:
    return ("#FAFAFA", "#262A33") if is_dark() else (style.INK, "#F4F6F9")


def _node(node: DrawnNode, label: Label, font: float, *, selected: bool) -> dict[str, Any]:
    """There is no title, which the component would read as HTML. Labels are drawn on a canvas."""
    ink, paper = _ink_and_paper()
    text, fill = (paper, ink) if node.root else (ink, paper)
    return {
        "label": "\n".join(label.lines),
        **_at(label.centre),
        "shape": "box",
        "margin": PADDING * font,
        "borderWidth": 4 if selected else 1.2,
        "color": {"background": fill, "border": style.SKY if selected else style.GREY},
        "font": {"size": label.font, "color": text, "face": _FACE},
        "shapeProperties": {"borderDashes": [5, 4] if node.dashed else False},
    }


def _edge(edge: DrawnEdge, route: Route, font: float, *, selected: bool) -> dict[str, Any]:
    scale, faint = font / _FONT_OF_TRUE_WIDTHS, 0.6 if is_dark() else 0.35
    return {
        "width": (edge.style.width + 2 * selected) * scale,
        "dashes": [length * scale for length in edge.style.dashes] or False,
        "color": {"color": edge.style.colour, "opacity": faint if edge.faint else 1, "inherit": False},
        "arrows": {"to": {"enabled": True, "scaleFactor": 0.75 * scale}},
        "smooth": {
            "enabled": bool(route.bend),
            "type": "curvedCW" if route.bend > 0 else "curvedCCW",
            "roundness": abs(route.bend),
        },
    }


def _mark(edge: DrawnEdge, centre: Point, font: float, *, selected: bool) -> dict[str, Any]:
    ink, paper = _ink_and_paper()
    colour, bold = edge.style.colour, edge.style.width >= _BOLD_FROM_WIDTH
    size = font * (1 if bold and edge.mark else 0.75)
    return {
        "label": edge.mark or " ",
        **_at(centre),
        "shape": "circle",
        "margin": size * 0.25,
        "widthConstraint": size,
        "borderWidth": 4 if selected else 1.5,
        "color": {"background": colour if bold else paper, "border": ink if selected else colour},
        "font": {"size": size, "color": style.ink_on(colour) if bold else ink, "face": _FACE},
    }


def legend(edges: Sequence[DrawnEdge], order: Collection[State], notes: Sequence[str] = ()) -> None:
    """The styles of `order` that these edges have, and then the notes."""
    marks = {edge.style: edge.mark for edge in edges}
    items = [f"{_sample(each, marks[each])} {html.escape(each.label)}" for each in order if each in marks]
    spans = "".join(f"<span>{item}</span>" for item in [*items, *(f"<small>{html.escape(n)}</small>" for n in notes)])
    st.html(f'<div class="legend">{spans}</div>')


def _sample(edge: State, mark: str | None) -> str:
    pattern = "solid" if not edge.dashes else "dotted" if edge.dashes[0] < 4 else "dashed"
    line = f'<i style="border-top:{max(1, round(edge.width))}px {pattern} {edge.colour}"></i>'
    fill = f"background:{edge.colour};color:{style.ink_on(edge.colour)}" if edge.width >= _BOLD_FROM_WIDTH else ""
    return f'{line}<b style="border-color:{edge.colour};{fill}">{html.escape(mark)}</b>' if mark else line
