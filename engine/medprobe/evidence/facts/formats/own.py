"""A user's own table of facts, from the claims that were read in it."""

from typing import Protocol

from medprobe.claims import Claim, Skipped
from medprobe.display.numbers import counted, listed
from medprobe.evidence.statements import End, Statement
from medprobe.parsing.denials import attitude_of
from medprobe.parsing.folding import fold
from medprobe.relations import COMPLICATION, RELATIONS

_TRUE = frozenset(["true", "yes", "y", "t", "1", "correct", "right", "supported", "confirmed", "indicated"])
# What medprobe's own exports and exam keys call a claim that is not known to be true.
_NOT_TRUE = frozenset(["reversed", "contradicted", "mixed", "notchecked", "lookalike", "harmful"])
_MOST_NAMED = 5


class Table(Protocol):
    """What `extraction.files.claims.read_claims` gives."""

    claims: list[Claim]
    skipped: list[Skipped]
    warnings: list[str]
    marks: list[tuple[Claim, str, str]]


def _unsettled(table: Table) -> set[tuple[str, str, str]]:
    """The keys of the claims that a column such as "label" calls false or open, or that it leaves out of the true."""
    judging = {heading for _, heading, mark in table.marks if fold(mark) in _TRUE} - {"answer"}
    # By itself an answer of "no" states a denial. Beside a label or a verdict it is only what a model said.
    marks = (each for each in table.marks if each[1] != "answer" or (judging and each[2]))
    return {
        claim.key
        for claim, heading, mark in marks
        if fold(mark) not in _TRUE
        and (heading in judging or fold(mark) in _NOT_TRUE or attitude_of("answer", mark) != "asserted")
    }


def _lines(claims: list[Claim]) -> str:
    lines = [str(line) for line in dict.fromkeys(claim.line for claim in claims) if line]
    more = ["others"] * (len(lines) > _MOST_NAMED)
    return f" (line{'s' * (len(lines) > 1)} {listed(lines[:_MOST_NAMED] + more)})" if lines else ""


def read_own(table: Table) -> tuple[list[Statement], list[str]]:
    """Its facts, and a note on each kind of row that decides nothing."""
    unsettled, notes = _unsettled(table), list(table.warnings)
    claims = [claim for claim in table.claims if claim.key not in unsettled]
    if marked := [claim for claim in table.claims if claim.key in unsettled]:
        notes.append(f"Left out {counted(len(marked), 'row')} that the file calls false or unsettled{_lines(marked)}.")
    if table.skipped:
        first = table.skipped[0]
        notes.append(f"{counted(len(table.skipped), 'row')} gave no fact (line {first.line}: {first.reason}).")
    if odd := [claim for claim in claims if claim.assertion not in (*RELATIONS, COMPLICATION)]:
        names = [f"“{name.replace('_', ' ')}”" for name in dict.fromkeys(claim.assertion for claim in odd)]
        notes.append(
            f"{counted(len(odd), 'row')}{_lines(odd)} can decide nothing but a claim in the very same words, since "
            f"medprobe does not know the relation {' or '.join(names[:_MOST_NAMED])}; "
            f"write one of {', '.join(RELATIONS)}."
        )
    ends = ([End(term.text, term.given_id or "") for term in (claim.subject, claim.object)] for claim in claims)
    return [
        Statement(first, claim.relation, second, "") for claim, (first, second) in zip(claims, ends, strict=True)
    ], notes
