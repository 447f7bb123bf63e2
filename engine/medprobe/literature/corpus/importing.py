"""Changing a corpus: one writer at a time, and all of a change or none of it."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import filelock

from medprobe.claims import Skipped
from medprobe.errors import InputError, StorageError
from medprobe.files.folders import make_folder
from medprobe.literature.corpus import store
from medprobe.literature.corpus.index import IndexWriter
from medprobe.literature.corpus.store import CorpusInfo
from medprobe.literature.records import Deletion, Entry
from medprobe.progress import Progress

_SKIPPED_LISTED = 200


@dataclass(slots=True)
class FileReport:
    """What one file did to a corpus."""

    file: str
    format: str = ""
    already_added: bool = False
    read: int = 0
    added: int = 0
    revised: int = 0
    unchanged: int = 0
    deleted: int = 0
    deletions_listed: int = 0
    without_abstract: int = 0
    without_year: int = 0
    # The first few, and the number of all of them by reason.
    skipped: list[Skipped] = field(default_factory=list)
    skipped_by_reason: dict[str, int] = field(default_factory=dict)


@contextmanager
def locked(folder: Path, progress: Progress) -> Iterator[None]:
    """Wait for other writers of the corpus, saying so. The system frees the lock of a process that is killed."""
    lock = filelock.FileLock(folder.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            make_folder(folder.parent)
            lock.acquire(timeout=0.5)
        except filelock.Timeout:
            progress("Waiting for another import into this corpus", 0, None)
        except OSError as error:
            raise StorageError(
                f"Cannot write in {folder.parent} ({error.strerror}); set MEDPROBE_HOME to a folder that you can write."
            ) from error
    try:
        yield
    finally:
        lock.release()


class Change:
    """An open transaction on a corpus. `info` is final once it has been committed."""

    def __init__(self, database: sqlite3.Connection, index: IndexWriter, info: CorpusInfo) -> None:
        self._database = database
        self._index = index
        self.info = info

    def is_new_file(self, sha256: str, name: str) -> bool:
        """Note a file as added. Reading an old one again would bring back records that were deleted since."""
        return self._database.execute("INSERT OR IGNORE INTO file VALUES (?, ?)", (sha256, name)).rowcount == 1

    def apply(self, entries: Iterable[Entry], report: FileReport) -> None:
        outcomes: Counter[str] = Counter()
        row = self.info.last_row
        for entry in entries:
            if isinstance(entry, Skipped):
                report.skipped_by_reason[entry.reason] = report.skipped_by_reason.get(entry.reason, 0) + 1
                if len(report.skipped) < _SKIPPED_LISTED:
                    report.skipped.append(entry)
            elif isinstance(entry, Deletion):
                report.deletions_listed += 1
                report.deleted += store.delete(self._database, entry.pmid)
            else:
                # A model may invent a PMID, which would link its text to somebody's real paper.
                record = entry._replace(pmid=None, doi="", retracted=False) if self.info.simulated_by else entry
                outcome, kept = store.put(self._database, row + 1, record)
                outcomes[outcome] += 1
                report.without_abstract += not record.abstract
                report.without_year += not record.year
                if outcome != "unchanged":
                    row += 1
                    self._index.add(row, kept.title, kept.abstract)
        report.read += outcomes.total()
        report.added += outcomes["added"]
        report.revised += outcomes["revised"]
        report.unchanged += outcomes["unchanged"]
        self.info = replace(self.info, last_row=row)


def check_same_origin(info: CorpusInfo, simulated_by: str | None) -> None:
    """Real records and each model's inventions stay in corpora of their own."""
    if info.simulated_by != simulated_by:
        holds = f"abstracts simulated by {info.simulated_by}" if info.simulated_by else "real records"
        raise InputError(
            f"The corpus {info.name!r} holds {holds}, which must not be mixed with these; use another name."
        )


@contextmanager
def changing(
    name: str,
    progress: Progress,
    *,
    description: str | None = None,
    simulated_by: str | None = None,
    folder: Path | None = None,
) -> Iterator[Change]:
    """Create or extend a corpus. The store commits first, so an index that lags behind is mended on opening."""
    folder = folder or store.folder_of(name)
    with locked(folder, progress):
        known = store.info_at(folder)
        info = known or CorpusInfo(name, simulated_by=simulated_by)
        check_same_origin(info, simulated_by)
        try:
            with store.open_store(folder) as database, closing(IndexWriter(folder, info.last_row)) as index:
                index.catch_up(database, info.last_row, progress)
                change = Change(
                    database, index, info if description is None else replace(info, description=description)
                )
                yield change
                progress("Saving the corpus", 0, None)
                known = change.info = store.write_info(database, change.info)
                database.commit()
                index.commit()
        finally:
            if known is None:
                shutil.rmtree(folder, ignore_errors=True)


def mend_index(folder: Path, progress: Progress) -> None:
    """Bring a missing, damaged or lagging index level with the store. The caller holds the lock."""
    with store.open_store(folder) as database:
        info = store.read_info(database)
        last_row = info.last_row if info else 0
        with closing(IndexWriter(folder, last_row)) as index:
            index.catch_up(database, last_row, progress)
            index.commit()
