"""Requests on their way. One that a stopped run leaves behind is paid for, so the run that continues takes it over."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from medprobe.models.remote.outcomes import Setting

if TYPE_CHECKING:
    from medprobe.models.remote.http import Response

_MOST_LEFT = 1_000

_lock = threading.Lock()
_left: dict[Hashable, "Call"] = {}


@dataclass(frozen=True, eq=False)
class Call:
    # Equal for two calls exactly when one's reply may stand for the other's.
    key: Hashable = field(repr=False)
    request: dict[str, Any]
    dropped: frozenset[Setting]
    sent_at: float = field(default_factory=time.monotonic)
    asked_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    # The response, and when it arrived.
    result: "Future[tuple[Response, float]]" = field(default_factory=Future)

    def start(self, send: Callable[[], "Response"]) -> None:
        def run() -> None:
            try:
                self.result.set_result((send(), time.monotonic()))
            except Exception as error:  # raised again on the asking thread, which would otherwise wait for ever
                self.result.set_exception(error)

        # An executor's threads would keep the process alive until a silent server answers.
        threading.Thread(target=run, daemon=True).start()

    def leave(self) -> None:
        with _lock:
            _left[self.key] = self
            if len(_left) > _MOST_LEFT:
                del _left[next(iter(_left))]


def left_behind(key: Hashable) -> Call | None:
    """Take over an abandoned call, unless it has failed meanwhile."""
    with _lock:
        call = _left.pop(key, None)
    failed = call and call.result.done() and (call.result.exception() or call.result.result()[0].status != 200)
    return None if failed else call
