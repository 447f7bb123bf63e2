"""The one cache: values by key in a SQLite file that mends itself. Damage costs its entries and never alters one."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from medprobe.errors import StorageError
from medprobe.files.database import DamagedDatabaseError, NewerFormatError, connect, scrub
from medprobe.files.folders import cache
from medprobe.files.locks import locked

T = TypeVar("T")

_MIGRATIONS = ["CREATE TABLE replies (key BLOB PRIMARY KEY, reply BLOB NOT NULL, digest BLOB NOT NULL)"]


@dataclass(frozen=True, slots=True)
class Cache:
    """The file `name`.sqlite in the cache folder. A key is anything that JSON can write, and holds all that decides
    the value, such as a model's name and revision. Any thread or process may use it."""

    name: str

    def get(self, keys: Sequence[object]) -> list[bytes | None]:
        """The value kept for each key, or None."""
        hashes = [_hash(key) for key in keys]
        query = "SELECT CAST(reply AS BLOB), CAST(digest AS BLOB) FROM replies WHERE key = ?"
        rows = self._mending(lambda connection: [connection.execute(query, (key,)).fetchone() for key in hashes])
        # SQLite does not notice damage inside a value, and a changed byte could change an answer.
        return [
            row[0] if row and row[0] is not None and row[1] == _digest(key, row[0]) else None
            for key, row in zip(hashes, rows, strict=True)
        ]

    def put(self, entries: Iterable[tuple[object, bytes]]) -> None:
        """Keep (key, value) pairs, in one transaction."""
        rows = [(hashed := _hash(key), value, _digest(hashed, value)) for key, value in entries]
        self._mending(
            lambda connection: connection.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", rows)
        )

    def erase(self, holding: bytes = b"") -> None:
        """Remove every value that holds these bytes, by default all, leaving no trace in the file."""

        def delete(connection: sqlite3.Connection) -> None:
            if connection.execute("DELETE FROM replies WHERE instr(reply, ?)", (holding,)).rowcount:
                scrub(connection)

        if self._path.exists():
            self._mending(delete)

    @property
    def _path(self) -> Path:
        return cache() / f"{self.name}.sqlite"

    def _mending(self, work: Callable[[sqlite3.Connection], T]) -> T:
        path = self._path
        with _passing_over_damage():
            return _transact(path, work)
        with locked(Path(f"{path}.lock")):
            # Another thread or process may have rebuilt it meanwhile.
            with _passing_over_damage():
                return _transact(path, work)
            for suffix in ("-wal", "-shm", ""):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            return _transact(path, work)


def _hash(key: object) -> bytes:
    return hashlib.sha256(json.dumps(key, sort_keys=True).encode("ascii")).digest()


def _digest(key: bytes, value: bytes) -> bytes:
    return hashlib.sha256(key + value).digest()[:8]


@contextmanager
def _passing_over_damage() -> Iterator[None]:
    try:
        yield
    except (DamagedDatabaseError, NewerFormatError, UnicodeDecodeError):
        pass
    except StorageError as error:
        # The statements are fixed, so an SQL error means a changed schema; a changed header can read as read-only.
        if getattr(error.__cause__, "sqlite_errorcode", None) not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY):
            raise


def _transact(path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
    with connect(path, _MIGRATIONS, reusable=True) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        return work(connection)
