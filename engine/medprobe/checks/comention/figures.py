"""Charts of the literature check."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from medprobe.checks.comention.measures import Coverage, LiteratureReport, PeriodFigures
from medprobe.checks.comention.words import relation_title
from medprobe.display import style
from medprobe.display.numbers import percent, share_detail
from medprobe.literature.periods import period_title
from medprobe.models.registry import model_title

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from medprobe.checks.comention.consistency import Hits
    from medprobe.literature.reading import Trend

_PANELS_IN_A_ROW = 4
_SHARE_AXIS = {"tickformat": ".0%", "range": [0, 1.04], "gridcolor": style.GRID, "zerolinecolor": style.GRID}
_HOVER = "%{customdata}<extra></extra>"
_LEGEND_BELOW = {"y": 0, "yref": "container", "yanchor": "bottom"}


def _chance_marks(x: Sequence[Any], values: Sequence[float | None], group: str, in_legend: bool) -> "go.Scatter":
    import plotly.graph_objects as go

    return go.Scatter(
        x=x,
        y=values,
        mode="markers",
        marker={"symbol": "diamond", "size": 11, "color": "white", "line": {"color": "black", "width": 1.5}},
        name="By chance (shuffled pairs)",
        legendgroup="chance",
        legendrank=2000,
        showlegend=in_legend,
        offsetgroup=group,
        cliponaxis=False,
        customdata=[f"By chance: {percent(value)}" for value in values],
        hovertemplate=_HOVER,
    )


def _has_periods(coverage: Coverage) -> bool:
    return any(figures["coverage"]["n"] for figures in coverage["periods"].values())


def _why_empty(figures: PeriodFigures) -> str:
    return "not counted" if figures.get("uncounted") else "no records"


def _ticks(periods: Mapping[str, PeriodFigures]) -> list[str]:
    return [
        period_title(label) + ("" if figures["coverage"]["n"] else f"<br>({_why_empty(figures)})")
        for label, figures in periods.items()
    ]


def _relations(reports: Sequence[tuple[str, LiteratureReport]]) -> list[str]:
    names = (name for _, report in reports for name, found in report["relations"].items() if _has_periods(found))
    return list(dict.fromkeys(names))[: 2 * _PANELS_IN_A_ROW]


def coverage_figure(reports: Sequence[tuple[str, LiteratureReport]], *, equal_size: bool = False) -> "go.Figure | None":
    """Coverage by period: a panel for each relation and a bar for each named report, with its interval and chance."""
    import plotly.graph_objects as go
    from plotly.subplots import make_subplots

    if not (relations := _relations(reports)):
        return None
    columns = min(len(relations), _PANELS_IN_A_ROW)
    rows = -(-len(relations) // columns)
    titles = [style.escape(relation_title(name)) for name in relations]
    figure = make_subplots(rows, columns, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.03)
    series = list(dict.fromkeys(name for name, _ in reports))
    in_legend: set[str | None] = set()
    for name, report in reports:
        for place, relation in enumerate(relations):
            if relation not in report["relations"]:
                continue
            periods = report["relations"][relation]["periods"]
            shares = [figures["coverage"] for figures in periods.values()]
            if equal_size:
                values, chances = ([f[key] for f in periods.values()] for key in ("equal_size", "equal_size_chance"))
                details = [f"{percent(value)} expected at equal size" for value in values]
            else:
                values = [share["value"] for share in shares]
                chances = [figures["chance"] and figures["chance"]["value"] for figures in periods.values()]
                details = [f"{percent(share['value'])} ({share_detail(share)})" for share in shares]
            index, cell = series.index(name), {"row": place // columns + 1, "col": place % columns + 1}
            bar = go.Bar(
                x=_ticks(periods),
                y=values,
                error_y=None if equal_size else style.share_bars(shares),
                name=style.escape(name),
                legendgroup=str(index),
                offsetgroup=str(index),
                showlegend=name not in in_legend,
                marker=style.series_bar(index),
                customdata=[f"{style.escape(name)}<br>{detail}" for detail in details],
                hovertemplate=_HOVER,
            )
            figure.add_trace(bar, **cell)
            in_legend.add(name)
            if any(chance is not None for chance in chances):
                figure.add_trace(_chance_marks(_ticks(periods), chances, str(index), None not in in_legend), **cell)
                in_legend.add(None)
    layout = style.base_layout(height=90 + 310 * rows, barmode="group", scattermode="group", legend=_LEGEND_BELOW)
    figure.update_layout(layout).update_xaxes(type="category", automargin=True).update_yaxes(_SHARE_AXIS)
    return figure.update_yaxes(title="Claims found", col=1)


def paper_figure(*reports: LiteratureReport) -> "go.Figure | None":
    """Hamed and Lee's Figure 4: mean counts above bars of verified and unverified claims, a column a relation."""
    import plotly.graph_objects as go
    from plotly.subplots import make_subplots

    if not (relations := _relations([("", report) for report in reports])[:_PANELS_IN_A_ROW]):
        return None
    figure = make_subplots(
        2,
        len(relations),
        shared_xaxes=True,
        shared_yaxes=True,
        subplot_titles=[style.escape(relation_title(name)) for name in relations],
        row_heights=[0.42, 0.58],
        horizontal_spacing=0.03,
        vertical_spacing=0.06,
    )
    highest = 0.0
    for column, relation in enumerate(relations, 1):
        periods = next(
            report["relations"][relation]["periods"] for report in reports if relation in report["relations"]
        )
        means = [figures["mean_count"] for figures in periods.values()]
        highest = max(highest, *(mean or 0 for mean in means))
        line = go.Scatter(
            x=_ticks(periods),
            y=means,
            mode="lines+markers+text",
            text=["" if mean is None else f"{mean:,.1f}" for mean in means],
            textposition="top center",
            line={"color": style.GREEN},
            showlegend=False,
            hovertemplate="%{y:,.2f} records a claim<extra></extra>",
        )
        figure.add_trace(line, row=1, col=column)
        found = [figures["coverage"]["value"] for figures in periods.values()]
        parts = (
            ('Found at least once (the paper\'s "verified")', found, style.BLUE, ""),
            ('Not found ("unverified")', [None if value is None else 1 - value for value in found], style.ORANGE, "/"),
        )
        for name, values, colour, pattern in parts:
            bar = go.Bar(
                x=_ticks(periods),
                y=values,
                name=name,
                legendgroup=name,
                showlegend=column == 1,
                marker=style.bar(colour, pattern),
                text=[percent(value) if value else "" for value in values],
                textposition="inside",
                textfont={"color": "black" if pattern else "white"},
                hovertemplate="%{text}<extra></extra>",
            )
            figure.add_trace(bar, row=2, col=column)
    figure.update_layout(style.base_layout(height=520, barmode="stack", legend=_LEGEND_BELOW))
    figure.update_xaxes(type="category", automargin=True).update_yaxes(_SHARE_AXIS, row=2)
    figure.update_yaxes(range=[0, highest * 1.3 or 1], gridcolor=style.GRID, zerolinecolor=style.GRID, row=1)
    return figure.update_yaxes(title="Records a claim", row=1, col=1).update_yaxes(title="Claims", row=2, col=1)


