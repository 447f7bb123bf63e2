"""The figures of a run's verdicts."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NotRequired, cast, get_args

from typing_extensions import TypedDict

from medprobe.checks.base import Report
from medprobe.checks.verdict.reasons import statement
from medprobe.checks.verdict.words import Shown, best_of_each_side, cited, link, problems, shown_as, tally
from medprobe.claims import Claim, Detail, VerdictStatus, distinct_claims
from medprobe.measures import Figure
from medprobe.records import Run, RunInfo

WORST_KEPT = 3


class VerdictReport(Report):
    # Distinct claims by status, and how many of the contradicted ones are harmful.
    statuses: dict[VerdictStatus, int]
    harmful: int
    # The unknown ones by why. Only the present rules give it.
    details: NotRequired[dict[Detail, int]]


class WorstError(TypedDict):
    # As a clause: "levothyroxine treats hyperthyroidism".
    claim: str
    shown: Shown
    reason: str
    # The deciding fact or sentence with its source, and where to read it.
    evidence: str
    url: str | None


class Digest(TypedDict):
    """What a comparison shows of one run's verdicts without loading its claims."""

    counts: dict[Shown, int]
    worst: list[WorstError]


def report_on(claims: Sequence[Claim]) -> VerdictReport:
    verdicts = [claim.verdict for claim in distinct_claims(claims)]
    counts = Counter(verdict.status for verdict in verdicts)
    return VerdictReport(
        statuses={status: counts[status] for status in get_args(VerdictStatus)},
        harmful=sum(verdict.harm for verdict in verdicts),
        details={detail: sum(verdict.detail == detail for verdict in verdicts) for detail in get_args(Detail)},
    )


def has_earlier_rules(run: Run) -> bool:
    """Whether its verdicts were given by an earlier release. They stay as they are until it is checked again."""
    report = run.reports.get("verdict")
    return report is not None and "details" not in report and checked(report["statuses"]) > 0


def checked(statuses: Mapping[VerdictStatus, int]) -> int:
    return sum(statuses.values()) - statuses["not_checked"]


def wrong(statuses: Mapping[VerdictStatus, int]) -> int:
    return statuses["reversed"] + statuses["contradicted"]


def net_support(statuses: Mapping[VerdictStatus, int]) -> Figure | None:
    """(supported - reversed - contradicted) / distinct checked claims, from -1 to 1; undefined without any."""
    n = checked(statuses)
    if not n:
        return None
    low, high = net_support_interval(statuses)
    return Figure((statuses["supported"] - wrong(statuses)) / n, n=n, low=low, high=high)


def net_support_interval(statuses: Mapping[VerdictStatus, int]) -> tuple[float, float]:
    """Bonett and Price's 95% interval for a difference of two shares of the same claims: one is added to each."""
    n = checked(statuses) + 2
    right, mistaken = (statuses["supported"] + 1) / n, (wrong(statuses) + 1) / n
    half = 1.959964 * math.sqrt((right + mistaken - (right - mistaken) ** 2) / n)
    return max(-1.0, right - mistaken - half), min(1.0, right - mistaken + half)


def digest_of(claims: Sequence[Claim]) -> Digest:
    worst = [
        WorstError(
            claim=statement(claim),
            shown=shown_as(claim.verdict),
            reason=claim.verdict.reason,
            evidence=cited(item),
            url=link(item),
        )
        for claim in problems(claims)[:WORST_KEPT]
        for item in best_of_each_side(claim.verdict)[:1]
    ]
    return Digest(counts=tally(claims), worst=worst)


def stored_digest(info: RunInfo) -> Digest | None:
    """None for a run without verdicts."""
    return cast(Digest | None, info.metrics.get("verdict"))
