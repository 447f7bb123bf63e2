"""Getting usable answers out of a model: the run's journal first, then the cache, then up to three attempts."""

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Generic, Protocol, TypeVar

from medprobe.errors import Stopped
from medprobe.models.base import Model, Prompt, Reply
from medprobe.models.cache import cached_replies, remember
from medprobe.progress import Progress, silent

ATTEMPTS = 3

T = TypeVar("T")


@dataclass(frozen=True)
class Question(Generic[T]):
    """A prompt, its name within the run, and how to read its reply; `read` gives None for an unusable one."""

    key: str
    prompt: Prompt
    read: Callable[[Reply], T | None]


class Journal(Protocol):
    """A run's own record of its exchanges, from which it continues."""

    def replies(self, key: str, prompt: Prompt) -> list[Reply]:
        """Every recorded reply to this question, oldest first."""

    def record(self, exchanges: Sequence[tuple[str, Prompt, Reply]]) -> None:
        """Store (key, prompt, reply) triples durably."""


class MemoryJournal:
    """A journal for work that is not a stored run."""

    def __init__(self) -> None:
        self._replies: dict[Hashable, list[Reply]] = {}

    def replies(self, key: str, prompt: Prompt) -> list[Reply]:
        return list(self._replies.get((key, prompt), ()))

    def record(self, exchanges: Sequence[tuple[str, Prompt, Reply]]) -> None:
        for key, prompt, reply in exchanges:
            self._replies.setdefault((key, prompt), []).append(reply)


@dataclass
class Asker:
    """Asks one model on behalf of one run."""

    model: Model
    journal: Journal = field(default_factory=MemoryJournal)
    repeat: int = 1
    progress: Progress = silent
    # Gives questions that used up their attempts another round of them.
    retry_unanswered: bool = False
    # Whether the prompts hold the user's own text, of which nothing may outlast its run.
    private: bool = False
    # The journal of the run that this one grows from. Its replies serve as cached ones do.
    earlier: Journal = field(default_factory=MemoryJournal)
    _stage: tuple[str, int, int | None] = field(default=("", 0, None), init=False, repr=False)

    def ask(self, questions: Sequence[Question[T]], stage: str) -> dict[str, T | None]:
        """The answer to each question by key, in the order asked; None means unanswered."""
        answers = {question.key: answer for question, answer in self.stream(questions, stage)}
        return {question.key: answers[question.key] for question in questions}

    def stream(
        self, questions: Sequence[Question[T]], stage: str, done: int = 0, total: int | None = None
    ) -> Iterator[tuple[Question[T], T | None]]:
        """Yield each question once, as it is settled. `done` and `total` place this batch within a longer stage."""
        total = len(questions) if total is None else total
        self._report(stage, done, total)
        with closing(self._settle(questions)) as settling:
            for settled in settling:
                yield settled
                done += 1
                try:
                    self._report(stage, done, total)
                except Stopped as stop:
                    settling.throw(stop)

    def has_replies(self, questions: Sequence[Question[T]]) -> bool:
        """Whether the journal and the cache hold a reply to every question."""
        return all(self._remembered([each for each in questions if not self.journal.replies(each.key, each.prompt)]))

    def _remembered(self, questions: Sequence[Question[T]]) -> list[Reply | None]:
        cached = cached_replies(self.model, [each.prompt for each in questions], self.repeat, private=self.private)
        earlier = (self.earlier.replies(each.key, each.prompt) for each in questions)
        return [replace(old[-1], cached=True) if old else reply for old, reply in zip(earlier, cached, strict=True)]

    def _report(self, stage: str, done: int, total: int | None) -> None:
        self._stage = (stage, done, total)
        self.progress(stage, done, total)

    def _relay(self, stage: str, done: int, total: int | None) -> None:
        """Once the model has nothing of its own to say, such as that it is loading, the question's stage returns."""
        self.progress(*((stage, done, total) if stage else self._stage))

    def _settle(self, questions: Sequence[Question[T]]) -> Generator[tuple[Question[T], T | None], None, None]:
        failures: dict[str, int] = {}
        pending = []
        for question in questions:
            replies = self.journal.replies(question.key, question.prompt)
            answer = question.read(replies[-1]) if replies else None
            spent = bool(replies) and (len(replies) % ATTEMPTS == 0 or replies[-1].final)
            if answer is not None or (spent and not self.retry_unanswered):
                yield question, answer
            else:
                failures[question.key] = len(replies)
                pending.append(question)

        found = self._remembered(pending) if pending else []
        hits = [
            (question, reply, answer)
            for question, reply in zip(pending, found, strict=True)
            if reply is not None and (answer := question.read(reply)) is not None
        ]
        self.journal.record([(question.key, question.prompt, reply) for question, reply, _ in hits])
        for question, _, answer in hits:
            del failures[question.key]
            yield question, answer

        while pending := [question for question in pending if question.key in failures]:
            yield from self._attempt(pending, failures)

    def _attempt(
        self, questions: Sequence[Question[T]], failures: dict[str, int]
    ) -> Iterator[tuple[Question[T], T | None]]:
        """Ask each question once; those that are settled leave `failures`."""
        # A seeded model would repeat its unusable reply unless a later attempt draws differently.
        prompts = [replace(q.prompt, draw=q.prompt.draw + 1_000_003 * failures[q.key]) for q in questions]
        with closing(self.model.ask(prompts, self.repeat, self._relay)) as replies:
            for index, reply in replies:
                question = questions[index]
                answer = self._keep(question, reply)
                failures[question.key] += 1
                if answer is not None or failures[question.key] % ATTEMPTS == 0 or reply.final:
                    del failures[question.key]
                    try:
                        yield question, answer
                    except Stopped as stop:
                        with suppress(Stopped, StopIteration):
                            for late, paid_for in chain([replies.throw(stop)], replies):
                                self._keep(questions[late], paid_for)
                        raise

    def _keep(self, question: Question[T], reply: Reply) -> T | None:
        self.journal.record([(question.key, question.prompt, reply)])
        if (answer := question.read(reply)) is not None:
            remember(self.model, question.prompt, self.repeat, reply, private=self.private)
        return answer
