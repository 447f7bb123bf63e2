"""The figures for a set of claims, each beside the same figure for shuffled pairs."""

import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Literal, NotRequired, TypeVar, get_args

from typing_extensions import TypedDict

from medprobe.checks.base import Report
from medprobe.claims import LiteratureResult, LiteratureStatus
from medprobe.literature.strength import found_in_sample
from medprobe.stats.intervals import Share, share

Key = TypeVar("Key", bound=Hashable)


class Shares(TypedDict):
    # Together in at least one record, among the checked: the paper's "verified".
    coverage: Share
    # The same, leaving out pairs with too little literature to tell.
    testable: Share
    enriched: Share


class PeriodFigures(TypedDict):
    coverage: Share
    chance: Share | None
    mean_count: float | None
    per_10000: float | None
    # The paper's ratio of a claim's count to the number of pairs, averaged over the claims.
    hit_ratio: float | None
    # The coverage to expect if this period had only as many records as the smallest.
    equal_size: float | None
    equal_size_chance: float | None
    # The source failed to count it, which is not the same as holding no record.
    uncounted: NotRequired[bool]


class Coverage(Shares):
    """Over distinct claims, except `rows` and `row_coverage`, which count repeats as the paper does."""

    claims: int
    rows: int
    row_coverage: Share
    statuses: dict[LiteratureStatus, int]
    # Pooled over the shuffles, which are not independent: read its value, not its interval.
    chance: Shares | None
    periods: dict[str, PeriodFigures]


class LiteratureReport(Report):
    source: str | None
    kind: Literal["none", "corpus", "pubmed", "simulated"]
    description: str
    # Tells whether an installed corpus of this name is the one that was used.
    fingerprint: str | None
    # Not counting retracted records. For live PubMed, None when it did not say.
    records: int | None
    period_records: dict[str, int | None]
    outside_records: dict[str, int]
    literal: bool
    shuffles: int
    overall: Coverage
    relations: dict[str, Coverage]


def shuffled_pairs(
    pairs: Sequence[tuple[Key, Key]], real: set[tuple[Key, Key]], times: int
) -> Counter[tuple[Key, Key]]:
    """The subjects with the objects dealt out anew, without real claims in either direction and self-pairs."""
    chance = random.Random(0)
    subjects, objects = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    drawn: Counter[tuple[Key, Key]] = Counter()
    for _ in range(times):
        chance.shuffle(objects)
        drawn.update(zip(subjects, objects, strict=True))
    return Counter({(a, b): n for (a, b), n in drawn.items() if a != b and (a, b) not in real and (b, a) not in real})


def _shares(statuses: Mapping[LiteratureStatus, int]) -> Shares:
    found = statuses["enriched"] + statuses["mentioned"]
    testable = found + statuses["not_found"]
    checked = testable + statuses["too_rare"]
    return Shares(
        coverage=share(found, checked), testable=share(found, testable), enriched=share(statuses["enriched"], checked)
    )


def _counts(results: Sequence[LiteratureResult], label: str) -> Counter[int]:
    return Counter(count for result in results if (count := result.periods.get(label)) is not None)


def _lacks(results: Sequence[LiteratureResult], label: str) -> bool:
    return any(result.count and result.periods.get(label, 0) is None for result in results)


def _covered(counts: Counter[int]) -> Share:
    return share(counts.total() - counts[0], counts.total())


def _at_equal_size(counts: Counter[int], size: int | None, smallest: int) -> float | None:
    if not size or not counts:
        return None
    return sum(n * found_in_sample(count, size, smallest) for count, n in counts.items()) / counts.total()


def summarise(
    distinct: Sequence[LiteratureResult],
    rows: Sequence[LiteratureResult],
    shuffled: Sequence[LiteratureResult],
    period_records: Mapping[str, int | None],
) -> Coverage:
    """A period without any record has no coverage, rather than a coverage of zero."""
    smallest = min(filter(None, period_records.values()), default=0)
    periods = {}
    for label, size in period_records.items():
        # Pairs found nowhere need no count by period, so a share of only those that have one would be too low.
        counts, by_chance = (
            _counts(() if size == 0 or _lacks(results, label) else results, label) for results in (distinct, shuffled)
        )
        mean = sum(count * n for count, n in counts.items()) / counts.total() if counts else None
        periods[label] = PeriodFigures(
            coverage=_covered(counts),
            chance=_covered(by_chance) if by_chance else None,
            mean_count=mean,
            per_10000=mean * 10_000 / size if mean is not None and size else None,
            hit_ratio=None if mean is None else mean / counts.total(),
            equal_size=_at_equal_size(counts, size, smallest),
            equal_size_chance=_at_equal_size(by_chance, size, smallest),
        )
        if size != 0 and _lacks(distinct, label):
            periods[label]["uncounted"] = True
    statuses, row_statuses, chance_statuses = (
        Counter(result.status for result in results) for results in (distinct, rows, shuffled)
    )
    chance = _shares(chance_statuses)
    return Coverage(
        **_shares(statuses),
        claims=len(distinct),
        rows=len(rows),
        row_coverage=_shares(row_statuses)["coverage"],
        statuses={status: statuses[status] for status in get_args(LiteratureStatus)},
        chance=chance if chance["coverage"]["n"] else None,
        periods=periods,
    )
