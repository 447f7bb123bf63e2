"""Runs in SQLite, with every prompt and reply. Recorded examples are read through the same functions.

A run has one result on show. Once that is finished it is never overwritten: further work goes into the run's draft,
and when the draft is whole and takes its place, it joins the run's earlier results.
"""

import json
import secrets
import sqlite3
import time
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from medprobe.errors import InputError, StorageError
from medprobe.files.database import connect, scrub
from medprobe.files.folders import home
from medprobe.models.cache import erase_private_replies
from medprobe.progress import Progress
from medprobe.records import Exchange, Run, RunInfo
from medprobe.runs import examples
from medprobe.runs.activity import Job
from medprobe.runs.bundles.format import Bundle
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
    """,
    """
    DROP TABLE activity;
    CREATE TABLE drafts (run TEXT PRIMARY KEY, revision INTEGER NOT NULL, info TEXT NOT NULL, body BLOB NOT NULL);
    CREATE TABLE earlier (number INTEGER PRIMARY KEY, run TEXT NOT NULL, info TEXT NOT NULL, body BLOB NOT NULL);
    CREATE INDEX earlier_by_run ON earlier (run)
    """,
]
_ACTIVITY = "SELECT runs.info, runs.revision, drafts.info, drafts.revision FROM runs LEFT JOIN drafts ON id = run"
# Fingerprints of runs made elsewhere begin so. An import's changes when the run is first saved here.
IMPORTED, IMPORTED_AND_SAVED, COPIED = "import ", "saved import ", "copy of "
_ON_SHOW = "SELECT info, body FROM runs JOIN results ON id = run WHERE id = ?"


@dataclass(frozen=True, slots=True)
class Activity:
    """What a run is doing. Each revision rises whenever its results change."""

    # Of the result on show, except that its state is "running" while the draft is worked on.
    info: RunInfo
    revision: int = 0
    draft: RunInfo | None = None
    draft_revision: int = 0
    stage: str = ""
    done: int = 0
    total: int | None = None
    stopping: bool = False


@dataclass(frozen=True, slots=True)
class FinishedCheck:
    """One of a run's results, counted from 1. `info` has the options and data versions that made it."""

    number: int
    info: RunInfo
    shown: bool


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


def job_of(run_id: str) -> Job:
    return Job.named(run_id)


def working_on(run_id: str) -> AbstractContextManager[Progress]:
    """Hold a run. Whatever is to be changed and saved must be loaded within the block."""
    return job_of(run_id).hold(f"Run {run_id}")


def _info(text: str) -> RunInfo:
    return from_plain(RunInfo, json.loads(text))


def _run(run_id: str, row: sqlite3.Row) -> Run:
    try:
        return from_plain(Run, {"info": json.loads(row[0]), **json.loads(zlib.decompress(row[1]))})
    except (ValueError, zlib.error) as error:
        raise StorageError(f"Run {run_id} is damaged in {_path()}; restore that file from a backup.") from error


def _body(run: Run) -> bytes:
    results = {name: getattr(run, name) for name in ("nodes", "claims", "answers", "skipped", "reports")}
    return zlib.compress(to_json(results).encode("ascii"), 1)


def new_id() -> str:
    return secrets.token_hex(5)


def find_run(fingerprint: str) -> str | None:
    """The id of the run that was created with this fingerprint."""
    rows = _select("SELECT id FROM runs WHERE fingerprint = ?", fingerprint)
    return rows[0][0] if rows else None


def has_foreign_checks(run_id: str) -> bool:
    """Whether the options of the result on show were chosen by somebody else: an example's, or a bundle's."""
    return run_id in examples.recorded_runs() or any(
        fingerprint.startswith(IMPORTED) or (fingerprint.startswith(COPIED) and not revision)
        for fingerprint, revision in _origin(run_id)
    )


def was_asked_elsewhere(run_id: str) -> bool:
    """Whether the run is an example, a copy of one, or an import, so that somebody else chose its model."""
    foreign = (IMPORTED, IMPORTED_AND_SAVED, COPIED)
    return run_id in examples.recorded_runs() or any(row[0].startswith(foreign) for row in _origin(run_id))


def _origin(run_id: str) -> list[sqlite3.Row]:
    return _select("SELECT fingerprint, revision FROM runs WHERE id = ? AND fingerprint IS NOT NULL", run_id)


def create_run(
    run: Run, fingerprint: str | None, recorded_exchanges: Sequence[Exchange] = (), earlier: Sequence[Run] = ()
) -> str:
    """Store a new run and give its id, or the id of the run that already has this fingerprint."""
    with _connect() as connection:
        row = (run.info.id, fingerprint, run.info.created, to_json(run.info))
        if not connection.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, 0)", row).rowcount:
            found = connection.execute("SELECT id FROM runs WHERE fingerprint = ? OR id = ?", (fingerprint, row[0]))
            return str(found.fetchone()[0])
        connection.execute("INSERT INTO results VALUES (?, ?)", (run.info.id, _body(run)))
        for result in earlier:
            _keep(connection, replace(result.info, id=run.info.id), _body(result))
        _insert_exchanges(connection, run.info.id, recorded_exchanges)
    return run.info.id


def _keep(connection: sqlite3.Connection, info: RunInfo, body: bytes) -> None:
    connection.execute("INSERT INTO earlier (run, info, body) VALUES (?, ?, ?)", (info.id, to_json(info), body))


