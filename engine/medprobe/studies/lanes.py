"""Which of a study's models can be asked at the same time, and watching the threads that ask them."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait

from medprobe.errors import Stopped
from medprobe.models.registry import find_model
from medprobe.progress import Progress
from medprobe.records import Request
from medprobe.studies.records import Study

MOST_RUNS_AT_ONCE = 8

_TICK_SECONDS = 0.4
# These unload one model to answer for another.
_ONE_MODEL_AT_A_TIME = ("ollama", "lmstudio", "llamacpp")


def lanes(study: Study) -> list[list[str]]:
    """The models in groups that work side by side. Within a group, one ends before the next begins."""
    found: dict[str, list[str]] = {}
    for name in study.models:
        backend = find_model(name).backend
        shares_server = backend in _ONE_MODEL_AT_A_TIME or study.concurrency == 1
        lane = "local" if backend == "local" else study.endpoints[name] if shares_server else name
        found.setdefault(lane, []).append(name)
    return list(found.values())


def asks_one_at_a_time(request: Request) -> bool:
    """Such runs leave a server idle, so several of them go together."""
    return request.kind == "graph" and not request.refine


def in_background(work: Callable[[], None]) -> "Future[None]":
    """Unlike an executor's, the thread does not keep a closing program alive."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="medprobe-study", daemon=True).start()
    return future


class Crew:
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

    def work(self, tasks: Sequence[Callable[[], None]], watch: Callable[[list[str]], None]) -> None:
        """Run the tasks. `watch` hears the stages on this thread; whatever it or a task raises stops them all."""
        futures = [in_background(task) for task in tasks]
        try:
            pending = set(futures)
            while pending:
                watch(list(self._stages.copy().values()))
                ended, pending = wait(pending, _TICK_SECONDS)
                for future in ended:
                    future.result()
        except BaseException:
            self.stopping.set()
            wait(futures)
            raise
