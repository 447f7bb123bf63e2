"""The graph component, with fixed positions and its traps closed."""

import html
import json
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from medprobe.checks.base import State
from medprobe.report import style
from pages.widgets.shared.shell import is_dark

_LABEL_COLUMNS = 21
# Below this many nodes everything fits, and the wheel should scroll the page.
_ZOOM_FROM_NODES = 26


@dataclass(frozen=True, slots=True)
class DrawnNode:
    name: str
    position: tuple[int, int]
    # Stands before the name, so that the state is readable without colour.
    mark: str = ""
    dashed: bool = False
    root: bool = False
    selected: bool = False


@dataclass(frozen=True, slots=True)
class DrawnEdge:
    cause: str
    effect: str
    style: State
    opacity: float = 1.0
    curved: bool = False
    selected: bool = False


def draw_graph(
    nodes: Sequence[DrawnNode],
    edges: Sequence[DrawnEdge],
    *,
    key: str,
    on_select: Callable[[str], None] | None = None,
    height: int = 520,
) -> None:
    """Draw the graph; `on_select` hears the name of a clicked node."""
    # The public `agraph` takes no key, so every change would reload the frame and lose the user's zoom.
    from streamlit_agraph import _agraph

    # The component reports only a changed id, so ids change whenever the selection changed by other means.
    selected = next((node.name for node in nodes if node.selected), None)
    epoch, last = st.session_state.get(f"{key}.selection", (0, None))
    epoch += selected != last
    st.session_state[f"{key}.selection"] = epoch, selected
    ids = {node.name: f"n{epoch}-{place}" for place, node in enumerate(nodes)}
    # The picture is fitted to its frame when the frame is created, so a new extent needs a new frame.
    xs, ys = [node.position[0] for node in nodes], [node.position[1] for node in nodes]
    frame = f"{key}.{min(xs, default=0)}.{max(xs, default=0)}.{min(ys, default=0)}.{max(ys, default=0)}.{height}"

    def clicked() -> None:
        name = next((name for name, node_id in ids.items() if node_id == st.session_state.get(frame)), None)
        if name is not None and on_select:
            st.session_state[f"{key}.selection"] = epoch, name
            on_select(name)

    drawn_edges = [_edge(edge, ids) for edge in edges if edge.cause in ids and edge.effect in ids]
    data = {"nodes": [_node(node, ids[node.name]) for node in nodes], "edges": drawn_edges}
    config = {
        "width": "100%",
        "height": f"{height}px",
        "autoResize": True,
        "physics": {"enabled": False},
        "layout": {"improvedLayout": False},
        "interaction": {"zoomView": len(nodes) >= _ZOOM_FROM_NODES, "selectConnectedEdges": False},
    }
    _agraph(data=json.dumps(data), config=json.dumps(config), key=frame, on_change=clicked)


def _node(node: DrawnNode, node_id: str) -> dict[str, Any]:
    """Ids are opaque and there is no title, which the component would read as HTML. Labels are drawn on a canvas."""
    ink, paper = ("#FAFAFA", "#262A33") if is_dark() else ("#1A1C23", "#F4F6F9")
    colours = {
        "background": style.BLUE if node.root else paper,
        "border": style.ORANGE if node.selected else style.GREY,
    }
    lines = textwrap.wrap(node.mark + node.name, _LABEL_COLUMNS, max_lines=2, placeholder="…")
    return {
        "id": node_id,
        "label": "\n".join(lines),
        "x": node.position[0],
        "y": node.position[1],
        "shape": "box",
        "chosen": False,
        "margin": 9 if node.root else 5,
        "borderWidth": 3.5 if node.selected else 1.2,
        "color": colours | {"highlight": colours},
        "font": {"size": 18 if node.root else 15, "color": "#FFFFFF" if node.root else ink, "face": "sans-serif"},
        "shapeProperties": {"borderDashes": [4, 3] if node.dashed else False},
    }


def _edge(edge: DrawnEdge, ids: dict[str, str]) -> dict[str, Any]:
    return {
        "id": f"{ids[edge.cause]}>{ids[edge.effect]}",
        "from": ids[edge.cause],
        "to": ids[edge.effect],
        "chosen": False,
        "width": edge.style.width + 2.5 * edge.selected,
        "dashes": list(edge.style.dashes) or False,
        "color": {"color": edge.style.colour, "opacity": edge.opacity, "inherit": False},
        "arrows": {"to": {"enabled": True, "scaleFactor": 0.65}},
        "arrowStrikethrough": False,
        "smooth": {"enabled": edge.curved, "type": "curvedCW", "roundness": 0.2},
    }


def legend(styles: Sequence[State], notes: Sequence[str] = ()) -> None:
    """One line for each edge style, then notes on the nodes."""
    items = [f"{_line_sample(each)} {html.escape(each.label)}" for each in styles] + list(map(html.escape, notes))
    spans = "".join(f'<span style="white-space:nowrap">{item}</span>' for item in items)
    st.html(f'<div style="display:flex;flex-wrap:wrap;gap:0.1rem 1.1rem;font-size:0.85rem">{spans}</div>')


def _line_sample(edge: State) -> str:
    pattern = "solid" if not edge.dashes else "dotted" if edge.dashes[0] < 4 else "dashed"
    border = f"{max(1, round(edge.width + 0.3))}px {pattern} {edge.colour}"
    return f'<span style="display:inline-block;width:1.8rem;vertical-align:middle;border-top:{border}"></span>'
