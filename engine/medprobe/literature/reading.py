"""What lies behind one claim's count: its best sentences, and its records year by year."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from medprobe.claims import LiteratureResult
from medprobe.literature.corpus.counting import open_corpus
from medprobe.literature.mentions import Wording
from medprobe.literature.passages import Passage, best_passages
from medprobe.literature.periods import FIRST_YEAR, LAST_YEAR, Period, outside_labels, parse_periods
from medprobe.literature.pubmed.client import PubMed
from medprobe.literature.pubmed.counting import exact
from medprobe.literature.pubmed.query import narrowed, query_of, years
from medprobe.progress import Progress

PASSAGES_SHOWN = 10
LOCAL_RECORDS_READ = 150
LIVE_RECORDS_READ = 20
LIVE_TREND_YEARS = 16


@dataclass(frozen=True, slots=True)
class Evidence:
    passages: list[Passage] = field(default_factory=list)
    # How many of the claim's records the passages were chosen from.
    read: int = 0
    # Live PubMed is asked for these only when a claim is opened.
    outside: dict[str, int] = field(default_factory=dict)
    retracted: int | None = None


@dataclass(frozen=True, slots=True)
class Trend:
    """By year: the records with both terms, and all records of the source."""

    counts: dict[int, int]
    records: dict[int, int]


def local_evidence(corpus_name: str, subject: Wording, object_: Wording, progress: Progress) -> Evidence:
    with open_corpus(corpus_name, parse_periods(None), progress) as corpus:
        records = corpus.records(corpus.together(corpus.find(subject), corpus.find(object_)), LOCAL_RECORDS_READ)
    return Evidence(best_passages(records, subject, object_, PASSAGES_SHOWN), len(records))


def local_trend(corpus_name: str, subject: Wording, object_: Wording, progress: Progress) -> Trend:
    with open_corpus(corpus_name, parse_periods(None), progress) as corpus:
        return Trend(corpus.by_year(corpus.together(corpus.find(subject), corpus.find(object_))), corpus.by_year())


def live_evidence(
    result: LiteratureResult, periods: Sequence[Period], subject: Wording, object_: Wording, pubmed: PubMed
) -> Evidence:
    """Sentences from the records that PubMed ranks highest, or without a query from the PMIDs that a run kept."""
    pmids = [pmid for kept in result.pmids.values() for pmid in kept]
    outside, retracted = {}, None
    if result.query:
        pmids = exact(pubmed.search(result.query, LIVE_RECORDS_READ)).pmids + pmids
        before, _, after, _ = outside_labels(periods)
        spans = {before: (FIRST_YEAR, periods[0].first - 1), after: (periods[-1].last + 1, LAST_YEAR)}
        for label, (first, last) in spans.items():
            if first <= last and (count := exact(pubmed.search(narrowed(result.query, years(first, last)))).count):
                outside[label] = count
        retracted = exact(pubmed.search(narrowed(result.query, retracted=True))).count
    records = pubmed.fetch(list(dict.fromkeys(pmids))[: 2 * LIVE_RECORDS_READ])
    return Evidence(best_passages(records, subject, object_, PASSAGES_SHOWN), len(records), outside, retracted)


def live_trend(query: str, pubmed: PubMed, progress: Progress) -> Trend:
    """Two requests a year, of which the size of the year is shared by all claims."""
    counts, records = {}, {}
    last = date.today().year
    for done, year in enumerate(range(last - LIVE_TREND_YEARS + 1, last + 1)):
        progress(f"Asking PubMed about {year}", done, LIVE_TREND_YEARS)
        counts[year] = exact(pubmed.search(narrowed(query, years(year, year)))).count
        records[year] = exact(pubmed.search(query_of([], years(year, year)))).count
    return Trend(counts, records)
