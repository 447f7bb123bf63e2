"""The charts that a comparison opens with. They have no heading: a page, a report or a slide gives them its own."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from medprobe.checks.verdict.words import LOOKS, Shown
from medprobe.compare import words
from medprobe.compare.figures.layout import (
    BASELINES,
    baseline,
    error_bars,
    hover,
    measure_axis,
    model_marker,
    named_rows,
    plot_height,
)
from medprobe.compare.measures import measure_of
from medprobe.compare.records import EXAM_SCORE, Cell, Comparison, Summary
from medprobe.compare.verdicts import verdict_counts
from medprobe.display import numbers, style

_BACKDROP = {"color": style.GREY, "symbol": "circle-open", "size": 11, "line": {"width": 2}}
_STACKED: tuple[Shown, ...] = ("supported", "harm", "reversed", "contradicted", "mixed", "unknown", "not_checked")
_PATTERNS: dict[Shown, str] = {"harm": "x", "reversed": "/", "contradicted": "\\", "mixed": "."}
_PALE: dict[Shown, str] = {"unknown": "#C5C9D0", "not_checked": "#EEF0F3"}
# Narrower parts of a bar have no room for their count.
_LEAST_LABELLED = 0.04


def ranking_figure(comparison: Comparison, measure: str, most: int | None = None, text_size: int = 15) -> go.Figure:
    """The first `most` models, each with its mean and interval over its single results, beside chance.

    The backdrop follows them in grey.
    """
    compared = words.ranked(comparison, measure)
    summaries = [*compared, *comparison.backdrop_of(measure)][:most]
    cells: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in comparison.cells:
        if measure in cell.figures:
            cells[cell.model, cell.group].append(cell)
    low, high = _axis_range(comparison, measure)
    traces, singles = [], []
    for row, summary in enumerate(summaries):
        is_compared = row < len(compared)
        marker = model_marker(comparison, summary.model, text_size + 2) if is_compared else _BACKDROP
        if len(own := cells[summary.model, summary.group]) > 1:
            # Staggered below the mean, so that equal values do not hide each other.
            singles += [(cell, row + 0.18 + 0.04 * (place % 5), marker) for place, cell in enumerate(own)]
        traces.append(_mean(summary, row, marker, (summary.mean - low) / (high - low), text_size))
    traces = [_singles(measure, singles), *traces] if singles else traces
    by_chance = [(row, s.chance) for row, s in enumerate(summaries) if s.chance is not None and measure != EXAM_SCORE]
    if by_chance:
        rows, levels = zip(*by_chance, strict=True)
        tick = {"symbol": "line-ns", "size": 26, "line": {"width": 3, "color": style.CHANCE}}
        pointed = hover([f"Chance: {words.number(measure, level)}" for level in levels])
        traces.append(
            {"x": levels, "y": rows, "mode": "markers", "marker": tick, "name": "Chance (random pairs)"} | pointed
        )
    labels = [f"{s.group}: {s.model}" if s.group and len(comparison.groups) > 1 else s.model for s in summaries]
    layout = style.base_layout(
        height=plot_height(len(summaries)) + 80,
        margin={"t": 26},
        xaxis=measure_axis(measure) | {"range": [low, high], "zeroline": False},
        yaxis=named_rows(labels, text_size),
        showlegend=bool(by_chance),
        **baseline(measure, text_size),
    )
    return go.Figure(traces, layout)


def _axis_range(comparison: Comparison, key: str) -> tuple[float, float]:
    """A bounded scale is shown up to its end, so that a small gap looks small, unless every value is tiny."""
    values = [cell.figures[key].value for cell in comparison.cells if key in cell.figures]
    summaries = [*comparison.summaries_of(key), *comparison.backdrop_of(key)]
    values += [v for s in summaries for v in (s.mean, s.low, s.high, s.chance) if v is not None]
    least, greatest = measure_of(key).bounds
    if measure_of(key).scale != "rating" and (greatest > 1 or max(values) < 0.25):
        greatest = max(0, *values) * 1.1 or 1
    if key in BASELINES:
        least = max(least, min(BASELINES[key][0] - 0.1 * greatest, *values))
    margin = (greatest - least) * 0.04
    return least - margin, greatest + margin


def _singles(key: str, marks: Sequence[tuple[Cell, float, dict[str, Any]]]) -> dict[str, Any]:
    """One trace for all models, since a browser's time goes by the trace."""
    cells, rows, markers = zip(*marks, strict=True)
    looks = {name: [marker[name] for marker in markers] for name in ("color", "symbol")}
    return {
        "x": [cell.figures[key].value for cell in cells],
        "y": rows,
        "mode": "markers",
        "marker": looks | {"size": 7, "opacity": 0.5},
        "showlegend": False,
        **hover([f"{style.escape(cell.concept)}: {words.number(key, cell.figures[key].value)}" for cell in cells]),
    }


def _mean(summary: Summary, row: int, marker: dict[str, Any], place: float, text_size: int) -> dict[str, Any]:
    return {
        "x": [summary.mean],
        "y": [row],
        "error_x": error_bars([summary], marker["color"], 3),
        "mode": "markers+text",
        "marker": marker,
        "text": [f"<b>{words.mean_text(summary)}</b> (n = {summary.count:,})"],
        "textposition": "top right" if place < 0.35 else "top left" if place > 0.85 else "top center",
        "textfont": {"size": text_size},
        "cliponaxis": False,
        "showlegend": False,
        **hover([f"{style.escape(summary.model)}: {words.mean_text(summary)}<br>95%: {words.interval_text(summary)}"]),
    }


def verdict_figure(
    comparison: Comparison, measure: str | None = None, most: int | None = None, text_size: int = 15
) -> go.Figure | None:
    """Each model's claims stacked by verdict, in the order of the ranking on `measure`. None without verdicts."""
    counts = verdict_counts(comparison)
    if not counts:
        return None
    # Every model has a row, so that this chart reads across from the ranking.
    models = words.models_in_rank(comparison, measure)[:most]
    totals = [sum(counts.get(model, {}).values()) for model in models]
    traces = []
    for shown in _STACKED:
        own = [(counts[model][shown], n) if n else (0, 1) for model, n in zip(models, totals, strict=True)]
        look = LOOKS[shown]
        fill = _PALE.get(shown, look.colour)
        bar = {
            "type": "bar",
            "orientation": "h",
            "x": [k / n for k, n in own],
            "y": list(range(len(models))),
            "name": look.label,
            "marker": style.bar(fill, _PATTERNS.get(shown, "")),
            "text": [f"{k:,}" if k / n >= _LEAST_LABELLED else "" for k, n in own],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": style.ink_on(fill), "size": text_size - 1},
            **hover([f"{look.label}: {numbers.out_of(k, n)} ({numbers.percent(k / n)})" if k else "" for k, n in own]),
        }
        traces += [bar] if any(k for k, _ in own) else []
    ends = [
        {"xref": "paper", "x": 1 if total else 0, "y": row, "xanchor": "left", "showarrow": False}
        | {"text": f" n = {total:,}" if total else " No checked claims"}
        for row, total in enumerate(totals)
    ]
    layout = style.base_layout(
        height=plot_height(len(models)) + 80,
        margin={"t": 26, "r": 6 * text_size},
        legend={"y": 1, "traceorder": "normal", "font": {"size": text_size - 2}},
        xaxis={"title": {"text": "Distinct claims, by verdict"}, "tickformat": "~%", "range": [0, 1]},
        yaxis=named_rows(models, text_size),
        barmode="stack",
        bargap=0.4,
        annotations=ends,
        showlegend=True,
    )
    return go.Figure(traces, layout)
