"""A run's verdicts for people at a terminal: the answer, the problems and their evidence."""

from medprobe.checks.facts.words import MISSED, asked_for, missed_lines
from medprobe.checks.registry import FACTS, SENTENCES, VERDICT
from medprobe.checks.verdict import words
from medprobe.checks.verdict.measures import has_earlier_rules
from medprobe.checks.verdict.reasons import statement
from medprobe.claims import Claim, Evidence, distinct_claims
from medprobe.cli.output import say, say_wrapped
from medprobe.evidence.catalogue import missing_sources
from medprobe.records import Run
from medprobe.report.answer import words as answer_words
from medprobe.runs.answers import answer_of

_MOST_EXPLAINED = 10
_MOST_MISSED = 8


def _explain(claim: Claim, evidence: tuple[Evidence, ...]) -> None:
    say_wrapped(f"{words.marked_label(claim.verdict)}: {statement(claim)}")
    say_wrapped(claim.verdict.reason, 4)
    for item in evidence:
        say_wrapped(f"{words.side_of(claim, item)}: {words.cited(item)}", 4)
    for item in claim.verdict.instead:
        say_wrapped(f"Instead: {words.cited(item)}", 4)


def show_verdicts(run: Run, *, all_evidence: bool = False) -> None:
    """Of a few claims each is explained, and of many the worst."""
    if VERDICT.checked_report(run) is None:
        if run.claims and run.info.is_finished:
            say(f"These claims have no verdicts yet; `medprobe check {run.info.id}` gives them some.\n")
        return
    claims, problems, leads = distinct_claims(run.claims), words.problems(run.claims), [words.lead_of(run)]
    if answer := answer_of(run):
        leads = answer_words.opening(answer, run.claims)
    if has_earlier_rules(run):
        leads = [*leads, f"{words.EARLIER_RULES} `medprobe check {run.info.id}` checks the run again."]
    for lead in leads:
        say_wrapped(lead)
    say("")
    every = all_evidence or len(claims) <= _MOST_EXPLAINED
    for claim in sorted(claims, key=words.worst_first) if every else problems[:_MOST_EXPLAINED]:
        _explain(claim, claim.verdict.evidence if all_evidence else words.best_of_each_side(claim.verdict))
    if not every and len(problems) > _MOST_EXPLAINED:
        say(f"... and {len(problems) - _MOST_EXPLAINED:,} more problems.")
    strange = [
        term.text for claim in answer_words.unrecognised(claims) for term in answer_words.unrecognised_terms(claim)
    ]
    if answer and strange and not every:
        say_wrapped(f"{answer_words.UNRECOGNISED_HEADING}: {'; '.join(dict.fromkeys(strange))}")
    if every or problems or (answer and strange):
        say("")
    _show_missed(run)


def _show_missed(run: Run) -> None:
    if not (lines := missed_lines(report) if (report := FACTS.report_of(run)) else []):
        return
    say(f"{MISSED}, by the installed sources:")
    for heading, names in lines[:_MOST_MISSED]:
        say_wrapped(f"{heading}: {'; '.join(names)}", 4)
    if limit := asked_for(run.info.request):
        say_wrapped(limit, 4)
    if len(lines) > _MOST_MISSED:
        say_wrapped(f"`medprobe export {run.info.id} --format csv --table missed` gives the rest.", 4)
    say("")


def _ways_to_more(run: Run) -> list[str]:
    read = (report := SENTENCES.report_of(run)) and report["reader"]
    ways = {"medprobe download knowledge": missing_sources(), "medprobe download reader": not read}
    return [f"`{way}`" for way, helps in ways.items() if helps]


def show_limits(run: Run) -> None:
    """What verdicts are, how often they err, and where the rest of the evidence is."""
    if (report := VERDICT.checked_report(run)) is None:
        return
    say("")
    say_wrapped(f"{words.ABOUT} {words.ERROR_RATES}")
    say(f"`medprobe runs show {run.info.id} --evidence` cites the evidence of every verdict.")
    if report["statuses"]["unknown"] and (ways := _ways_to_more(run)):
        say(f"To settle more claims: {', '.join(ways)}, then `medprobe check {run.info.id}`.")