def save_run(run: Run) -> None:
    """Put a run's present state on show, ending its draft. A finished result is kept, unless this only repeats it."""
    info, body = run.info, _body(run)
    with _connect() as connection:
        for text, old_body in connection.execute(_ON_SHOW, (info.id,)).fetchall():
            old = _info(text)
            same = info.is_finished and (old.checks, old.versions, old_body) == (info.checks, info.versions, body)
            if old.is_finished and not same:
                _keep(connection, old, old_body)
        connection.execute(
            "INSERT INTO runs (id, created, info) VALUES (?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET info = excluded.info, revision = revision + 1",
            (info.id, info.created, to_json(info)),
        )
        connection.execute(
            "UPDATE OR IGNORE runs SET fingerprint = replace(fingerprint, ?1, ?2) "
            "WHERE id = ?3 AND instr(fingerprint, ?1) = 1",
            (IMPORTED, IMPORTED_AND_SAVED, info.id),
        )
        connection.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (info.id, body))
        connection.execute("DELETE FROM drafts WHERE run = ?", (info.id,))


def save_draft(run: Run) -> None:
    """Store work in progress beside the result on show."""
    # The clock, since a count would start again with every draft.
    row = (run.info.id, time.time_ns(), to_json(run.info), _body(run))
    with _connect() as connection:
        connection.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?)", row)


def load_run(run_id: str, check: int | None = None) -> Run:
    """The result on show, or the finished check of that number."""
    if check is not None:
        if not 1 <= check <= len(finished := finished_checks(run_id)):
            raise InputError(f"Run {run_id} has no check {check}; `medprobe runs checks {run_id}` lists them.")
        if not finished[check - 1].shown:
            query = "SELECT info, body FROM earlier WHERE run = ? ORDER BY number LIMIT 1 OFFSET ?"
            return _run(run_id, _select(query, run_id, check - 1)[0])
    if bundle := examples.recorded_bundle(run_id):
        return bundle.run
    if not (rows := _select(_ON_SHOW, run_id)):
        raise _no_such_run(run_id)
    run = _run(run_id, rows[0])
    if run.info.state == "running":
        run.info.state = activity(run_id).info.state
        if run.info.state not in ("running", "interrupted"):
            return load_run(run_id)  # it has ended since it was read
    return run


def load_draft(run_id: str) -> Run | None:
    """The work that is to take the place of the result on show, as far as it has come."""
    for row in _select("SELECT info, body FROM drafts WHERE run = ?", run_id):
        run = _run(run_id, row)
        if now := activity(run_id).draft:
            run.info.state, run.info.message = now.state, now.message
            return run
    return None


def discard_draft(run_id: str) -> None:
    with working_on(run_id), _connect() as connection:
        connection.execute("DELETE FROM drafts WHERE run = ?", (run_id,))


def finished_checks(run_id: str) -> list[FinishedCheck]:
    """Oldest first."""
    query = "SELECT info, number FROM earlier WHERE run = ?1 UNION ALL SELECT info, NULL FROM runs WHERE id = ?1"
    found = [(_info(text), number is None) for text, number in _select(f"{query} ORDER BY 2 NULLS LAST", run_id)]
    found = found or [(activity(run_id).info, True)]
    return [FinishedCheck(number, *entry) for number, entry in enumerate(found, 1) if entry[0].is_finished]


def bundle_of(run: Run) -> Bundle:
    """The run with its exchanges and its other finished checks."""
    run_id = run.info.id
    others = [load_run(run_id, check.number) for check in finished_checks(run_id) if check.info != run.info]
    return Bundle(run, exchanges(run_id), others)


def list_runs(recorded: bool | None = None) -> list[RunInfo]:
    """The user's runs, newest first, then the recorded examples; `recorded` picks one of the two."""
    own = [] if recorded else _select(f"{_ACTIVITY} ORDER BY created DESC, runs.rowid DESC")
    shipped = [] if recorded is False else list(examples.recorded_runs().values())
    return [_with_job(_stored_activity(row)).info for row in own] + shipped


def delete_run(run_id: str) -> None:
    if (info := activity(run_id).info).recorded:
        raise InputError("Recorded examples are part of medprobe and cannot be deleted.")
    with working_on(run_id), _connect() as connection:
        connection.execute("DELETE FROM runs WHERE id = ?", (run_id,))
        for table in ("results", "drafts", "earlier", "exchanges"):
            connection.execute(f"DELETE FROM {table} WHERE run = ?", (run_id,))
        if info.request.kind == "verify":  # the user's own text, which may be about a patient
            scrub(connection)
            erase_private_replies()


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
    if not (rows := _select(f"{_ACTIVITY} WHERE id = ?", run_id)):
        raise _no_such_run(run_id)
    return _with_job(_stored_activity(rows[0]))


def _stored_activity(row: sqlite3.Row) -> Activity:
    info, revision, draft, draft_revision = row
    return Activity(_info(info), revision, _info(draft) if draft else None, draft_revision or 0)


def _with_job(stored: Activity) -> Activity:
    """What is stored as running is so only while its job is alive."""
    if (stored.draft or stored.info).state != "running":
        return stored
    with job_of(stored.info.id).look() as job:
        if job:
            stored.info.state = "running"
            return replace(stored, stage=job.stage, done=job.done, total=job.total, stopping=job.stopping)
        # It may have ended since it was read.
        stored = next(map(_stored_activity, _select(f"{_ACTIVITY} WHERE id = ?", stored.info.id)), stored)
    if (work := stored.draft or stored.info).state == "running":
        work.state = "interrupted"
    return stored
