"""Do papers mention both terms of a claim, period by period?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from medprobe.checks.base import DASHED, DOTTED, NONE, NOT_CHECKED, Check, Option, Row, State
from medprobe.checks.comention import figures, words
from medprobe.checks.comention.measures import LiteratureReport
from medprobe.claims import Claim, LiteratureResult
from medprobe.display import style
from medprobe.display.sections import Blocks, Pubmed, Table, chart
from medprobe.literature.periods import parse_periods
from medprobe.literature.sources import PUBMED, resolve_source
from medprobe.measures import Figure, Figures, Measure, breakdown_key, share_figure, value_figure
from medprobe.models.registry import model_title
from medprobe.probes.abstracts.probe import SIMULATED
from medprobe.records import Checks, Run

if TYPE_CHECKING:
    from medprobe.checks.context import Context

_SETTING = "Literature"
_PMIDS_SHOWN = 3


def _run(claims: Sequence[Claim], context: "Context") -> tuple[list[Claim], LiteratureReport]:
    from medprobe.checks.comention.run import check_literature
    from medprobe.checks.context import NCBI_KEY
    from medprobe.vocabulary.lookup import is_ambiguous_abbreviation

    return check_literature(
        claims,
        context.source,
        names=context.names,
        ambiguous=is_ambiguous_abbreviation,
        periods=context.options.periods,
        literal=context.options.literal,
        baseline=context.options.baseline,
        first=context.root,
        progress=context.progress,
        on_result=context.show,
        api_key=context.keys.get(NCBI_KEY),
        opened=context.corpus,
    )


def _resolve(checks: Checks) -> Checks:
    parse_periods(checks.periods)
    return replace(checks, literature=resolve_source(checks.literature) or NONE)


def _notices(checks: Checks) -> list[str]:
    if checks.literature != PUBMED:
        return []
    from medprobe.literature.pubmed.query import DISCLAIMER_URL

    return [f"{words.SENT_TO_PUBMED} NCBI's disclaimer and copyright notice: {DISCLAIMER_URL}"]


def _figures(run: Run, report: LiteratureReport) -> Figures:
    overall, chance = report["overall"], report["overall"]["chance"]
    found: dict[str, Figure | None] = {
        "coverage": share_figure(overall["coverage"], chance["coverage"]["value"] if chance else None),
        "testable_coverage": share_figure(overall["testable"], chance["testable"]["value"] if chance else None),
        "enriched": share_figure(overall["enriched"], chance["enriched"]["value"] if chance else None),
    }
    for relation, coverage in report["relations"].items():
        for period, own in coverage["periods"].items():
            by_chance = own["chance"]["value"] if own["chance"] else None
            found[breakdown_key("coverage", relation, period)] = share_figure(own["coverage"], by_chance)
            found[breakdown_key("mentions", relation, period)] = value_figure(own["mean_count"])
    return found


def _setup(run: Run, report: LiteratureReport) -> dict[str, str]:
    size = f" ({report['source']}, {report['records']:,} records)" if report["kind"] == "corpus" else ""
    return {
        _SETTING: report["description"].rstrip(".") + size,
        "Periods": ", ".join(report["period_records"]),
        "Literature matching": "literal" if report["literal"] else "with synonyms",
    }


def _pmids(result: LiteratureResult) -> list[str]:
    return list(dict.fromkeys(pmid for found in result.pmids.values() for pmid in found))


def _columns(claims: Sequence[Claim]) -> list[Row]:
    results = [claim.literature for claim in claims]
    periods = dict.fromkeys(period for result in results for period in result.periods)
    periods |= dict.fromkeys(sorted({period for result in results for period in result.outside}))

    def row(result: LiteratureResult) -> Row:
        counts = result.periods | result.outside
        # `outside` lists only counts above zero.
        absent = 0 if result.count is not None and result.query is None else None
        return {
            "literature_status": result.status,
            "literature_count": result.count,
            "literature_expected": result.expected,
            **{f"count {period}": counts.get(period, absent) for period in periods},
            "retracted_count": result.retracted,
            "simulated_count": result.simulated,
            "sample_pmids": "; ".join(_pmids(result)) or None,
            "literature_note": result.note,
        }

    return list(map(row, results))


def _cells(claim: Claim) -> Row:
    pmids = _pmids(claim.literature)[:_PMIDS_SHOWN]
    return {
        "Literature": words.status_with_count(claim.literature),
        "In simulated abstracts": claim.literature.simulated,
        "Some PMIDs": Pubmed(pmids) if pmids else None,
    }


def _section(run: Run, report: LiteratureReport) -> Blocks:
    if not run.claims:
        return []
    if report["kind"] == "none":
        return ["The claims were not checked against the literature."]
    source = f"Source: {words.source_title(report)}."
    if report["kind"] == "simulated":
        return [f"{source} {SIMULATED}"]
    counts = report["overall"]["statuses"]
    statuses = [
        {"Result": label, "Distinct claims": counts[status], "Meaning": words.STATUS_MEANINGS[status]}
        for status, label in words.STATUS_WORDS.items()
    ]
    coverage = figures.coverage_figure([(model_title(run.info.request.model), report)])
    return [
        f"{source} {words.CO_MENTION}",
        Table("Claims by result", statuses),
        chart("Literature by period", coverage),
        "Lines on the bars are 95% intervals. A period with more records finds more claims." if coverage else None,
        chart("Mean counts by period", figures.paper_figure(report), folded=True),
        Table("Figures by period", words.period_rows(report), folded=True),
    ]


COMENTION = Check[LiteratureReport, LiteratureResult](
    name="literature",
    title="Literature",
    report_type=LiteratureReport,
    result_type=LiteratureResult,
    run=_run,
    options=(
        Option("literature", str, "A corpus, 'pubmed' or 'none'.", metavar="NAME"),
        Option("periods", str, "Such as 2009-2014,2015-2019,2020-2024."),
        Option("literal", bool, "Match terms as written, without synonyms.", False, off="synonyms"),
        Option("baseline", bool, "Shuffle pairs for a chance level. Default: not on live PubMed."),
    ),
    resolve=_resolve,
    notices=_notices,
    had_source=lambda report: report["kind"] in ("corpus", "pubmed"),
    figures=_figures,
    setup=_setup,
    settings={
        _SETTING: "coverage depends on the source and rises with its size",
        "Periods": "each period shows only the runs that used it",
        "Literature matching": "synonyms raise coverage",
    },
    source=lambda report: f"Literature: {words.source_title(report)}. {words.CO_MENTION}",
    measures=(
        Measure(
            "coverage",
            "Literature coverage",
            "Claims whose two terms appear together in at least one record, which favours common terms.",
            depends_on=_SETTING,
            caveat=words.CO_MENTION,
        ),
        Measure(
            "testable_coverage",
            "Coverage of testable claims",
            "Coverage without claims that are too rare to tell.",
            depends_on=_SETTING,
            caveat=words.CO_MENTION,
        ),
        Measure(
            "enriched",
            "Claims often mentioned together",
            "Claims whose terms appear together well beyond chance.",
            depends_on=_SETTING,
            caveat=words.CO_MENTION,
        ),
    ),
    states={
        "enriched": State(words.STATUS_WORDS["enriched"], style.BLUE, 3.4),
        "mentioned": State(words.STATUS_WORDS["mentioned"], style.SKY),
        "not_found": State(words.STATUS_WORDS["not_found"], style.VERMILION, 2, DASHED),
        "too_rare": State(words.STATUS_WORDS["too_rare"], style.GREY, 1.8, DOTTED),
        "not_checked": NOT_CHECKED,
    },
    state_of=lambda claim: claim.literature.status,
    columns=_columns,
    cells=_cells,
    section=_section,
    method=(
        "A claim's count is the number of records whose title or abstract mentions both of its terms. Coverage is the "
        "share of distinct claims with at least one record; chance is the same share for the same terms paired at "
        f"random. {words.CO_MENTION}"
    ),
)
