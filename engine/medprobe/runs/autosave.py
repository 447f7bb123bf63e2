"""Saves a run's partial results while it is worked on, no more often than is useful."""

import time
from collections.abc import Callable

from medprobe.progress import Progress

_SECONDS = 1.0
# A large run is saved less often, so that saving takes at most this share of its time.
_SHARE = 0.04


class Autosave:
    def __init__(self, save: Callable[[], None], *listeners: Progress) -> None:
        self._save = save
        self._listeners = listeners
        self._next_save = self._last_took = 0.0
        self._pending: Callable[[], None] | None = None

    def progress(self, stage: str, done: int, total: int | None) -> None:
        """The `Progress` to hand to the work."""
        self._save_if_due()
        for listener in self._listeners:
            listener(stage, done, total)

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
        if self._pending and (started := time.monotonic()) >= self._next_save:
            self.settle()
            self._save()
            took = time.monotonic() - started
            # A cost that comes once, such as opening the sources, must not hold back the next save.
            self._next_save = started + max(_SECONDS, min(took, self._last_took) / _SHARE)
            self._last_took = took
