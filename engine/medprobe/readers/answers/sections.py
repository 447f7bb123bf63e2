"""Walks an outline from the top down, so that each heading and lead-in tells what the names under it are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from medprobe.claims import DENIAL
from medprobe.readers.answers.cues import FALSEHOODS, WARY, Role
from medprobe.readers.answers.items import NOTHING, Items, split_label
from medprobe.readers.answers.links import Frame
from medprobe.readers.answers.outline import Block
from medprobe.readers.answers.scope import Scope
from medprobe.readers.answers.tables import read_table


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
            listed = block.kind != "paragraph" and not place
            if block.kind == "paragraph" and split_label(sentence)[1]:
                inner = replace(inner, frames=scope.frames, is_explaining=scope.is_explaining)
            inner = self.items.sentence(sentence, inner, below, is_item=listed, is_heading=block.kind == "heading")
        self.items.settle(start)
        if block.kind == "paragraph" and not inner.frames and inner.topic and block.content.text.endswith(":"):
            inner = replace(inner, frames=(inner.topic,), is_explaining=False)
        elif not inner.frames and block.children:
            inner = self._by_kinds(block, inner)
        self.read(block.children, replace(inner, topic=None))
        self.items.settle(start)
        return replace(scope, drugs=inner.drugs) if block.kind == "paragraph" else scope

    def _by_kinds(self, block: Block, scope: Scope) -> Scope:
        """Where nothing says what a list is, its members do: drugs are offered, and symptoms are the concept's."""
        items = [child.content for child in block.children if child.kind == "item"]
        named = [names for names in map(self.items.names.sure, items) if names]
        offered = sum(names[0].is_treatment for names in named)
        felt = [name for names in named for name in names if "symptom" in name.kinds]
        own = self.items.names.sure(block.content)
        if offered and 2 * offered >= len(items) and not WARY.search(block.content.text):
            scope = replace(scope, frames=(Frame(Role.TREATMENT),), is_explaining=False)
            self.items.imply([name for name in own if len(block.content.text.split()) < 4], scope)
        elif 2 * len(felt) > len(items) and any(name.is_mere_symptom for name in felt) and not scope.drugs:
            scope = replace(scope, frames=(Frame(Role.SYMPTOM),), is_explaining=False)
        return scope

    def _under_myths(self, block: Block, scope: Scope) -> None:
        """Nothing here is taken as asserted; only what is denied in so many words is kept."""
        start = len(self.items.links)
        self._block(block, replace(scope, frames=NOTHING))
        self.items.links[start:] = [each for each in self.items.links[start:] if each.relation.startswith(DENIAL)]
