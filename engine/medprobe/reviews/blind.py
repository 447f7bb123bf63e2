"""Graphs as a blind reviewer gets them: in an order of their own, with nothing that tells who drew them."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from medprobe.checks.base import DASHED, State
from medprobe.checks.metrics import stored_figures
from medprobe.display import style
from medprobe.records import RunInfo
from medprobe.report.graph.diagram import DrawnEdge, DrawnNode
from medprobe.report.graph.merging import ROOT, MergedGraph, merge_graphs
from medprobe.report.run_words import model_of
from medprobe.reviews.store import Rating, list_drafts, list_ratings, moment, name_key, save_draft, save_ratings
from medprobe.runs.store import load_run

Edge = tuple[str, str]

MASK = "[name hidden]"
SAID, FLAGGED = State("Causes", style.GREY, 2), State("Flagged by you", style.VERMILION, 3.4, DASHED)
_MOST_WITH_LANES = 30
# Parts of models' names that are also ordinary words in a medical term.
_ORDINARY = re.compile(
    r"local|models?|test|chat|instruct|base|mini|nano|small|medium|large|high|low|pro|flash|light|lite|deep|new"
    r"|med|medical|bio|clinical|health|doctor|alpha|beta|gamma|delta|meta|open|home|user|data|vision|latest|type"
)


@dataclass(frozen=True, slots=True)
class Assignment:
    """One graph for one reviewer. Only `ticket` may reach the page; `info` is for storing the rating."""

    reviewer: str
    ticket: str
    info: RunInfo
    rating: Rating | None
    # What was entered and not saved.
    draft: Rating | None = None


@dataclass(frozen=True, slots=True)
class BlindGraph:
    """`shown` has the models' names masked. `edges` holds the true names of its edges, in the order shown."""

    shown: MergedGraph
    edges: dict[tuple[str, str], tuple[str, str]]


def assignments(reviewer: str, infos: Iterable[RunInfo]) -> list[Assignment]:
    """The graphs shuffled for this reviewer, in the same order whenever they come back."""
    given = {rating.run: rating for rating in list_ratings(reviewer)}
    drafts = {draft.run: draft for draft in list_drafts(reviewer)}

    def ticket(info: RunInfo) -> str:
        return hashlib.sha256(f"{name_key(reviewer)}\n{info.id}".encode(errors="replace")).hexdigest()[:16]

    queue = (Assignment(reviewer, ticket(info), info, given.get(info.id), drafts.get(info.id)) for info in infos)
    return sorted(queue, key=lambda item: item.ticket)


def last_set(reviewer: str, sets: Mapping[str, Sequence[RunInfo]]) -> str | None:
    """The set of graphs in which the reviewer worked last."""
    set_of = {info.id: name for name, infos in sets.items() for info in infos}
    work = [rating for rating in (*list_drafts(reviewer), *list_ratings(reviewer)) if rating.run in set_of]
    return set_of[max(reversed(work), key=lambda rating: moment(rating.saved)).run or ""] if work else None


def next_unrated(queue: Sequence[Assignment], after: str = "") -> Assignment | None:
    """The first unrated graph beyond a ticket, wrapping round."""
    unrated = [item for item in queue if item.rating is None]
    return next((item for item in unrated if item.ticket > after), next(iter(unrated), None))


def blind_graph(assignment: Assignment, queue: Sequence[Assignment]) -> BlindGraph:
    """The graph without checks or scores. Every model of the queue is masked, so a mask gives none away."""
    graph = merge_graphs({"": [load_run(assignment.info.id)]}, synonyms=False)
    model_name = _model_name_pattern({model_of(item.info) for item in queue})
    named = {edge: (graph.label(edge[0]), graph.label(edge[1])) for edge in graph.edges}
    masked = {node: [model_name.sub(MASK, graph.label(node))] for node in graph.names}
    ordered = dict(sorted(named.items(), key=lambda item: [name.casefold() for name in item[1]]))
    return BlindGraph(replace(graph, names=masked, hidden=0), ordered)


def blind_picture(
    graph: MergedGraph, flagged: Collection[Edge] = (), focus: str | None = None
) -> tuple[list[DrawnNode], list[DrawnEdge]]:
    """Every edge looks the same, but for those that the reviewer flagged and those of the concept in `focus`."""
    # Masking can give two nodes one label, and the picture knows a node by its name alone.
    seen, names = Counter[str](), {}
    for node in graph.names:
        names[node] = graph.label(node) + "\u200b" * seen[graph.label(node)]
        seen[graph.label(node)] += 1
    nodes = [DrawnNode(name, "root" if node == ROOT else "model") for node, name in names.items()]
    edges = [
        DrawnEdge(
            names[edge[0]],
            names[edge[1]],
            FLAGGED if edge in flagged else SAID,
            None,
            faint=focus is not None and focus not in edge,
            loose=edge not in graph.skeleton and len(graph.edges) > _MOST_WITH_LANES,
        )
        for edge in graph.edges
    ]
    return nodes, edges


def has_links(info: RunInfo) -> bool:
    """A model that refused a condition, or named nothing, left no graph to rate."""
    return (edges := stored_figures(info).get("edges")) is None or edges.value > 0


def rate(
    assignment: Assignment,
    accuracy: float | None,
    comprehensiveness: float | None,
    comment: str = "",
    flagged: Iterable[tuple[str, str]] = (),
    *,
    draft: bool = False,
) -> None:
    """Store the reviewer's rating of this graph, or only keep it as a draft."""
    info, earlier = assignment.info, assignment.rating
    # An imported rating may spell the model in its own way, and must be replaced all the same.
    graph = (earlier.model, earlier.concept) if earlier else (model_of(info), info.request.concept or "")
    rating = Rating(assignment.reviewer, *graph, accuracy, comprehensiveness, info.id, comment, tuple(flagged))
    if draft:
        save_draft(rating)
    else:
        save_ratings([rating])


def _model_name_pattern(models: set[str]) -> re.Pattern[str]:
    """A model's name within a concept: one of the paper's models named nodes after itself."""
    words = {word for model in models for word in re.findall(r"[^\W\d_]{3,}", model.casefold())}
    stems = [re.escape(word) for word in sorted(words, key=len, reverse=True) if not _ORDINARY.fullmatch(word)]
    whole = [re.escape(model) for model in sorted(models, key=len, reverse=True) if re.search(r"[\W\d]", model)]
    names = "|".join([*whole, *stems]) or "(?!)"
    return re.compile(rf"\b(?:chat)?(?:{names})(?![^\W\d_])(?:[-. ]?\d[\w.]*)*", re.IGNORECASE)
