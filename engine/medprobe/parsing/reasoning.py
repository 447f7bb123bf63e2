"""A reasoning model's drafts are not its answer."""

import re
from collections.abc import Iterator
from itertools import chain

_TAGS = "think|thinking|thought|reasoning|scratchpad|seed:think"
_OPENINGS = (
    rf"(?i:<(?:{_TAGS})>|\[THINK\])",
    r"<\|channel\|>analysis(?:<\|message\|>)?",
    # gpt-oss, from a server that drops its special tokens.
    r"\A\s*(?:assistant)?analysis(?=[A-Z\[\"*{\d])",
    r"<unused94>(?:thought)?|<\|channel>thought|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>",
    r"<details type=\"reasoning\"[^<>]{0,80}>",
    # Ollama's terminal, and Granite.
    r"\A\s*(?:Thinking\.\.\.\n(?=(?s:.*)\.\.\.done thinking)"
    r"|Here is my thought process:(?=(?s:.*)Here is my response:))",
)
_CLOSINGS = (
    rf"(?i:</(?:{_TAGS})>|\[/THINK\])",
    r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final(?:<\|message\|>)?|assistantfinal|\Afinal(?=[A-Z\[{])",
    r"<unused95>|<channel\|>|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>|\[BEGIN FINAL RESPONSE\]",
    r"\.\.\.done thinking\.|Here is my response:",
)
_MARK = re.compile(f"(?P<opening>{'|'.join(_OPENINGS)})|(?P<details></details>)|{'|'.join(_CLOSINGS)}")
# Where a mark may begin. Trying every mark at every place takes seconds in a large file.
_POSSIBLE_MARK = re.compile(r"<(?=/?(?i:th|re|sc|se|un|ch|de|\|))|\[(?=/?[TtB])|◁|assistantfinal|\.\.\.d|Here is my r")
_END_TOKEN = re.compile(r"(?:<\|(?:return|end|im_end|eot_id)\|>|<end_of_turn>|<turn\|>|\[END FINAL RESPONSE\])\s*\Z")
# Ordinary text too, so they close only a thought that was opened.
_COMMON_CLOSINGS = ("</details>", "Here is my response:")


def _marks(text: str) -> Iterator[re.Match[str]]:
    end = 0
    for start in chain([0], (found.start() for found in _POSSIBLE_MARK.finditer(text))):
        if start >= end and (mark := _MARK.match(text, start)):
            end = mark.end()
            yield mark


def _thoughts(text: str) -> list[tuple[int, int]]:
    """Some models write only the closing mark, and a cut-off one never does."""
    spans: list[tuple[int, int]] = []
    opening: re.Match[str] | None = None
    for mark in _marks(text):
        if mark["opening"]:
            opening = opening or mark
        elif mark[0] not in _COMMON_CLOSINGS or (opening and ("<details" in opening[0] or "Here is" in opening[0])):
            spans.append((opening.start() if opening else spans[-1][1] if spans else 0, mark.end()))
            opening = None
    return [*spans, (opening.start(), len(text))] if opening else spans


def without_reasoning(text: str) -> tuple[str, str]:
    """Split one reply into (answer, reasoning). The answer is what follows the last finished thought."""
    spans = _thoughts(text)
    # A thought that runs to the end after an answer was cut off, and leaves that answer standing.
    end = spans.pop()[0] if spans and spans[-1][1] == len(text) else len(text)
    start = spans[-1][1] if spans else 0
    reasoning = _MARK.sub("", f"{text[:start]}\n{text[end:]}")
    return _END_TOKEN.sub("", text[start:end]).strip(), reasoning.strip()


def blank_reasoning(text: str) -> str:
    """Pasted text, perhaps of several replies, with spaces over every thought, so that lines and offsets hold."""
    pieces, position = [], 0
    for start, end in _thoughts(text):
        pieces += [text[position:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
        position = end
    return "".join([*pieces, text[position:]])
