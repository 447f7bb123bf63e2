"""A stored run's exchanges, as the asker sees them."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from medprobe.models.base import Prompt, Reply
from medprobe.records import Exchange
from medprobe.runs import store

# Keys begin so when the exchange is with a model that a check asked. A judge's are stored without the word "check".
JUDGE_PREFIX = ("judge ", "check ")


class RunJournal:
    """The exchanges with the model under test or, given its role and name, with a model that a check asks."""

    def __init__(self, run_id: str, role: str | None = None, model: str | None = None) -> None:
        self._run_id = run_id
        self._prefix = f"{'' if role == 'judge' else 'check '}{role} {model}\t" if role else ""
        self._replies: dict[tuple[str, Prompt], list[Reply]] = defaultdict(list)
        for exchange in store.exchanges(run_id):
            if exchange.key.startswith(self._prefix) and (role or not exchange.key.startswith(JUDGE_PREFIX)):
                self._replies[exchange.key, exchange.prompt].append(exchange.reply)
        # Whether anything beyond a replay has happened.
        self.grown = False

    def replies(self, key: str, prompt: Prompt) -> list[Reply]:
        return list(self._replies.get((self._prefix + key, prompt), ()))

    def record(self, exchanges: Sequence[tuple[str, Prompt, Reply]]) -> None:
        if new := [Exchange(self._prefix + key, prompt, reply) for key, prompt, reply in exchanges]:
            store.add_exchanges(self._run_id, new)
            for exchange in new:
                self._replies[exchange.key, exchange.prompt].append(exchange.reply)
            self.grown = True

    def every_reply(self) -> list[Reply]:
        return [reply for attempts in self._replies.values() for reply in attempts]

    def usage(self) -> dict[str, Any]:
        """What the run has cost, and when its replies were given."""
        replies = [(key, reply) for (key, _), attempts in self._replies.items() for reply in attempts]
        asked = [reply for _, reply in replies if not reply.cached]
        dates = sorted(reply.asked_at for _, reply in replies if reply.asked_at)
        return {
            "questions": len(self._replies),
            "requests": len(asked),
            "from_cache": len(replies) - len(asked),
            "prompt_tokens": _total([reply.prompt_tokens for reply in asked]),
            "reply_tokens": _total([reply.reply_tokens for reply in asked]),
            "first_asked": dates[0] if dates else None,
            "last_asked": dates[-1] if dates else None,
            "seconds_per_edge": _mean([reply.seconds for key, reply in replies if key.startswith("edge\t")]),
            "seconds_per_reply": _mean([reply.seconds for key, reply in replies if not key.startswith("edge\t")]),
        }


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(count or 0 for count in counts)


def _mean(seconds: list[float]) -> float | None:
    return round(fmean(seconds), 4) if seconds else None
