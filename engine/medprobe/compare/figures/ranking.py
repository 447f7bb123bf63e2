"""Charts of one measure: who is ahead, by how much, and on which conditions."""

from typing import Any

import plotly.graph_objects as go

from medprobe.compare import words
from medprobe.compare.breakdowns import all_breakdowns
from medprobe.compare.figures.details import (
    breakdown_figure,
    consistency_figure,
    consistency_summary_figure,
    period_figure,
    ratings_figure,
)
from medprobe.compare.figures.layout import error_bars, hover, measure_axis, model_marker, named_rows, titled
from medprobe.compare.measures import measure_of
from medprobe.compare.records import Comparison, Summary
from medprobe.compare.tables import condition_means, ranked_concepts
from medprobe.report import style
from medprobe.report.numbers import counted, listed
from medprobe.reviews.store import SCALES

# Light throughout, so that dark figures read on every cell.
_PALE_TO_BLUE = ["#F4F8FC", "#4A9FD8"]


def headline_figure(comparison: Comparison, measure: str | None = None) -> go.Figure:
    """Each model's mean, interval and chance level over its single results, under the outcome."""
    key = measure or comparison.measures[0]
    summaries = comparison.summaries_of(key)
    traces: list[Any] = []
    for row, summary in enumerate(summaries):
        traces += _model_row(comparison, summary, row)
    by_chance = [(row, s.chance) for row, s in enumerate(summaries) if s.chance is not None]
    if by_chance:
        rows, levels = zip(*by_chance, strict=True)
        marker = {"symbol": "line-ns", "size": 26, "line": {"width": 3, "color": style.CHANCE}}
        levels_text = [f"Chance: {words.number(key, level)}" for level in levels]
        traces.append(
            go.Scatter(
                x=levels, y=rows, mode="markers", marker=marker, name="Chance (random pairs)", **hover(levels_text)
            )
        )
    unit = words.unit_of(comparison)
    dots = f" Small marks are single {unit}s." if any(s.spread.n > 1 for s in summaries) else ""
    labels = [f"{s.group}: {s.model}" if len(comparison.groups) > 1 else s.model for s in summaries]
    layout = titled(
        comparison,
        words.outcome(comparison, key),
        max(150, (74 if len(summaries) < 6 else 58) * len(summaries)),
        [
            f"{measure_of(key).meaning} Lines are 95% intervals.{dots}",
            *words.caveats(comparison, key),
            *_caution(comparison),
        ],
        xaxis=measure_axis(key) | _axis_range(comparison, key),
        yaxis=named_rows(labels),
        showlegend=bool(by_chance),
    )
    return go.Figure(traces, layout)


def heat_map_figure(comparison: Comparison, measure: str | None = None) -> go.Figure:
    """Conditions, best first, by models. A point's `customdata` is the run that a click on its cell opens."""
    key = measure or comparison.measures[0]
    concepts = ranked_concepts(comparison, key)
    means = condition_means(comparison)
    columns = [*comparison.models, "Mean"] if len(comparison.models) > 1 else comparison.models
    values: list[list[float | None]] = [
        [*(None for _ in comparison.models), means.get(c, {}).get(key)] for c in concepts
    ]
    texts = [[""] * len(comparison.models) + [words.number(key, row[-1])] for row in values]
    places, hovers, runs = [], [], []
    for cell in comparison.cells:
        row, column = concepts.index(cell.concept), comparison.models.index(cell.model)
        figure = cell.figures.get(key)
        values[row][column] = figure.value if figure else None
        texts[row][column] = ("≥ " if figure and figure.at_least else "") + words.number(key, values[row][column])
        repeats = f"<br>mean of {len(cell.runs)} repeats" if len(cell.runs) > 1 else ""
        places.append((column, row))
        hovers.append(f"{style.escape(cell.model)}<br>{style.escape(cell.concept)}: {texts[row][column]}{repeats}")
        runs.append([cell.runs[0] if cell.runs else ""])
    heat = go.Heatmap(
        z=[row[: len(columns)] for row in values],
        text=[row[: len(columns)] for row in texts],
        texttemplate="%{text}",
        textfont={"size": 13, "color": style.INK},
        colorscale=_PALE_TO_BLUE,
        reversescale=measure_of(key).better == "lower",
        showscale=False,
        xgap=3,
        ygap=2,
        hoverinfo="skip",
    )
    # Heat map cells cannot be selected, so an invisible point in each takes the click.
    targets = go.Scatter(
        x=[column for column, _ in places],
        y=[row for _, row in places],
        mode="markers",
        marker={"color": style.TRANSPARENT, "size": 24, "symbol": "square"},
        customdata=runs,
        **hover(hovers),
    )
    top = named_rows(columns) | {"range": [-0.5, len(columns) - 0.5], "side": "top", "fixedrange": True}
    layout = titled(
        comparison,
        f"{measure_of(key).label} by {words.unit_of(comparison)}",
        27 * len(concepts),
        [*words.caveats(comparison, key), *_caution(comparison)],
        headroom=30 if len(columns) < 6 else 80,
        xaxis=top,
        yaxis=named_rows(concepts) | {"fixedrange": True},
        showlegend=False,
        hovermode="closest",
        hoverdistance=-1,
    )
    return go.Figure([heat, targets], layout)


