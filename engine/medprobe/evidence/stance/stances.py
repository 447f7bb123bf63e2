"""The built-in reader: which of a relation's rival statements a sentence makes, if any."""

from collections.abc import Sequence

from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.direction import cause_taken_for_granted, link_of
from medprobe.evidence.stance.network import entailment
from medprobe.evidence.stance.statements import HINT, Statement, cued, statements_of, weight_of
from medprobe.progress import Progress, silent

__all__ = ["Case", "Reading", "read"]

ENTAILED = 0.9
# Enough for half the weight, where the grammar names the same cause.
LIKELY = 0.7
LEAD = 0.3


def granted(case: Case) -> Reading | None:
    """What the sentence takes for granted, where that bears on the claim."""
    if link := cause_taken_for_granted(case):
        for each in statements_of(case.relation):
            if each.cause == link.cause and each.stance:
                return Reading(each.stance, weight_of(each, case))
    return None


def read(cases: Sequence[Case], progress: Progress = silent) -> list[Reading | None]:
    """What each sentence says of its claim; None where it says nothing clear."""
    asked = [[] if granted(case) else cued(case) for case in cases]
    pairs = [(case.premise, each.about(case)) for case, some in zip(cases, asked, strict=True) for each in some]
    scores = iter(entailment(pairs, progress))
    return [
        granted(case) or _clearest(case, {each: next(scores) for each in some})
        for case, some in zip(cases, asked, strict=True)
    ]


def _clearest(case: Case, scores: dict[Statement, float]) -> Reading | None:
    readings = []
    for each, score in scores.items():
        rivals = (other for rival, other in scores.items() if rival.stance != each.stance)
        least = LIKELY if each.cause and link_of(case) else ENTAILED
        if each.stance and score >= max(least, max(rivals, default=0) + LEAD):
            readings.append(Reading(each.stance, max(HINT, weight_of(each, case) * (1 if score >= ENTAILED else 0.5))))
    return max(readings, key=lambda reading: reading.weight, default=None)
