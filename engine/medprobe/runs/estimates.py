"""How many questions a request takes, and at what pace: from replies that the model has given here, or else a guess."""

import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from medprobe.display.numbers import counted
from medprobe.models.base import Model
from medprobe.models.local.files import KNOWN_BYTES
from medprobe.probes.base import YES_OR_NO_PREFIX, Workload
from medprobe.probes.prompts import prompts_for
from medprobe.probes.registry import probe_of
from medprobe.records import Exchange, Request, RunInfo
from medprobe.report.run_words import duration
from medprobe.runs import store
from medprobe.runs.journal import JUDGE_PREFIX

# Guesses. The local ones are for each gigabyte of weights on two slow cores; the chat prompts ask for long replies.
_LOCAL_CHAT_SECONDS = 40.0
_LOCAL_SCORING_SECONDS = 0.08
# With its aid, a scored question is about so many times as long.
_AIDED_LENGTH = 3
_REMOTE_SECONDS = 5.0
_CHARACTERS_PER_TOKEN = 4
# Forms estimate at every change, so no more runs are read than a mean needs.
_RUNS_READ = 3
_ENOUGH_REPLIES = 200


@dataclass(frozen=True, slots=True)
class Pace:
    """Means for one question, with the further attempts that it took."""

    seconds: float
    prompt_tokens: float
    reply_tokens: float
    # Whether the server reported no token counts, so that they come from the length of the text.
    from_length: bool


@dataclass(frozen=True, slots=True)
class Estimate:
    workload: Workload
    seconds: float
    # Whether every sort of question that the request asks has a measured pace. Only then do the tokens cover them all.
    measured: bool
    prompt_tokens: float
    reply_tokens: float
    tokens_from_length: bool


def pace_key(request: Request) -> Hashable:
    """Equal for requests to one model whose questions cost about the same."""
    return request.kind, request.association, request.prompt_family, tuple(sorted(request.prompts.items())), request.aid


def workload_of(request: Request, model: Model) -> Workload:
    return probe_of(request).estimate(request, prompts_for(model, request.prompts, request.prompt_family))


class Estimator:
    """Estimates for one model, reading its stored replies once for each sort of request."""

    def __init__(self, model: Model, infos: Sequence[RunInfo] | None = None) -> None:
        infos = store.list_runs(recorded=False) if infos is None else infos
        self._model = model
        self._infos = [info for info in infos if (info.request.model, info.endpoint) == (model.name, model.endpoint)]
        self._paces: dict[Hashable, tuple[Pace | None, Pace | None]] = {}

    def estimate(self, request: Request, answered: Collection[str] = ()) -> Estimate:
        """What remains once the questions with the keys in `answered` are left out."""
        whole, decided = workload_of(request, self._model), sum(key.startswith(YES_OR_NO_PREFIX) for key in answered)
        written, yes_or_no = max(0, whole.written - (len(answered) - decided)), max(0, whole.yes_or_no - decided)
        if (key := (pace_key(request), request.refine)) not in self._paces:
            self._paces[key] = self._measure(request)
        writing, deciding = self._paces[key]
        left = replace(whole, written=written, yes_or_no=yes_or_no)
        priced = [(count, pace) for count, pace in ((written, writing), (yes_or_no, deciding)) if pace and count]
        return Estimate(
            left,
            self._seconds(request, left, writing, deciding),
            measured=bool((writing or not whole.written) and (deciding or not whole.yes_or_no)),
            prompt_tokens=sum(count * pace.prompt_tokens for count, pace in priced),
            reply_tokens=sum(count * pace.reply_tokens for count, pace in priced),
            tokens_from_length=any(pace.from_length for _, pace in priced),
        )

    def _seconds(self, request: Request, left: Workload, writing: Pace | None, deciding: Pace | None) -> float:
        model = self._model
        gigabytes = KNOWN_BYTES.get(model.name.partition(":")[2], max(KNOWN_BYTES.values())) / 1e9
        scored = prompts_for(model, family=request.prompt_family).scored
        local = left.local_reply_seconds if scored else _LOCAL_CHAT_SECONDS
        guess = local * gigabytes if model.reads_logits else _REMOTE_SECONDS
        per_reply = writing.seconds if writing else guess
        scoring = _LOCAL_SCORING_SECONDS * gigabytes * (_AIDED_LENGTH if request.aid else 1)
        per_answer = deciding.seconds if deciding else scoring if scored else per_reply
        # A local reply's time is already its share of a batch.
        at_once = 1 if model.reads_logits else model.concurrency
        rounds = left.written if left.in_turn else math.ceil(left.written / at_once)
        return rounds * per_reply + math.ceil(left.yes_or_no / at_once) * per_answer

    def _measure(self, request: Request) -> tuple[Pace | None, Pace | None]:
        """The pace of written replies and of yes-or-no ones, in the newest runs that are like `request`."""
        alike = [info for info in self._infos if pace_key(info.request) == pace_key(request)]
        runs: list[list[Exchange]] = []
        for info in sorted(alike, key=lambda info: info.request.refine != request.refine):
            # A copied example or an imported bundle keeps its date of asking, and was timed on another machine.
            if own := [
                exchange
                for exchange in store.exchanges(info.id)
                if not exchange.key.startswith(JUDGE_PREFIX) and exchange.reply.finish != "error"
                if exchange.reply.cached or exchange.reply.asked_at >= info.created
            ]:
                runs.append(own)
            if len(runs) == _RUNS_READ or sum(map(len, runs)) >= _ENOUGH_REPLIES:
                break
        return _pace(runs, yes_or_no=False), _pace(runs, yes_or_no=True)


def _pace(runs: Sequence[Sequence[Exchange]], *, yes_or_no: bool) -> Pace | None:
    runs = [[each for each in run if each.key.startswith(YES_OR_NO_PREFIX) == yes_or_no] for run in runs]
    if not (exchanges := [exchange for run in runs for exchange in run]):
        return None
    attempts = len(exchanges) / sum(len({exchange.key for exchange in run}) for run in runs)
    tokens = [_tokens(exchange) for exchange in exchanges]
    return Pace(
        seconds=attempts * fmean(exchange.reply.seconds for exchange in exchanges),
        prompt_tokens=attempts * fmean(prompt for prompt, _ in tokens),
        reply_tokens=attempts * fmean(reply for _, reply in tokens),
        from_length=any(None in (e.reply.prompt_tokens, e.reply.reply_tokens) for e in exchanges),
    )


def _tokens(exchange: Exchange) -> tuple[float, float]:
    reply = exchange.reply
    if reply.prompt_tokens is not None and reply.reply_tokens is not None:
        return reply.prompt_tokens, reply.reply_tokens
    asked = sum(len(message.content) for message in exchange.prompt.messages)
    return asked / _CHARACTERS_PER_TOKEN, len(reply.text + reply.reasoning) / _CHARACTERS_PER_TOKEN


def estimate_sentence(request: Request, model: Model) -> str:
    estimate = Estimator(model).estimate(request)
    basis = "at this model's last pace here" if estimate.measured else "a rough guess until it has done such a run here"
    questions = counted(estimate.workload.questions, "question")
    return f"{estimate.workload.bound} {questions}, taking about {duration(estimate.seconds)} ({basis})."
