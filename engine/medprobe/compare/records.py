"""What a comparison is: plain data that pages, the command line and exports all read."""

from dataclasses import dataclass, field
from typing import Literal

from medprobe.checks.verdict.measures import Digest
from medprobe.compare.aids import AidEffect
from medprobe.measures import Figure
from medprobe.probes.associations.prompts import ASSOCIATION_RELATIONS as ASSOCIATION_RELATIONS
from medprobe.probes.exam.marking import Mark
from medprobe.relations import RELATIONS
from medprobe.reviews.store import Rating
from medprobe.stats.differences import Estimate
from medprobe.stats.intervals import Share, Spread

# Exams may join graphs or datasets; they are the subject only where there is nothing else.
Subject = Literal["graphs", "datasets", "exams"]
Outcome = Literal["a", "b", "undecided", "too_few", "not_comparable"]
Test = Literal["paired t", "sign", "Fisher", "trend"]

EXAM_SCORE = "exam"
NET_SUPPORT = "net_support"

DATASET_LABELS = {name: relation.pair for name, relation in RELATIONS.items()}


@dataclass(frozen=True, slots=True)
class Observation:
    """The figures of one graph or dataset, from a run, from reviewers or from a paper."""

    model: str
    concept: str
    figures: dict[str, Figure]
    # A dataset's type, from DATASET_LABELS; empty for graphs. Nothing is averaged across groups.
    group: str = ""
    run: str | None = None
    from_logits: bool = False


@dataclass(frozen=True, slots=True)
class Cell:
    """One model on one concept, with repeats averaged."""

    model: str
    concept: str
    group: str
    figures: dict[str, Figure]
    runs: tuple[str, ...]

    @property
    def is_empty(self) -> bool:
        """Whether the model made no claim at all."""
        size = self.figures.get("claims") or self.figures.get("edges")
        return size is not None and not size.value


@dataclass(frozen=True, slots=True)
class Sitting:
    """One model's exam. Each tuple has an entry for every repeat."""

    model: str
    runs: tuple[str, ...]
    marks: tuple[list[Mark], ...]
    figures: tuple[Figure, ...]

    @property
    def questions(self) -> int:
        return len(self.marks[0])

    @property
    def unanswered(self) -> float:
        """The mean over repeats."""
        return sum(mark.answer == "unanswered" for repeat in self.marks for mark in repeat) / len(self.marks)


@dataclass(frozen=True, slots=True)
class Summary:
    """One model on one measure. The 95% interval is Student's over concepts, or else a single figure's own."""

    measure: str
    group: str
    model: str
    spread: Spread
    low: float | None
    high: float | None
    # Claims of all concepts taken together, a concept's repeats counting once.
    pooled: Share | None
    chance: float | None
    at_least: bool
    # The claims or terms behind a figure that rests on one concept.
    items: int | None = None

    @property
    def mean(self) -> float:
        """The mean over concepts."""
        return self.spread.mean

    @property
    def count(self) -> int:
        """The n behind the interval: concepts, the items of a single one, or exam questions."""
        return self.items or self.spread.n


@dataclass(frozen=True, slots=True)
class Difference:
    """Model `a` minus model `b`. `outcome` names the one whose value is higher beyond chance."""

    measure: str
    group: str
    a: str
    b: str
    # One for each concept on which both have a figure, or for each cluster of exam questions.
    gaps: tuple[float, ...]
    estimate: Estimate | None
    outcome: Outcome
    test: Test | None = None
    p_holm: float | None = None
    # The number of comparisons that `p_holm` allows for.
    family: int = 0
    # The exam questions that both were asked.
    items: int | None = None

    @property
    def shared(self) -> int:
        """The concepts or exam questions that both have."""
        return len(self.gaps) if self.items is None else self.items


@dataclass(frozen=True, slots=True)
class Consistency:
    """How many of one model's claims appear in the abstracts that a model simulated."""

    model: str
    relation: str
    # Who wrote the abstracts, and how many there are.
    corpus: str
    found: Share
    chance: float | None = None


@dataclass(slots=True)
class Comparison:
    """Models side by side. Published figures and runs never share one."""

    subject: Subject
    # Where the figures come from, in a few words.
    source: str
    models: list[str]
    concepts: list[str]
    groups: list[str]
    measures: list[str]
    observations: list[Observation]
    cells: list[Cell]
    summaries: list[Summary]
    differences: list[Difference]
    # The measure that says who is better. None where no two models took the exam or have verdicts.
    primary: str | None = None
    # More than `measures` holds, where the user has narrowed them.
    measures_offered: int = 0
    exams: list[Sitting] = field(default_factory=list)
    # The concept, where the exams are quizzes on one.
    quiz: str | None = None
    # Recorded models, for scale. No test, ranking or sentence reads them.
    backdrop: list[Summary] = field(default_factory=list)
    # What aids changed. Aided runs are in no other figure, unless they are all that was compared.
    aids: list[AidEffect] = field(default_factory=list)
    # The verdicts of each run that has them, by its id.
    digests: dict[str, Digest] = field(default_factory=dict)
    # Models that were asked, and have no finished run.
    unfinished: list[str] = field(default_factory=list)
    ratings: list[Rating] = field(default_factory=list)
    consistency: list[Consistency] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Sizes, prompt sets, sources and data releases: each with its values across the runs.
    setup: dict[str, list[str]] = field(default_factory=dict)
    # The settings that bear on the figures and are not the same for all runs of a group.
    differing: list[str] = field(default_factory=list)
    differing_exams: list[str] = field(default_factory=list)
    # Set for published figures, and shown on every chart of them.
    credit: str | None = None

    @property
    def runs(self) -> list[str]:
        """The ids of the runs compared."""
        of_claims = [observation.run for observation in self.observations if observation.run]
        return of_claims + [run for sitting in self.exams for run in sitting.runs]

    @property
    def unit(self) -> str:
        """What the models are compared on."""
        return {"graphs": "condition", "datasets": "dataset", "exams": "question"}[self.subject]

    @property
    def claim_measures(self) -> list[str]:
        """The measures that have a figure for each concept."""
        return [key for key in self.measures if key != EXAM_SCORE]

    @property
    def logit_models(self) -> set[str]:
        """The models whose yes and no were read from logits."""
        return {observation.model for observation in self.observations if observation.from_logits}

    def summaries_of(self, measure: str) -> list[Summary]:
        """By group, then model."""
        return [summary for summary in self.summaries if summary.measure == measure]

    def backdrop_of(self, measure: str) -> list[Summary]:
        """By group, the highest first."""
        return sorted((s for s in self.backdrop if s.measure == measure), key=lambda s: (s.group, -s.mean))

    def differences_of(self, measure: str, group: str | None = None) -> list[Difference]:
        """By group, then pair."""
        return [d for d in self.differences if d.measure == measure and group in (None, d.group)]
