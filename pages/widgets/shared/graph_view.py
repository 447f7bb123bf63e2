"""The graph component, with fixed positions and its traps closed. Its colours suit both themes."""

import html
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import streamlit as st

from medprobe.checks.base import State
from medprobe.display import style
from medprobe.report.graph.diagram import PLATES, DrawnEdge, DrawnNode, Selection, lay_out
from medprobe.report.graph.routes import HEAD, MARK_RADIUS, Box, Point, Route
from medprobe.report.graph.scene import HEIGHT, WIDTH

# With larger labels than this there is no need to zoom, and the wheel should scroll the page.
_ZOOM_BELOW_FONT = 15
_FACE = "Arial, Helvetica, 'Liberation Sans', sans-serif"
_BOLD_FROM_WIDTH = 2.2
_FONT_OF_TRUE_WIDTHS = 20
_FAINT = 0.4
# The component fits the picture once, when its frame is made. It fits these, and everything else lies between them.
# A node that has no size is left out of the fit.
_UNSEEN = {"shape": "dot", "size": 0.01, "borderWidth": 0, "color": style.TRANSPARENT}
_CORNERS = [{"id": f"corner{side}", "x": side * WIDTH / 2, "y": side * HEIGHT / 2} | _UNSEEN for side in (-1, 1)]
# The component cannot steer an edge, so each piece of an arrow is an edge between two unseen nodes.
_CURVES: dict[str, dict[str, Any]] = {
    "line": {"enabled": False},
    "across": {"enabled": True, "type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.5},
    "out": {"enabled": True, "type": "horizontal", "roundness": 1},
    "back": {"enabled": True, "type": "vertical", "roundness": 1},
}


def draw_graph(
    nodes: Sequence[DrawnNode],
    edges: Sequence[DrawnEdge],
    *,
    key: str,
    selected: Selection | None = None,
    on_select: Callable[[Selection], None],
) -> None:
    """The component reports no click on an edge, so its mark takes the click."""
    # The public `agraph` takes no key, so every change would reload the frame and lose the user's zoom.
    from streamlit_agraph import _agraph

    # The component reports only a changed id, so ids change whenever the selection changed by other means.
    epoch, last = st.session_state.get(f"{key}.selection", (0, None))
    epoch += selected != last
    st.session_state[f"{key}.selection"] = epoch, selected

    diagram, targets = lay_out(nodes, edges), dict[str, Selection]()
    font, drawn_nodes, drawn_edges = diagram.font, list(_CORNERS), list[dict[str, Any]]()
    for number, (node, box) in enumerate(diagram.boxes):
        targets[name := f"n{epoch}-{number}"] = node.name
        drawn_nodes.append({"id": name, **_node(node, box, font, selected=selected in (node.name, *node.also))})
    for number, (edge, route) in enumerate(diagram.arrows):
        is_selected = (edge.cause, edge.effect) == selected
        points = [*(piece.start for piece in route.pieces), *(piece.end for piece in route.pieces[-1:])]
        drawn_nodes += [{"id": f"p{number}-{place}", **_at(point), **_UNSEEN} for place, point in enumerate(points)]
        drawn_edges += _pieces(number, edge, route, font, selected=is_selected)
        if route.mark and edge.mark is not None:
            targets[name := f"e{epoch}-{number}"] = edge.cause, edge.effect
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
    # Marks come last, and so lie on top.
    drawn_nodes.sort(key=lambda each: "ends" in each)
    data = json.dumps({"nodes": drawn_nodes, "edges": drawn_edges[::-1]})
    with st.container(key="canvas"):
        _agraph(data=data, config=json.dumps(config), key=key, on_change=clicked)


def _at(point: Point) -> dict[str, int]:
    """Whole numbers, since the component would read 6e-15 as 6."""
    return {"x": round(point[0]), "y": round(point[1])}


def _node(node: DrawnNode, box: Box, font: float, *, selected: bool) -> dict[str, Any]:
    """There is no title, which the component would read as HTML. Labels are drawn on a canvas."""
    fill, ink, border = PLATES[node.plate]
    return {
        "name": node.name,
        "label": "\n".join(box.lines),
        **_at(box.centre),
        "shape": "box",
        "margin": 1,
        "widthConstraint": {"minimum": 2 * box.reach[0] - 2},
        "heightConstraint": {"minimum": 2 * box.reach[1] - 2},
        "borderWidth": 5 if selected else 2 if node.dashed else 1.3,
        "color": {"background": fill, "border": style.SKY if selected else border},
        "font": {"size": font, "color": ink, "face": _FACE},
        "shapeProperties": {"borderDashes": [6, 5] if node.dashed else False},
    }


def _pieces(number: int, edge: DrawnEdge, route: Route, font: float, *, selected: bool) -> Iterator[dict[str, Any]]:
    scale = font / _FONT_OF_TRUE_WIDTHS
    width = (edge.style.width + 2 * selected) * scale
    for place, piece in enumerate(route.pieces):
        is_head = place == len(route.pieces) - 1
        yield {
            "id": f"{piece.kind}{number}-{place}{'>' * is_head}",
            "from": f"p{number}-{place}",
            "to": f"p{number}-{place + 1}",
            "width": min(width, 2 * scale) if is_head else width,
            "dashes": not is_head and ([length * scale for length in edge.style.dashes] or False),
            "color": {"color": edge.style.colour, "opacity": _FAINT if edge.faint else 1, "inherit": False},
            # The component makes a head 15 long for each unit of scale, and 3 more for each of width.
            "arrows": {"to": {"enabled": is_head, "scaleFactor": (HEAD * font - 4 * scale) / 15}},
            "smooth": _CURVES[piece.kind],
        }


def _mark(edge: DrawnEdge, centre: Point, font: float, *, selected: bool) -> dict[str, Any]:
    paper, ink, _ = PLATES["model"]
    colour, bold = edge.style.colour, edge.style.width >= _BOLD_FROM_WIDTH
    radius = MARK_RADIUS * font * (1 if bold and edge.mark else 0.85)
    return {
        "ends": (edge.cause, edge.effect),
        "label": edge.mark or " ",
        **_at(centre),
        "shape": "circle",
        "margin": radius * 0.3,
        "widthConstraint": radius * 1.4,
        "borderWidth": 5 if selected else 1.5,
        "color": {"background": colour if bold else paper, "border": style.SKY if selected else colour},
        "font": {"size": radius * 1.4, "color": style.ink_on(colour) if bold else ink, "face": _FACE},
    }


def legend(edges: Sequence[DrawnEdge], order: Iterable[State], notes: Sequence[str] = ()) -> None:
    """The styles of `order` that these edges have, and then the notes."""
    marks = {edge.style: edge.mark for edge in edges if not edge.hidden}
    styles = (each for each in dict.fromkeys(order) if each in marks)
    items = [f"{_sample(each, marks[each])} {html.escape(each.label)}" for each in styles]
    spans = "".join(f"<span>{item}</span>" for item in [*items, *(f"<small>{html.escape(n)}</small>" for n in notes)])
    st.html(f'<div class="legend">{spans}</div>')


def _sample(edge: State, mark: str | None) -> str:
    pattern = "solid" if not edge.dashes else "dotted" if edge.dashes[0] < 4 else "dashed"
    line = f'<i style="border-top:{max(2, round(edge.width))}px {pattern} {edge.colour}"></i>'
    fill = f"background:{edge.colour};color:{style.ink_on(edge.colour)}" if edge.width >= _BOLD_FROM_WIDTH else ""
    return f'{line}<b style="border-color:{edge.colour};{fill}">{html.escape(mark)}</b>' if mark else line
