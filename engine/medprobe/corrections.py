"""Matches that the user has made or rejected. They outrank every other match, in all later checks.

A correction holds for one text within one scope: a kind of term, or a reference graph.
"""

import sqlite3
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass

from medprobe.claims import MAX_TERM_LENGTH, Candidate
from medprobe.errors import InputError
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.parsing.folding import fold, tidy

_FILE = "corrections.sqlite"
_MIGRATIONS = (
    """CREATE TABLE corrections (
        kind TEXT NOT NULL, folded TEXT NOT NULL, text TEXT NOT NULL, term_id TEXT, name TEXT,
        PRIMARY KEY (kind, folded))""",
)
# Older homes keep their mappings to reference graphs in a file of their own.
_MAPPINGS_FILE = "reference-mappings.sqlite"
_MAPPINGS_FORMAT = ("CREATE TABLE correction (reference, key, text, concept_id, concept_name)",)
_REFERENCE = "reference:"


@dataclass(frozen=True, slots=True)
class Correction:
    """What a text means according to the user; `term_id` and `name` are None for "nothing fits"."""

    # The scope.
    kind: str
    text: str
    term_id: str | None
    name: str | None


def reference_scope(reference: str) -> str:
    """The scope of the mappings to one reference graph."""
    return _REFERENCE + reference.casefold()


def remember(text: str, scope: str, meaning: Candidate | None) -> Correction:
    """Keep what `text` means, in place of any earlier correction."""
    text = tidy(text)
    if not fold(text) or len(text) > MAX_TERM_LENGTH:
        raise InputError(
            f"Give the text to correct as it appears in the results, in 1 to {MAX_TERM_LENGTH} characters."
        )
    correction = Correction(scope, text, meaning.id if meaning else None, meaning.name if meaning else None)
    with _open() as database:
        database.execute(
            "INSERT OR REPLACE INTO corrections (folded, kind, text, term_id, name) VALUES (?, ?, ?, ?, ?)",
            (fold(text), *astuple(correction)),
        )
    return correction


def forget(text: str, scope: str) -> bool:
    """Return the text to automatic matching, and say whether it had been corrected."""
    with _open() as database:
        deleted = database.execute("DELETE FROM corrections WHERE kind = ? AND folded = ?", (scope, fold(text)))
        return deleted.rowcount > 0


def corrections_in(scope: str) -> dict[str, Correction]:
    """One scope's corrections, by folded text."""
    return {fold(each.text): each for each in _read() if each.kind == scope}


def list_corrections() -> list[Correction]:
    """The corrections to vocabulary terms, by kind and text."""
    return [each for each in _read() if not each.kind.startswith(_REFERENCE)]


def _read() -> list[Correction]:
    if not any((home() / name).is_file() for name in (_FILE, _MAPPINGS_FILE)):
        return []
    with _open() as database:
        rows = database.execute("SELECT kind, text, term_id, name FROM corrections ORDER BY kind, folded")
        return [Correction(*row) for row in rows]


def _open() -> AbstractContextManager[sqlite3.Connection]:
    if (mappings := home() / _MAPPINGS_FILE).is_file():
        with connect(mappings, _MAPPINGS_FORMAT) as old, connect(home() / _FILE, _MIGRATIONS) as database:
            rows = old.execute(
                "SELECT ? || reference, key, text, concept_id, concept_name FROM correction", [_REFERENCE]
            )
            database.executemany("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?, ?)", rows)
        mappings.unlink(missing_ok=True)
    return connect(home() / _FILE, _MIGRATIONS)
