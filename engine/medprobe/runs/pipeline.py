"""From a request to a stored, checked run. A run is opened, which changes no result, and then executed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from medprobe import __version__
from medprobe.checks.metrics import measure, summarise
from medprobe.checks.registry import refuse_unfit, resolved
from medprobe.claims import Claim, Skipped
from medprobe.errors import InputError, Stopped, StorageError, describe
from medprobe.files.database import reusing_connections
from medprobe.models.base import Model
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.parsing.folding import tidy
from medprobe.probes.base import probe_report
from medprobe.probes.prompts import prompts_for
from medprobe.probes.registry import probe_of
from medprobe.probes.verify.placing import nodes_of_claims
from medprobe.progress import Progress, silent
from medprobe.records import Changes, Checks, Request, Run, RunInfo
from medprobe.runs import store
from medprobe.runs.autosave import Autosave
from medprobe.runs.checking import check
from medprobe.runs.choices import Predecessor, checks_to_repeat
from medprobe.runs.probing import probe
from medprobe.runs.requests import fingerprint, validated

Keys = Mapping[str, str] | None


@dataclass(slots=True)
class OpenedRun(Run):
    """A run as it stood when it was opened, with the options that it is about to be given.

    Another job may change it before `execute` holds it, so `execute` loads it again and only then applies `changes`.
    """

    # None continues the run, or its draft, with the options that it has.
    changes: dict[str, Any] | None = None
    # Whether its claims were just read from the user's file, and so stand in for the stored ones.
    just_read: bool = False
    # Why a finished run is given as it is stored, without being checked again.
    left_as_stored: list[str] = field(default_factory=list)
    # The result whose sources the user expects this one to have.
    follows: Predecessor | None = None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _given(checks: Changes) -> dict[str, Any]:
    return checks.given() if isinstance(checks, Checks) else {k: v for k, v in checks.items() if v is not None}


def _new_info(request: Request, changes: Mapping[str, Any]) -> RunInfo:
    checks = resolved(Checks().changed(changes))
    refuse_unfit(checks, request)
    return RunInfo(store.new_id(), request, checks, created=_now(), versions={"medprobe": __version__})


def last_checks(run_id: str) -> Checks:
    """The checks to repeat for a run. Somebody else's choice never sends or downloads anything."""
    return checks_to_repeat(store.activity(run_id).info)


def predecessor(run_id: str, changes: Changes) -> Predecessor:
    return Predecessor(store.activity(run_id).info, frozenset(_given(changes)), store.has_foreign_checks(run_id))


def _opened(run: Run, changes: dict[str, Any] | None, *, repeated: bool = False) -> OpenedRun:
    opened = OpenedRun(run.info, run.nodes, run.claims, run.answers, run.skipped, run.reports, changes)
    try:
        if changes is not None:
            opened.info.checks = resolved(checks_to_repeat(run.info).changed(changes))
            refuse_unfit(opened.info.checks, run.info.request)
    except InputError as error:
        # Asking for the same run again must still give it once its corpus or reference has been removed.
        if changes or not repeated or run.info.state != "done":
            raise
        opened.left_as_stored = [f"This is the stored result, which could not be checked again. {error}"]
    return opened


def stored_run_id(request: Request, model: Model) -> str | None:
    """The run that already asks this of this model, if there is one."""
    return store.find_run(fingerprint(validated(replace(request, model=model.name)), model))


def fresh_request(request: Request, model: Model) -> Request:
    """The same request under the next unused repeat number, which neither the store nor the cache answers."""
    request = replace(request, repeat=request.repeat + 1, grown_from=None)
    return fresh_request(request, model) if stored_run_id(request, model) else request


def grown_request(info: RunInfo, depth: int, fanout: int) -> Request:
    """The run's request at another size. Answers given elsewhere are in no cache here, so it names their run."""
    is_foreign = info.request.grown_from or store.was_asked_elsewhere(info.id)
    return replace(info.request, depth=depth, fanout=fanout, grown_from=info.id if is_foreign else None)


