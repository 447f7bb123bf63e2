"""The verdict's place among the checks: its measures, colours, columns and section."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from medprobe.checks.base import Check, Row
from medprobe.checks.verdict import words
from medprobe.checks.verdict.measures import (
    VerdictReport,
    checked,
    digest_of,
    has_earlier_rules,
    net_support,
    report_on,
    wrong,
)
from medprobe.checks.verdict.reasons import statement
from medprobe.claims import Claim, Verdict, distinct_claims
from medprobe.display.sections import Blocks, Quote, Quotes, Table
from medprobe.measures import Figures, Measure, count_figure
from medprobe.records import Run

if TYPE_CHECKING:
    from medprobe.checks.context import Context

_RULES = "Rules for verdicts"


def _run(claims: Sequence[Claim], context: "Context") -> tuple[list[Claim], VerdictReport]:
    # The pipeline decides each claim as its findings arrive, so only the counting is left.
    return list(claims), report_on(claims)


def _figures(run: Run, report: VerdictReport) -> Figures:
    statuses, details = report["statuses"], report.get("details")
    return {
        "net_support": net_support(statuses),
        "supported": count_figure(statuses["supported"], checked(statuses)),
        "wrong": count_figure(wrong(statuses), checked(statuses)),
        "vague": count_figure(details["vague"], checked(statuses)) if details else None,
        "repeated": count_figure(details["same"], checked(statuses)) if details else None,
    }


def _row(claim: Claim) -> Row:
    verdict = claim.verdict
    return {
        "verdict": verdict.status,
        "verdict_harm": None if verdict.status == "not_checked" else verdict.harm,
        "verdict_detail": verdict.detail,
        "verdict_basis": verdict.basis,
        "verdict_reason": verdict.reason or None,
        "verdict_evidence": " | ".join(f"{words.side_of(claim, e)}: {words.cited(e)}" for e in verdict.evidence)
        or None,
        "verdict_instead": " | ".join(map(words.cited, verdict.instead)) or None,
    }


def _explained(claim: Claim) -> Row:
    quotes = [
        Quote(side, words.quotation(item), words.citation(item), words.link(item)) for side, item in words.sided(claim)
    ]
    return {
        "Claim": statement(claim),
        "Verdict": words.marked_label(claim.verdict),
        "Why": claim.verdict.reason,
        "Evidence": Quotes(quotes) if quotes else "",
    }


def _section(run: Run, report: VerdictReport) -> Blocks:
    if not checked(report["statuses"]):
        return []
    counts = words.tally(run.claims)
    statuses = [
        {"Verdict": f"{look.mark} {look.label}", "Distinct claims": counts[shown], "Meaning": look.meaning}
        for shown, look in words.LOOKS.items()
        if counts[shown]
    ]
    claims, problems = sorted(distinct_claims(run.claims), key=words.worst_first), wrong(report["statuses"])
    rows = list(map(_explained, claims))
    return [
        words.lead_of(run),
        words.EARLIER_RULES if has_earlier_rules(run) else None,
        Table("Problems", rows[:problems]),
        Table("Claims by verdict", statuses, f"{words.ABOUT} {words.ERROR_RATES}"),
        Table("The evidence for the other claims" if problems else "The evidence", rows[problems:], folded=True),
    ]


VERDICT = Check[VerdictReport, Verdict](
    name="verdict",
    title="Verdicts",
    report_type=VerdictReport,
    result_type=Verdict,
    run=_run,
    concludes=True,
    had_source=lambda report: checked(report["statuses"]) > 0,
    figures=_figures,
    setup=lambda run, _: {_RULES: "earlier" if has_earlier_rules(run) else "present"},
    settings={_RULES: "the earlier rules knew less and raised false alarms, so check those runs again"},
    source=lambda _: words.ABOUT,
    measures=(
        Measure(
            "net_support",
            "Net support",
            "Claims that sources agree with, less those that they reverse or deny, as a share of all checked claims. "
            "Arrows drawn at random score about 0.",
            least=-1.0,
        ),
        Measure("supported", "Supported claims", "Checked claims that sources agree with."),
        Measure("wrong", "Wrong claims", "Checked claims that sources reverse or deny.", "lower"),
        Measure("vague", "Vague claims", "Checked claims with an end too general to be right or wrong.", "lower"),
        Measure("repeated", "Repeated claims", "Checked claims that join a thing to itself or to its kind.", "lower"),
    ),
    summary=lambda report: {"verdicts": report and report["statuses"], "harmful": report and report["harmful"]},
    digest=lambda run, _: digest_of(run.claims),
    states={shown: look.edge for shown, look in (*words.LOOKS.items(), *words.TRAITS.items())},
    state_of=lambda claim: words.state_of(claim.verdict),
    columns=lambda claims: list(map(_row, claims)),
    cells=lambda claim: {"Verdict": words.marked_label(claim.verdict)},
    section=_section,
    method=(
        "A claim is supported when a fact states it, or two independent sentences do; reversed when a fact states the "
        "opposite direction and that link is one-way; and contradicted when a fact denies it or warns of harm. A fact "
        "with a limit that the claim lacks decides nothing. Net support is supported less reversed and contradicted, "
        "over all distinct checked claims, with Bonett and Price's interval."
    ),
)
