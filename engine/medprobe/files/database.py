"""Versioned SQLite files that several threads and processes write at once."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

from medprobe.errors import StorageError
from medprobe.files.folders import make_folder, private

_BUSY_SECONDS = 60
_idle: ContextVar[dict[Path, sqlite3.Connection] | None] = ContextVar("idle_connections", default=None)


class DamagedDatabaseError(StorageError):
    """The file is not a readable database. A cache catches this and starts anew."""


class NewerFormatError(StorageError):
    """The file was written by a later release."""


@contextmanager
def reusing_connections() -> Iterator[None]:
    """Within this block, this thread keeps `reusable` connections open. Opening one costs more than a small write."""
    idle: dict[Path, sqlite3.Connection] = {}
    token = _idle.set(idle)
    try:
        yield
    finally:
        _idle.reset(token)
        for connection in idle.values():
            connection.close()


@contextmanager
def _opened(path: Path, migrations: Sequence[str], reusable: bool) -> Iterator[sqlite3.Connection]:
    idle = _idle.get() if reusable else None
    connection = idle.pop(path, None) if idle else None
    with ExitStack() as stack:
        if connection is None:
            make_folder(path.parent)
            connection = stack.enter_context(closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)))
            _migrate(connection, private(path), migrations)
            if idle is not None:
                # Survives a killed process. A power cut can lose the last commits, but damages nothing.
                connection.execute("PRAGMA synchronous = NORMAL")
        else:
            stack.callback(connection.close)
        yield connection
        if idle is not None and path not in idle:
            idle[path] = connection
            stack.pop_all()


@contextmanager
def connect(path: Path, migrations: Sequence[str], *, reusable: bool = False) -> Iterator[sqlite3.Connection]:
    """Open `path` for one transaction, committed on success.

    `migrations[i]` holds the statements, separated by semicolons, that take the format from version i to i + 1.
    """
    try:
        with _opened(path, migrations, reusable) as connection, connection:
            yield connection
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.OperationalError as error:
        raise StorageError(_cannot_use(path, str(error))) from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # the second comes from a damaged schema
        raise DamagedDatabaseError(f"{path} is damaged ({error}); restore it from a backup or move it away.") from error
    except OSError as error:
        if path.parent.is_dir():
            raise
        raise StorageError(_cannot_use(path, error.strerror or str(error))) from error


def scrub(connection: sqlite3.Connection) -> None:
    """Commit, and rewrite the file. Deleted rows otherwise stay readable in its free pages and its log."""
    connection.commit()
    connection.execute("VACUUM")
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _cannot_use(path: Path, cause: str) -> str:
    return (
        f"Cannot use {path} ({cause}); free some disk space, or set MEDPROBE_HOME and MEDPROBE_CACHE "
        "to folders that you can write."
    )


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> None:
    version = _version(connection)
    if version > len(migrations):
        raise NewerFormatError(
            f"{path} was written by a newer medprobe (format {version}, this one reads {len(migrations)}) "
            "and was left untouched; upgrade medprobe to open it."
        )
    if version == len(migrations):
        return
    _use_write_ahead_log(connection)
    connection.execute("BEGIN IMMEDIATE")
    # Another process may have migrated while this one waited for the lock.
    for step in migrations[_version(connection) :]:
        for statement in step.split(";"):
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {len(migrations)}")
    connection.commit()


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # Changing the journal mode ignores the busy timeout, so two first starts can collide here.
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
