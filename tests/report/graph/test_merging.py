import pytest

from medprobe.compare.figures import overlap
from medprobe.report.graph.merged_figure import positions
from medprobe.report.graph.merging import ROOT, merge_graphs
from tests.compare.samples import graph

IDS = {"heart attack": "DOID:5844", "Myocardial infarction": "DOID:5844", "high blood pressure": "DOID:10763"}


def named(merged):
    return {(merged.label(a), merged.label(b)): merged.support((a, b)) for a, b in merged.edges}


def test_synonyms_and_spellings_are_one_node():
    runs = {
        "a": [graph("a", "Obesity", [("Obesity", "heart attack"), ("Diet", "Obesity"), ("Obesity", "Gout")], ids=IDS)],
        "b": [graph("b", "obesity", [("obesity", "Myocardial infarction"), ("diet", "obesity")], ids=IDS)],
        "c": [graph("c", "Obesity", [("Obesity", "Heart-Attack"), ("Gout", "Obesity")])],
    }
    merged = merge_graphs(runs)
    assert named(merged) == {
        ("Obesity", "heart attack"): "all",
        ("Diet", "Obesity"): "some",
        ("Obesity", "Gout"): "one",
        ("Gout", "Obesity"): "one",
    }
    assert overlap.edge_rows(merged)[0]["Effect"] == "heart attack = Myocardial infarction"
    assert len(merge_graphs(runs, synonyms=False).edges) == 5


def test_a_synonym_of_the_root_is_the_root_and_makes_no_loop():
    edges = [("Myocardial infarction", "heart attack"), ("Myocardial infarction", "Pain"), ("heart attack", "Pain")]
    merged = merge_graphs({"a": [graph("a", "heart attack", edges, ids=IDS)]})
    assert dict(merged.edges) == {(ROOT, "text pain"): {"a": 1}}


def test_stability_over_repeats():
    repeats = [[("a", "r"), ("r", "b")], [("a", "r"), ("r", "b")], [("a", "r"), ("r", "c")]]
    merged = merge_graphs({"m": [graph("m", "r", edges) for edges in repeats]})
    assert [row["m"] for row in overlap.edge_rows(merged)] == ["3 of 3", "2 of 3", "1 of 3"]
    # Of the 12 ways to take an edge of one repeat to another repeat, 6 + 2 find it there.
    assert merged.mean_stability("m") == pytest.approx(8 / 12)


def test_low_confidence_edges_are_hidden_and_counted():
    run = graph("m", "r", [("a", "r"), ("r", "b"), ("a", "b", 0.9), ("b", "a", 0.6)])
    run.reports["probe"] = {"control": {"threshold": 0.8}}
    opened = merge_graphs({"m": [run]})
    assert (len(opened.edges), opened.hidden) == (3, 1)
    assert len(merge_graphs({"m": [run]}, every_edge=True).edges) == 4


def test_causes_stand_left_and_every_node_has_a_place_of_its_own():
    merged = merge_graphs({"m": [graph("m", "r", [("a", "r"), ("r", "b"), ("c", "a"), ("x", "y")])]})
    placed = positions(merged)
    assert placed["text c"][0] < placed["text a"][0] < placed[ROOT][0] < placed["text b"][0]
    assert len(set(placed.values())) == 6


def test_graphs_without_edges_and_with_markup_can_be_drawn():
    merged = merge_graphs({"a": [graph("a", "r", [])], "b": [graph("b", "r", [("<img src=x>", "r")])]})
    assert len(overlap.side_figure(merged, "a", "red").layout.annotations) == 1
    labels = [label.text for label in overlap.merged_figure(merged, ["a", "b"]).layout.annotations]
    assert sorted(labels) == ["&lt;img src=x&gt;", "<b>r</b>"]