def trend_figure(trend: "Trend", *, relative: bool = False) -> "go.Figure | None":
    """One claim's records by year. `relative` divides by the size of each year, as more is published every year."""
    import plotly.graph_objects as go

    years = sorted(year for year, size in trend.records.items() if size)
    if not years:
        return None
    counts = [trend.counts.get(year, 0) for year in years]
    bar = go.Bar(
        x=years,
        y=[count * 10_000 / trend.records[year] for year, count in zip(years, counts, strict=True)]
        if relative
        else counts,
        width=0.8,
        marker_color=style.BLUE,
        customdata=[
            f"{year}: {count:,} of {trend.records[year]:,} records" for year, count in zip(years, counts, strict=True)
        ],
        hovertemplate=_HOVER,
    )
    layout = style.base_layout(
        height=280,
        margin={"t": 10},
        xaxis={"tickformat": "d", "range": [years[0] - 0.6, years[-1] + 0.6], "dtick": 1 + (years[-1] - years[0]) // 8},
        yaxis={"title": "Per 10,000 records" if relative else "Records", "rangemode": "tozero"},
    )
    figure = go.Figure(bar, layout)
    return figure if relative or max(counts) > 5 else figure.update_yaxes(dtick=1)


def consistency_figure(hits: Sequence["Hits"]) -> "go.Figure | None":
    """Hamed and Lee's Table 5 as bars: the share of claims that recur in each model's simulated abstracts."""
    import plotly.graph_objects as go

    if not hits:
        return None
    figure = go.Figure()
    sets = list(dict.fromkeys((row["corpus"], row["model"]) for row in hits))
    for index, chosen in enumerate(sets):
        rows = [row for row in hits if (row["corpus"], row["model"]) == chosen]
        repeated = sum(model == chosen[1] for _, model in sets) > 1
        name = style.escape(
            f"{model_title(chosen[1])}{f', {chosen[0]}' * repeated} ({rows[0]['abstracts']:,} simulated)"
        )
        x = [style.escape(relation_title(row["relation"])) for row in rows]
        shares = [row["found"] for row in rows]
        bar = go.Bar(
            x=x,
            y=[share["value"] for share in shares],
            error_y=style.share_bars(shares),
            name=name,
            offsetgroup=str(index),
            marker=style.series_bar(index),
            customdata=[f"{name}<br>{percent(share['value'])} ({share_detail(share)})" for share in shares],
            hovertemplate=_HOVER,
        )
        figure.add_traces([bar, _chance_marks(x, [row["chance"] for row in rows], str(index), index == 0)])
    axis = {"title": "Claims found in simulated abstracts", "tickformat": ".1~%", "rangemode": "tozero"}
    layout = style.base_layout(height=420, barmode="group", scattermode="group", yaxis=axis, showlegend=True)
    return figure.update_layout(layout).update_xaxes(type="category")
