"""Counting a study's requests, and refusing the one that would pass its cap."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager

from medprobe.errors import InputError, Stopped
from medprobe.models.base import Model, Prompt, Reply
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import find_model, open_model
from medprobe.models.remote.model import before_request
from medprobe.progress import Progress
from medprobe.runs.pipeline import Keys
from medprobe.studies import store
from medprobe.studies.records import Study


class Meter:
    """One for each study that is being held. The count is stored before the request is sent, so a kill loses none."""

    def __init__(self, study_id: str, cap: int | None) -> None:
        self._study_id, self._cap = study_id, cap
        self._sent = store.requests_sent(study_id)
        self._lock = threading.Lock()
        # Whether a request has been refused.
        self.reached = False

    @property
    def left(self) -> int | None:
        return None if self._cap is None else max(0, self._cap - self._sent)

    def take(self) -> None:
        """Count one request, or raise `Stopped`."""
        with self._lock:
            if self.left == 0:
                self.reached = True
                raise Stopped("The study reached its cap on requests; raise the cap to continue.")
            store.count_request(self._study_id)
            self._sent += 1

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Count every request that this thread sends to a model server, a judge's and a resend included."""
        token = before_request.set(self.take)
        try:
            yield
        finally:
            before_request.reset(token)


class _MeteredLocalModel(LocalModel):
    """Each prompt counts as a request."""

    def __init__(self, source: str, meter: Meter) -> None:
        super().__init__(source)
        self._meter = meter

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        if allowed := prompts[: self._meter.left]:
            with closing(super().ask(allowed, seed, progress)) as replies:
                for reply in replies:
                    self._meter.take()
                    yield reply
        if len(allowed) < len(prompts):
            self._meter.take()


def open_metered(study: Study, name: str, meter: Meter, keys: Keys) -> Model:
    """A model of the study. A remote one is counted only within `meter.counting()`."""
    entry = find_model(name)
    model: Model
    if entry.backend == "local":
        model = _MeteredLocalModel(entry.model, meter)
    else:
        model = open_model(name, concurrency=study.concurrency, keys=keys)
    if model.endpoint != study.endpoints[name]:
        raise InputError(
            f"This study asked {name} at {study.endpoints[name]}, but that name now leads to {model.endpoint}; "
            "restore the earlier address to continue it, or start a new study."
        )
    return model
