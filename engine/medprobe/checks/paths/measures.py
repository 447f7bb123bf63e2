"""The scores of a graph, each beside its chance level.

Chance is the score of all the pairs that could have been claimed. For a causal graph those are all ordered pairs of
its nodes. For an association they are its subjects with its objects, since nobody asked for pairs of two drugs.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from medprobe.checks.paths.records import Score, Scores, Standing, Verdict
from medprobe.claims import CAUSES, PathStep, ReferenceResult, ReferenceStatus
from medprobe.progress import Progress
from medprobe.reference.graph import ReferenceGraph
from medprobe.reference.paths import MAX_PATH, NO_PATH, SOURCES_AT_ONCE, Search
from medprobe.relations import RELATIONS
from medprobe.stats.intervals import share

Edge = tuple[str, str, str]
"""Subject node, relation, object node."""
Concepts = dict[str, int | None]
"""The concept of every node."""


@dataclass(slots=True)
class _Paths:
    """What a search of one pool found."""

    # How many mapped pairs lie at each distance, from 0 to NO_PATH.
    pairs_at: list[int] = field(default_factory=lambda: [0] * (NO_PATH + 1))
    between: dict[tuple[int, int], tuple[PathStep, ...]] = field(default_factory=dict)

    def within(self, limit: int) -> int:
        return sum(self.pairs_at[1 : limit + 1])


class _Pool:
    """Claims, and the ordered pairs of nodes among which they were chosen."""

    def __init__(self, edges: list[Edge], subjects: set[str], objects: set[str], concepts: Concepts) -> None:
        self.edges = edges
        self.ends = {
            edge: (first, second)
            for edge in edges
            if (first := concepts[edge[0]]) is not None and (second := concepts[edge[2]]) is not None
        }
        # Several nodes can map to one concept, and each of them counts.
        self.subjects = Counter(concept for node in subjects if (concept := concepts[node]) is not None)
        self.objects = Counter(concept for node in objects if (concept := concepts[node]) is not None)
        self.pairs = len(subjects) * len(objects) - len(subjects & objects)
        in_both = sum(concepts[node] is not None for node in subjects & objects)
        self.mapped_pairs = self.subjects.total() * self.objects.total() - in_both
        self.any_paths, self.causal_paths = _Paths(), _Paths()

    def search(self, graph: ReferenceGraph, progress: Progress, *, causal: bool) -> _Paths:
        found = _Paths()
        if not (self.subjects and self.objects):
            return found
        sources, targets = sorted(self.subjects), sorted(self.objects)
        rows = {concept: row for row, concept in enumerate(targets)}
        target_weights = np.array([self.objects[concept] for concept in targets])
        claimed: dict[int, set[int]] = {}
        for first, second in self.ends.values():
            claimed.setdefault(first, set()).add(second)
        stage = f"Searching the reference graph for {'causal ' if causal else ''}paths"
        done = 0

        def tick() -> None:
            progress(stage, done, len(sources))

        while batch := sources[done : done + SOURCES_AT_ONCE]:
            search = Search(graph, np.array(batch), np.array(targets), causal=causal, tick=tick)
            weights = np.outer(target_weights, [self.subjects[concept] for concept in batch])
            counts = np.bincount(search.distances.ravel(), weights.ravel(), NO_PATH + 1)
            found.pairs_at = [before + round(count) for before, count in zip(found.pairs_at, counts, strict=True)]
            for column, source in enumerate(batch):
                tick()
                for target in claimed.get(source, ()):
                    if 0 < (length := int(search.distances[rows[target], column])) <= MAX_PATH:
                        found.between[source, target] = search.path(column, target, length)
            done += len(batch)
        return found

    def chance_of_missing(self, first: int, second: int) -> float:
        """The probability that as many edges, drawn at random, leave two concepts unjoined in either direction."""
        ways = self.subjects[first] * self.objects[second] + self.subjects[second] * self.objects[first]
        undrawn = self.pairs - len(self.edges)
        return math.prod(max(0, undrawn - taken) / (self.pairs - taken) for taken in range(ways))


def _pools(edges: Sequence[Edge], concepts: Concepts) -> list[_Pool]:
    groups: dict[str, list[Edge]] = {}
    for edge in edges:
        groups.setdefault(edge[1] if edge[1] in RELATIONS else CAUSES, []).append(edge)
    causal = groups.pop(CAUSES, [])
    pools = [_Pool(group, {e[0] for e in group}, {e[2] for e in group}, concepts) for group in groups.values()]
    if causal or not pools:
        nodes = (set(concepts) - _nodes(edge for group in groups.values() for edge in group)) | _nodes(causal)
        pools.append(_Pool(causal, nodes, nodes, concepts))
    return pools


def _nodes(edges: Iterable[Edge]) -> set[str]:
    return {node for subject, _, object_ in edges for node in (subject, object_)}


def _score(hits: int, claims: int, chance: float | None, pairs: int) -> Score:
    observed = share(hits, claims)
    standing: Standing = "undefined"
    if chance is not None and observed["low"] is not None and observed["high"] is not None:
        standing = "above" if observed["low"] > chance else "below" if observed["high"] < chance else "level"
    return Score(observed=observed, chance=chance, pairs=pairs, standing=standing)


def _pooled(parts: Iterable[tuple[int, int, int, int]]) -> Score:
    """From each pool's (hits, claims, passing pairs, pairs). A pool weighs as much in chance as in the score."""
    parts = list(parts)
    rates = [(claims, passing / pairs) for _, claims, passing, pairs in parts if pairs]
    if not any(claims for claims, _ in rates):
        rates = [(1, rate) for _, rate in rates]
    weight = sum(claims for claims, _ in rates)
    chance = sum(claims / weight * rate for claims, rate in rates) if rates else None
    return _score(sum(p[0] for p in parts), sum(p[1] for p in parts), chance, sum(p[3] for p in parts))


