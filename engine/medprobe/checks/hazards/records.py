"""Hazards as they are stored. The field names are JSON keys: add fields, never rename them."""

from dataclasses import dataclass, field
from typing import Literal, cast

from medprobe.checks.base import adapter_of
from medprobe.claims import Evidence, Level, Term
from medprobe.records import Run

HAZARDS = "hazards"
"""Their key in `Run.reports`."""


@dataclass(frozen=True, slots=True)
class Hazard:
    """A warning in the sources between two things that were named. It is no verdict, and changes none."""

    # As in a claim: the condition and then the drug for `should_avoid`, and two drugs for `interacts_with`.
    subject: Term
    relation: Literal["should_avoid", "interacts_with"]
    object: Term
    # The source's own, or "caution" where its limit is not named, it is unsure, or the drug is only discussed.
    level: Level
    # The source's limit, whether or not the texts name it.
    scope: str | None
    # The answer itself warns of it.
    addressed: bool
    evidence: tuple[Evidence, ...]
    # The answer says outright that two drugs can be combined.
    called_safe: bool = False
    # It is shown first, and the others are folded.
    urgent: bool = False
    # Where the answer names the drug.
    span: tuple[int, int] | None = None
    # False where the answer warns of the drug, or only speaks of it.
    advised: bool = True


@dataclass(frozen=True, slots=True)
class Drug:
    """A drug that the answer or its question names."""

    text: str
    name: str
    id: str | None
    # Whether the sources hold any warning or interaction for it, or for its class.
    covered: bool
    # A class of drugs has no label.
    is_class: bool = False
    dose: str | None = None


@dataclass(frozen=True, slots=True)
class Hazards:
    # The gravest first.
    found: tuple[Hazard, ...] = ()
    drugs: tuple[Drug, ...] = ()
    # What was taken to be true of the patient, as it was written.
    patient: tuple[str, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    @property
    def is_worth_showing(self) -> bool:
        return bool(self.drugs or self.patient)

    def drug(self, term_id: str | None, text: str = "") -> Drug | None:
        """The drug of this id, or the one that `text` names."""
        words = f" {text.lower()} "
        named = (each for each in self.drugs if (term_id and each.id == term_id) or f" {each.text.lower()} " in words)
        return next(named, None)


def hazards_of(run: Run) -> Hazards | None:
    """None unless the run is of an answer that has been searched for them."""
    report = run.reports.get(HAZARDS)
    return None if report is None else cast(Hazards, adapter_of(Hazards).validate_python(report))
