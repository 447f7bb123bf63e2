"""The report of a reference check, as a run stores it."""

from typing import Literal

from typing_extensions import TypedDict

from medprobe.checks.base import Report
from medprobe.reference.records import NodeMapping
from medprobe.stats.intervals import Share

Standing = Literal["above", "below", "level", "undefined"]
Verdict = Literal["not_checked", "not_covered", "cannot_judge", "above_chance", "below_chance", "undecided"]


class Score(TypedDict):
    """A share of the claims, beside the same share of all the pairs that could have been claimed."""

    observed: Share
    chance: float | None
    pairs: int
    # Where the observed interval lies against chance.
    standing: Standing


class MissedEdge(TypedDict):
    subject: str
    relation: str
    object: str
    causal: bool
    # Whether the model named the other concept, though it did not link it to the root.
    in_graph: bool


class Scores(TypedDict):
    # The paper's two. Recall is hits over `reference_edges`, so it can exceed 1.
    precision: float | None
    recall: float | None
    # What as many edges drawn at random would be expected to score.
    recall_chance: float | None
    hits: int
    reference_edges: int
    nodes_mapped: Share
    # Hits among all distinct claims, which is `precision`, and among those with both ends mapped.
    paper_precision: Score
    mapped_precision: Score
    # Among mapped claims, with the limit on the path at 1 to 5 edges.
    by_length: list[Score]
    # Among mapped causal claims; n is 0 when the reference has no causal relation.
    causal_precision: Score
    true_recall: Score
    verdict: Verdict


class ReferenceReport(Scores, Report):
    # None when nothing was checked.
    reference: str | None
    title: str | None
    embedded: bool
    has_causal_edges: bool
    mappings: list[NodeMapping]
    root: str | None
    missed: list[MissedEdge]
    missed_total: int
