"""What a file of ratings would add, change and leave; and doing so in a way that can be undone."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from medprobe.claims import Skipped
from medprobe.parsing.folding import fold, tidy
from medprobe.reviews.file import Row, WrongRowError, read_rows
from medprobe.reviews.matching import Matching, with_runs_restored
from medprobe.reviews.store import (
    Histories,
    RatedRuns,
    Rating,
    Version,
    counting,
    is_same_model,
    moment,
    name_key,
    new_id,
    open_ledger,
    stored_histories,
    time_after,
)
from medprobe.runs.store import list_runs

# "kept" leaves a stored rating that is newer than its row.
Action = Literal["added", "replaced", "unchanged", "kept"]
ACTIONS: tuple[Action, ...] = ("added", "replaced", "unchanged", "kept")


@dataclass(frozen=True, slots=True)
class Change:
    """What becomes of one row. `after` is None when nothing is stored for it."""

    row: Row
    action: Action
    before: Version | None
    after: Version | None


@dataclass(frozen=True, slots=True)
class Imported:
    """What an import did or, as a dry run, would do. `batch` is the number that undoes it."""

    changes: list[Change]
    skipped: list[Skipped]
    warnings: list[str]
    dry_run: bool = True
    batch: int | None = None
    # Stored ratings that have no row in a file which is an export.
    absent: int = 0

    @property
    def counts(self) -> dict[Action, int]:
        """The number of rows for each action."""
        counts = Counter(change.action for change in self.changes)
        return {action: counts[action] for action in ACTIONS}


def import_ratings(path: Path, *, dry_run: bool = False, overwrite: bool = False) -> Imported:
    """Store all of a file's ratings or none. With `overwrite`, a row also replaces a newer or withdrawn rating."""
    rows, skipped = read_rows(path)
    name = tidy(path.name)
    infos = list_runs()
    runs, aided = {info.id: info.request.concept or "" for info in infos}, {i.id for i in infos if i.request.aid}
    if row := next((row for row in rows if row.rating.run in aided), None):
        raise WrongRowError(row.place, name, "the run is aided, and its rating would count as its model's; remove it")
    if dry_run:
        return _plan(rows, skipped, stored_histories(), runs, name, overwrite)
    with open_ledger() as ledger:
        plan = _plan(rows, skipped, ledger.histories, runs, name, overwrite)
        versions = [change.after for change in plan.changes if change.after]
        return replace(plan, dry_run=False, batch=ledger.add_batch(versions, name) if versions else None)


def _plan(
    rows: list[Row], skipped: list[Skipped], histories: Histories, runs: dict[str, str], file: str, overwrite: bool
) -> Imported:
    rated = {(versions[-1].rating.run or "", versions[-1].rating.concept) for versions in histories.values()}
    rows = with_runs_restored(rows, {*runs.items(), *rated})
    matching = Matching(rows, histories, file)
    current = counting(histories).values()
    rated_runs = RatedRuns([*current, *(row.rating for place, row in enumerate(rows) if place not in matching.ids)])
    rows = [row if place in matching.ids else _with_run(row, rated_runs, file) for place, row in enumerate(rows)]
    matched = {rows[place].rating.key: rows[place] for place in matching.ids}
    taken, changes, repeats = set(histories), [], []
    for place, row in enumerate(rows):
        if place in matching.ids:
            changes.append(_change(row, histories[matching.ids[place]], runs, overwrite))
        elif (first := matched.setdefault(row.rating.key, row)) is row:
            rating = row.rating
            rating = replace(rating, id=rating.id if rating.id and rating.id not in taken else new_id(rating, taken))
            taken.add(rating.id)
            changes.append(Change(row, "added", None, _first_version(rating)))
        elif first.rating.says_the_same(row.rating) and first.rating.id == row.rating.id:
            repeats.append(Skipped(row.line, f"repeats {first.place}"))
        else:
            cause = f"the same reviewer rates the same graph as in {first.place}; keep one, or give each its run"
            raise WrongRowError(row.place, file, cause)
    _refuse_merging(changes, histories, file)
    warnings = list(matching.warnings)
    if any(_renames_a_run(change, runs) for change in changes):
        warnings.append("A rating of a stored run keeps that run's model and condition, though the file differs.")
    is_export = any(row.rating.id or row.rating.saved for row in rows) or len(matching.ids) > len(rows) / 2
    absent = len({rating.id for rating in current} - set(matching.ids.values())) if is_export and matching.ids else 0
    return Imported(changes, sorted([*skipped, *repeats], key=lambda row: row.line or 0), warnings, absent=absent)


def _with_run(row: Row, rated_runs: RatedRuns, file: str) -> Row:
    """A new row without a run is about the graph that others have rated, and no graph of its own."""
    placed = rated_runs.placed(row.rating)
    if len(placed) > 1:
        cause = f"the rating could be of any of {len(placed)} rated graphs of {row.rating.concept}; fill in its run"
        raise WrongRowError(row.place, file, cause)
    return replace(row, rating=placed[0]) if placed else row


