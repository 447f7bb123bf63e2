"""Any OpenAI-compatible server as a `Model`.

Neither `top_p` nor a token limit is sent: some models refuse the one, and spend the other on hidden thought. The
exception is an OpenRouter account whose credit covers only shorter replies.
"""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from medprobe.errors import InputError, ModelError, Stopped
from medprobe.models.base import Prompt, Reply
from medprobe.models.remote.batch import TRIAL, Batch
from medprobe.models.remote.calls import Call, left_behind
from medprobe.models.remote.identity import same_model
from medprobe.models.remote.outcomes import (
    Cap,
    Doubt,
    Drop,
    Halt,
    Outcome,
    Server,
    Setting,
    Wait,
    outcome_of,
    parse_json,
)
from medprobe.models.remote.pacing import Pacing
from medprobe.models.remote.presets import PRESETS, is_loopback
from medprobe.models.saved import ModelEntry
from medprobe.progress import Progress

if TYPE_CHECKING:
    from medprobe.models.remote.http import Connection

before_request: ContextVar[Callable[[], None]] = ContextVar("before_request", default=lambda: None)
"""Called on the asking thread before every request, resends included. Raising `Stopped` caps their number."""

_TICK_SECONDS = 0.5
# Refusals come quickly, so a first request that goes ahead alone finds them at the cost of one.
_HEAD_START_SECONDS = 1.0
# Replies on their way when the run halts or is stopped are paid for, and worth a short wait.
_GRACE_SECONDS = 3.0
_SLOW_SECONDS = 20.0
_ERRORS_BEFORE_ANY_ANSWER = 3
_ERRORS_IN_A_ROW = 200
_DEPLOYMENT = "give the name of your deployment, as the Azure portal shows it"

