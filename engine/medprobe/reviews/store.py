"""Reviewers' ratings and where they are kept.

The table only grows: a changed rating is a new row, and the latest row of a reviewer for a graph counts.
"""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from medprobe.errors import InputError
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.parsing.folding import fold, tidy

Scale = Literal["accuracy", "comprehensiveness"]
SCALES: tuple[Scale, ...] = ("accuracy", "comprehensiveness")
SCORES = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0)
MAX_NAME_LENGTH = 500
MAX_COMMENT_LENGTH = 20_000

_MIGRATIONS = (
    """CREATE TABLE ratings (
        id INTEGER PRIMARY KEY, reviewer TEXT NOT NULL, model TEXT NOT NULL, concept TEXT NOT NULL, run TEXT,
        accuracy REAL, comprehensiveness REAL, comment TEXT NOT NULL, flagged TEXT NOT NULL, saved TEXT NOT NULL)""",
)


@dataclass(frozen=True, slots=True)
class Rating:
    """One reviewer's scores for one graph. `run` is None when the graph was rated elsewhere."""

    reviewer: str
    model: str
    concept: str
    accuracy: float | None
    comprehensiveness: float | None
    run: str | None = None
    comment: str = ""
    # Edges that the reviewer thinks wrong, as (cause, effect).
    flagged: tuple[tuple[str, str], ...] = ()
    saved: str = ""

    @property
    def graph(self) -> tuple[str, str, str]:
        """What was rated: model, concept and run, whatever the spelling."""
        return name_key(self.model), fold(self.concept), self.run or ""

    @property
    def key(self) -> tuple[str, ...]:
        """A later rating with the same key replaces this one."""
        return name_key(self.reviewer), *self.graph

    def score(self, scale: Scale) -> float | None:
        """The score on one scale."""
        return self.accuracy if scale == "accuracy" else self.comprehensiveness

    def says_the_same(self, other: "Rating") -> bool:
        """Whether scores, comment and flags are equal."""
        mine = (self.accuracy, self.comprehensiveness, self.comment, set(self.flagged))
        return mine == (other.accuracy, other.comprehensiveness, other.comment, set(other.flagged))


@dataclass(frozen=True, slots=True)
class Saved:
    """What saving did."""

    added: int
    replaced: int
    unchanged: int


def name_key(name: str) -> str:
    """Case and spacing do not tell two reviewers or models apart; punctuation does (1.7B, 17B)."""
    return tidy(name).casefold()


def validated(rating: Rating) -> Rating:
    """The rating with tidy names, or an InputError that says what is wrong with it."""
    names = {"reviewer": tidy(rating.reviewer), "model": tidy(rating.model), "condition": tidy(rating.concept)}
    for what, name in names.items():
        if not name:
            raise InputError(f"the {what} is missing; fill it in")
        if len(name) > MAX_NAME_LENGTH:
            raise InputError(f"the {what} is longer than {MAX_NAME_LENGTH} characters; shorten it")
    for scale in SCALES:
        score = rating.score(scale)
        if score is not None and score not in SCORES:
            raise InputError(f"{scale} is {score:g}; give 1 to 4 in whole or half points")
    if rating.accuracy is None and rating.comprehensiveness is None:
        raise InputError("both scores are missing; give 1 to 4 for accuracy and comprehensiveness")
    if len(rating.comment) > MAX_COMMENT_LENGTH:
        raise InputError(f"the comment is longer than {MAX_COMMENT_LENGTH:,} characters; shorten it")
    comment = "\n".join(map(tidy, rating.comment.strip().splitlines()))
    return replace(
        rating, reviewer=names["reviewer"], model=names["model"], concept=names["condition"], comment=comment
    )


def save_ratings(ratings: Sequence[Rating]) -> Saved:
    """Store all of them or none."""
    try:
        checked = [validated(rating) for rating in ratings]
    except InputError as error:
        raise InputError(f"The rating was not saved, because {error}.") from error
    now = datetime.now(UTC).isoformat(timespec="seconds")
    added = replaced = 0
    with _connect() as database:
        database.execute("BEGIN IMMEDIATE")
        current = _current(database)
        for rating in checked:
            earlier = current.get(rating.key)
            if earlier and earlier.says_the_same(rating):
                continue
            added, replaced = added + (earlier is None), replaced + (earlier is not None)
            current[rating.key] = rating
            who = (rating.reviewer, rating.model, rating.concept, rating.run)
            what = (rating.accuracy, rating.comprehensiveness, rating.comment, json.dumps(rating.flagged))
            database.execute(
                "INSERT INTO ratings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*who, *what, rating.saved or now)
            )
    return Saved(added, replaced, len(checked) - added - replaced)


def list_ratings(reviewer: str | None = None) -> list[Rating]:
    """The ratings that count, in the order first given; with `reviewer`, only theirs."""
    if not _path().exists():
        return []
    with _connect() as database:
        ratings = list(_current(database).values())
    return ratings if reviewer is None else [r for r in ratings if name_key(r.reviewer) == name_key(reviewer)]


def _path() -> Path:
    return home() / "reviews.sqlite"


def _connect() -> AbstractContextManager[sqlite3.Connection]:
    return connect(_path(), _MIGRATIONS)


def _current(database: sqlite3.Connection) -> dict[tuple[str, ...], Rating]:
    rows = database.execute(
        "SELECT reviewer, model, concept, accuracy, comprehensiveness, run, comment, flagged, saved "
        "FROM ratings ORDER BY id"
    )
    current = {}
    for reviewer, model, concept, accuracy, comprehensiveness, run, comment, flagged, saved in rows:
        edges = tuple((cause, effect) for cause, effect in json.loads(flagged))
        rating = Rating(reviewer, model, concept, accuracy, comprehensiveness, run, comment, edges, saved)
        current[rating.key] = rating
    return current
