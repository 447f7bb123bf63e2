"""The one way to write a share, a count, an interval and a p-value."""

from collections.abc import Callable, Sequence
from typing import Literal

from medprobe.stats.intervals import Share

Scale = Literal["share", "count", "ratio", "rating"]

MISSING = "–"
# A sum of fractions can miss 0 or 1 by this much.
_ROUNDING = 1e-9


def percent(value: float | None, missing: str = MISSING) -> str:
    """A share to a tenth of a point: 70%, 66.7%. Only nothing is 0% and only everything is 100%."""
    if value is None:
        return missing
    text = f"{value * 100:z.1f}".removesuffix(".0")
    if text == "0" and value > _ROUNDING:
        return "<0.1%"
    if text == "100" and value < 1 - _ROUNDING:
        return ">99.9%"
    return text + "%"


def count(value: float | None, missing: str = MISSING) -> str:
    """A count or a mean of counts: 2,000, 3.5. Only nothing is 0."""
    if value is None:
        return missing
    if value == int(value) or abs(value) >= 1000:
        return f"{value:z,.0f}"
    return "<0.1" if 0 < value < 0.05 else f"{value:z.1f}"


def decimal(value: float | None, places: int = 2, missing: str = MISSING) -> str:
    """A ratio, rating or probability to so many places."""
    return missing if value is None else f"{value:z,.{places}f}"


def scaled(value: float | None, scale: Scale) -> str:
    """A measure's value as its scale is written."""
    if scale in ("ratio", "rating"):
        return decimal(value, 3 if scale == "ratio" else 2)
    return percent(value) if scale == "share" else count(value)


def gap(value: float, scale: Scale) -> str:
    """A difference between two values; shares differ by percentage points."""
    return (decimal(value * 100, 1) if scale == "share" else scaled(value, scale)).replace("-", "−")


def interval(low: float | None, high: float | None, write: Callable[[float], str] = percent) -> str:
    """Two bounds: 39.7% to 89.2%."""
    return MISSING if low is None or high is None else f"{write(low)} to {write(high)}"


def out_of(k: int, n: int) -> str:
    """7 of 1,000."""
    return f"{k:,} of {n:,}"


def share_with_counts(share: Share, missing: str = MISSING) -> str:
    """70% (7 of 10)."""
    return f"{percent(share['value'])} ({out_of(share['k'], share['n'])})" if share["n"] else missing


def share_with_interval(share: Share, missing: str = MISSING) -> str:
    """70% (39.7% to 89.2%)."""
    return f"{percent(share['value'])} ({interval(share['low'], share['high'])})" if share["n"] else missing


def share_detail(share: Share, missing: str = MISSING) -> str:
    """What stands behind a percentage: 7 of 10; 95% interval 39.7% to 89.2%."""
    bounds = interval(share["low"], share["high"])
    return f"{out_of(share['k'], share['n'])}; 95% interval {bounds}" if share["n"] else missing


def p_value(p: float) -> str:
    """p = 0.031, or p < 0.001."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def cell(value: object) -> str:
    """A table's cell whose scale is not known."""
    if value is None:
        return MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return str(value)
    if value == int(value) or abs(value) >= 1000:
        return count(value)
    if abs(value) < 0.0005:
        return f"{value:.1e}"
    return ">0.999" if 0.9995 <= value < 1 - _ROUNDING else decimal(value, 3)


def counted(amount: int, one: str, many: str = "") -> str:
    """A count with its noun: 1 reply, 2,000 replies."""
    return f"{amount:,} {one if amount == 1 else many or one + 's'}"


def listed(names: Sequence[str]) -> str:
    """At least one name, joined as in a sentence: a, b and c."""
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
