"""The rating scales, imports and agreement, in the words that people see."""

from collections.abc import Mapping
from typing import Any

from medprobe.claims import Skipped
from medprobe.display.numbers import counted, decimal
from medprobe.reviews.importing import Change, Imported
from medprobe.reviews.store import LEVELS, SCALES, Batch, Rating, Scale, Undone, moment

QUESTIONS: dict[Scale, str] = {
    "accuracy": "Are the concepts and arrows medically correct?",
    "comprehensiveness": "Does the graph cover the main causes and effects?",
}
_ACTIONS = {"added": "Add", "replaced": "Change", "kept": "Keep the stored one"}
_NAMES = ("reviewer", "model", "condition", "run")


def scale_legend(scale: Scale) -> str:
    """The named levels on one line."""
    return " · ".join(f"{score} {name}" for score, name in enumerate(LEVELS[scale], 1))


def draft_text(rating: Rating | None, draft: Rating | None) -> str:
    """Whether what stands in the form counts."""
    if draft and not (rating and rating.says_the_same(draft)):
        return f"Your {'changes' if rating else 'entries'} are kept, but count only once you save them."
    return "Your rating is saved." if rating else "Not rated yet."


def import_text(result: Imported) -> str:
    """What an import did, or would do. It names no model, since a blind reviewer may be looking."""
    counts, be = result.counts, " would be" if result.dry_run else ""
    kept = f", {counts['kept']:,}{be} left because the stored one is newer" if counts["kept"] else ""
    skipped = f" Rows skipped: {len(result.skipped):,}." if result.skipped else ""
    absent = (
        f" Deleting a row withdraws nothing: {counted(result.absent, 'stored rating')} without a row here will keep "
        "counting, unless withdrawn with `medprobe reviews withdraw`."
    ) * bool(result.absent)
    return (
        f"Ratings: {counts['added']:,}{be} added, {counts['replaced']:,}{be} replaced, "
        f"{counts['unchanged']:,} already here{kept}.{skipped}{absent}"
    )


def skipped_text(row: Skipped) -> str:
    """A row or a sheet that held no rating."""
    return f"Skipped line {row.line}: {row.reason}." if row.line else f"Skipped {row.reason}."


def change_rows(result: Imported, *, blind: bool = False) -> list[dict[str, Any]]:
    """Each row of the file that differs from the store, those that change a stored rating first."""
    changes = [change for change in result.changes if change.action != "unchanged"]
    return [
        {
            "Line": change.row.line,
            "Action": _ACTIONS[change.action],
            "Reviewer": change.row.rating.reviewer,
            "Condition": change.row.rating.concept,
            **({} if blind else {"Model": change.row.rating.model}),
            "Detail": _detail(change, blind),
        }
        for change in sorted(changes, key=lambda change: list(_ACTIONS).index(change.action), reverse=True)
    ]


def _scores(rating: Rating) -> str:
    return ", ".join(f"{scale} {_score(rating, scale)}" for scale in SCALES)


def _score(rating: Rating, scale: Scale) -> str:
    return f"{score:g}" if (score := rating.score(scale)) else "empty"


def _detail(change: Change, blind: bool) -> str:
    if change.action == "added" or change.before is None:
        return _scores(change.row.rating)
    old = change.before.rating
    if change.before.withdrawn:
        return f"withdrawn on {_when(old.saved)}"
    if change.after is None:
        return f"saved on {_when(old.saved)} by {old.reviewer}: {_scores(old)}"
    new = change.after.rating
    parts = [
        f"{what} renamed" if blind and what in ("model", "run") else f"{what} {before or 'none'} → {after}"
        for what, before, after in zip(_NAMES, old.names, new.names, strict=True)
        if before != after
    ]
    parts += [f"{s} {_score(old, s)} → {_score(new, s)}" for s in SCALES if old.score(s) != new.score(s)]
    if old.comment != new.comment:
        parts.append("comment changed" if new.comment else "comment removed")
    if set(old.flagged) != set(new.flagged):
        parts.append("flagged arrows changed")
    return "; ".join(parts)


def _when(saved: str) -> str:
    return f"{moment(saved):%Y-%m-%d %H:%M %Z}"


def batch_text(batch: Batch) -> str:
    """An import or a withdrawal, as a noun."""
    what = "withdrawal" if batch.file is None else f"import of {batch.file}"
    return f"the {what} ({counted(batch.ratings, 'rating')}, {_when(batch.made)})"


def undone_text(undone: Undone) -> str:
    """What undoing did."""
    staying = f" Changed since then, and left as they are: {undone.staying:,}." if undone.staying else ""
    return f"Undid {batch_text(undone.batch)}.{staying}"


def agreement_sentence(alphas: Mapping[str, float | None]) -> str:
    """Krippendorff's alpha on each scale, in plain words."""
    parts = [f"{_strength(a)} on {scale} (alpha {decimal(a, 3)})" for scale, a in alphas.items() if a is not None]
    if not parts:
        return "Agreement cannot be told yet: it needs two graphs that two reviewers rated, and scores that vary."
    return f"Agreement between reviewers is {' and '.join(parts)}."


def _strength(alpha: float) -> str:
    bands = ((0.8, "good"), (0.667, "tentative"), (0.1, "weak"))
    return next((word for least, word in bands if alpha >= least), "no better than chance")
