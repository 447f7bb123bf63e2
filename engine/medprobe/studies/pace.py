"""What one question costs a model, from replies that it has really given here."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from medprobe.records import Exchange, Request, RunInfo
from medprobe.runs import store
from medprobe.runs.journal import JUDGE_PREFIX

_CHARACTERS_PER_TOKEN = 4
_RUNS_READ = 3


@dataclass(frozen=True, slots=True)
class Pace:
    """Means for one question, with the further attempts that it took."""

    seconds: float
    prompt_tokens: float
    reply_tokens: float
    replies: int
    # Whether the server reported no token counts, so that they come from the length of the text.
    from_length: bool


@dataclass(frozen=True, slots=True)
class Paces:
    """For a written reply and for an edge question; None where there is no reply to go by."""

    written: Pace | None
    edge: Pace | None

    def cover(self, request: Request) -> bool:
        return self.written is not None and (self.edge is not None or not (request.kind == "graph" and request.refine))


def is_edge(key: str) -> bool:
    return key.startswith("edge\t")


def likeness(request: Request) -> tuple[object, ...]:
    """Equal for requests whose questions cost about the same."""
    return request.model, request.kind, request.association, tuple(sorted(request.prompts.items()))


def paces(request: Request, endpoint: str, infos: Sequence[RunInfo]) -> Paces:
    """From the newest of `infos` that are like `request`."""
    alike = [info for info in infos if info.endpoint == endpoint and likeness(info.request) == likeness(request)]
    samples: dict[bool, list[tuple[str, Exchange]]] = {False: [], True: []}
    read = 0
    for info in sorted(alike, key=lambda info: info.request.refine != request.refine):
        # A copied example or an imported bundle keeps its date of asking, and was timed on another machine.
        own = [
            exchange
            for exchange in store.exchanges(info.id)
            if not exchange.key.startswith(JUDGE_PREFIX) and exchange.reply.finish != "error"
            if exchange.reply.cached or exchange.reply.asked_at >= info.created
        ]
        for exchange in own:
            samples[is_edge(exchange.key)].append((info.id, exchange))
        read += bool(own)
        if read == _RUNS_READ:
            break
    return Paces(_pace(samples[False]), _pace(samples[True]))


def _pace(samples: Sequence[tuple[str, Exchange]]) -> Pace | None:
    if not samples:
        return None
    attempts = len(samples) / len({(run_id, exchange.key) for run_id, exchange in samples})
    exchanges = [exchange for _, exchange in samples]
    tokens = [_tokens(exchange) for exchange in exchanges]
    return Pace(
        seconds=attempts * fmean(exchange.reply.seconds for exchange in exchanges),
        prompt_tokens=attempts * fmean(prompt for prompt, _ in tokens),
        reply_tokens=attempts * fmean(reply for _, reply in tokens),
        replies=len(samples),
        from_length=any(None in (e.reply.prompt_tokens, e.reply.reply_tokens) for e in exchanges),
    )


def _tokens(exchange: Exchange) -> tuple[float, float]:
    reply = exchange.reply
    if reply.prompt_tokens is not None and reply.reply_tokens is not None:
        return reply.prompt_tokens, reply.reply_tokens
    asked = sum(len(message.content) for message in exchange.prompt.messages)
    return asked / _CHARACTERS_PER_TOKEN, len(reply.text + reply.reasoning) / _CHARACTERS_PER_TOKEN
