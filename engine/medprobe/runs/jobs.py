"""The one job runner. A job belongs to the process, so it outlives clicks, page changes and a closed tab."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from medprobe.errors import MedprobeError, Stopped, describe
from medprobe.files.folders import cache, home
from medprobe.files.locks import BusyError
from medprobe.models.base import Model
from medprobe.models.registry import open_model
from medprobe.progress import Progress
from medprobe.records import Changes, Request
from medprobe.runs import pipeline, store
from medprobe.runs.activity import Job, JobStatus
from medprobe.runs.pipeline import Keys, OpenedRun

Work = Callable[[Progress], str]
"""Does a task, such as a download, and returns one sentence on the result."""
TaskStatus = JobStatus

_TICK_SECONDS = 0.4
_BRIEF_SECONDS = 1.0
_starting_task = threading.Lock()
_ended_tasks: dict[Job, JobStatus] = {}


def report_failure(error: BaseException) -> str:
    """One sentence for the user. An unforeseen error is also logged, without its own text, which could hold a key."""
    if not isinstance(error, MedprobeError | OSError | Stopped):
        trace = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger(__name__).error("A job failed with %s:\n%s", type(error).__name__, trace)
    return describe(error)


def in_background(work: Callable[[], object]) -> "Future[object]":
    """Unlike an executor's, the thread does not keep a closing program alive."""
    future: Future[object] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="medprobe-job", daemon=True).start()
    return future


def start_job(work: Callable[[Progress], object]) -> None:
    """Start `work` on a thread, and return once it reports progress. What it raises before that is raised here."""
    under_way, settled = threading.Event(), threading.Event()

    def report(*_: object) -> None:
        under_way.set()
        settled.set()

    def ended(job: "Future[object]") -> None:
        if under_way.is_set() and (error := job.exception()):
            report_failure(error)
        settled.set()

    job = in_background(partial(work, report))
    job.add_done_callback(ended)
    settled.wait()
    if not under_way.is_set():
        job.result()


class ThreadGroup:
    """Threads that report what they are doing, and stop together."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._stages: dict[str, str] = {}

    def progress_of(self, title: str) -> Progress:
        def progress(stage: str, done: int, total: int | None) -> None:
            if self.stopping.is_set():
                raise Stopped("Stopped with its study.")
            if stage:
                self._stages[title] = f"{title}: {stage}" + (f" ({done:,} of {total:,})" if total else "")

        return progress

    def finished(self, title: str) -> None:
        self._stages.pop(title, None)

    def work(self, parts: Sequence[Callable[[], None]], report: Callable[[list[str]], None]) -> None:
        """Run the parts. `report` hears the stages on this thread; whatever it or a part raises stops them all."""
        futures = [in_background(part) for part in parts]
        try:
            pending = set(futures)
            while pending:
                report(list(self._stages.copy().values()))
                ended, pending = wait(pending, _TICK_SECONDS)
                for future in ended:
                    future.result()
        except BaseException:
            self.stopping.set()
            wait(futures)
            raise


def start(run: OpenedRun, model: Model | None, keys: Keys = None, *, retry_unanswered: bool = False) -> str:
    """Execute an opened run, returning its id once it shows as running. One in progress is simply joined."""
    with suppress(BusyError, Stopped):
        start_job(partial(pipeline.execute, run, model, retry_unanswered=retry_unanswered, keys=dict(keys or {})))
    return run.info.id


def start_run(request: Request, checks: Changes, keys: Keys = None) -> str:
    """Start or continue the run for this request, and give its id."""
    model = open_model(request.model or "", keys=keys)
    return start(pipeline.open_run(request, checks, model), model, keys)


def start_check(run_id: str, checks: Changes, keys: Keys = None) -> str:
    """Check a run again. Gives its id, which for a recorded example is that of the user's copy."""
    run = pipeline.open_for_check(run_id, checks)
    start_job(partial(pipeline.execute, run, None, keys=dict(keys or {})))
    return run.info.id


def continue_run(run_id: str, keys: Keys = None, *, retry_unanswered: bool = False) -> str:
    """Go on from where a run, or its draft, ended."""
    run, model = pipeline.open_to_continue(run_id, keys, retry_unanswered=retry_unanswered)
    return start(run, model, keys, retry_unanswered=retry_unanswered)


def wait_briefly(run_id: str) -> None:
    """Give a short run the moment that it needs, which spares its page a progress bar and a poll."""
    deadline = time.monotonic() + _BRIEF_SECONDS
    while time.monotonic() < deadline and store.activity(run_id).info.state == "running":
        time.sleep(_BRIEF_SECONDS / 20)


def stop_run(run_id: str) -> None:
    """Ask a run to end at its next safe point, whichever process is working on it."""
    store.job_of(run_id).stop()


def _task(key: str) -> Job:
    # In the cache, since the vocabularies are indexed even where the home cannot be written.
    return Job.named(f"{key} {home()}", cache() / "tasks")


def start_task(key: str, label: str, work: Work) -> bool:
    """Start work that is neither a run nor a study. False, and nothing starts, if that key's is still running."""
    job = _task(key)

    def attempt(under_way: Progress) -> None:
        with job.hold(label, optional=True) as progress:
            under_way(label, 0, None)
            try:
                _ended_tasks[job] = JobStatus(label, "done", message=work(progress))
            except Stopped:
                _ended_tasks[job] = JobStatus(label, "stopped", message="Stopped before it was finished.")
            except Exception as error:
                _ended_tasks[job] = JobStatus(label, "failed", message=report_failure(error))

    with _starting_task, suppress(BusyError):
        if (status := task_status(key)) is None or status.state != "running":
            start_job(attempt)
            return True
    return False


def task_status(key: str) -> JobStatus | None:
    """How the last task of that key stands; None if there was none."""
    job = _task(key)
    if job.last_word():
        with job.look() as status:
            if status:
                return status
            if left := job.last_word():
                return JobStatus(left.label, "interrupted", message="Interrupted when medprobe closed; start it again.")
    return _ended_tasks.get(job)


def stop_task(key: str) -> None:
    """Ask the task to end at its next safe point."""
    _task(key).stop()
