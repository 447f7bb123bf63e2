"""From a request to a stored, checked run."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from medprobe import __version__
from medprobe.checks.base import NONE
from medprobe.checks.metrics import measure, summarise
from medprobe.checks.registry import resolved
from medprobe.claims import Claim, Skipped
from medprobe.errors import InputError, Stopped, StorageError, describe
from medprobe.files.database import reusing_connections
from medprobe.models.base import Model
from medprobe.models.registry import open_model
from medprobe.parsing.folding import tidy
from medprobe.probes.prompts import prompts_for
from medprobe.progress import Progress, silent
from medprobe.records import Checks, Request, Run, RunInfo
from medprobe.runs import store
from medprobe.runs.checking import check
from medprobe.runs.placing import nodes_of_claims
from medprobe.runs.probing import probe
from medprobe.runs.requests import fingerprint, validated
from medprobe.runs.watching import Watch

Keys = Mapping[str, str] | None


def _new_info(request: Request, checks: Checks) -> RunInfo:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return RunInfo(store.new_id(), request, checks, created=created, versions={"medprobe": __version__})


def stored_run_id(request: Request, model: Model) -> str | None:
    """The run that already asks this of this model, if there is one."""
    return store.find_run(fingerprint(validated(replace(request, model=model.name)), model))


def fresh_request(request: Request, model: Model) -> Request:
    """The same request under the next unused repeat number, which neither the store nor the cache answers."""
    request = replace(request, repeat=request.repeat + 1)
    return fresh_request(request, model) if stored_run_id(request, model) else request


def open_run(request: Request, checks: Checks, model: Model) -> Run:
    """The stored run for this request, or a new one. Nothing is asked until `execute`."""
    request, checks = validated(replace(request, model=model.name)), resolved(checks)
    info = _new_info(request, checks)
    info.endpoint, info.prompt_set = model.endpoint, prompts_for(model, request.prompts).name
    run = store.load_run(store.create_run(Run(info), fingerprint(request, model)))
    run.info.checks = checks
    return run


def open_claims_run(
    claims: Sequence[Claim],
    skipped: Sequence[Skipped],
    *,
    source: str,
    model: str | None = None,
    concept: str | None = None,
    single_prompt: bool = False,
    checks: Checks,
) -> Run:
    """A run for claims made elsewhere; `model` is the user's name for whatever wrote them."""
    request = Request("verify", tidy(model or "") or None, concept, source=tidy(source), single_prompt=single_prompt)
    request, checks = validated(request), resolved(checks)
    run = Run(_new_info(request, checks), nodes_of_claims(claims, concept), list(claims), skipped=list(skipped))
    content = [
        (c.subject.text, c.subject.given_id, c.relation, c.object.text, c.object.given_id, c.line) for c in claims
    ]
    run_id = store.create_run(run, fingerprint(request, None, [content, skipped]))
    if run_id != run.info.id:
        run.info = replace(store.activity(run_id).info, checks=checks)
    return run


def needs_model(run: Run) -> bool:
    """Whether questions remain to be asked."""
    return run.info.request.kind != "verify" and not run.reports.get("probe", {}).get("complete")


def open_to_continue(run_id: str, keys: Keys = None, *, retry_unanswered: bool = False) -> tuple[Run, Model | None]:
    """A stored run, and its model if anything remains to be asked."""
    run = store.load_run(run_id)
    if run.info.recorded:
        raise InputError("A recorded example is complete as it is; start a run of your own.")
    if run.info.request.kind == "verify" or not (needs_model(run) or retry_unanswered):
        return run, None
    model = open_model(run.info.request.model or "", keys=keys)
    if model.endpoint != run.info.endpoint:
        raise InputError(
            f"This run asked {model.name} at {run.info.endpoint}, but that name now leads to {model.endpoint}; "
            "restore the earlier address to continue it, or start a new run."
        )
    return run, model


def execute(
    run: Run, model: Model | None, progress: Progress = silent, *, retry_unanswered: bool = False, keys: Keys = None
) -> Run:
    """Ask `model` whatever is still open, then check the claims. With no model, only check.

    A failure or a stop is stored with the run, which can then be continued, and is raised again.
    """
    info, watch = run.info, Watch(run, progress)
    with store.working_on(info.id), reusing_connections():
        info.state, info.message = "running", None
        store.save_run(run)
        try:
            watch.progress("Starting", 0, None)
            # Replaying a finished run of abstracts refills its corpus, should that have been removed.
            if model and (needs_model(run) or retry_unanswered or info.request.kind == "abstracts"):
                run.reports.get("probe", {}).pop("complete", None)
                probe(run, model, watch, retry_unanswered=retry_unanswered)
                info.summary = summarise(run)
            if info.request.kind != "abstracts":
                check(run, watch, keys)
            _conclude(run)
        except BaseException as error:
            _halt(run, watch, error)
            raise
        store.save_run(run)
    return run


def _conclude(run: Run) -> None:
    info, reports = run.info, run.reports.values()
    info.summary = summarise(run)
    info.warnings = list(dict.fromkeys(warning for report in reports for warning in report.get("warnings", ())))
    info.versions = {key: value for key, value in info.versions.items() if key in ("medprobe", "model")}
    for report in reports:
        info.versions |= report.get("versions", {})
    if info.checks.judge:
        info.versions["judge"] = info.checks.judge
    info.metrics = measure(run)
    info.state = "stopped" if needs_model(run) else "done"


def _halt(run: Run, watch: Watch, error: BaseException) -> None:
    stopped = isinstance(error, Stopped | KeyboardInterrupt)
    run.info.state = "stopped" if stopped else "failed"
    run.info.message = (str(error) or None) if stopped else describe(error)
    try:
        watch.settle()
        store.save_run(run)
    except StorageError:
        pass  # the first error is the one to report; the run then shows as interrupted


def last_checks(run_id: str) -> Checks:
    """The checks to repeat for a run. Where it had no literature, or had an example's, the user's default applies."""
    info = store.activity(run_id).info
    return replace(info.checks, literature=None) if info.recorded or info.checks.literature == NONE else info.checks


def open_for_check(run_id: str, checks: Checks) -> Run:
    """A stored run with another choice of checks. A recorded example is copied into the user's store first."""
    run, checks = store.load_run(run_id), resolved(checks)
    if run.info.request.kind == "abstracts":
        raise InputError(f"Run {run_id} holds simulated abstracts, not claims; name a graph or a dataset to check.")
    if run.info.recorded:
        run.info = replace(copy.deepcopy(run.info), id=store.new_id(), recorded=False)
        run = store.load_run(store.create_run(run, f"copy of {run_id}", store.exchanges(run_id)))
    run.info.checks = checks
    return run


def recheck(run_id: str, checks: Checks, progress: Progress = silent, keys: Keys = None) -> Run:
    """Check a stored run again, asking its model nothing."""
    return execute(open_for_check(run_id, checks), None, progress, keys=keys)
