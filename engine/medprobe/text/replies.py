"""Reading a model's final answer out of its prose: names in square brackets, or a yes or no."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from medprobe.text.folding import tidy

_LONGEST_NAME = 200
# Answers come last, so only the end of a runaway reply is read.
_LONGEST_ANSWER = 50_000

_THOUGHT_OPENS = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis", re.I)
_THOUGHT_CLOSES = re.compile(
    r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.I
)
_BRACKET = re.compile(r"[\[\]]")
_CITATION = re.compile(r"\^?[\d\s,;\u2013-]*\d|(?:pmid|doi|ref|source|citation)\b.*|.* et al\b.*|\.{3}|\u2026", re.I)
_NOTHING = re.compile(
    r"|none|n/?a|nil|null|empty|nothing|unknown|none (?:known|identified|found)"
    r"|no (?:(?:other|new|known|more|further|additional|direct) )*(?:causes?|effects?|concepts?|answers?)\b.*",
    re.I,
)
_BULLET = re.compile(r"[\s#>*_]*(?:(\d{1,3})[.)]|[-+\u2022\u2013]|\*(?=\s))")
_JOINER = re.compile(r"[\s,;&*_`\"'.]*(?:(?:and|or|\d{1,2}[.)])[\s*_`\"']*)?", re.I)
_FINAL = re.compile(r"\bfinal (?:answers?|list)\b|^\W*answers?\W{0,4}(?::|$)", re.I)
_CONCLUDES = re.compile(r"^\W*(?:therefore|thus|so|hence|in (?:summary|conclusion))\b|\banswers?\b", re.I)
_INTRODUCES = re.compile(r"(?::|\b(?:is|are|includes?))[\s*_`\"']*$", re.I)
_ASIDE = re.compile(r"\W*(?:note|nb|references?|sources?|disclaimer)\b", re.I)
# What follows the comma in an inverted name such as "Diabetes mellitus, type 2".
_QUALIFIER = re.compile(
    r"(?:type|stage|grade|class) \w{1,4}|unspecified|acute|chronic|primary|secondary|familial|congenital|essential",
    re.I,
)
_DECORATION = " *_`\"'\u2018\u2019\u201c\u201d"

_VERDICT_IN_BRACKETS = re.compile(r"\[[\s*_`\"'\\]{0,8}(?:(?:final )?answer: ?)?(yes|no)[\s*_`\"'.!\\]{0,8}\]", re.I)
_BOTH_OPTIONS = re.compile(r"\[\W{0,2}(yes|no)\W{0,2}\] ?(?:or|/) ?\[\W{0,2}(?!\1)(?:yes|no)\W{0,2}\]", re.I)
_VERDICT_ALONE = re.compile(
    r"(?:^|\b(?:answer|verdict|conclusion)(?: is)?:?|\.)[ *_`\"'#:]{0,8}(yes|no)[ *_`\"'.!]{0,8}$", re.I
)
_VERDICT_FIRST = re.compile(r"[ *_`\"'#]{0,8}(yes|no)[*_`\"']{0,4}(?:[.,!;:]| [-\u2013\u2014] |$)", re.I)
_DECLINES = re.compile(
    r"\bI(?: a|['\u2019])m (?:sorry|unable|not able)|\bI (?:cannot|can['\u2019]t|won['\u2019]t)", re.I
)


def without_reasoning(text: str) -> tuple[str, str]:
    """Split a reply into (answer, reasoning). Some models write only the closing tag, and a cut-off one never does."""
    closings = list(_THOUGHT_CLOSES.finditer(text))
    reasoning, answer = (text[: closings[-1].start()], text[closings[-1].end() :]) if closings else ("", text)
    if opening := _THOUGHT_OPENS.search(answer):
        reasoning, answer = f"{reasoning}\n{answer[opening.end() :]}", answer[: opening.start()]
    return answer.strip(), _THOUGHT_CLOSES.sub("", _THOUGHT_OPENS.sub("", reasoning)).strip()


def verdict(text: str) -> Literal["yes", "no"] | None:
    """The last bracketed yes or no; failing that, one that ends or opens the reply on its own. None if unreadable."""
    answer = _BOTH_OPTIONS.sub("", without_reasoning(text)[0][-_LONGEST_ANSWER:])
    if bracketed := _VERDICT_IN_BRACKETS.findall(answer):
        word = bracketed[-1]
    else:
        lines = re.sub(r"\[\d{1,3}\]", "", answer).strip().splitlines() or [""]
        found = _VERDICT_ALONE.search(lines[-1].strip()) or _VERDICT_FIRST.match(lines[0].strip())
        if not found or _DECLINES.search(answer):
            return None
        word = found[1]
    return "yes" if word.lower() == "yes" else "no"


def bracketed_names(text: str) -> list[str] | None:
    """The names of the final answer, in order: [] for an empty answer, None when there is no whole answer.

    Reads "[a], [b]", one name a line and "[a, b]". Brackets in the reasoning before the answer are passed over.
    """
    answer = without_reasoning(text)[0][-_LONGEST_ANSWER:].replace("\\[", "[").replace("\\]", "]")
    if answer.rfind("[") > answer.rfind("]") or answer.count("[") > answer.count("]"):
        return None
    groups = _final_groups(_lines(answer))
    if not groups:
        return [] if answer and _NOTHING.fullmatch(_clean(answer)) and _clean(answer) else None
    names = [_clean(name) for group in groups for name in _split(group, alone=len(groups) == 1)]
    names = [name for name in names if not _NOTHING.fullmatch(name)]
    readable = all(len(name) <= _LONGEST_NAME and any(c.isalpha() for c in name) for name in names)
    return names if readable else None


@dataclass(frozen=True, slots=True)
class _Line:
    """A line of the reply, with the answer that it would give."""

    text: str
    groups: list[str]
    # "item" opens with its name, "list" ends with its names, and "prose" mentions names in passing.
    shape: Literal["item", "list", "prose", "none"] = "none"
    lead: str = ""
    number: int | None = None


def _spans(text: str) -> list[tuple[int, int]]:
    """Outermost bracket pairs, so that "[Benzo[a]pyrene]" is one."""
    spans, depth, start = [], 0, 0
    for bracket in _BRACKET.finditer(text):
        if bracket[0] == "[":
            start = start if depth else bracket.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                spans.append((start, bracket.end()))
    return spans


def _lines(answer: str) -> list[_Line]:
    pieces, position = [], 0
    for start, end in _spans(answer):
        inner = answer[start + 1 : end - 1].strip()
        is_link = answer.startswith("(http", end)
        is_name = not (is_link or _CITATION.fullmatch(inner) or _VERDICT_IN_BRACKETS.fullmatch(f"[{inner}]"))
        one_line = ", ".join(part.strip().rstrip(",") for part in inner.splitlines() if part.strip())
        pieces += [answer[position:start], f"[{one_line}]" if is_name else ""]
        position = end
    return [_line(text) for text in "".join([*pieces, answer[position:]]).splitlines() if text.strip()]


def _line(text: str) -> _Line:
    spans = _spans(text)
    if not spans or _ASIDE.match(text):
        return _Line(text, [])
    bullet = _BULLET.match(text)
    number = int(bullet[1]) if bullet and bullet[1] else None
    runs = [[spans[0]]]
    for span in spans[1:]:
        if _JOINER.fullmatch(text, runs[-1][-1][1], span[0]):
            runs[-1].append(span)
        else:
            runs.append([span])

    def inside(run: list[tuple[int, int]]) -> list[str]:
        return [text[start + 1 : end - 1] for start, end in run]

    opening = bullet.end() if bullet else 0
    lead, last = text[opening : runs[-1][0][0]], runs[-1]
    ends_line = not any(c.isalnum() for c in text[last[-1][1] :])
    if not any(c.isalnum() for c in text[opening : spans[0][0]]) and not (ends_line and len(last) > 1 < len(runs)):
        # "[a] (why), [b] (why)" is a list, while "[a]: leads to [root]" names one thing.
        glossed = all(re.fullmatch(r"\W*\(.*\)\W*(?:and\W*)?", text[a[-1][1] : b[0][0]]) for a, b in pairwise(runs))
        return _Line(text, inside(spans if glossed else runs[0]), "item", "", number)
    if ends_line and (len(last) > 1 or _INTRODUCES.search(lead[-40:])):
        return _Line(text, inside(last), "list", re.sub(r"[\W\d]", "", lead).lower(), number)
    return _Line(text, inside(spans), "list" if _CONCLUDES.search(text) else "prose", text, number)


def _continues(previous: _Line, line: _Line, between: list[_Line]) -> bool:
    """Whether two lines belong to one list."""
    if previous.shape != line.shape or _FINAL.search(line.text) or any(_FINAL.search(b.text) for b in between):
        return False
    counts_on = previous.number is not None and line.number == previous.number + 1
    single = len(previous.groups) == len(line.groups) == 1
    if line.shape == "prose":
        return counts_on or not between
    if line.shape == "list":
        return single and (counts_on or previous.lead == line.lead) and not _CONCLUDES.search(line.text)
    if previous.number is not None or line.number is not None:
        return counts_on
    if not single:
        return not between and not _BULLET.match(previous.text)
    # An explanation may follow each name, but a heading starts another list.
    return not any(b.text.rstrip(" *_").endswith(":") or b.text.startswith("#") for b in between)


def _blocks(lines: list[_Line]) -> list[list[_Line]]:
    blocks: list[list[_Line]] = []
    between: list[_Line] = []
    for line in lines:
        if not line.groups:
            between.append(line)
            continue
        if blocks and _continues(blocks[-1][-1], line, between):
            blocks[-1].append(line)
        else:
            blocks.append([line])
        between = []
    return blocks


def _final_groups(lines: list[_Line]) -> list[str]:
    """The first list after a "final answer" heading, or else the last list; passing mentions only if nothing else."""
    headings = [i for i, line in enumerate(lines) if _FINAL.search(line.text)]
    if headings and _ends_with_nothing(lines[headings[-1] :]):
        return [""]
    headed = lines[headings[-1] :] if headings else []
    if headed and headed[0].groups and (marker := _FINAL.search(headed[0].text)):
        headed[0] = _line(headed[0].text[marker.end() :])
    for part, pick in ((headed, 0), (lines, -1)):
        blocks = _blocks([line if line.shape != "prose" else _Line(line.text, []) for line in part])
        # An announced answer counts only if nothing but explanation follows it.
        if pick == 0 and any(block[0].shape == "list" and _CONCLUDES.search(block[0].text) for block in blocks[1:]):
            continue
        if blocks := blocks or _blocks(part):
            return [group for line in blocks[pick] for group in line.groups]
    return []


def _ends_with_nothing(lines: list[_Line]) -> bool:
    """Whether a final answer reads "none" without brackets."""
    rest = _clean(_FINAL.split(" ".join(line.text for line in lines))[-1].lstrip(":*_ "))
    return bool(rest and _NOTHING.fullmatch(rest))


def _split(group: str, *, alone: bool) -> list[str]:
    """The names inside one pair of brackets. Beside other pairs, a comma is part of the name."""
    group = group.strip()
    nested = _spans(group)
    edges = [0, *(edge for span in nested for edge in span), len(group)]
    if nested and all(_JOINER.fullmatch(group, a, b) for a, b in zip(edges[::2], edges[1::2], strict=True)):
        return [group[start + 1 : end - 1] for start, end in nested]
    if len(group) > 1 and group[0] == group[-1] and group[0] in "\"'":
        return re.split(r"[\"']\s*,\s*[\"']", group[1:-1])
    if not alone:
        return [group]
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[(\[]|[)\]]|;" if ";" in group else r"[(\[]|[)\]]|(?<!\d),|,(?!\d)", group):
        depth = max(0, depth + (mark[0] in "([") - (mark[0] in ")]"))
        if mark[0] in ",;" and not depth:
            parts.append(group[start : mark.start()])
            start = mark.end()
    names: list[str] = []
    for part in [*parts, group[start:]]:
        if names and _QUALIFIER.fullmatch(part.strip()):
            names[-1] += f",{part}"
        else:
            names.append(re.sub(r"^\s*and\s", "", part) if names else part)
    return names


def _clean(name: str) -> str:
    return tidy(name).strip(_DECORATION).rstrip(".,;").strip(_DECORATION)
