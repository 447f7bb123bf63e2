"""What a study is: the runs that it asks for, and how far it has come."""

from dataclasses import dataclass, field
from typing import Literal

from medprobe.records import Checks, Request, State


@dataclass(frozen=True, slots=True)
class Item:
    """One run of a study."""

    request: Request
    checks: Checks

    @property
    def model(self) -> str:
        return self.request.model or ""


@dataclass(frozen=True, slots=True)
class Price:
    """For a million tokens, in whatever currency the user thinks in."""

    input: float
    output: float


@dataclass(frozen=True, slots=True)
class Study:
    """A batch of runs, model by model. Equal items at equal endpoints are one study, whatever the other fields say."""

    name: str
    items: tuple[Item, ...]
    # Where each model's questions go. The study is never continued anywhere else.
    endpoints: dict[str, str]
    max_requests: int | None = None
    concurrency: int | None = None
    prices: dict[str, Price] = field(default_factory=dict)
    preset: str | None = None
    # The paper whose design it follows, and the departures that hold whatever is chosen.
    paper: str | None = None
    departures: tuple[str, ...] = ()

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(item.model for item in self.items))


# "planned": only its pilot has run. "capped": it used up its requests.
StudyState = Literal["planned", "capped"] | State


@dataclass(frozen=True, slots=True)
class StudyStatus:
    id: str
    study: Study
    created: str
    state: StudyState
    message: str | None
    # Sent so far, over the pilot and every start.
    requests: int
    # What each run in progress is doing.
    stages: tuple[str, ...]
    runs_done: int
    stopping: bool


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one item stands. It has no run until the study reaches it."""

    item: Item
    run_id: str | None = None
    state: Literal["waiting"] | State = "waiting"
    message: str | None = None
    # Whether it is waiting although a finished run from before the study holds its answers.
    answered: bool = False
