"""Whole replies, kept so that no question is paid for twice. Deleting the file loses nothing but time."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from medprobe.errors import StorageError
from medprobe.files.database import DamagedDatabaseError, NewerFormatError, connect
from medprobe.files.folders import cache
from medprobe.models.base import Model, Prompt, Reply

T = TypeVar("T")

_MIGRATIONS = ["CREATE TABLE replies (key BLOB PRIMARY KEY, reply BLOB NOT NULL, digest BLOB NOT NULL)"]


def cached_replies(model: Model, prompts: Sequence[Prompt], repeat: int) -> list[Reply | None]:
    """The remembered reply to each prompt, or None."""
    keys = [_key(model, prompt, repeat) for prompt in prompts]
    query = "SELECT CAST(reply AS BLOB), CAST(digest AS BLOB) FROM replies WHERE key = ?"
    rows = _using_cache(lambda connection: [connection.execute(query, (key,)).fetchone() for key in keys])
    return [_decode(key, *row) if row else None for key, row in zip(keys, rows, strict=True)]


def remember(model: Model, prompt: Prompt, repeat: int, reply: Reply) -> None:
    """Keep a reply. A cut-off, refused or failed one is not an answer and is left out."""
    if reply.finish != "stop":
        return
    key, body = _key(model, prompt, repeat), json.dumps(asdict(reply)).encode("ascii")
    row = (key, body, _digest(key, body))
    _using_cache(lambda connection: connection.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", row))


def _key(model: Model, prompt: Prompt, repeat: int) -> bytes:
    identity = json.dumps([model.endpoint, model.name, asdict(prompt), repeat], sort_keys=True)
    return hashlib.sha256(identity.encode("ascii")).digest()


def _digest(key: bytes, body: bytes) -> bytes:
    return hashlib.sha256(key + body).digest()[:8]


def _decode(key: bytes, body: bytes | None, digest: bytes | None) -> Reply | None:
    # SQLite does not notice damage inside a value, and a changed byte could change an answer.
    if body is None or digest != _digest(key, body):
        return None
    try:
        return Reply(**{**json.loads(body), "cached": True})
    except TypeError:
        return None


def _using_cache(work: Callable[[sqlite3.Connection], T]) -> T:
    path = cache() / "replies-1.sqlite"
    with _passing_over_damage():
        return _transact(path, work)
    with FileLock(f"{path}.lock"):
        # Another thread or process may have rebuilt it meanwhile.
        with _passing_over_damage():
            return _transact(path, work)
        for suffix in ("-wal", "-shm", ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        return _transact(path, work)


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
