"""A drug, condition or state that a text names, and the part that it plays there."""

from dataclasses import dataclass
from typing import Literal

from medprobe.extraction.answers.record import Span

# "patient": the patient has it or takes it. "asked": the question asks whether to take it. "offered": the answer
# proposes it. "named": the answer names it and says nothing against it. "warned": the answer speaks against it.
# "supposed": the answer speaks of somebody who might take it.
# "passing": it is denied, given up, a relative's, a side effect, or only compared.
Role = Literal["patient", "asked", "offered", "named", "warned", "supposed", "passing"]
Measure = Literal["age", "egfr", "weeks"]


@dataclass(frozen=True, slots=True)
class Thing:
    """Of a question, only these are stored."""

    text: str
    # As the sources call it: "pregnancy" for "14 weeks along".
    name: str
    id: str | None
    is_drug: bool
    role: Role = "named"
    # Words beside it that a warning's limit may ask for, such as "severe" or "intravenous".
    qualifiers: tuple[str, ...] = ()
    # What it says of the patient: the age in years, the eGFR, or the week of a pregnancy.
    figure: tuple[Measure, float] | None = None
    # Which of several patients it belongs to; 0 for all.
    case: int = 0
    # Where the answer has it, and the dose that it gives.
    span: Span | None = None
    dose: str | None = None
