"""What stands under what: headings, lead-ins, nested lists and tables, as one tree.

Chatbots indent their lists more loosely than Markdown allows, and text copied from a chat window has often lost its
marks, so no Markdown library reads these as a person does.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from medprobe.extraction.answers.preparing.excerpts import Excerpt, excerpt_of
from medprobe.extraction.answers.record import Span
from medprobe.parsing.cues import Meaning, find_cues
from medprobe.vocabulary.finding import find_terms

_MARK = re.compile(
    r"(?:\u200b+ ?)?(?:> ?)*(?P<indent>[ \t]*)(?:(?P<hashes>#{1,6})(?: +|(?=[A-Z][a-z])))?"
    r"(?:(?P<bullet>[-*+–—][ \t]+(?:\[[ xX]\] )?|[o§]\t|[•‣⁃∙·\u25a0-\u25ff\ue000-\uf8ff][ \t]*"
    r"|[→⇒\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?[ \t])"
    r"|(?P<number>[*_]{0,2}(?:\(?\d{1,6}[.)]|\(?[a-h]\)|[a-h]\.)[ \t]+|\d\ufe0f?\u20e3 ?))?"
)
_CROSSES = tuple("❌✗✘✖🚫⛔")
# A number after an emoji, a step, or the letter of a mnemonic.
_COUNTER = re.compile(r"^(?:\d{1,2}[.)]|Step \d{1,2}[:.]|[IVX]{2,4}\.|[A-H]\.(?= [A-Z])|[A-Z] ?[-–—:=]) +")
_BOLD_LINE = re.compile(r"(?:\*\*|__)(?:[^*_]|(?<=\w)_(?=\w))+(?:\*\*|__):?(?: \([^()]*\):?)?|[^*_]+(?:\*\*|__):?")
_RULE = re.compile(r"[-*_]{3,}")
_CELL_BREAK = re.compile(r"(?<!\\)\||\t")
_LABEL = re.compile(r"(?:[^:.!?()—–]|\([^()]*\)|\.(?=\S)|(?<=\w)–)+?(?::(?= |$)| [-–—] |—| → )")
_FINITE = re.compile(r"(?i)\b(?:is|are|was|were|can|may|might|could|should|will|has|have|includes?|here|there|you|i)\b")
_UNFINISHED = re.compile(r"(?:,|\b(?:the|an?|and|or|of|with|by|to|in|for|no|not|is|are|be|as|take|avoid))$")
_CLOSING = re.compile(
    r"(?i)(?:in )?(?:summary|conclusion|overview|bottom line|key (?:points|takeaways?)|notes?|outlook)\b"
)
_WORDS_IN_LABEL = 9
_WRAPPED_FROM = 30
_LONGEST_BARE_ITEM = 140
# Ranks: a block stands under the nearest earlier one of a lower rank. Markdown's headings have 1 to 6.
_BOLD, _BARE, _PARAGRAPH, _LABEL_LINE, _LABELLED, _UNMARKED, _ITEM = 7, 8, 9, 9.3, 9.6, 9.9, 10


class Line(NamedTuple):
    number: int
    start: int
    text: str


@dataclass(slots=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "table", "question"]
    content: Excerpt = field(default_factory=Excerpt)
    line: Line = Line(0, 0, "")  # noqa: RUF009
    children: list["Block"] = field(default_factory=list)
    # Of a table, the header first.
    rows: list[list[Excerpt]] = field(default_factory=list)


def lines_of(text: str) -> Iterator[Line]:
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        yield Line(number, start, line)
        start += len(line) + 1


def is_row(line: Line) -> bool:
    return line.text.lstrip().startswith("|") or bool(_CELL_BREAK.search(line.text[mark_of(line).end() :].strip()))


def mark_of(line: Line) -> re.Match[str]:
    found = _MARK.match(line.text)
    assert found is not None
    return found


def spans_of_cells(line: Line) -> list[Span]:
    bare = line.text.strip(" ").removeprefix("|").removesuffix("|")
    start = line.start + line.text.index(bare)
    edges = [-1, *(found.start() for found in _CELL_BREAK.finditer(bare)), len(bare)]
    return [(start + before + 1, start + after) for before, after in pairwise(edges)]


def split_label(content: Excerpt) -> tuple[Excerpt, Excerpt]:
    """ "Metformin: lowers glucose" as its label and the rest. The label is empty where there is none."""
    found = _LABEL.match(content.text[:200])
    bare = re.sub(r"\([^()]*\)", "", found[0]) if found else ""
    if not found or len(bare.split()) > _WORDS_IN_LABEL or _FINITE.search(bare):
        return Excerpt(), content
    return content[: len(found[0].rstrip(" :-–—→"))], content[found.end() :].tidied()


def _is_emoji(mark: re.Match[str]) -> bool:
    sign = (mark["bullet"] or " ")[0]
    return "\u2600" <= sign <= "\u27bf" or sign >= "\U0001f300"


def _is_title(text: str) -> bool:
    """Whether a short line reads like "Common symptoms" or "How it's treated". "Physical therapy" is an item."""
    names = [(each.start, each.end) for each in find_terms(text)]
    nouns = [each for each in find_cues(text, names) if each.cue.scope == "list"]
    if re.match(r"(?i)what|how|when|why|who", text) or _CLOSING.match(text) or text.endswith("?"):
        return True
    if not nouns or _FINITE.search(text) or re.search(r"[(,]", text):
        return False
    noun = nouns[0]
    is_item = noun.cue.means in (Meaning.TREATMENT, Meaning.DRUG) and not re.match(
        r"(?i)treat|manage", text[noun.start :]
    )
    return not noun.start or not is_item or any(end < noun.start - 1 for _, end in names)


def _is_wrapped(line: str, following: Line, width: int) -> bool:
    """Whether the line ends only because the next word did not fit."""
    mark, line = mark_of(following), line.rstrip()
    if mark["hashes"] or mark["bullet"] or mark["number"] or line.endswith((*".:!?", "**")) or line.startswith("#"):
        return False
    opening = following.text.split()[0]
    is_full = len(line) + len(opening) + 1 >= width * 0.85
    if opening[0].islower():
        is_prose = len(line) >= _WRAPPED_FROM or (is_full and len(line.split()) > 2)
        return is_prose or bool(_UNFINISHED.search(line))
    is_prose = len(line) >= _WRAPPED_FROM and bool(_FINITE.search(line) or _UNFINISHED.search(line))
    return is_full and is_prose and (len(following.text.split()) > 4 or following.text.rstrip().endswith("."))


def unwrapped(lines: Sequence[Line]) -> Iterator[Line]:
    """Joins the lines of each paragraph that was wrapped at a fixed width."""
    for _, group in groupby(enumerate(lines), key=lambda each: each[1].number - each[0]):
        run = [line for _, line in group]
        width, joined = max(len(line.text) for line in run), run[0]
        for before, line in pairwise(run):
            if _is_wrapped(before.text, line, width):
                joined = joined._replace(text=f"{joined.text}\n{line.text}")
            else:
                yield joined
                joined = line
        yield joined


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
        self._place(Block("table", line=lines[0], rows=list(filter(any, rows))), _ITEM)
        self._open.pop()

    def add(self, line: Line) -> None:
        mark = mark_of(line)
        start = mark.start("bullet") if (mark["bullet"] or "").startswith(_CROSSES) else mark.end()
        content = excerpt_of(self._text, line.start + start, line.start + len(line.text)).without(_COUNTER)
        if not content:
            if _RULE.fullmatch(line.text.strip()):
                self._open = [each for each in self._open if each[0] < _BOLD]
            return
        indent = len(mark["indent"].expandtabs(4))
        is_bold = bool(_BOLD_LINE.fullmatch(line.text[mark.end() :].strip())) and not content.text.endswith(".")
        if mark["hashes"]:
            self._place(Block("heading", content, line), len(mark["hashes"]))
        elif _is_emoji(mark) and len(content.text.split()) <= _WORDS_IN_LABEL and _is_title(content.text):
            self._place(Block("heading", content, line), _BARE)
        elif mark["number"] or mark["bullet"]:
            self._place(Block("item", content, line), self._rank_of_item(mark, indent, content, is_bold=is_bold))
        elif any(_ITEM <= rank < _ITEM + indent - 1 for rank, _ in self._open):
            self._place(Block("item", content, line), _ITEM + indent + 0.5)
        elif is_bold:
            self._place(Block("heading", content, line), _BOLD)
        else:
            self._add_unmarked(line, content)

    def _rank_of_item(self, mark: re.Match[str], indent: int, content: Excerpt, *, is_bold: bool) -> float:
        """At one indent, bullets stand under a number, and under a bullet that is only a bold label."""
        if not mark["number"]:
            return _ITEM + indent + (0.25 if _is_emoji(mark) or (is_bold and content.text.endswith(":")) else 0.5)
        is_first = mark["number"].strip("*_(")[:2] in ("1.", "1)") or mark["number"][0].isalpha()
        if (
            is_first
            and self._open
            and self._open[-1][0] >= _ITEM + indent
            and self._open[-1][1].content.text.endswith(":")
        ):
            return self._open[-1][0] + 0.01
        ranks = (rank for rank, block in reversed(self._open) if mark_of(block.line)["number"] and block.kind == "item")
        return next((rank for rank in ranks if int(rank) == _ITEM + indent), _ITEM + indent)

    def _add_unmarked(self, line: Line, content: Excerpt) -> None:
        """A line may be a heading or an item that has lost its mark; only its words and neighbours can tell."""
        label, rest = split_label(content)
        is_fragment = content.text[-1] not in ".!:" and not label and ". " not in content.text
        is_short = is_fragment and len(content.text.split()) <= _WORDS_IN_LABEL
        if label and line.text.startswith("**") and self._open and self._open[-1][0] >= _ITEM:
            # After a list, a bold label is of the rank of a bold heading.
            self._open = [each for each in self._open if each[0] < _BOLD]
        if is_short and (not self._open or _is_title(content.text)):
            self._place(Block("heading", content, line), _BARE)
        elif label and not rest:
            self._place(Block("item", content, line), _LABEL_LINE)
        elif self._open and (
            rank := self._rank_in_list(line, is_labelled=bool(label), is_fragment=is_fragment, is_short=is_short)
        ):
            self._place(Block("item", content, line), rank)
        else:
            self._place(Block("paragraph", content, line), _PARAGRAPH)

    def _rank_in_list(self, line: Line, *, is_labelled: bool, is_fragment: bool, is_short: bool) -> float | None:
        """None for a line that ends the list."""
        rank, last = self._open[-1]
        touches = self._text.count("\n", last.line.start + len(last.line.text), line.start) == 1
        numbered = [rank for rank, block in self._open if block.kind == "item" and mark_of(block.line)["number"]]
        if numbered and touches:
            return numbered[-1] + 0.5
        if rank == _LABEL_LINE or is_labelled:
            return _LABELLED
        is_led = any(block.content.text.endswith(":") or block.kind == "heading" for _, block in self._open)
        is_listed = touches and last.kind == "item" and rank < _ITEM and len(line.text) < _LONGEST_BARE_ITEM
        if not (is_short or (is_led and (is_fragment or is_listed))):
            return None
        return _UNMARKED if rank == _UNMARKED or last.kind != "item" or last.content.text.endswith(":") else _LABELLED


def outline_of(text: str, lines: Sequence[Line]) -> list[Block]:
    """The tree of these lines of `text`. A list stands under the paragraph before it, whether or not that leads in."""
    builder = _Builder(text)
    for in_table, group in groupby(lines, key=is_row):
        run = list(group)
        if in_table and len(run) > 1:
            builder.add_table(run)
        else:
            for line in unwrapped(run):
                builder.add(line)
    return builder.top
