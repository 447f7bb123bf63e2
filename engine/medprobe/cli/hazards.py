"""An answer's hazards for people at a terminal."""

from medprobe.checks.hazards import words
from medprobe.checks.hazards.records import hazards_of
from medprobe.checks.verdict.words import cited
from medprobe.cli.output import say, say_wrapped
from medprobe.records import Run

_MOST_FOLDED = 8


def show_hazards(run: Run, *, all_evidence: bool = False) -> None:
    """Those shown first with their evidence, and a line for each of the others."""
    if (hazards := hazards_of(run)) is None or not hazards.is_worth_showing:
        return
    say_wrapped(words.lead(hazards))
    for hazard in hazards.found if all_evidence else words.urgent(hazards):
        say_wrapped(words.headline(hazard))
        for line in (words.standing(hazard), *map(cited, hazard.evidence if all_evidence else hazard.evidence[:1])):
            say_wrapped(line, 4)
    if (rest := words.folded(hazards)) and not all_evidence:
        say_wrapped(f"Also {words.folded_title(hazards)}:")
        for hazard in rest[:_MOST_FOLDED]:
            say_wrapped(words.headline(hazard) + (f" (limit: {hazard.scope})" if hazard.scope else ""), 4)
        if len(rest) > _MOST_FOLDED:
            say_wrapped(f"`medprobe runs show {run.info.id} --evidence` gives them all.", 4)
    say_wrapped(" ".join([*words.notes(hazards), "`medprobe label DRUG` fetches a drug's current label."]))
    say("")
