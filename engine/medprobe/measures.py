"""What is measured of a run, and the figures that it gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from medprobe.display.numbers import Scale
from medprobe.stats.intervals import Share


@dataclass(frozen=True, slots=True)
class Measure:
    """`better` is None for a measure that describes a result without judging it."""

    key: str
    label: str
    meaning: str
    better: Literal["higher", "lower"] | None = "higher"
    scale: Scale = "share"
    # Follows how readily a model says yes, which for answers read from logits is set by the prompt's wording.
    follows_yes_rate: bool = False
    # Saying yes to everything gets the best score, so a model can be higher on it but never ahead.
    won_by_yes: bool = False
    # The entry of a run's setup that names the data behind this measure.
    depends_on: str = ""
    # What a reader must not conclude from it.
    caveat: str = ""
    # The least possible value of a ratio that can be negative.
    least: float = 0.0

    @property
    def ranks_models(self) -> bool:
        """Whether a model can be ahead on it."""
        return self.better is not None and not self.won_by_yes

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and greatest possible values."""
        return {"share": (self.least, 1.0), "rating": (1.0, 4.0)}.get(self.scale, (self.least, float("inf")))


@dataclass(frozen=True, slots=True)
class Breakdown:
    """Shares that are finer than a measure, stored under `breakdown_key(key, part, detail)`. They decide nothing."""

    key: str
    # Of its section and table.
    title: str
    chart_title: str
    # Of the part, the detail, the share and the items counted.
    headings: tuple[str, str, str, str]
    detail_labels: Mapping[str, str] = field(default_factory=dict)
    depends_on: str = ""


class Figure(NamedTuple):
    """One measure's value. A share also has its counts; `chance` is what random pairs score."""

    value: float
    k: float | None = None
    n: float | None = None
    chance: float | None = None
    # Counting stopped early, so the true value is no smaller.
    at_least: bool = False
    # The 95% interval of a figure that is no share of `n`.
    low: float | None = None
    high: float | None = None


Figures = Mapping[str, Figure | None]
"""By measure. What is undefined or was not checked is None, never zero."""


def value_figure(value: float | None, chance: float | None = None) -> Figure | None:
    return None if value is None else Figure(value, chance=chance)


def count_figure(k: int, n: int, chance: float | None = None) -> Figure | None:
    """`k` of `n`; undefined when `n` is 0."""
    return Figure(k / n, k, n, chance) if n else None


def share_figure(share: Share, chance: float | None = None) -> Figure | None:
    return count_figure(share["k"], share["n"], chance)


def outcome_figure(outcomes: Iterable[bool]) -> Figure | None:
    """The share of `outcomes` that are true."""
    listed = list(outcomes)
    return count_figure(sum(listed), len(listed))


def breakdown_key(breakdown: str, part: str, detail: str) -> str:
    """The key of a finer figure: terms by kind and rule, or coverage and mean mentions by relation and period."""
    return f"{breakdown}\t{part}\t{detail}"


def breakdown_parts(key: str, breakdown: str) -> tuple[str, str] | None:
    """The part and detail of a key, if it belongs to that breakdown."""
    pieces = key.split("\t", 2)
    return (pieces[1], pieces[2]) if len(pieces) == 3 and pieces[0] == breakdown else None
