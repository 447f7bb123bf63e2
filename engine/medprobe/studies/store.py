"""Studies in SQLite: their design, the requests that they have sent, and the runs that they have reached."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from medprobe.errors import InputError, StorageError
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.progress import Progress
from medprobe.records import RunInfo
from medprobe.runs.activity import Job
from medprobe.runs.encoding import from_plain, to_json
from medprobe.runs.requests import fingerprint
from medprobe.runs.store import activity, list_runs
from medprobe.studies.records import Outcome, Study, StudyState, StudyStatus

_MIGRATIONS = [
    """
    CREATE TABLE studies (id TEXT PRIMARY KEY, created TEXT NOT NULL, study TEXT NOT NULL);
    CREATE TABLE activity (
        id TEXT PRIMARY KEY, state TEXT NOT NULL DEFAULT 'planned', message TEXT, requests INTEGER NOT NULL DEFAULT 0,
        stages TEXT NOT NULL DEFAULT '[]', stopping INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE items (
        study TEXT NOT NULL, position INTEGER NOT NULL, run TEXT, finished INTEGER NOT NULL, problem TEXT,
        PRIMARY KEY (study, position)
    )
    """,
    "ALTER TABLE activity DROP COLUMN stages; ALTER TABLE activity DROP COLUMN stopping",
]
_STATUS = """
    SELECT id, study, created, state, message, requests,
        (SELECT count(*) FROM items WHERE items.study = id AND finished)
    FROM studies JOIN activity USING (id)
"""


def _path() -> Path:
    return home() / "studies.sqlite"


def _connect() -> AbstractContextManager[sqlite3.Connection]:
    return connect(_path(), _MIGRATIONS)


def _select(query: str, *values: object) -> list[sqlite3.Row]:
    if not _path().exists():
        return []
    with _connect() as connection:
        return connection.execute(query, values).fetchall()


def _change(statement: str, *values: object) -> None:
    with _connect() as connection:
        connection.execute(statement, values)


def _job(study_id: str) -> Job:
    return Job.named(f"study {study_id}")


def id_of(study: Study) -> str:
    """Equal for the same runs and checks, so that a file run again continues, with its new cap or prices."""
    identity = []
    for item in study.items:
        # Unset checks are left out, so that adding one keeps the ids of stored studies.
        identity.append(fingerprint(item.request, None, [study.endpoints[item.model], item.checks.given()]))
    return hashlib.sha256(to_json(identity).encode("ascii")).hexdigest()[:10]


@contextmanager
def working_on(study: Study) -> Iterator[Progress]:
    """Store a study and hold it. Each line of the stage that is reported tells of one run in progress."""
    study_id, now = id_of(study), datetime.now(UTC).isoformat(timespec="seconds")
    # The connection stays open, since closing the last one would fold the write-ahead log in at every request.
    with _connect() as connection, _job(study_id).hold(f"Study {study_id}") as progress:
        connection.execute(
            "INSERT INTO studies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET study = excluded.study",
            (study_id, now, to_json(study)),
        )
        connection.execute("INSERT OR IGNORE INTO activity (id) VALUES (?)", (study_id,))
        connection.commit()
        yield progress


@lru_cache(maxsize=32)
def _decoded(text: str) -> Study:
    try:
        return from_plain(Study, json.loads(text))
    except ValueError as error:
        raise StorageError(f"A study is damaged in {_path()}; restore that file or move it away.") from error


def _status(row: sqlite3.Row) -> StudyStatus:
    study_id, study, created, state, message, requests, done = row
    return StudyStatus(study_id, _decoded(study), created, state, message, requests, (), done, stopping=False)


def _with_job(status: StudyStatus) -> StudyStatus:
    if status.state != "running":
        return status
    with _job(status.id).look() as job:
        if job:
            return replace(status, stages=tuple(filter(None, job.stage.splitlines())), stopping=job.stopping)
        # It may have ended since it was read.
        status = next(map(_status, _select(f"{_STATUS} WHERE id = ?", status.id)), status)
    return replace(status, state="interrupted") if status.state == "running" else status


def study_status(study_id: str) -> StudyStatus:
    """A cheap look at a study, whichever process is working on it."""
    if not (rows := _select(f"{_STATUS} WHERE id = ?", study_id)):
        raise InputError(f"There is no study {study_id[:60]!r}; `medprobe studies` and the Runs page list them.")
    return _with_job(_status(rows[0]))


def list_studies() -> list[StudyStatus]:
    """Those that were started, newest first."""
    rows = _select(f"{_STATUS} WHERE state != 'planned' ORDER BY created DESC, studies.rowid DESC")
    return [_with_job(_status(row)) for row in rows]


def outcomes(status: StudyStatus, runs: Mapping[str, RunInfo] | None = None) -> list[Outcome]:
    """How each item stands now: a run may since have been continued alone, or deleted. `runs` saves listing them."""
    runs = {info.id: info for info in list_runs(recorded=False)} if runs is None else runs
    found = [Outcome(item) for item in status.study.items]
    query = "SELECT position, run, finished, problem FROM items WHERE study = ?"
    for position, run_id, finished, problem in _select(query, status.id):
        item = found[position].item
        if info := runs.get(run_id):
            if info.state == "done" and not finished:
                info = activity(run_id).draft or info  # the result on show may be from before the study
            found[position] = Outcome(item, run_id, info.state, info.message)
        else:
            found[position] = Outcome(item, message=problem)
    if all(outcome.run_id for outcome in found):
        return found
    stored = {(to_json(info.request), info.endpoint) for info in runs.values() if info.state == "done"}
    return [
        replace(each, answered=True)
        if not each.run_id and (to_json(each.item.request), status.study.endpoints[each.item.model]) in stored
        else each
        for each in found
    ]


def note_item(
    study_id: str, position: int, run_id: str | None, *, finished: bool = False, problem: str | None = None
) -> None:
    """Record an item's run, or the `problem` for which it has none."""
    _change(
        "INSERT INTO items VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
        "SET run = coalesce(excluded.run, run), finished = excluded.finished, problem = excluded.problem",
        *(study_id, position, run_id, finished, problem),
    )


def begin(study_id: str, finished: Sequence[int]) -> None:
    """Show the study as running, with only these items finished."""
    with _connect() as connection:
        connection.execute("UPDATE items SET finished = 0, problem = NULL WHERE study = ?", (study_id,))
        connection.executemany(
            "UPDATE items SET finished = 1 WHERE study = ? AND position = ?", [(study_id, p) for p in finished]
        )
        connection.execute("UPDATE activity SET state = 'running', message = NULL WHERE id = ?", (study_id,))


def end(study_id: str, state: StudyState, message: str | None) -> None:
    _change("UPDATE activity SET state = ?, message = ? WHERE id = ?", state, message, study_id)


def finished_items(study_id: str) -> set[int]:
    return {row[0] for row in _select("SELECT position FROM items WHERE study = ? AND finished", study_id)}


def requests_sent(study_id: str) -> int:
    return sum(row[0] for row in _select("SELECT requests FROM activity WHERE id = ?", study_id))


def count_request(study_id: str) -> None:
    _change("UPDATE activity SET requests = requests + 1 WHERE id = ?", study_id)


def stop_study(study_id: str) -> None:
    """Ask a study to end at its next safe point, whichever process is working on it."""
    if study_status(study_id).state == "running":
        _job(study_id).stop()


def forget_study(study_id: str) -> None:
    """Take a study off the list. Its runs are kept."""
    study_status(study_id)
    with _job(study_id).hold(f"Study {study_id}"), _connect() as connection:
        connection.execute("DELETE FROM studies WHERE id = ?", (study_id,))
        connection.execute("DELETE FROM activity WHERE id = ?", (study_id,))
        connection.execute("DELETE FROM items WHERE study = ?", (study_id,))
