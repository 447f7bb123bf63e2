"""Runs as background jobs. A job belongs to the process, so it outlives clicks, page changes and a closed tab."""

import logging
import threading

from medprobe.errors import MedprobeError, Stopped
from medprobe.models.base import Model
from medprobe.models.registry import open_model
from medprobe.records import Checks, Request, Run
from medprobe.runs import pipeline, store
from medprobe.runs.pipeline import Keys


def start_run(request: Request, checks: Checks, keys: Keys = None) -> str:
    """Start or continue the run for this request, and give its id."""
    model = open_model(request.model or "", keys=keys)
    return start(pipeline.open_run(request, checks, model), model, keys)


def start_check(run_id: str, checks: Checks, keys: Keys = None) -> str:
    """Check a run again. Gives its id, which for a recorded example is that of the user's copy."""
    return start(pipeline.open_for_check(run_id, checks), None, keys, must_be_free=True)


def continue_run(run_id: str, keys: Keys = None, *, retry_unanswered: bool = False) -> str:
    """Go on from where a run ended."""
    run, model = pipeline.open_to_continue(run_id, keys, retry_unanswered=retry_unanswered)
    return start(run, model, keys, retry_unanswered=retry_unanswered)


def stop_run(run_id: str) -> None:
    """Ask a run to end at its next safe point, whichever process is working on it."""
    store.request_stop(run_id)


def start(
    run: Run, model: Model | None, keys: Keys = None, *, retry_unanswered: bool = False, must_be_free: bool = False
) -> str:
    """Execute an opened run on a thread, returning once it shows as running. One in progress is simply joined."""
    under_way = threading.Event()
    refusals: list[Exception] = []
    keys = dict(keys or {})

    def work() -> None:
        try:
            pipeline.execute(run, model, lambda *_: under_way.set(), retry_unanswered=retry_unanswered, keys=keys)
        except Exception as error:
            if not under_way.is_set():
                refusals.append(error)
            elif not isinstance(error, MedprobeError | Stopped):
                logging.getLogger(__name__).exception("Run %s failed", run.info.id)
        finally:
            under_way.set()

    threading.Thread(target=work, name=f"medprobe-run-{run.info.id}", daemon=True).start()
    under_way.wait()
    for error in refusals:
        if must_be_free or not isinstance(error, store.RunBusyError | Stopped):
            raise error
    return run.info.id
