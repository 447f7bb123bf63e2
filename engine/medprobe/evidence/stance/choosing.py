"""Which sentences are read, and in what order. Both directions of a pair choose the same ones."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.direction import link_of
from medprobe.evidence.stance.stances import granted
from medprobe.evidence.stance.statements import HINT, cued, doubts, weight_of
from medprobe.parsing.folding import fold

MOST_READ = 8
_MOST_A_PAPER = 3


def _cost(case: Case) -> float:
    """Low for a short, firm sentence in which a cue joins the terms."""
    between, statements = case.parts[1], cued(case)
    if granted(case):
        return 6 * (1 - case.certainty) + case.is_narrow
    link = link_of(case)
    joined = link.tight if link else any(each.cues.search(between) for each in statements if each.cause is None)
    weight = max((weight_of(each, case) for each in statements if each.cause is None), default=case.certainty)
    length = between.count(" ") / 4 + case.premise.count(" ") / 12
    return length + 6 * (1 - weight) + 4 * (not joined) - 2 * case.established + 10 * (not statements)


def _origin(case: Case) -> str:
    return case.title or case.premise


def chosen(cases: Sequence[Case], *, cued_only: bool) -> list[int]:
    """The places of up to MOST_READ sentences, the most telling first, and a paper's second after every paper's first.

    Every other one is a possible objection while there are any, so that many claims of a benefit cannot hide a denial.
    """
    firsts = {fold(case.premise): at for at, case in reversed(list(enumerate(cases)))}.values()
    worth = (at for at in firsts if granted(cases[at]) or (cued(cases[at]) if cued_only else cases[at].can_state))
    taken: Counter[str] = Counter()
    turn = {}
    for at in sorted(worth, key=lambda at: (_cost(cases[at]), cases[at].premise)):
        turn[at] = taken[_origin(cases[at])]
        taken[_origin(cases[at])] += 1
    ranked = sorted((at for at in turn if turn[at] < _MOST_A_PAPER), key=turn.__getitem__)
    plain, doubting = ([at for at in ranked if doubts(cases[at]) == wanted] for wanted in (False, True))
    return [at for at in chain.from_iterable(zip_longest(plain, doubting)) if at is not None][:MOST_READ]


def counting(cases: Sequence[Case], readings: Sequence[Reading | None]) -> dict[int, Reading]:
    """The readings that count, by place and the weightiest first.

    A paper has one voice on each side. However many sentences only hint at something, they stay one hint.
    """
    found = sorted(((at, each) for at, each in enumerate(readings) if each), key=lambda item: -item[1].weight)
    kept: dict[int, Reading] = {}
    heard: set[tuple[str, str | None]] = set()
    for at, reading in found:
        voices = {(reading.stance, _origin(cases[at])), *([(reading.stance, None)] * (reading.weight <= HINT))}
        if heard.isdisjoint(voices):
            heard |= voices
            kept[at] = reading
    return kept
