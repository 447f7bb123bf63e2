"""The records of a corpus, in one SQLite file. The index beside it can always be rebuilt from here."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from medprobe.files.database import connect
from medprobe.files.folders import file_name_for, home
from medprobe.literature.records import Record, same_paper

# A revised record gets a new row, and rows are never reused, so the index only ever has to append.
_MIGRATIONS = (
    """
    CREATE TABLE corpus (one INTEGER PRIMARY KEY CHECK (one = 1), info TEXT NOT NULL);
    CREATE TABLE record (
        row INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, pmid INTEGER, year INTEGER, doi TEXT NOT NULL,
        label TEXT NOT NULL, retracted INTEGER NOT NULL, edition TEXT NOT NULL, has_abstract INTEGER NOT NULL,
        digest INTEGER NOT NULL
    );
    CREATE INDEX record_by_doi ON record (doi) WHERE doi != '';
    CREATE TABLE text (row INTEGER PRIMARY KEY, title TEXT NOT NULL, abstract TEXT NOT NULL);
    CREATE TABLE file (sha256 TEXT PRIMARY KEY, name TEXT NOT NULL)
    """,
)
_RECORDS = "SELECT row, title, abstract, pmid, year, doi, label, retracted, edition FROM record JOIN text USING (row)"
_ROWS_A_QUERY = 500
# A meeting can have thousands of abstracts under one DOI. Past these, only an equal title is found.
_COMPARED_UNDER_A_DOI = 50

Outcome = Literal["added", "revised", "unchanged"]


@dataclass(frozen=True, slots=True)
class CorpusInfo:
    name: str
    description: str = ""
    # The model that wrote it. Such a corpus is never evidence.
    simulated_by: str | None = None
    # Retracted records are among `records`.
    records: int = 0
    retracted: int = 0
    without_abstract: int = 0
    first_year: int | None = None
    last_year: int | None = None
    # Equal for corpora that hold the same records.
    fingerprint: str = ""
    last_row: int = 0


def corpora_folder() -> Path:
    return home() / "corpora"


def folder_of(name: str) -> Path:
    """Names that differ only in case are one corpus."""
    return corpora_folder() / file_name_for(name.casefold())


def open_store(folder: Path) -> AbstractContextManager[sqlite3.Connection]:
    return connect(folder / "records.sqlite", _MIGRATIONS)


def read_info(database: sqlite3.Connection) -> CorpusInfo | None:
    """None until a first import has been committed."""
    row = database.execute("SELECT info FROM corpus").fetchone()
    return CorpusInfo(**json.loads(row[0])) if row else None


def info_at(folder: Path) -> CorpusInfo | None:
    if not (folder / "records.sqlite").is_file():
        return None
    with open_store(folder) as database:
        return read_info(database)


def write_info(database: sqlite3.Connection, info: CorpusInfo) -> CorpusInfo:
    """Save `info` with its figures brought up to date."""
    records, retracted, with_abstract, first, last, digest = database.execute(
        "SELECT count(*), sum(retracted), sum(has_abstract), min(year), max(year), sum(digest >> 24) FROM record"
    ).fetchone()
    info = replace(
        info,
        records=records,
        retracted=retracted or 0,
        without_abstract=records - (with_abstract or 0),
        first_year=first,
        last_year=last,
        fingerprint=f"{(digest or 0) % 16**8:08x}",
    )
    database.execute("INSERT OR REPLACE INTO corpus VALUES (1, ?)", (json.dumps(asdict(info)),))
    return info


def _hash(*parts: object) -> bytes:
    return hashlib.sha256("\x00".join(map(str, parts)).encode("utf-8")).digest()


def _as_record(fields: Sequence[Any]) -> Record:
    _, title, abstract, pmid, year, doi, label, retracted, edition = fields
    return Record(title, abstract, pmid, year, doi, label, bool(retracted), edition)


def records_at(database: sqlite3.Connection, rows: Sequence[int]) -> Iterator[tuple[int, Record]]:
    for start in range(0, len(rows), _ROWS_A_QUERY):
        some = rows[start : start + _ROWS_A_QUERY]
        for fields in database.execute(f"{_RECORDS} WHERE row IN ({','.join('?' * len(some))})", some):
            yield fields[0], _as_record(fields)


def _merged(old: Record, new: Record) -> Record:
    """The later edition, keeping whatever only the other has: a list of titles must not wipe out abstracts."""
    if (new.edition and new.edition < old.edition) or (old.pmid and not new.pmid):
        old, new = new, old
    return Record(
        new.title or old.title,
        new.abstract or old.abstract,
        new.pmid or old.pmid,
        new.year or old.year,
        new.doi or old.doi,
        new.label or old.label,
        new.retracted or old.retracted,
        new.edition or old.edition,
    )


def _key(record: Record) -> str:
    if record.pmid:
        return str(record.pmid)
    return record.doi or "#" + _hash(record.own_id, record.title, record.abstract, record.year).hex()[:32]


def _remove(database: sqlite3.Connection, row: int) -> None:
    database.execute("DELETE FROM record WHERE row = ?", (row,))
    database.execute("DELETE FROM text WHERE row = ?", (row,))


def _place(database: sqlite3.Connection, record: Record) -> tuple[str, int | None]:
    """The key for a record, and the row in which that paper stands already."""
    key = _key(record)
    if record.pmid or not record.doi:
        known = database.execute("SELECT row FROM record WHERE key = ?", (key,)).fetchone()
        if known or not record.doi:
            return key, known and known[0]
    sharing = database.execute(
        "SELECT row, key FROM record WHERE doi = ? AND doi != '' AND (pmid IS NULL OR ?) LIMIT ?",
        (record.doi, not record.pmid, _COMPARED_UNDER_A_DOI),
    ).fetchall()
    keys = dict(sharing)
    for row, old in list(records_at(database, list(keys))):
        if same_paper(old, record):
            return key if record.pmid else keys[row], row
    if sharing and not record.pmid:
        key += "#" + _hash(record.title or record.abstract).hex()[:16]
    known = database.execute("SELECT row FROM record WHERE key = ?", (key,)).fetchone()
    return key, known and known[0]


def put(database: sqlite3.Connection, row: int, record: Record) -> tuple[Outcome, Record]:
    """Keep `record` in the unused `row`, unless that paper is there already."""
    key, known = _place(database, record)
    if known:
        [(_, old)] = records_at(database, [known])
        record = _merged(old, record)
        if record == old:
            return "unchanged", record
        _remove(database, known)
    title, abstract, pmid, year, doi, label, retracted, edition, _ = record
    digest = int.from_bytes(_hash(key, title, abstract, year, retracted)[:7])
    database.execute(
        "INSERT INTO record VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (row, key, pmid, year, doi, label, retracted, edition, bool(abstract), digest),
    )
    database.execute("INSERT INTO text VALUES (?, ?, ?)", (row, title, abstract))
    return ("revised" if known else "added"), record


def delete(database: sqlite3.Connection, pmid: int) -> bool:
    """Whether the PMID was there."""
    known = database.execute("SELECT row FROM record WHERE key = ?", (str(pmid),)).fetchone()
    if known:
        _remove(database, known[0])
    return known is not None
