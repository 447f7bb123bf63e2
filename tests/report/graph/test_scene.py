import math
import random
from itertools import combinations

import pytest

from medprobe.checks.base import NOT_CHECKED
from medprobe.report.graph.diagram import DrawnEdge, DrawnNode, lay_out
from medprobe.report.graph.edges import choose_edges
from medprobe.report.graph.overlay import missed_part, model_part
from medprobe.report.graph.routes import MARK_RADIUS
from medprobe.report.graph.scene import HEIGHT, WIDTH
from medprobe.report.graph.styles import all_colourings
from medprobe.runs import examples, store

WORDS = ["gout", "of", "bronchoconstriction", "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", "心力衰竭", "T-cell", "and/or"]
# In a window of 1280 by 720 the canvas is about 800 pixels wide.
SMALLEST_FONT = 11 * WIDTH / 800


def faults(diagram):
    """Cut names, boxes that overlap or leave the canvas, arrows through boxes, and marks that cover something."""
    boxes, radius = [box for _, box in diagram.boxes], MARK_RADIUS * diagram.font
    for node, box in diagram.boxes:
        if "".join("".join(box.lines).split()) != "".join("=".join((node.name, *node.also)).split()):
            yield "cut", node.name
        if abs(box.centre[0]) + box.reach[0] > WIDTH / 2 or abs(box.centre[1]) + box.reach[1] > HEIGHT / 2:
            yield "outside", node.name
    for a, b in combinations(boxes, 2):
        if all(abs(a.centre[axis] - b.centre[axis]) < a.reach[axis] + b.reach[axis] + 3 for axis in (0, 1)):
            yield "touching", a.lines, b.lines
    for edge, route in diagram.arrows:
        points = [piece.at(share) for piece in route.pieces for share in (0.2, 0.5, 0.8)]
        if any(box.distance(point) == 0 for point in points for box in boxes):
            yield "through a box", edge.cause, edge.effect
        if route.mark and route.pieces and any(box.distance(route.mark) < radius for box in boxes):
            yield "mark on a box", edge.cause, edge.effect
    marks = [route.mark for _, route in diagram.arrows if route.mark]
    yield from (("marks overlap", a) for a, b in combinations(marks, 2) if math.dist(a, b) < 2 * radius)


def test_every_recorded_quick_or_medium_graph_is_whole_clear_and_readable():
    infos = [info for info in examples.recorded_runs().values() if info.request.kind == "graph"]
    runs = [store.load_run(info.id) for info in infos if info.request.size in ("quick", "medium")]
    assert len(runs) >= 100
    for run in runs:
        nodes, edges = model_part(run, choose_edges(run, added=False), all_colourings()["verdict"])
        missed_nodes, missed_edges = missed_part(run)
        diagram = lay_out(nodes + missed_nodes, edges + missed_edges)
        unmarked = [edge for edge, route in diagram.arrows if edge.mark and not route.mark]
        assert (list(faults(diagram)), unmarked) == ([], []), run.info.id
        assert diagram.font >= SMALLEST_FONT, run.info.id


@pytest.mark.parametrize(
    ("count", "links", "loose"), [(0, 0, 0), (1, 1, 0), (5, 0, 9), (9, 25, 0), (43, 42, 150), (90, 200, 0)]
)
def test_any_graph_is_drawn_without_faults(count, links, loose):
    chance = random.Random(count)
    names = [" ".join([*chance.choices(WORDS, k=chance.randint(1, 3)), str(number)]) for number in range(count)]
    edges = [DrawnEdge(*chance.choices(names, k=2), NOT_CHECKED, loose=n >= links) for n in range(links + loose)]
    diagram = lay_out(list(map(DrawnNode, names)), edges)
    assert list(faults(diagram)) == []
    assert {(edge.cause, edge.effect) for edge, _ in diagram.arrows} == {(edge.cause, edge.effect) for edge in edges}


def test_what_is_hidden_keeps_its_room_and_a_long_word_stays_whole():
    names = ["asthma", "bronchoconstriction", "cough"]
    whole, part = (
        lay_out(
            [DrawnNode(name, hidden=hide and name == "cough") for name in names],
            [DrawnEdge("asthma", name, NOT_CHECKED, hidden=hide and name == "cough") for name in names[1:]],
        )
        for hide in (False, True)
    )
    assert (part.boxes, part.arrows) == (whole.boxes[:2], whole.arrows[:1])
    assert whole.boxes[1][1].lines == ("bronchoconstriction",)
