"""Charts of the reference check."""

from typing import TYPE_CHECKING

from medprobe.checks.paths.records import ReferenceReport
from medprobe.display import style
from medprobe.display.numbers import percent, share_with_counts

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def precision_by_length(report: ReferenceReport) -> "Figure | None":
    """The share of covered links joined within 1 to 5 steps, beside chance. None when no link is covered."""
    scores = report["by_length"]
    if not scores[0]["observed"]["n"]:
        return None
    import plotly.graph_objects as go

    steps = list(range(1, len(scores) + 1))
    shares = [score["observed"] for score in scores]
    model = go.Scatter(
        x=steps,
        y=[share["value"] for share in shares],
        name=f"The model's {shares[0]['n']:,} covered links (95% interval)",
        mode="lines+markers",
        line={"color": style.BLUE, "width": 3},
        marker={"size": 10},
        error_y=style.share_bars(shares, style.BLUE),
        hovertext=[share_with_counts(share) for share in shares],
        hovertemplate="Within %{x}: %{hovertext}<extra></extra>",
    )
    chance = go.Scatter(
        x=steps,
        y=[score["chance"] for score in scores],
        name=f"Chance: all {scores[0]['pairs']:,} pairs",
        mode="lines+markers",
        line={"color": style.CHANCE, "dash": "dash"},
        marker={"symbol": "square-open", "size": 12},
        hovertext=[percent(score["chance"]) for score in scores],
        hovertemplate="Chance within %{x}: %{hovertext}<extra></extra>",
    )
    layout = style.base_layout(
        height=340,
        xaxis={"title": {"text": "Longest path allowed, in steps (the paper allows 5)"}, "tickvals": steps},
        yaxis={"title": {"text": "Joined in the reference"}, "tickformat": ".0%", "range": [-0.04, 1.04]},
    )
    return go.Figure([model, chance], layout)
