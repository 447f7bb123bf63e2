"""Where a claim's sentences come from: the sources of prose, and the run's corpus or live PubMed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache

from medprobe.checks.context import Context
from medprobe.claims import CAUSES, Claim, Term
from medprobe.errors import StorageError
from medprobe.evidence.catalogue import pages_of
from medprobe.evidence.sources import SOURCES
from medprobe.evidence.stance.cases import Case
from medprobe.evidence.texts.excerpts import Excerpt, in_paper, in_texts
from medprobe.evidence.texts.pages import Pages
from medprobe.literature.mentions import words_of
from medprobe.literature.pubmed.counting import exact
from medprobe.literature.pubmed.http import PubMedError, PubMedUnavailableError
from medprobe.literature.reading import LIVE_RECORDS_READ, LOCAL_RECORDS_READ
from medprobe.literature.records import Record
from medprobe.literature.sources import PUBMED
from medprobe.vocabulary import concepts

# The abstracts of this many pairs are fetched in one request.
PAIRS_A_BATCH = 10

_PUBMED = "PubMed"
_PAGE_SENTENCES = 100


def _concept(term: Term) -> str | None:
    return concepts.concept_of(term.id) if term.id and term.match != "approximate" else None


def _ends_with(term: Term, name: str) -> bool:
    words, last = (words_of(text).lower().split() for text in (term.text, name))
    return words[-len(last) :] == last


def _is_symptom(term: Term) -> bool:
    """And no disease in its own right, as obesity is."""
    if (concept := _concept(term)) is None:
        return any(_ends_with(term, word) for word in ("symptom", "symptoms", "signs"))
    known = concepts.current()
    if any(member.id.startswith(("MONDO:", "DOID:")) for member in known.members(concept)):
        return False
    return known.is_sign(concept) or known.kinds(concept) == {"symptom"}


def _is_kind_of(term: Term, other: Term) -> bool:
    """Or the same thing, by its wording or by the vocabularies."""
    if _ends_with(term, other.text):
        return True
    concept, above = _concept(term), _concept(other)
    return bool(concept and above and concepts.current().is_agreed_kind(concept, above))


def _is_circular(claim: Claim) -> bool:
    """A sentence that seems to make a thing the cause of its own kind is about two of its kinds, or defines it."""
    ends = claim.subject, claim.object
    return claim.assertion == CAUSES and (_is_kind_of(*ends) or _is_kind_of(*reversed(ends)))


def case_of(excerpt: Excerpt, claim: Claim) -> Case:
    subject, object_ = excerpt.terms
    quote, established = excerpt.quote, excerpt.title is None
    symptoms = tuple(
        end for end in ("subject", "object") if claim.assertion == CAUSES and _is_symptom(getattr(claim, end))
    )
    return Case(
        quote.text,
        subject,
        claim.assertion,
        object_,
        established,
        excerpt.title or "",
        excerpt.study,
        symptoms,
        origin=str(quote.pmid or quote.url or quote.source),
        on_topic=quote.on_topic,
    )


class Sources:
    def __init__(self, context: Context, stack: ExitStack) -> None:
        """`stack` closes the installed pages."""
        self._context = context
        self._describing = {each.label: cache(each.describe) for each in SOURCES.values() if each.describe}
        self._pages: dict[str, Pages] = {}
        self.versions: dict[str, str] = {}
        # Why an installed source was left out.
        self.problems: list[str] = []
        for source in (each for each in SOURCES.values() if each.read_pages):
            try:
                if pages := stack.enter_context(pages_of(source)):
                    self._pages[source.label], self.versions[source.name] = pages, pages.version
            except StorageError as error:
                self.problems.append(str(error))
        self._corpus = context.corpus.info.name if context.corpus and not context.corpus.info.simulated_by else None
        self._fetched: dict[str | None, list[Record]] = {}
        self._halted = False
        # Why PubMed's abstracts are missing for some claims.
        self.shortfall: str | None = None

    def names(self, claim: Claim | None = None) -> tuple[str, ...]:
        """The sources that were searched, for one claim or for any."""
        if claim and _is_circular(claim):
            return ()
        live = self._context.source == PUBMED and (claim is None or claim.literature.query in self._fetched)
        corpus = self._corpus and f"the corpus {self._corpus}"
        names = *self._describing, *self._pages, corpus, _PUBMED if live else None
        return tuple(filter(None, names))

    def prepare(self, claims: Sequence[Claim]) -> None:
        """Fetch from PubMed what up to PAIRS_A_BATCH pairs need: at most one search each, and one request for all."""
        self._fetched = {}
        if self._context.source != PUBMED or self._halted:
            return
        counted = {claim.literature.query: claim for claim in claims if claim.literature.count is not None}
        pmids: dict[str | None, list[str]] = {}
        for query, claim in counted.items():
            with self._noting_failure():
                if not self._halted:
                    pmids[query] = self._pmids(claim)
        with self._noting_failure():
            self._fetch(pmids)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except PubMedError as error:
            self.shortfall = str(error)
            self._halted |= isinstance(error, PubMedUnavailableError)

    def _fetch(self, pmids: dict[str | None, list[str]]) -> None:
        records = self._context.pubmed.fetch(sorted({pmid for some in pmids.values() for pmid in some}))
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
        if _is_circular(claim):
            return
        first, second = (self._context.wording(term, kind) for kind, term in claim.ends)
        for describe in self._describing.values():
            yield from in_texts([*describe(claim.subject), *describe(claim.object)], first, second)
        for pages in self._pages.values():
            yield from in_texts(pages.sentences(first, second, _PAGE_SENTENCES), first, second)
        if self._corpus:
            papers = self._context.papers(claim, LOCAL_RECORDS_READ)
        else:
            papers = self._fetched.get(claim.literature.query, [])
        for paper in papers:
            self._context.progress("", 0, None)
            yield from in_paper(paper, self._corpus or _PUBMED, first, second)
