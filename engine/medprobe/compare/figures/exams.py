"""Charts of an exam's parts. Like the opening charts, they have no heading."""

import plotly.graph_objects as go

from medprobe.compare.exam_tables import HARM_TITLE, Division, Rows, division_rows, harm_rows
from medprobe.compare.figures.layout import baseline, hover, measure_axis, model_marker, named_rows, plot_height
from medprobe.compare.records import EXAM_SCORE, Comparison
from medprobe.display import numbers, style
from medprobe.probes.exam.marking import CHANCE

# The height that a slide has for the marks of all parts and models.
_SLIDE_ROOM = 360


def exam_figure(comparison: Comparison, division: Division, text_size: int = 15) -> go.Figure | None:
    """Balanced accuracy on each part. None without exams, or if no part has both true and wrong claims."""
    rows = [row for row in division_rows(comparison, division) if row["Balanced accuracy"] is not None]
    if not rows:
        return None
    parts, traces = list(dict.fromkeys(row["Questions"] for row in rows)), []
    size = min(text_size - 4, max(9, _SLIDE_ROOM // len(rows)))
    for model in dict.fromkeys(row["Model"] for row in rows):
        own, marker = [row for row in rows if row["Model"] == model], model_marker(comparison, model, size)
        bounds = [(row["Balanced accuracy"], row["95% low"], row["95% high"]) for row in own]
        said = [f"{numbers.percent(row['Balanced accuracy'])} (n = {row['n']:,})" for row in own]
        traces.append(
            {
                "x": [value for value, _, _ in bounds],
                "y": [parts.index(row["Questions"]) for row in own],
                "orientation": "h",
                "error_x": style.error_bars(bounds, marker["color"]),
                "mode": "markers",
                "marker": marker,
                "name": style.wrap(model, 32),
                **hover([f"{style.escape(model)}: {text}" for text in said]),
            }
        )
    least = min(CHANCE - 0.1, *(row["95% low"] for row in rows))
    # Lines between the parts show which marks belong together.
    between = {"tickvals": [place + 0.5 for place in range(len(parts) - 1)], "showgrid": True, "gridcolor": style.GRID}
    layout = style.base_layout(
        height=len(parts) * max(50, 14 + 15 * len(traces)) + 80,
        margin={"t": 26},
        legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "font": {"size": text_size - 2}},
        xaxis=measure_axis(EXAM_SCORE) | {"range": [least - 0.02, 1.02], "zeroline": False},
        yaxis=named_rows(parts, text_size)
        | {"ticktext": [f"{style.escape(part)} <br>n = {_span(rows, part)} " for part in parts], "minor": between},
        scattermode="group",
        scattergap=0.25,
        showlegend=True,
        **baseline(EXAM_SCORE, text_size),
    )
    return go.Figure(traces, layout)


def _span(rows: Rows, part: str) -> str:
    sizes = [row["n"] for row in rows if row["Questions"] == part]
    return " to ".join(f"{size:,}" for size in dict.fromkeys((min(sizes), max(sizes))))


def harm_figure(comparison: Comparison, most: int | None = None, text_size: int = 15) -> go.Figure | None:
    """The share of harmful treatments that each model accepted. None if the exam asked about none."""
    if not (rows := harm_rows(comparison)[:most]):
        return None
    counts = [f"{numbers.count(row['Said yes'])} of {row['Harmful treatments']:,}" for row in rows]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [row["Share"] for row in rows],
        "y": list(range(len(rows))),
        "error_x": style.error_bars((row["Share"], row["95% low"], row["95% high"]) for row in rows),
        "marker": {"color": style.CRIMSON},
        **hover([f"{count} ({numbers.percent(row['Share'])})" for count, row in zip(counts, rows, strict=True)]),
    }
    ends = [
        {"xref": "paper", "x": 1, "y": place, "xanchor": "left", "showarrow": False, "text": f" <b>{count}</b>"}
        for place, count in enumerate(counts)
    ]
    layout = style.base_layout(
        height=plot_height(len(rows)) + 80,
        margin={"t": 26, "r": 7 * text_size},
        xaxis={"title": {"text": HARM_TITLE}, "tickformat": "~%", "range": [0, 1.01], "showgrid": True},
        yaxis=named_rows([row["Model"] for row in rows], text_size),
        bargap=0.45,
        annotations=ends,
        showlegend=False,
    )
    return go.Figure([bars], layout)
