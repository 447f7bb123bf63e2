"""Cutting a probe short, for the pilot from which a study learns a model's pace."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import replace

from medprobe.models.base import Model, Prompt, Reply
from medprobe.probes.base import ProbeContext
from medprobe.progress import Progress
from medprobe.records import Request

_REMOTE_PROMPTS = 2


class _PilotOverError(Exception):
    pass


class _OneBatchModel:
    """Answers the first prompts of one batch, and then ends the probe."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.name, self.endpoint, self.warnings = model.name, model.endpoint, model.warnings
        self.reads_logits, self.concurrency = model.reads_logits, model.concurrency
        self.arithmetic = getattr(model, "arithmetic", None)

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        # A local model writes a whole batch in little more time than one reply.
        count = self.concurrency if self.reads_logits else _REMOTE_PROMPTS
        yield from self._model.ask(prompts[:count], seed, progress)
        raise _PilotOverError


def first_batch(run: Callable[[Request, ProbeContext], object]) -> Callable[[Request, ProbeContext], None]:
    """A pilot that asks only the first few of the questions with which `run` begins."""

    def pilot(request: Request, context: ProbeContext) -> None:
        with suppress(_PilotOverError):
            run(request, replace(context, asker=replace(context.asker, model=_OneBatchModel(context.asker.model))))

    return pilot
