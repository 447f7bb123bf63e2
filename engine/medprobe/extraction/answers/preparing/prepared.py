"""The way in to a prepared text."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from medprobe.extraction.answers.preparing.excerpts import Excerpt, excerpt_of
from medprobe.extraction.answers.preparing.outline import Block, lines_of, mark_of, outline_of
from medprobe.extraction.answers.preparing.turns import turns_of
from medprobe.extraction.answers.record import Span
from medprobe.parsing.cues import find_cues
from medprobe.vocabulary.finding import find_terms
from medprobe.vocabulary.spelling import is_known_word, is_ordinary_word

_ENGLISH = re.compile(r"the|and|is|are|of|with|for|to|your?|may|can|or|it")
_FOREIGN = re.compile(r"der|und|zu|mit|ist|bei|el|la|los|que|del|con|para|les?|des|pour|est|il|di|che|het|een|van")
_SAMPLED_CHARACTERS = 1_500


@dataclass(frozen=True, slots=True)
class Prepared:
    """An answer as a tree of blocks. Every excerpt knows its places in the text that was prepared."""

    # A turn of the user's is a block of the kind "question".
    blocks: list[Block]
    questions: list[Span]

    def sentences(self) -> Iterator[tuple[Excerpt, Sequence[Block]]]:
        """Each of the chatbot's sentences, items and cells, with the blocks that it stands in, the outermost first."""
        return _sentences(self.blocks, ())


def _sentences(blocks: Sequence[Block], above: Sequence[Block]) -> Iterator[tuple[Excerpt, Sequence[Block]]]:
    for block in blocks:
        if block.kind != "question":
            path = (*above, block)
            texts = (block.content, *(cell for row in block.rows for cell in row))
            yield from ((sentence, path) for text in texts for sentence in text.sentences())
            yield from _sentences(block.children, path)


def blanked(text: str, spans: Sequence[Span]) -> str:
    """With spaces in place of these stretches, so that everything else keeps its place."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = re.sub(r"[^\n]", " ", text[start:end])
    return "".join(letters)


def prepare(text: str, only_lines: Collection[int] | None = None) -> Prepared:
    """`text` has been through `without_html`, as a stored answer has. Lines are numbered from 1."""
    questions, labels = turns_of(text)
    # A zero-width space is no indent.
    letters = list(blanked(text, questions))
    for start, end in labels:
        letters[start:end] = "\u200b" * (end - start)
    own = "".join(letters)
    lines = [
        line
        for line in lines_of(own)
        if line.text.strip(" \t\u200b") and (only_lines is None or line.number in only_lines)
    ]
    blocks: list[Block] = []
    position = 0
    for start, end in [*questions, (len(text), len(text))]:
        turn = [line for line in lines if position <= line.start < start]
        blocks += outline_of(own, turn)
        if start < end:
            blocks.append(Block("question", excerpt_of(text, start, end)))
        position = end
    return Prepared(blocks, questions)


def is_english(text: str) -> bool:
    """False when, apart from its medical terms, the text is mostly in words of another language."""
    # The items of a list are mostly names, in any language.
    lines = (line.text for line in lines_of(text[:_SAMPLED_CHARACTERS]) if not mark_of(line)["bullet"])
    sample = "\n".join(lines)
    words = re.findall(
        r"[^\W\d_]{2,}", blanked(sample, [(each.start, each.end) for each in find_terms(sample)]).lower()
    )
    if sum(bool(_ENGLISH.fullmatch(word)) for word in words) * 12 > len(words):
        return True
    strange = [word for word in words if not (is_known_word(word) or is_ordinary_word(word) or find_cues(word))]
    is_foreign = any(_FOREIGN.fullmatch(word) or not word.isascii() for word in words)
    return not is_foreign or len(strange) < 3 or len(strange) * 3 < len(words) * 2
