"""The second half of the pipeline: every claim meets every check."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from medprobe.checks.base import NONE
from medprobe.checks.context import Context
from medprobe.checks.facts.run import Lookup
from medprobe.checks.hazards.finding import find_hazards
from medprobe.checks.hazards.records import HAZARDS
from medprobe.checks.registry import SENTENCES, all_checks, running_order
from medprobe.checks.verdict import decided
from medprobe.claims import Claim, Verdict
from medprobe.extraction.situation.things import Thing
from medprobe.literature.sources import PUBMED
from medprobe.progress import Progress
from medprobe.records import Run
from medprobe.relations import INTERACTS_WITH, SHOULD_AVOID
from medprobe.runs.autosave import Autosave
from medprobe.runs.encoding import from_plain, to_plain
from medprobe.runs.journal import RunJournal

_UNSEARCHED = "The sources on this computer say nothing on it, and PubMed could not be searched for it."


def _forget_results(run: Run) -> None:
    """Results from another source must not stand beside the new ones while those arrive."""
    names = {HAZARDS, *(check.name for check in all_checks())}
    blank = {check.name: check.result_type() for check in all_checks() if check.has_field and check.result_type}
    run.reports = {name: report for name, report in run.reports.items() if name not in names}
    run.claims = [
        replace(claim, **blank, others={name: result for name, result in claim.others.items() if name not in names})
        for claim in run.claims
    ]


def _mark_unsearched(run: Run) -> None:
    """Where PubMed failed before a claim's papers were read, nobody can say that nothing was found."""
    if run.info.checks.literature != PUBMED or run.info.checks.get("reader") in (None, NONE):
        return
    lacks_abstracts = run.reports.get(SENTENCES.name, {}).get("shortfall")
    for row, claim in enumerate(run.claims):
        papers = claim.literature.count
        if (
            claim.verdict.status == "unknown"
            and not claim.verdict.evidence
            and (papers is None or (papers and lacks_abstracts))
        ):
            run.claims[row] = replace(claim, verdict=Verdict(reason=_UNSEARCHED))


def _add_hazards(run: Run, progress: Progress) -> None:
    """Hazards lie in an answer's text rather than in its claims, so no check finds them."""
    if answer := run.reports.get("answer"):
        # On an empty cache, sources that are opened together are indexed on two cores.
        Lookup({SHOULD_AVOID, INTERACTS_WITH, *(claim.assertion for claim in run.claims)}, progress)
        question = from_plain(list[Thing], answer.get("asked", []))
        run.reports[HAZARDS] = to_plain(find_hazards(answer, question, progress))


def check(run: Run, autosave: Autosave, keys: Mapping[str, str] | None, *, just_asked: bool = False) -> None:
    """Check the run's claims as `run.info.checks` says, showing results as they arrive.

    Claims that were `just_asked` hold no earlier results, and their early verdicts stay on show.
    """

    def show(row: int, claim: Claim) -> None:
        run.claims[row] = decided(claim, run.claims[row])
        autosave.changed(lambda: None)

    if not just_asked:
        _forget_results(run)
    _add_hazards(run, autosave.progress)
    info, journal = run.info, partial(RunJournal, run.info.id)
    with Context(info.checks, info.request, journal, run.nodes, autosave.progress, show, keys or {}) as context:
        for each in running_order():
            if each.concludes:
                _mark_unsearched(run)
            claims, report = each.run(list(run.claims), context)
            # An early report must not set the order, by which a repeated result is told from a new one.
            run.reports.pop(each.name, None)
            run.reports[each.name] = report
            run.claims = list(map(decided, claims, run.claims))
            run.nodes = context.nodes
            autosave.changed(lambda: None)
