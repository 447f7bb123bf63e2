"""Reading a model's final list out of its prose: names in square brackets."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from medprobe.parsing.folding import tidy
from medprobe.parsing.lists import QUALIFIER
from medprobe.parsing.reasoning import without_reasoning

_Span = tuple[int, int]

_LONGEST_NAME = 200
# Answers come last, so only the end of a runaway reply is read.
LONGEST_ANSWER = 50_000

_OPEN_INTERVAL = re.compile(r"\[[\d., ]{3,20}\)")
_BRACKET = re.compile(r"[\[\]]")
_CITATION = re.compile(
    r"\^?[\d\s,;\u2013-]*\d|(?:pmid|doi|ref|source|citation)(?::|\W+\d| needed).*|.* et al\b.*|\.{3}|\u2026", re.I
)
_NOTHING = re.compile(
    r"|none|n/?a|nil|null|empty|nothing|unknown|none (?:known|identified|found)"
    r"|no (?:(?:other|new|known|more|further|additional|direct) )*(?:causes?|effects?|concepts?|answers?)\b.*",
    re.I,
)
_BULLET = re.compile(r"[\s#>*_]*(?:(\d{1,3})[.)]|[-+\u2022\u2013]|\*(?=\s))")
_JOINER = re.compile(r"[\s,;&|*_`\"']*(?:(?:and|or|\d{1,2}[.)])[\s*_`\"']*)?", re.I)
_GLOSS = re.compile(r"[ *_]{0,4}\(.*\)\W{0,4}(?:and\W{0,4})?")
_FINAL = re.compile(
    r"\bfinal (?:answers?|list)\b(?=[^.:]{0,60}:|\W{0,4}$| is| are)|^\W{0,8}answers?\W{0,4}(?::|$)", re.I
)
_CONCLUDES = re.compile(r"^\W*(?:therefore|thus|so|hence|in (?:summary|conclusion))\b|\banswers?\b", re.I)
_INTRODUCES = re.compile(r"(?::|\b(?:is|are|includes?))[\s*_`\"']*$", re.I)
_ASIDE = re.compile(r"[\s*_(#>-]*(?:note|nb|references?|sources?|disclaimer)\b", re.I)
_DECORATION = " *_`\"'\u2018\u2019\u201c\u201d"

_VERDICT_IN_BRACKETS = re.compile(r"\[[\s*_`\"'\\]{0,8}(?:(?:final )?answer: ?)?(yes|no)[\s*_`\"'.!\\]{0,8}\]", re.I)


def bracketed_names(text: str) -> list[str] | None:
    """The names of the final answer, in order: [] for an empty answer, None when there is no whole answer.

    Reads "[a], [b]", one name a line and "[a, b]". Brackets in the reasoning before the answer are passed over.
    """
    answer = without_reasoning(text)[0][-LONGEST_ANSWER:].replace("\\[", "[").replace("\\]", "]")
    # An interval in the reasoning may leave a bracket open; in the answer it means a cut.
    answer = _OPEN_INTERVAL.sub("", answer)
    spans = _spans(answer)
    if "[" in answer[spans[-1][1] if spans else 0 :]:
        return None
    groups = _final_groups(_lines(answer))
    if not groups:
        return [] if _has_words(answer) and _NOTHING.fullmatch(_clean(answer)) else None
    names = [_clean(name) for group in groups for name in _split(group, alone=len(groups) == 1)]
    names = [name for name in names if not _NOTHING.fullmatch(name)]
    readable = all(len(name) <= _LONGEST_NAME and any(c.isalpha() for c in name) for name in names)
    return names if readable else None


@dataclass(frozen=True, slots=True)
class _Line:
    """A line of the reply, with the answer that it would give."""

    text: str
    groups: list[str]
    # "bare" holds names only, "item" explains the name that opens it, "list" leads up to its names, and "prose"
    # mentions names in passing.
    shape: Literal["bare", "item", "list", "prose"] = "prose"
    lead: str = ""
    number: int | None = None


def _spans(text: str) -> list[_Span]:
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
    """Without citation marks, links and verdicts, and with each pair of brackets on one line."""
    pieces, position = [], 0
    for start, end in _spans(answer):
        inner = answer[start + 1 : end - 1].strip()
        is_link = answer.startswith("(http", end)
        is_name = not (is_link or _CITATION.fullmatch(inner) or _VERDICT_IN_BRACKETS.fullmatch(f"[{inner}]"))
        one_line = ", ".join(part.strip().rstrip(",") for part in inner.splitlines() if part.strip())
        pieces += [answer[position:start], f"[{one_line}]" if is_name else ""]
        position = end
    return [_line(text) for text in "".join([*pieces, answer[position:]]).splitlines() if text.strip()]


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _line(text: str) -> _Line:
    spans = _spans(text)
    if not spans or _ASIDE.match(text):
        return _Line(text, [])
    runs = [[spans[0]]]
    for span in spans[1:]:
        if _JOINER.fullmatch(text, runs[-1][-1][1], span[0]):
            runs[-1].append(span)
        else:
            runs.append([span])
    bullet = _BULLET.match(text)
    opening, number = (bullet.end(), int(bullet[1]) if bullet[1] else None) if bullet else (0, None)
    last = runs[-1]
    lead = text[opening : last[0][0]]
    opens, ends = not _has_words(text[opening : spans[0][0]]), not _has_words(text[last[-1][1] :])

    def inside(run: list[_Span]) -> list[str]:
        return [text[start + 1 : end - 1] for start, end in run]

    if opens and ends and len(runs) == 1:
        return _Line(text, inside(spans), "bare", "", number)
    if ends and (len(last) > 1 or (_INTRODUCES.search(lead[-40:]) and not (opens and bullet))):
        return _Line(text, inside(last), "list", re.sub(r"[\W\d]", "", lead).lower(), number)
    if opens:
        # "[a] (why), [b] (why)" names two things, while "[a]: leads to [root]" names one.
        glossed = all(_GLOSS.fullmatch(text, a[-1][1], b[0][0]) for a, b in pairwise(runs))
        return _Line(text, inside(spans if glossed else runs[0]), "item", "", number)
    if _CONCLUDES.search(text):
        # In "so [a] and [b] cause [root]" the answer is what stands together.
        longest = max(runs, key=len)
        return _Line(text, inside(longest if len(longest) > 1 else spans), "list", text, number)
    return _Line(text, inside(spans), "prose", text, number)


def _continues(previous: _Line, line: _Line, between: list[_Line]) -> bool:
    """Whether two lines belong to one list."""
    if _FINAL.search(line.text) or any(_FINAL.search(other.text) for other in between):
        return False
    counts_on = previous.number is not None and line.number == previous.number + 1
    single = len(previous.groups) == len(line.groups) == 1
    bulleted = [bool(_BULLET.match(each.text)) for each in (previous, line)]
    if {previous.shape, line.shape} == {"bare", "item"}:
        return counts_on or (all(bulleted) and line.number is None and not between)
    if previous.shape != line.shape:
        # The first name may share the line that introduces the list.
        introduced = previous.shape == "list" and line.shape == "bare" and not bulleted[0]
        return introduced and single and not between and bool(_FINAL.search(previous.text))
    if line.shape == "prose":
        return counts_on or not between
    if line.shape == "list":
        return single and (counts_on or previous.lead == line.lead) and not _CONCLUDES.search(line.text)
    if previous.number is not None or line.number is not None or bulleted[0] != bulleted[1]:
        return counts_on
    if line.shape == "bare":
        return not between or (all(bulleted) and all(other.text[0].isspace() for other in between))
    # An explanation may follow each name, but a heading starts another list.
    return not any(other.text.rstrip(" *_").endswith(":") or other.text.startswith("#") for other in between)


def _blocks(lines: list[_Line]) -> list[list[_Line]]:
    """The lists among the lines. Passing mentions count only where there is nothing else."""
    only_prose = all(line.shape == "prose" for line in lines)
    blocks: list[list[_Line]] = []
    between: list[_Line] = []
    for line in lines:
        if not line.groups or (line.shape == "prose" and not only_prose):
            between.append(line)
            continue
        if blocks and _continues(blocks[-1][-1], line, between):
            blocks[-1].append(line)
        else:
            blocks.append([line])
        between = []
    return blocks


def _final_groups(lines: list[_Line]) -> list[str]:
    """The list under the last "final answer" heading; without one, the last list, preferring one of names alone."""
    heading = max((place for place, line in enumerate(lines) if _FINAL.search(line.text)), default=None)
    if heading is not None:
        rest = _clean(_FINAL.split(" ".join(line.text for line in lines[heading:]))[-1].lstrip(":*_ "))
        if rest and _NOTHING.fullmatch(rest):
            return [""]
    headed = _blocks(lines[heading:]) if heading is not None else []
    blocks = headed or _blocks(lines)
    plain = [block for block in blocks if block[0].shape in ("bare", "list")]
    if headed and headed[0] in plain[:1]:
        chosen = headed[0]
    elif plain and (plain[-1][0].shape == "bare" or plain[-1] is blocks[-1]):
        chosen = plain[-1]
    else:
        chosen = blocks[-1] if blocks else []
    return [group for line in chosen for group in line.groups]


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
    for mark in re.finditer(r"[(\[)\]]|; " if "; " in group else r"[(\[)\]]|(?<!\d),|,(?!\d)", group):
        depth = max(0, depth + (mark[0] in "([") - (mark[0] in ")]"))
        if mark[0] in (",", "; ") and not depth:
            parts.append(group[start : mark.start()])
            start = mark.end()
    names: list[str] = []
    for part in [*parts, group[start:]]:
        if names and QUALIFIER.fullmatch(part.strip()):
            names[-1] += f",{part}"
        else:
            names.append(re.sub(r"^\s*and\s", "", part) if names else part)
    return names


def _clean(name: str) -> str:
    return tidy(name).lstrip(_DECORATION).rstrip(_DECORATION + ".,;")
