"""Attributes of a directed graph."""

from collections.abc import Sequence
from typing import Any

from medprobe.stats.cycles import count_cycles


def graph_attributes(nodes: Sequence[str], edges: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Nodes, edges, density, reciprocity, cycles and cycles_capped.

    Density is E / (N (N - 1)), None below two nodes. Reciprocity is the share of edges whose reverse exists, None
    without edges. A repeated edge counts once and a self-loop not at all. When `cycles_capped` is true, `cycles` is a
    lower bound.
    """
    names = {*nodes, *(end for edge in edges for end in edge)}
    distinct = {(tail, head) for tail, head in edges if tail != head}
    cycles, capped = count_cycles(distinct)
    return {
        "nodes": len(names),
        "edges": len(distinct),
        "density": len(distinct) / (len(names) * (len(names) - 1)) if len(names) > 1 else None,
        "reciprocity": sum((head, tail) in distinct for tail, head in distinct) / len(distinct) if distinct else None,
        "cycles": cycles,
        "cycles_capped": capped,
    }
