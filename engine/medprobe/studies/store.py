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

from filelock import BaseFileLock, FileLock, Timeout

from medprobe.errors import InputError, MedprobeError, StorageError
from medprobe.files.database import connect
from medprobe.files.folders import file_name_for, home
from medprobe.records import RunInfo
from medprobe.runs.encoding import from_plain, to_json
from medprobe.runs.requests import fingerprint
from medprobe.runs.store import list_runs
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
    """
]
_STATUS = """
    SELECT id, study, created, state, message, requests, stages,
        (SELECT count(*) FROM items WHERE items.study = id AND finished), stopping
    FROM studies JOIN activity USING (id)
"""


class StudyBusyError(MedprobeError):
    """Another thread or process is working on the study."""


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


def _lock(study_id: str) -> BaseFileLock:
    return FileLock(home() / "locks" / f"{file_name_for(f'study {study_id}')}.lock", thread_local=False)


def id_of(study: Study) -> str:
    """Equal for the same runs and checks, so that a file run again continues, with its new cap or prices."""
    identity = []
    for item in study.items:
        # Unset checks are left out, so that adding one keeps the ids of stored studies.
        identity.append(fingerprint(item.request, None, [study.endpoints[item.model], item.checks.given()]))
    return hashlib.sha256(to_json(identity).encode("ascii")).hexdigest()[:10]


@contextmanager
def _held(study_id: str) -> Iterator[None]:
    lock = _lock(study_id)
    try:
        lock.acquire(timeout=1.5)  # outlasts a reader that is only testing the lock
    except Timeout as error:
        raise StudyBusyError(
            f"Study {study_id} is already in progress; wait for it, or stop it on the Runs page."
        ) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def working_on(study: Study) -> Iterator[str]:
    """Store a study and hold it. The system drops the lock when a process dies, which marks an interruption."""
    study_id, now = id_of(study), datetime.now(UTC).isoformat(timespec="seconds")
    # The connection stays open, since closing the last one would fold the write-ahead log in at every request.
    with _connect() as connection, _held(study_id):
        connection.execute(
            "INSERT INTO studies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET study = excluded.study",
            (study_id, now, to_json(study)),
        )
        connection.execute(
            "INSERT INTO activity (id) VALUES (?) ON CONFLICT DO UPDATE SET stages = '[]', stopping = 0", (study_id,)
        )
        connection.commit()
        yield study_id


@lru_cache(maxsize=32)
def _decoded(text: str) -> Study:
    try:
        return from_plain(Study, json.loads(text))
    except ValueError as error:
        raise StorageError(f"A study is damaged in {_path()}; restore that file or move it away.") from error


def _status(row: sqlite3.Row) -> StudyStatus:
    study_id, study, created, state, message, requests, stages, done, stopping = row
    stages = tuple(json.loads(stages))
    return StudyStatus(study_id, _decoded(study), created, state, message, requests, stages, done, bool(stopping))


def _with_true_state(status: StudyStatus) -> StudyStatus:
    if status.state != "running":
        return status
    try:
        with _lock(status.id).acquire(timeout=0.1, poll_interval=0.02):
            # It may have finished since it was read.
            status = next(map(_status, _select(f"{_STATUS} WHERE id = ?", status.id)), status)
    except Timeout:
        return status
    except OSError:
        pass  # nothing can be running in a home that cannot be written
    return replace(status, state="interrupted", stages=(), stopping=False) if status.state == "running" else status


def study_status(study_id: str) -> StudyStatus:
    """A cheap look at a study, whichever process is working on it."""
    if not (rows := _select(f"{_STATUS} WHERE id = ?", study_id)):
        raise InputError(f"There is no study {study_id[:60]!r}; `medprobe studies` and the Runs page list them.")
    return _with_true_state(_status(rows[0]))


def list_studies() -> list[StudyStatus]:
    """Those that were started, newest first."""
    rows = _select(f"{_STATUS} WHERE state != 'planned' ORDER BY created DESC, studies.rowid DESC")
    return [_with_true_state(_status(row)) for row in rows]


def outcomes(status: StudyStatus, runs: Mapping[str, RunInfo] | None = None) -> list[Outcome]:
    """How each item stands now: a run may since have been continued alone, or deleted. `runs` saves listing them."""
    runs = {info.id: info for info in list_runs(recorded=False)} if runs is None else runs
    found = [Outcome(item) for item in status.study.items]
    for position, run_id, problem in _select("SELECT position, run, problem FROM items WHERE study = ?", status.id):
        item = found[position].item
        if info := runs.get(run_id):
            found[position] = Outcome(item, run_id, info.state, info.message)
        else:
            found[position] = Outcome(item, message=problem)
    return found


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
    _change(
        "UPDATE activity SET state = ?, message = ?, stages = '[]', stopping = 0 WHERE id = ?", state, message, study_id
    )


def finished_items(study_id: str) -> set[int]:
    return {row[0] for row in _select("SELECT position FROM items WHERE study = ? AND finished", study_id)}


def requests_sent(study_id: str) -> int:
    return sum(row[0] for row in _select("SELECT requests FROM activity WHERE id = ?", study_id))


def count_request(study_id: str) -> None:
    _change("UPDATE activity SET requests = requests + 1 WHERE id = ?", study_id)


def report_progress(study_id: str, stages: Sequence[str]) -> bool:
    """Publish progress, and learn whether someone has asked the study to stop."""
    with _connect() as connection:
        connection.execute("UPDATE activity SET stages = ? WHERE id = ?", (json.dumps(list(stages)), study_id))
        return bool(connection.execute("SELECT stopping FROM activity WHERE id = ?", (study_id,)).fetchone()[0])


def stop_study(study_id: str) -> None:
    """Ask a study to end at its next safe point, whichever process is working on it."""
    if study_status(study_id).state == "running":
        _change("UPDATE activity SET stopping = 1 WHERE id = ?", study_id)


def forget_study(study_id: str) -> None:
    """Take a study off the list. Its runs are kept."""
    study_status(study_id)
    with _held(study_id), _connect() as connection:
        connection.execute("DELETE FROM studies WHERE id = ?", (study_id,))
        connection.execute("DELETE FROM activity WHERE id = ?", (study_id,))
        connection.execute("DELETE FROM items WHERE study = ?", (study_id,))