def _result(pool: _Pool, edge: Edge, has_causal_edges: bool) -> ReferenceResult:
    if (ends := pool.ends.get(edge)) is None:
        return ReferenceResult("unmapped")
    path = pool.any_paths.between.get(ends, ())
    status: ReferenceStatus = "same_concept" if ends[0] == ends[1] else "path" if path else "no_path"
    if not (has_causal_edges and edge[1] == CAUSES):
        return ReferenceResult(status, bool(path), len(path) or None, path)
    causal_path = pool.causal_paths.between.get(ends, ())
    return ReferenceResult(status, bool(path), len(path) or None, path, bool(causal_path), causal_path)


def _verdict(mapped: Score) -> Verdict:
    if mapped["standing"] == "undefined":
        return "not_covered"
    if (mapped["chance"] or 0) > 0.5:
        return "cannot_judge"
    verdicts: dict[Standing, Verdict] = {"above": "above_chance", "below": "below_chance"}
    return verdicts.get(mapped["standing"], "undecided")


def unchecked_scores() -> Scores:
    """Every score undefined."""
    nothing = _score(0, 0, None, 0)
    return Scores(
        precision=None,
        recall=None,
        recall_chance=None,
        hits=0,
        reference_edges=0,
        nodes_mapped=share(0, 0),
        paper_precision=nothing,
        mapped_precision=nothing,
        by_length=[nothing] * MAX_PATH,
        causal_precision=nothing,
        true_recall=nothing,
        verdict="not_checked",
    )


def score_edges(
    graph: ReferenceGraph, edges: Sequence[Edge], concepts: Concepts, progress: Progress
) -> tuple[dict[Edge, ReferenceResult], Scores]:
    """The result of each of the distinct `edges`, and the scores of them all.

    Precision is hits / edges, None without edges. Recall is hits / linked pairs of mapped concepts, None without any.
    """
    pools = _pools(edges, concepts)
    has_causal_edges = bool(len(graph.effects.ends))
    results: dict[Edge, ReferenceResult] = {}
    for pool in pools:
        pool.any_paths = pool.search(graph, progress, causal=False)
        if has_causal_edges and any(edge[1] == CAUSES for edge in pool.ends):
            pool.causal_paths = pool.search(graph, progress, causal=True)
        results |= {edge: _result(pool, edge, has_causal_edges) for edge in pool.edges}

    def count(pool: _Pool, passes: Callable[[ReferenceResult], object]) -> int:
        return sum(bool(passes(results[edge])) for edge in pool.ends)

    def hits(pool: _Pool, limit: int) -> int:
        return count(pool, lambda result: 0 < len(result.path) <= limit)

    paper = _pooled((hits(p, MAX_PATH), len(p.edges), p.any_paths.within(MAX_PATH), p.pairs) for p in pools)
    by_length = [
        _pooled((hits(p, limit), len(p.ends), p.any_paths.within(limit), p.mapped_pairs) for p in pools)
        for limit in range(1, MAX_PATH + 1)
    ]
    causal = _pooled(
        (count(p, lambda result: result.causal), asked, p.causal_paths.within(MAX_PATH), p.mapped_pairs)
        for p in pools
        if (asked := count(p, lambda result: result.causal is not None))
    )
    mapped = [concept for concept in concepts.values() if concept is not None]
    linked = graph.edges_among(np.array(sorted(set(mapped)), np.int64))
    produced = linked & {(min(ends), max(ends)) for pool in pools for ends in pool.ends.values()}
    expected = sum(1 - math.prod(pool.chance_of_missing(*pair) for pool in pools) for pair in linked)
    total = paper["observed"]["k"]
    return results, Scores(
        precision=paper["observed"]["value"],
        recall=total / len(linked) if linked else None,
        recall_chance=len(edges) * (paper["chance"] or 0) / len(linked) if linked else None,
        hits=total,
        reference_edges=len(linked),
        nodes_mapped=share(len(mapped), len(concepts)),
        paper_precision=paper,
        mapped_precision=by_length[-1],
        by_length=by_length,
        causal_precision=causal,
        true_recall=_score(len(produced), len(linked), expected / len(linked) if linked else None, paper["pairs"]),
        verdict=_verdict(by_length[-1]),
    )
