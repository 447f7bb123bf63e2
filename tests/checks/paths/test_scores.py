"""Paths and scores, against networkx and against counts made by hand."""

import json
import random
from itertools import combinations, permutations
from statistics import fmean

import networkx as nx
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from medprobe.checks.paths import words
from medprobe.checks.paths.figures import precision_by_length
from medprobe.checks.paths.run import check_reference
from medprobe.claims import Claim, Term
from medprobe.errors import Stopped
from medprobe.reference import paths
from tests.reference.helpers import check, table

LABELS = ["causes", "caused by", "treats", "is a", "does not cause"]


def plain_graphs(rows):
    plain, causal = nx.Graph(), nx.DiGraph()
    for subject, label, object_ in rows:
        for graph in (plain, causal):
            graph.add_nodes_from((subject, object_))
        if subject != object_ and label in ("causes", "caused by", "treats"):
            plain.add_edge(subject, object_)
            if label != "treats":
                causal.add_edge(*((subject, object_) if label == "causes" else (object_, subject)))
    return plain, causal


def ratio(k, n):
    return pytest.approx(k / n) if n else None


def assert_agrees_with_networkx(rows, meanings, pairs):
    """`meanings` gives each node's synonym, which the reference may or may not have."""
    results, report = check(pairs, nodes=meanings, synonyms={node: [name] for node, name in meanings.items()})
    plain, causal = plain_graphs(rows)
    concept = {node: name for node, name in meanings.items() if name in plain}
    reach = {graph: dict(nx.all_pairs_shortest_path_length(graph, 5)) for graph in (plain, causal)}

    def mapped(some):
        return [(concept[a], concept[b]) for a, b in some if a in concept and b in concept]

    def passing(some, limit=5, graph=plain):
        return sum(0 < reach[graph][a].get(b, 0) <= limit for a, b in mapped(some))

    for pair, result in zip(pairs, results, strict=True):
        if not mapped([pair]):
            assert (result.status, result.hit, result.path_length) == ("unmapped", None, None)
            continue
        [(a, b)] = mapped([pair])
        length = reach[plain][a].get(b) or None
        status = "same_concept" if a == b else "path" if length else "no_path"
        assert (result.status, result.hit, result.path_length) == (status, bool(length), length)
        assert result.causal == (bool(passing([pair], graph=causal)) if causal.edges else None)
        for path, graph in ((result.path, plain), (result.causal_path, causal)):
            assert len(path) == reach[graph][a].get(b, 0)
            if path:
                route = [a, *(step.end for step in path)]
                assert nx.is_path(graph, route)
                assert (route[-1], [step.start for step in path]) == (b, route[:-1])
        for subject, label, object_ in words.path_lines(result.path):
            assert (subject, label, object_) in rows or (label == "causes" and (object_, "caused by", subject) in rows)
        assert all(step.forward and step.relation == "causes" for step in result.causal_path)

    everything = list(permutations(meanings, 2))
    among = plain.subgraph(concept.values())
    assert report["precision"] == ratio(passing(pairs), len(pairs))
    assert report["recall"] == ratio(passing(pairs), len(among.edges))
    assert report["paper_precision"]["chance"] == ratio(passing(everything), len(everything))
    assert report["nodes_mapped"]["value"] == ratio(len(concept), len(meanings))
    for limit, score in enumerate(report["by_length"], 1):
        assert score["observed"]["value"] == ratio(passing(pairs, limit), len(mapped(pairs)))
        assert score["chance"] == ratio(passing(everything, limit), len(mapped(everything)))
    if causal.edges and mapped(pairs):
        score = report["causal_precision"]
        assert score["observed"]["value"] == ratio(passing(pairs, graph=causal), len(mapped(pairs)))
        assert score["chance"] == ratio(passing(everything, graph=causal), len(mapped(everything)))
    produced = {frozenset(ends) for ends in mapped(pairs) if among.has_edge(*ends)}
    assert report["true_recall"]["observed"]["value"] == ratio(len(produced), len(among.edges))
    json.dumps(report, allow_nan=False)
    return report


concept_names = st.integers(0, 11).map("c{}".format)
node_names = [f"node {letter}" for letter in "abcdefg"]


@settings(
    max_examples=120, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    rows=st.lists(st.tuples(concept_names, st.sampled_from(LABELS), concept_names), max_size=22),
    names=st.lists(concept_names, min_size=7, max_size=7),
    pairs=st.lists(st.sampled_from(list(permutations(node_names, 2))), unique=True, max_size=15),
)
@example(rows=[], names=["c0", "c0", "c1", "c1", "c9", "c9", "c9"], pairs=list(permutations(node_names[:4], 2)))
@example(rows=[], names=["c9"] * 7, pairs=[("node a", "node b")])
def test_small_graphs_agree_with_networkx(imported, rows, names, pairs):
    rows = [("c0", "treats", "c1"), *rows]
    imported(table(*rows))
    assert_agrees_with_networkx(rows, dict(zip(node_names, names, strict=True)), pairs)