_DROPPED: dict[Setting, str] = {
    "temperature": "does not take a temperature, so it answered at its own default and may vary more between repeats",
    "system": "does not take a system message, so its text was put at the start of the first question",
}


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
        if address == preset.default_address:
            self._server = replace(self._server, if_unreachable=preset.if_unreachable)
        if preset.has_deployments:
            self._server = replace(self._server, name_advice=_DEPLOYMENT)
        self._cap: int | None = None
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

        headers = self._preset.listing_headers
        return Connection(
            self.endpoint, self._server.key, ambient_headers=self._ambient_headers, listing_headers=headers
        )

    def offered_models(self) -> list[str]:
        """The names that the server lists, which may be none."""
        if self._preset.has_deployments:
            raise InputError(f"{self._preset.title} does not list deployments; {_DEPLOYMENT}.")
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
        batch, pacing = Batch(self._connection, prompts, seed), self._pacing
        try:
            while batch.is_open:
                try:
                    pause = pacing.paused_until - time.monotonic()
                    alone = not pacing.has_answered and time.monotonic() < batch.heard_at + _HEAD_START_SECONDS
                    has_room = len(batch.in_flight) < (1 if alone else pacing.window)
                    if batch.waiting and not batch.ending and pause <= 0 and has_room:
                        self._send_next(batch)
                    elif call := batch.arrival(pause if 0 < pause < _TICK_SECONDS else _TICK_SECONDS):
                        yield from self._receive(batch, call)
                    else:
                        progress(self._why_waiting(batch.heard_at), 0, None)
                except (Stopped, KeyboardInterrupt) as stop:
                    if isinstance(stop, KeyboardInterrupt) and batch.ending:
                        raise
                    batch.end(stop, _GRACE_SECONDS)
        finally:
            for call, index in batch.in_flight.items():
                if index != TRIAL:
                    call.leave()
        if batch.ending:
            raise batch.ending

    def _send_next(self, batch: Batch) -> None:
        index = batch.waiting[0]
        prompt = batch.prompt(index)
        key = (self.endpoint, self._server.model, hash(self._server.key), prompt, batch.seed)
        if (call := left_behind(key)) is None:
            try:
                before_request.get()()
            except Stopped as stop:
                batch.end(stop, math.inf)
                return
            call = Call(key, self._request(prompt), self._dropped)
            call.start(partial(batch.connection.chat, call.request, short=index == TRIAL))
        batch.in_flight[call] = batch.waiting.popleft()
        call.result.add_done_callback(lambda _: batch.arrived.put(call))

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        messages = [{"role": message.role, "content": message.content} for message in prompt.messages]
        if "system" in self._dropped and len(messages) > 1 and messages[0]["role"] == "system":
            messages[:2] = [{"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}]
        request: dict[str, Any] = {"model": self._server.model, "messages": messages}
        if "temperature" not in self._dropped:
            request["temperature"] = prompt.temperature
        if self._cap:
            request["max_tokens"] = self._cap
        return request

    def _receive(self, batch: Batch, call: Call) -> Iterator[tuple[int, Reply]]:
        index = batch.in_flight.pop(call)
        response, ended_at = call.result.result()
        batch.tries[index] += 1
        outcome = outcome_of(response, call.request, self._server, has_answered=self._pacing.has_answered)
        if index == TRIAL and _is_failure(outcome):
            outcome = next(iter(batch.doubts.values())).halt
        result = self._settle(call, batch.prompt(index), outcome, batch.tries[index])
        if result is None:
            batch.waiting.append(index)
        elif isinstance(result, Halt):
            batch.end(ModelError(result.message), _GRACE_SECONDS)
        elif isinstance(result, Doubt):
            if not batch.doubts:
                batch.waiting.appendleft(TRIAL)
            batch.doubts[index] = replace(result, reply=self._described(result.reply, call, ended_at))
        elif index == TRIAL:
            doubts, batch.doubts = batch.doubts, {}
            yield from ((place, doubt.reply) for place, doubt in doubts.items())
        else:
            yield index, self._described(result, call, ended_at)

    def _settle(self, call: Call, prompt: Prompt, outcome: Outcome, tries: int) -> Reply | Doubt | Halt | None:
        """None means that the prompt is to be sent again."""
        if isinstance(outcome, Drop):
            if outcome.setting in call.dropped:
                return Halt(f"{self.endpoint} does not take this prompt's {outcome.setting}; choose another model.")
            self._dropped |= {outcome.setting}
            self._warn(f"{self.name} {_DROPPED[outcome.setting]}.")
            return None
        if isinstance(outcome, Cap):
            self._cap = min(outcome.tokens, self._cap or outcome.tokens)
            self._warn(
                f"The credit at {self.endpoint} does not cover the longest reply that {self.name} could write, so "
                "replies were given a limit; one that reaches it is unanswered. Add credit to lift it."
            )
            return None
        if isinstance(outcome, Wait):
            verdict = self._pacing.setback(outcome, prompt.messages, call.sent_at, tries)
            if verdict == "halt":
                trouble = "keeps limiting the rate of requests" if outcome.kind == "rate" else "keeps failing"
                halt = Halt(f"The model server at {self.endpoint} {trouble} ({outcome.cause}); continue later.")
                return halt if outcome.kind == "rate" else Doubt(Reply(outcome.cause, "error"), halt)
            return Reply(outcome.cause, "error") if verdict == "skip" else None
        if isinstance(outcome, Reply) and self._is_another(outcome.model):
            if self._preset.ignores_name:
                return Halt(
                    f"{self.endpoint} answers with {outcome.model}, not {self._server.model}; load the model that "
                    f"you meant, or ask for {outcome.model}."
                )
            warning = f"{self._server.model} was asked for, but the server says that {outcome.model} answered."
            outcome = replace(outcome, warning=warning)
            self._warn(warning)
        return self._counted(outcome) if isinstance(outcome, Reply) else outcome

    def _is_another(self, served: str) -> bool:
        return bool(served) and not self._preset.has_deployments and not same_model(self._server.model, served)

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

    def _described(self, reply: Reply, call: Call, ended_at: float) -> Reply:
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


def _is_failure(outcome: Outcome) -> bool:
    if isinstance(outcome, Wait):
        return outcome.kind != "rate"
    return isinstance(outcome, Doubt) or (isinstance(outcome, Reply) and outcome.finish == "error")
