"""Any OpenAI-compatible server as a `Model`."""

import math
import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from medprobe.errors import InputError, ModelError, Stopped
from medprobe.models.base import Prompt, Reply
from medprobe.models.remote.outcomes import Drop, Halt, Server, Setting, Wait, outcome_of, parse_json
from medprobe.models.remote.pacing import Pacing
from medprobe.models.remote.presets import PRESETS, is_loopback
from medprobe.models.saved import ModelEntry
from medprobe.progress import Progress

if TYPE_CHECKING:
    from medprobe.models.remote.http import Connection, Response

before_request: ContextVar[Callable[[], None]] = ContextVar("before_request", default=lambda: None)
"""Called on the asking thread before every request, resends included. Raising `Stopped` caps their number."""

_TICK_SECONDS = 0.5
# Refusals come quickly, so a first request that goes ahead alone finds them at the cost of one.
_HEAD_START_SECONDS = 1.0
# Replies on their way when the run halts are paid for, and worth a short wait.
_GRACE_SECONDS = 3.0
_SLOW_SECONDS = 20.0
_ERRORS_BEFORE_ANY_ANSWER = 3
_ERRORS_IN_A_ROW = 200

_DROPPED: dict[Setting, str] = {
    "temperature": "does not take a temperature, so it answered at its own default and may vary more between repeats",
    "system": "does not take a system message, so its text was put at the start of the first question",
}


@dataclass(frozen=True, slots=True)
class _Call:
    index: int
    request: dict[str, Any]
    dropped: frozenset[Setting]
    sent_at: float
    asked_at: str


if TYPE_CHECKING:
    _Arrivals = queue.SimpleQueue[tuple[_Call, Response | Exception, float]]


