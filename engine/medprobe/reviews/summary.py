"""What the ratings say: means, variances and agreement."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from medprobe.compare.records import Observation, Score
from medprobe.compare.statistics import summarise
from medprobe.reviews.store import SCALES, Rating, Scale, name_key
from medprobe.stats.agreement import krippendorff_alpha
from medprobe.stats.summaries import mean, variance


def by_graph(ratings: Sequence[Rating]) -> list[list[Rating]]:
    """The ratings of each graph."""
    graphs: dict[tuple[str, str, str], list[Rating]] = defaultdict(list)
    for rating in ratings:
        graphs[rating.graph].append(rating)
    return list(graphs.values())


def scores_on(ratings: Sequence[Rating], scale: Scale) -> list[float]:
    """The scores given on one scale; a missing one is left out."""
    return [score for rating in ratings if (score := rating.score(scale)) is not None]


def mean_scores(ratings: Sequence[Rating]) -> dict[str, Score]:
    """One graph's mean on each scale that was rated."""
    return {scale: Score(mean(scores)) for scale in SCALES if (scores := scores_on(ratings, scale))}


def rated_graphs(ratings: Sequence[Rating]) -> list[Observation]:
    """One observation for each graph, under the first spelling of its model."""
    spelling: dict[str, str] = {}
    return [
        Observation(
            spelling.setdefault(name_key(graph[0].model), graph[0].model),
            graph[0].concept,
            mean_scores(graph),
            run=graph[0].run,
        )
        for graph in by_graph(ratings)
    ]


def agreement(ratings: Sequence[Rating]) -> dict[str, float | None]:
    """Krippendorff's ordinal alpha on each scale."""
    graphs = by_graph(ratings)
    return {scale: krippendorff_alpha([scores_on(graph, scale) for graph in graphs]) for scale in SCALES}


def summarise_ratings(ratings: Sequence[Rating]) -> dict[str, Any]:
    """Means per graph, model and condition, with sample variances and agreement, as a JSON document.

    A graph's reviewers are averaged first and a model's repeats next, so that every condition weighs the same.
    """
    graphs = by_graph(ratings)
    comparison = summarise(rated_graphs(ratings), "graphs", "Ratings")
    models: dict[str, dict[str, Any]] = {}
    for model in comparison.models:
        own = [graph for graph in graphs if name_key(graph[0].model) == name_key(model)]
        means = {s.measure: s.mean for s in comparison.summaries if s.model == model}
        models[model] = {
            **{scale: means.get(scale) for scale in SCALES},
            **{f"{s}_variance": _mean_of_known([variance(scores_on(graph, s)) for graph in own]) for s in SCALES},
            "graphs": len(own),
            "ratings": sum(map(len, own)),
            "alpha": agreement([rating for graph in own for rating in graph]),
        }
    conditions = {
        concept: {
            scale: _mean_of_known(
                [c.scores[scale].value for c in comparison.cells if c.concept == concept and scale in c.scores]
            )
            for scale in SCALES
        }
        for concept in comparison.concepts
    }
    return {
        "models": models,
        "alpha": agreement(ratings),
        "ratings": len(ratings),
        "reviewers": len({name_key(rating.reviewer) for rating in ratings}),
        "conditions": conditions,
        "graphs": [_graph_summary(graph) for graph in graphs],
    }


def _graph_summary(graph: Sequence[Rating]) -> dict[str, Any]:
    row: dict[str, Any] = {"condition": graph[0].concept, "model": graph[0].model, "run": graph[0].run}
    for scale in SCALES:
        scores = scores_on(graph, scale)
        row |= {scale: _mean_of_known(scores), f"{scale}_variance": variance(scores)}
    return row | {"reviewers": len(graph)}


def _mean_of_known(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None
