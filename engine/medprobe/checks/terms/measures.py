"""The figures of a vocabulary check."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from medprobe.checks.base import Report
from medprobe.claims import Claim, Kind, Term
from medprobe.parsing.folding import fold
from medprobe.records import Run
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


class VocabularyReport(Report):
    """The headline shares are over distinct terms, and `ids_correct` over distinct terms with their ids.

    The concept that the user typed is not the model's work, so no figure on names counts it. Its id is the model's.
    """

    # Term accuracy: literally a name or synonym, which an ambiguous text is too and a user's correction is not.
    verified: Share
    # Those, and variants and near matches. A report without it counted the typed concept; see `recounted`.
    recognised: NotRequired[Share]
    grounded: Share
    ids_correct: Share
    kinds: list[KindReport]
    reused_ids: list[ReusedId]
    annotations: AnnotationReport | None
    symp_missing: bool


def terms_by_kind(claims: Sequence[Claim]) -> dict[Kind, dict[Basis, list[Term]]]:
    """Every mention of each kind, and its mentions in distinct pairs."""
    found: dict[Kind, dict[Basis, list[Term]]] = defaultdict(lambda: {"rows": [], "pairs": []})
    seen = set()
    previous = None
    for claim in claims:
        key = claim.key
        ends = list(claim.ends)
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


def _key(term: Term) -> str:
    return fold(term.text) or term.text


def distinct(terms: Sequence[Term], *, with_id: bool = False) -> list[Term]:
    """The first of each text, or of each text and given id."""
    first: dict[tuple[str, str | None], Term] = {}
    for term in terms:
        first.setdefault((_key(term), (term.given_id or "").upper() if with_id else None), term)
    return list(first.values())


def rates(terms: Sequence[Term], with_ids: Sequence[Term] | None = None) -> Rates:
    """The figures of these terms; id verdicts are counted over `with_ids` where that is given."""
    verdicts = Counter[str](term.id_verdict for term in with_ids or terms if term.id_verdict)
    return Rates(
        name=share(sum(term.by_name for term in terms), len(terms)),
        synonym=share(sum(term.by_synonym for term in terms), len(terms)),
        either=share(sum(map(_is_literal, terms)), len(terms)),
        grounded=share(sum(term.id is not None for term in terms), len(terms)),
        matches=dict(Counter[str]("corrected" if term.corrected else term.match for term in terms)),
        id_verdicts=dict(verdicts),
        ids_correct=share(verdicts["correct"], verdicts.total() - verdicts["not_checked"] - verdicts["undecided"]),
    )


def _is_literal(term: Term) -> bool:
    return term.by_name or term.by_synonym


def _is_recognised(term: Term) -> bool:
    return _is_literal(term) or (term.match not in ("ambiguous", "none") and not term.corrected)


def _unverified(rows: Sequence[Term]) -> list[Unverified]:
    counts = Counter(map(_key, rows))
    terms = sorted((term for term in distinct(rows) if not _is_literal(term)), key=lambda term: -counts[_key(term)])
    return [
        Unverified(
            text=term.text,
            rows=counts[_key(term)],
            match="corrected" if term.corrected else term.match,
            id=term.id,
            name=term.name,
        )
        for term in terms[:_LISTED]
    ]


def _pooled(shares: Iterable[Share]) -> Share:
    listed = list(shares)
    return share(sum(each["k"] for each in listed), sum(each["n"] for each in listed))


class TermFigures(TypedDict):
    verified: Share
    recognised: Share
    grounded: Share
    ids_correct: Share
    kinds: list[KindReport]


def count_terms(
    claims: Sequence[Claim], root: str | None, judged_by: Mapping[Kind, tuple[list[str], str | None]]
) -> TermFigures:
    """The figures of grounded claims, given each kind's vocabularies and note."""
    typed, kinds = fold(root or ""), []
    recognised: list[bool] = []
    for kind, terms in terms_by_kind(claims).items():
        rows, pairs = ([term for term in terms[basis] if _key(term) != typed] for basis in ("rows", "pairs"))
        names = distinct(rows)
        recognised += map(_is_recognised, names)
        vocabularies, note = judged_by.get(kind, ([], None))
        kinds.append(
            KindReport(
                kind=kind,
                vocabularies=vocabularies,
                note=note,
                rows=rates(rows, terms["rows"]),
                pairs=rates(pairs, terms["pairs"]),
                terms=rates(names, distinct(terms["rows"], with_id=True)),
                unverified=_unverified(rows),
            )
        )
    return TermFigures(
        verified=_pooled(kind["terms"]["either"] for kind in kinds),
        recognised=share(sum(recognised), len(recognised)),
        grounded=_pooled(kind["terms"]["grounded"] for kind in kinds),
        ids_correct=_pooled(kind["terms"]["ids_correct"] for kind in kinds),
        kinds=kinds,
    )


def recounted(report: VocabularyReport, claims: Sequence[Claim], root: str | None) -> VocabularyReport:
    """A stored report with its figures counted afresh from its claims."""
    judged_by = {kind["kind"]: (kind["vocabularies"], kind["note"]) for kind in report["kinds"]}
    return {**report, **count_terms(claims, root, judged_by)}


def counted_terms(run: Run) -> list[tuple[Kind, Term, int]]:
    """Each distinct text and given id of each kind, with the number of claims that name it."""
    first: dict[tuple[Kind, str, str | None], Term] = {}
    counts = Counter[tuple[Kind, str, str | None]]()
    for claim in run.claims:
        for kind, term in claim.ends:
            first.setdefault((kind, term.text, term.given_id), term)
            counts[kind, term.text, term.given_id] += 1
    named = {fold(term.text) for term in first.values()}
    lone: list[tuple[Kind, Term, int]] = [("concept", n.term, 0) for n in run.nodes if fold(n.term.text) not in named]
    return lone + [(key[0], term, counts[key]) for key, term in first.items()]
