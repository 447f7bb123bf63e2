"""Charts of breakdowns, periods, simulated abstracts and ratings. Each is None when the comparison has no such data."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from medprobe.compare import words
from medprobe.compare.breakdowns import Part, parts_of, rated_against, rating_correlations
from medprobe.compare.figures.layout import error_bars, hover, measure_axis, model_bar, model_marker, named_rows, titled
from medprobe.compare.measures import measure_of
from medprobe.compare.records import DATASET_LABELS, Comparison, Consistency
from medprobe.display import numbers, style
from medprobe.measures import Breakdown

_PERCENT = {"tickformat": "~%", "range": [0, 1.02]}
_SIMULATED = "The abstracts were made up by models: this shows consistency, and is never evidence."


def breakdown_figure(comparison: Comparison, breakdown: Breakdown) -> go.Figure | None:
    """A check's finer shares as bars."""
    parts = parts_of(comparison, breakdown.key)
    if not parts:
        return None

    def label(part: Part) -> str:
        group = f"{part.summary.group}: " if part.summary.group else ""
        detail = breakdown.detail_labels.get(part.detail, part.detail)
        return f"{group}{part.part}, {breakdown.headings[1].lower()} {detail}"

    labels = list(dict.fromkeys(map(label, parts)))
    traces = [
        go.Bar(
            x=[part.summary.mean for part in own],
            y=[labels.index(label(part)) for part in own],
            error_x=error_bars([part.summary for part in own], style.GREY),
            orientation="h",
            marker=model_bar(comparison, model),
            name=style.escape(model),
            **hover([f"{style.escape(model)}: {numbers.percent(part.summary.mean)}" for part in own]),
        )
        for model, own in _by_model(comparison, parts)
    ]
    height = len(labels) * max(38, 12 + 12 * len(traces))
    notes = words.setting_notes(comparison, breakdown.depends_on)
    layout = titled(comparison, breakdown.chart_title, height, notes, showlegend=True)
    return go.Figure(traces, layout).update_layout(xaxis=_PERCENT, yaxis=named_rows(labels), barmode="group")


def period_figure(comparison: Comparison) -> go.Figure | None:
    """Mean co-mentions as lines, above the share of claims found as bars, for each kind of claim."""
    coverage, mentions = parts_of(comparison, "coverage"), parts_of(comparison, "mentions")
    if not coverage:
        return None
    relations = list(dict.fromkeys(part.part for part in coverage))
    periods = sorted({part.detail for part in coverage})
    titles = [style.escape(DATASET_LABELS.get(relation, relation)) for relation in relations]
    figure = make_subplots(2, len(relations), shared_xaxes=True, vertical_spacing=0.07, column_titles=titles)
    for column, relation in enumerate(relations, 1):
        for model, own in _by_model(comparison, [part for part in mentions if part.part == relation]):
            marker = model_marker(comparison, model, 9)
            line = go.Scatter(
                **_period_points(periods, own),
                **_legend(model, shown=False),
                offsetgroup=str(comparison.models.index(model)),
                mode="lines+markers",
                marker=marker,
                line={"color": marker["color"]},
                hovertemplate="%{y:.2f} records",
            )
            figure.add_trace(line, 1, column)
        for model, own in _by_model(comparison, [part for part in coverage if part.part == relation]):
            listed = any(trace.showlegend and trace.legendgroup == style.escape(model) for trace in figure.data)
            figure.add_traces(_coverage_traces(comparison, model, own, periods, not listed), 2, column)
    notes = ["Bars: claims whose terms appear together; the rest were not found. Coverage rises with a period's size."]
    notes += [f"Literature: {source}." for source in comparison.setup.get("Literature", [])]
    if any(part.summary.chance is not None for part in coverage):
        notes.append("White diamonds mark chance: the same terms paired at random.")
    figure.update_layout(titled(comparison, "Literature by period", 430, notes, headroom=20, showlegend=True))
    figure.update_layout(barmode="group", scattermode="group", scattergap=0.2)
    ticks = [style.escape(period) for period in periods]
    figure.update_xaxes(tickmode="array", tickvals=list(range(len(periods))), ticktext=ticks, automargin=True)
    figure.update_yaxes(gridcolor=style.GRID, automargin=True, rangemode="tozero")
    figure.update_yaxes(row=2, **_PERCENT)
    figure.update_yaxes(title_text="Records per claim", row=1, col=1)
    return figure.update_yaxes(title_text="Claims found", row=2, col=1).update_annotations(font_size=14)


def consistency_figure(comparison: Comparison) -> go.Figure | None:
    """Claims found in each set of simulated abstracts, one layer for each kind of claim."""
    entries = comparison.consistency
    if not entries:
        return None
    relations = list(dict.fromkeys(entry.relation for entry in entries))
    corpora = list(dict.fromkeys(entry.corpus for entry in entries))
    titles = [style.escape(DATASET_LABELS.get(relation, relation)) for relation in relations]
    figure = make_subplots(len(relations), 1, shared_xaxes=True, subplot_titles=titles)
    for row, relation in enumerate(relations, 1):
        for model in comparison.models:
            own = [entry for entry in entries if (entry.relation, entry.model) == (relation, model)]
            bar = go.Bar(
                x=[corpora.index(entry.corpus) for entry in own],
                y=[entry.found["k"] for entry in own],
                text=[numbers.out_of(entry.found["k"], entry.found["n"]) for entry in own],
                textposition="outside",
                cliponaxis=False,
                marker=model_bar(comparison, model),
                hovertemplate="%{text}",
                **_legend(model, shown=row == 1),
            )
            figure.add_trace(bar, row, 1)
    title = "Claims found in simulated abstracts"
    figure.update_layout(titled(comparison, title, 160 * len(relations), [_SIMULATED], headroom=20, showlegend=True))
    ticks = [style.wrap(f"Abstracts: {corpus}", 28) for corpus in corpora]
    figure.update_xaxes(tickmode="array", tickvals=list(range(len(corpora))), ticktext=ticks, automargin=True)
    top = max(4, *(entry.found["k"] for entry in entries)) * 1.2
    figure.update_yaxes(gridcolor=style.GRID, automargin=True, range=[0, top], title_text="Claims")
    return figure.update_annotations(font_size=14)


