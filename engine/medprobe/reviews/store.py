"""Reviewers' ratings and where they are kept.

The table only grows. A changed or withdrawn rating is a new row, a version, under the same id, and the last version
counts. Undoing a batch hides its versions.
"""

import hashlib
import json
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from medprobe.errors import InputError
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.parsing.folding import fold, tidy

Scale = Literal["accuracy", "comprehensiveness"]
SCALES: tuple[Scale, ...] = ("accuracy", "comprehensiveness")
# The names of the scores 1 to 4.
LEVELS: dict[Scale, tuple[str, ...]] = {
    "accuracy": ("completely inaccurate", "inaccurate", "mostly accurate", "completely accurate"),
    "comprehensiveness": ("not at all", "poorly", "mostly", "completely"),
}
SCORES = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0)
MAX_NAME_LENGTH = 500
MAX_COMMENT_LENGTH = 20_000

_MIGRATIONS = (
    """CREATE TABLE ratings (
        id INTEGER PRIMARY KEY, reviewer TEXT NOT NULL, model TEXT NOT NULL, concept TEXT NOT NULL, run TEXT,
        accuracy REAL, comprehensiveness REAL, comment TEXT NOT NULL, flagged TEXT NOT NULL, saved TEXT NOT NULL)""",
    """ALTER TABLE ratings ADD COLUMN rating TEXT;
    ALTER TABLE ratings ADD COLUMN batch INTEGER;
    ALTER TABLE ratings ADD COLUMN edited_from TEXT;
    ALTER TABLE ratings ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE batches (id INTEGER PRIMARY KEY, file TEXT, made TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE drafts (
        reviewer TEXT NOT NULL, run TEXT NOT NULL, accuracy REAL, comprehensiveness REAL, comment TEXT NOT NULL,
        flagged TEXT NOT NULL, saved TEXT NOT NULL, PRIMARY KEY (reviewer, run))""",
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
    # Lasts through every change, of the names too. Empty until the rating is stored.
    id: str = field(default="", compare=False)

    @property
    def names(self) -> tuple[str, str, str, str | None]:
        """Who rated what, as spelled."""
        return self.reviewer, self.model, self.concept, self.run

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
class Version:
    """One state of a rating."""

    rating: Rating
    withdrawn: bool = False
    # For an edit made in a file, the `saved` that its row gave, or "" without one. `rating.saved` is then only the
    # time of the import.
    edited_from: str | None = None
    batch: int | None = None


@dataclass(frozen=True, slots=True)
class Batch:
    """An import of `file` or, without one, a withdrawal: what can be undone in one step."""

    number: int
    file: str | None
    made: str
    ratings: int
    undone: bool


@dataclass(frozen=True, slots=True)
class Undone:
    """`staying` counts the batch's ratings that were changed again later, and so stay as they are."""

    batch: Batch
    staying: int


# Each rating's versions by its id, oldest first.
Histories = dict[str, list[Version]]


def name_key(name: str) -> str:
    """Case and spacing do not tell two reviewers or models apart; punctuation does (1.7B, 17B)."""
    return unicodedata.normalize("NFC", tidy(name)).casefold()


def is_same_model(one: str, other: str) -> bool:
    """Whether two names agree, where one may lack its back end or publisher."""
    short, long = sorted((name_key(name).removesuffix("-instruct") for name in (one, other)), key=len)
    return short == long or long.endswith((f":{short}", f"/{short}"))


class RatedRuns:
    """The runs that these ratings name, to find the graph of a rating that names none."""

    def __init__(self, ratings: Iterable[Rating]) -> None:
        self._by_concept: dict[str, dict[tuple[str, str, str], Rating]] = defaultdict(dict)
        for rating in ratings:
            if rating.run:
                self._by_concept[fold(rating.concept)].setdefault(rating.graph, rating)

    def placed(self, rating: Rating) -> list[Rating]:
        """The rating as one of each rated run that its model made of its condition."""
        graphs = () if rating.run else self._by_concept.get(fold(rating.concept), {}).values()
        alike = [graph for graph in graphs if is_same_model(graph.model, rating.model)]
        exact = [graph for graph in alike if name_key(graph.model) == name_key(rating.model)]
        return [replace(rating, model=graph.model, run=graph.run) for graph in exact or alike]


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


def moment(saved: str) -> datetime:
    """A stored time, which is in UTC unless it says otherwise."""
    time = datetime.fromisoformat(saved)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def time_after(earlier: Rating | None) -> str:
    """Now, but at least a second after `earlier`, so that an exported row tells which version it holds."""
    now = datetime.now(UTC)
    if earlier and moment(earlier.saved).year < datetime.max.year:
        now = max(now, moment(earlier.saved) + timedelta(seconds=1))
    return now.isoformat(timespec="seconds")


def new_id(rating: Rating, taken: Collection[str]) -> str:
    """Made from the first version, so that two homes agree on it. The prefix stops a spreadsheet seeing a number."""
    seed = json.dumps([*rating.names, *(f"{rating.score(scale) or 0:g}" for scale in SCALES), rating.saved])
    while (found := "r-" + hashlib.sha256(seed.encode()).hexdigest()[:12]) in taken:
        seed += "+"
    return found


@dataclass(frozen=True, slots=True)
class Ledger:
    """The ratings within one transaction."""

    database: sqlite3.Connection
    histories: Histories

    def add(self, version: Version, batch: int | None = None) -> None:
        """Store a rating's next version."""
        rating = version.rating
        how = (rating.id, batch, version.edited_from, version.withdrawn)
        self.database.execute(
            "INSERT INTO ratings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*rating.names, *_content(rating), rating.saved, *how),
        )
        self.histories.setdefault(rating.id, []).append(version)

    def add_batch(self, versions: Sequence[Version], file: str | None) -> int:
        """Store versions that can be undone together, and give the batch's number."""
        made = (file, time_after(None))
        number = self.database.execute("INSERT INTO batches VALUES (NULL, ?, ?, 0)", made).lastrowid or 0
        for version in versions:
            self.add(version, number)
        return number


@contextmanager
def open_ledger() -> Iterator[Ledger]:
    """Nobody else writes until the block ends, and all of it is stored or none."""
    with _connect() as database:
        database.execute("BEGIN IMMEDIATE")
        yield Ledger(database, _histories(database))


def stored_histories() -> Histories:
    """Every version that was not undone."""
    if not _path().exists():
        return {}
    with _connect() as database:
        return _histories(database)


def counting(histories: Histories) -> dict[tuple[str, ...], Rating]:
    """The ratings that count, by key. Undoing a correction can leave two with one key; the later counts."""
    found: dict[tuple[str, ...], Rating] = {}
    for rating in (versions[-1].rating for versions in histories.values() if not versions[-1].withdrawn):
        rival = found.setdefault(key := rating.key, rating)
        if rival is not rating and moment(rating.saved) >= moment(rival.saved):
            found[key] = rating
    return found


def save_ratings(ratings: Sequence[Rating]) -> None:
    """Store all of them or none. Each replaces the rating with its key, and its reviewer's draft for the run."""
    try:
        checked = [validated(rating) for rating in ratings]
    except InputError as error:
        raise InputError(f"The rating was not saved, because {error}.") from error
    with open_ledger() as ledger:
        latest = {versions[-1].rating.key: versions[-1].rating for versions in ledger.histories.values()}
        current = counting(ledger.histories)
        for rating in checked:
            _drop_draft(ledger.database, rating)
            if (earlier := current.get(rating.key)) and earlier.says_the_same(rating):
                continue
            earlier = earlier or latest.get(rating.key)
            dated = replace(rating, saved=rating.saved or time_after(earlier))
            current[rating.key] = replace(dated, id=earlier.id if earlier else new_id(dated, ledger.histories))
            ledger.add(Version(current[rating.key]))


def list_ratings(reviewer: str | None = None) -> list[Rating]:
    """The ratings that count, in the order first given; with `reviewer`, only theirs."""
    ratings = list(counting(stored_histories()).values())
    return ratings if reviewer is None else [r for r in ratings if name_key(r.reviewer) == name_key(reviewer)]


def withdraw(ids: Collection[str]) -> int:
    """Stop counting these ratings, and give the number under which that can be undone."""
    with open_ledger() as ledger:
        live = {id_: versions[-1].rating for id_, versions in ledger.histories.items() if not versions[-1].withdrawn}
        if unknown := [id_ for id_ in ids if id_ not in live]:
            raise InputError(f"There is no rating {unknown[0]!r}; `medprobe reviews export` lists them with their ids.")
        keys = {live[id_].key for id_ in ids}
        gone = [replace(rating, saved=time_after(rating)) for rating in live.values() if rating.key in keys]
        return ledger.add_batch([Version(rating, withdrawn=True) for rating in gone], None)


def list_batches() -> list[Batch]:
    """Imports and withdrawals, the latest first."""
    if not _path().exists():
        return []
    with _connect() as database:
        return _batches(database)


def undo(number: int | None = None) -> Undone:
    """Take back a batch; by default, the latest import that stands."""
    with open_ledger() as ledger:
        standing = [batch for batch in _batches(ledger.database) if not batch.undone]
        batch = next((b for b in standing if b.number == number or (number is None and b.file is not None)), None)
        if batch is None:
            what = "no import" if number is None else f"nothing with the number {number}"
            raise InputError(f"There is {what} left to undo; `medprobe reviews history` lists what there was.")
        ledger.database.execute("UPDATE batches SET undone = 1 WHERE id = ?", (batch.number,))
        histories = ledger.histories.values()
        return Undone(batch, sum(any(old.batch == batch.number for old in versions[:-1]) for versions in histories))


def save_draft(draft: Rating) -> None:
    """Keep what a reviewer has entered for a run without saving it. It counts nowhere."""
    with _connect() as database:
        database.execute(
            "REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?, ?)",
            (name_key(draft.reviewer), draft.run, *_content(draft), time_after(None)),
        )


def list_drafts(reviewer: str) -> list[Rating]:
    """A reviewer's drafts, oldest first. They name only their run."""
    if not _path().exists():
        return []
    with _connect() as database:
        rows = database.execute("SELECT * FROM drafts WHERE reviewer = ? ORDER BY rowid", (name_key(reviewer),))
        return [_rating(reviewer, "", "", *row[1:]) for row in rows]


def _drop_draft(database: sqlite3.Connection, rating: Rating) -> None:
    database.execute("DELETE FROM drafts WHERE reviewer = ? AND run = ?", (name_key(rating.reviewer), rating.run))


def _path() -> Path:
    return home() / "reviews.sqlite"


def _connect() -> AbstractContextManager[sqlite3.Connection]:
    return connect(_path(), _MIGRATIONS)


def _content(rating: Rating) -> tuple[float | None, float | None, str, str]:
    return rating.accuracy, rating.comprehensiveness, rating.comment, json.dumps(rating.flagged)


def _rating(*row: Any) -> Rating:
    reviewer, model, concept, run, accuracy, comprehensiveness, comment, flagged, saved, *id_ = row
    edges = tuple((cause, effect) for cause, effect in json.loads(flagged))
    return Rating(reviewer, model, concept, accuracy, comprehensiveness, run, comment, edges, saved, *id_)


def _histories(database: sqlite3.Connection) -> Histories:
    rows = database.execute(
        "SELECT * FROM ratings WHERE coalesce(batch, 0) NOT IN (SELECT id FROM batches WHERE undone) ORDER BY id"
    )
    histories: Histories = {}
    first_format: dict[tuple[str, ...], str] = {}
    for _, *row, id_, batch, edited_from, withdrawn in rows:
        rating = _rating(*row, id_ or "")
        if not id_:
            # Rows of format 1 have no id; those with one key are versions of one rating.
            rating = replace(rating, id=first_format.setdefault(rating.key, new_id(rating, histories)))
        histories.setdefault(rating.id, []).append(Version(rating, bool(withdrawn), edited_from, batch))
    _join_runs(histories)
    return histories


def _join_runs(histories: Histories) -> None:
    """A rating that was stored without a run counts for the one rated run that it can mean."""
    current = [versions[-1].rating for versions in histories.values() if not versions[-1].withdrawn]
    runs, taken = RatedRuns(current), {rating.key for rating in current}
    for rating in current:
        placed = runs.placed(rating)
        # Whoever has also rated that run meant another graph.
        if len(placed) == 1 and placed[0].key not in taken:
            taken.add(placed[0].key)
            histories[rating.id][-1] = replace(histories[rating.id][-1], rating=placed[0])


def _batches(database: sqlite3.Connection) -> list[Batch]:
    sizes = dict(database.execute("SELECT batch, count(*) FROM ratings GROUP BY batch"))
    rows = database.execute("SELECT * FROM batches ORDER BY id DESC")
    return [Batch(number, file, made, sizes.get(number, 0), bool(undone)) for number, file, made, undone in rows]
