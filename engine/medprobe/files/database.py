"""Versioned SQLite files that several threads and processes write at once."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from medprobe.errors import StorageError

_BUSY_SECONDS = 60


class DamagedDatabaseError(StorageError):
    """The file is not a readable database. A cache catches this and starts anew."""


class NewerFormatError(StorageError):
    """The file was written by a later release."""


@contextmanager
def connect(path: Path, migrations: Sequence[str]) -> Iterator[sqlite3.Connection]:
    """Open `path` for one transaction, committed on success.

    `migrations[i]` holds the statements, separated by semicolons, that take the format from version i to i + 1.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as connection:
            _migrate(connection, path, migrations)
            with connection:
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
