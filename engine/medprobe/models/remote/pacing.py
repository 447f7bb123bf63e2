"""How fast a server may be asked, given how it has behaved."""

import math
import time
from collections.abc import Hashable
from typing import Literal

from medprobe.models.remote.outcomes import Wait

FIRST_PAUSE_SECONDS = 0.5
RATE_PATIENCE_SECONDS = 900.0
_LONGEST_PAUSE = 64
_ROUNDS_OF_FAULTS = 6
_TRIES_PER_PROMPT = 3
# One or two prompts may be what breaks a server; more are a broken server.
_PROMPTS_IN_AN_OUTAGE = 3


class Pacing:
    """Halves the number of requests in flight at each setback, and lets it grow back with each answer."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._window = float(concurrency)
        self._rounds = 0
        self._round_began = 0.0
        self._trouble_began = 0.0
        self._ever_failed: set[Hashable] = set()
        self._newly_failing: set[Hashable] = set()
        self.has_answered = False
        self.paused_until = 0.0
        self.reason = ""

    @property
    def window(self) -> int:
        return int(self._window)

    def answered(self) -> None:
        self.has_answered = True
        self._rounds = 0
        self._newly_failing.clear()
        self._window = min(self._concurrency, self._window + 1 / self._window)

    def setback(self, wait: Wait, prompt: Hashable, sent_at: float, tries: int) -> Literal["retry", "skip", "halt"]:
        """Pause, and say what becomes of the prompt: asked again, given up alone, or the whole run halted."""
        now = time.monotonic()
        if not self._rounds:
            self._trouble_began = now
        # Requests that were already on their way belong to the same round.
        if sent_at >= self._round_began or not self._rounds:
            self._rounds, self._round_began = self._rounds + 1, now
            self._window = max(1.0, self._window / 2)
        pause = FIRST_PAUSE_SECONDS * min(2 ** (self._rounds - 1), _LONGEST_PAUSE)
        if wait.seconds is not None:
            pause = max(wait.seconds, pause / 8)
        if now + pause - self._trouble_began > RATE_PATIENCE_SECONDS:
            self._rounds = 0
            return "halt"
        verdict = "retry" if wait.kind == "rate" else self._after_fault(wait, prompt, tries)
        if verdict == "retry":
            self.paused_until = max(self.paused_until, now + pause)
            cause = "The provider's rate limit was reached" if wait.kind == "rate" else "The model server failed"
            self.reason = f"{cause}; pausing for {math.ceil(self.paused_until - now)} s"
        else:
            self._rounds = 0
        return verdict

    def _after_fault(self, wait: Wait, prompt: Hashable, tries: int) -> Literal["retry", "skip", "halt"]:
        if prompt not in self._ever_failed:
            self._ever_failed.add(prompt)
            self._newly_failing.add(prompt)
        if prompt not in self._newly_failing and not self._newly_failing and tries >= _TRIES_PER_PROMPT:
            return "skip"
        if self._rounds < _ROUNDS_OF_FAULTS or not self._newly_failing:
            return "retry"
        if wait.kind == "outage" or not self.has_answered or len(self._newly_failing) >= _PROMPTS_IN_AN_OUTAGE:
            return "halt"
        self._newly_failing.clear()
        return "skip"
