"""Where a claim's sentences come from: definitions, MedQuAD, and the run's corpus or live PubMed."""

from collections.abc import Iterator, Sequence
from functools import cache

from medprobe.checks.context import Context
from medprobe.claims import Claim
from medprobe.knowledge.reading.cases import Case
from medprobe.knowledge.texts import medquad
from medprobe.knowledge.texts.definitions import defining_sentences
from medprobe.knowledge.texts.excerpts import Excerpt, in_paper, in_texts
from medprobe.literature.pubmed.counting import exact
from medprobe.literature.pubmed.http import PubMedError, PubMedUnavailableError
from medprobe.literature.reading import LIVE_RECORDS_READ, LOCAL_RECORDS_READ
from medprobe.literature.records import Record
from medprobe.literature.sources import PUBMED

# The abstracts of this many pairs are fetched in one request.
PAIRS_A_BATCH = 10

DEFINITIONS = "the vocabularies' definitions"
_PUBMED = "PubMed"
_PAGE_SENTENCES = 100


def case_of(excerpt: Excerpt, claim: Claim) -> Case:
    subject, object_ = excerpt.terms
    established = excerpt.title is None
    return Case(excerpt.quote.text, subject, claim.assertion, object_, established, excerpt.title or "", excerpt.study)


class Sources:
    def __init__(self, context: Context, pages: medquad.Pages | None) -> None:
        self._context = context
        self._pages = pages
        self._defining = cache(defining_sentences)
        self._corpus = context.corpus.info.name if context.corpus and not context.corpus.info.simulated_by else None
        self._fetched: dict[str | None, list[Record]] = {}
        self._halted = False
        # Why PubMed's abstracts are missing for some claims.
        self.shortfall: str | None = None

    def names(self, claim: Claim | None = None) -> tuple[str, ...]:
        """The sources that were searched, for one claim or for any."""
        live = self._context.source == PUBMED and (claim is None or claim.literature.query in self._fetched)
        corpus = self._corpus and f"the corpus {self._corpus}"
        return tuple(filter(None, (DEFINITIONS, self._pages and medquad.TITLE, corpus, live and _PUBMED)))

    def prepare(self, claims: Sequence[Claim]) -> None:
        """Fetch from PubMed what up to PAIRS_A_BATCH pairs need: at most one search each, and one request for all."""
        self._fetched = {}
        if self._context.source != PUBMED or self._halted:
            return
        counted = {claim.literature.query: claim for claim in claims if claim.literature.count is not None}
        try:
            pmids = {query: self._pmids(claim) for query, claim in counted.items()}
            records = self._context.pubmed.fetch(sorted({pmid for some in pmids.values() for pmid in some}))
        except PubMedError as error:
            self.shortfall, self._halted = str(error), isinstance(error, PubMedUnavailableError)
            return
        by_pmid = {str(record.pmid): record for record in records}
        self._fetched = {query: [by_pmid[pmid] for pmid in some if pmid in by_pmid] for query, some in pmids.items()}

    def _pmids(self, claim: Claim) -> list[str]:
        result = claim.literature
        known = list(dict.fromkeys(pmid for kept in result.pmids.values() for pmid in kept))
        if result.query and len(known) < (result.count or 0):
            known = exact(self._context.pubmed.search(result.query, LIVE_RECORDS_READ)).pmids
        return known[:LIVE_RECORDS_READ]

    def excerpts(self, claim: Claim) -> Iterator[Excerpt]:
        """Every sentence with both terms. On PubMed, the claim must be among those last prepared."""
        first, second = (self._context.wording(term, kind) for kind, term in claim.ends)
        yield from in_texts(self._defining(claim.subject) + self._defining(claim.object), first, second)
        if self._pages:
            yield from in_texts(self._pages.sentences(first, second, _PAGE_SENTENCES), first, second)
        if self._corpus:
            papers = self._context.papers(claim, LOCAL_RECORDS_READ)
        else:
            papers = self._fetched.get(claim.literature.query, [])
        for paper in papers:
            self._context.progress("", 0, None)
            yield from in_paper(paper, self._corpus or _PUBMED, first, second)
