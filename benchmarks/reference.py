"""Importing and scoring against a synthetic graph with hubs, beside networkx."""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Row, fresh_folders, timed_command
from medprobe.checks.paths.run import check_reference
from medprobe.claims import CAUSES, Claim, Term

Edges = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]

_MAY_TREAT, _MAY_CAUSE = 5, 11
_NODES, _CLAIMS = 43, 100


def _hub_graph(nodes: int, edges: int) -> Edges:
    """One end of an edge is drawn evenly and the other by a power law; the top hub has 1% of a million-node graph's."""
    draw = np.random.default_rng(1)
    hubs, others = (draw.random(edges) ** 3 * nodes).astype(np.int32), draw.integers(0, nodes, edges, np.int32)
    turned = draw.random(edges) < 0.5
    relations = np.where(draw.random(edges) < 0.2, _MAY_CAUSE, _MAY_TREAT).astype(np.uint8)
    return np.where(turned, hubs, others), np.where(turned, others, hubs), relations


def _lines(template: bytes, *columns: NDArray[Any]) -> bytes:
    """One line for each row, with its numbers written over the template's runs of '#'."""
    rows = np.tile(np.frombuffer(template, np.uint8), (len(columns[0]), 1))
    places = np.flatnonzero(rows[0] == ord("#"))
    for run, numbers in zip(np.split(places, np.flatnonzero(np.diff(places) > 1) + 1), columns, strict=True):
        for place in run[::-1]:
            numbers, digit = np.divmod(numbers, 10)
            rows[:, place] = digit + ord("0")
    return rows.tobytes()


def _import(folder: Path, name: str, nodes: int, edges: Edges) -> tuple[float, float]:
    """Write the graph in BIOS's layout and run the command. Returns its seconds and its peak gigabytes."""
    files = [folder / file for file in ("ConceptTerms.txt", "Relations.txt", "RelationNames.txt")]
    files[0].write_bytes(_lines(b"C#######|T1|concept #######|ENG|PT\n", np.arange(nodes), np.arange(nodes)))
    with files[1].open("wb") as file:
        for start in range(0, len(edges[0]), 50_000):
            file.write(_lines(b"R|C#######|C#######|##\n", *(column[start : start + 50_000] for column in edges)))
    files[2].write_bytes(b"05|ENG|may treat\n11|ENG|may cause\n")
    return timed_command("reference", "add", name, *files)


def _generated(nodes: int) -> tuple[list[int], list[tuple[int, int]]]:
    """A paper-size graph. Half its nodes are drawn as the hubs are, as models name well-known concepts."""
    draw = random.Random(2)
    chosen: dict[int, None] = {}
    while len(chosen) < _NODES:
        chosen[int(draw.random() ** (3 if len(chosen) % 2 else 1) * nodes)] = None
    return list(chosen), draw.sample(list(permutations(chosen, 2)), _CLAIMS)


def _ours(name: str, nodes: Sequence[int], pairs: Sequence[tuple[int, int]]) -> tuple[float, list[int]]:
    """CPU seconds from opening the file to the report, and how many ordered pairs lie within each limit."""
    terms = {node: Term(f"concept {node:07d}") for node in nodes}
    claims = [Claim(terms[cause], CAUSES, terms[effect]) for cause, effect in pairs]
    started = time.process_time()
    _, report = check_reference(claims, list(terms.values()), name, names=lambda term: [term.text])
    seconds = time.process_time() - started
    scores = [*report["by_length"], report["causal_precision"]]
    return seconds, [round((score["chance"] or 0) * score["pairs"]) for score in scores]


def _from_each_node(graph: Any, nodes: Sequence[int]) -> list[int]:
    lengths = []
    for source in nodes:
        reached = nx.single_source_shortest_path_length(graph, source, cutoff=5)
        lengths += [reached[target] for target in nodes if target != source and target in reached]
    return lengths


def _for_each_pair(graph: Any, nodes: Sequence[int]) -> list[int]:
    lengths: list[int] = []
    for source, target in permutations(nodes, 2) if graph.is_directed() else combinations(nodes, 2):
        with suppress(nx.NetworkXNoPath):
            lengths += [nx.shortest_path_length(graph, source, target)] * (1 if graph.is_directed() else 2)
    return lengths


def _networkx(size: int, edges: Edges) -> tuple[Any, Any]:
    heads, tails, relations = edges
    plain, causal = nx.empty_graph(size), nx.empty_graph(size, nx.DiGraph)
    plain.add_edges_from(zip(heads.tolist(), tails.tolist(), strict=True))
    causes = relations == _MAY_CAUSE
    causal.add_edges_from(zip(heads[causes].tolist(), tails[causes].tolist(), strict=True))
    return plain, causal


def _peer(
    search: Callable[[Any, Sequence[int]], list[int]], graphs: tuple[Any, Any], nodes: Sequence[int]
) -> tuple[float, list[int]]:
    started = time.process_time()
    plain, causal = (search(graph, nodes) for graph in graphs)
    counts = [sum(length <= limit for length in plain) for limit in range(1, 6)]
    return time.process_time() - started, [*counts, sum(length <= 5 for length in causal)]


def run(quick: bool) -> list[Row]:
    large, small = (10_000, 2_000) if quick else (1_000_000, 100_000)
    with fresh_folders() as folder:
        import_seconds, peak = _import(folder, "large", large, _hub_graph(large, 20 * large))
        large_seconds, _ = _ours("large", *_generated(large))
        edges = _hub_graph(small, 20 * small)
        _import(folder, "small", small, edges)
        nodes, pairs = _generated(small)
        seconds, counts = _ours("small", nodes, pairs)
    size = f"{large:,} nodes and {20 * large:,} edges"
    rows = [
        Row(
            f"Reference import, {size}",
            f"{peak:.2f} GB, {import_seconds:.0f} s",
            "",
            "under 4 GB",
            peak < 4,
        ),
        Row(
            f"Scoring {_CLAIMS} edges with chance, {size}", f"{large_seconds:.2f} s", "", "under 5 s", large_seconds < 5
        ),
    ]
    graphs = _networkx(small, edges)
    for way, search in (("one search from each node", _from_each_node), ("a two-way search a pair", _for_each_pair)):
        peer_seconds, peer_counts = _peer(search, graphs, nodes)
        if peer_counts != counts:
            raise SystemExit(f"networkx counts {peer_counts} pairs within each limit, and medprobe {counts}.")
        rows.append(
            Row(
                f"The same at {small:,} nodes and {20 * small:,} edges",
                f"{seconds:.3f} s, opening included ({peer_seconds / seconds:.1f}×)",
                f"networkx, already loaded, {way}: {peer_seconds:.2f} s",
                "10× the peer",
                peer_seconds >= 10 * seconds,
            )
        )
    return rows
