"""A job's lock, progress and stop, shared by every thread and process. Runs, studies and tasks are all jobs."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from medprobe.errors import Stopped
from medprobe.files.folders import file_name_for, home
from medprobe.files.locks import BusyError, locked
from medprobe.progress import Progress
from medprobe.records import State

_PUBLISH_SECONDS = 0.4
# A look holds a free lock for a moment, so a look must outlast another look, and a start must outlast several.
_LOOK_SECONDS, _START_SECONDS = 0.1, 1.5


@dataclass(slots=True)
class JobStatus:
    label: str = ""
    state: State = "running"
    stage: str = ""
    done: int = 0
    total: int | None = None
    # The result, or why there is none.
    message: str = ""
    stopping: bool = False


# The jobs that this process holds. Other processes learn of them from two files beside the lock.
_held: dict["Job", JobStatus] = {}


@dataclass(frozen=True, slots=True)
class Job:
    """Work that one thread does at a time. It is alive as long as its lock is held."""

    lock: Path

    @classmethod
    def named(cls, name: str, folder: Path | None = None) -> "Job":
        return cls((folder or home() / "locks") / f"{file_name_for(name)}.lock")

    @contextmanager
    def hold(self, label: str, *, optional: bool = False) -> Iterator[Progress]:
        """Do the job, or raise `BusyError`. The `Progress` that this gives is published, and raises `Stopped`."""
        status, next_time = JobStatus(label, stage=label), 0.0

        def progress(stage: str, done: int, total: int | None) -> None:
            nonlocal next_time
            # A new stage may be the last word for a long time.
            due = stage not in ("", status.stage) or time.monotonic() >= next_time
            if stage:
                status.stage, status.done, status.total = stage, done, total
            if due:
                next_time = time.monotonic() + _PUBLISH_SECONDS
                self._publish(status)
            if status.stopping:
                raise Stopped

        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self.lock, patience=_START_SECONDS, optional=optional))
            except BusyError:
                raise BusyError(f"{label} is already in progress; wait for it, or stop it on the Runs page.") from None
            stack.callback(self._clear)
            self._clear()
            _held[self] = status
            self._publish(status)
            yield progress

    @contextmanager
    def look(self) -> Iterator[JobStatus | None]:
        """What the job is doing. None when nobody holds it, and then nobody can start it within the block."""
        with ExitStack() as stack:
            if status := _held.get(self):
                status = replace(status)
            else:
                try:
                    stack.enter_context(locked(self.lock, patience=_LOOK_SECONDS, optional=True))
                except BusyError:
                    status = self.last_word() or JobStatus()
            yield status

    def last_word(self) -> JobStatus | None:
        """What the job last said, unless it has ended since. A killed job leaves this behind."""
        with suppress(OSError, ValueError, TypeError):
            said = _held.get(self) or JobStatus(**json.loads(self.lock.with_suffix(".json").read_bytes()))
            return replace(said, stopping=said.stopping or self.lock.with_suffix(".stop").exists())
        return None

    def stop(self) -> None:
        """Ask the job to end at its next safe point."""
        if status := _held.get(self):
            status.stopping = True
        elif self.lock.exists():
            self.lock.with_suffix(".stop").touch()

    def _publish(self, status: JobStatus) -> None:
        # Progress is only news, so work goes on where it cannot be written.
        with suppress(OSError):
            if self.lock.with_suffix(".stop").exists():
                status.stopping = True
            self.lock.with_suffix(".part").write_text(json.dumps(asdict(status)), encoding="ascii")
            self.lock.with_suffix(".part").replace(self.lock.with_suffix(".json"))

    def _clear(self) -> None:
        for suffix in (".json", ".stop"):
            with suppress(OSError):
                self.lock.with_suffix(suffix).unlink()
        _held.pop(self, None)
