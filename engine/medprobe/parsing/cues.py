"""The one table of cues, `cues.toml`, and how far each cue reaches in a sentence.

>>> [found.cue.name for found in bearing_on("Avoid aspirin, but paracetamol is fine.", 6)]
['avoid']
"""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any, Literal

Span = tuple[int, int]
_ADVERB = r"(?: (?:\w+ly|also|often|most|more|best))* "


class Meaning(StrEnum):
    """What a cue says. The first group relates an agent (a cause, symptom, drug or gene) to a condition."""

    CAUSE = auto()
    COMPLICATION = auto()
    SIDE_EFFECT = auto()
    DIFFERENTIAL = auto()
    SYMPTOM = auto()
    TREATMENT = auto()
    # "Medications" are treatments only where nothing else is said of them.
    DRUG = auto()
    # "Give", "is used": a treatment, of whatever condition the sentence is about.
    OFFER = auto()
    FAILURE = auto()
    # "Not recommended" is a warning "in" a condition, and a failure "for" one.
    REJECTION = auto()
    PREVENTION = auto()
    AVOIDANCE = auto()
    WORSENING = auto()
    SAFETY = auto()
    INTERACTION = auto()
    GENE = auto()
    PROCESS = auto()
    ASSOCIATION = auto()
    # Tests, look-alikes and asides: the names that follow make no claim.
    OTHER = auto()

    NEGATION = auto()
    HEDGE = auto()
    WARNING = auto()
    ADVICE = auto()
    # Only looks like a negation, as "not only" does.
    PSEUDO = auto()
    # Ends a clause, and with it the reach of other cues.
    TURN = auto()
    # The names that follow are only compared.
    CONTRAST = auto()

    # These stand only among the cues about a patient.
    RELATIVE = auto()
    LACK = auto()
    FORMER = auto()
    WISH = auto()
    PATIENT = auto()
    SUPPOSITION = auto()
    ALTERNATIVE = auto()
    COMBINATION = auto()
    HARM = auto()
    CARE = auto()
    # The tone of a sentence, whatever it is said of.
    MISGIVING = auto()
    PRAISE = auto()


QUALIFIERS = frozenset((Meaning.NEGATION, Meaning.HEDGE, Meaning.WARNING, Meaning.ADVICE))


@dataclass(frozen=True, slots=True)
class Cue:
    """A row of the table.

    `direction` is the side that the cue bears on. For a relation that is where the agent stands: forward in "treated
    with aspirin", backward in "aspirin treats". A forward noun lists agents ("causes"), and a backward one lists
    conditions ("side effects").

    `scope` is how far: the `names` next to it, its `clause`, its `sentence`, or the `list` that a noun introduces.
    """

    name: str
    means: Meaning
    direction: Literal["forward", "backward", "both"]
    scope: Literal["names", "clause", "sentence", "list"]
    pattern: re.Pattern[str]


@dataclass(frozen=True, slots=True)
class Found:
    """A cue at `sentence[start:end]`."""

    cue: Cue
    start: int
    end: int

    def reaches(self, place: int, breaks: Iterable[int]) -> bool:
        """Whether it bears on the character at `place`, in a sentence whose clauses begin at `breaks`."""
        is_after = place >= self.start
        if self.cue.direction == ("backward" if is_after else "forward"):
            return False
        first, last = (self.start, place) if is_after else (place, self.start)
        return self.cue.scope == "sentence" or not any(first < each <= last for each in breaks)


@cache
def _rows() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def denials() -> str:
    """The plain negations as a regular expression, for the readers of papers, which add words of their own."""
    wordings = "|".join(_rows()["cues"]["denial"]["wordings"]).replace("'", "['’]").replace("(", "(?:")
    return rf"(?!not only)(?:{wordings})\b"


@cache
def table(*, of_patient: bool = False) -> tuple[Cue, ...]:
    rows = _rows()

    def compiled(wordings: list[str]) -> re.Pattern[str]:
        # Of two wordings that start alike, such as "no" and "no doubt", the one of more words is tried first.
        source = "|".join(sorted(wordings, key=lambda wording: -len(re.findall("[ ~]", wording))))
        source = re.sub(r"\{([a-z_]+)\}", lambda slot: rows["slots"][slot[1]], source).replace("~", _ADVERB)
        return re.compile(rf"(?:(?<![\w-])(?=\S)|(?=;))(?:{source})(?![\w-])")

    return tuple(
        Cue(name, Meaning(row["means"]), row["direction"], row["scope"], compiled(row["wordings"]))
        for name, row in ((rows["patient-cues"] if of_patient else {}) | rows["cues"]).items()
    )


def find_cues(sentence: str, names: Sequence[Span] = (), *, of_patient: bool = False) -> list[Found]:
    """The cues of one sentence, in order. A word within one of the `names`, as in "physical therapy", is no cue."""
    lowered = "".join(letter.lower()[0] for letter in sentence).replace("’", "'")
    found = [
        Found(cue, *match.span()) for cue in table(of_patient=of_patient) for match in cue.pattern.finditer(lowered)
    ]
    kept: list[Found] = []
    for each in sorted(found, key=lambda each: each.start - each.end):
        is_named = any(
            start <= each.start and each.end <= end and end - start > each.end - each.start for start, end in names
        )
        if not is_named and not any(each.start < other.end and other.start < each.end for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: each.start)


def bearing_on(sentence: str, place: int, names: Sequence[Span] = ()) -> list[Found]:
    """The cues that reach the character at `place`. Without grammar, only a turn such as "but" ends a clause."""
    found = find_cues(sentence, names)
    breaks = [each.start for each in found if each.cue.means == Meaning.TURN]
    return [each for each in found if each.cue.means != Meaning.TURN and each.reaches(place, breaks)]
