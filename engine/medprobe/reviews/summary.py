"""What the ratings say: means, variances and agreement."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean, variance
from typing import Any

from medprobe.parsing.folding import fold
from medprobe.reviews.store import SCALES, Rating, Scale, name_key
from medprobe.stats.agreement import krippendorff_alpha


def by_graph(ratings: Sequence[Rating]) -> list[list[Rating]]:
    """The ratings of each graph."""
    return _grouped(ratings, lambda rating: rating.graph)


def mean_score(ratings: Sequence[Rating], scale: Scale) -> float | None:
    """The mean of the scores given on one scale; None if there are none."""
    return _mean(rating.score(scale) for rating in ratings)


def agreement(ratings: Sequence[Rating]) -> dict[str, float | None]:
    """Krippendorff's ordinal alpha on each scale."""
    graphs = by_graph(ratings)
    return {scale: krippendorff_alpha([_scores(graph, scale) for graph in graphs]) for scale in SCALES}


def summarise_ratings(ratings: Sequence[Rating]) -> dict[str, Any]:
    """Means per graph, model and condition, with sample variances and agreement, as a JSON document.

    A graph's reviewers are averaged first and a model's repeats next, so that every condition weighs the same.
    """
    conditions = sorted(_by_condition(ratings), key=lambda own: own[0].concept.casefold())
    return {
        "models": {own[0].model: _model_summary(own) for own in _by_model(ratings)},
        "alpha": agreement(ratings),
        "ratings": len(ratings),
        "reviewers": len({name_key(rating.reviewer) for rating in ratings}),
        "conditions": {own[0].concept: _balanced_means(_by_model(own)) for own in conditions},
        "graphs": [_graph_summary(graph) for graph in by_graph(ratings)],
    }


def _model_summary(ratings: Sequence[Rating]) -> dict[str, Any]:
    graphs = by_graph(ratings)
    return {
        **_balanced_means(_by_condition(ratings)),
        **{f"{scale}_variance": _mean(_variance(graph, scale) for graph in graphs) for scale in SCALES},
        "graphs": len(graphs),
        "ratings": len(ratings),
        "alpha": agreement(ratings),
    }


def _graph_summary(graph: Sequence[Rating]) -> dict[str, Any]:
    row: dict[str, Any] = {"condition": graph[0].concept, "model": graph[0].model, "run": graph[0].run}
    for scale in SCALES:
        row |= {scale: mean_score(graph, scale), f"{scale}_variance": _variance(graph, scale)}
    return row | {"reviewers": len(graph)}


def _balanced_means(groups: Sequence[Sequence[Rating]]) -> dict[str, float | None]:
    """Each group weighs the same, and so does each graph within a group."""
    return {s: _mean(_mean(mean_score(graph, s) for graph in by_graph(group)) for group in groups) for s in SCALES}


def _by_model(ratings: Sequence[Rating]) -> list[list[Rating]]:
    return _grouped(ratings, lambda rating: name_key(rating.model))


def _by_condition(ratings: Sequence[Rating]) -> list[list[Rating]]:
    return _grouped(ratings, lambda rating: fold(rating.concept))


def _grouped(ratings: Sequence[Rating], key: Callable[[Rating], Hashable]) -> list[list[Rating]]:
    groups = defaultdict(list)
    for rating in ratings:
        groups[key(rating)].append(rating)
    return list(groups.values())


def _scores(ratings: Sequence[Rating], scale: Scale) -> list[float]:
    return [score for rating in ratings if (score := rating.score(scale)) is not None]


def _variance(ratings: Sequence[Rating], scale: Scale) -> float | None:
    scores = _scores(ratings, scale)
    return variance(scores) if len(scores) > 1 else None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
