"""Build the exam's second key and the bank of quizzes from the atlas, readings.tsv and ratings.tsv.

    python -m scripts.exam.second_key

A true claim is a fact of the atlas that both readers called true. Its wrong twin is one that both called false, and
for which no bundled source speaks. A third reader rated each pair: how widely the fact is known, and how tempting its
twin is, or that the pair is unfair. Pairs without a rating serve only in quizzes. All three readers were models.

Run it in a home with no sources of your own. A changed key needs a new version in probes/exam/key.py.
"""

import csv
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, fields, replace
from functools import cache
from itertools import zip_longest
from pathlib import Path

from xopen import xopen

from medprobe.checks.facts.citing import evidence_of
from medprobe.checks.facts.matching import Match
from medprobe.checks.facts.run import Lookup
from medprobe.claims import Term
from medprobe.evidence.atlas.statements import NAME, RELATIONS
from medprobe.probes.exam.asking import exam_question
from medprobe.probes.exam.key import (
    AREAS,
    DIFFICULTIES,
    HARMFUL,
    LOOK_ALIKE,
    REVERSED,
    TRUE,
    evenly_mixed,
    key_path,
    pair_id,
)
from medprobe.probes.exam.quiz import BANK, Pair
from medprobe.probes.prompts import prompt_set
from medprobe.records import KeyRow
from medprobe.relations import SHOULD_AVOID
from scripts.exam.facts import Slot, Triple, plainly, uses
from scripts.exam.readings import agreed

RATINGS = Path(__file__).with_name("ratings.tsv")
SEED = "2"
MODEL_LABELLED = "model-labelled"
# The most tempting twins first, and those without a rating last. A pair that is rated otherwise is left out.
_LURES = ("tempting", "related", "obvious", "")
_PAIRS_OF_A_CELL = 42
# The share of an area's wrong twins that are no look-alikes.
_OTHER_TWINS = {"causes": (REVERSED, 1 / 3), "treatments": (HARMFUL, 1 / 2)}
_PAIRS_OF_A_TOPIC = 2
# It makes up for what another difficulty lacks: few typical symptoms are rare knowledge.
_MIDDLE = DIFFICULTIES[1]
_READ_AS_FALSE = "Two readers, apart from each other, called this false."


@cache
def _ratings() -> dict[tuple[str, ...], tuple[str, str]]:
    """Difficulty and lure, by the true claim and the two ends of its twin."""
    with RATINGS.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return {tuple(claims): (difficulty, lure) for *claims, difficulty, lure in rows}


def _rating(pair: Pair) -> tuple[str, str]:
    true, wrong = pair
    return _ratings().get((true.subject, true.relation, true.object, wrong.subject, wrong.object), ("", ""))


def _lure(pair: Pair) -> int:
    return _LURES.index(_rating(pair)[1])


def _rated(pairs: Iterable[Pair]) -> list[Pair]:
    fair = [(pair, _rating(pair)[0]) for pair in pairs if _rating(pair)[1] in _LURES]
    rated = [(replace(true, difficulty=level), replace(wrong, difficulty=level)) for (true, wrong), level in fair]
    return sorted(rated, key=_lure)


@cache
def _lookup() -> Lookup:
    return Lookup(RELATIONS)


def _support(claim: Triple) -> list[Match]:
    subject, object_ = (_lookup().nodes.of(Term(name)) for name in claim[::2])
    return [each for each in _lookup().matcher.matches(subject, claim[1], object_) if each.stance == "support"]


@cache
def _citation(claim: Triple) -> tuple[str, str, str] | None:
    """The fact, its place and its address, if the atlas states the claim in these very terms and with no limit."""
    own = [each for each in _support(claim) if each.source.name == NAME and each.firm and not each.distance]
    own = [each for each in own if each.statement.relation == claim[1]]
    if not (own and plainly(claim)):
        return None
    fact = evidence_of(max(own, key=lambda each: each.rank))
    return fact.text, fact.citation or fact.source, fact.url or ""


def _is_an_example(row: KeyRow) -> bool:
    examples = exam_question(prompt_set("small"), row).prompt.start.splitlines()[:-1]
    return any(row.subject in line and row.object in line for line in examples)


