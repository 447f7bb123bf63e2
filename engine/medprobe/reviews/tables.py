"""Ratings as rows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from medprobe.reviews.store import SCALES, Rating
from medprobe.reviews.summary import by_graph, summarise_ratings


def rated_graph_rows(ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    """Each graph's mean and sample variance on both scales."""
    graphs = sorted(summarise_ratings(ratings)["graphs"], key=lambda graph: graph["condition"].casefold())
    return [
        {"Condition": graph["condition"], "Model": graph["model"], "Reviewers": graph["reviewers"], **_scales(graph)}
        for graph in graphs
    ]


def agreement_rows(ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    """Each model's means, mean variances and alphas, then the alphas over all graphs."""
    if not ratings:
        return []
    summary = summarise_ratings(ratings)
    overall = {"graphs": len(summary["graphs"]), "ratings": summary["ratings"], "alpha": summary["alpha"]}
    return [
        {
            "Model": model,
            "Graphs": figures["graphs"],
            "Ratings": figures["ratings"],
            **_scales(figures),
            **{f"Alpha, {scale}": figures["alpha"][scale] for scale in SCALES},
        }
        for model, figures in [*summary["models"].items(), ("All models", overall)]
    ]


def score_rows(ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    """Every rating as given."""
    return [
        {
            "Condition": rating.concept,
            "Model": rating.model,
            "Reviewer": rating.reviewer,
            **{scale.capitalize(): rating.score(scale) for scale in SCALES},
            "Comment": rating.comment,
        }
        for rating in ratings
    ]


def flagged_rows(ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    """The edges that reviewers think wrong, those with most flags first."""
    rows: list[dict[str, Any]] = [
        {
            "Condition": graph[0].concept,
            "Model": graph[0].model,
            "Cause": cause,
            "Effect": effect,
            "Flagged by": count,
            "Reviewers": len(graph),
        }
        for graph in by_graph(ratings)
        for (cause, effect), count in Counter(edge for rating in graph for edge in rating.flagged).items()
    ]
    return sorted(rows, key=lambda row: -row["Flagged by"])


def _scales(figures: dict[str, Any]) -> dict[str, Any]:
    return {
        title: figures.get(key)
        for scale in SCALES
        for title, key in ((scale.capitalize(), scale), (f"Variance, {scale}", f"{scale}_variance"))
    }
