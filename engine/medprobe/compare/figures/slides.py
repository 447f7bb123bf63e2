"""A comparison as 16:9 slides on white: a sentence, a chart, and what it rests on."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import plotly.graph_objects as go

from medprobe.compare import aid_words, words
from medprobe.compare.aids import AidEffect
from medprobe.compare.exam_tables import (
    HARM_NOTE,
    HARM_TITLE,
    RELATION,
    Division,
    charted_divisions,
    division_rows,
    harm_rows,
)
from medprobe.compare.figures.aids import aid_figure
from medprobe.compare.figures.exams import exam_figure, harm_figure
from medprobe.compare.figures.opening import ranking_figure, verdict_figure
from medprobe.compare.measures import measure_of
from medprobe.compare.records import EXAM_SCORE, NET_SUPPORT, Comparison
from medprobe.compare.verdicts import verdict_counts
from medprobe.display import style

WIDTH, HEIGHT = 1280, 720
_EDGE = 56
_MOST_ROWS = 10
_FAINT_INK = "#555B66"
# The mean width of a letter as a share of its size, in the widest common sans-serif font.
_LETTER = 0.56


def slides(comparison: Comparison, measure: str | None = None) -> dict[str, Callable[[], go.Figure]]:
    """How to draw each slide that has data, by title. The first is the ranking."""
    found = {"Ranking": partial(_ranking, comparison, measure or comparison.measures[0])}
    if verdict_counts(comparison):
        found["Claims by verdict"] = partial(_verdicts, comparison)
    for division in charted_divisions(comparison):
        if division is not RELATION and any(row["95% low"] is not None for row in division_rows(comparison, division)):
            found[division.title] = partial(_exam_parts, comparison, division)
    if harm_rows(comparison):
        found[HARM_TITLE] = partial(_harm, comparison)
    if comparison.aids:
        found[aid_words.TITLE] = partial(aid_slide, comparison.aids)
    return dict(found)


def aid_slide(effects: Sequence[AidEffect]) -> go.Figure:
    shown = effects[:_MOST_ROWS]
    return _slide(
        aid_figure(shown, 20 if len(shown) <= 4 else 15 if len(shown) <= 8 else 12),
        aid_words.headline(effects),
        aid_words.MEANING,
        aid_words.notes(effects) + _cut(len(effects)),
        aid_words.source_line(effects),
    )


def _ranking(comparison: Comparison, key: str) -> go.Figure:
    summaries, described = [*comparison.summaries_of(key), *comparison.backdrop_of(key)], measure_of(key)
    notes = [*words.cautions(comparison, key), *words.standing(comparison, key), *words.unmeasured(comparison, key)]
    notes += words.limits(comparison, key)
    return _slide(
        ranking_figure(comparison, key, _MOST_ROWS, _text_size(len(summaries))),
        words.headline(comparison, key),
        f"{described.meaning} {words.marks_note(comparison, key)}",
        notes + _cut(len(summaries)),
        words.sources_line(comparison, key),
    )


def _verdicts(comparison: Comparison) -> go.Figure:
    """Its sentence is on net support, which is what the bars show, whatever the exam says."""
    rows, sentences = len(comparison.models), ["Unsettled does not mean wrong."]
    if NET_SUPPORT in comparison.measures:
        sentences = [words.headline(comparison, NET_SUPPORT), *sentences]
    return _slide(
        verdict_figure(comparison, NET_SUPPORT, _MOST_ROWS, _text_size(rows)),
        words.VERDICTS_TITLE,
        " ".join(sentences),
        words.cautions(comparison, NET_SUPPORT) + _cut(rows),
        words.sources_line(comparison, NET_SUPPORT),
    )


def _exam_parts(comparison: Comparison, division: Division) -> go.Figure:
    return _slide(
        exam_figure(comparison, division, text_size=20),
        words.headline(comparison, EXAM_SCORE) if EXAM_SCORE in comparison.measures else division.title,
        division.note,
        words.cautions(comparison, EXAM_SCORE),
        words.sources_line(comparison, EXAM_SCORE),
    )


def _harm(comparison: Comparison) -> go.Figure:
    rows = len(comparison.exams)
    return _slide(
        harm_figure(comparison, _MOST_ROWS, _text_size(rows)),
        "How often each model said yes to a harmful treatment",
        HARM_NOTE,
        words.cautions(comparison, EXAM_SCORE) + _cut(rows),
        words.sources_line(comparison, EXAM_SCORE),
    )


def _text_size(rows: int) -> int:
    return 22 if rows <= 5 else 17 if rows <= 7 else 13


def _cut(rows: int) -> list[str]:
    return [f"These are the first {_MOST_ROWS} of {rows:,} rows."] if rows > _MOST_ROWS else []


def _wrapped(text: str, size: int) -> tuple[str, int]:
    """The text in lines that fit, and their height."""
    lines = style.wrap(text, int((WIDTH - 2 * _EDGE) / (size * _LETTER)))
    return lines, round(1.3 * size * (lines.count("<br>") + 1)) if text else 0


def _slide(chart: go.Figure | None, title: str, meaning: str, notes: Sequence[str], sources: str) -> go.Figure:
    figure = go.Figure(chart)
    size = 32 if len(title) <= 120 else 26 if len(title) <= 220 else 20
    (heading, heading_height), (below, below_height) = _wrapped(title, size), _wrapped(meaning, 17)
    small = [_wrapped(text, 15) for text in (" ".join(notes), sources) if text]
    legend_above = bool(figure.layout.showlegend) and figure.layout.legend.orientation == "h"
    top = 36 + heading_height + 10 + below_height + (84 if legend_above else 52)
    bottom = 24 + sum(height for _, height in small) + 92
    # The words are placed from the plot's corners, so the left margin must not move by itself.
    figure.update_layout(
        width=WIDTH,
        height=HEIGHT,
        template="none",
        paper_bgcolor="white",
        font={"color": style.INK, "family": style.PAPER_FONT, "size": 19},
        margin={"t": top, "b": bottom, "l": _names_width(figure), "r": _right_margin(figure)},
        xaxis={"title": {"standoff": 8, "font": {"size": 18}}},
        yaxis={"automargin": False},
    )
    left = _EDGE - figure.layout.margin.l
    for text, text_size, colour, y, shift in (
        (heading, size, style.INK, 1, top - 36),
        (below, 17, _FAINT_INK, 1, top - 46 - heading_height),
        ("<br>".join(text for text, _ in small), 15, _FAINT_INK, 0, -92),
    ):
        place = {"xref": "paper", "x": 0, "xshift": left, "yref": "paper", "y": y, "yshift": shift}
        font = {"size": text_size, "color": colour}
        figure.add_annotation(
            text=text, font=font, align="left", xanchor="left", yanchor="top", showarrow=False, **place
        )
    if legend_above:
        figure.update_layout(legend={"font": {"size": 16}})
    return figure


def _names_width(figure: go.Figure) -> int:
    """Room for the longest line of a row's name, even if it is all capitals."""
    axis = figure.layout.yaxis
    return round(_EDGE + _longest_line(axis.ticktext) * float(axis.tickfont.size))


def _right_margin(figure: go.Figure) -> int:
    """Room for the counts or the legend that stand there."""
    legend = figure.layout.legend
    if not figure.layout.showlegend or legend.orientation == "h":
        return int(max(_EDGE, figure.layout.margin.r + 20))
    return round(_EDGE + 50 + _longest_line(trace.name for trace in figure.data) * float(legend.font.size))


def _longest_line(names: Iterable[str]) -> float:
    return max(sum(map(_letter_width, line)) for name in names for line in name.split("<br>"))


def _letter_width(letter: str) -> float:
    return 1.0 if letter in "MWmw@" or not letter.isascii() else 0.75 if letter.isupper() else _LETTER
