"""Where each prompt of one `ask` is: waiting, on its way, or in doubt."""

import math
import queue
import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from medprobe.models.base import Prompt
from medprobe.models.connection import SHORT_QUESTION
from medprobe.models.remote.calls import Call
from medprobe.models.remote.outcomes import Doubt

if TYPE_CHECKING:
    from medprobe.models.remote.http import Connection

# The place, among the prompts, of the short question that shows whether the server still works.
TRIAL = -1


class Batch:
    def __init__(self, connection: "Connection", prompts: Sequence[Prompt], seed: int) -> None:
        self.connection, self.seed = connection, seed
        self._prompts = prompts
        self.waiting = deque(range(len(prompts)))
        self.in_flight: dict[Call, int] = {}
        self.arrived: queue.SimpleQueue[Call] = queue.SimpleQueue()
        self.doubts: dict[int, Doubt] = {}
        self.tries: Counter[int] = Counter()
        self.heard_at = time.monotonic()
        # Once there is an ending nothing more is sent, and it is raised when the replies on their way are in.
        self.ending: BaseException | None = None
        self._deadline = math.inf

    @property
    def is_open(self) -> bool:
        return bool(self.in_flight or (self.waiting and not self.ending)) and time.monotonic() < self._deadline

    def prompt(self, index: int) -> Prompt:
        return SHORT_QUESTION if index == TRIAL else self._prompts[index]

    def arrival(self, seconds: float) -> Call | None:
        try:
            call = self.arrived.get(timeout=seconds)
        except queue.Empty:
            return None
        self.heard_at = time.monotonic()
        return call

    def end(self, ending: BaseException, grace_seconds: float) -> None:
        self.ending = self.ending or ending
        self._deadline = min(self._deadline, time.monotonic() + grace_seconds)