class RemoteModel:
    """Asks several prompts at once, slowing down and adapting as the server demands."""

    reads_logits = False

    def __init__(self, entry: ModelEntry, address: str, key: str | None, concurrency: int) -> None:
        if key and not (key.isascii() and key.isprintable()):
            raise InputError("The API key holds characters that no key has; copy it again.")
        self.name = entry.name
        self.endpoint = address
        self.concurrency = concurrency
        self.warnings: list[str] = []
        self._preset = preset = PRESETS[entry.backend]
        configured = address == preset.configured_address()
        self._ambient_headers = configured and entry.backend == "openai"
        advice = f"set {preset.key_variable} to a valid one or enter it" if configured else "enter a valid one"
        self._server = Server(address, entry.model, key, f"{advice} in Settings")
        self._pacing = Pacing(concurrency)
        self._dropped: frozenset[Setting] = frozenset()
        self._errors_in_a_row = 0
        parts = urlsplit(address)
        if key and parts.scheme == "http" and not is_loopback(parts.hostname or ""):
            self._warn(f"The key and questions travel unencrypted to {address}; use https if the server offers it.")

    @property
    def lacks_key(self) -> bool:
        """Whether this is a provider that is known to need a key, and there is none."""
        preset = self._preset
        return preset.needs_key and not self._server.key and preset.default_address in (None, self.endpoint)

    @cached_property
    def _connection(self) -> "Connection":
        if self.lacks_key:
            raise ModelError(f"{self.endpoint} needs an API key; {self._server.key_advice}.")
        from medprobe.models.remote.http import Connection

        return Connection(self.endpoint, self._server.key, ambient_headers=self._ambient_headers)

    def offered_models(self) -> list[str]:
        """The names that the server lists, which may be none."""
        response = self._connection.models()
        listed = parse_json(response.body).get("data")
        if response.status == 200 and isinstance(listed, list):
            names = (item.get("id") for item in listed if isinstance(item, dict))
            return sorted({name for name in names if isinstance(name, str) and name.isprintable()})
        outcome = outcome_of(response, {}, self._server, has_answered=False)
        if isinstance(outcome, Halt) and response.status not in (404, 405):
            raise ModelError(outcome.message)
        return []

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        """A request holds its place until its reply has been taken, so a kill loses at most `concurrency` replies.

        `seed` is not sent: several providers refuse it, and none promises to honour it.
        """
        waiting = deque(range(len(prompts)))
        arrived: _Arrivals = queue.SimpleQueue()
        tries: Counter[int] = Counter()
        connection, pacing = self._connection, self._pacing
        in_flight, heard_at = 0, time.monotonic()
        # Once there is an ending nothing more is sent, and it is raised when the replies on their way are in.
        ending: Exception | None = None
        deadline = math.inf

        while (in_flight or (waiting and not ending)) and (now := time.monotonic()) < deadline:
            pause = pacing.paused_until - now
            window = pacing.window if pacing.has_answered or now > heard_at + _HEAD_START_SECONDS else 1
            if waiting and not ending and pause <= 0 and in_flight < window:
                try:
                    before_request.get()()
                except Stopped as stop:
                    ending = stop
                    continue
                index = waiting.popleft()
                call = self._call(index, prompts[index])
                threading.Thread(target=_send, args=(connection, call, arrived), daemon=True).start()
                in_flight += 1
                continue
            try:
                call, response, ended_at = arrived.get(timeout=pause if 0 < pause < _TICK_SECONDS else _TICK_SECONDS)
            except queue.Empty:
                progress(self._why_waiting(heard_at), 0, None)
                continue
            in_flight, heard_at = in_flight - 1, time.monotonic()
            if isinstance(response, Exception):
                raise response
            tries[call.index] += 1
            result = self._settle(call, prompts[call.index], response, tries[call.index])
            if isinstance(result, Reply):
                yield call.index, self._described(result, call, ended_at)
            elif result is None:
                waiting.append(call.index)
            elif not ending:
                ending, deadline = ModelError(result.message), heard_at + _GRACE_SECONDS
        if ending:
            raise ending

    def _call(self, index: int, prompt: Prompt) -> _Call:
        messages = [{"role": message.role, "content": message.content} for message in prompt.messages]
        if "system" in self._dropped and len(messages) > 1 and messages[0]["role"] == "system":
            messages[:2] = [{"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}]
        request: dict[str, Any] = {"model": self._server.model, "messages": messages}
        if "temperature" not in self._dropped:
            request["temperature"] = prompt.temperature
        return _Call(index, request, self._dropped, time.monotonic(), datetime.now(UTC).isoformat(timespec="seconds"))

    def _settle(self, call: _Call, prompt: Prompt, response: "Response", tries: int) -> Reply | Halt | None:
        """None means that the prompt is to be sent again."""
        outcome = outcome_of(response, call.request, self._server, has_answered=self._pacing.has_answered)
        if isinstance(outcome, Drop):
            if outcome.setting in call.dropped:
                return Halt(f"{self.endpoint} does not take this prompt's {outcome.setting}; choose another model.")
            self._dropped |= {outcome.setting}
            self._warn(f"{self.name} {_DROPPED[outcome.setting]}.")
            return None
        if isinstance(outcome, Wait):
            verdict = self._pacing.setback(outcome, prompt.messages, call.sent_at, tries)
            if verdict == "halt":
                trouble = "keeps limiting the rate of requests" if outcome.kind == "rate" else "keeps failing"
                return Halt(f"The model server at {self.endpoint} {trouble} ({outcome.cause}); continue later.")
            return Reply(outcome.cause, "error") if verdict == "skip" else None
        return self._counted(outcome) if isinstance(outcome, Reply) else outcome

    def _counted(self, reply: Reply) -> Reply | Halt:
        """Halt on a server that gives nothing but errors, rather than leave a whole run unanswered."""
        if reply.finish != "error":
            self._errors_in_a_row = 0
            self._pacing.answered()
            return reply
        self._errors_in_a_row += 1
        if self._errors_in_a_row < (_ERRORS_IN_A_ROW if self._pacing.has_answered else _ERRORS_BEFORE_ANY_ANSWER):
            return reply
        self._errors_in_a_row = 0
        return Halt(f"{self.endpoint} gives no usable replies ({reply.text}); check the address and the model.")

    def _described(self, reply: Reply, call: _Call, ended_at: float) -> Reply:
        sent = {name: value for name, value in call.request.items() if name != "messages"}
        if call.dropped:
            sent["dropped"] = sorted(call.dropped)
        if context := self._preset.context_tokens:
            # A trimmed prompt is reported as short, so its length is estimated as well.
            estimate = sum(len(message["content"]) for message in call.request["messages"]) // 4
            if max(estimate, reply.prompt_tokens or 0) + (reply.reply_tokens or 0) > 0.8 * context:
                self._warn(
                    f"A question came near the usual {self._preset.title} context of {context:,} tokens, past which "
                    "text is dropped silently; start the server with a larger OLLAMA_CONTEXT_LENGTH."
                )
        return replace(reply, sent=sent, seconds=round(ended_at - call.sent_at, 4), asked_at=call.asked_at)

    def _why_waiting(self, heard_at: float) -> str:
        now = time.monotonic()
        if now < self._pacing.paused_until:
            return self._pacing.reason
        return f"Waiting for {self.name} to answer" if now - heard_at > _SLOW_SECONDS else ""

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _send(connection: "Connection", call: _Call, arrived: "_Arrivals") -> None:
    try:
        arrived.put((call, connection.chat(call.request), time.monotonic()))
    except Exception as error:  # raised again on the asking thread, which would otherwise wait for ever
        arrived.put((call, error, time.monotonic()))
