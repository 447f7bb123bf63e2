"""One concept across models: each model's graph, the merged graph, and the edges as rows."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from medprobe.display import style
from medprobe.display.numbers import counted, listed, out_of, percent
from medprobe.report.graph.merged_figure import Stroke, draw
from medprobe.report.graph.merging import ROOT, MergedGraph

# Letters in a line of a full-width title.
_WIDE = 96
_SUPPORT_ORDER = ("all", "some", "one")


def merged_figure(graph: MergedGraph, models: Sequence[str], *, shared_only: bool = False) -> go.Figure:
    """Edges by who gave them: all of the models, some, or which one. `models` fixes their colours."""
    by_support = {s: [edge for edge in graph.edges if graph.support(edge) == s] for s in _SUPPORT_ORDER}
    strokes = []
    for model in () if shared_only else graph.repeats:
        index = models.index(model)
        own = [edge for edge in by_support["one"] if model in graph.edges[edge]]
        dash = ("dot", "dash", "dashdot", "longdash")[index % 4]
        strokes.append(Stroke(f"Only {model} ({len(own)})", own, style.colour(index), 1.1, dash, 0.55))
    strokes.append(Stroke(f"Some models ({len(by_support['some'])})", by_support["some"], style.GREY, 2.5))
    everyone = "Both models" if len(graph.repeats) == 2 else "All models"
    strokes.append(Stroke(f"{everyone} ({len(by_support['all'])})", by_support["all"], style.VERMILION, 4.5))
    shown = graph.around([edge for stroke in strokes for edge in stroke.edges]) if shared_only else graph
    return _named(draw(shown, strokes), graph, list(graph.repeats), _WIDE)


def side_figure(graph: MergedGraph, model: str, colour: str) -> go.Figure:
    """One model's part of a merged graph, with the edges that another model gave too in bold."""
    own = [edge for edge, given in graph.edges.items() if model in given]
    alone = [edge for edge in own if len(graph.edges[edge]) == 1]
    shared = [edge for edge in own if len(graph.edges[edge]) > 1]
    strokes = [
        Stroke(f"Only this model ({len(alone)})", alone, colour, 1.2, opacity=0.7),
        Stroke(f"Both ({len(shared)})", shared, style.VERMILION, 4),
    ]
    return _named(draw(graph.around(own), strokes, narrow=True), graph, [model], _WIDE // 2)


def stability_figure(graph: MergedGraph, model: str) -> go.Figure:
    """One model's edges by the number of its repeats that gave them."""
    repeats = graph.repeats[model]
    counts = {edge: given[model] for edge, given in graph.edges.items() if model in given}
    once = [edge for edge, count in counts.items() if count == 1 < repeats]
    some = [edge for edge, count in counts.items() if 1 < count < repeats]
    always = [edge for edge, count in counts.items() if count == repeats]
    strokes = [
        Stroke(f"In one repeat ({len(once)})", once, style.GREY, 1.2, "dot"),
        Stroke(f"In several ({len(some)})", some, style.ORANGE, 2, "dash"),
        Stroke(f"In all {repeats} ({len(always)})", always, style.BLUE, 3),
    ]
    return _named(draw(graph.around(list(counts)), strokes), graph, [model], _WIDE)


def _named(figure: go.Figure, graph: MergedGraph, models: Sequence[str], width: int) -> go.Figure:
    """With the concept and its models on the chart itself, so that a saved picture says whose graph it is."""
    text = style.wrap(f"{graph.label(ROOT)}, by {listed(models)}", width)
    room = 22 * (text.count("<br>") + 1) + 12
    height = figure.layout.height + room
    place = {"x": 0, "xref": "container", "xanchor": "left", "y": 1, "yref": "container", "yanchor": "top"}
    return figure.update_layout(
        title={"text": text, "font": {"size": 16}, "pad": {"l": 4, "t": 20 if "<br>" in text else 6}, **place},
        height=height,
        margin={"t": figure.layout.margin.t + room},
        legend={"y": 1 - room / height},
    )


def overlap_sentence(graph: MergedGraph) -> str:
    """How much the models agree."""
    support = [graph.support(edge) for edge in graph.edges]
    everyone = "both models" if len(graph.repeats) == 2 else f"all {len(graph.repeats)} models"
    some = f", {support.count('some')} from some of them" if len(graph.repeats) > 2 else ""
    return (
        f"Of {counted(len(support), 'edge')}, {support.count('all')} came from {everyone}{some} "
        f"and {support.count('one')} from only one. Agreement does not make an edge true."
    )


def stability_sentence(graph: MergedGraph, model: str) -> str:
    """How much a model agrees with itself."""
    stability = graph.mean_stability(model)
    if stability is None:
        return f"{model} has no repeated edges to compare."
    repeats = graph.repeats[model]
    return f"An edge from one of {model}'s {repeats} repeats is in another {percent(stability)} of the time."


def edge_rows(graph: MergedGraph) -> list[dict[str, Any]]:
    """Every edge with each model's count of repeats, the most widely given first."""

    def cell(edge: tuple[str, str], model: str) -> str:
        found = graph.stability(edge, model)
        return out_of(found["k"], found["n"]) if found["n"] > 1 else "yes" if found["k"] else "–"

    return [
        {
            "Cause": " = ".join(graph.names[edge[0]]),
            "Effect": " = ".join(graph.names[edge[1]]),
            "Given by": graph.support(edge),
            **{model: cell(edge, model) for model in graph.repeats},
        }
        for edge in sorted(graph.edges, key=lambda edge: (-len(graph.edges[edge]), -graph.edges[edge].total()))
    ]
