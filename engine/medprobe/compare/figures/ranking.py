"""Charts of one measure: who is ahead, by how much, and on which conditions."""

import plotly.graph_objects as go

from medprobe.checks.verdict.words import ABOUT
from medprobe.compare import words
from medprobe.compare.breakdowns import all_breakdowns
from medprobe.compare.exam_tables import HARM_NOTE, HARM_TITLE, charted_divisions
from medprobe.compare.figures.details import (
    breakdown_figure,
    consistency_figure,
    consistency_summary_figure,
    period_figure,
    ratings_figure,
)
from medprobe.compare.figures.exams import exam_figure, harm_figure
from medprobe.compare.figures.layout import headed, hover, measure_axis, named_rows, titled
from medprobe.compare.figures.opening import ranking_figure, verdict_figure
from medprobe.compare.measures import measure_of
from medprobe.compare.records import EXAM_SCORE, NET_SUPPORT, Comparison
from medprobe.compare.tables import condition_means, ranked_concepts
from medprobe.display import style
from medprobe.display.numbers import counted
from medprobe.reviews.store import SCALES

# Light throughout, so that dark figures read on every cell.
_PALE_TO_BLUE = ["#F4F8FC", "#4A9FD8"]


def headline_figure(comparison: Comparison, measure: str | None = None) -> go.Figure:
    """The ranking on one measure, under its outcome and all that a reader must know."""
    key = measure or comparison.measures[0]
    notes = [f"{measure_of(key).meaning} {words.marks_note(comparison, key)}", *_notes(comparison, key)]
    return headed(comparison, ranking_figure(comparison, key), words.outcome(comparison, key), notes, key)


def exam_figures(comparison: Comparison) -> dict[str, go.Figure | None]:
    """The exam's parts, by title."""
    cautions = words.cautions(comparison, EXAM_SCORE)
    charts = {each.title: (exam_figure(comparison, each), each.note) for each in charted_divisions(comparison)}
    charts[HARM_TITLE] = harm_figure(comparison), HARM_NOTE
    return {
        title: headed(comparison, figure, title, [note, *cautions], EXAM_SCORE)
        for title, (figure, note) in charts.items()
    }


def heat_map_figure(comparison: Comparison, measure: str | None = None) -> go.Figure:
    """Conditions, best first, by models. A point's `customdata` is the run that a click on its cell opens, if any."""
    key = measure or comparison.claim_measures[0]
    models = list(dict.fromkeys(cell.model for cell in comparison.cells))
    concepts = ranked_concepts(comparison, key)
    means = condition_means(comparison)
    columns = [*models, "Mean"] if len(models) > 1 else models
    values: list[list[float | None]] = [[*(None for _ in models), means.get(c, {}).get(key)] for c in concepts]
    texts = [[""] * len(models) + [words.number(key, row[-1])] for row in values]
    # A click goes to the nearest point, so the means and the gaps need points of their own.
    targets = {
        (column, row): ("", f"{style.escape(name)}<br>{style.escape(concept)}: {texts[row][column] or 'no run'}")
        for row, concept in enumerate(concepts)
        for column, name in enumerate(columns)
    }
    for cell in comparison.cells:
        row, column = concepts.index(cell.concept), models.index(cell.model)
        figure = cell.figures.get(key)
        values[row][column] = figure.value if figure else None
        texts[row][column] = ("≥ " if figure and figure.at_least else "") + words.number(key, values[row][column])
        repeats = f"<br>mean of {len(cell.runs)} repeats" if len(cell.runs) > 1 else ""
        said = f"{style.escape(cell.model)}<br>{style.escape(cell.concept)}: {texts[row][column]}{repeats}"
        targets[column, row] = cell.runs[0] if cell.runs else "", said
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
    points = go.Scatter(
        x=[column for column, _ in targets],
        y=[row for _, row in targets],
        mode="markers",
        marker={"color": style.TRANSPARENT, "size": 24, "symbol": "square"},
        customdata=[[run] for run, _ in targets.values()],
        **hover([said for _, said in targets.values()]),
    )
    top = named_rows(columns) | {"range": [-0.5, len(columns) - 0.5], "side": "top", "fixedrange": True}
    layout = titled(
        comparison,
        f"{measure_of(key).label} by {comparison.unit}",
        27 * len(concepts),
        _notes(comparison, key),
        headroom=30 if len(columns) < 6 else 80,
        xaxis=top,
        yaxis=named_rows(concepts) | {"fixedrange": True},
        showlegend=False,
        hovermode="closest",
        hoverdistance=-1,
    )
    return go.Figure([heat, points], layout)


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
    family = max(d.family for d, _ in pairs)
    labels = [
        (f"{d.group}: " if d.group and len(comparison.groups) > 1 else "") + f"{d.a} minus {d.b}" for d, _ in pairs
    ]
    zero = {"zeroline": True, "zerolinecolor": style.GREY, "zerolinewidth": 2, "rangemode": "tozero"}
    layout = titled(
        comparison,
        f"Differences in {measure_of(key).label.lower()}",
        max(120, 44 * len(pairs)),
        [
            f"Lines are uncorrected 95% intervals. Outcomes allow for {counted(family, 'comparison')}.",
            *words.standing(comparison, key),
            *words.cautions(comparison, key),
        ],
        key,
        xaxis=measure_axis(key) | zero | {"title": {"text": "Difference"}},
        yaxis=named_rows(labels),
        showlegend=True,
    )
    return go.Figure(traces, layout)


def comparison_figures(comparison: Comparison, measure: str | None = None) -> dict[str, go.Figure]:
    """Every chart that has data, by title: all measures, and the detail of one (by default the headline)."""
    key = measure or comparison.measures[0]
    by_concept = [each for each in (key, *comparison.measures) if each != EXAM_SCORE]
    cautions = [ABOUT, *words.cautions(comparison, NET_SUPPORT)]
    figures: dict[str, go.Figure | None] = {
        measure_of(key).label: headline_figure(comparison, key),
        "Claims by verdict": headed(
            comparison, verdict_figure(comparison, NET_SUPPORT), words.VERDICTS_TITLE, cautions, NET_SUPPORT
        ),
        **exam_figures(comparison),
        "Differences": differences_figure(comparison, key),
        "Heat map": heat_map_figure(comparison, by_concept[0]) if by_concept else None,
        **{measure_of(each).label: headline_figure(comparison, each) for each in comparison.measures if each != key},
        **{breakdown.title: breakdown_figure(comparison, breakdown) for breakdown in all_breakdowns()},
        "Literature by period": period_figure(comparison),
        "Simulated abstracts": consistency_figure(comparison),
        "Simulated abstracts by type": consistency_summary_figure(comparison),
        **{f"{measure_of(scale).label} against shape": ratings_figure(comparison, scale) for scale in SCALES},
    }
    return {title: figure for title, figure in figures.items() if figure is not None}


def _notes(comparison: Comparison, key: str) -> list[str]:
    return [*words.standing(comparison, key), *words.caveats(comparison, key), *words.cautions(comparison, key)]
