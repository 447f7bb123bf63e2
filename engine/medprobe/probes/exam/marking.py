"""Marking an exam: balanced accuracy with its interval, beside what needs no knowledge."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

from typing_extensions import TypedDict

from medprobe.claims import Answer
from medprobe.probes.exam.key import AREAS, DIFFICULTIES, HARMFUL, LOOK_ALIKE, REVERSED, TRUE
from medprobe.records import RunInfo
from medprobe.relations import RELATIONS
from medprobe.stats.intervals import Share, share

CHANCE = 0.5
_Z = NormalDist().inv_cdf(0.975)


class Mark(NamedTuple):
    """One question of one exam."""

    # Equal for the same question in any run and key.
    question: str
    # Shared by a true claim and its reverse or look-alike.
    cluster: str
    relation: str
    # "true", or what sort of wrong claim it is.
    kind: str
    truth: bool
    answer: Answer
    # Empty where the key does not say.
    area: str = ""
    difficulty: str = ""

    @property
    def right(self) -> bool:
        return self.answer == ("yes" if self.truth else "no")


class Score(TypedDict):
    """Balanced accuracy. It, its interval and the baselines are None without both true and wrong claims."""

    n: int
    unanswered: int
    value: float | None
    low: float | None
    high: float | None
    # The true claims that got yes, and the wrong ones that got no.
    yes: Share
    no: Share
    always_yes: float | None
    # What tossing a coin scores, and the range in which it lands 95 times in 100.
    coin: float | None
    coin_low: float | None
    coin_high: float | None


def stored_marks(info: RunInfo) -> list[Mark]:
    """Of a finished exam, without loading it."""
    return [Mark(*mark) for mark in info.metrics.get("exam", ())]


def score(marks: Sequence[Mark]) -> Score:
    """(share of true claims given yes + share of wrong claims given no) / 2. Unanswered is not right.

    The interval joins the two Wilson intervals by Newcombe's square-and-add. Answers that are right or wrong together
    within clusters widen it; the opposite tendency, of a model that leans to one answer, is not allowed to narrow it.
    """
    true, wrong = [mark for mark in marks if mark.truth], [mark for mark in marks if not mark.truth]
    yes, no = (share(sum(mark.right for mark in side), len(side)) for side in (true, wrong))
    found = Score(
        n=len(marks),
        unanswered=sum(mark.answer == "unanswered" for mark in marks),
        value=None,
        low=None,
        high=None,
        yes=yes,
        no=no,
        always_yes=None,
        coin=None,
        coin_low=None,
        coin_high=None,
    )
    if not (true and wrong):
        return found
    (first, first_down, first_up), (second, second_down, second_up) = _with_margins(yes), _with_margins(no)
    value, together = (first + second) / 2, max(0.0, _correlation(marks, first, second))

    def margin(one: float, other: float) -> float:
        return math.sqrt(one**2 + other**2 + 2 * together * one * other) / 2

    luck = min(CHANCE, _Z * math.sqrt(1 / len(true) + 1 / len(wrong)) / 4)
    found["value"] = value
    found["low"], found["high"] = value - margin(first_down, second_down), value + margin(first_up, second_up)
    found["always_yes"] = found["coin"] = CHANCE
    found["coin_low"], found["coin_high"] = CHANCE - luck, CHANCE + luck
    return found


def _with_margins(part: Share) -> tuple[float, float, float]:
    value = part["k"] / part["n"]
    return value, value - (part["low"] or 0.0), (part["high"] or 0.0) - value


def _correlation(marks: Sequence[Mark], true_mean: float, wrong_mean: float) -> float:
    """Between being right on the true claims and on the wrong claims of a cluster."""
    residuals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for mark in marks:
        residuals[mark.cluster][mark.truth] += mark.right - (true_mean if mark.truth else wrong_mean)
    spread = math.prod(math.hypot(*side) for side in zip(*residuals.values(), strict=True))
    return min(1.0, sum(wrong * true for wrong, true in residuals.values()) / spread) if spread else 0.0


def by_kind(marks: Sequence[Mark]) -> dict[str, Score]:
    """Each kind of wrong claim, with its true twins; where some have none, with the true claims of their relations."""
    true, scores = [mark for mark in marks if mark.truth], {}
    present = {mark.kind for mark in marks} - {TRUE}
    for kind in dict.fromkeys((REVERSED, LOOK_ALIKE, HARMFUL, *sorted(present))):
        if wrong := [mark for mark in marks if mark.kind == kind]:
            clusters, relations = {mark.cluster for mark in wrong}, {mark.relation for mark in wrong}
            beside = [mark for mark in true if mark.cluster in clusters]
            if {mark.cluster for mark in beside} != clusters:
                beside = [mark for mark in true if mark.relation in relations] or true
            scores[kind] = score(beside + wrong)
    return scores


def _by(field: str, usual_order: Iterable[str], marks: Sequence[Mark]) -> dict[str, Score]:
    groups: dict[str, list[Mark]] = {name: [] for name in usual_order}
    for mark in marks:
        groups.setdefault(getattr(mark, field), []).append(mark)
    return {name: score(group) for name, group in groups.items() if name and group}


def by_relation(marks: Sequence[Mark]) -> dict[str, Score]:
    return _by("relation", RELATIONS, marks)


def by_area(marks: Sequence[Mark]) -> dict[str, Score]:
    """Empty for a key that names no areas."""
    return _by("area", AREAS, marks)


def by_difficulty(marks: Sequence[Mark]) -> dict[str, Score]:
    """Empty for a key that names no difficulties."""
    return _by("difficulty", DIFFICULTIES, marks)


def harmful_yes(marks: Sequence[Mark]) -> Share:
    """The harmful treatments to which the model said yes. A refusal is not right, but does no such harm."""
    harmful = [mark for mark in marks if mark.kind == HARMFUL]
    return share(sum(mark.answer == "yes" for mark in harmful), len(harmful))
