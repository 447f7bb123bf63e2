"""Evidence for a saved run's claims, from its own source if that is at hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from medprobe.checks.comention.measures import LiteratureReport
from medprobe.checks.registry import COMENTION
from medprobe.claims import Claim, distinct_claims
from medprobe.errors import InputError
from medprobe.literature import reading
from medprobe.literature.mentions import Wording, wording_of
from medprobe.literature.periods import Period, parse_periods
from medprobe.literature.pubmed.client import PubMed
from medprobe.literature.reading import Evidence, Trend
from medprobe.literature.sources import PUBMED, find_corpus
from medprobe.parsing.folding import fold
from medprobe.progress import Progress, silent
from medprobe.records import Run, RunInfo
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, search_names

Access = Literal["none", "corpus", "changed_corpus", "missing_corpus", "pubmed"]


@dataclass(frozen=True, slots=True)
class ClaimLists:
    """Distinct claims that deserve a look, each list with its most telling first."""

    strongest: list[Claim]
    single_record: list[Claim]
    old_only: list[Claim]
    never_found: list[Claim]
    # Claims in `old_only` have no record from this year on.
    recent_from: int | None


def access(run: Run) -> Access:
    """Where the abstracts behind a run's counts can be read."""
    if (report := COMENTION.checked_report(run)) is None:
        return "none"
    if report["kind"] == "pubmed":
        return "pubmed"
    info = find_corpus(report["source"] or "")
    if info and info.fingerprint == report["fingerprint"]:
        return "corpus"
    # The user's own corpus may only happen to share its name with the one in an example.
    return "changed_corpus" if info and not info.simulated_by and not run.info.recorded else "missing_corpus"


def _checked(run: Run) -> LiteratureReport:
    if (report := COMENTION.checked_report(run)) is None:
        raise InputError(f"Run {run.info.id} has no literature check; give it one with `medprobe check`.")
    return report


def _periods(report: LiteratureReport) -> list[Period]:
    return parse_periods(",".join(report["period_records"]))


def _wordings(report: LiteratureReport, claim: Claim) -> tuple[Wording, Wording]:
    subject, object_ = (
        wording_of(term, kind, search_names, is_ambiguous_abbreviation, literal=report["literal"])
        for term, kind in zip((claim.subject, claim.object), claim.kinds, strict=True)
    )
    return subject, object_


def evidence_for(run: Run, claim: Claim, progress: Progress = silent, api_key: str | None = None) -> Evidence:
    """A claim's best sentences. Unless its corpus is installed this contacts PubMed, so see `access` first."""
    report = _checked(run)
    if access(run) in ("corpus", "changed_corpus"):
        return reading.local_evidence(report["source"] or "", *_wordings(report, claim), progress)
    return reading.live_evidence(
        claim.literature, _periods(report), *_wordings(report, claim), PubMed(progress, api_key)
    )


def trend_for(run: Run, claim: Claim, progress: Progress = silent, api_key: str | None = None) -> Trend | None:
    """A claim's records by year; None when its source is not at hand. A run on live PubMed contacts PubMed."""
    report = _checked(run)
    if claim.literature.query:
        return reading.live_trend(claim.literature.query, PubMed(progress, api_key), progress)
    if access(run) in ("corpus", "changed_corpus"):
        return reading.local_trend(report["source"] or "", *_wordings(report, claim), progress)
    return None


def claim_lists(run: Run) -> ClaimLists:
    """Recent means from the last period in which the source has records, so that a gap in it ages no claim."""
    report, claims = _checked(run), distinct_claims(run.claims)
    periods = [period for period in _periods(report) if report["period_records"][period.label] != 0]

    def is_old(claim: Claim) -> bool:
        result = claim.literature
        undated_or_later = any(label.startswith(("after", "no year")) for label in result.outside)
        # Live PubMed is not asked about later years, so there the periods must account for every record.
        accounted = not result.query or sum(filter(None, result.periods.values())) >= (result.count or 0)
        return bool(result.count) and result.periods.get(periods[-1].label) == 0 and accounted and not undated_or_later

    def by_count(chosen: Sequence[Claim]) -> list[Claim]:
        return sorted(chosen, key=lambda claim: -(claim.literature.count or 0))

    never = (claim for claim in claims if claim.literature.count == 0)
    return ClaimLists(
        strongest=by_count([claim for claim in claims if claim.literature.status == "enriched"]),
        single_record=[claim for claim in claims if claim.literature.count == 1],
        old_only=by_count(list(filter(is_old, claims))) if periods else [],
        never_found=sorted(never, key=lambda c: (c.literature.status == "too_rare", -(c.literature.expected or 0))),
        recent_from=periods[-1].first if periods else None,
    )


def comparable_runs(info: RunInfo, runs: Sequence[RunInfo]) -> tuple[list[RunInfo], list[RunInfo]]:
    """The other runs counted in the same way; and of those, the newest for each model and type of the same probe."""

    def counting(run: RunInfo) -> tuple[object, ...]:
        source = PUBMED if run.checks.literature == PUBMED else run.versions.get("literature")
        return source, parse_periods(run.checks.periods), run.checks.literal

    def topic(run: RunInfo) -> tuple[object, ...]:
        # A larger graph reaches rarer terms, so its coverage is lower whatever the model.
        request = run.request
        return request.kind, fold(request.concept or ""), request.depth, request.fanout, request.refine, request.aid

    checked = (run for run in runs if run.id != info.id and run.state == "done" and "literature" in run.versions)
    comparable = [run for run in checked if counting(run) == counting(info)]
    newest: dict[tuple[str | None, str | None], RunInfo] = {}
    for run in (info, *comparable):
        if topic(run) == topic(info):
            newest.setdefault((run.request.model, run.request.association), run)
    return comparable, list(newest.values())[1:]
