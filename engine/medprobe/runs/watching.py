"""Makes a run in progress visible to other threads and processes, and lets them stop it."""

import time
from collections.abc import Callable

from medprobe.errors import Stopped
from medprobe.progress import Progress
from medprobe.records import Run
from medprobe.runs import store

_PROGRESS_SECONDS = 0.4
_SNAPSHOT_SECONDS = 1.0
# A large run is saved less often, so that saving takes at most this share of its time.
_SNAPSHOT_SHARE = 0.04


class Watch:
    """Publishes one run's progress and partial results, no more often than is useful."""

    def __init__(self, run: Run, progress: Progress) -> None:
        self._run = run
        self._progress = progress
        self._shown: tuple[str, int, int | None] = ("Starting", 0, None)
        self._next_progress = 0.0
        self._next_snapshot = 0.0
        self._pending: Callable[[], None] | None = None

    def progress(self, stage: str, done: int, total: int | None) -> None:
        """The `Progress` to hand to the work."""
        # A new stage may be the last word for a long time.
        due = (stage and stage != self._shown[0]) or time.monotonic() >= self._next_progress
        if stage:
            self._shown = (stage, done, total)
        if due:
            self._next_progress = time.monotonic() + _PROGRESS_SECONDS
            self._save_if_due()
            if store.report_progress(self._run.info.id, *self._shown):
                raise Stopped
        self._progress(stage, done, total)

    def changed(self, update: Callable[[], None]) -> None:
        """Note new partial results; `update` writes them into the run, and is called only when it is to be saved."""
        self._pending = update
        self._save_if_due()

    def settle(self) -> None:
        """Write any partial results that are still waiting into the run."""
        update, self._pending = self._pending, None
        if update:
            update()

    def _save_if_due(self) -> None:
        started = time.monotonic()
        if self._pending and started >= self._next_snapshot:
            self.settle()
            store.save_run(self._run)
            spent = time.monotonic() - started
            self._next_snapshot = started + max(_SNAPSHOT_SECONDS, spent / _SNAPSHOT_SHARE)
