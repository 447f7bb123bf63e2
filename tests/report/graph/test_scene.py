import math
import random
from itertools import combinations

import pytest

from medprobe.claims import Term
from medprobe.records import Node
from medprobe.report.graph.layout import positions, room_for
from medprobe.report.graph.scene import HEIGHT, MARK_RADIUS, WIDTH, place_labels, route_links

WORDS = ["gout", "of", "bronchoconstriction", "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", "心力衰竭", "chronic"]


def scene(fanout, seed):
    chance, nodes, links = random.Random(seed), [Node(Term("root"))], []
    for number, parent in enumerate(nodes):
        for role in ("cause", "effect") * fanout * (parent.level < 2):
            links.append((len(nodes), number) if role == "cause" else (number, len(nodes)))
            name = " ".join([*chance.choices(WORDS, k=chance.randint(1, 5)), str(len(nodes))])
            nodes.append(Node(Term(name), parent.level + 1, parent.term.text, role))
    places = positions(nodes)
    font, labels = place_labels(list(places), list(places.values()), room_for(2))
    return font, labels, route_links(tuple(labels), (*links, links[0][::-1]), font)


def gap(point, label):
    return math.hypot(*(max(0, abs(p - c) - r) for p, c, r in zip(point, label.centre, label.reach, strict=True)))


@pytest.mark.parametrize(("fanout", "seed"), [(1, 0), (2, 1), (2, 2), (3, 3)])
def test_every_arrow_has_a_mark_and_nothing_overlaps_or_leaves_the_canvas(fanout, seed):
    font, labels, routes = scene(fanout, seed)
    for a, b in combinations(labels, 2):
        assert any(abs(a.centre[axis] - b.centre[axis]) > a.reach[axis] + b.reach[axis] for axis in (0, 1))
    assert all(abs(each.centre[0]) + each.reach[0] <= WIDTH / 2 for each in labels)
    assert all(abs(each.centre[1]) + each.reach[1] <= HEIGHT / 2 for each in labels)
    marks, radius = [route.mark for route in routes], MARK_RADIUS * font
    assert None not in marks
    assert all(gap(mark, label) > radius for mark in marks for label in labels)
    assert all(math.dist(a, b) > 2 * radius for a, b in combinations(marks, 2))


def test_a_long_word_stays_whole_and_an_empty_graph_is_drawn():
    assert place_labels(["bronchoconstriction"], [(0, 0)], room_for(2))[1][0].lines == ("bronchoconstriction",)
    lines = place_labels(["atherosclerosis causes proteinuria in the end"], [(0, 0)], room_for(2))[1][0].lines
    assert (lines[0], lines[1][:6], lines[1][-1]) == ("atherosclerosis", "causes", "…")
    font, labels = place_labels([], [], ())
    assert route_links(tuple(labels), (), font) == []