def open_run(request: Request, checks: Changes, model: Model, *, exactly: bool = False) -> OpenedRun:
    """The stored run for this request, or a new one. With `exactly`, no option stays as the stored run has it."""
    request, changes = validated(replace(request, model=model.name)), _given(checks)
    info = _new_info(request, changes)
    info.endpoint, info.prompt_set = model.endpoint, prompts_for(model, request.prompts, request.prompt_family).name
    run = store.load_run(store.create_run(Run(info), fingerprint(request, model)))
    return _opened(run, info.checks.values() if exactly else changes, repeated=True)


def open_claims_run(
    claims: Sequence[Claim],
    skipped: Sequence[Skipped],
    *,
    source: str,
    model: str | None = None,
    concept: str | None = None,
    single_prompt: bool = False,
    checks: Changes,
    answer: Mapping[str, Any] | None = None,
) -> OpenedRun:
    """A run for claims made elsewhere; `model` is the user's name for whatever wrote them."""
    request = Request("verify", tidy(model or "") or None, concept, source=tidy(source), single_prompt=single_prompt)
    request, changes = validated(replace(request, answer=bool(answer))), _given(checks)
    run = Run(_new_info(request, changes), nodes_of_claims(claims, concept), list(claims), skipped=list(skipped))
    content = [
        (c.subject.text, c.subject.given_id, c.relation, c.object.text, c.object.given_id, c.line) for c in claims
    ]
    run.info = store.activity(
        store.create_run(run, fingerprint(request, None, [content, skipped, *([answer] if answer else [])]))
    ).info
    return replace(_opened(run, changes, repeated=True), just_read=True)


def open_for_check(run_id: str, checks: Changes) -> OpenedRun:
    """A stored run with some options changed. A recorded example is copied into the user's store first."""
    run, changes = store.load_run(run_id), _given(checks)
    if not probe_of(run.info.request).gives_claims:
        raise InputError(f"Run {run_id} holds no claims; name a graph or a dataset to check.")
    follows = predecessor(run_id, changes)
    if run.info.recorded:
        changes = resolved(checks_to_repeat(run.info).changed(changes)).values()
        run.info = replace(run.info, id=store.new_id(), recorded=False, copy_of=run_id)
        run = store.load_run(store.create_run(run, store.COPIED + run_id, store.exchanges(run_id)))
    return replace(_opened(run, changes), follows=follows)


def needs_model(run: Run) -> bool:
    """Whether questions remain to be asked."""
    return probe_of(run.info.request).asks_model and not probe_report(run).get("complete")


def open_to_continue(
    run_id: str, keys: Keys = None, *, retry_unanswered: bool = False
) -> tuple[OpenedRun, Model | None]:
    """A stored run, or its draft, and its model if anything remains to be asked."""
    if draft := store.load_draft(run_id):
        run = _opened(draft, None)
    elif store.has_foreign_checks(run_id):
        run = replace(_opened(store.load_run(run_id), {}), follows=predecessor(run_id, {}))
    else:
        run = _opened(store.load_run(run_id), None)
    if run.info.recorded:
        raise InputError("A recorded example is complete as it is; start a run of your own.")
    if not (needs_model(run) or (retry_unanswered and probe_of(run.info.request).asks_model)):
        return run, None
    model = open_model(run.info.request.model or "", keys=keys)
    if model.endpoint != run.info.endpoint:
        raise InputError(
            f"This run asked {model.name} at {run.info.endpoint}, but that name now leads to {model.endpoint}; "
            "restore the earlier address to continue it, or start a new run."
        )
    if store.was_asked_elsewhere(run_id) and isinstance(model, LocalModel) and model.download_notice():
        raise InputError(
            f"This run was made elsewhere with {model.name}, which is not on this computer; "
            "to download that model, start a run of your own with it, then continue this one."
        )
    return run, model


