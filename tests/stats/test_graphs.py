import itertools
import math

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.stats.cycles import MAX_CYCLES, count_cycles
from medprobe.stats.graphs import graph_attributes


def complete(size):
    return list(itertools.permutations(map(str, range(size)), 2))


def test_a_small_graph_worked_out_on_paper():
    edges = [("a", "b"), ("b", "a"), ("b", "c"), ("c", "a"), ("a", "b"), ("c", "c")]
    assert graph_attributes(["a", "b", "c", "d"], edges) == {
        "nodes": 4,
        "edges": 4,
        "density": 4 / 12,
        "reciprocity": 0.5,
        "cycles": 2,
        "cycles_capped": False,
    }


def test_undefined_is_none_and_not_zero():
    alone = graph_attributes(["a"], [])
    assert (alone["density"], alone["reciprocity"], alone["cycles"]) == (None, None, 0)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sets(st.sampled_from(complete(8)), min_size=1, max_size=36))
def test_attributes_equal_networkx(edges):
    graph = nx.DiGraph(edges)
    found = graph_attributes(list(graph), list(edges))
    assert found["cycles"] == sum(1 for _ in nx.simple_cycles(graph))
    assert found["density"] == pytest.approx(nx.density(graph))
    assert found["reciprocity"] == pytest.approx(nx.reciprocity(graph))
    assert not found["cycles_capped"]


def test_a_million_cycles_are_counted_exactly():
    by_formula = sum(math.comb(10, length) * math.factorial(length - 1) for length in range(2, 11))
    assert count_cycles(complete(10)) == (by_formula, False)


def test_the_complete_graph_of_the_largest_size_gives_a_lower_bound():
    assert count_cycles(complete(43)) == (MAX_CYCLES, True)


def test_a_lower_bound_does_not_depend_on_the_order_of_edges():
    edges = [(str(a), str(b)) for a, b in nx.gnm_random_graph(43, 170, seed=1, directed=True).edges]
    count, capped = count_cycles(edges)
    assert capped
    assert count_cycles(reversed(edges)) == (count, True)


def test_a_long_ring_is_one_cycle():
    assert count_cycles((str(i), str((i + 1) % 3000)) for i in range(3000)) == (1, False)
