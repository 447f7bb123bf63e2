"""Matches that the user has made or rejected. They are remembered for the same text and kind of term."""

from dataclasses import dataclass
from pathlib import Path

from medprobe.claims import MAX_TERM_LENGTH, Kind
from medprobe.errors import InputError
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.parsing.folding import fold, tidy
from medprobe.vocabulary.grounding.ids import parse_id
from medprobe.vocabulary.library import current_library
from medprobe.vocabulary.sources import LABELS, source_of

_MIGRATIONS = (
    """CREATE TABLE corrections (
        kind TEXT NOT NULL, folded TEXT NOT NULL, text TEXT NOT NULL, term_id TEXT, name TEXT,
        PRIMARY KEY (kind, folded))""",
)


@dataclass(frozen=True, slots=True)
class Correction:
    """What a text means according to the user; `term_id` is None for "no term fits"."""

    kind: Kind
    text: str
    term_id: str | None
    name: str | None


def correct(text: str, kind: Kind, term_id: str | None) -> Correction:
    """Remember that `text` means `term_id`, which must be a live term of an installed vocabulary."""
    text = tidy(text)
    if not fold(text) or len(text) > MAX_TERM_LENGTH:
        raise InputError(
            f"Give the text to correct as it appears in the results, in 1 to {MAX_TERM_LENGTH} characters."
        )
    correction = Correction(kind, text, None, None) if term_id is None else Correction(kind, text, *_live_term(term_id))
    with connect(_path(), _MIGRATIONS) as database:
        database.execute(
            "INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?, ?)",
            (kind, fold(text), text, correction.term_id, correction.name),
        )
    return correction


def forget(text: str, kind: Kind) -> bool:
    """Return the text to automatic matching, and say whether it had been corrected."""
    with connect(_path(), _MIGRATIONS) as database:
        return (
            database.execute("DELETE FROM corrections WHERE kind = ? AND folded = ?", (kind, fold(text))).rowcount > 0
        )


def list_corrections() -> list[Correction]:
    """All of them, by kind and text."""
    if not _path().is_file():
        return []
    with connect(_path(), _MIGRATIONS) as database:
        rows = database.execute("SELECT kind, text, term_id, name FROM corrections ORDER BY kind, folded")
        return [Correction(*row) for row in rows]


def _live_term(typed: str) -> tuple[str, str]:
    term_id = parse_id(typed)
    source = source_of(term_id) if term_id else None
    if term_id is None or source is None:
        raise InputError(f"{tidy(typed)[:60]!r} is not an id of a known vocabulary; write it like DOID:2841.")
    library = current_library()
    entry = library.index(source.name).get(term_id)
    if entry is None or entry.obsolete:
        raise InputError(f"{term_id} is not a current term of {LABELS[source.name]}; check the id, or search by name.")
    return entry.id, entry.name


def _path() -> Path:
    return home() / "corrections.sqlite"
