"""Counting in a local corpus. Each term is searched once, and a claim is the intersection of two lists of rows."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from medprobe.claims import LiteratureResult
from medprobe.errors import InputError
from medprobe.literature.corpus import store
from medprobe.literature.corpus.importing import locked, mend_index
from medprobe.literature.corpus.index import Index, discard_index, open_index
from medprobe.literature.corpus.store import CorpusInfo
from medprobe.literature.mentions import Form, Text, Wording, can_overlap, in_both_numbers
from medprobe.literature.periods import LAST_YEAR, Period, label_of, outside_labels
from medprobe.literature.records import Record
from medprobe.literature.sources import corpus_info
from medprobe.literature.strength import status_of
from medprobe.progress import Progress, silent

PMIDS_KEPT = 3

Rows = NDArray[np.int32]
_GONE, _STANDING, _RETRACTED = 0, 1, 2
_NO_ROWS: Rows = np.empty(0, np.int32)
_TEXTS_HELD = 20_000


@dataclass(frozen=True, slots=True)
class _Columns:
    """What counting needs to know of every row. Zero stands for no year and no PMID."""

    state: NDArray[np.int8]
    year: NDArray[np.int16]
    pmid: NDArray[np.int64]


@dataclass(frozen=True)
class Found:
    """The records that mention a term, in ascending order."""

    wording: Wording
    rows: Rows
    retracted: Rows

    @cached_property
    def words(self) -> frozenset[str]:
        """Two terms can overlap in a text only if they share one of these."""
        return _words_in(self.wording.forms)


def _columns(database: sqlite3.Connection, info: CorpusInfo) -> _Columns:
    size = info.last_row + 1
    columns = _Columns(np.zeros(size, np.int8), np.zeros(size, np.int16), np.zeros(size, np.int64))
    cursor = database.execute("SELECT row, 1 + retracted, ifnull(year, 0), ifnull(pmid, 0) FROM record")
    table = np.fromiter(chain.from_iterable(cursor), np.int64).reshape(-1, 4)
    columns.state[table[:, 0]], columns.year[table[:, 0]], columns.pmid[table[:, 0]] = table[:, 1:].T
    return columns


def _words_in(forms: Sequence[Form]) -> frozenset[str]:
    phrases = chain.from_iterable(map(in_both_numbers, forms))
    return frozenset(" ".join(chain.from_iterable(phrases)).lower().split())


def _shared(ones: Rows, others: Rows) -> Rows:
    if len(ones) > len(others):
        ones, others = others, ones
    if not len(ones):
        return _NO_ROWS
    return ones[others.take(others.searchsorted(ones), mode="clip") == ones]  # type: ignore[no-any-return]


class Corpus:
    """A corpus as it was when opened, with its records sorted into periods."""

    is_slow = False

    def __init__(
        self,
        folder: Path,
        info: CorpusInfo,
        database: sqlite3.Connection,
        index: Index,
        periods: Sequence[Period],
        progress: Progress,
    ) -> None:
        self.info = info
        self.size = info.records - info.retracted
        self._folder = folder
        self._database = database
        self._index = index
        self._progress = progress
        self._columns = _columns(database, info)
        self._found: dict[int, Found] = {}
        self._texts: dict[int, Text] = {}
        self._periods = [period.label for period in periods]
        self._labels = self._periods + outside_labels(periods)
        slots = [self._labels.index(label_of(year, periods)) for year in range(LAST_YEAR + 1)]
        self._slot = np.array(slots, np.int8)[self._columns.year]

    def records_by_label(self) -> dict[str, int]:
        """The number of records that are not retracted, in each period and outside them."""
        counts = np.bincount(self._slot[self._columns.state == _STANDING], minlength=len(self._labels))
        return dict(zip(self._labels, counts.tolist(), strict=True))

    def by_year(self, rows: Rows | None = None) -> dict[int, int]:
        """How many of `rows`, or of all records, each year has."""
        years = self._columns.year[self._columns.state == _STANDING if rows is None else rows]
        return {year: count for year, count in enumerate(np.bincount(years).tolist()) if year and count}

    def records(self, rows: Rows, limit: int) -> list[Record]:
        """The newest `limit` of these records."""
        newest = rows[np.argsort(self._columns.year[rows], kind="stable")[::-1][:limit]]
        return [record for _, record in store.records_at(self._database, newest.tolist())]

    def _rows(self, forms: Sequence[Form]) -> Rows:
        try:
            rows = np.array(self._index.rows(forms), np.int32)
        except ValueError:
            # Damage inside an index file shows only when that part is read.
            self._index = _mended(self._folder, self._progress, anew=True)
            rows = np.array(self._index.rows(forms), np.int32)
        rows.sort()
        # An index that was mended after this view was taken may know later rows.
        return rows if self._index.last_row == self.info.last_row else rows[rows <= self.info.last_row]

    def find(self, wording: Wording) -> Found:
        # By identity, as hashing all of a term's forms for every pair would cost more than counting it.
        if (found := self._found.get(id(wording))) is None:
            rows = self._rows(wording.forms)
            state = self._columns.state[rows]
            found = self._found[id(wording)] = Found(wording, rows[state == _STANDING], rows[state == _RETRACTED])
        return found

    def together(self, first: Found, second: Found, *, retracted: bool = False) -> Rows:
        """The records in which separate stretches of text mention the two terms."""
        rows = _shared(first.retracted, second.retracted) if retracted else _shared(first.rows, second.rows)
        if not len(rows) or first.words.isdisjoint(second.words):
            return rows
        ones, others = (
            [form for form in term.wording.forms if not rival.words.isdisjoint(_words_in([form]))]
            for term, rival in ((first, second), (second, first))
        )
        if not any(can_overlap(one, other) for one in ones for other in others):
            return rows
        kept = [row for row, text in self._read(rows.tolist()) if text.together(first.wording, second.wording)]
        return np.array(sorted(kept), np.int32)

    def _read(self, rows: list[int]) -> Iterator[tuple[int, Text]]:
        missing = [row for row in rows if row not in self._texts]
        yield from ((row, self._texts[row]) for row in rows if row in self._texts)
        for done, (row, record) in enumerate(store.records_at(self._database, missing), 1):
            if done % 5000 == 0:
                self._progress("Reading records in which one term may lie within the other", done, len(missing))
            text = Text.of_record(record.title, record.abstract)
            if len(self._texts) < _TEXTS_HELD:
                self._texts[row] = text
            yield row, text

    def _latest_pmids(self, rows: Rows, slots: bytes, slot: int) -> list[str]:
        pmids, place = [], len(slots)
        for _ in range(PMIDS_KEPT):
            if (place := slots.rfind(slot, 0, place)) < 0:
                break
            if pmid := self._columns.pmid.item(rows.item(place)):
                pmids.append(str(pmid))
        return pmids

    def count(self, subject: Wording, object_: Wording, *, brief: bool = False) -> LiteratureResult:
        """The result of one claim. `brief` leaves out what a shuffled pair does not need."""
        first, second = self.find(subject), self.find(object_)
        rows = self.together(first, second)
        periods: dict[str, int | None] = dict.fromkeys(self._periods, 0)
        outside: dict[str, int] = {}
        pmids: dict[str, list[str]] = {}
        if len(rows):
            # As bytes, since their methods beat numpy's on the few rows that most claims have.
            slots = self._slot[rows].tobytes()
            for slot in sorted(set(slots)):
                label, count = self._labels[slot], slots.count(slot)
                if label in periods:
                    periods[label] = count
                else:
                    outside[label] = count
                if not brief and (latest := self._latest_pmids(rows, slots, slot)):
                    pmids[label] = latest
        return LiteratureResult(
            status=status_of(len(rows), len(first.rows), len(second.rows), self.size),
            count=len(rows),
            expected=len(first.rows) * len(second.rows) / self.size if self.size else None,
            periods=periods,
            outside=outside,
            pmids=pmids,
            subject_count=len(first.rows),
            object_count=len(second.rows),
            retracted=None if brief else len(self.together(first, second, retracted=True)),
        )


def _mended(folder: Path, progress: Progress, *, anew: bool = False) -> Index:
    with locked(folder, progress):
        if anew:
            discard_index(folder)
        mend_index(folder, progress)
        index = open_index(folder)
    assert index is not None
    return index


@contextmanager
def open_folder(folder: Path, periods: Sequence[Period], progress: Progress) -> Iterator[Corpus]:
    with store.open_store(folder) as database:
        database.execute("BEGIN")
        if (info := store.read_info(database)) is None:
            raise InputError("The corpus was deleted a moment ago; choose another.")
        index = open_index(folder)
        if index is None or index.last_row != info.last_row:
            index = _mended(folder, progress)
        yield Corpus(folder, info, database, index, periods, progress)


def open_corpus(name: str, periods: Sequence[Period], progress: Progress = silent) -> AbstractContextManager[Corpus]:
    """Open a corpus for counting. An import that runs meanwhile neither blocks it nor changes what it sees."""
    return open_folder(store.folder_of(corpus_info(name).name), periods, progress)
