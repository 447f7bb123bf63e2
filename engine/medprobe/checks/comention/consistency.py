"""How often claims recur in abstracts that a model made up. That is agreement between answers, never evidence."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypedDict

from medprobe.checks.comention.pairs import SHUFFLES, ClaimPairs
from medprobe.claims import Claim
from medprobe.literature.corpus.counting import Corpus, open_corpus, open_folder
from medprobe.literature.corpus.importing import FileReport, changing
from medprobe.literature.mentions import Ambiguous, Names, wording_of
from medprobe.literature.periods import parse_periods
from medprobe.literature.records import make_record
from medprobe.literature.strength import found_in_sample
from medprobe.progress import Progress, silent
from medprobe.stats.intervals import Share


@dataclass(frozen=True, slots=True)
class SimulatedSet:
    """One model's abstracts: an installed corpus, or else the `texts` that a run kept."""

    name: str
    model: str
    abstracts: int
    texts: tuple[str, ...] | None = None
    # Ships with medprobe.
    recorded: bool = False


class Hits(TypedDict):
    corpus: str
    model: str
    abstracts: int
    relation: str
    # Distinct claims whose terms share at least one abstract, and shuffled pairs that do.
    found: Share
    chance: float | None
    # What `found` would be if the set had only `equal_abstracts`; None for a set that is smaller still.
    equal_size: float | None
    equal_abstracts: int


@contextmanager
def _opened(simulated: SimulatedSet, progress: Progress) -> Iterator[Corpus]:
    periods = parse_periods(None)
    with ExitStack() as stack:
        if simulated.texts is None:
            yield stack.enter_context(open_corpus(simulated.name, periods, progress))
            return
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))) / "corpus"
        with changing(simulated.name, progress, simulated_by=simulated.model, folder=folder) as change:
            change.apply((make_record(None, "", text) for text in simulated.texts), FileReport(simulated.name))
        yield stack.enter_context(open_folder(folder, periods, progress))


def _common_size(sets: Sequence[SimulatedSet]) -> int:
    """That of the smallest set. The recorded ones are so small that they would flatten the user's, and give way."""
    filled = [simulated for simulated in sets if simulated.abstracts]
    return min((each.abstracts for each in [each for each in filled if not each.recorded] or filled), default=0)


def count_hits(
    groups: Sequence[Sequence[Claim]],
    sets: Sequence[SimulatedSet],
    *,
    names: Names,
    ambiguous: Ambiguous,
    progress: Progress = silent,
) -> list[list[Hits]]:
    """For each group of claims, a row for each set of abstracts and each relation. A set is indexed only once."""
    smallest = _common_size(sets)
    wording = cache(lambda term, kind: wording_of(term, kind, names, ambiguous))
    found: list[list[Hits]] = [[] for _ in groups]
    for simulated in sets:
        with _opened(simulated, progress) as corpus:
            for claims, rows in zip(groups, found, strict=True):
                pairs = ClaimPairs(claims, wording)
                pairs.count(corpus, None, progress, None)
                pairs.shuffle(corpus, SHUFFLES, progress)
                relations = dict.fromkeys(claim.relation for claim in claims)
                rows.extend(_hits(pairs, relation, simulated, corpus.size, smallest) for relation in relations)
    return found


def _hits(pairs: ClaimPairs, relation: str, simulated: SimulatedSet, size: int, smallest: int) -> Hits:
    coverage = pairs.coverage([relation], {})
    counts = [result.count or 0 for result in pairs.distinct([relation])]
    expected = sum(found_in_sample(count, size, min(smallest, size)) for count in counts)
    return Hits(
        corpus=simulated.name,
        model=simulated.model,
        abstracts=size,
        relation=relation,
        found=coverage["coverage"],
        chance=coverage["chance"]["coverage"]["value"] if coverage["chance"] else None,
        equal_size=expected / len(counts) if simulated.abstracts >= smallest else None,
        equal_abstracts=smallest,
    )
