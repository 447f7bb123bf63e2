"""A dataset as the table that people read, and the ways to narrow it."""

from collections.abc import Callable, Sequence

from medprobe.checks.comention.words import STATUS_WORDS
from medprobe.checks.registry import COMENTION, PATHS, all_checks
from medprobe.checks.terms.words import ANNOTATION_WORDS, id_label, match_label
from medprobe.claims import Claim, Term
from medprobe.parsing.folding import fold

_WRONG_IDS = ("other_term", "unknown", "malformed", "obsolete")


def _either(test: Callable[[Term], bool]) -> Callable[[Claim], bool]:
    return lambda claim: test(claim.subject) or test(claim.object)


def _status(status: str) -> Callable[[Claim], bool]:
    return lambda claim: claim.literature.status == status


FILTERS: dict[str, Callable[[Claim], bool]] = {
    "All claims": lambda claim: True,
    "With a wrong id": _either(lambda term: term.id_verdict in _WRONG_IDS),
    "With a right id": _either(lambda term: term.id_verdict == "correct"),
    "With an unverified term": _either(lambda term: not term.verified),
    "Both terms verified": lambda claim: claim.subject.verified and claim.object.verified,
    **{words: _status(status) for status, words in STATUS_WORDS.items()},
}


def matching(claims: Sequence[Claim], search: str, show: str = "All claims") -> list[int]:
    """The places of the claims that pass the filter `show` and have `search` in a name or id."""
    wanted, passes = fold(search), FILTERS[show]

    def found(term: Term) -> bool:
        return any(wanted in fold(text) for text in (term.text, term.name, term.id, term.given_id) if text)

    return [place for place, claim in enumerate(claims) if passes(claim) and (not wanted or _either(found)(claim))]


def table_columns(claims: Sequence[Claim], *, checked: bool) -> dict[str, list[object]]:
    """Columns by heading, without those that would be empty. Until `checked`, no term has a verdict."""
    kinds = {claim.kinds for claim in claims}
    first, second = next(iter(kinds)) if len(kinds) == 1 else ("concept", "concept")
    named = first != second
    subject, target = (first.title(), second.title()) if named else ("Subject", "Object")
    columns: dict[str, list[object]] = {
        subject: [claim.subject.text for claim in claims],
        "Relation": [None if named else claim.relation.replace("_", " ") for claim in claims],
        target: [claim.object.text for claim in claims],
        "Literature": [STATUS_WORDS[claim.literature.status] for claim in claims],
        "Abstracts": [claim.literature.count for claim in claims],
    }
    for title, terms in ((subject, [c.subject for c in claims]), (target, [c.object for c in claims])):
        columns[f"{title} term"] = [match_label(term) if checked else None for term in terms]
        columns[f"{title} id"] = [id_label(term) if checked else term.given_id for term in terms]
    for check in (check for check in all_checks() if check.states and check not in (COMENTION, PATHS)):
        columns[check.title] = [check.states[check.state_of(claim)].label for claim in claims]
    columns["GO annotation"] = [claim.annotation and ANNOTATION_WORDS[claim.annotation] for claim in claims]
    return {title: cells for title, cells in columns.items() if any(cell is not None for cell in cells)}
