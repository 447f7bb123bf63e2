"""The dose that comes with a claim. Nothing checks it, and the claim says so."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from medprobe.claims import Claim
from medprobe.extraction.answers.grammar.names import known_name
from medprobe.extraction.answers.grammar.words import DOSE
from medprobe.extraction.answers.record import Answer, line_at
from medprobe.relations import PREVENTED_BY, TREATED_BY


def with_doses(claims: Sequence[Claim], answer: Answer | None) -> list[Claim]:
    """A treatment gets the dose in its own name, else one for its drug: on its line if there is one, or anywhere."""
    doses = _doses_by_drug(answer) if answer else {}

    def dosed(claim: Claim) -> Claim:
        drug = claim.object.text
        if claim.relation not in (TREATED_BY, PREVENTED_BY):
            return claim
        if own := DOSE.search(drug):
            return replace(claim, dose=own[0])
        by_line = doses.get(drug.casefold())
        return replace(claim, dose=by_line.get(claim.line or 0, next(iter(by_line.values())))) if by_line else claim

    return list(map(dosed, claims))


def _doses_by_drug(answer: Answer) -> dict[str, dict[int, str]]:
    """A dose belongs to the drug before it, or to the one after it in "5 mg of warfarin"."""
    text = answer["text"]
    written = list(DOSE.finditer(text))
    terms = answer.get("terms", []) if written else []
    drugs = [term for term in terms if (name := known_name(term[2])) and name.is_drug]
    doses: dict[str, dict[int, str]] = defaultdict(dict)
    for dose in written if drugs else ():
        place = bisect_left(drugs, dose.start(), key=lambda term: term[0])
        is_next = place < len(drugs) and text[dose.end() : drugs[place][0]].strip(" *") in ("", "of", "of oral")
        drug = drugs[place if is_next else max(place - 1, 0)]
        doses[drug[2].casefold()].setdefault(line_at(text, dose.start()), dose[0])
    return doses
