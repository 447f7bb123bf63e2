"""What stands under what: headings, lead-ins, nested lists and tables, as one tree.

Chatbots indent their lists more loosely than Markdown allows, and text copied from a chat window has often lost its
marks, so no Markdown library reads these as a person does.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from medprobe.extraction.answers.cues import is_title
from medprobe.extraction.answers.excerpts import Excerpt, excerpt_of
from medprobe.extraction.answers.record import Span

_MARK = re.compile(
    r"(?:> ?)*(?P<indent>[ \t]*)(?:(?P<hashes>#{1,6})(?: +|(?=[A-Z][a-z])))?"
    r"(?:(?P<bullet>[-*+–—][ \t]+(?:\[[ xX]\] )?|[•‣◦▪·●○■][ \t]*|[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? )"
    r"|(?P<number>[*_]{0,2}(?:\(?\d{1,6}[.)]|\(?[a-h]\)|[a-h]\.)[ \t]+|\d\ufe0f?\u20e3 ?))?"
)
# A number after an emoji, a step, or the letter of a mnemonic.
_COUNTER = re.compile(r"^(?:\d{1,2}[.)]|Step \d{1,2}[:.]|[IVX]{2,4}\.|[A-Z] ?[-–—:=]) +")
_BOLD_LINE = re.compile(r"(?:\*\*|__)?(?:[^*_]|(?<=\w)_(?=\w))+(?:\*\*|__):?")
_RULE = re.compile(r"[-*_]{3,}")
_CELL_BREAK = re.compile(r"(?<!\\)\||\t")
_WORDS_IN_HEADING = 8
_WRAPPED_FROM = 55
# Ranks: a block stands under the nearest earlier one of a lower rank. Markdown's headings have 1 to 6.
_BOLD, _BARE, _LEAD_IN, _ITEM = 7, 8, 9, 10


class Line(NamedTuple):
    number: int
    start: int
    text: str


@dataclass(slots=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "table"]
    line: Line
    content: Excerpt = field(default_factory=Excerpt)
    children: list["Block"] = field(default_factory=list)
    # Of a table, the header first.
    rows: list[list[Excerpt]] = field(default_factory=list)


def lines_of(text: str) -> Iterator[Line]:
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        yield Line(number, start, line)
        start += len(line) + 1


def is_row(line: Line) -> bool:
    return line.text.lstrip().startswith("|") or len(_CELL_BREAK.findall(line.text[mark_of(line).end() :].strip())) > 0


def mark_of(line: Line) -> re.Match[str]:
    found = _MARK.match(line.text)
    assert found is not None
    return found


def _is_emoji(mark: re.Match[str]) -> bool:
    return (mark["bullet"] or "") >= "\u2600"


def spans_of_cells(line: Line) -> list[Span]:
    bare = line.text.strip(" ").removeprefix("|").removesuffix("|")
    start = line.start + line.text.index(bare)
    edges = [-1, *(found.start() for found in _CELL_BREAK.finditer(bare)), len(bare)]
    return [(start + before + 1, start + after) for before, after in pairwise(edges)]


def _unwrapped(lines: list[Line]) -> list[Line]:
    """Joins the lines of a paragraph that was wrapped at a fixed width."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1].text if joined else ""
        follows = bool(joined) and joined[-1].start + len(last) + 1 == line.start
        unfinished = len(last) > _WRAPPED_FROM and (last.rstrip()[-1:].isalnum() or last.rstrip().endswith(","))
        if follows and unfinished and line.text.lstrip()[:1].islower() and not mark_of(line)["number"]:
            joined[-1] = joined[-1]._replace(text=f"{last}\n{line.text}")
        else:
            joined.append(line)
    return joined


