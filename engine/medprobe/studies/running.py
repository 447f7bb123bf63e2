"""Carrying out a study: model by model, within its cap, going on past a failed run."""

import threading
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from medprobe.errors import MedprobeError, ModelError, Stopped, StorageError, describe
from medprobe.files.locks import BusyError
from medprobe.models.base import Model
from medprobe.probes.registry import probe_of
from medprobe.progress import Progress, silent
from medprobe.runs import pipeline
from medprobe.runs.jobs import ThreadGroup, in_background, report_failure, start_job
from medprobe.runs.pipeline import Keys
from medprobe.studies import store
from medprobe.studies.cap import Meter, open_metered
from medprobe.studies.file import read_study
from medprobe.studies.lanes import MOST_RUNS_AT_ONCE, asks_one_at_a_time, lanes
from medprobe.studies.records import Item, Outcome, Study, StudyState, StudyStatus

# One failure may belong to its concept. A second in a row is the key's, the account's or the server's.
_FAILURES_IN_A_ROW = 2
_STOPPED = "The study was stopped; continuing it asks only what is still open."


def run_study_file(path: Path | str, progress: Progress = silent, *, recheck: bool = False) -> list[str]:
    """Carry out or continue a study file, and give the id of every run in the study's order.

    Raises `MedprobeError` once the rest is done if any run is unfinished; calling it again continues.
    """
    status = run_study(read_study(Path(path)), progress, recheck=recheck)
    if status.state != "done":
        raise MedprobeError(status.message)
    return [outcome.run_id for outcome in store.outcomes(status) if outcome.run_id]


def run_study(
    study: Study,
    progress: Progress = silent,
    *,
    keys: Keys = None,
    retry_unanswered: bool = False,
    recheck: bool = False,
) -> StudyStatus:
    """Do whatever the study still lacks. Failed runs, the cap and a stop show in the status rather than being raised.

    A run that was made before is checked again but asked nothing; `recheck` does that for the study's own too.
    """
    study_id = store.id_of(study)
    with store.working_on(study) as publish:
        before = store.outcomes(store.study_status(study_id))
        again = recheck or retry_unanswered
        finished = [] if again else [place for place, outcome in enumerate(before) if outcome.state == "done"]
        store.begin(study_id, finished)
        work = _StudyStart(study_id, study, before, set(finished), keys, retry_unanswered)

        def report(stages: list[str]) -> None:
            # A line break alone clears the stages, where an empty text would leave them.
            publish("\n".join(stages) or "\n", 0, None)
            more = f", and {len(stages) - 1} more" if len(stages) > 1 else ""
            progress(stages[0] + more + "; runs done" if stages else "", len(work.finished), len(study.items))

        try:
            progress("Starting the study", len(finished), len(study.items))
            work.threads.work([partial(work.lane, models) for models in lanes(study)], report)
        except Stopped:
            store.end(study_id, "stopped", _STOPPED)
        except BaseException as error:
            stopped = isinstance(error, KeyboardInterrupt)
            with suppress(StorageError):  # the first error is the one to report
                store.end(study_id, "stopped" if stopped else "failed", _STOPPED if stopped else describe(error))
            raise
        else:
            store.end(study_id, *work.ending())
        return store.study_status(study_id)


