"""The atlas's facts that a question can rest on, by topic and area."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from medprobe.files import atlas as files
from medprobe.parsing.atlas import Entry
from medprobe.relations import CAUSES, HAS_SYMPTOM, INTERACTS_WITH, SHOULD_AVOID, TREATED_BY
from medprobe.vocabulary.atlas import AtlasTerm, terms

Triple = tuple[str, str, str]

_ILLNESSES = ("condition", "symptom")
_DRUGS = ("drug", "class", "combination")
# By area: the relation, and the kinds that its subject and its object may have.
_AREAS = {
    "causes": (CAUSES, ("condition", "exposure", "pathogen"), ("condition",)),
    "symptoms": (HAS_SYMPTOM, ("condition",), ("symptom",)),
    "treatments": (TREATED_BY, _ILLNESSES, _DRUGS),
    "side effects": (CAUSES, _DRUGS, _ILLNESSES),
    "warnings": (SHOULD_AVOID, ("condition", "state"), _DRUGS),
    "interactions": (INTERACTS_WITH, _DRUGS, _DRUGS),
}


class Slot(NamedTuple):
    """Questions of one area on one topic, which differ in their other end."""

    topic: str
    area: str
    topic_first: bool

    def claim(self, other: str) -> Triple:
        relation = _AREAS[self.area][0]
        return (self.topic, relation, other) if self.topic_first else (other, relation, self.topic)


def term(name: str) -> AtlasTerm:
    if (found := terms().named(name)) is None:
        raise SystemExit(f"The atlas has no term {name!r}; take it out of the readings.")
    return found


@cache
def stated() -> dict[Triple, list[Entry]]:
    """Every fact, under the names of its terms. An interaction stands both ways."""
    found: dict[Triple, list[Entry]] = defaultdict(list)
    for entry in files.entries():
        first, relation, second = entry.triple
        subject, object_ = term(first).name, term(second).name
        found[subject, relation, object_].append(entry)
        if relation == INTERACTS_WITH:
            found[object_, relation, subject].append(entry)
    return dict(found)


@cache
def topics() -> list[str]:
    return sorted({term(name).name for folder in ("conditions", "drugs") for name in files.topics(folder)})


def is_main(entry: Entry) -> bool:
    return entry.mark == "main" or entry.rank == "contraindicated"


def plainly(claim: Triple) -> list[Entry]:
    """The entries that state a claim with no limit, the best first. A mere caution is no reason to avoid."""
    return sorted(
        (
            entry
            for entry in stated().get(claim, ())
            if entry.confirmed
            and not (entry.scope or entry.some_only)
            and (entry.rank != "caution" or (claim[1] == INTERACTS_WITH and is_main(entry)))
            # The exam asks for typical symptoms.
            and not (claim[1] == HAS_SYMPTOM and entry.mark == "rare")
        ),
        key=lambda entry: (not is_main(entry), entry.page.date == "undated", entry.page, entry.section),
    )


def _slots_of(claim: Triple) -> Iterator[tuple[Slot, str]]:
    subject, relation, object_ = claim
    for area, (own, subjects, objects) in _AREAS.items():
        if own == relation and term(subject).kind in subjects and term(object_).kind in objects:
            # A disease's causes and symptoms are asked of the disease, and a drug's side effects of the drug.
            yield Slot(subject, area, topic_first=True), object_
            if area not in ("symptoms", "side effects", "interactions"):
                yield Slot(object_, area, topic_first=False), subject


@cache
def slots() -> dict[Slot, list[str]]:
    """The other ends that make a true question."""
    found: dict[Slot, list[str]] = defaultdict(list)
    for claim in sorted(stated()):
        if plainly(claim) and not any(term(name).withdrawn for name in claim[::2]):
            for slot, other in _slots_of(claim):
                found[slot].append(other)
    return dict(found)


@cache
def _uses() -> Counter[tuple[str, bool, str]]:
    return Counter((slot.area, slot.topic_first, other) for slot, others in slots().items() for other in others)


def uses(slot: Slot, other: str) -> int:
    """Of how many topics the same is true."""
    return _uses()[slot.area, slot.topic_first, other]