def consistency_summary_figure(comparison: Comparison) -> go.Figure | None:
    """The same as shares with intervals, by kind of claim."""
    entries = comparison.consistency
    if not entries:
        return None

    def label(entry: Consistency) -> str:
        return f"{DATASET_LABELS.get(entry.relation, entry.relation)} by {entry.model}"

    labels = list(dict.fromkeys(label(entry) for entry in sorted(entries, key=lambda entry: entry.relation)))
    traces = []
    for index, corpus in enumerate(dict.fromkeys(entry.corpus for entry in entries)):
        own = [entry for entry in entries if entry.corpus == corpus]
        traces.append(
            go.Scatter(
                x=[entry.found["value"] for entry in own],
                y=[labels.index(label(entry)) for entry in own],
                error_x=style.share_bars([entry.found for entry in own], style.colour(index)),
                mode="markers",
                orientation="h",
                marker={"color": style.colour(index), "symbol": style.symbol(index), "size": 10},
                name=style.escape(f"Abstracts: {corpus}"),
                **hover([numbers.share_with_interval(entry.found) for entry in own]),
            )
        )
    notes = [_SIMULATED, "Lines are 95% intervals."]
    height = len(labels) * (16 + 14 * len(traces))
    layout = titled(comparison, "Share of claims found in simulated abstracts", height, notes, showlegend=True)
    return go.Figure(traces, layout).update_layout(
        xaxis={"tickformat": "~%", "rangemode": "tozero"}, yaxis=named_rows(labels), scattermode="group", scattergap=0.3
    )


def ratings_figure(comparison: Comparison, scale: str) -> go.Figure | None:
    """One rating scale against density and reciprocity, a mark for each rated graph."""
    graphs = {measure: rated_against(comparison, scale, measure) for measure in ("density", "reciprocity")}
    if not any(graphs.values()):
        return None
    found = {c.measure: c for c in rating_correlations(comparison) if c.scale == scale}
    titles = [
        f"rho = {numbers.decimal(c.rho)}, {numbers.p_value(c.p)}, n = {c.graphs}"
        if (c := found.get(measure))
        else "too few to relate"
        for measure in graphs
    ]
    figure = make_subplots(1, 2, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.04)
    for column, (measure, observations) in enumerate(graphs.items(), 1):
        for model in comparison.models:
            own = [observation for observation in observations if observation.model == model]
            points = go.Scatter(
                x=[observation.figures[measure].value for observation in own],
                y=[observation.figures[scale].value for observation in own],
                mode="markers",
                marker=model_marker(comparison, model, 10) | {"opacity": 0.75},
                hovertext=[style.escape(observation.concept) for observation in own],
                hovertemplate="%{hovertext}: %{y:.2f}",
                **_legend(model, shown=column == 1),
            )
            figure.add_trace(points, 1, column)
        figure.update_xaxes(col=column, gridcolor=style.GRID, automargin=True, **measure_axis(measure))
    notes = ["Spearman's rank correlation over all graphs; p is not corrected."]
    if comparison.logit_models:
        notes.append(f"Each of these measures {words.LOGIT_NOTE}.")
    title = f"{measure_of(scale).label} against the shape of the graph"
    figure.update_layout(titled(comparison, title, 300, notes, headroom=20, showlegend=True))
    figure.update_yaxes(range=[0.9, 4.1], dtick=1, gridcolor=style.GRID)
    return figure.update_yaxes(col=1, title_text=measure_of(scale).label).update_annotations(font_size=14)


def _by_model(comparison: Comparison, parts: Sequence[Part]) -> list[tuple[str, list[Part]]]:
    return [(m, own) for m in comparison.models if (own := [part for part in parts if part.summary.model == m])]


def _legend(model: str, shown: bool) -> dict[str, Any]:
    return {"name": style.escape(model), "legendgroup": style.escape(model), "showlegend": shown}


def _period_points(periods: Sequence[str], parts: Sequence[Part]) -> dict[str, Any]:
    return {"x": [periods.index(part.detail) for part in parts], "y": [part.summary.mean for part in parts]}


def _coverage_traces(
    comparison: Comparison, model: str, parts: Sequence[Part], periods: Sequence[str], in_legend: bool
) -> list[Any]:
    place, slot = _period_points(periods, parts), str(comparison.models.index(model))
    bars = go.Bar(
        **place,
        **_legend(model, in_legend),
        offsetgroup=slot,
        marker=model_bar(comparison, model),
        error_y=error_bars([part.summary for part in parts], style.GREY, 1),
        **hover([f"{style.escape(model)}: {numbers.percent(part.summary.mean)} found" for part in parts]),
    )
    chance = go.Scatter(
        x=place["x"],
        y=[part.summary.chance for part in parts],
        **_legend(model, shown=False),
        offsetgroup=slot,
        mode="markers",
        marker={"symbol": "diamond-wide", "size": 10, "color": "white", "line": {"width": 1.5, "color": "black"}},
        **hover([f"Chance: {numbers.percent(part.summary.chance)}" for part in parts]),
    )
    return [bars, chance]