class _StudyStart:
    """One start of a study."""

    def __init__(
        self, study_id: str, study: Study, before: Sequence[Outcome], finished: set[int], keys: Keys, retry: bool
    ) -> None:
        self.threads = ThreadGroup()
        self.finished = finished
        self._id, self._study, self._before, self._keys, self._retry = study_id, study, before, keys, retry
        self._meter = Meter(study_id, study.max_requests)
        self._problems: dict[int, str] = {}
        self._failures: Counter[str] = Counter()
        # Why nothing more is asked of a model.
        self._given_up: dict[str, str] = {}

    def lane(self, models: Sequence[str]) -> None:
        for name in models:
            items = enumerate(self._study.items)
            places = [place for place, item in items if item.model == name and place not in self.finished]
            # What failed before goes last, or it could bar the way to the rest at every start.
            places.sort(key=lambda place: self._before[place].state == "failed")
            try:
                model = open_metered(self._study, name, self._meter, self._keys)
            except MedprobeError as error:
                self._given_up[name] = describe(error)
            else:
                self._model(model, places)
            for place in places if name in self._given_up else ():
                if place not in self.finished and place not in self._problems:
                    self._problems[place] = self._given_up[name]
                    store.note_item(self._id, place, None, problem=f"Not tried. {self._given_up[name]}")

    def _model(self, model: Model, places: Sequence[int]) -> None:
        for together, group in groupby(places, lambda place: asks_one_at_a_time(self._study.items[place].request)):
            waiting = deque(group)
            wide = together and not model.reads_logits
            self._side_by_side(model, waiting, min(model.concurrency, MOST_RUNS_AT_ONCE, len(waiting)) if wide else 1)

    def _side_by_side(self, model: Model, waiting: deque[int], width: int) -> None:
        """Runs go alone until one has its answers, so that a wrong key is not sent eight times at once."""
        answering = threading.Event()

        def drain() -> None:
            while (place := self._next(model, waiting)) is not None:
                self._item(model, place, answering)

        def join_in() -> None:
            answering.wait()
            drain()

        helpers = [in_background(join_in) for _ in range(width - 1)]
        try:
            drain()
        except BaseException:
            waiting.clear()
            raise
        finally:
            answering.set()
            wait(helpers)
        for helper in helpers:
            helper.result()

    def _next(self, model: Model, waiting: deque[int]) -> int | None:
        if not (self.threads.stopping.is_set() or self._meter.reached or model.name in self._given_up):
            with suppress(IndexError):
                return waiting.popleft()
        return None

    def _item(self, model: Model, place: int, answering: threading.Event) -> None:
        title = _title(self._study.items[place])
        try:
            with self._meter.counting():
                run_id = self._execute(model, place, self.threads.progress_of(title), answering)
        except Stopped:
            pass
        except Exception as error:
            self._failed(model, place, error)
        else:
            store.note_item(self._id, place, run_id, finished=True)
            self.finished.add(place)
            self._failures[model.name] = 0
        finally:
            self.threads.finished(title)

    def _execute(self, model: Model, place: int, show: Progress, answering: threading.Event) -> str:
        item = self._study.items[place]

        while True:
            run = pipeline.open_run(item.request, item.checks, model, exactly=True)
            store.note_item(self._id, place, run.info.id)
            try:
                info = pipeline.execute(
                    run, model, show, retry_unanswered=self._retry, keys=self._keys, on_answered=answering.set
                ).info
            except BusyError:
                show("Waiting for another job that is working on the same run", 0, None)
                continue
            if info.message:  # the study's checks did not take the place of the run's earlier ones
                raise MedprobeError(info.message)
            return info.id

    def _failed(self, model: Model, place: int, error: Exception) -> None:
        self._problems[place] = report_failure(error)
        store.note_item(self._id, place, None, problem=self._problems[place])
        self._failures[model.name] += isinstance(error, ModelError | StorageError)
        if self._failures[model.name] >= _FAILURES_IN_A_ROW:
            self._given_up.setdefault(model.name, describe(error))

    def ending(self) -> tuple[StudyState, str | None]:
        total = len(self._study.items)
        if len(self.finished) == total:
            return "done", None
        if self._meter.reached:
            return "capped", (
                f"The study reached its cap on requests ({self._study.max_requests:,}) with {len(self.finished):,} of "
                f"{total:,} runs done; raise the cap to continue."
            )
        if not self._problems:
            return "stopped", "Some runs were stopped one by one; continuing the study finishes them."
        [(commonest, _)] = Counter(self._problems.values()).most_common(1)
        return "failed", f"{total - len(self.finished):,} of {total:,} runs did not finish. {commonest}"


def _title(item: Item) -> str:
    request = item.request
    repeat = f", repeat {request.repeat}" if request.repeat > 1 else ""
    return f"{item.model.rpartition('/')[2]}, {probe_of(request).full_title(request)}{repeat}"


def start_study(study: Study, keys: Keys = None) -> str:
    """Start or continue a study on a thread, returning once it shows as running. One in progress is simply joined."""
    with suppress(BusyError):
        start_job(partial(run_study, study, keys=dict(keys or {})))
    return store.id_of(study)


def continue_study(study_id: str, keys: Keys = None, *, max_requests: int | None = None) -> str:
    """Go on in the background from where a study ended, under a new cap if one is given."""
    study = store.study_status(study_id).study
    return start_study(replace(study, max_requests=max_requests or study.max_requests), keys)
