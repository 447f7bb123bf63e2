"""A run's causal graph as a standalone SVG picture, laid out and coloured as on the Explore page."""

import base64
import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, tostring

from medprobe.checks.base import State
from medprobe.checks.registry import PATHS
from medprobe.claims import Claim
from medprobe.display import style
from medprobe.parsing.folding import fold, tidy
from medprobe.records import Node, Run
from medprobe.report import run_words, tables
from medprobe.report.graph import styles
from medprobe.report.graph.edges import choose_edges
from medprobe.report.graph.layout import COLUMN_WIDTH, positions
from medprobe.report.graph.styles import BY_ANSWER, NODE_MARKS, NODE_NOTES, Colouring, NodeState, all_colourings

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Point = tuple[float, float]

_HALF_WIDTH, _HALF_HEIGHT = 78, 18
_LABEL_COLUMNS = 21
_MARGIN = 28
_LEAST_WIDTH = 900
_LETTER = 6.9  # the mean width of a letter at 13 pixels, with room to spare
_LINE = 19
_INK, _FAINT_INK, _PLATE = "#1A1C20", "#555B66", "#F4F6F9"


def colourings(run: Run) -> list[str]:
    """The names of those that tell something about this run; empty when it is no graph."""
    if not run.nodes:
        return []
    found = [
        name
        for name, colouring in all_colourings().items()
        if (run.answers if colouring is BY_ANSWER else any(colouring.state_of(c) != "not_checked" for c in run.claims))
    ]
    # A reference that covers no edge makes a poor first picture.
    if all(claim.reference.hit is None for claim in run.claims):
        found.sort(key=lambda name: name == PATHS.name)
    return found or [next(iter(all_colourings()))]


def graph_svg(run: Run, colouring: str) -> str:
    """With its title, source, legend and whatever it leaves out, so that it can stand alone on a slide."""
    return tostring(_picture(run, colouring), encoding="unicode").replace("\ufffe", "").replace("\uffff", "")


def graph_figure(run: Run, colouring: str) -> "Figure":
    """The same picture inside a figure, which is what can be turned into a PNG."""
    from plotly.graph_objects import Figure

    size = {side: int(_picture(run, colouring).attrib[side]) for side in ("width", "height")}
    source = "data:image/svg+xml;base64," + base64.b64encode(graph_svg(run, colouring).encode()).decode()
    image = {"source": source, "xref": "paper", "yref": "paper", "x": 0, "y": 1, "sizex": 1, "sizey": 1}
    hidden = {"visible": False}
    return Figure(
        layout={**size, "images": [image], "margin": dict.fromkeys("lrtb", 0), "xaxis": hidden, "yaxis": hidden}
    )


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    named = {key.replace("_", "-"): f"{v:.1f}" if isinstance(v, float) else str(v) for key, v in attributes.items()}
    element = SubElement(parent, tag, named)
    element.text = tidy(text) if text else None
    return element


def _picture(run: Run, colouring_name: str) -> Element:
    colouring = all_colourings()[colouring_name]
    chosen, states = choose_edges(run), styles.node_states(run)
    nodes, edges = chosen.nodes, chosen.edges
    by_name = positions(nodes)
    places = {fold(node.term.text): by_name[node.term.text] for node in nodes}
    xs, ys = zip(*places.values(), strict=True)
    width = max(_LEAST_WIDTH, max(xs) - min(xs) + 2 * (_HALF_WIDTH + _MARGIN + 20))
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "13"})
    _add(svg, "title", f"{run_words.run_title(run.info.request)}: an arrow runs from cause to effect")
    _add(svg, "rect", width="100%", height="100%", fill="white")

    title = f"{run_words.run_title(run.info.request)}, by {run_words.model_title(run.info.request.model)}"
    y = _paragraph(svg, title, 34, width, size=19, ink=_INK) + 50
    shift = f"translate({(width - min(xs) - max(xs)) / 2} {y - min(ys)})"
    drawing = _add(svg, "g", transform=shift)
    looks = {ends: colouring.look(claim) for ends, claim in edges.items()}
    for (cause, effect), claim in reversed(edges.items()):
        curved = (effect, cause) in edges or abs(places[cause][0] - places[effect][0]) != COLUMN_WIDTH
        opacity = 1.0 if claim.origin != "refinement" else 0.3 if len(edges) > 40 else 0.6
        _edge(drawing, claim, places[cause], places[effect], looks[cause, effect], opacity, curved=curved)
    for node in nodes:
        _node(drawing, node, by_name[node.term.text], states[node.term.text])

    used = [look for look in colouring.states.values() if look in looks.values()]
    y = _legend(svg, used, y + max(ys) - min(ys) + 76, width)
    marks = [note for state, note in NODE_NOTES.items() if state in {states[node.term.text] for node in nodes}]
    if any(claim.origin == "refinement" for claim in edges.values()):
        marks.append("faint arrows were not listed by the model, but got a yes when it was asked")
    for note in filter(None, ["; ".join(marks), chosen.left_out, _source(run, colouring)]):
        y = _paragraph(svg, note, y, width)
    svg.attrib |= {"width": str(width), "height": str(y + 4), "viewBox": f"0 0 {width} {y + 4}", "role": "img"}
    return svg