def _first_version(rating: Rating) -> Version:
    return Version(rating) if rating.saved else Version(replace(rating, saved=time_after(None)), edited_from="")


def _renames_a_run(change: Change, runs: Collection[str]) -> bool:
    stored = change.before and change.before.rating
    return bool(stored and stored.run in runs and stored.graph[:2] != change.row.rating.graph[:2])


def _change(row: Row, history: Sequence[Version], runs: Collection[str], overwrite: bool) -> Change:
    """Names and content are settled apart, so that an old export can correct a name without undoing a new score."""
    last = history[-1]
    stored, wanted, time = last.rating, _completed(row, last.rating, runs), _time_of(row, last.rating)
    # Without a time, only a row that comes from an export, or meets a rating that has one, can be called old.
    may_be_old = not overwrite and bool(time or row.rating.id or last.edited_from != "")
    # The versions that the row may have been exported from, and that have been replaced since.
    past = [v.rating for v in history[:-1] if may_be_old and (time is None or moment(v.rating.saved) <= time)]
    if time and not overwrite and time > moment(stored.saved):
        past = []
    elif time == moment(stored.saved):
        past = [old for old in past if old.saved == stored.saved]
    conflict = may_be_old and time is not None and time < moment(stored.saved) and not _edited_from(last, time)
    renames = wanted.names != stored.names and not any(old.names == wanted.names for old in past)
    differs = last.withdrawn or not stored.says_the_same(wanted)
    if differs and not conflict and not any(old.says_the_same(_completed(row, old, runs)) for old in past):
        rating = wanted if renames else _with_names(wanted, stored)
        if time and time > moment(stored.saved):
            after = Version(rating)
        else:
            after = Version(replace(rating, saved=time_after(stored)), edited_from=row.rating.saved if time else "")
        return Change(row, "added" if last.withdrawn else "replaced", last, after)
    if renames and not last.withdrawn:
        return Change(row, "replaced", last, replace(last, rating=_with_names(stored, wanted)))
    return Change(row, "kept" if differs or wanted.names != stored.names else "unchanged", last, None)


def _edited_from(version: Version, time: datetime) -> bool:
    """Whether the version came from the same copy as a row of that time, which has then been edited further."""
    return moment(version.edited_from) == time if version.edited_from else False


def _time_of(row: Row, stored: Rating) -> datetime | None:
    """None too where a spreadsheet may have cut the stored time to the minute or the day."""
    if not row.rating.saved:
        return None
    time, known = moment(row.rating.saved), moment(stored.saved)
    cut = (known.replace(second=0), known.replace(hour=0, minute=0, second=0))
    return None if time != known and time in cut else time


def _with_names(rating: Rating, named: Rating) -> Rating:
    return replace(rating, reviewer=named.reviewer, model=named.model, concept=named.concept, run=named.run)


def _completed(row: Row, stored: Rating, runs: Collection[str]) -> Rating:
    """The row, with what it lacks or may not change taken from the stored rating."""
    given = row.rating
    # Only a row with the id sets out to correct a spelling. A stored run settles its own names.
    has_id, of_run = given.id == stored.id, stored.run in runs
    same_reviewer = not has_id and name_key(given.reviewer) == name_key(stored.reviewer)
    joined = stored.run and not given.run and is_same_model(given.model, stored.model)
    same_model = of_run or (not has_id and (joined or name_key(given.model) == name_key(stored.model)))
    same_concept = of_run or (not has_id and fold(given.concept) == fold(stored.concept))
    return replace(
        given,
        id=stored.id,
        reviewer=stored.reviewer if same_reviewer else given.reviewer,
        model=stored.model if same_model else given.model,
        concept=stored.concept if same_concept else given.concept,
        run=given.run if given.run in runs and not of_run else stored.run or given.run,
        comment=given.comment if "comment" in row.columns else stored.comment,
        flagged=given.flagged if "flagged_edges" in row.columns else stored.flagged,
    )


def _refuse_merging(changes: Sequence[Change], histories: Histories, file: str) -> None:
    """A corrected name must not push out another rating."""
    written = [(change.row, change.after.rating) for change in changes if change.after]
    rewritten = {rating.id for _, rating in written}
    holders = {key: rating.id for key, rating in counting(histories).items() if rating.id not in rewritten}
    for row, rating in written:
        if (holder := holders.setdefault(rating.key, rating.id)) != rating.id:
            raise WrongRowError(
                row.place,
                file,
                f"{rating.reviewer} would have two ratings of one graph; withdraw one first, "
                f"as with `medprobe reviews withdraw {holder}`",
            )
