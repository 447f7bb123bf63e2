"""Counting simple cycles without listing them.

The number of ways to close a path depends only on where it ends and which nodes it can still reach, so that number is
remembered and millions of cycles cost thousands of steps. Sets of nodes are bit masks.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

MAX_CYCLES = 2_000_000
# Counted in node visits rather than seconds, so that every machine gives the same result.
_MAX_STEPS = 1_000_000


def count_cycles(edges: Iterable[tuple[str, str]]) -> tuple[int, bool]:
    """The number of simple directed cycles, and whether counting stopped early, which makes it a lower bound."""
    core = _without_loose_ends({(tail, head) for tail, head in edges if tail != head})
    if not core:
        return 0, False
    import networkx as nx

    index = {name: i for i, name in enumerate(sorted({end for edge in core for end in edge}))}
    graph = nx.DiGraph(sorted((index[tail], index[head]) for tail, head in core))
    counter = _Counter([sum(1 << head for head in graph.successors(node)) for node in range(len(index))])
    parts = [graph]
    while parts:
        part = parts.pop()
        counter.steps += 5 * part.number_of_edges()
        for members in sorted(sorted(nodes) for nodes in nx.strongly_connected_components(part) if len(nodes) > 1):
            hub = max(members, key=part.degree)
            rest = set(members) - {hub}
            if not counter.add_cycles_through(hub, sum(1 << node for node in rest)):
                return min(counter.cycles, MAX_CYCLES), True
            parts.append(nx.DiGraph([(tail, head) for tail in sorted(rest) for head in part[tail] if head in rest]))
    return counter.cycles, False


def _without_loose_ends(edges: set[tuple[str, str]]) -> set[tuple[str, str]]:
    # Association datasets have no cycles, and a few rounds show it without importing networkx.
    for _ in range(3):
        inner = {tail for tail, _ in edges} & {head for _, head in edges}
        edges = {(tail, head) for tail, head in edges if tail in inner and head in inner}
    return edges


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


@dataclass
class _Counter:
    successors: list[int]
    cycles: int = 0
    steps: int = 0

    def add_cycles_through(self, hub: int, others: int) -> bool:
        """Add the cycles through `hub` that stay within `others`; False when the budget ran out."""
        known: dict[tuple[int, int], int] = {}
        stack = [(hub, others, _members(self.successors[hub] & others), self.cycles)]
        while stack:
            if self.cycles > MAX_CYCLES or self.steps > _MAX_STEPS:
                return False
            node, free, onward, before = stack[-1]
            following = next(onward, None)
            if following is None:
                known[node, free] = self.cycles - before
                stack.pop()
                continue
            left = self._reachable(following, free & ~(1 << following))
            if (ways := known.get((following, left))) is not None:
                self.cycles += ways
                continue
            stack.append((following, left, _members(self.successors[following] & left), self.cycles))
            self.cycles += self.successors[following] >> hub & 1
        return True

    def _reachable(self, start: int, free: int) -> int:
        successors = self.successors
        frontier = successors[start] & free
        self.steps += 4
        if frontier.bit_count() == 1:
            # No choice here, so narrowing can wait; a long chain then costs linear time.
            return free
        unseen = free ^ frontier
        while frontier and unseen:
            node = frontier.bit_length() - 1
            found = successors[node] & unseen
            unseen ^= found
            frontier ^= found | 1 << node
            self.steps += 1
        return free ^ unseen
