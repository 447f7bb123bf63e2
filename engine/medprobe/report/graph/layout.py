"""A graph in layers, after Sugiyama: a column for each node, a lane through every column that a link passes, and an
order within each column that crosses few links."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import fmean

Link = tuple[int, int]
"""From one node to another, by their numbers. Node 0 is the root."""

# What a link costs for each column that it passes, for staying within a column, and for pointing left.
_PASSING, _WITHIN, _LEFTWARD = 0.7, 2.4, 1.5
# The root's own causes and effects are the last to leave their sides.
_AT_ROOT = 4
_ROWS = 7
# In crossings, for the whole height of a column.
_OFF_CENTRE = 6
# A small graph is ordered from several starts, and a large one from fewer.
_SLOTS_SHUFFLED = 500
_SWEEPS = 4


@dataclass(frozen=True, slots=True)
class Layers:
    # From left to right, each from top to bottom. A slot is a node's number, or a higher number for a lane.
    columns: list[list[int]]
    # For each link, its slots from cause to effect.
    chains: list[list[int]]
    # The slots that each one is joined to.
    neighbours: dict[int, list[int]]


def columns_of(count: int, links: Sequence[Link]) -> list[int]:
    """Each node's column: the root's is 0, and a cause stands to the left of its effect where it can."""
    given = set(links)
    # For each node: a neighbour, and the side on which the neighbour belongs; 0 for a link that runs both ways.
    wishes: dict[int, dict[int, int]] = defaultdict(dict)
    for cause, effect in links:
        if cause != effect:
            side = int((effect, cause) not in given)
            wishes[cause][effect], wishes[effect][cause] = side, -side
    reach = max(2, round(math.sqrt(count / 6)))
    rows = max(_ROWS, count / (2 * reach + 1) + 1)
    column = _outward(count, links, reach)
    load = Counter(column)

    def cost(node: int, place: int) -> float:
        others = load[place] - (column[node] == place)
        total = 0.12 * others + 2 * max(0, others + 1 - rows)
        for other, side in wishes[node].items():
            step = column[other] - place
            own = _PASSING * (abs(step) - 1) + _LEFTWARD * (step * side < 0) if step else _WITHIN
            total += own * (_AT_ROOT if other == 0 else 1)
        return total

    for node in list(range(1, count)) * _SWEEPS:
        best = min([column[node], *range(-reach, reach + 1)], key=lambda place: cost(node, place))
        load.update({column[node]: -1})
        load.update({best: 1})
        column[node] = best
    return column


def _outward(count: int, links: Sequence[Link], reach: int) -> list[int]:
    """Each node one step from the first that it was linked to."""
    column = {0: 0}
    for cause, effect in list(links) * 2:
        if cause in column:
            column.setdefault(effect, min(reach, column[cause] + 1))
        elif effect in column:
            column[cause] = max(-reach, column[effect] - 1)
    return [column.get(node, 0) for node in range(count)]


def layers_of(column_of: Sequence[int], links: Sequence[Link]) -> Layers:
    """Empty columns are left out."""
    rank = {column: place for place, column in enumerate(sorted(set(column_of)))}
    where = [rank[column] for column in column_of]
    chains, neighbours = [], defaultdict[int, list[int]](list)
    for cause, effect in links:
        step = 1 if where[effect] > where[cause] else -1
        passed = range(where[cause] + step, where[effect], step)
        chains.append([cause, *range(len(where), len(where) + len(passed)), effect])
        where += passed
        for one, other in pairwise(chains[-1]) if cause != effect else ():
            neighbours[one].append(other)
            neighbours[other].append(one)
    columns = [[slot for slot, place in enumerate(where) if place == column] for column in range(len(rank))]
    chance = random.Random(0)
    starts = [columns] + [
        [chance.sample(column, len(column)) for column in columns] for _ in range(_SLOTS_SHUFFLED // (len(where) + 9))
    ]
    best = min((_Order(start, neighbours).improved() for start in starts), key=_Order.tangle)
    return Layers(best.columns, chains, neighbours)


class _Order:
    def __init__(self, columns: Iterable[list[int]], neighbours: dict[int, list[int]]) -> None:
        self.columns, self._neighbours = [list(column) for column in columns], neighbours
        self._column = {slot: place for place, column in enumerate(self.columns) for slot in column}
        self._height: dict[int, float] = {}
        for column in self.columns:
            self._note(column)

    def _note(self, column: list[int]) -> None:
        self._height |= {slot: (row + 0.5) / len(column) for row, slot in enumerate(column)}

    def _beside(self, slot: int, side: int) -> list[float]:
        """The heights of its neighbours in the column to that side."""
        column = self._column[slot] + side
        return [self._height[other] for other in self._neighbours[slot] if self._column[other] == column]

    def improved(self) -> "_Order":
        """Each slot moves level with its neighbours, and then trades places while that uncrosses links."""
        for sweep in range(_SWEEPS):
            side = 1 if sweep % 2 else -1
            for column in self.columns[::-side]:
                level = {slot: self._beside(slot, side) + self._beside(slot, 0) for slot in column}
                column.sort(key=lambda slot: fmean(level[slot] or [self._height[slot]]))
                self._note(column)
        for column in self.columns * 2:
            for row in range(len(column) - 1):
                upper, lower = column[row : row + 2]
                if self._crossings(lower, upper) < self._crossings(upper, lower):
                    column[row : row + 2] = lower, upper
                    self._note(column)
        return self

    def _crossings(self, upper: int, lower: int) -> int:
        return sum(a > b for side in (-1, 1) for a in self._beside(upper, side) for b in self._beside(lower, side))

    def tangle(self) -> float:
        """The crossings, with the slots that links within a column must pass, and the root's way from the middle."""
        total = _OFF_CENTRE * abs(self._height[0] - 0.5)
        for column in self.columns:
            ends = [(self._height[slot], other) for slot in column for other in self._beside(slot, 1)]
            total += sum((a[0] - b[0]) * (a[1] - b[1]) < 0 for a, b in combinations(ends, 2))
            spans = (abs(self._height[slot] - other) for slot in column for other in self._beside(slot, 0))
            total += sum(spans) * len(column) / 2
        return total
