"""Build a corpus from a PubMed query, past the cap on one search and across interruptions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain

from medprobe.errors import InputError
from medprobe.literature.corpus import store
from medprobe.literature.corpus.catalogue import checked_description, checked_name
from medprobe.literature.corpus.importing import FileReport, changing
from medprobe.literature.corpus.store import CorpusInfo
from medprobe.literature.pubmed.client import PubMed
from medprobe.literature.pubmed.http import PubMedError
from medprobe.literature.sources import corpus_info, find_corpus
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent

SEARCH_CAP = 9_999
DEFAULT_LIMIT = 1_000_000
MAX_QUERY_LENGTH = 10_000

_FETCHED_AT_ONCE = 200
_SAVED_AT_ONCE = 1_000
_FIRST_ENTRY = date(1700, 1, 1)


@dataclass(frozen=True, slots=True)
class Harvest:
    corpus: CorpusInfo
    matches: int
    added: int
    warnings: list[str]


def _slices(pubmed: PubMed, query: str, first: date, last: date) -> Iterator[list[str]]:
    """The PMIDs entered between two days, halving until a search returns them all. A record has one entry date."""
    found = pubmed.search(f"({query}) AND {first:%Y/%m/%d}:{last:%Y/%m/%d}[edat]", SEARCH_CAP, keep=False)
    if len(found.pmids) >= found.count or first == last:
        yield found.pmids
    elif found.count <= SEARCH_CAP:
        raise PubMedError("PubMed sent only part of a list of records; run the same command again to continue.")
    else:
        # Most of PubMed is recent, so the centuries before it began are split off in one step.
        middle = date(1949, 12, 31) if first == _FIRST_ENTRY and last.year > 1950 else first + (last - first) // 2
        yield from _slices(pubmed, query, middle + timedelta(days=1), last)
        yield from _slices(pubmed, query, first, middle)


def _held(name: str) -> set[str]:
    if find_corpus(name) is None:
        return set()
    with store.open_store(store.folder_of(name)) as database:
        return {key for (key,) in database.execute("SELECT key FROM record")}


def _is_alternative(phrase: str, query: str) -> bool:
    """Whether the phrase stands beside an OR, so that without it the query finds less, but nothing else."""
    words = re.findall(r"[^\W_]+", re.sub(r"\[.*?\]", "", phrase))
    term = r"[\W_]+".join(map(re.escape, words))
    places = re.findall(rf'(\bOR\s+)?"?\b(?i:{term})\b"?\s*(?:\[[^\]]*\])?\s*(OR\b)?', query) if words else []
    return any(before or after for before, after in places)


def add_query(
    name: str,
    query: str,
    progress: Progress = silent,
    *,
    description: str | None = None,
    limit: int = DEFAULT_LIMIT,
    api_key: str | None = None,
) -> Harvest:
    """Fetch every record that the user's own query finds. Run again, it fetches only those that are missing."""
    name, query, description = checked_name(name), tidy(query), checked_description(description)
    if not query or len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"A query needs 1 to {MAX_QUERY_LENGTH:,} characters; write it as you would on PubMed.")
    if description is None and find_corpus(name) is None:
        description = f"PubMed records for {query[:400]}"
    pubmed = PubMed(progress, api_key)
    progress("Searching PubMed", 0, None)
    whole = pubmed.search(query, SEARCH_CAP, keep=False)
    part = f" ({', '.join(map(tidy, whole.rejected))[:200]})" if whole.rejected else ""
    if whole.rewritten or not all(_is_alternative(phrase, query) for phrase in whole.rejected):
        raise InputError(f"PubMed would change or ignore part of this query{part}; try it on PubMed and correct it.")
    if not whole.count:
        raise InputError("PubMed finds no record for this query; try it on PubMed and widen it.")
    if whole.count > limit:
        raise InputError(f"This query finds {whole.count:,} records, over the limit of {limit:,}; narrow it.")
    complete = len(whole.pmids) >= whole.count
    lists = [whole.pmids] if complete else _slices(pubmed, query, _FIRST_ENTRY, date.today() + timedelta(days=2))
    held, listed, report = _held(name), set(), FileReport(query)
    for pmids in lists:
        listed.update(pmids)
        missing = [pmid for pmid in pmids if pmid not in held]
        for start in range(0, len(missing), _SAVED_AT_ONCE):
            batches = []
            try:
                for at in range(start, min(start + _SAVED_AT_ONCE, len(missing)), _FETCHED_AT_ONCE):
                    progress(
                        "Fetching records from PubMed", min(len(listed) - len(missing) + at, whole.count), whole.count
                    )
                    batches.append(pubmed.fetch(missing[at : at + _FETCHED_AT_ONCE], keep=False))
            finally:
                # What has arrived is kept when the user stops or PubMed fails.
                if any(batches):
                    with changing(name, silent, description=description) as change:
                        change.apply(chain.from_iterable(batches), report)
    lacking = max(whole.count, len(listed)) - len(listed & _held(name))
    if find_corpus(name) is None:
        raise PubMedError("PubMed listed records but sent none of them; try again later.")
    warnings = [f"{lacking:,} of the {whole.count:,} records could not be listed or fetched."] if lacking else []
    if whole.rejected:
        warnings.append(
            f"PubMed does not know part of this query{part} and searched for the rest; a phrase that its index "
            'lacks can be written as "two words"[tiab:~0].'
        )
    return Harvest(corpus_info(name), whole.count, report.added, warnings)