class _Builder:
    def __init__(self, text: str) -> None:
        self._text = text
        self.top: list[Block] = []
        self._open: list[tuple[float, Block]] = []

    def _place(self, block: Block, rank: float) -> None:
        while self._open and self._open[-1][0] >= rank:
            self._open.pop()
        (self._open[-1][1].children if self._open else self.top).append(block)
        self._open.append((rank, block))

    def add_table(self, lines: list[Line]) -> None:
        rows = [[excerpt_of(self._text, *span) for span in spans_of_cells(line)] for line in lines]
        self._place(Block("table", lines[0], rows=list(filter(any, rows))), _ITEM)
        self._open.pop()

    def add(self, line: Line) -> None:
        mark = mark_of(line)
        content = excerpt_of(self._text, line.start + mark.end(), line.start + len(line.text)).without(_COUNTER)
        if not content:
            if _RULE.fullmatch(line.text.strip()):
                self._open = [each for each in self._open if each[0] < _BOLD]
            return
        indent = len(mark["indent"].expandtabs(4))
        is_bold = bool(_BOLD_LINE.fullmatch(line.text[mark.end() :].strip())) and not content.text.endswith(".")
        if mark["hashes"]:
            self._place(Block("heading", line, content), len(mark["hashes"]))
        elif _is_emoji(mark) and (is_title(content.text) or self._ends_a_list(line)):
            self._place(Block("heading", line, content), _BARE)
        elif mark["number"] or mark["bullet"]:
            self._place(Block("item", line, content), self._rank_of_item(mark, indent, content, is_bold=is_bold))
        elif any(_ITEM <= rank < _ITEM + indent - 1 for rank, _ in self._open):
            self._place(Block("item", line, content), _ITEM + indent + 0.5)
        elif is_bold:
            self._place(Block("heading", line, content), _BOLD)
        else:
            self._add_unmarked(line, content)

    def _rank_of_item(self, mark: re.Match[str], indent: int, content: Excerpt, *, is_bold: bool) -> float:
        """At one indent, bullets stand under a number, and under a bullet that is only a bold label."""
        if mark["number"]:
            is_first = mark["number"].strip("*_(")[:2] in ("1.", "1)") or mark["number"][0].isalpha()
            above = self._open[-1] if self._open else None
            labelled = above and above[1].kind == "item" and above[1].content.text.endswith(":")
            return (
                above[0] + 0.01
                if above and labelled and is_first and above[0] >= _ITEM + indent
                else self._numbered(indent)
            )
        return _ITEM + indent + (0.25 if _is_emoji(mark) or (is_bold and content.text.endswith(":")) else 0.5)

    def _ends_a_list(self, line: Line) -> bool:
        """Whether a blank line parts it from the plain bullets under an emoji's heading."""
        emojis = [_is_emoji(mark_of(block.line)) for _, block in self._open]
        return any(emojis) and not emojis[-1] and self._text.endswith("\n\n", 0, line.start)

    def _numbered(self, indent: int) -> float:
        ranks = (rank for rank, block in reversed(self._open) if mark_of(block.line)["number"] and block.kind == "item")
        return next((rank for rank in ranks if int(rank) == _ITEM + indent), _ITEM + indent)

    def _add_unmarked(self, line: Line, content: Excerpt) -> None:
        """A short line may be a heading or an item that has lost its mark; only its words can tell."""
        words = len(content.text.partition(": ")[0].split())
        is_fragment = words <= _WORDS_IN_HEADING and (": " in content.text or content.text[-1] not in ".!:")
        in_list = any(rank >= _ITEM and mark_of(block.line).lastgroup != "indent" for rank, block in self._open)
        if is_fragment and ": " not in content.text and is_title(content.text):
            self._place(Block("heading", line, content), _BARE)
        elif is_fragment and self._open and not in_list and self._takes_items():
            self._place(Block("item", line, content), _ITEM)
        else:
            self._place(Block("paragraph", line, content), _LEAD_IN)

    def _takes_items(self) -> bool:
        last = self._open[-1][1]
        return last.kind != "paragraph" or last.content.text.endswith(":")


def outline_of(text: str, lines: list[Line]) -> list[Block]:
    """The tree of these lines of `text`. A list stands under the paragraph before it, whether or not that leads in."""
    builder = _Builder(text)
    for in_table, group in groupby(lines, key=is_row):
        run = list(group)
        if in_table and len(run) > 1:
            builder.add_table(run)
        else:
            for line in _unwrapped(run):
                builder.add(line)
    return builder.top
