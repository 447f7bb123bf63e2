"""Searching PubMed and fetching its records, with replies kept for a month."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, timedelta
from typing import Any

from medprobe.files.cache import Cache
from medprobe.literature.pubmed.http import Eutils
from medprobe.literature.pubmed.replies import Search, read_records, read_search
from medprobe.literature.records import Record
from medprobe.progress import Progress

DAYS_KEPT = 30

_REPLIES = Cache("pubmed-replies-1")


class PubMed:
    def __init__(self, progress: Progress, api_key: str | None = None) -> None:
        self._eutils = Eutils(progress, api_key)

    def _remember(self, request: Sequence[object], content: Any) -> None:
        _REPLIES.put([([self._eutils.base, *request], json.dumps([date.today().isoformat(), content]).encode())])

    def _recall(self, request: Sequence[object]) -> Any:
        [entry] = _REPLIES.get([[self._eutils.base, *request]])
        day, content = json.loads(entry) if entry else ("", None)
        return content if day >= (date.today() - timedelta(days=DAYS_KEPT)).isoformat() else None

    def remembered(self, query: str, pmids: int = 0) -> Search | None:
        """The reply to a search if it is at hand without a request."""
        content = self._recall(("search", query, pmids))
        return Search(**content) if content else None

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
            self._remember(("search", query, pmids), asdict(found))
        return found

    def fetch(self, pmids: Sequence[str], *, keep: bool = True) -> list[Record]:
        """The records of up to 200 PMIDs."""
        request = ("fetch", sorted(pmids))
        if keep and (content := self._recall(request)):
            return [Record(*fields) for fields in content]
        records = self._eutils.ask("efetch", {"id": ",".join(pmids), "retmode": "xml"}, read_records) if pmids else []
        if keep and records:
            self._remember(request, records)
        return records
