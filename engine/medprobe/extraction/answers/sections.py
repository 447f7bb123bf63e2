"""Walks an outline from the top down, so that each heading and lead-in tells what the names under it are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from medprobe.claims import DENIAL
from medprobe.extraction.answers.cues import FALSEHOODS, Role
from medprobe.extraction.answers.excerpts import Excerpt
from medprobe.extraction.answers.items import NOTHING, Items, by_kinds, split_label
from medprobe.extraction.answers.outline import Block
from medprobe.extraction.answers.scope import Scope
from medprobe.extraction.answers.tables import read_table

_WORDS_IN_CLASS = 4


@dataclass(slots=True)
class Sections:
    items: Items
    # Offered each block first; true if it has read the block's own line.
    other_notation: Callable[[Block, Scope], bool]

    def read(self, blocks: Sequence[Block], scope: Scope) -> None:
        for block in blocks:
            if self.other_notation(block, scope):
                self.read(block.children, scope)
            elif block.kind == "table":
                read_table(self.items, block.rows, replace(scope, topic=None))
            elif block.kind != "paragraph" and FALSEHOODS.search(block.content.text) and block.children:
                self._under_myths(block, scope)
            else:
                scope = self._block(block, scope)

    def _block(self, block: Block, scope: Scope) -> Scope:
        """Gives the scope of the next block, to which a paragraph passes on the drug that it was about."""
        start, inner, sentences = len(self.items.links), replace(scope, topic=None), list(block.content.sentences())
        for place, sentence in enumerate(sentences):
            is_last = place == len(sentences) - 1
            below = block.children if is_last else []
            is_item = block.kind != "paragraph" and not place
            if block.kind == "paragraph" and split_label(sentence)[1]:
                inner = replace(inner, frames=scope.frames, is_explaining=scope.is_explaining)
            inner = self.items.sentence(sentence, inner, below, is_item=is_item, is_heading=block.kind == "heading")
        self.items.settle(start)
        if block.kind == "paragraph" and not inner.frames and inner.topic and block.content.text.endswith(":"):
            inner = replace(inner, frames=(inner.topic,), is_explaining=False)
        inner = replace(inner, topic=None)
        listed = [] if inner.frames else list(takewhile(lambda child: child.kind == "item", block.children))
        self.read(listed, self._by_kinds(block.content, listed, inner))
        self.read(block.children[len(listed) :], inner)
        self.items.settle(start)
        return replace(scope, drugs=inner.drugs) if block.kind == "paragraph" else scope

    def _by_kinds(self, lead: Excerpt, listed: Sequence[Block], scope: Scope) -> Scope:
        """A class of drugs over its members is offered with them."""
        inner = by_kinds(lead, [self.items.names.sure(item.content) for item in listed], scope)
        if listed and inner.has(Role.TREATMENT) and len(lead.text.split()) < _WORDS_IN_CLASS:
            self.items.imply(self.items.names.sure(lead), inner)
        return inner

    def _under_myths(self, block: Block, scope: Scope) -> None:
        """Nothing here is taken as asserted; only what is denied in so many words is kept."""
        start = len(self.items.links)
        self._block(block, replace(scope, frames=NOTHING))
        self.items.links[start:] = [each for each in self.items.links[start:] if each.relation.startswith(DENIAL)]