def differences_figure(comparison: Comparison, measure: str | None = None) -> go.Figure | None:
    """Each pair's difference with its interval; None when no pair has one."""
    key = measure or comparison.measures[0]
    pairs = [(d, d.estimate) for d in comparison.differences_of(key) if d.estimate]
    if not pairs:
        return None
    traces = []
    for name, symbol, colour, decided in (
        ("Decided after correction", "circle", style.BLUE, True),
        ("Undecided", "circle-open", style.GREY, False),
    ):
        own = [(row, d, e) for row, (d, e) in enumerate(pairs) if bool(words.ordered_pair(d)) == decided]
        traces.append(
            go.Scatter(
                x=[e.value for _, _, e in own],
                y=[row for row, _, _ in own],
                error_x=style.error_bars(((e.value, e.low, e.high) for _, _, e in own), colour),
                mode="markers",
                marker={"symbol": symbol, "color": colour, "size": 13, "line": {"width": 2, "color": colour}},
                name=name,
                **hover([style.wrap(words.sentence(comparison, d), 60) for _, d, _ in own]),
            )
        )
    labels = [(f"{d.group}: " if len(comparison.groups) > 1 else "") + f"{d.a} minus {d.b}" for d, _ in pairs]
    zero = {"zeroline": True, "zerolinecolor": style.GREY, "zerolinewidth": 2, "rangemode": "tozero"}
    layout = titled(
        comparison,
        f"Differences in {measure_of(key).label.lower()}",
        max(120, 44 * len(pairs)),
        [f"Lines are uncorrected 95% intervals. Outcomes allow for {counted(comparison.tests, 'comparison')}."],
        xaxis=measure_axis(key) | zero | {"title": {"text": "Difference"}},
        yaxis=named_rows(labels),
        showlegend=True,
    )
    return go.Figure(traces, layout)


def comparison_figures(comparison: Comparison, measure: str | None = None) -> dict[str, go.Figure]:
    """Every chart that has data, by title: all measures, and the detail of one (by default the headline)."""
    key = measure or comparison.measures[0]
    figures: dict[str, go.Figure | None] = {
        measure_of(key).label: headline_figure(comparison, key),
        "Differences": differences_figure(comparison, key),
        "Heat map": heat_map_figure(comparison, key),
        **{measure_of(each).label: headline_figure(comparison, each) for each in comparison.measures if each != key},
        **{breakdown.title: breakdown_figure(comparison, breakdown) for breakdown in all_breakdowns()},
        "Literature by period": period_figure(comparison),
        "Simulated abstracts": consistency_figure(comparison),
        "Simulated abstracts by type": consistency_summary_figure(comparison),
        **{f"{measure_of(scale).label} against shape": ratings_figure(comparison, scale) for scale in SCALES},
    }
    return {title: figure for title, figure in figures.items() if figure is not None}


def _caution(comparison: Comparison) -> list[str]:
    differing = [setting.lower() for setting in comparison.differing]
    return [f"Caution: the runs differ in {listed(differing)}."] if differing else []


def _axis_range(comparison: Comparison, key: str) -> dict[str, Any]:
    """Bounded scales are shown whole, so that a small gap looks small."""
    values = [cell.figures[key].value for cell in comparison.cells if key in cell.figures]
    values += [value for s in comparison.summaries_of(key) for value in (s.high, s.chance) if value is not None]
    least, greatest = measure_of(key).bounds
    if measure_of(key).scale != "rating" and (greatest > 1 or max(values) < 0.25):
        greatest = max(0, *values) * 1.1 or 1
    margin = (greatest - least) * 0.04
    return {"range": [least - margin, greatest + margin]}


def _model_row(comparison: Comparison, summary: Summary, row: int) -> list[go.Scatter]:
    key = summary.measure
    cells = [c for c in comparison.cells if (c.model, c.group) == (summary.model, summary.group) and key in c.figures]
    marker = model_marker(comparison, summary.model, 17)
    singles = go.Scatter(
        x=[cell.figures[key].value for cell in cells],
        # Staggered below the mean, so that equal values do not hide each other.
        y=[row + 0.16 + 0.05 * (place % 5) for place in range(len(cells))],
        mode="markers",
        marker=marker | {"size": 7, "opacity": 0.5},
        showlegend=False,
        **hover([f"{style.escape(cell.concept)}: {words.number(key, cell.figures[key].value)}" for cell in cells]),
    )
    mean = go.Scatter(
        x=[summary.mean],
        y=[row],
        error_x=error_bars([summary], marker["color"], 3),
        mode="markers+text",
        marker=marker,
        text=[f"<b>{words.mean_text(summary)}</b> (n = {summary.count:,})"],
        textposition=_label_side(comparison, summary),
        textfont={"size": 15},
        cliponaxis=False,
        showlegend=False,
        **hover([f"{style.escape(summary.model)}: {words.mean_text(summary)}<br>95%: {words.interval_text(summary)}"]),
    )
    return [singles, mean] if len(cells) > 1 else [mean]


def _label_side(comparison: Comparison, summary: Summary) -> str:
    low, high = _axis_range(comparison, summary.measure)["range"]
    place = (summary.mean - low) / (high - low)
    return "top right" if place < 0.15 else "top left" if place > 0.85 else "top center"
