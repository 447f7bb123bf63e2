"""The built-in reader at work on a claim, which reads no more sentences than its verdict needs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from medprobe.claims import Claim
from medprobe.evidence.stance import stances
from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.choosing import counting
from medprobe.progress import Progress

_AT_ONCE = 2
# Reading ends once one side has this weight and no other side has any.
_ENOUGH = 2.0
# Or once this many sentences have said nothing at all.
_PATIENCE = 6


class Task(NamedTuple):
    claim: Claim
    # The most telling first.
    cases: list[Case]


class Reader(Protocol):
    # Whether it can use only sentences with a cue word.
    needs_cues: bool

    def read(self, tasks: Sequence[Task]) -> Iterator[tuple[int, list[Reading | None] | None]]:
        """The place of each task as it is done, with the readings of its first sentences; None if it gave no answer."""


class BuiltinReader:
    needs_cues = True

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def read(self, tasks: Sequence[Task]) -> Iterator[tuple[int, list[Reading | None] | None]]:
        for place, (claim, cases) in enumerate(tasks):
            readings: list[Reading | None] = []
            while len(readings) < len(cases) and not (readings and _is_settled(claim, cases, readings)):
                readings += stances.read(cases[len(readings) : len(readings) + _AT_ONCE], self._progress)
            yield place, readings


def _is_settled(claim: Claim, cases: Sequence[Case], readings: Sequence[Reading | None]) -> bool:
    sides: dict[str, float] = {item.stance: _ENOUGH for item in claim.facts.evidence if item.weight >= 1}
    for reading in counting(cases, readings).values():
        sides[reading.stance] = sides.get(reading.stance, 0) + reading.weight
    if not sides:
        return len(readings) >= _PATIENCE
    return len(sides) == 1 and sum(sides.values()) >= _ENOUGH
