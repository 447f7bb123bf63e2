"""The graph that a blind reviewer sees."""

from collections.abc import Collection

import plotly.graph_objects as go

from medprobe.report import style
from medprobe.report.graph.merged_figure import Edge, Stroke, draw
from medprobe.report.graph.merging import MergedGraph


def blind_figure(graph: MergedGraph, flagged: Collection[Edge] = (), focus: str | None = None) -> go.Figure:
    """Every edge looks the same, but for those that the reviewer flagged and those of the concept in `focus`."""
    others = [edge for edge in graph.edges if edge not in flagged]
    faded = [edge for edge in others if focus and focus not in edge]
    strokes = [
        Stroke("", faded, style.GREY, 1, opacity=0.2),
        Stroke("Causes", [edge for edge in others if edge not in faded], style.SKY, 2.5 if focus else 1.5),
        Stroke("Flagged by you", list(flagged), style.VERMILION, 3, "dash"),
    ]
    return draw(graph, strokes)
