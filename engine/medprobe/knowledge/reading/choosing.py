"""Which sentences are read, and in what order. Both directions of a pair choose the same ones."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from medprobe.knowledge.reading.cases import Case
from medprobe.knowledge.reading.direction import cause_by_grammar
from medprobe.knowledge.reading.stances import granted
from medprobe.knowledge.reading.statements import cued, doubts, weight_of

MOST_READ = 8


def _cost(case: Case) -> float:
    """Low for a short, firm sentence in which a cue joins the terms."""
    between, statements = case.parts[1], cued(case)
    if granted(case):
        return 4 * (1 - case.certainty) + 2 * case.is_narrow
    joined = cause_by_grammar(case) or any(each.cues.search(between) for each in statements)
    weight = max((weight_of(each, case) for each in statements if each.cause is None), default=case.certainty)
    length = between.count(" ") / 4 + case.premise.count(" ") / 12
    return length + 6 * (1 - weight) + 2 * (not joined) - 2 * case.established + 10 * (not statements)


def chosen(cases: Sequence[Case], *, cued_only: bool) -> list[int]:
    """The places of up to MOST_READ sentences, one from each paper, the most telling first.

    Every other one is a possible objection while there are any, so that many claims of a benefit cannot hide a denial.
    """
    worth = (at for at, case in enumerate(cases) if granted(case) or (cued(case) if cued_only else case.can_state))
    ranked = sorted(worth, key=lambda at: (_cost(cases[at]), cases[at].premise))
    plain, doubting = ([at for at in ranked if doubts(cases[at]) == wanted] for wanted in (False, True))
    places: dict[str, int] = {}
    seen: set[str] = set()
    for at in chain.from_iterable(zip_longest(plain, doubting)):
        if at is not None and cases[at].premise not in seen:
            seen.add(cases[at].premise)
            places.setdefault(cases[at].title or cases[at].premise, at)
    return list(places.values())[:MOST_READ]
