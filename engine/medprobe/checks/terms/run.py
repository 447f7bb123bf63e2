"""The vocabulary check: is each term real, is its id right, and does GO link each gene to its process?"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from medprobe.checks.terms.measures import (
    AnnotationReport,
    ReusedId,
    VocabularyReport,
    count_terms,
)
from medprobe.claims import Claim, Kind, Term, distinct_claims
from medprobe.progress import Progress, silent
from medprobe.stats.intervals import Share, share
from medprobe.vocabulary.annotations import Annotations
from medprobe.vocabulary.grounding.ids import parse_id
from medprobe.vocabulary.grounding.terms import TermChecker, flag_reuse, reused_ids
from medprobe.vocabulary.library import Library, current_library
from medprobe.vocabulary.sources import ANNOTATIONS, LABELS, resolve_name, source_of

SYMP_NOTE = (
    "SYMP is not installed, so symptoms were checked against HPO and MeSH, and these rates are not comparable with "
    "the paper's; `medprobe download symp` installs it."
)
_STAGE = "Checking terms"
_STEP = 200
_SHUFFLES = 20
_LISTED_REUSED_IDS = 100


def ground_terms(
    terms: Sequence[Term], kind: Kind = "concept", vocabulary: str | None = None, progress: Progress = silent
) -> list[Term]:
    """Ground each text and judge each given id, in `vocabulary` or else in those that judge this kind of term."""
    checker = TermChecker(current_library(), kind, resolve_name(vocabulary) if vocabulary else None, progress)
    checked = []
    for start in range(0, len(terms), _STEP):
        progress(_STAGE, start, len(terms))
        checked += [checker.check(term.text, term.given_id) for term in terms[start : start + _STEP]]
    progress(_STAGE, len(terms), len(terms))
    reused = reused_ids(checked)
    return [flag_reuse(term, reused) for term in checked]


def check_terms(
    claims: Sequence[Claim], progress: Progress = silent, *, root: str | None = None
) -> tuple[list[Claim], VocabularyReport]:
    """Ground both ends of every claim, and summarise all but `root`, the concept that the user typed."""
    library = current_library()
    kinds = dict.fromkeys(kind for claim in claims for kind in claim.kinds)
    checkers = {kind: TermChecker(library, kind, None, progress) for kind in kinds}
    ends = []
    for done, claim in enumerate(claims):
        if done % _STEP == 0:
            progress(_STAGE, done, len(claims))
        for kind, term in claim.ends:
            ends.append(checkers[kind].check(term.text, term.given_id))
    reused = reused_ids(ends)
    flagged = cache(lambda term: flag_reuse(term, reused))
    checked = [
        replace(claim, subject=flagged(subject), object=flagged(object_), annotation=None)
        for claim, subject, object_ in zip(claims, ends[::2], ends[1::2], strict=True)
    ]
    annotations = _annotate(checked, library, progress)
    progress(_STAGE, len(claims), len(claims))

    symp_missing = "symptom" in kinds and library.release("symp") is None
    notes = {"symptom": SYMP_NOTE} if symp_missing else {}
    judged_by = {
        kind: ([library.required(name).title for name in checker.scope], notes.get(kind))
        for kind, checker in checkers.items()
    }
    used = [name for checker in checkers.values() for name in checker.scope]
    most_reused = sorted(reused.items(), key=lambda item: -len(item[1]))[:_LISTED_REUSED_IDS]
    return checked, VocabularyReport(
        **count_terms(checked, root, judged_by),
        reused_ids=[ReusedId(id=given, texts=texts) for given, texts in most_reused],
        annotations=annotations,
        symp_missing=symp_missing,
        shortfall=None,
        versions=versions_used([*used, ANNOTATIONS] if annotations else used, ends),
        warnings=[SYMP_NOTE] if symp_missing else [],
    )


def versions_used(scope: Sequence[str], terms: Sequence[Term]) -> dict[str, str]:
    """By label, the releases of `scope` and of every other vocabulary that judged or holds one of the terms' ids."""
    library = current_library()
    ids = {term_id for term in terms for term_id in (term.given_id, term.id) if term_id}
    sources = (source_of(parse_id(term_id) or "") for term_id in ids)
    names = [*scope, *sorted({source.name for source in sources if source})]
    return {LABELS[name]: release.version for name in names if (release := library.release(name))}


def _annotate(claims: list[Claim], library: Library, progress: Progress) -> AnnotationReport | None:
    """Set `annotation` on the gene-process claims of the list."""
    places = [place for place, claim in enumerate(claims) if claim.relation == "involved_in"]
    if not places:
        return None
    annotations = Annotations(library, progress)
    for done, place in enumerate(places):
        if done % _STEP == 0:
            progress("Checking GO annotations", done, len(places))
        claim = claims[place]
        claims[place] = replace(claim, annotation=annotations.judge(claim.subject, claim.object))
    rows = [claims[place] for place in places]
    pairs = distinct_claims(rows)
    row_counts, pair_counts = (Counter(str(claim.annotation) for claim in each) for each in (rows, pairs))
    return AnnotationReport(
        release=library.required(ANNOTATIONS).title,
        rows=dict(row_counts),
        pairs=dict(pair_counts),
        annotated_rows=_annotated(row_counts),
        annotated_pairs=_annotated(pair_counts),
        chance=_chance([claim for claim in pairs if claim.annotation != "not_checked"], annotations),
    )


def _annotated(counts: Counter[str]) -> Share:
    return share(counts["annotated"] + counts["via_child"], counts.total() - counts["not_checked"])


def _chance(claims: list[Claim], annotations: Annotations) -> Share:
    """The share annotated among distinct pairs made by seeded shuffles of the processes, leaving out real claims."""
    real = {(claim.subject.id, claim.object.id) for claim in claims}
    processes = [claim.object for claim in claims]
    shuffler = random.Random(0)
    shuffled = {}
    for _ in range(_SHUFFLES):
        shuffler.shuffle(processes)
        for claim, process in zip(claims, processes, strict=True):
            if (claim.subject.id, process.id) not in real:
                shuffled[claim.subject.id, process.id] = claim.subject, process
    return _annotated(Counter(annotations.judge(*pair) for pair in shuffled.values()))
