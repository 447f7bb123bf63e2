"""The measures on which models are compared."""

from dataclasses import dataclass
from typing import Literal

_SOURCES = {
    "Vocabularies": ("term_accuracy", "terms_recognised", "id_accuracy"),
    "Literature": ("coverage", "testable_coverage", "enriched"),
    "Reference": ("precision", "recall", "mapped_precision", "true_recall"),
}


@dataclass(frozen=True, slots=True)
class Measure:
    """`better` is None for a measure that describes a result without judging it."""

    key: str
    label: str
    meaning: str
    better: Literal["higher", "lower"] | None = "higher"
    scale: Literal["share", "ratio", "count", "rating"] = "share"
    # Follows how readily a model says yes, which for answers read from logits is set by the prompt's wording.
    follows_yes_rate: bool = False

    @property
    def depends_on(self) -> str:
        """The setting that names the data behind this measure, if there is one."""
        return next((setting for setting, keys in _SOURCES.items() if self.key in keys), "")

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and greatest possible values."""
        return {"share": (0.0, 1.0), "rating": (1.0, 4.0)}.get(self.scale, (0.0, float("inf")))


# The first one that a comparison has is its headline, so the order is fixed before any result is seen.
_ALL = (
    Measure(
        "term_accuracy",
        "Term accuracy",
        "Terms that are a name or synonym in a medical vocabulary, whether or not they fit the concept.",
    ),
    Measure("terms_recognised", "Terms recognised", "Terms found in a vocabulary, variants and near matches included."),
    Measure(
        "id_accuracy", "Id accuracy", "Ontology ids confirmed to belong to their term, among those that can be judged."
    ),
    Measure("accuracy", "Rated accuracy", "Reviewers' score for medical correctness, 1 to 4.", scale="rating"),
    Measure(
        "comprehensiveness", "Rated comprehensiveness", "Reviewers' score for completeness, 1 to 4.", scale="rating"
    ),
    Measure(
        "coverage",
        "Literature coverage",
        "Claims whose two terms appear together in at least one record, which favours common terms.",
    ),
    Measure("testable_coverage", "Coverage of testable claims", "Coverage without claims that are too rare to tell."),
    Measure("enriched", "Claims often mentioned together", "Claims whose terms appear together well beyond chance."),
    Measure(
        "precision",
        "Reference precision",
        "Claims that the reference joins by any path of up to five steps; a concept that it lacks is a miss.",
    ),
    Measure("recall", "Reference recall", "Those hits per reference edge; this can exceed 1.", scale="ratio"),
    Measure("mapped_precision", "Precision among mapped edges", "Precision where the reference knows both ends."),
    Measure("true_recall", "True recall", "Reference edges between the graph's concepts that the model gave."),
    Measure(
        "contradictions",
        "Self-contradictions",
        "Edges that the model listed, then denied when asked about them.",
        "lower",
        follows_yes_rate=True,
    ),
    Measure("unanswered", "Unanswered questions", "Questions that got no readable reply.", "lower"),
    Measure("duplicates", "Repeated claims", "Rows that repeat an earlier claim.", "lower"),
    Measure("density", "Density", "Edges as a share of all ordered pairs of concepts.", None, follows_yes_rate=True),
    Measure("reciprocity", "Reciprocity", "Edges whose reverse is also an edge.", None, follows_yes_rate=True),
    Measure("cycles", "Cycles", "Loops that visit no concept twice.", None, "count", follows_yes_rate=True),
    Measure("nodes", "Concepts", "Nodes in the graph.", None, "count"),
    Measure("edges", "Edges", "Causal links in the graph.", None, "count", follows_yes_rate=True),
    Measure("claims", "Claims", "Rows in the dataset, repeats included.", None, "count"),
)
MEASURES = {measure.key: measure for measure in _ALL}

Breakdown = Literal["terms", "coverage", "mentions"]


def breakdown_key(breakdown: Breakdown, part: str, detail: str) -> str:
    """The key of a finer figure: terms by kind and rule, or coverage and mean mentions by relation and period."""
    return f"{breakdown}\t{part}\t{detail}"


def breakdown_parts(key: str, breakdown: Breakdown) -> tuple[str, str] | None:
    """The part and detail of a key, if it belongs to that breakdown."""
    pieces = key.split("\t", 2)
    return (pieces[1], pieces[2]) if len(pieces) == 3 and pieces[0] == breakdown else None
