"""The full-text index of a corpus: which rows hold a phrase, in any case or in the case given."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import tantivy

from medprobe.errors import StorageError
from medprobe.literature.corpus.preparing import Prepared, Preparer, unmeant_mark
from medprobe.literature.mentions import Form, in_both_numbers
from medprobe.literature.other_senses import tables_digest
from medprobe.progress import Progress

# Raise the number when `mentions.Text` reads a record otherwise: the index is then built anew.
_LAYOUT = 3
_HEAP_BYTES = 200_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("row", fast=True)
    builder.add_text_field("lower", tokenizer_name="whitespace")
    builder.add_text_field("cased", tokenizer_name="whitespace")
    # Phrases that the record holds, but never as a mention.
    builder.add_text_field("unmeant", tokenizer_name="whitespace", index_option="basic")
    return builder.build()


_SCHEMA = _schema()


def _path(folder: Path) -> Path:
    return folder / f"index-{_LAYOUT}-{tables_digest()}"


class Index:
    """A view of the index as it was when opened. Deleted and replaced rows stay in it; the store knows them."""

    def __init__(self, index: tantivy.Index) -> None:
        index.config_reader("manual")
        self._searcher = index.searcher()
        self._frequencies: dict[str, dict[str, int]] = {"lower": {}, "cased": {}}
        newest = self._searcher.search(tantivy.Query.all_query(), 1, count=False, order_by_field="row").hits
        self.last_row: int = newest[0][0] if newest else 0

    def rows(self, forms: Sequence[Form]) -> list[int]:
        """The rows that hold any of the forms, in no order."""
        queries = []
        most = 0
        phrases = {(words, form.cased, form.symbol) for form in forms for words in in_both_numbers(form)}
        for words, cased, symbol in phrases:
            field = "cased" if cased else "lower"
            # Most synonyms have a word that no record uses, and finding that out costs far less than a search.
            if rarest := self._rarest(field, words):
                most += rarest
                queries.append((tantivy.Occur.Should, self._query(field, words, symbol)))
        if not queries:
            return []
        query = tantivy.Query.boolean_query(queries) if len(queries) > 1 else queries[0][1]
        return [row for row, _ in self._searcher.search(query, most, count=False, order_by_field="row").hits]

    def _query(self, field: str, words: tuple[str, ...], symbol: bool) -> tantivy.Query:
        query = (
            tantivy.Query.phrase_query(_SCHEMA, field, list(words))
            if len(words) > 1
            else tantivy.Query.term_query(_SCHEMA, field, words[0], "basic")
        )
        marks = (unmeant_mark(field, words), unmeant_mark("symbol", words)) if symbol else (unmeant_mark(field, words),)
        unless = [
            (tantivy.Occur.MustNot, tantivy.Query.term_query(_SCHEMA, "unmeant", mark, "basic"))
            for mark in marks
            if self._searcher.doc_freq("unmeant", mark)
        ]
        return tantivy.Query.boolean_query([(tantivy.Occur.Must, query), *unless]) if unless else query

    def _rarest(self, field: str, words: Sequence[str]) -> int:
        rarest, known = self.last_row, self._frequencies[field]
        for word in words:
            if (frequency := known.get(word)) is None:
                frequency = known[word] = self._searcher.doc_freq(field, word)
            if not frequency:
                return 0
            rarest = min(rarest, frequency)
        return rarest


def open_index(folder: Path) -> Index | None:
    """None when the index is missing or cannot be read."""
    try:
        return Index(tantivy.Index.open(str(_path(folder))))
    except (ValueError, OSError):
        return None


def discard_index(folder: Path) -> None:
    for index in folder.glob("index-*"):
        shutil.rmtree(index, ignore_errors=True)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise StorageError(
            f"Cannot write the search index in {folder} ({error}); free some disk space or check the folder's rights."
        ) from error


class IndexWriter:
    """Appends rows. Nothing is visible before `commit`. The caller holds the corpus's lock."""

    def __init__(self, folder: Path, last_row: int) -> None:
        index = open_index(folder)
        if index is None or index.last_row > last_row:
            discard_index(folder)
            index = None
        self._folder, self._preparer = folder, Preparer()
        self._last_row = index.last_row if index else 0
        with _writing(folder):
            _path(folder).mkdir(exist_ok=True)
            self._writer = tantivy.Index(_SCHEMA, str(_path(folder))).writer(_HEAP_BYTES, 1)

    def add(self, row: int, title: str, abstract: str) -> None:
        if prepared := self._preparer.add((row, title, abstract)):
            self._write(prepared)
        self._last_row = row

    def _write(self, records: Iterable[Prepared]) -> None:
        with _writing(self._folder):
            for row, cased, unmeant in records:
                document = tantivy.Document()
                document.add_unsigned("row", row)
                document.add_text("lower", cased.lower())
                document.add_text("cased", cased)
                document.add_text("unmeant", unmeant)
                self._writer.add_document(document)

    def catch_up(self, database: sqlite3.Connection, last_row: int, progress: Progress) -> None:
        """Add what the store has and the index lacks, as after a crash between their two commits."""
        start = self._last_row
        for row, title, abstract in database.execute("SELECT * FROM text WHERE row > ? ORDER BY row", (start,)):
            if row % 500 == 0:
                progress("Indexing the corpus", row - start, last_row - start)
            self.add(row, title, abstract)
        if self._last_row < last_row:
            # The newest row was deleted since; an empty one tells readers that the index is complete.
            self.add(last_row, "", "")

    def commit(self) -> None:
        self._write(self._preparer.rest())
        with _writing(self._folder):
            self._writer.commit()

    def close(self) -> None:
        """Drop whatever was not committed, and release the index."""
        self._preparer.close()
        with suppress(ValueError):
            self._writer.wait_merging_threads()
