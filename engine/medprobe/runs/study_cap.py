"""Counting a study's requests, and refusing the one that would pass its cap."""

import threading
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any

from medprobe.errors import InputError, Stopped
from medprobe.models.base import Model, Prompt, Reply
from medprobe.models.local import LocalModel
from medprobe.models.presets import PRESETS
from medprobe.models.registry import address_of, find_model
from medprobe.models.remote import RemoteModel
from medprobe.models.remote_outcomes import Halt
from medprobe.models.saved import ModelEntry
from medprobe.progress import Progress
from medprobe.runs import study_store
from medprobe.runs.pipeline import Keys
from medprobe.runs.study_records import Study

if TYPE_CHECKING:
    from medprobe.models.remote_http import Connection, Response

_NOT_SENT = "not sent"


class Meter:
    """One for each study that is being held. The count is stored before the request is sent, so a kill loses none."""

    def __init__(self, study_id: str, cap: int | None) -> None:
        self._study_id, self._cap = study_id, cap
        self._sent = study_store.requests_sent(study_id)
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
                raise Stopped(f"The study reached its cap of {self._cap:,} requests; raise the cap to continue.")
            study_store.count_request(self._study_id)
            self._sent += 1


class _MeteredConnection:
    def __init__(self, connection: "Connection", meter: Meter) -> None:
        self._connection, self._meter = connection, meter

    def chat(self, body: dict[str, Any]) -> "Response | None":
        try:
            self._meter.take()
        except Stopped:
            return None
        return self._connection.chat(body)


class _MeteredRemoteModel(RemoteModel):
    """Counts at the connection, where resends show too. Replies on their way at the cap are still waited for."""

    def __init__(self, entry: ModelEntry, concurrency: int | None, keys: Keys, meter: Meter) -> None:
        preset, address = PRESETS[entry.backend], address_of(entry)
        super().__init__(entry, address, preset.key_for(address, keys), concurrency or preset.concurrency)
        self._meter = meter

    @cached_property
    def _connection(self) -> Any:
        return _MeteredConnection(super()._connection, self._meter)

    def _settle(self, call: Any, prompt: Prompt, response: "Response | None", tries: int) -> Reply | Halt | None:
        return Reply(_NOT_SENT, "error") if response is None else super()._settle(call, prompt, response, tries)

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        refused = False
        with closing(super().ask(prompts, seed, progress)) as replies:
            for index, reply in replies:
                if (reply.text, reply.finish) == (_NOT_SENT, "error"):
                    refused = True
                else:
                    yield index, reply
        if refused:
            self._meter.take()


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
    """A model of the study whose every request is counted."""
    entry = find_model(name)
    model: Model
    if entry.backend == "local":
        model = _MeteredLocalModel(entry.model, meter)
    else:
        model = _MeteredRemoteModel(entry, study.concurrency, keys, meter)
    if model.endpoint != study.endpoints[name]:
        raise InputError(
            f"This study asked {name} at {study.endpoints[name]}, but that name now leads to {model.endpoint}; "
            "restore the earlier address to continue it, or start a new study."
        )
    return model
