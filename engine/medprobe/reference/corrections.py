"""The user's own mappings of a text to a concept, which outrank every other and apply to all later checks."""

from pathlib import Path

from medprobe.claims import MAX_TERM_LENGTH, Candidate
from medprobe.errors import InputError
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.parsing.folding import fold, tidy

_MIGRATIONS = (
    "CREATE TABLE correction (reference TEXT, key TEXT, text TEXT NOT NULL, concept_id TEXT, concept_name TEXT,"
    " PRIMARY KEY (reference, key))",
)


def _path() -> Path:
    return home() / "reference-mappings.sqlite"


def corrections(reference: str) -> dict[str, Candidate | None]:
    """Concepts by folded text. None says that no concept of this reference fits."""
    if not _path().is_file():
        return {}
    with connect(_path(), _MIGRATIONS) as database:
        query = "SELECT key, concept_id, concept_name FROM correction WHERE reference = ?"
        rows = database.execute(query, (reference.casefold(),)).fetchall()
    return {key: None if name is None else Candidate(identifier, name) for key, identifier, name in rows}


def correct_mapping(reference: str, text: str, concept: Candidate | None) -> None:
    """Map `text` to a concept, or to nothing."""
    if not fold(text) or len(text) > MAX_TERM_LENGTH:
        raise InputError(
            f"The term to map needs a letter or digit and at most {MAX_TERM_LENGTH} characters; retype it."
        )
    row = (reference.casefold(), fold(text), tidy(text), concept and concept.id, concept and concept.name)
    with connect(_path(), _MIGRATIONS) as database:
        database.execute("INSERT OR REPLACE INTO correction VALUES (?, ?, ?, ?, ?)", row)


def forget_correction(reference: str, text: str) -> None:
    """Let `text` be mapped automatically again."""
    with connect(_path(), _MIGRATIONS) as database:
        database.execute("DELETE FROM correction WHERE reference = ? AND key = ?", (reference.casefold(), fold(text)))