def execute(
    opened: OpenedRun,
    model: Model | None,
    progress: Progress = silent,
    *,
    retry_unanswered: bool = False,
    keys: Keys = None,
    on_answered: Callable[[], None] = lambda: None,
) -> Run:
    """Ask `model` whatever is still open, then check the claims. With no model, only check.

    A failure or a stop is stored, so that the work can be continued, and is raised again. A finished result stays on
    show until the new one is whole; if it stays, the new one is returned with the reason as its message.
    """
    with store.working_on(opened.info.id) as publish, reusing_connections():
        run = store.load_run(opened.info.id)
        if opened.left_as_stored and not retry_unanswered:
            run.info.warnings += opened.left_as_stored
            return run
        had_questions, shown_checks, shown_was_short = needs_model(run), run.info.checks, bool(_shortfall(run))
        in_draft = run.info.is_finished and not (model and had_questions)
        run = _to_work_on(run, opened)
        # Only asking again leaves questions open in the draft of a run that has none.
        retry_unanswered |= needs_model(run) and not had_questions
        traits = probe_of(run.info.request)
        # Replaying a finished run refills its corpus, should that have been removed.
        asked = model if needs_model(run) or retry_unanswered or traits.fills_corpus else None
        if asked:
            probe_report(run).pop("complete", None)
        save = partial(store.save_draft if in_draft else store.save_run, run)
        autosave = Autosave(save, publish, progress)
        save()
        try:
            autosave.progress("Starting", 0, None)
            if asked:
                probe(run, asked, autosave, retry_unanswered=retry_unanswered)
                run.info.summary = summarise(run)
                if had_questions:
                    on_answered()
            if traits.gives_claims:
                check(run, autosave, keys, just_asked=asked is not None)
            _conclude(run)
            run.info.warnings += opened.follows.changes(run.info) if opened.follows else []
        except BaseException as error:
            stopped = isinstance(error, Stopped | KeyboardInterrupt)
            run.info.state = "stopped" if stopped else "failed"
            run.info.message = (str(error) or None) if stopped else describe(error)
            with suppress(StorageError):  # the first error is the one to report; the work then shows as interrupted
                autosave.settle()
                save()
            raise
        # Another try at a result that itself fell short has all that the first one had, from the cache.
        another_try = shown_was_short and run.info.checks == shown_checks
        if in_draft and (shortfall := _shortfall(run)) and not another_try:
            store.save_draft(replace(run, info=replace(run.info, state="failed", message=shortfall, checked=None)))
            run.info.message = f"{shortfall} The run's earlier result stays on show."
            run.info.warnings.append(
                f"This check is incomplete, so the run keeps its earlier result; `medprobe runs continue {run.info.id}`"
                " finishes it."
            )
        else:
            store.save_run(run)
    return run


def _to_work_on(run: Run, opened: OpenedRun) -> Run:
    if opened.changes is None:
        run = store.load_draft(run.info.id) or run
    else:
        run.info.checks = resolved(checks_to_repeat(run.info).changed(opened.changes))
    if opened.just_read:
        run = Run(run.info, opened.nodes, opened.claims, skipped=opened.skipped, reports=opened.reports)
    run.info.state, run.info.message, run.info.checked = "running", None, None
    return run


def _shortfall(run: Run) -> str:
    """Why a check that ran to its end left claims unchecked that it could have checked; empty if none did."""
    return " ".join(report["shortfall"] for report in run.reports.values() if report.get("shortfall"))


def _conclude(run: Run) -> None:
    info, reports = run.info, run.reports.values()
    info.summary = summarise(run)
    info.warnings = list(dict.fromkeys(warning for report in reports for warning in report.get("warnings", ())))
    info.versions = {key: value for key, value in info.versions.items() if key in ("medprobe", "model")}
    for report in reports:
        info.versions |= report.get("versions", {})
    info.metrics = measure(run)
    info.state, info.checked = "stopped" if needs_model(run) else "done", _now()


def recheck(run_id: str, checks: Changes, progress: Progress = silent, keys: Keys = None) -> Run:
    """Check a stored run again, asking its model nothing."""
    return execute(open_for_check(run_id, checks), None, progress, keys=keys)