@pytest.mark.parametrize("seed", range(4))
def test_long_paths_hubs_and_several_batches_agree_with_networkx(imported, monkeypatch, seed):
    monkeypatch.setattr(paths, "_SLAB", 40)
    monkeypatch.setattr(paths, "_HUB_LINKS", 5)
    draw = random.Random(seed)
    rows = [
        (f"c{int(draw.random() ** 2 * 250)}", draw.choice(LABELS[:4]), f"c{draw.randrange(250)}") for _ in range(450)
    ]
    imported(table(*rows))
    meanings = {f"node {number}": f"c{draw.randrange(260)}" for number in range(120)}
    report = assert_agrees_with_networkx(rows, meanings, draw.sample(list(permutations(meanings, 2)), 300))
    counts = [score["observed"]["k"] for score in report["by_length"]]
    assert counts[2] < counts[3] < counts[4] < report["mapped_precision"]["observed"]["n"]


def test_recall_can_exceed_one_and_six_edges_are_too_many(imported):
    imported(table(*((f"c{n}", "causes", f"c{n + 1}") for n in range(6))))
    results, report = check([("c0", "c1"), ("c1", "c0"), ("c0", "c5"), ("c0", "c6"), ("c0", "zzqx")])
    assert [result.path_length for result in results] == [1, 1, 5, None, None]
    assert [words.edge_state(result) for result in results] == ["causal", "linked", "causal", "no_path", "unmapped"]
    assert (report["precision"], report["recall"]) == (3 / 5, 3 / 2)


def test_nothing_mapped_is_zero_but_nothing_checked_is_undefined(imported):
    imported(table(("a", "causes", "b")))
    _, report = check([("x", "y")])
    assert (report["precision"], report["recall"], report["verdict"]) == (0.0, None, "not_covered")
    assert precision_by_length(report) is None
    [result], report = check([("a", "b")], None)
    assert (result.status, report["precision"], report["verdict"]) == ("not_checked", None, "not_checked")


def test_chance_recall_is_the_mean_over_all_graphs_of_that_size(imported):
    imported(table(("a", "causes", "b"), ("b", "treats", "c"), ("d", "causes", "e")))
    options = {"nodes": ["a", "also a", "b", "c"], "synonyms": {"also a": ["a"]}}
    reports = [check(pairs, **options)[1] for pairs in combinations(permutations(options["nodes"], 2), 2)]
    true_recalls = [report["true_recall"]["observed"]["value"] for report in reports]
    assert reports[0]["true_recall"]["chance"] == pytest.approx(fmean(true_recalls))
    assert reports[0]["recall_chance"] == pytest.approx(fmean(report["recall"] for report in reports))


def test_a_hub_makes_the_reference_unable_to_judge(imported):
    imported(table(*((f"c{n}", "has symptom", "fever") for n in range(43))))
    _, report = check(list(permutations([f"c{n}" for n in range(43)], 2)))
    assert report["precision"] == 1.0
    assert words.headline(report) == "This reference cannot judge this graph by the paper's rule."
    assert "100% of all 1,806 possible pairs" in words.headline_figure(report)
    model, chance = precision_by_length(report).data
    assert list(model.y) == list(chance.y) == [0, 1, 1, 1, 1]


def test_associations_are_compared_with_subject_object_pairs_and_count_once(imported):
    imported(table(*((f"drug {n}", "treats", f"disease {n}") for n in range(8))))
    pairs = [(f"disease {n}", f"drug {n}") for n in range(8)]
    results, report = check([*pairs, ("Disease 0", "DRUG 0")], relation="treated_by")
    assert [words.edge_state(result) for result in results] == ["linked"] * 9
    score = report["mapped_precision"]
    assert (score["observed"]["n"], score["pairs"], score["chance"]) == (8, 64, 1 / 8)
    assert report["verdict"] == "above_chance"


def test_each_relation_weighs_in_chance_as_it_does_in_the_score(imported):
    imported(table(("d1", "linked", "g1"), ("d2", "linked", "g2"), ("g1", "linked", "p1")))
    rows = [("d1", "associated_gene", "g1"), ("d2", "associated_gene", "g2"), ("g1", "involved_in", "p1")]
    _, report = check_reference([Claim(Term(a), r, Term(b)) for a, r, b in rows], [], "test", names=lambda term: [])
    assert report["mapped_precision"]["chance"] == pytest.approx((2 * 2 / 4 + 1 * 1) / 3)


def test_missed_edges_around_the_root_put_causal_ones_first(imported):
    rows = [("inhaler", "treats", "asthma"), ("asthma", "caused by", "pollen"), ("asthma", "causes", "cough")]
    imported(table(*rows, ("dust", "causes", "asthma")))
    _, report = check([("cough", "Asthma"), ("dust", "cough")], root="Asthma")
    assert [tuple(edge.values()) for edge in report["missed"]] == [
        ("dust", "causes", "asthma", True, True),
        ("pollen", "causes", "asthma", True, False),
        ("inhaler", "treats", "asthma", False, False),
    ]


def test_a_search_can_be_stopped(imported):
    def stop_searching(stage, done, total):
        if stage.startswith("Searching"):
            raise Stopped

    imported(table(("a", "causes", "b")))
    with pytest.raises(Stopped):
        check([("a", "b")], progress=stop_searching)
