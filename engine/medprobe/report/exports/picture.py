"""A run's causal graph as a standalone SVG picture, laid out and coloured as on the Explore page."""

import base64
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, tostring

from medprobe.checks.base import State
from medprobe.checks.registry import PATHS
from medprobe.display import style
from medprobe.parsing.folding import fold, tidy
from medprobe.records import Run
from medprobe.report import run_words, tables
from medprobe.report.graph import styles
from medprobe.report.graph.diagram import PLATES, DrawnEdge, DrawnNode, lay_out
from medprobe.report.graph.edges import choose_edges, is_listed
from medprobe.report.graph.routes import MARK_RADIUS, Box, Point, Route
from medprobe.report.graph.scene import HEIGHT, WIDTH
from medprobe.report.graph.styles import BY_ANSWER, UNRECOGNISED, Colouring, all_colourings

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MARGIN = 28
_FAINT = 0.35
_LETTER = 6.9  # the mean width of a letter at 13 pixels, with room to spare
_LINE = 19
_INK, _FAINT_INK = style.INK, "#555B66"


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
    nodes, edges, width = chosen.nodes, chosen.edges, WIDTH + 2 * _MARGIN
    names = {fold(node.term.text): node.term.text for node in nodes}
    diagram = lay_out(
        [
            DrawnNode(
                node.term.text, "root" if node.role == "root" else "model", states[node.term.text] == "unverified"
            )
            for node in nodes
        ],
        [
            DrawnEdge(names[cause], names[effect], colouring.look(c), colouring.mark(c), faint=added, loose=added)
            for (cause, effect), c in edges.items()
            for added in [not is_listed(c)]
        ],
    )
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": style.PAPER_FONT, "font-size": "13"})
    _add(svg, "title", f"{run_words.run_title(run.info.request)}: an arrow runs from cause to effect")
    _add(svg, "rect", width="100%", height="100%", fill="white")

    title = f"{run_words.run_title(run.info.request)}, by {run_words.model_title(run.info.request.model)}"
    y = _paragraph(svg, title, 34, width, size=19, ink=_INK)
    drawing = _add(svg, "g", transform=f"translate({width / 2} {y + HEIGHT / 2})", text_anchor="middle")
    for edge, route in reversed(diagram.arrows):
        _arrow(drawing, edge, route, diagram.font)
    for node, box in diagram.boxes:
        _box(drawing, node, box, diagram.font)
    for edge, route in diagram.arrows:
        if route.mark and edge.mark and not edge.faint:
            _mark(drawing, edge, route.mark, diagram.font)

    looks = {edge.style for edge, _ in diagram.arrows}
    y = _legend(svg, [look for look in colouring.states.values() if look in looks], y + HEIGHT + 30, width)
    marks = [UNRECOGNISED] if any(node.dashed for node, _ in diagram.boxes) else []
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


def _xy(point: Point) -> str:
    return f"{point[0]:.1f} {point[1]:.1f}"


def _arrow(drawing: Element, edge: DrawnEdge, route: Route, font: float) -> None:
    group = _add(drawing, "g", opacity=_FAINT if edge.faint else 1)
    _add(group, "title", f"{edge.cause} → {edge.effect}: {edge.style.label}")
    if route.pieces:
        *shaft, (_, (x, y), tip) = route.pieces
        curves = "".join(f"C{' '.join(map(_xy, (*piece.controls, piece.end)))}" for piece in shaft)
        _add(group, "path", None, d=f"M{_xy(shaft[0].start)}{curves}", **_stroke(edge.style))
        head = f"M{_xy(tip)}L{_xy((x, y - 0.3 * font))}L{_xy((x, y + 0.3 * font))}z"
        _add(group, "path", d=head, fill=edge.style.colour)


def _box(drawing: Element, node: DrawnNode, box: Box, font: float) -> None:
    (fill, ink, border), (x, y), (across, down) = PLATES[node.plate], box.centre, box.reach
    group = _add(drawing, "g", fill=ink, font_size=font)
    _add(group, "title", node.name)
    shape = {"x": x - across, "y": y - down, "width": 2 * across, "height": 2 * down, "rx": 6}
    _add(group, "rect", None, **shape, fill=fill, stroke=border, stroke_dasharray="6 5" if node.dashed else "none")
    for number, line in enumerate(box.lines):
        _add(group, "text", line, x=x, y=y + font * (0.35 + number - (len(box.lines) - 1) / 2))


def _mark(drawing: Element, edge: DrawnEdge, centre: Point, font: float) -> None:
    (x, y), radius, colour = centre, MARK_RADIUS * font, edge.style.colour
    _add(drawing, "rect", x=x - radius, y=y - radius, width=2 * radius, height=2 * radius, rx=radius, fill=colour)
    _add(drawing, "text", edge.mark, x=x, y=y + 0.33 * font, font_size=0.95 * font, fill=style.ink_on(colour))
