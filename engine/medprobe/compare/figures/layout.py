"""What the comparison charts share: titles that carry their source, and axes that suit a measure."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from medprobe.compare import words
from medprobe.compare.measures import measure_of
from medprobe.compare.records import EXAM_SCORE, NET_SUPPORT, Comparison, Summary
from medprobe.display import style
from medprobe.probes.exam.marking import CHANCE

_TITLE_WIDTH = 84
_NOTE_WIDTH = 132
# What a model scores without knowing anything.
BASELINES = {EXAM_SCORE: (CHANCE, "Always yes, or a coin"), NET_SUPPORT: (0.0, "Arrows at random")}


def titled(
    comparison: Comparison,
    title: str,
    plot_height: int,
    notes: Sequence[str] = (),
    measure: str | None = None,
    **overrides: Any,
) -> dict[str, Any]:
    """A layout whose heading names the source, so that a chart pasted on a slide still says what it shows."""
    source = words.provenance(comparison, measure or next(iter(comparison.claim_measures), None))
    heading = style.wrap(title, _TITLE_WIDTH)
    small = "<br>".join(style.wrap(note, _NOTE_WIDTH) for note in [source, *notes])
    top = 26 * (heading.count("<br>") + 1) + 17 * (small.count("<br>") + 1) + 40 + overrides.pop("headroom", 0)
    layout = style.base_layout(
        height=top + plot_height + 90,
        margin={"t": top, "b": 50},
        legend={"y": 0, "yref": "container", "yanchor": "bottom"},
        **overrides,
    )
    place = {"x": 0, "xref": "container", "xanchor": "left", "y": 1, "yref": "container", "yanchor": "top"}
    subtitle = {"text": small, "font": {"size": 13}}
    layout["title"] = {"text": heading, "font": {"size": 19}, "subtitle": subtitle, "pad": {"l": 4, "t": 24}, **place}
    return layout


def headed(
    comparison: Comparison, figure: go.Figure | None, title: str, notes: Sequence[str], measure: str
) -> go.Figure | None:
    """A chart that has no heading, with one."""
    if figure is None:
        return None
    layout = titled(comparison, title, figure.layout.height - 80, notes, measure, headroom=10)
    legend = layout["legend"] if figure.layout.legend.orientation == "h" else {}
    margin = {side: layout["margin"][side] for side in "tb"}
    return figure.update_layout(title=layout["title"], height=layout["height"], margin=margin, legend=legend)


def plot_height(rows: int) -> int:
    return max(150, (56 if rows < 5 else 48) * rows)


def baseline(measure: str, text_size: int) -> dict[str, Any]:
    """The part of a layout that draws a measure's line from `BASELINES`, if it has one."""
    if measure not in BASELINES:
        return {}
    level, label = BASELINES[measure]
    line = {"color": style.CHANCE, "width": 2, "dash": "dash"}
    upright = {"type": "line", "x0": level, "x1": level, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    name = {"x": level, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "text": label}
    return {"shapes": [upright | {"line": line}], "annotations": [name | {"font": {"size": text_size - 2}}]}


def measure_axis(measure: str) -> dict[str, Any]:
    """Title and number format."""
    scale = measure_of(measure).scale
    return {
        "title": {"text": measure_of(measure).label},
        "tickformat": "~%" if scale == "share" else "",
        "showgrid": True,
    }


def named_rows(labels: Sequence[str], text_size: int = 15) -> dict[str, Any]:
    """An axis with one row for each label from the top. Rows are numbered, so a label is never read as a date."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(labels))),
        "ticktext": [style.wrap(label, 40) + " " for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
        "tickfont": {"size": text_size},
    }


def error_bars(summaries: Sequence[Summary], colour: str, thickness: float = 1.5) -> dict[str, Any]:
    """95% intervals round the means."""
    return style.error_bars(((s.mean, s.low, s.high) for s in summaries), colour, thickness)


def hover(texts: Sequence[str]) -> dict[str, Any]:
    """What pointing at each mark shows, already escaped."""
    return {"hovertext": list(texts), "hovertemplate": "%{hovertext}<extra></extra>"}


def model_marker(comparison: Comparison, model: str, size: int) -> dict[str, Any]:
    """A model keeps its colour and shape from chart to chart."""
    index = comparison.models.index(model)
    return {"color": style.colour(index), "symbol": style.symbol(index), "size": size}


def model_bar(comparison: Comparison, model: str) -> dict[str, Any]:
    """A model's colour and hatching for bars."""
    return style.series_bar(comparison.models.index(model))
