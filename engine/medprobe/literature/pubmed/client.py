"""Searching PubMed and fetching its records, with replies kept for a month."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import date, timedelta
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from medprobe.errors import StorageError
from medprobe.files.database import DamagedDatabaseError, connect
from medprobe.files.folders import cache
from medprobe.literature.pubmed.http import Eutils
from medprobe.literature.pubmed.replies import Search, read_records, read_search
from medprobe.literature.records import Record
from medprobe.progress import Progress

DAYS_KEPT = 30

_MIGRATIONS = ("CREATE TABLE reply (request TEXT PRIMARY KEY, day TEXT NOT NULL, content TEXT NOT NULL)",)


def _cache_file() -> Path:
    return cache() / "pubmed-replies-1.sqlite"


@contextmanager
def _tolerating_damage() -> Iterator[None]:
    """A cache that fails costs only requests."""
    try:
        yield
    except DamagedDatabaseError:
        for file in _cache_file().parent.glob(f"{_cache_file().name}*"):
            with suppress(OSError):
                file.unlink()
    except (StorageError, ValueError, TypeError):
        pass


def _lookup(database: Connection, request: str) -> Any:
    oldest = (date.today() - timedelta(days=DAYS_KEPT)).isoformat()
    row = database.execute("SELECT content FROM reply WHERE request = ? AND day >= ?", (request, oldest)).fetchone()
    return json.loads(row[0]) if row else None


class PubMed:
    def __init__(self, progress: Progress, api_key: str | None = None) -> None:
        self._eutils = Eutils(progress, api_key)

    def _remember(self, request: str, content: Any) -> None:
        with _tolerating_damage(), connect(_cache_file(), _MIGRATIONS) as database:
            row = (request, date.today().isoformat(), json.dumps(content))
            database.execute("INSERT OR REPLACE INTO reply VALUES (?, ?, ?)", row)

    def _request(self, *parts: object) -> str:
        return json.dumps([self._eutils.base, *parts])

    def remembered(self, query: str, pmids: int = 0) -> Search | None:
        """The reply to a search if it is at hand without a request."""
        with _tolerating_damage(), connect(_cache_file(), _MIGRATIONS) as database:
            if content := _lookup(database, self._request("search", query, pmids)):
                return Search(**content)
        return None

    def search(self, query: str, pmids: int = 0, *, keep: bool = True) -> Search:
        """The count and the `pmids` most relevant records. Raises PubMedError."""
        if keep and (known := self.remembered(query, pmids)):
            return known
        # Unlike rettype=count, this keeps the warnings that tell whether the query was altered.
        parameters = {"term": query, "retmax": str(pmids), "retmode": "json"}
        if 0 < pmids <= 100:
            parameters["sort"] = "relevance"
        found = replace(self._eutils.ask("esearch", parameters, read_search), asked_on=date.today().isoformat())
        # A phrase stays unknown, which is worth remembering; other alterations may be passing faults.
        unknown = bool(found.rejected) and all(phrase.lower() in query.lower() for phrase in found.rejected)
        if keep and (unknown or not found.altered):
            self._remember(self._request("search", query, pmids), asdict(found))
        return found

    def fetch(self, pmids: Sequence[str], *, keep: bool = True) -> list[Record]:
        """The records of up to 200 PMIDs."""
        request = self._request("fetch", sorted(pmids))
        if keep:
            with _tolerating_damage(), connect(_cache_file(), _MIGRATIONS) as database:
                if (content := _lookup(database, request)) is not None:
                    return [Record(*fields) for fields in content]
        records = self._eutils.ask("efetch", {"id": ",".join(pmids), "retmode": "xml"}, read_records) if pmids else []
        if keep and records:
            self._remember(request, records)
        return records
