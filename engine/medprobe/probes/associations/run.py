"""Generate a dataset of disease-drug, disease-symptom or disease-gene associations.

Requests go out in waves. A wave depends only on the replies to earlier waves, never on their timing or on the
concurrency, so a continued run asks the same questions again and finds their answers in its journal.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from medprobe.claims import MAX_TERM_LENGTH, Claim, Skipped
from medprobe.errors import InputError
from medprobe.models.asking import Asker, Question
from medprobe.models.base import Reply
from medprobe.parsing.folding import fold, tidy
from medprobe.parsing.reasoning import without_reasoning
from medprobe.parsing.records import ROLES, Records, association_records
from medprobe.probes.associations.prompts import TOPICS, AssociationPrompts
from medprobe.probes.base import ProbeReport
from medprobe.probes.prompts import PromptSet

MAX_COUNT = 50_000
STAGE = "Collecting associations"

_FIRST_WAVE = 8
# With one disease, each wave is told what the last one gave, so narrow waves repeat less.
_ONE_DISEASE_WAVE = 4
_KNOWN_SHOWN = 150
# Asking stops once this many requests in a row, or a whole wave, bring under a twentieth of what they asked for.
_PATIENCE = 8
_LEAST_YIELD = 0.05

Ending = Literal["complete", "repeating", "exhausted", "unreadable"]


class AssociationReport(ProbeReport):
    """How the dataset came about. A record is one row of a reply; a gene record gives two claims."""

    association: str
    disease: str | None
    requested: int
    # Different records, and rows kept with their repeats.
    distinct: int
    rows: int
    # Every repeated record, including those of replies that held nothing new and are not kept as rows.
    duplicates: int
    example_copies: int
    invalid_records: int
    # Every attempt; then those with no readable record, and those read up to where they were cut off.
    replies: int
    invalid_replies: int
    cut_off_replies: int
    ended: Ending


def question_count(prompts: PromptSet, association: str, count: int) -> int:
    """The fewest requests that can bring `count` records; repeats and unreadable replies add to it."""
    return math.ceil(count / AssociationPrompts(prompts, association, None).records_per_request)


def check_request(association: str, count: int, disease: str | None) -> None:
    """Refuse a dataset that cannot be asked for."""
    if association not in ROLES:
        raise InputError(f"There are no {association!r} associations; choose drug, symptom or gene.")
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"A dataset cannot have {count:,} associations; ask for 1 to {MAX_COUNT:,}.")
    if disease is not None and not fold(disease):
        raise InputError("The disease has no name; type one, or leave it out to cover many diseases.")
    if disease is not None and len(disease) > MAX_TERM_LENGTH:
        raise InputError(f"The disease's name is over the limit of {MAX_TERM_LENGTH} characters; shorten it.")


def _names(record: list[Claim]) -> tuple[str, str]:
    return record[0].subject.text, record[0].object.text


def _identity(record: list[Claim]) -> tuple[str, ...]:
    return (fold(record[0].subject.text), *(fold(claim.object.text) for claim in record))


@dataclass
class _Dataset:
    """The rows so far, and the counts for the report."""

    wording: AssociationPrompts
    count: int
    claims: list[Claim] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    seen: set[tuple[str, ...]] = field(default_factory=set)
    known: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    # For each request: its new records and all its readable ones, or None if it went unanswered.
    yields: list[tuple[int, int] | None] = field(default_factory=list)
    rows: int = 0
    duplicates: int = 0
    example_copies: int = 0

    def add(self, number: int, found: Records | None) -> list[Claim]:
        """Take in the reply to request `number`, and give the claims that it added."""
        if found is None:
            self.yields.append(None)
            return []
        self.skipped += [Skipped(None, f"request {number + 1}: {item.reason}") for item in found.skipped]
        examples = {(fold(example[0]), fold(example[2])) for example in self.wording.examples}
        before, kept = len(self.seen), []
        for record in found.records:
            identity = _identity(record)
            if len(self.seen) == self.count:
                break
            # A copy of our own correct example says nothing about the model, and would flatter its ids.
            if identity[:2] in examples:
                self.example_copies += 1
                continue
            self.duplicates += identity in self.seen
            self.seen.add(identity)
            disease, other = _names(record)
            self.known[self.wording.topic(number)][other if self.wording.disease else f"{disease} with {other}"] = None
            kept.append(record)
        self.yields.append((len(self.seen) - before, len(found.records)))
        if len(self.seen) == before:
            return []
        self.rows += len(kept)
        added = [replace(claim, line=None) for record in kept for claim in record]
        self.claims += added
        return added

    def _recent_yield(self, requests: int) -> float:
        """New records per request."""
        recent = self.yields[-requests:]
        return sum(result[0] for result in recent if result) / len(recent)

    def next_wave(self, last: int) -> int:
        """How many requests follow a wave of `last`; 0 ends the dataset."""
        missing = self.count - len(self.seen)
        asked = self.wording.records_per_request
        narrow = self.wording.disease and not self.wording.prompts.small
        if not last:
            return 1 if narrow else min(math.ceil(missing / asked), _FIRST_WAVE)
        window = max(last, _PATIENCE)
        rate = self._recent_yield(window)
        if not missing or (len(self.yields) >= _PATIENCE and rate < _LEAST_YIELD * asked):
            return 0
        widest = _ONE_DISEASE_WAVE if narrow else _FIRST_WAVE if self.wording.prompts.small else len(TOPICS)
        # After a barren wave, a few more requests are enough to tell whether to stop.
        if not self._recent_yield(last):
            widest = min(widest, _PATIENCE // 2)
        return min(math.ceil(missing / max(rate, 1)), widest, 2 * window)

    def ending(self) -> Ending:
        if len(self.seen) == self.count:
            return "complete"
        recent = self.yields[-_PATIENCE:]
        if recent.count(None) > len(recent) / 2:
            return "unreadable"
        return "exhausted" if recent.count((0, 0)) >= len(recent) / 2 else "repeating"


def _in_order(
    asker: Asker, questions: list[Question[Records]], dataset: _Dataset
) -> Iterator[tuple[Question[Records], Records | None]]:
    """Each answer as soon as those before it are in, while the user sees records counted rather than requests."""

    def progress(stage: str, done: int, total: int | None) -> None:
        asker.progress(stage, *((len(dataset.seen), dataset.count) if stage == STAGE else (done, total)))

    arrived: dict[str, Records | None] = {}
    waiting = questions[::-1]
    for question, answer in replace(asker, progress=progress).stream(questions, STAGE):
        arrived[question.key] = answer
        while waiting and waiting[-1].key in arrived:
            ready = waiting.pop()
            yield ready, arrived[ready.key]


def _warnings(dataset: _Dataset) -> list[str]:
    reasons = {
        "repeating": "the model only repeats itself",
        "exhausted": "the model says that it knows no more",
        "unreadable": "the model's replies held no readable records",
    }
    if (ending := dataset.ending()) == "complete":
        return []
    return [f"Stopped at {len(dataset.seen):,} of {dataset.count:,} different associations: {reasons[ending]}."]


def probe_associations(
    asker: Asker,
    prompts: PromptSet,
    association: str,
    count: int,
    disease: str | None,
    on_claims: Callable[[list[Claim]], None],
) -> tuple[list[Claim], list[Skipped], AssociationReport]:
    """Ask until there are `count` different records, or until asking brings next to nothing new.

    Repeats stay in as rows, except in a reply that holds nothing else. `on_claims` gets all the claims so far
    whenever there are more.
    """
    check_request(association, count, disease)
    disease = tidy(disease) if disease else None
    wording = AssociationPrompts(prompts, association, disease)
    dataset = _Dataset(wording, count)
    readings: dict[tuple[str, str], Records | None] = {}

    def read(reply: Reply) -> Records | None:
        if (key := (reply.finish, reply.text)) not in readings:
            usable = reply.finish in ("stop", "length")
            answer = without_reasoning(reply.text)[0]
            readings[key] = association_records(answer, association, disease) if usable else None
        return readings[key]

    replies = invalid = cut_off = size = 0
    while size := dataset.next_wave(size):
        readings.clear()
        first = len(dataset.yields)
        questions = [
            Question(
                f"associations/{number + 1}",
                wording.prompt(number, list(dataset.known[wording.topic(number)])[-_KNOWN_SHOWN:]),
                read,
            )
            for number in range(first, first + size)
        ]
        for number, (question, found) in enumerate(_in_order(asker, questions, dataset), first):
            for attempt in asker.journal.replies(question.key, question.prompt):
                replies += 1
                invalid += read(attempt) is None
                cut_off += read(attempt) is not None and attempt.finish == "length"
            if dataset.add(number, found):
                on_claims(list(dataset.claims))

    report = AssociationReport(
        association=association,
        disease=disease,
        requested=count,
        distinct=len(dataset.seen),
        rows=dataset.rows,
        duplicates=dataset.duplicates,
        example_copies=dataset.example_copies,
        invalid_records=len(dataset.skipped),
        questions=len(dataset.yields),
        unanswered=dataset.yields.count(None),
        replies=replies,
        invalid_replies=invalid,
        cut_off_replies=cut_off,
        ended=dataset.ending(),
        versions={},
        warnings=_warnings(dataset),
    )
    return dataset.claims, dataset.skipped, report
