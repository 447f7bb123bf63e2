"""A quiz: the questions on one condition or drug, from a bank that was made like the second key."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from medprobe.errors import InputError
from medprobe.evidence.facts.nodes import Nodes
from medprobe.probes.exam.key import FOLDER, bundled_rows, question_id
from medprobe.records import KeyRow
from medprobe.vocabulary.atlas import AtlasTerm, terms

BANK = FOLDER / "quizzes.tsv.xz"
QUIZ_QUESTIONS = 20
_FEWEST_PAIRS = 3
_SUGGESTED = 3

Pair = tuple[KeyRow, KeyRow]


@cache
def _pairs() -> list[Pair]:
    """Each true claim with its wrong twin."""
    rows = bundled_rows(BANK)
    return list(zip(rows[::2], rows[1::2], strict=True))


@cache
def _by_topic() -> dict[str, list[Pair]]:
    found = defaultdict(list)
    for pair in _pairs():
        found[pair[0].topic].append(pair)
    return dict(found)


def _naming(term: AtlasTerm) -> list[Pair]:
    """Those whose twin names it too come first."""
    pairs = (pair for pair in _pairs() if term.name in (pair[0].subject, pair[0].object))
    return sorted(pairs, key=lambda pair: term.name not in (pair[1].subject, pair[1].object))


def _on(term: AtlasTerm) -> Iterator[Pair]:
    """Its own pairs, then others that name it, then those of its kinds in turn, as type 1 and type 2 for diabetes."""
    yield from _by_topic().get(term.name, ())
    yield from _naming(term)
    kinds = [
        pairs
        for topic, pairs in _by_topic().items()
        if (own := terms().named(topic)) and any(above.term == term for above in terms().ancestors(own))
    ]
    for turn in range(max(map(len, kinds), default=0)):
        yield from (pairs[turn] for pairs in kinds if turn < len(pairs))


def quiz_rows(concept: str) -> tuple[str, Sequence[KeyRow]]:
    """The atlas's name for the concept, and every question on it. Each true claim is followed by its wrong twin."""
    term = Nodes().atlas_term(concept)
    rows: list[KeyRow] = []
    asked: set[str] = set()
    for pair in _on(term) if term else ():
        # An interaction is one question whichever drug stands first, and a cause's reverse belongs to its own pair.
        ends = {question_id(a, row.relation, b) for row in pair for a, b in _both_ways(row)}
        if term and asked.isdisjoint(ends):
            asked |= ends
            rows += [replace(row, topic=term.name) for row in pair]
    if term and len(rows) >= 2 * _FEWEST_PAIRS:
        return term.name, rows
    related = list(dict.fromkeys(pair[0].topic for pair in _naming(term) if pair[0].topic != term.name)) if term else []
    advice = f"try {' or '.join(related[:_SUGGESTED])}" if related else "name a common condition or drug"
    raise InputError(f"There are too few questions on {concept[:60]!r} for a quiz; {advice}.")


def _both_ways(row: KeyRow) -> tuple[tuple[str, str], ...]:
    return (row.subject, row.object), (row.object, row.subject)
