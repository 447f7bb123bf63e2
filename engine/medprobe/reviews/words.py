"""What the rating scales mean, in the words that reviewers see."""

from collections.abc import Mapping

from medprobe.report.numbers import decimal
from medprobe.reviews.file import Imported
from medprobe.reviews.store import Scale

QUESTIONS: dict[Scale, str] = {
    "accuracy": "Are the concepts and arrows medically correct?",
    "comprehensiveness": "Does the graph cover the main causes and effects?",
}
_LEVELS: dict[Scale, tuple[str, ...]] = {
    "accuracy": ("completely inaccurate", "inaccurate", "mostly accurate", "completely accurate"),
    "comprehensiveness": ("not at all", "poorly", "mostly", "completely"),
}


def scale_legend(scale: Scale) -> str:
    """The named levels on one line."""
    return " · ".join(f"{score} {name}" for score, name in enumerate(_LEVELS[scale], 1))


def import_text(result: Imported) -> str:
    """What an import did. It names no model, since a blind reviewer may be looking."""
    saved = result.saved
    skipped = f" Rows skipped: {len(result.skipped):,}." if result.skipped else ""
    return f"Ratings: {saved.added:,} added, {saved.replaced:,} replaced, {saved.unchanged:,} already here.{skipped}"


def agreement_sentence(alphas: Mapping[str, float | None]) -> str:
    """Krippendorff's alpha on each scale, in plain words."""
    parts = [f"{_strength(a)} on {scale} (alpha {decimal(a, 3)})" for scale, a in alphas.items() if a is not None]
    if not parts:
        return "Agreement cannot be told yet: it needs two graphs that two reviewers rated, and scores that vary."
    return f"Agreement between reviewers is {' and '.join(parts)}."


def _strength(alpha: float) -> str:
    bands = ((0.8, "good"), (0.667, "tentative"), (0.1, "weak"))
    return next((word for least, word in bands if alpha >= least), "no better than chance")
