"""The built-in reader at work on a claim, which reads no more sentences than its verdict needs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from medprobe.claims import Claim
from medprobe.evidence.stance import stances
from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.choosing import counting
from medprobe.evidence.stance.hypotheses import Hypothesis
from medprobe.evidence.weights import PLAIN_SENTENCE, SENTENCES_TO_DECIDE
from medprobe.progress import Progress


class Task(NamedTuple):
    claim: Claim
    # The most telling first.
    cases: list[Case]


class Reader(Protocol):
    # Whether what it finds may call a claim wrong.
    can_flag: bool

    def possible(self, case: Case) -> list[Hypothesis] | None:
        """What it could find in a sentence; None if it has no use for it."""

    def read(self, tasks: Sequence[Task]) -> Iterator[tuple[int, list[Reading | None] | None]]:
        """The place of each task as it is done, with the readings of its first sentences; None if it gave no answer."""


class BuiltinReader:
    can_flag = False

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def possible(self, case: Case) -> list[Hypothesis] | None:
        return stances.supporting(case) or None

    def read(self, tasks: Sequence[Task]) -> Iterator[tuple[int, list[Reading | None] | None]]:
        for place, (_, cases) in enumerate(tasks):
            readings: list[Reading | None] = []
            while len(readings) < len(cases) and not _are_enough(cases, readings):
                readings += stances.read(cases[len(readings) : len(readings) + SENTENCES_TO_DECIDE], self._progress)
            yield place, readings


def _are_enough(cases: Sequence[Case], readings: Sequence[Reading | None]) -> bool:
    return sum(each.weight >= PLAIN_SENTENCE for each in counting(cases, readings).values()) >= SENTENCES_TO_DECIDE
