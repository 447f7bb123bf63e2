"""What is said of hazards. Each repeats a source, and finding none never means that the advice is safe."""

from collections.abc import Sequence

from medprobe.checks.hazards.records import Hazard, Hazards
from medprobe.checks.verdict import words as verdicts
from medprobe.checks.verdict.reasons import statement
from medprobe.claims import Claim, Evidence
from medprobe.display.numbers import counted, listed
from medprobe.relations import INTERACTS_WITH

TITLE = "Hazards"
ABOUT = (
    "A hazard is a warning in the sources between two things that were named. "
    "It changes no verdict, and cannot tell whether it holds for this patient."
)
_LEVELS = {"contraindicated": "Contraindicated", "avoid": "Avoid", "caution": "Caution"}
_MOST_NAMED = 12


def urgent(hazards: Hazards) -> list[Hazard]:
    return [each for each in hazards.found if each.urgent]


def folded(hazards: Hazards) -> list[Hazard]:
    return [each for each in hazards.found if not each.urgent]


def pair(hazard: Hazard) -> str:
    """ "Viagra with nitroglycerin", "ibuprofen and pregnancy (34 weeks along)"."""
    drug, other = hazard.object.text, hazard.subject
    if hazard.relation == INTERACTS_WITH:
        return f"{drug[:1].upper()}{drug[1:]} with {other.text}"
    name = other.name or other.text
    written = "" if other.text.lower() in name.lower() else f" (“{other.text}”)"
    return f"{drug[:1].upper()}{drug[1:]} in {name}{written}"


def level(hazard: Hazard) -> str:
    return _LEVELS[hazard.level]


def standing(hazard: Hazard) -> str:
    """What the answer does about it, and why the source's level was lowered."""
    said = (
        "The answer itself warns of it."
        if hazard.addressed
        else "The answer says that they can be combined."
        if hazard.called_safe
        else "No warning of it was found in the answer."
    )
    if not hazard.advised and not hazard.addressed:
        return "The answer does not seem to advise the drug, so this counts as a caution."
    first = next(iter(hazard.evidence), None)
    if first and first.scope:
        return f"{said} The source's limit ({first.scope}) was not named, so it may not apply."
    if first and hazard.level == "caution" and first.level != "caution":
        return f"{said} The source's warning is unconfirmed for these terms, so it counts as a caution."
    return said


def headline(hazard: Hazard) -> str:
    return f"{level(hazard)}{', addressed' if hazard.addressed else ''}: {pair(hazard)}"


def lead(hazards: Hazards) -> str:
    first, rest = len(urgent(hazards)), len(folded(hazards))
    if first:
        return f"The sources warn of {counted(first, 'hazard')} that the answer does not."
    found = "No urgent hazard was found" if rest else "No hazard was found"
    return f"{found}. That does not mean that the advice is safe: the sources lack many warnings."


def folded_title(hazards: Hazards) -> str:
    rest = folded(hazards)
    addressed = sum(each.addressed for each in rest)
    parts = [counted(len(rest) - addressed, "caution")] * (len(rest) > addressed)
    return listed(parts + [f"{counted(addressed, 'hazard')} that the answer itself warns of"] * bool(addressed))


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - _MOST_NAMED:,} more"] * (len(names) > _MOST_NAMED)
    return listed([*names[:_MOST_NAMED], *more])


def notes(hazards: Hazards) -> list[str]:
    """What the search took the patient to have, and which drugs it could say nothing on."""
    uncovered = [each.text for each in hazards.drugs if not each.covered]
    return [
        *([f"Read as the patient's: {_some(hazards.patient)}."] if hazards.patient else []),
        *([f"The sources do not cover {_some(uncovered)}."] if uncovered else []),
        *([] if hazards.drugs else ["No drug was recognised in the answer."]),
    ]


def _cited(item: Evidence) -> str:
    return f"   {verdicts.cited(item)} {verdicts.link(item) or ''}".rstrip()


def reply(claims: Sequence[Claim], hazards: Hazards | None) -> str:
    """The flags and the hazards shown first, as text to paste back to the chatbot. Empty if there are none."""
    points = [(f"{headline(each)}.", each.evidence[:2]) for each in (urgent(hazards) if hazards else ())]
    points += [
        (f"You said that {statement(claim)}. {claim.verdict.reason}", verdicts.best_of_each_side(claim.verdict))
        for claim in verdicts.problems(claims)
    ]
    if not points:
        return ""
    lines = [
        line for number, (text, cited) in enumerate(points, 1) for line in (f"{number}. {text}", *map(_cited, cited))
    ]
    opening = "I checked your answer against published sources, and they raise these points:"
    closing = "The check was automatic and can be wrong. For each point, correct your answer or explain why it stands."
    return "\n".join((opening, "", *lines, "", closing))
