"""Packing token sequences into a prefix tree, so that what they share is computed once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

Tokens = Sequence[int]


def shared_length(first: Tokens, second: Tokens) -> int:
    """How many leading tokens two sequences have in common."""
    differing = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def trunk_length(sequences: Sequence[Tokens]) -> int:
    """The prefix common to all, leaving each sequence at least its last token."""
    return min(shared_length(min(sequences, key=list), max(sequences, key=list)), min(map(len, sequences)) - 1)


@dataclass
class Tree:
    """Tokens in an order where a parent precedes its children. A parent of -1 is the end of the trunk."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    _children: dict[tuple[int, int], int] = field(default_factory=dict)

    def append(self, parent: int, token: int) -> int:
        """Add a new node and return its place."""
        self.tokens.append(token)
        self.parents.append(parent)
        self.depths.append(self.depths[parent] + 1 if parent >= 0 else 0)
        return len(self.tokens) - 1

    def add(self, branch: Tokens) -> int:
        """Add a sequence, reusing the nodes of any earlier one that starts alike, and return its last node."""
        node = -1
        for token in branch:
            if (node, token) not in self._children:
                self._children[node, token] = self.append(node, token)
            node = self._children[node, token]
        return node


def packs(sequences: Sequence[Tokens], trunk: int, most_tokens: int, most_sequences: int) -> Iterator[list[int]]:
    """Group sequence numbers, in order, so that each group's tree stays near `most_tokens`."""
    group: list[int] = []
    tree = Tree()
    for index, sequence in enumerate(sequences):
        tree.add(sequence[trunk:])
        group.append(index)
        if len(tree.tokens) >= most_tokens or len(group) >= most_sequences:
            yield group
            group, tree = [], Tree()
    if group:
        yield group
