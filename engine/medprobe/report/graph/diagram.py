"""What a picture of a graph shows, whether on a page or in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from medprobe.checks.base import State
from medprobe.display import style
from medprobe.report.graph.routes import Box, Route
from medprobe.report.graph.scene import arrange

# A box's fill, ink and border. Each has its own fill, and so reads on a light page and on a dark one.
PLATES = {
    "root": ("#343B49", "#FFFFFF", "#A9AFBA"),
    "model": ("#F1F3F7", style.INK, style.GREY),
    "sources": ("#D9F2E8", style.INK, style.GREEN),
}
# Further links take no room of their own, which would leave little for the names.
_MOST_FIRM = 160

Selection = str | tuple[str, str]
"""A node's name, or an edge's two."""


@dataclass(frozen=True, slots=True)
class DrawnNode:
    name: str
    plate: Literal["root", "model", "sources"] = "model"
    dashed: bool = False
    # A hidden node or edge keeps its room.
    hidden: bool = False
    # Other wordings of the same thing.
    also: tuple[str, ...] = ()
    # Give every node one, or none.
    column: int | None = None


@dataclass(frozen=True, slots=True)
class DrawnEdge:
    """Its ends are names, or other wordings, of nodes."""

    cause: str
    effect: str
    style: State
    # None for no mark.
    mark: str | None = ""
    faint: bool = False
    hidden: bool = False
    # A loose edge has no say in where the nodes go.
    loose: bool = False


@dataclass(frozen=True, slots=True)
class Diagram:
    """Only what is not hidden."""

    font: float
    boxes: list[tuple[DrawnNode, Box]]
    arrows: list[tuple[DrawnEdge, Route]]


def lay_out(nodes: Sequence[DrawnNode], edges: Sequence[DrawnEdge]) -> Diagram:
    """The first node is the root. Of several edges between the same two boxes, the first that is not hidden shows."""
    numbers = {name: number for number, node in enumerate(nodes) for name in (node.name, *node.also)}
    links = [(numbers[edge.cause], numbers[edge.effect]) for edge in edges]
    shown: dict[tuple[int, int], DrawnEdge] = {}
    for link, edge in zip(links, edges, strict=True):
        if not edge.hidden:
            shown.setdefault(link, edge)
    # In the order of the nodes, so that nothing moves when only the edges' order changes.
    wanted = {link for link, edge in zip(links, edges, strict=True) if not edge.loose}
    firm = dict.fromkeys(sorted(wanted, key=lambda link: (max(link), link))[:_MOST_FIRM])
    loose = tuple(link for link in shown if link not in firm)
    names = tuple((node.name, *(f"= {other}" for other in node.also)) for node in nodes)
    scene = arrange(names, tuple(firm), loose, tuple(node.column for node in nodes if node.column is not None))
    return Diagram(
        scene.font,
        [(node, box) for node, box in zip(nodes, scene.boxes, strict=True) if not node.hidden],
        [(shown[link], route) for link, route in zip((*firm, *loose), scene.routes, strict=True) if link in shown],
    )
