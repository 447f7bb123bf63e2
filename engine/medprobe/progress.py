"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, int, int | None], None]
"""Called with (what is being done, units done, units in all or None).

Call it at least every second or two. It may raise `Stopped`, so call it only where stopping loses nothing.
An empty stage is a sign of life only: it changes nothing that is shown.
"""


def silent(stage: str, done: int, total: int | None) -> None:
    """The `Progress` of a caller who does not watch."""


def watched(work: Callable[[], T], tick: Callable[[], None], seconds: float = 1.0) -> T:
    """Do blocking work on another thread, calling `tick` here meanwhile. If `tick` raises, the work is abandoned."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    while wait([outcome], timeout=seconds).not_done:
        tick()
    return outcome.result()
