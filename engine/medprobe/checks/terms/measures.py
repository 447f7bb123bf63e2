"""The figures of a vocabulary check."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, TypedDict

from medprobe.claims import Claim, Kind, Term
from medprobe.parsing.folding import fold
from medprobe.stats.intervals import Share, share

Basis = Literal["rows", "pairs", "terms"]
_LISTED = 25


class Rates(TypedDict):
    """One kind of term, counted over all rows, over distinct pairs or over distinct terms."""

    # The paper's three literal rates.
    name: Share
    synonym: Share
    either: Share
    # Grounded to one term at any level.
    grounded: Share
    # The user's corrections are counted apart, as "corrected".
    matches: dict[str, int]
    id_verdicts: dict[str, int]
    # Among the ids that could be judged: an undecided id is not a wrong one.
    ids_correct: Share


class Unverified(TypedDict):
    """A text that is no name or synonym, and how many rows have it."""

    text: str
    rows: int
    match: str
    id: str | None
    name: str | None


class ReusedId(TypedDict):
    """An id that was given for several terms."""

    id: str
    texts: list[str]


class KindReport(TypedDict):
    """Everything about one kind of term."""

    kind: Kind
    # The vocabularies that judged it, each with its release.
    vocabularies: list[str]
    note: str | None
    rows: Rates
    pairs: Rates
    terms: Rates
    unverified: list[Unverified]


class AnnotationReport(TypedDict):
    """Gene-process pairs against GO annotations. Shares are among the pairs that could be checked."""

    release: str
    rows: dict[str, int]
    pairs: dict[str, int]
    annotated_rows: Share
    annotated_pairs: Share
    # The same genes with each other's processes.
    chance: Share


class VocabularyReport(TypedDict):
    """The three headline shares are over distinct terms, and `ids_correct` over distinct terms with their ids."""

    verified: Share
    grounded: Share
    ids_correct: Share
    kinds: list[KindReport]
    reused_ids: list[ReusedId]
    annotations: AnnotationReport | None
    symp_missing: bool
    versions: dict[str, str]
    warnings: list[str]


def pair_key(claim: Claim) -> tuple[str, str, str]:
    """Equal for claims that say the same thing in the same words."""
    return fold(claim.subject.text), claim.relation, fold(claim.object.text)


def terms_by_kind(claims: Sequence[Claim]) -> dict[Kind, dict[Basis, list[Term]]]:
    """Every mention of each kind, and its mentions in distinct pairs."""
    found: dict[Kind, dict[Basis, list[Term]]] = defaultdict(lambda: {"rows": [], "pairs": []})
    seen = set()
    previous = None
    for claim in claims:
        key = pair_key(claim)
        ends = list(zip(claim.kinds, (claim.subject, claim.object), strict=True))
        if previous and _one_record(previous, claim):
            del ends[0]
        for kind, term in ends:
            found[kind]["rows"].append(term)
            if key not in seen:
                found[kind]["pairs"].append(term)
        seen.add(key)
        previous = claim
    return dict(found)


def _one_record(first: Claim, second: Claim) -> bool:
    """A disease-gene-process record gives two claims, but names its gene once."""
    relations = (first.relation, second.relation) == ("associated_gene", "involved_in")
    return relations and first.line == second.line and first.object.text == second.subject.text


def distinct(terms: Sequence[Term], *, with_id: bool = False) -> list[Term]:
    """The first of each text, or of each text and given id."""
    first: dict[tuple[str, str | None], Term] = {}
    for term in terms:
        first.setdefault((term.text.lower(), (term.given_id or "").upper() if with_id else None), term)
    return list(first.values())


def rates(terms: Sequence[Term], with_ids: Sequence[Term] | None = None) -> Rates:
    """The figures of these terms; id verdicts are counted over `with_ids` where that is given."""
    verdicts = Counter[str](term.id_verdict for term in with_ids or terms if term.id_verdict)
    return Rates(
        name=share(sum(term.by_name for term in terms), len(terms)),
        synonym=share(sum(term.by_synonym for term in terms), len(terms)),
        either=share(sum(term.by_name or term.by_synonym for term in terms), len(terms)),
        grounded=share(sum(term.id is not None for term in terms), len(terms)),
        matches=dict(Counter[str]("corrected" if term.corrected else term.match for term in terms)),
        id_verdicts=dict(verdicts),
        ids_correct=share(verdicts["correct"], verdicts.total() - verdicts["not_checked"] - verdicts["undecided"]),
    )


def kind_report(kind: Kind, terms: dict[Basis, list[Term]], vocabularies: list[str], note: str | None) -> KindReport:
    """The figures of one kind on all three bases."""
    rows = terms["rows"]
    counts = Counter(term.text.lower() for term in rows)
    unverified = [term for term in distinct(rows) if not (term.by_name or term.by_synonym)]
    unverified.sort(key=lambda term: -counts[term.text.lower()])
    return KindReport(
        kind=kind,
        vocabularies=vocabularies,
        note=note,
        rows=rates(rows),
        pairs=rates(terms["pairs"]),
        terms=rates(distinct(rows), distinct(rows, with_id=True)),
        unverified=[
            Unverified(
                text=term.text,
                rows=counts[term.text.lower()],
                match="corrected" if term.corrected else term.match,
                id=term.id,
                name=term.name,
            )
            for term in unverified[:_LISTED]
        ],
    )


def pooled(shares: Sequence[Share]) -> Share:
    """Several shares of separate things as one."""
    return share(sum(each["k"] for each in shares), sum(each["n"] for each in shares))