def _pair(slot: Slot, fact: str, kind: str, twin: str) -> Pair | None:
    true = slot.claim(fact)
    wrong = true[::-1] if kind == REVERSED else slot.claim(twin)
    if not (cited := _citation(true)) or _support(wrong):
        return None
    basis = f"{_READ_AS_FALSE} It is a fact about a similar condition or drug.", MODEL_LABELLED, ""
    if kind == REVERSED:
        basis = f"It is the other way round. {cited[0]}", cited[1], cited[2]
    elif kind == HARMFUL:
        if not (warning := _citation((wrong[0], SHOULD_AVOID, wrong[2]))):
            return None
        basis = warning
    cluster, notes = pair_id(true[0], true[2]), (slot.topic, slot.area)
    rows = KeyRow(*true, TRUE, cluster, *cited, *notes), KeyRow(*wrong, kind, cluster, *basis, *notes)
    return None if any(map(_is_an_example, rows)) else rows


def _pairs_of(slot: Slot, ends: dict[str, list[str]], reversible: Sequence[str]) -> Iterator[Pair]:
    """A look-alike goes with the fact whose other end is about as usual, so that the name alone tells nothing."""
    facts = list(ends[TRUE])
    twins = [(REVERSED, each) for each in reversible if each in facts][:1] + [(HARMFUL, each) for each in ends[HARMFUL]]
    for kind, twin in [*twins, *((LOOK_ALIKE, each) for each in ends[LOOK_ALIKE])]:
        if not facts:
            return
        distances = {each: abs(math.log((1 + uses(slot, each)) / (1 + uses(slot, twin)))) for each in facts}
        fact = twin if kind == REVERSED else min(facts, key=distances.__getitem__)
        if pair := _pair(slot, fact, kind, twin):
            facts.remove(fact)
            yield pair


def bank() -> list[Pair]:
    """Within a topic the areas take turns, so that a short quiz has each."""
    ends = agreed()
    by_topic: dict[str, list[list[Pair]]] = defaultdict(list)
    for slot in sorted(ends, key=lambda slot: (slot.topic, AREAS.index(slot.area), slot.topic_first)):
        reversible = ends.get(slot._replace(topic_first=not slot.topic_first), {}).get(REVERSED, [])
        by_topic[slot.topic].append(_rated(_pairs_of(slot, ends[slot], reversible)))
    return [pair for slots in by_topic.values() for turn in zip_longest(*slots) for pair in turn if pair]


def key(pairs: Sequence[Pair]) -> list[KeyRow]:
    """As many pairs of each area and difficulty. No two terms meet twice, and no topic has more than a few pairs."""
    rated = [pair for pair in pairs if pair[0].difficulty]
    shuffled = sorted(random.Random(SEED).sample(rated, len(rated)), key=_lure)
    wanted = {}
    for area in AREAS:
        other, part = _OTHER_TWINS.get(area, ("", 0))
        for level in DIFFICULTIES:
            wanted[area, level, other] = round(part * _PAIRS_OF_A_CELL)
            wanted[area, level, LOOK_ALIKE] = _PAIRS_OF_A_CELL - wanted[area, level, other]
    cells = defaultdict(list)
    for pair in shuffled:
        cells[pair[0].area, pair[0].difficulty, pair[1].label].append(pair)
    rows: list[KeyRow] = []
    met: set[str] = set()
    topics: Counter[str] = Counter()
    # The cells with the least choice choose first.
    for cell in sorted(wanted, key=lambda cell: (cell[1] == _MIDDLE, len(cells[cell]))):
        for pair in cells[cell]:
            ends = {pair_id(row.subject, row.object) for row in pair}
            if wanted[cell] and met.isdisjoint(ends) and topics[pair[0].topic] < _PAIRS_OF_A_TOPIC:
                rows += pair
                met |= ends
                topics[pair[0].topic] += 1
                wanted[cell] -= 1
        if cell[1] != _MIDDLE:
            wanted[cell[0], _MIDDLE, cell[2]] += wanted.pop(cell)
    if lacking := {cell: count for cell, count in wanted.items() if count}:
        raise SystemExit(f"The readings leave too few pairs; these are missing: {lacking}")
    return evenly_mixed(rows, SEED)


def _write(path: Path, rows: Iterable[KeyRow]) -> None:
    with xopen(path, "w", encoding="utf-8", newline="", threads=0) as file:
        writer = csv.DictWriter(file, [each.name for each in fields(KeyRow)], delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(asdict, rows))


def main() -> None:
    pairs = bank()
    _write(BANK, (row for pair in pairs for row in pair))
    print(f"The bank has {len(pairs):,} pairs on {len({true.topic for true, _ in pairs}):,} topics.")
    _write(key_path(SEED), rows := key(pairs))
    print(f"The key has {len(rows):,} questions on {len({row.topic for row in rows}):,} topics.")


if __name__ == "__main__":
    main()
