"""Runs in SQLite, with every prompt and reply. Recorded examples are read through the same functions."""

import json
import secrets
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from medprobe.errors import InputError, MedprobeError, StorageError
from medprobe.files.database import connect
from medprobe.files.folders import file_name_for, home
from medprobe.records import Exchange, Run, RunInfo
from medprobe.runs import examples
from medprobe.runs.encoding import from_plain, to_json

_MIGRATIONS = [
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, fingerprint TEXT UNIQUE, created TEXT NOT NULL, info TEXT NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE results (run TEXT PRIMARY KEY, body BLOB NOT NULL);
    CREATE TABLE activity (run TEXT PRIMARY KEY, progress TEXT NOT NULL, stopping INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE exchanges (
        number INTEGER PRIMARY KEY, run TEXT NOT NULL, key TEXT NOT NULL, prompt TEXT NOT NULL, reply TEXT NOT NULL
    );
    CREATE INDEX exchanges_by_question ON exchanges (run, key)
    """
]


class RunBusyError(MedprobeError):
    """Another thread or process is working on the run."""


@dataclass(frozen=True, slots=True)
class Activity:
    """What a run is doing. `revision` rises whenever its stored results change."""

    info: RunInfo
    revision: int = 0
    stage: str = ""
    done: int = 0
    total: int | None = None
    stopping: bool = False


def _path() -> Path:
    return home() / "runs.sqlite"


def _connect() -> AbstractContextManager[sqlite3.Connection]:
    return connect(_path(), _MIGRATIONS, reusable=True)


def _select(query: str, *values: object) -> list[sqlite3.Row]:
    """Reading never creates the store, so the examples can be browsed with a read-only home."""
    if not _path().exists():
        return []
    with _connect() as connection:
        return connection.execute(query, values).fetchall()


def _no_such_run(run_id: str) -> InputError:
    return InputError(f"There is no run {run_id!r}; `medprobe runs` and the Runs page list them.")


def _lock(run_id: str) -> BaseFileLock:
    return FileLock(home() / "locks" / f"{file_name_for(run_id)}.lock", thread_local=False)


@contextmanager
def working_on(run_id: str) -> Iterator[None]:
    """Hold a run. The system drops the lock when a process dies, which is how an interruption is recognised."""
    lock = _lock(run_id)
    try:
        lock.acquire(timeout=1.5)  # outlasts a reader that is only testing the lock
    except Timeout as error:
        raise RunBusyError(f"Run {run_id} is already in progress; wait for it, or stop it on the Runs page.") from error
    try:
        with _connect() as connection:
            connection.execute("DELETE FROM activity WHERE run = ?", (run_id,))
        yield
    finally:
        lock.release()


def _with_true_state(info: RunInfo) -> RunInfo:
    if info.state != "running":
        return info
    try:
        with _lock(info.id).acquire(timeout=0.1, poll_interval=0.02):
            # It may have finished since it was read.
            rows = _select("SELECT info FROM runs WHERE id = ?", info.id)
    except Timeout:
        return info
    except OSError:
        rows = []
    latest = from_plain(RunInfo, json.loads(rows[0][0])) if rows else info
    return replace(latest, state="interrupted") if latest.state == "running" else latest


def _info(text: str) -> RunInfo:
    return _with_true_state(from_plain(RunInfo, json.loads(text)))


def _body(run: Run) -> bytes:
    results = {name: getattr(run, name) for name in ("nodes", "claims", "answers", "skipped", "reports")}
    return zlib.compress(to_json(results).encode("ascii"), 1)


def new_id() -> str:
    return secrets.token_hex(5)


def find_run(fingerprint: str) -> str | None:
    """The id of the run that was created with this fingerprint."""
    rows = _select("SELECT id FROM runs WHERE fingerprint = ?", fingerprint)
    return rows[0][0] if rows else None


def create_run(run: Run, fingerprint: str | None, recorded_exchanges: Sequence[Exchange] = ()) -> str:
    """Store a new run and give its id, or the id of the run that already has this fingerprint."""
    with _connect() as connection:
        row = (run.info.id, fingerprint, run.info.created, to_json(run.info))
        if not connection.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, 0)", row).rowcount:
            found = connection.execute("SELECT id FROM runs WHERE fingerprint = ? OR id = ?", (fingerprint, row[0]))
            return str(found.fetchone()[0])
        connection.execute("INSERT INTO results VALUES (?, ?)", (run.info.id, _body(run)))
        _insert_exchanges(connection, run.info.id, recorded_exchanges)
    return run.info.id


def save_run(run: Run) -> None:
    """Store a run's present state, creating it if need be."""
    body = _body(run)
    with _connect() as connection:
        connection.execute(
            "INSERT INTO runs (id, created, info) VALUES (?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET info = excluded.info, revision = revision + 1",
            (run.info.id, run.info.created, to_json(run.info)),
        )
        connection.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (run.info.id, body))


def load_run(run_id: str) -> Run:
    if bundle := examples.recorded_bundle(run_id):
        return bundle.run
    rows = _select("SELECT info, body FROM runs JOIN results ON id = run WHERE id = ?", run_id)
    if not rows:
        raise _no_such_run(run_id)
    try:
        run = from_plain(Run, {"info": json.loads(rows[0][0]), **json.loads(zlib.decompress(rows[0][1]))})
    except (ValueError, zlib.error) as error:
        raise StorageError(f"Run {run_id} is damaged in {_path()}; restore that file from a backup.") from error
    run.info = _with_true_state(run.info)
    return run


def list_runs(recorded: bool | None = None) -> list[RunInfo]:
    """The user's runs, newest first, then the recorded examples; `recorded` picks one of the two."""
    own = [] if recorded else _select("SELECT info FROM runs ORDER BY created DESC, rowid DESC")
    shipped = [] if recorded is False else list(examples.recorded_runs().values())
    return [_info(row[0]) for row in own] + shipped


def delete_run(run_id: str) -> None:
    if activity(run_id).info.recorded:
        raise InputError("Recorded examples are part of medprobe and cannot be deleted.")
    with working_on(run_id), _connect() as connection:
        connection.execute("DELETE FROM runs WHERE id = ?", (run_id,))
        connection.execute("DELETE FROM results WHERE run = ?", (run_id,))
        connection.execute("DELETE FROM exchanges WHERE run = ?", (run_id,))


def exchanges(run_id: str, key: str | None = None) -> list[Exchange]:
    """A run's prompts and replies in the order in which they came, or only those of one question."""
    if bundle := examples.recorded_bundle(run_id):
        return [exchange for exchange in bundle.exchanges if key in (None, exchange.key)]
    where, values = ("run = ?", [run_id]) if key is None else ("run = ? AND key = ?", [run_id, key])
    rows = _select(f"SELECT key, prompt, reply FROM exchanges WHERE {where} ORDER BY number", *values)
    return from_plain(list[Exchange], [{"key": k, "prompt": json.loads(p), "reply": json.loads(r)} for k, p, r in rows])


def add_exchanges(run_id: str, new: Sequence[Exchange]) -> None:
    with _connect() as connection:
        _insert_exchanges(connection, run_id, new)


def _insert_exchanges(connection: sqlite3.Connection, run_id: str, new: Sequence[Exchange]) -> None:
    connection.executemany(
        "INSERT INTO exchanges (run, key, prompt, reply) VALUES (?, ?, ?, ?)",
        [(run_id, exchange.key, to_json(exchange.prompt), to_json(exchange.reply)) for exchange in new],
    )


def activity(run_id: str) -> Activity:
    """A cheap look at a run, whichever process is working on it."""
    if run_id.startswith(examples.PREFIX) and run_id in examples.recorded_runs():
        return Activity(examples.recorded_runs()[run_id])
    query = "SELECT info, revision, progress, stopping FROM runs LEFT JOIN activity ON id = run WHERE id = ?"
    if not (rows := _select(query, run_id)):
        raise _no_such_run(run_id)
    info, revision, progress, stopping = rows[0]
    stage, done, total = json.loads(progress) if progress else ("", 0, None)
    return Activity(_info(info), revision, stage, done, total, bool(stopping))


def report_progress(run_id: str, stage: str, done: int, total: int | None) -> bool:
    """Publish progress, and learn whether someone has asked the run to stop."""
    with _connect() as connection:
        connection.execute(
            "INSERT INTO activity (run, progress) VALUES (?, ?) ON CONFLICT DO UPDATE SET progress = excluded.progress",
            (run_id, json.dumps([stage, done, total])),
        )
        return bool(connection.execute("SELECT stopping FROM activity WHERE run = ?", (run_id,)).fetchone()[0])


def request_stop(run_id: str) -> None:
    with _connect() as connection:
        connection.execute("INSERT INTO activity VALUES (?, '', 1) ON CONFLICT DO UPDATE SET stopping = 1", (run_id,))
