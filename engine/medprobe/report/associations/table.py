"""A dataset as the table that people read, and the ways to narrow it."""

from collections.abc import Callable, Collection, Sequence

from medprobe.checks.comention.words import STATUS_WORDS
from medprobe.checks.registry import COMENTION, PATHS, VERDICT, all_checks
from medprobe.checks.terms.words import ANNOTATION_WORDS, id_label, match_label
from medprobe.checks.verdict.words import marked_label, shown_as, worst_first
from medprobe.claims import Claim, Term
from medprobe.parsing.folding import fold

NO_TREATMENT = ("should_avoid", "prevented_by")
_WRONG_IDS = ("other_term", "unknown", "malformed", "obsolete")


def _either(test: Callable[[Term], bool]) -> Callable[[Claim], bool]:
    return lambda claim: test(claim.subject) or test(claim.object)


def _status(status: str) -> Callable[[Claim], bool]:
    return lambda claim: claim.literature.status == status


FILTERS: dict[str, Callable[[Claim], bool]] = {
    "All claims": lambda claim: True,
    "With a wrong id": _either(lambda term: term.id_verdict in _WRONG_IDS),
    "With a right id": _either(lambda term: term.id_verdict == "correct"),
    "With an unrecognised term": _either(lambda term: not term.recognised),
    "Both terms recognised": lambda claim: claim.subject.recognised and claim.object.recognised,
    **{words: _status(status) for status, words in STATUS_WORDS.items()},
}


def matching(
    claims: Sequence[Claim], search: str, show: str = "All claims", verdicts: Collection[str] = ()
) -> list[int]:
    """The places, worst first, of the claims that pass the filter `show` and have `search` in a name or id.

    With `verdicts`, only those that are shown as one of them.
    """
    wanted, passes = fold(search), FILTERS[show]

    def found(term: Term) -> bool:
        return any(wanted in fold(text) for text in (term.text, term.name, term.id, term.given_id) if text)

    places = [
        place
        for place, claim in enumerate(claims)
        if passes(claim) and (not wanted or _either(found)(claim))
        if not verdicts or shown_as(claim.verdict) in verdicts
    ]
    return sorted(places, key=lambda place: worst_first(claims[place]))


def _right_id(term: Term) -> str | None:
    """For a term that came with an id. A name that was only nearly matched has no id that is known to be right."""
    if term.id_verdict == "correct":
        return term.given_id
    sure = term.verified or term.corrected or (term.match == "variant" and not term.broader)
    return term.id if term.given_id and sure else None


def table_columns(claims: Sequence[Claim], *, checked: bool) -> dict[str, list[object]]:
    """Columns by heading, without those that would be empty. Until `checked`, no term has been looked up."""
    kinds = {claim.kinds for claim in claims}
    first, second = next(iter(kinds)) if len(kinds) == 1 else ("concept", "concept")
    subject, target = (first.title(), second.title()) if first != second else ("Subject", "Object")
    # The headings imply the relation, unless some row denies it or does not give the drug as a treatment.
    implied = first != second and not any(claim.denied or claim.relation in NO_TREATMENT for claim in claims)
    ends = {subject: [claim.subject for claim in claims], target: [claim.object for claim in claims]}
    columns: dict[str, list[object]] = {
        "Verdict": [marked_label(claim.verdict) for claim in claims],
        subject: [claim.subject.text for claim in claims],
        "Relation": [None if implied else claim.relation.replace("_", " ") for claim in claims],
        target: [claim.object.text for claim in claims],
    }
    for title, terms in ends.items():
        columns[f"{title} id given"] = [term.given_id for term in terms]
        columns[f"Right {title.lower()} id"] = [_right_id(term) for term in terms]
    for title, terms in ends.items() if checked else ():
        columns[f"{title} term"] = [match_label(term) for term in terms]
        columns[f"{title} id"] = [id_label(term) for term in terms]
    columns["Literature"] = [STATUS_WORDS[claim.literature.status] for claim in claims]
    columns["Abstracts"] = [claim.literature.count for claim in claims]
    for check in (check for check in all_checks() if check.states and check not in (VERDICT, COMENTION, PATHS)):
        columns[check.title] = [check.states[check.state_of(claim)].label for claim in claims]
    columns["GO annotation"] = [claim.annotation and ANNOTATION_WORDS[claim.annotation] for claim in claims]
    return {title: cells for title, cells in columns.items() if any(cell is not None for cell in cells)}
