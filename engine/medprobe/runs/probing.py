"""The first half of the pipeline: run the request's probe, and write what it finds into the run."""

from collections.abc import Callable, Collection, Sequence

from medprobe.aids.briefing import run_prompts
from medprobe.checks.metrics import summarise
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.display.numbers import counted
from medprobe.files import atlas
from medprobe.models.asking import Asker, MemoryJournal
from medprobe.models.base import Model
from medprobe.models.provenance import model_version, reply_warnings
from medprobe.probes.aids import SOURCES, TERMS
from medprobe.probes.base import Findings, ProbeContext, probe_report
from medprobe.probes.registry import probe_of
from medprobe.records import Run
from medprobe.runs.autosave import Autosave
from medprobe.runs.early import EarlyVerdicts
from medprobe.runs.journal import RunJournal
from medprobe.vocabulary.lookup import is_ready

_NAMES_SHOWN = 3


def _ground_if_ready(terms: Sequence[Term]) -> Sequence[Term]:
    return ground_terms(terms) if is_ready() else ()


def _unaided_warning(concepts: Collection[str]) -> str:
    names = "; ".join(sorted(concepts)[:_NAMES_SHOWN]) + ("; …" if len(concepts) > _NAMES_SHOWN else "")
    return (
        f"The aid had nothing for questions on {counted(len(concepts), 'concept')} ({names}), so they were put plainly."
    )


def probe(run: Run, model: Model, autosave: Autosave, *, retry_unanswered: bool) -> None:
    """Fill `run` from its journal, asking the model only what the journal lacks."""
    request = run.info.request
    if (ask := probe_of(request).run) is None:
        return
    journal = RunJournal(run.info.id)
    earlier = RunJournal(request.grown_from) if request.grown_from else MemoryJournal()
    is_new = not (run.nodes or run.claims)
    early = EarlyVerdicts()

    def write(found: Findings) -> None:
        # Checks made on earlier claims no longer describe these.
        run.reports = {"probe": {**probe_report(run), **found.report}}
        run.claims, run.nodes, run.answers, run.skipped = found.claims, found.nodes, found.answers, found.skipped
        if found.report.get("grounded"):
            early.give(run)

    def show(findings: Callable[[], Findings]) -> None:
        def apply() -> None:
            write(findings())
            run.info.summary = summarise(run)

        # While a continued run replays its journal, what is stored is further along than the replay.
        if journal.grown or is_new:
            autosave.changed(apply)

    asker = Asker(model, journal, request.repeat, autosave.progress, retry_unanswered, earlier=earlier)
    try:
        with run_prompts(request, model, autosave.progress) as prompts:
            found = ask(request, ProbeContext(asker, prompts, show, ground=_ground_if_ready))
        if request.aid in (TERMS, SOURCES):
            found.report["versions"] = {**found.report.get("versions", {}), "Atlas, for the aid": atlas.version()}
        if prompts.unaided:
            found.report["warnings"] = [*found.report.get("warnings", ()), _unaided_warning(prompts.unaided)]
        autosave.settle()
        write(found)
    finally:
        doubts = reply_warnings(journal.every_reply())
        warnings = dict.fromkeys([*probe_report(run).get("warnings", ()), *model.warnings, *doubts])
        run.reports["probe"] = {**probe_report(run), **journal.usage(), "warnings": list(warnings)}
    run.reports["probe"]["complete"] = True
    if version := model_version(model, journal.every_reply()):
        run.info.versions.setdefault("model", version)