def _source(run: Run, colouring: Colouring) -> str:
    source = colouring.source(run)
    unfinished = "" if run.info.state == "done" else "This run is not finished. "
    return f"{unfinished}Arrows are the claimed causes, not established ones. {source} {tables.NOTICE}"


def _paragraph(svg: Element, text: str, y: int, width: int, size: int = 13, ink: str = _FAINT_INK) -> int:
    for line in textwrap.wrap(text, int((width - 2 * _MARGIN) / (_LETTER * size / 13))):
        _add(svg, "text", line, x=_MARGIN, y=y, font_size=size, fill=ink)
        y += size + 6
    return y


def _stroke(look: State) -> dict[str, object]:
    dashes = " ".join(map(str, look.dashes)) or "none"
    return {"stroke": look.colour, "stroke_width": look.width, "stroke_dasharray": dashes, "fill": "none"}


def _legend(svg: Element, looks: Sequence[State], y: int, width: int) -> int:
    x = float(_MARGIN)
    for look in looks:
        length = 60 + _LETTER * len(look.label)
        if x + length > width:
            x, y = _MARGIN, y + _LINE
        _add(svg, "path", None, d=f"M{x:.0f} {y - 4}h32", **_stroke(look))
        _add(svg, "text", look.label, x=x + 38, y=y, fill=_INK)
        x += length
    return y + _LINE + 4


def _rim(centre: Point, towards: Point) -> Point:
    """Where a line from a node's centre leaves its box."""
    dx, dy = towards[0] - centre[0], towards[1] - centre[1]
    reach = 1 / max(abs(dx) / (_HALF_WIDTH + 2), abs(dy) / (_HALF_HEIGHT + 2))
    return centre[0] + dx * reach, centre[1] + dy * reach


def _route(start: Point, end: Point, *, curved: bool) -> tuple[Point, Point, Point]:
    """Start, control point and end. An edge and its reverse bend to opposite sides."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    middle = (start[0] + dx / 2, start[1] + dy / 2)
    if not dx:
        # Round the side of the column, not through the boxes in it.
        side = math.copysign(1, dy)
        x = start[0] + side * (_HALF_WIDTH + 2)
        return (x, start[1] + 6 * side), (x + side * min(85, 30 + abs(dy) / 6), middle[1]), (x, end[1] - 6 * side)
    if abs(dx) == COLUMN_WIDTH:
        # From side to facing side, through the gap between the columns.
        side = math.copysign(1, dx)
        reach, apart = side * (_HALF_WIDTH + 2), -6 * side if curved else 0
        slope = max(-10.0, min(10.0, dy / 12))
        first, last = (start[0] + reach, start[1] + apart + slope), (end[0] - reach, end[1] + apart - slope)
        sideways = math.copysign(14, dy) if curved and dy else 0
        return first, (middle[0] + sideways, middle[1] + apart), last
    bend = min(0.2, 90 / math.hypot(dx, dy))
    control = (middle[0] + dy * bend, middle[1] - dx * bend)
    return _rim(start, control), control, _rim(end, control)


def _edge(
    drawing: Element, claim: Claim, start: Point, end: Point, look: State, opacity: float, *, curved: bool
) -> None:
    start, control, tip = _route(start, end, curved=curved)
    angle, head = math.atan2(tip[1] - control[1], tip[0] - control[0]), 8 + look.width

    def back(distance: float, turn: float = 0) -> str:
        return f"{tip[0] - distance * math.cos(angle + turn):.1f} {tip[1] - distance * math.sin(angle + turn):.1f}"

    group = _add(drawing, "g", opacity=opacity)
    _add(group, "title", f"{claim.subject.text} → {claim.object.text}: {look.label}")
    curve = f"M{start[0]:.1f} {start[1]:.1f}Q{control[0]:.1f} {control[1]:.1f} {back(head * 0.8)}"
    _add(group, "path", None, d=curve, **_stroke(look))
    _add(group, "path", d=f"M{back(0)}L{back(head, 0.42)}L{back(head, -0.42)}z", fill=look.colour)


def _node(drawing: Element, node: Node, place: tuple[int, int], state: NodeState) -> None:
    (x, y), root = place, node.role == "root"
    group = _add(drawing, "g", text_anchor="middle", fill="white" if root else _INK)
    _add(group, "title", node.term.text)
    box = {"x": x - _HALF_WIDTH, "y": y - _HALF_HEIGHT, "width": 2 * _HALF_WIDTH, "height": 2 * _HALF_HEIGHT, "rx": 6}
    dashes = "4 3" if state == "unverified" else "none"
    _add(group, "rect", None, **box, fill=style.BLUE if root else _PLATE, stroke=style.GREY, stroke_dasharray=dashes)
    lines = textwrap.wrap(NODE_MARKS[state] + node.term.text, _LABEL_COLUMNS, max_lines=2, placeholder="…")
    for number, line in enumerate(lines):
        _add(group, "text", line, x=x, y=y + 4.5 + 14.5 * (number - (len(lines) - 1) / 2))
