"""What a check is. The pipeline, the command line, comparisons, exports and pages know checks only by this record."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NotRequired, TypeVar, cast

from typing_extensions import TypedDict

from medprobe.claims import Claim
from medprobe.display import style
from medprobe.display.sections import Blocks
from medprobe.measures import Breakdown, Figures, Measure
from medprobe.records import Checks, Request, Run

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from medprobe.checks.context import Context

NONE = "none"
"""The value of an option that names no source or model."""

Value = str | int | float | bool | None
Row = Mapping[str, Any]
DASHED, DOTTED, DASH_DOT = (9, 6), (2, 5), (12, 4, 2, 4)


class Report(TypedDict):
    """What every check's report holds. It is stored as JSON, so a key that is added later must be `NotRequired`."""

    versions: NotRequired[dict[str, str]]
    warnings: NotRequired[list[str]]
    # Why its source could not be reached. An earlier, whole result then stays on show.
    shortfall: NotRequired[str | None]


ReportT = TypeVar("ReportT", bound=Report)
ResultT = TypeVar("ResultT")


@dataclass(frozen=True, slots=True)
class Option:
    """A choice that a check offers: a flag, a key of study files, and a keyword of the API."""

    name: str
    type: type[str] | type[bool] | type[int] | type[float]
    help: str
    # None leaves the choice to the check.
    default: Value = None
    metavar: str | None = None
    # The flag that turns a `bool` off, where "no-" before its name reads badly.
    off: str | None = None

    @property
    def names_model(self) -> bool:
        """Whether its value is a model, which on a shared server must be a listed one."""
        return self.metavar == "MODEL"


@dataclass(frozen=True, slots=True)
class State:
    """How a claim's result looks as an edge. Width and dashes repeat what colour says."""

    label: str
    colour: str
    width: float = 2
    dashes: tuple[int, ...] = ()


NOT_CHECKED = State("Not checked", style.GREY, 1.2)


@cache
def adapter_of(kind: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _nothing(*_: object) -> dict[str, Any]:
    return {}


@dataclass(frozen=True, kw_only=True)
class Check(Generic[ReportT, ResultT]):
    """One question that is put to every claim. Importing a check must be quick, so `run` imports what is heavy."""

    # The key of its report in `Run.reports`, and of its result on a claim.
    name: str
    title: str
    report_type: type[ReportT]
    # None for a check that writes into the claim's terms. A record's defaults must mean "not checked".
    result_type: type[ResultT] | None = None
    # The same claims in the same order with their results, and the report.
    run: Callable[[Sequence[Claim], "Context"], tuple[list[Claim], ReportT]]

    # Runs after all the others, whose results it reads, wherever it stands in the registry.
    concludes: bool = False
    options: tuple[Option, ...] = ()
    # Fills in defaults, and raises InputError for a wrong name before any question is paid for.
    resolve: Callable[[Checks], Checks] = lambda checks: checks
    # Raises InputError, as early, for options that do not suit the request.
    refuse: Callable[[Checks, Request], None] = lambda *_: None
    # What to tell the user before starting: what is downloaded, and what leaves the machine.
    notices: Callable[[Checks], Sequence[str]] = lambda _: ()
    # Brings the report of an earlier release up to date as it is read.
    upgrade: Callable[[Run, ReportT], ReportT] = lambda _, report: report
    # False for a report that only says that no source was chosen.
    had_source: Callable[[ReportT], bool] = lambda _: True

    # These three are asked only when the check had a source.
    figures: Callable[[Run, ReportT], Figures] = _nothing
    setup: Callable[[Run, ReportT], Mapping[str, str]] = _nothing
    # For a picture's caption: what the states were checked against.
    source: Callable[[ReportT], str] = lambda _: ""
    measures: tuple[Measure, ...] = ()
    breakdowns: tuple[Breakdown, ...] = ()
    # For each entry of `setup`, what follows when compared runs differ in it.
    settings: Mapping[str, str] = field(default_factory=dict)
    # Its keys of the run's summary, given None before the check has run.
    summary: Callable[[ReportT | None], Mapping[str, Any]] = _nothing

    # What else comparisons read, stored as JSON under its name in the run's metrics.
    digest: Callable[[Run, ReportT], object] | None = None

    # A check with states can colour a graph. They include "not_checked".
    states: Mapping[str, State] = field(default_factory=dict)
    state_of: Callable[[Claim], str] = lambda _: "not_checked"
    # One row for each claim, for scripts. Without it, each field of the result is a column NAME_FIELD.
    columns: Callable[[Sequence[Claim]], Sequence[Row]] | None = None
    # One claim's cells for people, by heading. Without it, the label of its state stands under the title.
    cells: Callable[[Claim], Row] | None = None
    section: Callable[[Run, ReportT], Blocks] = lambda *_: ()
    # A paragraph for a report's methods.
    method: str = ""

    @property
    def has_field(self) -> bool:
        """Whether `Claim` has a field for its result; otherwise the result travels in `Claim.others`."""
        return self.name in Claim.__dataclass_fields__

    def report_of(self, run: Run) -> ReportT | None:
        """None when the run has not met this check."""
        report = run.reports.get(self.name)
        return None if report is None else self.upgrade(run, report)

    def checked_report(self, run: Run) -> ReportT | None:
        """The report, only if the check had a source."""
        report = self.report_of(run)
        return report if report is not None and self.had_source(report) else None

    def result_of(self, claim: Claim) -> ResultT:
        """The claim's result, which is the record's defaults if it has not met this check."""
        if self.has_field:
            return cast(ResultT, getattr(claim, self.name))
        return cast(ResultT, adapter_of(cast(Any, self.result_type)).validate_python(claim.others.get(self.name, {})))

    def with_result(self, claim: Claim, result: ResultT) -> Claim:
        if self.has_field:
            return replace(claim, **{self.name: cast(Any, result)})
        plain = adapter_of(cast(Any, self.result_type)).dump_python(result, mode="json")
        return replace(claim, others=claim.others | {self.name: plain})

    def rows_of(self, claims: Sequence[Claim]) -> Sequence[Row]:
        """This check's columns of the claims table."""
        if self.columns:
            return self.columns(claims)
        if self.result_type is None:
            return [{} for _ in claims]
        results = (adapter_of(cast(Any, self.result_type)).dump_python(self.result_of(c), mode="json") for c in claims)
        return [{f"{self.name}_{key}": value for key, value in result.items()} for result in results]

    def cells_of(self, claim: Claim) -> Row:
        """This check's cells in a table of claims for people."""
        if self.cells:
            return self.cells(claim)
        return {self.title: self.states[self.state_of(claim)].label} if self.states else {}
