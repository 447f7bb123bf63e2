"""The spans of years by which records are counted."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from medprobe.errors import InputError

DEFAULT_PERIODS = "2009-2014, 2015-2019, 2020-2024"
MAX_PERIODS = 50
FIRST_YEAR, LAST_YEAR = 1600, 2199
BETWEEN = "between periods"
NO_YEAR = "no year"

_PERIOD = re.compile(r"([0-9]{4})(?:-([0-9]{4}))?")


class Period(NamedTuple):
    first: int
    last: int

    @property
    def label(self) -> str:
        return f"{self.first}-{self.last}"


def period_title(label: str) -> str:
    """A label for people: the period 2023-2023 is the year 2023."""
    first, _, last = label.partition("-")
    return first if first == last else label


def parse_periods(text: str | None) -> list[Period]:
    """Periods in order of time, from text such as "2009-2014, 2015-2019"; a lone year is a period too."""
    written = re.sub(r" ?(?:[-\u2010-\u2015:]|\.\.|to) ?", "-", " ".join((text or "").split()) or DEFAULT_PERIODS)
    periods = set()
    for piece in re.split(r"[,; ]+", written.strip(",; ")):
        found = _PERIOD.fullmatch(piece)
        period = Period(int(found[1]), int(found[2] or found[1])) if found else None
        if period is None or not FIRST_YEAR <= period.first <= period.last <= LAST_YEAR:
            raise InputError(
                f"{piece[:40]!r} is not a period; write years from first to last, as in {DEFAULT_PERIODS}."
            )
        periods.add(period)
    if len(periods) > MAX_PERIODS:
        raise InputError(f"That is {len(periods)} periods; give at most {MAX_PERIODS}.")
    ordered = sorted(periods)
    for earlier, later in pairwise(ordered):
        if later.first <= earlier.last:
            raise InputError(f"The periods {earlier.label} and {later.label} overlap; give each year to one period.")
    return ordered


def outside_labels(periods: Sequence[Period]) -> list[str]:
    """The labels of records earlier than the periods, between them, later, and without a year."""
    return [f"before {periods[0].first}", BETWEEN, f"after {periods[-1].last}", NO_YEAR]


def label_of(year: int | None, periods: Sequence[Period]) -> str:
    """The period of a year, or which of the `outside_labels` it has."""
    before, between, after, no_year = outside_labels(periods)
    if not year:
        return no_year
    if year < periods[0].first:
        return before
    if year > periods[-1].last:
        return after
    return next((period.label for period in periods if period.first <= year <= period.last), between)
