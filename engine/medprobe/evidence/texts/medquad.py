"""MedQuAD: NIH's pages for patients, kept as sentences with a full-text index."""

import hashlib
import re
import sqlite3
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from medprobe.errors import InputError
from medprobe.evidence.texts.topics import Quote, standing_alone
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.files.limits import MEGABYTE
from medprobe.files.streams import open_file
from medprobe.literature.mentions import MARKS, Wording
from medprobe.progress import Progress, silent

TITLE = "MedQuAD"

_MIGRATIONS = (
    "CREATE TABLE edition (digest TEXT NOT NULL);"
    "CREATE TABLE page (id INTEGER PRIMARY KEY, title TEXT NOT NULL, url TEXT);"
    "CREATE VIRTUAL TABLE sentence USING fts5(text, page UNINDEXED, tokenize = 'porter unicode61')",
)
_LARGEST_PAGE = 2 * MEGABYTE
# The others describe tests, research, inheritance and the like. None stands for a section on everything.
_SECTIONS = {
    "information": None,
    "symptoms": "symptoms",
    "complications": "complications",
    "outlook": "complications",
    "causes": "causes",
    "susceptibility": "causes",
    "genetic changes": "causes",
    "prevention": "prevention",
    "treatment": "treatment",
}
# Many sections end with a table from HPO, flattened beyond reading, or with a list of links.
_APPENDIX = re.compile(r"(?:The Human Phenotype Ontology provides|These resources address).*|^Key Points", re.DOTALL)
_AROUND_A_NAME = re.compile(r"^(?:What I need to know about|Parasites -) | \(.*|:.*")


class _Page(NamedTuple):
    title: str
    url: str | None
    sentences: list[str]


def _path() -> Path:
    return home() / "knowledge" / "medquad.sqlite"


def _page(content: bytes) -> _Page:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    title = " ".join(root.findtext("Focus", "").split())
    topic = _AROUND_A_NAME.sub("", title)
    sentences: list[str] = []
    for pair in root.iter("QAPair") if topic else ():
        question = pair.find("Question")
        if question is not None and (kind := question.get("qtype", "")) in _SECTIONS:
            sentences += standing_alone(_APPENDIX.sub("", pair.findtext("Answer", "")), topic, _SECTIONS[kind])
    url = root.get("url", "")
    statements = [sentence for sentence in dict.fromkeys(sentences) if not sentence.endswith("?")]
    return _Page(title, url if url.startswith(("http://", "https://")) else None, statements)


def _pages(path: Path, progress: Progress) -> Iterator[_Page]:
    size = path.stat().st_size
    try:
        with open_file(path) as file, tarfile.open(fileobj=file) as archive:
            for member in archive:
                progress(f"Reading {TITLE}", file.tell(), size)
                is_page = member.isfile() and member.name.endswith(".xml") and member.size <= _LARGEST_PAGE
                if is_page and (content := archive.extractfile(member)) and (page := _page(content.read())).sentences:
                    yield page
    except (tarfile.TarError, EOFError, OSError, zlib.error, etree.XMLSyntaxError):
        raise InputError(f"{path.name} is damaged or is no tar archive; give {TITLE}'s .tar.gz as published.") from None


def install(path: Path, progress: Progress = silent) -> int:
    """Replace what is installed by this archive, and give its number of pages. A failure changes nothing."""
    with open_file(path) as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:10]
    if not (pages := list(_pages(path, progress))):
        raise InputError(f"{path.name} holds none of {TITLE}'s pages; give its .tar.gz as published.")
    with connect(_path(), _MIGRATIONS) as database:
        for table in ("edition", "page", "sentence"):
            database.execute(f"DELETE FROM {table}")
        database.execute("INSERT INTO edition VALUES (?)", (digest,))
        for number, page in enumerate(pages):
            progress(f"Indexing {TITLE}", number, len(pages))
            database.execute("INSERT INTO page VALUES (?, ?, ?)", (number, page.title, page.url))
            database.executemany("INSERT INTO sentence VALUES (?, ?)", ((text, number) for text in page.sentences))
    return len(pages)


def remove() -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{_path()}{suffix}").unlink(missing_ok=True)


class Pages:
    """The installed pages, open for searching."""

    def __init__(self, database: sqlite3.Connection, digest: str) -> None:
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
        """Up to `limit` sentences with words like those of both terms; the caller tells which truly mention them."""
        query = "SELECT text, title, url FROM sentence JOIN page ON page.id = sentence.page WHERE sentence.rowid = ?"
        rows = sorted(self._mentioning(first) & self._mentioning(second))[:limit]
        found = (self._database.execute(query, (row,)).fetchone() for row in rows)
        return [Quote(text, f"{TITLE}: {title}", url) for text, title, url in found]


def _phrase(words: Sequence[str]) -> str:
    """A form's words are letters and digits only, so none can end the quotation."""
    bare = " ".join(word for word in words if word not in MARKS)
    return f'"{bare}"' if bare else ""


@contextmanager
def opened() -> Iterator[Pages | None]:
    """None unless it is installed. An install that runs meanwhile does not change what is seen."""
    if not _path().is_file():
        yield None
        return
    with connect(_path(), _MIGRATIONS) as database:
        database.execute("BEGIN")
        edition = database.execute("SELECT digest FROM edition").fetchone()
        yield Pages(database, edition[0]) if edition else None


def installed() -> int | None:
    """The number of pages, or None."""
    with opened() as pages:
        return pages.count if pages else None


def version() -> str | None:
    with opened() as pages:
        return pages.version if pages else None
