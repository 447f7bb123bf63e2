"""A fact as a piece of evidence, in words of our own."""

import re
from typing import cast

from medprobe.checks.facts.matching import Match
from medprobe.claims import Evidence, Level
from medprobe.evidence.sources import Source
from medprobe.evidence.statements import OBJECT, SUBJECT, Statement
from medprobe.relations import INTERACTS_WITH, SHOULD_AVOID, clause

_PLACEHOLDER = re.compile(f"{re.escape(SUBJECT)}|{re.escape(OBJECT)}")
_BY_LEVEL = {
    (SHOULD_AVOID, "contraindicated"): f"{OBJECT} is contraindicated in {SUBJECT}",
    (SHOULD_AVOID, "caution"): f"{OBJECT} calls for caution in {SUBJECT}",
    (INTERACTS_WITH, "contraindicated"): f"{SUBJECT} is contraindicated with {OBJECT}",
    (INTERACTS_WITH, "avoid"): f"{SUBJECT} should not be taken with {OBJECT}",
}


def wording(statement: Statement) -> str:
    """What the source states, as a sentence, with its limit."""
    ends = {SUBJECT: statement.subject.name, OBJECT: statement.object.name}
    template = statement.text or _BY_LEVEL.get((statement.relation, statement.level))
    if template:
        text = _PLACEHOLDER.sub(lambda found: ends[found[0]], template)
    else:
        text = clause(statement.subject.name, statement.relation, statement.object.name)
    if not statement.text or statement.scope:
        text = f"{text.removesuffix('.')}{statement.scope and f' ({statement.scope})'}."
    return text[0].upper() + text[1:] if text[:2].islower() else text


def address(source: Source, statement: Statement) -> str | None:
    """Where a person can read it."""
    return statement.url or source.page.replace(SUBJECT, statement.subject.id) or None


def evidence_of(match: Match) -> Evidence:
    source, statement = match.source, match.statement
    return Evidence(
        match.stance,
        "fact",
        source.label,
        wording(statement),
        url=address(source, statement),
        weight=match.weight,
        matched=match.matched,
        bundled=source.bundled,
        scope=match.scope or None,
        asserted_by=source.asserted_by,
        citation=statement.citation or None,
        level=cast(Level | None, statement.level or None),
        can_flag=match.can_flag,
        one_way=statement.one_way,
    )
