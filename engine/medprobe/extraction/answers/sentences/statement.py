"""What one cue says, and what every sort of verb needs to know of its subject and object."""

from dataclasses import dataclass

from medprobe.extraction.answers.grammar.clauses import Role, Verb
from medprobe.extraction.answers.grammar.rows import Row
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import Frame, Names, sure


@dataclass(frozen=True, slots=True)
class Statement:
    """A frame, and the names that the sentence itself puts into it. Its cue stands at `place`."""

    place: int
    frame: Frame
    members: Names = ()
    # The cue itself, or the "is" or "include" that goes with a noun.
    verb: Verb | None = None
    # Whether a list that comes after the sentence could hold its members.
    is_open: bool = False


def stated(verb: Verb, frame: Frame, members: Names = (), *, is_open: bool = False) -> Statement:
    return Statement(verb.place, frame, members, verb, is_open)


def awaits(row: Row, verb: Verb) -> bool:
    """Whether the sentence ends before the verb's object does: "can cause:", or "is avoided in the following:"."""
    later = row.pieces[verb.place + 1 :]
    is_unfinished = not later or later[-1].tag in (Tag.COLON, Tag.PREPOSITION, Tag.EXAMPLE)
    return is_unfinished and not any(sure(each.names) or each.tag in (Tag.VERB, Tag.TURN) for each in later)


def is_vague(row: Row, stretch: range) -> bool:
    """As "several things" and "many drugs" are."""
    name = row.name(stretch.start)
    return bool(stretch) and (row.tag(stretch.start) == Tag.NOUN or (name is not None and name.standing == "generic"))


def lacks_agents(row: Row, verb: Verb) -> bool:
    """As in "many drugs treat gout", or "things that cause it"."""
    lead = verb.leader or verb
    if lead.role == Role.MAIN:
        return is_vague(row, lead.clause.subject) or row.word(lead.clause.subject.start) == "what"
    return any(is_vague(row, range(each, lead.start)) for each in range(lead.clause.start, lead.start))


def is_by_person(row: Row, verb: Verb) -> bool:
    lead = verb.leader or verb
    place = row.back(lead.start, Tag.RELATIVE) - 1 if lead.role == Role.RELATIVE else lead.clause.subject.start
    return lead.role != Role.PARTICIPLE and Tag.PERSON in map(row.tag, (place, place + 1, lead.start - 1))
