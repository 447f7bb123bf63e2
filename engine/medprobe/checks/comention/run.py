"""The literature check: how often papers mention both terms of each claim, and how often they would by chance."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from medprobe.checks.comention.measures import LiteratureReport, summarise
from medprobe.checks.comention.pairs import SHUFFLES, ClaimPairs, OnResult
from medprobe.claims import Claim, LiteratureResult
from medprobe.literature.mentions import Ambiguous, Names, wording_of
from medprobe.literature.periods import parse_periods
from medprobe.literature.sources import PUBMED, PUBMED_DESCRIPTION, describe
from medprobe.progress import Progress, silent

if TYPE_CHECKING:
    from medprobe.literature.corpus.counting import Corpus

LIVE_SHUFFLES = 1


def _simulated(result: LiteratureResult) -> LiteratureResult:
    return LiteratureResult(simulated=result.count, note="Counted in simulated abstracts, which are not evidence.")


def check_literature(
    claims: Sequence[Claim],
    source: str | None,
    *,
    names: Names,
    ambiguous: Ambiguous,
    periods: str | None = None,
    literal: bool = False,
    baseline: bool | None = None,
    first: str | None = None,
    progress: Progress = silent,
    on_result: OnResult | None = None,
    api_key: str | None = None,
    opened: "Corpus | None" = None,
) -> tuple[list[Claim], LiteratureReport]:
    """The claims with their literature results, in the same order, and the report.

    `source` is a name from `resolve_source`. Claims about the term `first` are checked first, and `on_result`
    hears of each as it is done. `api_key` is one session's NCBI key; without it the environment's is used.
    `opened` is the source, if that is a corpus and already open.
    """
    spans = parse_periods(periods)
    work = ClaimPairs(claims, lambda term, kind: wording_of(term, kind, names, ambiguous, literal=literal))
    report = LiteratureReport(
        source=source,
        kind="none",
        description="No literature source was chosen",
        fingerprint=None,
        records=None,
        period_records={period.label: None for period in spans},
        outside_records={},
        literal=literal,
        shuffles=0,
        overall=summarise([], [], [], {}),
        relations={},
        versions={},
        warnings=[],
    )
    if source is None:
        work.set_all(lambda _: LiteratureResult())
    elif source == PUBMED:
        from medprobe.literature.pubmed.counting import LiveCounts

        live = LiveCounts(spans, progress, api_key)
        work.count(live, first, progress, on_result)
        if baseline:
            work.shuffle(live, LIVE_SHUFFLES, progress)
            report["shuffles"] = LIVE_SHUFFLES
        report["kind"], report["description"] = "pubmed", PUBMED_DESCRIPTION
        report["records"], report["period_records"] = live.size, live.period_records()
        report["versions"] = {"literature": live.version()} if live.version() else {}
        report["warnings"] = live.warnings([claim.literature for claim in work.claims])
        report["shortfall"] = live.shortfall
    else:
        from medprobe.literature.corpus.counting import open_corpus

        with nullcontext(opened) if opened else open_corpus(source, spans, progress) as corpus:
            info, sizes = corpus.info, corpus.records_by_label()
            work.count(corpus, first, progress, None if info.simulated_by else on_result)
            if baseline is not False and not info.simulated_by:
                work.shuffle(corpus, SHUFFLES, progress)
                report["shuffles"] = SHUFFLES
        report["kind"], report["description"] = "simulated" if info.simulated_by else "corpus", describe(info)
        report["fingerprint"], report["records"] = info.fingerprint, corpus.size
        report["period_records"] = {period.label: sizes.pop(period.label) for period in spans}
        report["outside_records"] = {label: size for label, size in sizes.items() if size}
        report["versions"] = {
            "literature": f"{info.name}: {describe(info)} ({info.records:,} records, {info.fingerprint})"
        }
        if info.simulated_by:
            work.set_all(_simulated)
        report["warnings"] = _corpus_warnings(report, work.claims, info.without_abstract == info.records)
    relations = list(dict.fromkeys(claim.relation for claim in claims))
    report["relations"] = {name: work.coverage([name], report["period_records"]) for name in relations}
    only = report["relations"][relations[0]] if len(relations) == 1 else None
    report["overall"] = only or work.coverage(relations, report["period_records"])
    return work.claims, report


def _corpus_warnings(report: LiteratureReport, claims: Sequence[Claim], titles_only: bool) -> list[str]:
    name = report["source"]
    if report["kind"] == "simulated":
        hits = sum(bool(claim.literature.simulated) for claim in claims)
        return [
            f"The corpus {name} holds simulated abstracts, which are never evidence, so the claims stay unchecked. "
            f"{hits:,} of {len(claims):,} appear in them, which shows only that the models are consistent."
        ]
    if not report["records"]:
        return [f"The corpus {name} is empty; add records with `medprobe corpus add`."]
    warnings = [f"The corpus {name} has no abstracts, so only titles were searched."] if titles_only else []
    if not any(report["period_records"].values()):
        warnings.append(f"No record of the corpus {name} lies in the chosen periods; choose others to see a trend.")
    return warnings
