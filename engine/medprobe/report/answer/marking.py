"""The user's own text as HTML, with each claim marked. Every character of it is escaped; only its layout is kept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path

from medprobe.checks.verdict import words as verdicts
from medprobe.checks.verdict.reasons import statement
from medprobe.claims import Claim
from medprobe.display import style
from medprobe.extraction.answers.preparing.outline import Line, is_row, lines_of, mark_of, spans_of_cells
from medprobe.extraction.answers.record import Answer, Span, unread, unread_terms
from medprobe.report.answer import words

STYLE = Path(__file__).with_name("marks.css").read_text(encoding="utf-8")
_EMPHASIS = re.compile(r"(\*{1,3}|(?<!\w)__)(?=[^\s*])([^\n]{1,400}?)(?<=[^\s*])\1")
_DEEPEST = 8


@dataclass(frozen=True, slots=True)
class Badge:
    """How a claim is shown. A claim with an unrecognised term has the verdict "unknown", but is set apart."""

    mark: str
    label: str
    colour: str
    meaning: str
    # A CSS class: problems are filled, and the rest only underlined.
    weight: str

    @property
    def style(self) -> str:
        return f"--mark:{self.colour};--ink:{style.ink_on(self.colour)}"

    def html(self) -> str:
        return f'<span class="badge" style="{self.style}">{escape(f"{self.mark} {self.label}")}</span>'


_UNRECOGNISED = Badge("∅", words.UNRECOGNISED, style.YELLOW, words.UNRECOGNISED_MEANING, "settled")


def badge_of(claim: Claim) -> Badge:
    if words.unrecognised_terms(claim):
        return _UNRECOGNISED
    look, shown = verdicts.look_of(claim.verdict), verdicts.shown_as(claim.verdict)
    weight = "problem" if shown in verdicts.PROBLEMS else "settled" if shown in ("supported", "mixed") else "open"
    return Badge(look.mark, look.label, look.colour, look.meaning, weight)


def ranked(claims: Sequence[Claim]) -> list[int]:
    """The places of the claims, problems first, then unrecognised terms."""
    first = {claim.key: rank for rank, claim in enumerate([*verdicts.problems(claims), *words.unrecognised(claims)])}
    order = list(verdicts.LOOKS)
    return sorted(
        range(len(claims)),
        key=lambda row: (first.get(claims[row].key, len(first)), order.index(verdicts.shown_as(claims[row].verdict))),
    )


def legend_html(answer: Answer, claims: Sequence[Claim]) -> str:
    badges = dict.fromkeys(badge_of(claims[row]) for row in ranked(claims))
    keys = [
        f'<span class="claim {badge.weight}" style="{badge.style}" data-mark="{badge.mark}" '
        f'title="{escape(badge.meaning)}">{badge.label}</span>'
        for badge in badges
    ]
    if unread(answer, claims) or unread_terms(answer, claims):
        keys.append(f'<span class="unread" title="{words.UNREAD_MEANING}">{words.UNREAD}</span>')
    return f'<p class="keys">{" ".join(keys)}</p>'


class _Marker:
    def __init__(self, answer: Answer, claims: Sequence[Claim], chosen: int | None) -> None:
        self._text, self._claims, self._chosen = answer["text"], claims, chosen
        size = len(self._text)
        self._rows: list[int | None] = [None] * size
        self._unread, self._bold, self._hidden = ([False] * size for _ in range(3))
        # Where claims share words, the worst one shows.
        for row in reversed(ranked(claims)):
            _fill(self._rows, claims[row].span or (0, 0), row)
        for span in (*unread(answer, claims), *unread_terms(answer, claims)):
            _fill(self._unread, span, True)
        self._asked = [False] * size
        for span in answer.get("questions", ()):
            _fill(self._asked, span, True)
        for found in _EMPHASIS.finditer(self._text):
            _fill(self._bold, found.span(2), len(found[1]) > 1)
            _fill(self._hidden, (found.start(), found.start(2)), True)
            _fill(self._hidden, (found.end(2), found.end()), True)

    def blocks(self) -> Iterator[str]:
        for in_table, group in groupby((line for line in lines_of(self._text) if line.text.strip()), key=is_row):
            lines = list(group)
            if in_table and len(lines) > 1:
                yield f"<table>{''.join(self._row(line) for line in lines if re.search(r'[^-|: ]', line.text))}</table>"
            else:
                yield from map(self._line, lines)

    def _row(self, line: Line) -> str:
        return f"<tr>{''.join(f'<td>{self._inline(*span)}</td>' for span in spans_of_cells(line))}</tr>"

    def _line(self, line: Line) -> str:
        mark, end = mark_of(line), line.start + len(line.text)
        if any(self._asked[line.start : end]):
            return f'<p class="asked" title="{words.ASKED}">{self._inline(line.start, end)}</p>'
        if mark["hashes"]:
            return f'<p class="heading">{self._inline(line.start + mark.end("hashes"), end)}</p>'
        if not (mark["bullet"] or mark["number"]):
            return f"<p>{self._inline(line.start, end)}</p>"
        depth = min(len(mark["indent"].expandtabs(4)), _DEEPEST)
        sign = (
            mark["number"].strip("*_ \t")
            if mark["number"]
            else "•"
            if mark["bullet"].isascii() or not mark["bullet"][0].isprintable()
            else mark["bullet"]
        )
        content = self._inline(line.start + mark.end(), end)
        return f'<p class="item" style="--depth:{depth}"><span class="sign">{escape(sign)}</span>{content}</p>'

    def _inline(self, start: int, end: int) -> str:
        pieces = []
        shown = (at for at in range(start, end) if not self._hidden[at])
        for (row, is_unread), places in groupby(shown, key=lambda at: (self._rows[at], self._unread[at])):
            runs = groupby(places, key=self._bold.__getitem__)
            parts = ((bold, escape("".join(self._text[at] for at in run))) for bold, run in runs)
            text = "".join(f"<b>{part}</b>" if bold else part for bold, part in parts)
            if row is not None:
                text = self._marked(row, text)
            elif is_unread:
                text = f'<span class="unread" title="{words.UNREAD}: {words.UNREAD_MEANING}">{text}</span>'
            pieces.append(text)
        return "".join(pieces)

    def _marked(self, row: int, text: str) -> str:
        claim = self._claims[row]
        badge = badge_of(claim)
        is_chosen = self._chosen is not None and self._claims[self._chosen].span == claim.span
        title = escape(f"{badge.label}: {statement(claim)}")
        dose = f' <span class="note">({words.DOSE})</span>' if claim.dose else ""
        return (
            f'<a href="#claim-{row}" class="claim {badge.weight}{" chosen" * is_chosen}" style="{badge.style}" '
            f'data-row="{row}" data-mark="{badge.mark}" title="{title}">{text}</a>{dose}'
        )


def _fill(values: list, span: Span, value: object) -> None:  # type: ignore[type-arg]
    values[span[0] : span[1]] = [value] * len(values[span[0] : span[1]])


def marked_html(answer: Answer, claims: Sequence[Claim], chosen: int | None = None) -> str:
    """Each mark links to `#claim-N`, where N is the claim's place in `claims`."""
    return f'<div class="answer">{"".join(_Marker(answer, claims, chosen).blocks())}</div>'
