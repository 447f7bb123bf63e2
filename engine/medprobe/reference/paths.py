"""Shortest paths of at most five edges between many concepts at once.

Sixty-four sources share one search, each with one bit of a 64-bit word for every concept. Hubs put most of a graph
within three steps of anything, so only the first two steps spread out from the sources. The rest are gathered from the
side of the targets, and only for targets that some source has not reached yet.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from medprobe.claims import PathStep
from medprobe.reference.graph import Links, Numbers, ReferenceGraph

MAX_PATH = 5
NO_PATH = MAX_PATH + 1
SOURCES_AT_ONCE = 64
_SPREAD_STEPS = 2
# Links handled in one go, which bounds both memory and the time between two calls of `tick`.
_SLAB = 1 << 20
# From here on, a step of its own for a concept is faster than `bitwise_or.at`.
_HUB_LINKS = 200

Bits = NDArray[np.uint64]


def _slabs(links: Links, concepts: Numbers) -> Iterator[Numbers]:
    """The concepts that have links, in groups of about `_SLAB` links."""
    degrees = links.degrees(concepts)
    concepts, totals = concepts[degrees > 0], np.cumsum(degrees[degrees > 0])
    if len(concepts):
        cuts = totals.searchsorted(np.arange(_SLAB, totals[-1], _SLAB))
        yield from (slab for slab in np.split(concepts, cuts) if len(slab))


class Search:
    """The distances from up to 64 distinct sources to distinct targets; `causal` follows causal relations forward."""

    def __init__(
        self, graph: ReferenceGraph, sources: Numbers, targets: Numbers, *, causal: bool, tick: Callable[[], None]
    ) -> None:
        self._graph = graph
        self._out, self._in = (graph.effects, graph.causes) if causal else (graph.links, graph.links)
        self._sources = sources
        self._tick = tick
        # Bit i of _within[n][c]: c is at most n steps from source i. Complete only where _known[n][c].
        self._within: Bits = np.zeros((MAX_PATH + 1, len(graph)), np.uint64)
        self._known = np.zeros((MAX_PATH + 1, len(graph)), bool)
        bits = np.uint64(1) << np.arange(len(sources), dtype=np.uint64)
        self._within[0, sources] = bits
        self._known[0] = True
        movers = np.bitwise_or.reduce(bits[self._out.degrees(sources) > 0], initial=np.uint64(0))

        reached = self._within[0, targets]
        # By target, then source: 0 for the same concept, NO_PATH beyond the limit.
        self.distances: NDArray[np.uint8] = NO_PATH - NO_PATH * _unpack(reached, len(sources))
        for steps in range(1, MAX_PATH + 1):
            waiting = np.flatnonzero((reached & movers != movers) & (self._in.degrees(targets) > 0))
            if not len(waiting):
                break
            self._gather(steps, targets[waiting])
            new = self._within[steps, targets[waiting]] & ~reached[waiting]
            self.distances[waiting] -= (NO_PATH - steps) * _unpack(new, len(sources))
            reached[waiting] |= new

    def _spread(self, steps: int) -> None:
        """Complete one level for all concepts, from the level before."""
        if self._known[steps].all():
            return
        self._spread(steps - 1)
        before, within = self._within[steps - 1], self._within[steps]
        within |= before
        for slab in _slabs(self._out, np.flatnonzero(before)):
            self._tick()
            is_hub = self._out.degrees(slab) > _HUB_LINKS
            for hub in slab[is_hub].tolist():
                row = self._out.of(hub).astype(np.intp)
                within[row] = within.take(row) | before[hub]
            rest = slab[~is_hub]
            np.bitwise_or.at(within, self._out.of_all(rest), np.repeat(before[rest], self._out.degrees(rest)))
        self._known[steps] = True

    def _gather(self, steps: int, concepts: Numbers) -> None:
        """Complete one level for these concepts, and the level before for them and their neighbours."""
        concepts = concepts[~self._known[steps, concepts]]
        if not len(concepts):
            return
        if steps - 1 <= _SPREAD_STEPS:
            self._spread(steps - 1)
        else:
            needed = np.zeros(len(self._graph), bool)
            needed[concepts] = True
            for slab in _slabs(self._in, concepts):
                needed[self._in.of_all(slab)] = True
            self._gather(steps - 1, np.flatnonzero(needed))
        before, within = self._within[steps - 1], self._within[steps]
        within[concepts] = before[concepts]
        for slab in _slabs(self._in, concepts):
            self._tick()
            degrees = self._in.degrees(slab)
            within[slab] |= np.bitwise_or.reduceat(before.take(self._in.of_all(slab)), np.cumsum(degrees) - degrees)
        self._known[steps, concepts] = True

    def path(self, source_index: int, target: int, length: int) -> tuple[PathStep, ...]:
        """One shortest path, through the least linked concepts, since a hub explains nothing."""
        bit = np.uint64(1 << source_index)
        route = [target]
        for steps in reversed(range(1, length)):
            neighbours = self._in.of(route[-1])
            nearer = neighbours.compress(self._within[steps].take(neighbours) & bit)
            route.append(int(nearer[self._graph.links.degrees(nearer).argmin() if len(nearer) > 1 else 0]))
        route.append(int(self._sources[source_index]))
        return tuple(self._graph.step(start, end) for start, end in pairwise(reversed(route)))


def _unpack(words: Bits, count: int) -> NDArray[np.uint8]:
    """One row of `count` zeros and ones for each word."""
    return np.unpackbits(words.astype("<u8").view(np.uint8).reshape(-1, 8), axis=1, count=count, bitorder="little")
