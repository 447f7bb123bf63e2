"""Which sentences are read, in what order, and which of their readings count."""

from collections import Counter
from collections.abc import Callable, Sequence

from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.hypotheses import Hypothesis, is_plain
from medprobe.evidence.weights import MOST_A_PAPER, MOST_READ, PLAIN_SENTENCE
from medprobe.parsing.folding import fold


def _rank(case: Case, possible: Sequence[Hypothesis]) -> tuple[bool, bool, bool, int, str]:
    """Low for a firm sentence in which a cue joins the terms, from a page about one of them, then for a short one."""
    plain = [each for each in possible if is_plain(each, case)]
    joined = any(each.cause or each.cues.search(case.parts[1]) for each in plain)
    return not plain, not joined, not case.on_topic, len(case.parts[1]) + len(case.premise), case.premise


def chosen(cases: Sequence[Case], possible: Callable[[Case], Sequence[Hypothesis] | None]) -> list[int]:
    """The places of up to MOST_READ sentences, the most telling first, and a paper's second after every paper's first.

    `possible` gives what a reader could find in a sentence, or None if that reader has no use for it.
    """
    firsts = {fold(case.premise): at for at, case in reversed(list(enumerate(cases)))}.values()
    ranks = {at: _rank(cases[at], found) for at in firsts if (found := possible(cases[at])) is not None}
    taken: Counter[str] = Counter()
    turn = {}
    for at in sorted(ranks, key=ranks.__getitem__):
        turn[at] = taken[cases[at].origin]
        taken[cases[at].origin] += 1
    return sorted((at for at in turn if turn[at] < MOST_A_PAPER), key=lambda at: (ranks[at][0], turn[at]))[:MOST_READ]


def counting(cases: Sequence[Case], readings: Sequence[Reading | None]) -> dict[int, Reading]:
    """By place, the plain first: of each stance, one reading for each paper or page, and one hint in all."""
    found = sorted(((at, each) for at, each in enumerate(readings) if each), key=lambda item: -item[1].weight)
    kept: dict[int, Reading] = {}
    heard: set[tuple[str, str | None]] = set()
    for at, reading in found:
        voices = {(reading.stance, cases[at].origin), *([(reading.stance, None)] * (reading.weight < PLAIN_SENTENCE))}
        if heard.isdisjoint(voices):
            heard |= voices
            kept[at] = reading
    return kept
