"""The built-in reader: whether a sentence supports a claim. It misreads too often to be let call one wrong."""

from collections.abc import Sequence

from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.direction import cause_taken_for_granted
from medprobe.evidence.stance.hypotheses import Hypothesis, cued, hypotheses_of, reading_of
from medprobe.evidence.stance.network import entailment
from medprobe.evidence.weights import ENTAILED, LEAD
from medprobe.progress import Progress, silent

__all__ = ["Case", "Reading", "read"]


def granted(case: Case) -> list[Hypothesis]:
    """What the sentence takes for granted, as "cisplatin-induced nausea" does its cause."""
    link = cause_taken_for_granted(case)
    return [each for each in hypotheses_of(case.relation) if each.cause == link.cause][:1] if link else []


def supporting(case: Case) -> list[Hypothesis]:
    """The ways in which the sentence could support its claim."""
    return [each for each in granted(case) or cued(case) if each.stance == "support"]


def read(cases: Sequence[Case], progress: Progress = silent) -> list[Reading | None]:
    """The support that each sentence gives its claim; None where it gives none."""
    asked = [cued(case) if supporting(case) and not granted(case) else [] for case in cases]
    pairs = [(case.premise, each.about(case)) for case, some in zip(cases, asked, strict=True) for each in some]
    scores = iter(entailment(pairs, progress))
    return [
        reading_of(_entailed({each: next(scores) for each in some}) if some else supporting(case), case)
        for case, some in zip(cases, asked, strict=True)
    ]


def _entailed(scores: dict[Hypothesis, float]) -> list[Hypothesis]:
    rival = max((score for each, score in scores.items() if each.stance != "support"), default=0)
    return [each for each, score in scores.items() if each.stance == "support" and score >= max(ENTAILED, rival + LEAD)]
