"""Propose claims for the exam's readers: facts of the atlas, and look-alikes that may be wrong.

    python -m scripts.exam.candidates [--more] > candidates.tsv

A look-alike is a fact about a similar topic that the atlas lacks for this one. That proves nothing, so two readers
label each row apart from each other, without its kind. readings.tsv groups the rows by their two labels: T for
true, F for false and ? for unclear. Where a quiz still lacks twins, --more proposes some from less similar topics.
"""

import csv
import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice, zip_longest

from medprobe.probes.exam.key import HARMFUL, LOOK_ALIKE, REVERSED, TRUE, bundled_rows
from medprobe.probes.exam.quiz import BANK, QUIZ_QUESTIONS
from medprobe.relations import CAUSES, SHOULD_AVOID
from medprobe.vocabulary.atlas import terms
from scripts.exam.facts import Slot, is_main, plainly, slots, stated, term, topics, uses
from scripts.exam.readings import agreed, readings

COLUMNS = ("topic", "area", "topic_first", "other", "kind")
# Enough for a quiz of ten pairs, after the readers have refused a share.
_FACTS_OF_TOPIC = 14
_NEAR, _FURTHER = slice(40), slice(25, None)
# A topic is common if this many others name it.
_NAMED_BY = 25
# What is said of more topics than this, such as nausea, can rarely be called false of one.
_TOO_USUAL = {"symptoms": 45, "side effects": 45}


@cache
def _partners() -> dict[str, set[str]]:
    """All that the atlas ties to each term, in any way."""
    found = defaultdict(set)
    for subject, _, object_ in stated():
        found[subject].add(object_)
        found[object_].add(subject)
    return found


@cache
def _above(name: str) -> frozenset[str]:
    return frozenset({name, *(each.term.name for each in terms().ancestors(term(name)))})


@cache
def _likeness() -> dict[str, list[str]]:
    """For each topic the most similar ones, by the facts that they share; a rare fact counts for more."""
    features: dict[str, set[tuple[str, bool, str]]] = defaultdict(set)
    for slot, others in slots().items():
        features[slot.topic] |= {(slot.area, slot.topic_first, other) for other in others}
    holders = defaultdict(list)
    for topic in topics():
        for feature in features[topic]:
            holders[feature].append(topic)
    similar = {}
    for topic in topics():
        shared: dict[str, float] = defaultdict(float)
        for feature in sorted(features[topic]):
            for other in holders[feature]:
                shared[other] += math.log(len(topics()) / len(holders[feature])) / math.sqrt(len(features[other]))
        unrelated = (each for each in shared if each not in _above(topic) and topic not in _above(each))
        alike = [each for each in unrelated if term(each).is_drug == term(topic).is_drug]
        similar[topic] = sorted(alike, key=lambda each: (-shared[each], each))
    return similar


def _look_alikes(slot: Slot, rng: random.Random, neighbours: slice = _NEAR) -> Iterator[str]:
    """One well-known fact of each similar topic, the most similar first."""
    taken = set().union(*(_partners()[name] for name in _above(slot.topic))) | _above(slot.topic)
    near = taken.union(*map(_above, _partners()[slot.topic]))
    # Drugs of one class share too much for a fact of one to be false of another.
    classes = {name for name in _above(slot.topic) if term(name).kind == "class"}
    for neighbour in _likeness()[slot.topic][neighbours]:
        if classes & _above(neighbour):
            continue
        theirs = slot._replace(topic=neighbour)
        fitting = [
            other
            for other in slots().get(theirs, ())
            if other not in near
            and not (_above(other) & _partners()[slot.topic])
            and slot.topic not in _above(other)
            and uses(slot, other) <= _TOO_USUAL.get(slot.area, math.inf)
        ]
        if best := [other for other in fitting if any(map(is_main, stated()[theirs.claim(other)]))] or fitting:
            near.add(chosen := rng.choice(best))
            yield chosen


@cache
def _named_by() -> Counter[str]:
    pairs = {(name, entry.topic) for claim, entries in stated().items() for entry in entries for name in claim[::2]}
    return Counter(name for name, _ in pairs)


def _fame(slot: Slot, other: str) -> int:
    """Up to 2, a point for each: a page calls the fact a main one, several pages give it, its topic is common."""
    entries = stated()[slot.claim(other)]
    is_common = _named_by()[slot.topic] >= _NAMED_BY
    return min(2, any(map(is_main, entries)) + (len({entry.page for entry in entries}) > 1) + is_common)


def _facts(slot: Slot, rng: random.Random) -> list[str]:
    """Well-known and obscure ones take turns."""
    others = rng.sample(slots()[slot], len(slots()[slot]))
    by_level = ([other for other in others if _fame(slot, other) == level] for level in (2, 1, 0))
    return [other for turn in zip_longest(*by_level) for other in turn if other]


def _harmful(slot: Slot, rng: random.Random) -> list[str]:
    warned = slots().get(slot._replace(area="warnings"), [])
    harms = [
        other
        for other in warned
        if slot.claim(other) not in stated() and term(slot.claim(other)[0]).kind == "condition"
        if plainly((slot.claim(other)[0], SHOULD_AVOID, slot.claim(other)[2]))
    ]
    return rng.sample(harms, min(2, len(harms)))


def _is_reversible(slot: Slot, other: str) -> bool:
    """Between two conditions, since nobody thinks that a disease causes its pathogen."""
    cause, _, effect = claim = slot.claim(other)
    one_way = any(entry.one_way for entry in plainly(claim)) and (effect, CAUSES, cause) not in stated()
    return slot.area == "causes" and term(cause).kind == "condition" and one_way


def candidates(topic: str, own: list[Slot]) -> Iterator[tuple[Slot, str, str]]:
    rng = random.Random(topic)
    turns = zip_longest(*([(slot, other) for other in _facts(slot, rng)] for slot in own))
    chosen = list(islice((each for turn in turns for each in turn if each), _FACTS_OF_TOPIC))
    for slot in own:
        facts = [other for each, other in chosen if each == slot]
        yield from ((slot, other, TRUE) for other in facts)
        for other in islice((other for other in facts if _is_reversible(slot, other)), 2):
            yield slot._replace(topic_first=not slot.topic_first), other, REVERSED
        if slot.area == "treatments" and facts:
            yield from ((slot, other, HARMFUL) for other in _harmful(slot, rng))
        yield from ((slot, other, LOOK_ALIKE) for other in islice(_look_alikes(slot, rng), math.ceil(1.7 * len(facts))))


def more_candidates() -> Iterator[tuple[Slot, str, str]]:
    pairs = Counter(row.topic for row in bundled_rows(BANK) if row.label == TRUE)
    for slot, ends in agreed().items():
        lacking = len(ends[TRUE]) - len(ends[LOOK_ALIKE]) - len(ends[HARMFUL])
        if lacking > 0 and 2 * pairs[slot.topic] < QUIZ_QUESTIONS:
            others = _look_alikes(slot, random.Random(slot.topic), _FURTHER)
            unread = (other for other in others if (slot, other) not in readings())
            yield from ((slot, other, LOOK_ALIKE) for other in islice(unread, 2 * lacking + 1))


def main() -> None:
    by_topic = defaultdict(list)
    for slot in sorted(slots()):
        by_topic[slot.topic].append(slot)
    writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    writer.writerow(COLUMNS)
    first = (each for topic in topics() for each in candidates(topic, by_topic[topic]))
    writer.writerows((*slot, other, kind) for slot, other, kind in (more_candidates() if sys.argv[1:] else first))


if __name__ == "__main__":
    main()
