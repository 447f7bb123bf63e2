"""What a probe is: one record that says how to validate, estimate, run and describe one kind of request."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar, cast

# On Python 3.11, pydantic reads only this TypedDict.
from typing_extensions import TypedDict

from medprobe.claims import Claim, Skipped, Term
from medprobe.errors import InputError
from medprobe.measures import Figures, Measure
from medprobe.models.asking import Asker
from medprobe.probes.aids import aid_method, aided_by
from medprobe.probes.prompts import PromptSet
from medprobe.probes.study_tables import ProbeTable
from medprobe.records import Node, PairAnswer, Request, Run, RunInfo

YES_OR_NO_PREFIX = "edge\t"
"""Starts the key of a yes-or-no question, whose pace is measured apart from that of a written reply."""


class ProbeReport(TypedDict, total=False):
    """What the report of any probe may hold. A probe extends it; its required keys are there once it has finished."""

    complete: bool
    warnings: list[str]
    versions: dict[str, str]
    questions: int
    unanswered: int
    requests: int
    from_cache: int
    prompt_tokens: int | None
    reply_tokens: int | None
    first_asked: str | None
    last_asked: str | None
    seconds_per_edge: float | None
    seconds_per_reply: float | None


Report = TypeVar("Report", bound=ProbeReport)


def probe_report(run: Run) -> ProbeReport:
    """The part of a run's report that all probes share."""
    return cast(ProbeReport, run.reports.get("probe", {}))


@dataclass(frozen=True, slots=True)
class Findings:
    """What a probe has found, at its end or so far."""

    report: ProbeReport
    claims: list[Claim] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    answers: list[PairAnswer] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ProbeContext:
    """What a probe is lent while it runs."""

    asker: Asker
    prompts: PromptSet
    # Offers partial findings. The function is called only when they are due to be shown.
    show: Callable[[Callable[[], Findings]], None] = lambda findings: None
    # Looks up concepts; gives none while that would mean waiting for the one-time indexing.
    ground: Callable[[Sequence[Term]], Sequence[Term]] = lambda terms: ()


@dataclass(frozen=True, slots=True)
class Workload:
    """How many questions a request takes."""

    written: int = 0
    yes_or_no: int = 0
    bound: Literal["Up to", "At least", "Exactly"] = "At least"
    # Whether each written question waits for the reply to the one before.
    in_turn: bool = False
    # A guess at one written reply, for each gigabyte of a local model's weights on two slow cores.
    local_reply_seconds: float = 5.0
    # The most names, and unordered pairs of them, that the checks will meet.
    names: int = 0
    pairs: int = 0

    @property
    def questions(self) -> int:
        return self.written + self.yes_or_no


class Questions(NamedTuple):
    asked: int
    unanswered: int


def _questions_reported(run: Run) -> Questions:
    report = probe_report(run)
    return Questions(report.get("questions", 0), report.get("unanswered", 0))


@dataclass(frozen=True, eq=False, kw_only=True)
class Probe(Generic[Report]):
    """One kind of run. A probe's defaults are those of a dataset of claims that a model is asked for."""

    kind: str
    # One run of it, as in "3 association datasets".
    noun: str
    report_type: type[Report]
    title: Callable[[Request], str]
    # How the run came about, as a paragraph of a report.
    methods: Callable[[Request], str]
    # Raises an `InputError` that says what to change.
    validate: Callable[[Request], None] = lambda request: None
    estimate: Callable[[Request, PromptSet], Workload] = lambda request, prompts: Workload()
    # The same replies must give the same questions, since a run continues by replaying them. None: no model is asked.
    run: Callable[[Request, ProbeContext], Findings] | None = None
    # Asks the few questions from which a study learns a model's pace. By default, the start of `run`'s first batch.
    pilot: Callable[[Request, ProbeContext], object] | None = None
    # Its table in study files.
    study_table: type[ProbeTable] | None = None
    # The aids that its questions take.
    aids: tuple[str, ...] = ()

    gives_claims: bool = True
    # Whether it grows a graph from a root, step by step.
    draws_graph: bool = False
    # Whether its findings go into a corpus, which replaying the run refills.
    fills_corpus: bool = False
    # The page of the dashboard that opens its runs.
    page: str = "explore"

    settings: Callable[[Request], Mapping[str, str]] = lambda request: {}
    questions: Callable[[Run], Questions] = _questions_reported
    # Its own keys in a run's summary.
    summary: Callable[[Run], Mapping[str, Any]] = lambda run: {}
    # Its own measures for comparisons, and a finished run's figures by their keys.
    measures: tuple[Measure, ...] = ()
    figures: Callable[[Run], Figures] = lambda run: {}
    # Plain JSON that comparisons read beside the figures, stored under the probe's kind; and the data behind them.
    digest: Callable[[Run], Any] | None = None
    setup: Callable[[Request], Mapping[str, str]] = lambda request: {}
    # The kind and size of the runs that it can be compared with, if any.
    cohort: Callable[[RunInfo], tuple[str, str] | None] = lambda info: None

    @property
    def asks_model(self) -> bool:
        return self.run is not None

    def full_title(self, request: Request) -> str:
        """With the aid, if there is one."""
        return ", ".join(filter(None, (self.title(request), aided_by(request))))

    def full_methods(self, request: Request) -> str:
        """With the aid, if there is one."""
        return " ".join(filter(None, (self.methods(request), aid_method(request))))

    def made(self, info: RunInfo) -> bool:
        return info.request.kind == self.kind

    def runs_in(self, infos: Iterable[RunInfo]) -> list[RunInfo]:
        return [info for info in infos if self.made(info)]

    def report_of(self, run: Run) -> Report | None:
        """None for a run of another kind, and until the report has its required keys."""
        report = probe_report(run)
        whole = self.made(run.info) and report.keys() >= cast(Any, self.report_type).__required_keys__
        return cast(Report, report) if whole else None


def require_within(what: str, value: int, most: int) -> None:
    if not 1 <= value <= most:
        raise InputError(f"{what} must be between 1 and {most:,}, not {value}.")
