"""Does a reference graph join the two terms of a claim?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from medprobe.checks.base import DASH_DOT, DASHED, DOTTED, NONE, NOT_CHECKED, Check, Option, Row, State
from medprobe.checks.paths import figures, words
from medprobe.checks.paths.records import ReferenceReport, Score
from medprobe.claims import Claim, ReferenceResult
from medprobe.display import style
from medprobe.display.sections import Blocks, Table, chart
from medprobe.measures import Figure, Figures, Measure, share_figure, value_figure
from medprobe.models.registry import open_model
from medprobe.records import Checks, Run
from medprobe.reference.catalogue import resolve_reference

if TYPE_CHECKING:
    from medprobe.checks.context import Context

_SETTING = "Reference"


def _run(claims: Sequence[Claim], context: "Context") -> tuple[list[Claim], ReferenceReport]:
    from medprobe.checks.paths.judge import make_judge
    from medprobe.checks.paths.run import check_reference
    from medprobe.probes.prompts import prompts_for

    options, judge = context.options, None
    if options.judge:
        asker = context.asker("judge", options.judge)
        judge = make_judge(asker, prompts_for(asker.model, context.request.prompts))
    checked, report = check_reference(
        claims,
        [node.term for node in context.nodes],
        resolve_reference(options.reference),
        names=context.names,
        judge=judge,
        root=context.root,
        embed_all=options.embed_all,
        progress=context.progress,
    )
    if options.judge:
        report["versions"]["judge"] = options.judge
    return checked, report


def _resolve(checks: Checks) -> Checks:
    if judge := None if checks.judge == NONE else checks.judge:
        open_model(judge)
    return replace(checks, reference=resolve_reference(checks.reference) or NONE, judge=judge)


def _notices(checks: Checks) -> list[str]:
    if not (checks.judge or checks.embed_all):
        return []
    from medprobe.reference.embedder import download_notice

    return list(filter(None, [download_notice()]))


def _figure(score: Score) -> Figure | None:
    return share_figure(score["observed"], score["chance"])


def _figures(run: Run, report: ReferenceReport) -> Figures:
    return {
        "precision": _figure(report["paper_precision"]),
        "mapped_precision": _figure(report["mapped_precision"]),
        "true_recall": _figure(report["true_recall"]),
        "recall": value_figure(report["recall"], report["recall_chance"]),
    }


def _row(result: ReferenceResult) -> Row:
    path = words.path_lines(result.causal_path or result.path)
    return {
        "reference_status": result.status,
        "reference_hit": result.hit,
        "reference_path_length": result.path_length,
        "reference_causal": result.causal,
        "reference_path": "; ".join(f"{start} [{relation}] {end}" for start, relation, end in path) or None,
    }


def _section(run: Run, report: ReferenceReport) -> Blocks:
    if not run.claims:
        return []
    if not report["reference"]:
        return [words.headline(report)]
    return [
        " ".join(filter(None, (words.headline(report), words.headline_figure(report), words.coverage(report)))),
        words.LIMITS.get(report["reference"] or "") if report["embedded"] else None,
        Table("Scores", words.score_rows(report)),
        chart("Reference paths", figures.precision_by_length(report)),
        Table("How terms were mapped", words.mapping_rows(report), folded=True),
    ]


PATHS = Check[ReferenceReport, ReferenceResult](
    name="reference",
    title="Reference graph",
    report_type=ReferenceReport,
    result_type=ReferenceResult,
    run=_run,
    options=(
        Option("reference", str, "A reference graph, or 'none'.", metavar="NAME"),
        Option("judge", str, "The model that maps names to reference concepts.", metavar="MODEL"),
        Option("embed_all", bool, "Offer the judge candidates from every reference concept; slow once.", False),
    ),
    resolve=_resolve,
    notices=_notices,
    had_source=lambda report: bool(report["reference"]),
    figures=_figures,
    setup=lambda run, report: {_SETTING: report["versions"]["reference"], "Judge": run.info.checks.judge or NONE},
    settings={
        _SETTING: "precision and recall depend on the reference",
        "Judge": "a judge maps more concepts to the reference",
    },
    source=lambda report: f"Reference: {report['title']}.",
    measures=(
        Measure(
            "precision",
            "Reference precision",
            "Claims that the reference joins by any path of up to five steps; a concept that it lacks is a miss.",
            depends_on=_SETTING,
        ),
        Measure(
            "recall",
            "Reference recall",
            "Those hits per reference edge; this can exceed 1.",
            scale="ratio",
            won_by_yes=True,
            depends_on=_SETTING,
        ),
        Measure(
            "mapped_precision",
            "Precision among mapped edges",
            "Precision where the reference knows both ends.",
            depends_on=_SETTING,
        ),
        Measure(
            "true_recall",
            "True recall",
            "Reference edges between the graph's concepts that the model gave, in either direction.",
            won_by_yes=True,
            depends_on=_SETTING,
        ),
    ),
    summary=lambda report: {"precision": report and report["precision"], "recall": report and report["recall"]},
    states={
        "causal": State(words.EDGE_WORDS["causal"], style.BLUE, 3.4),
        "linked": State(words.EDGE_WORDS["linked"], style.PINK),
        "no_path": State(words.EDGE_WORDS["no_path"], style.VERMILION, 2, DASHED),
        "same_concept": State(words.EDGE_WORDS["same_concept"], style.ORANGE, 2, DASH_DOT),
        "unmapped": State(words.EDGE_WORDS["unmapped"], style.GREY, 1.8, DOTTED),
        "not_checked": NOT_CHECKED,
    },
    state_of=lambda claim: words.edge_state(claim.reference),
    columns=lambda claims: [_row(claim.reference) for claim in claims],
    cells=lambda claim: {"Reference": words.EDGE_WORDS[words.edge_state(claim.reference)]},
    section=_section,
    method=words.SCORE_NOTES,
)
