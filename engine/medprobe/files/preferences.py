"""The user's remembered choices."""

import json
from pathlib import Path
from typing import Any

from medprobe.files.database import connect
from medprobe.files.folders import home

_MIGRATIONS = ("CREATE TABLE preference (key TEXT PRIMARY KEY, value TEXT NOT NULL)",)


def _path() -> Path:
    return home() / "preferences.sqlite"


def preference(key: str) -> Any | None:
    """What was last set for `key`, or None. Reading never creates the home."""
    if not _path().is_file():
        return None
    with connect(_path(), _MIGRATIONS) as database:
        row = database.execute("SELECT value FROM preference WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else None


def set_preference(key: str, value: Any) -> None:
    """Remember any JSON value; None forgets the choice."""
    with connect(_path(), _MIGRATIONS) as database:
        database.execute("INSERT OR REPLACE INTO preference VALUES (?, ?)", (key, json.dumps(value)))
