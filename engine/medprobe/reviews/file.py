"""Ratings to and from tables."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from medprobe.claims import Skipped
from medprobe.errors import InputError
from medprobe.files.spreadsheet import unguarded
from medprobe.files.tables import open_table
from medprobe.parsing.folding import tidy
from medprobe.reviews.store import SCALES, Rating, Saved, list_ratings, save_ratings, validated

MAX_ROWS = 200_000
_MAX_BYTES = 100 * 2**20

_HEADINGS = {
    "condition": ("condition", "concept", "disease", "root", "condition_name"),
    "model": ("model", "model_name", "llm"),
    "reviewer": ("reviewer", "rater", "reviewer_name", "reviewer_id", "rater_id", "annotator"),
    "accuracy": ("accuracy", "acc", "accuracy_score", "accuracy_rating"),
    "comprehensiveness": ("comprehensiveness", "comp", "comprehensiveness_score", "comprehensiveness_rating"),
    "comment": ("comment", "comments", "notes", "note"),
    "flagged_edges": ("flagged_edges",),
    "run": ("run", "run_id"),
    "saved": ("saved",),
}
_REQUIRED = ("condition", "model", "reviewer", *SCALES)
_EMPTY = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_SCORE = re.compile(r"'?\+?(\d{1,3}(?:[.,]\d+)?(?:[eE][+-]?\d{1,2})?)(?:\s*/\s*4|\s*\(\D*\))?")
_TOTALS = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Imported:
    """What an import stored, and the rows that held no rating."""

    saved: Saved
    skipped: list[Skipped]


def import_ratings(path: Path) -> Imported:
    """Store a file's ratings. One wrong score refuses the whole file, since a partial import would bias the means."""
    ratings, skipped, columns = _read(path)
    stored = {rating.key: rating for rating in list_ratings()}
    merged = []
    for rating in ratings:
        # A table of scores alone must not wipe the comments and flags given earlier.
        if earlier := stored.get(rating.key):
            rating = replace(
                rating,
                comment=rating.comment if "comment" in columns else earlier.comment,
                flagged=rating.flagged if "flagged_edges" in columns else earlier.flagged,
            )
        merged.append(rating)
    return Imported(save_ratings(merged), skipped)


def read_ratings(path: Path) -> list[Rating]:
    """The ratings in a file, without storing them."""
    return _read(path)[0]


def rating_rows(ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    """Rows that `import_ratings` reads back without loss."""
    return [
        {
            "condition": rating.concept,
            "model": rating.model,
            "reviewer": rating.reviewer,
            "accuracy": rating.accuracy,
            "comprehensiveness": rating.comprehensiveness,
            "comment": rating.comment,
            "flagged_edges": json.dumps(rating.flagged, ensure_ascii=False) if rating.flagged else "",
            "run": rating.run or "",
            "saved": rating.saved,
        }
        for rating in ratings
    ]


def _places(columns: Sequence[str]) -> dict[str, int]:
    # "Accuracy (1-4)" and "Acc." are the same column.
    plain = [re.sub(r"[(\[].*", "", column).strip("_.") for column in columns]
    found = {field: [plain.index(name) for name in names if name in plain] for field, names in _HEADINGS.items()}
    return {field: places[0] for field, places in found.items() if places}


def _read(path: Path) -> tuple[list[Rating], list[Skipped], set[str]]:
    found: dict[tuple[str, ...], tuple[int, Rating]] = {}
    skipped: list[Skipped] = []
    with open_table(path, lambda cells: len(_places(cells)) >= 3, limit=_MAX_BYTES) as table:
        places = _places(table.columns or [])
        if missing := [field for field in _REQUIRED if field not in places]:
            raise InputError(
                f"{path.name} has no column for {', '.join(missing)}; "
                f"give it a header row with {', '.join(_REQUIRED)}, and one row for each rating."
            )
        for line, cells in table:
            if len(found) + len(skipped) >= MAX_ROWS:
                raise InputError(f"{path.name} has more than {MAX_ROWS:,} rows; split it and import each part.")
            row = {field: unguarded(cells[place]) for field, place in places.items()}
            if reason := _why_no_rating(row):
                skipped.append(Skipped(line, reason))
                continue
            try:
                if any(cells[len(table.headings) :]):
                    raise InputError('there are more cells than headings; put quotes round text with a comma, or "3,5"')
                rating = _rating(row)
                first_line, first = found.setdefault(rating.key, (line, rating))
                if not first.says_the_same(rating):
                    raise InputError(f"the same reviewer rates the same graph as in line {first_line}; keep one")
            except InputError as error:
                raise InputError(f"Nothing was imported, because in line {line} of {path.name} {error}.") from error
            if first_line != line:
                skipped.append(Skipped(line, f"repeats line {first_line}"))
    if not found:
        raise InputError(f"{path.name} holds no scores; fill in accuracy and comprehensiveness from 1 to 4.")
    return [rating for _, rating in found.values()], skipped, set(places)


def _why_no_rating(row: Mapping[str, str]) -> str | None:
    if all(row[scale].casefold() in _EMPTY for scale in SCALES):
        return "no scores"
    names = [row["condition"], row["model"], row["reviewer"]]
    if any(_TOTALS.fullmatch(name) for name in names) or not any(names):
        return "a total, not a rating"
    return None


def _rating(row: Mapping[str, str]) -> Rating:
    return validated(
        Rating(
            # A spreadsheet turns reviewer 1 into 1.0.
            reviewer=re.sub(r"^(\d+)[.,]0+$", r"\1", row["reviewer"]),
            model=row["model"],
            concept=row["condition"],
            accuracy=_score(row["accuracy"], "accuracy"),
            comprehensiveness=_score(row["comprehensiveness"], "comprehensiveness"),
            run=None if row.get("run", "").casefold() in _EMPTY else tidy(row["run"]),
            comment=row.get("comment", ""),
            flagged=_edges(row.get("flagged_edges", "")),
            saved=_time(row.get("saved", "")),
        )
    )


def _score(cell: str, scale: str) -> float | None:
    if cell.casefold() in _EMPTY:
        return None
    if number := _SCORE.fullmatch(cell):
        return float(number[1].replace(",", "."))
    raise InputError(f'{scale} is "{tidy(cell[:30])}"; give 1 to 4 in whole or half points')


def _edges(cell: str) -> tuple[tuple[str, str], ...]:
    if cell.casefold() in _EMPTY:
        return ()
    try:
        edges = json.loads(cell)
    except (ValueError, RecursionError):
        edges = None
    if not isinstance(edges, list) or not all(
        isinstance(edge, list) and [type(end) for end in edge] == [str, str] for edge in edges
    ):
        raise InputError('flagged_edges is unreadable; write it as [["cause", "effect"]] or leave it empty')
    return tuple((tidy(cause), tidy(effect)) for cause, effect in edges)


def _time(cell: str) -> str:
    """Spreadsheets rewrite dates; one that is no longer ISO gives way to the time of the import."""
    try:
        return datetime.fromisoformat(cell).isoformat(timespec="seconds")
    except ValueError:
        return ""
