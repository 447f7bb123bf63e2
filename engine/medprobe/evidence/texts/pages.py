"""An installed source of prose: its pages, kept as sentences with a full-text index."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from medprobe.evidence.texts.topics import Quote, page_quote
from medprobe.files.database import connect
from medprobe.literature.mentions import MARKS, Text, Wording, words_of
from medprobe.progress import Progress

_MIGRATIONS = (
    "CREATE TABLE edition (digest TEXT NOT NULL);"
    "CREATE TABLE page (id INTEGER PRIMARY KEY, title TEXT NOT NULL, url TEXT);"
    "CREATE VIRTUAL TABLE sentence USING fts5(text, page UNINDEXED, tokenize = 'porter unicode61')",
)


class Page(NamedTuple):
    title: str
    url: str | None
    # Each stands alone, as `topics.standing_alone` gives them.
    sentences: list[str]


def write_pages(path: Path, label: str, digest: str, pages: Sequence[Page], progress: Progress) -> None:
    """Replace what is there. A failure changes nothing."""
    with connect(path, _MIGRATIONS) as database:
        for table in ("edition", "page", "sentence"):
            database.execute(f"DELETE FROM {table}")
        database.execute("INSERT INTO edition VALUES (?)", (digest,))
        for number, page in enumerate(pages):
            progress(f"Indexing {label}", number, len(pages))
            database.execute("INSERT INTO page VALUES (?, ?, ?)", (number, page.title, page.url))
            database.executemany("INSERT INTO sentence VALUES (?, ?)", ((text, number) for text in page.sentences))


class Pages:
    """The installed pages, open for searching."""

    def __init__(self, database: sqlite3.Connection, label: str, digest: str) -> None:
        self._label = label
        self.count: int = database.execute("SELECT count(*) FROM page").fetchone()[0]
        self.version = f"{self.count:,} pages, {digest}"
        self._database = database
        self._rows: dict[Wording, frozenset[int]] = {}

    def _mentioning(self, wording: Wording) -> frozenset[int]:
        if wording not in self._rows:
            query = " OR ".join(filter(None, (_phrase(form.words) for form in wording.forms)))
            found = self._database.execute("SELECT rowid FROM sentence(?)", (query,)) if query else ()
            self._rows[wording] = frozenset(row for (row,) in found)
        return self._rows[wording]

    def sentences(self, first: Wording, second: Wording, limit: int) -> list[Quote]:
        """Up to `limit` sentences with words like those of both terms; the caller tells which truly mention them.

        Those from a page about either term come first, and then the shorter.
        """
        query = "SELECT text, title, url FROM sentence JOIN page ON page.id = sentence.page WHERE sentence.rowid = ?"
        rows = self._mentioning(first) & self._mentioning(second)
        found = [self._database.execute(query, (row,)).fetchone() for row in sorted(rows)]
        titles = {title for _, title, _ in found}
        about = {title for title in titles if Text(words_of(title)).spans((*first.forms, *second.forms))}
        found.sort(key=lambda row: (row[1] not in about, len(row[0])))
        return [
            page_quote(text, f"{self._label}: {title}", url, on_topic=title in about)
            for text, title, url in found[:limit]
        ]


def _phrase(words: Sequence[str]) -> str:
    """A form's words are letters and digits only, so none can end the quotation."""
    bare = " ".join(word for word in words if word not in MARKS)
    return f'"{bare}"' if bare else ""


@contextmanager
def open_pages(path: Path, label: str) -> Iterator[Pages | None]:
    """None unless it is installed. An install that runs meanwhile does not change what is seen."""
    if not path.is_file():
        yield None
        return
    with connect(path, _MIGRATIONS) as database:
        database.execute("BEGIN")
        edition = database.execute("SELECT digest FROM edition").fetchone()
        yield Pages(database, label, edition[0]) if edition else None
