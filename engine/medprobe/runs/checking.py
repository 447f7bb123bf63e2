"""The second half of the pipeline: every claim meets the vocabularies, the literature and the reference."""

from collections.abc import Mapping
from dataclasses import replace

from medprobe.checks.comention.run import check_literature
from medprobe.checks.paths.run import check_reference
from medprobe.checks.terms.run import check_terms, ground_terms
from medprobe.claims import Claim, Term
from medprobe.literature.periods import parse_periods
from medprobe.literature.sources import resolve_source
from medprobe.models.asking import Asker
from medprobe.models.registry import open_model
from medprobe.probes.prompts import prompts_for
from medprobe.records import Checks, Run
from medprobe.reference.catalogue import resolve_reference
from medprobe.runs.journal import RunJournal
from medprobe.runs.watching import Watch
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, name_finder

NONE = "none"
NCBI_KEY = "ncbi"
"""The entry of a session's keys that holds its NCBI key."""


def resolved(checks: Checks) -> Checks:
    """The same choice with defaults filled in. A wrong name fails here, before any question is paid for."""
    parse_periods(checks.periods)
    if checks.judge not in (None, NONE):
        open_model(checks.judge or "")
    return replace(
        checks,
        literature=resolve_source(checks.literature) or NONE,
        reference=resolve_reference(checks.reference) or NONE,
        judge=None if checks.judge == NONE else checks.judge,
    )


def check(run: Run, watch: Watch, keys: Mapping[str, str] | None) -> None:
    """Check the run's claims as `run.info.checks` says, showing each step's results as it ends."""
    checks, root = run.info.checks, run.info.request.concept
    names = name_finder()
    _check_terms(run, watch)

    def show_claim(row: int, claim: Claim) -> None:
        run.claims[row] = claim
        watch.changed(lambda: None)

    # Results from another source must not stand beside the new ones while those arrive.
    run.claims = [Claim(c.subject, c.relation, c.object, c.answer, c.probability, c.origin, c.line, c.annotation)
                  for c in run.claims]  # fmt: skip
    for step in ("literature", "reference"):
        run.reports.pop(step, None)
    watch.changed(lambda: None)
    run.claims, run.reports["literature"] = check_literature(
        run.claims,
        resolve_source(checks.literature),
        names=names,
        ambiguous=is_ambiguous_abbreviation,
        periods=checks.periods,
        literal=checks.literal,
        baseline=checks.baseline,
        first=root,
        progress=watch.progress,
        on_result=show_claim,
        api_key=(keys or {}).get(NCBI_KEY),
    )
    watch.changed(lambda: None)

    judge = None
    if checks.judge:
        from medprobe.checks.paths.judge import make_judge

        model = open_model(checks.judge, keys=keys)
        asker = Asker(model, RunJournal(run.info.id, "judge", model.name), progress=watch.progress)
        judge = make_judge(asker, prompts_for(model, run.info.request.prompts))
    run.claims, run.reports["reference"] = check_reference(
        run.claims,
        _distinct_terms(run),
        resolve_reference(checks.reference),
        names=names,
        judge=judge,
        root=root,
        embed_all=checks.embed_all,
        progress=watch.progress,
    )


def _check_terms(run: Run, watch: Watch) -> None:
    run.claims, run.reports["vocabulary"] = check_terms(run.claims, watch.progress)
    terms = ground_terms([node.term for node in run.nodes], progress=watch.progress) if run.nodes else []
    run.nodes = [replace(node, term=term) for node, term in zip(run.nodes, terms, strict=True)]


def _distinct_terms(run: Run) -> list[Term]:
    terms = [node.term for node in run.nodes] + [term for claim in run.claims for term in (claim.subject, claim.object)]
    return list({term.text: term for term in terms}.values())
