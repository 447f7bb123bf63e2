"""What one cue says: a frame, and the names that the sentence itself puts into it."""

import re
from dataclasses import replace
from typing import NamedTuple

from medprobe.extraction.answers.clauses import AGAINST, WHERE, WITH, Clauses
from medprobe.extraction.answers.grammar.names import Name, known_name
from medprobe.extraction.answers.grammar.phrases import Phrase
from medprobe.extraction.answers.grammar.statements import Statement
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import NOTHING, REMEDIES, Frame, Names, has_condition, sure
from medprobe.parsing.cues import Cue, Meaning

_FLARE = re.compile(r"(?i)flares?|flare-ups?|attacks?")
_COURSE = re.compile(rf"{_FLARE.pattern}|episode|recurrence|relapse|progression|exacerbation|condition|disease")
_EFFECTS = (Meaning.SYMPTOM, Meaning.SIDE_EFFECT, Meaning.COMPLICATION)


class Filled(NamedTuple):
    frame: Frame
    members: Names = ()


def filled(clauses: Clauses, statement: Statement) -> Filled | None:
    """None where another cue of the sentence says it all."""
    if statement.cue.found is None:
        return _of_having(clauses, statement)
    cue = statement.cue.found.cue
    if statement.cue.tag == Tag.NOUN:
        return _of_noun(clauses, statement, cue)
    if cue.means == Meaning.OTHER:
        return Filled(NOTHING)
    if cue.scope == "clause":
        return _of_advice(clauses, statement, cue)
    return (_of_forward_verb if cue.direction == "forward" else _of_backward_verb)(clauses, statement, cue)


def lacks_agents(clauses: Clauses, statement: Statement) -> bool:
    """As in "many drugs treat gout"."""
    owner, found = statement.owner, statement.cue.found
    is_backward = found is not None and found.cue.direction == "backward"
    return (
        is_backward and owner is not None and owner.head.tag in (Tag.NAME, Tag.NOUN) and not sure(clauses.names(owner))
    )


def _objects(clauses: Clauses, statement: Statement) -> Names:
    return clauses.names(statement.members) if statement.members else []


def _of_having(clauses: Clauses, statement: Statement) -> Filled | None:
    """ "People with gout have pain", and "most tumours have KIT mutations"."""
    owner, objects = statement.owner, _objects(clauses, statement)
    is_group = owner is not None and owner.is_person and not owner.is_one_person and bool(owner.names)
    if owner and owner.is_anyone and not clauses.context.is_on_drugs:
        return Filled(Frame(Meaning.SYMPTOM), [name for name in objects if name.is_mere_symptom])
    if owner and (is_group or any("gene" in name.kinds for name in objects)):
        return Filled(Frame(Meaning.SYMPTOM, about=tuple(clauses.names(owner))), objects)
    return None


def _of_noun(clauses: Clauses, statement: Statement, cue: Cue) -> Filled | None:
    phrase = statement.members
    assert phrase is not None
    acted_on = (each.cue.means for each in clauses.verbs if each.members is phrase)
    is_held_back = any(means in (*AGAINST, Meaning.OTHER, Meaning.TREATMENT, Meaning.PREVENTION) for means in acted_on)
    if is_held_back and cue.means != Meaning.COMPLICATION and "factor" not in statement.cue.text:
        return None
    about = _owner_of_noun(clauses, statement, phrase, cue)
    members = clauses.names(phrase) if phrase.head.tag == Tag.PRONOUN else phrase.names
    if cue.means == Meaning.INTERACTION:
        between = [name for each in clauses.settings(statement, ("between",)) for name in each.phrase.names]
        about, members = (
            about or tuple(between) or clauses.context.subject or None,
            [*members, *clauses.partners(statement)],
        )
    # "Warfarin is a drug" and "drugs such as warfarin" offer it for nothing.
    is_head = phrase.head is statement.cue
    if (cue.means == Meaning.DRUG and about is None and not (statement.is_asserted and is_head)) or (
        cue.means in REMEDIES and not statement.is_asserted and not is_head
    ):
        members = []
    return Filled(Frame(cue.means, cue.direction == "forward", about), members)


def _owner_of_noun(clauses: Clauses, statement: Statement, phrase: Phrase, cue: Cue) -> tuple[Name, ...] | None:
    if phrase.owners:
        return None if all(name.standing == "generic" for name in phrase.owners) else tuple(phrase.owners)
    if statement.owner and not statement.owner.is_anyone:
        return tuple(clauses.names(statement.owner))
    is_set = cue.direction == "forward" and cue.means not in (Meaning.INTERACTION, Meaning.DIFFERENTIAL)
    return clauses.condition(statement) if is_set else None


def _of_forward_verb(clauses: Clauses, statement: Statement, cue: Cue) -> Filled:
    """ "Gout is treated with", "is caused by" or "presents with" what follows."""
    owner, objects = statement.owner, _objects(clauses, statement)
    subject = clauses.names(owner)
    if cue.means == Meaning.SYMPTOM and owner and owner.is_person:
        settings = clauses.settings(statement, (*WITH, "if", "after", "from"))
        taken = tuple(name for each in settings for name in each.phrase.names if name.is_drug)
        if taken or (owner.is_anyone and clauses.context.is_on_drugs):
            return Filled(Frame(Meaning.SIDE_EFFECT, lists_agents=False, about=taken or None), objects)
    if owner and owner.nouns and not subject:
        return Filled(Frame(cue.means, about=tuple(owner.owners) or None), objects)
    is_it = owner and owner.head.text.lower() == "it" and not has_condition(subject) and cue.means != Meaning.CAUSE
    is_implied = is_it or (owner.is_anyone if owner else not has_condition(subject))
    return Filled(Frame(cue.means, about=None if is_implied else tuple(subject)), objects)


def _of_backward_verb(clauses: Clauses, statement: Statement, cue: Cue) -> Filled | None:
    """What came before "treats", "causes" or "prevents" what follows."""
    members, subject, objects = statement.members, clauses.names(statement.owner), _objects(clauses, statement)
    if members and members.nouns:
        if cue.means == Meaning.CAUSE and members.head.means in _EFFECTS and not members.owners:
            return None
        # What does not ease some symptoms of a disease may yet treat it.
        owners = [] if statement.negation else members.owners
        objects = [*owners, *objects] if cue.means == Meaning.TREATMENT else objects or owners
    if statement.owner is None and cue.means in REMEDIES:
        subject = list(clauses.context.subject)  # "Manage the pain" is said to the reader, not of a drug.
    if cue.name == "raises":
        objects = [replace(high, span=name.span) for name in objects if (high := _raised(name))]
    if cue.means in (Meaning.SIDE_EFFECT, Meaning.INTERACTION):
        drugs = tuple(name for name in subject if name.is_treatment or "exposure" in name.kinds)
        return Filled(Frame(cue.means, False, drugs or (None if clauses.context.is_on_drugs else ())), objects)
    if members and members.is_vague and (cue.means != Meaning.CAUSE or _FLARE.fullmatch(members.head.text)):
        # "Eases symptoms" and "prevents attacks" are about the section's condition.
        is_course = members.head.means == Meaning.SYMPTOM or _COURSE.search(members.head.text)
        about = tuple(sure(objects)) or None
        return Filled(Frame(cue.means, about=about), subject) if about or is_course else Filled(NOTHING)
    is_list_of_causes = cue.means == Meaning.CAUSE and len(objects) < len(subject) > len(sure(subject))
    if is_list_of_causes or lacks_agents(clauses, statement):
        return Filled(Frame(cue.means, about=tuple(objects)), subject)
    return Filled(Frame(cue.means, False, tuple(subject)), objects)


def _raised(name: Name) -> Name | None:
    """The finding that "raises blood pressure" means, if a vocabulary has it."""
    found = (known_name(f"{word} {name.text.removesuffix(' levels')}") for word in ("increased", "high"))
    return next((each for each in found if each and each.is_condition), None)


def _of_advice(clauses: Clauses, statement: Statement, cue: Cue) -> Filled | None:
    """ "Avoid", "is used" and "is safe" take their condition, or their second drug, from the clause."""
    meaning, subject, objects = cue.means, clauses.names(statement.owner), _objects(clauses, statement)
    is_set_later = any(each.start > statement.cue.start for each in clauses.parse.settings) or _awaits(
        clauses, statement
    )
    if cue.direction == "forward" and (statement.members or meaning != Meaning.AVOIDANCE or not is_set_later):
        agents: Names = objects
        named: Names = subject if statement.owner else []
    else:
        agents = objects if sure(objects) and meaning in (Meaning.SAFETY, Meaning.INTERACTION) else subject
        named = objects if meaning == Meaning.OFFER else []
    if statement.members and statement.members.is_anyone and meaning == Meaning.OFFER and cue.direction == "backward":
        return None
    if meaning == Meaning.OFFER and statement.cue.text.endswith("ing"):
        return None  # "The risks of prescribing it"
    if pairing := _of_two_drugs(clauses, statement, meaning, agents):
        return pairing
    about = tuple(name for name in named if name.is_condition or name.is_state) or clauses.condition(statement)
    if meaning in (Meaning.OFFER, Meaning.AVOIDANCE) and not (named and about) and _has_purpose(clauses, statement):
        return None if meaning == Meaning.OFFER else Filled(NOTHING)
    frame = _advised(clauses, statement, meaning, about)
    if _awaits(clauses, statement) and sure(agents):
        return Filled(replace(frame, lists_agents=False, about=tuple(agents)))
    return Filled(frame, agents)


def _awaits(clauses: Clauses, statement: Statement) -> bool:
    """Whether the conditions come in a list, after "is contraindicated in:"."""
    later = [each for each in clauses.pieces if each.start >= statement.cue.end and each.tag != Tag.COLON]
    return bool(later) and later[-1].text.lower() in WHERE and not any(each.tag == Tag.NAME for each in later)


def _of_two_drugs(clauses: Clauses, statement: Statement, meaning: Meaning, agents: Names) -> Filled | None:
    if meaning not in (Meaning.INTERACTION, Meaning.AVOIDANCE, Meaning.SAFETY, Meaning.REJECTION):
        return None
    frame = Frame(Meaning.INTERACTION, about=tuple(agents), denied=meaning == Meaning.SAFETY)
    if (partners := clauses.partners(statement)) or clauses.is_mutual:
        return Filled(frame, partners)
    if meaning != Meaning.INTERACTION:
        return None
    # "A and B interact with other drugs" says nothing of A with B.
    return Filled(NOTHING if len(agents) > 1 and clauses.settings(statement, WITH) else frame)


def _advised(clauses: Clauses, statement: Statement, meaning: Meaning, about: tuple[Name, ...] | None) -> Frame:
    settings = clauses.settings(statement, (*WHERE, "as", "to"))
    match meaning:
        case Meaning.SAFETY:
            return Frame(Meaning.AVOIDANCE, about=about or (), denied=True)
        case Meaning.FAILURE:
            return Frame(Meaning.TREATMENT, about=about, denied=True)
        case Meaning.REJECTION:
            is_for = any(
                each.word == "for"
                and has_condition(each.phrase.names or each.phrase.owners)
                and not each.phrase.is_person
                for each in settings[:1]
            )
            return Frame(Meaning.TREATMENT if is_for else Meaning.AVOIDANCE, about=about or (), denied=is_for)
        case Meaning.OFFER if any(each.phrase.head.means == Meaning.PREVENTION for each in settings):
            return Frame(Meaning.PREVENTION, about=about)
        case Meaning.AVOIDANCE if statement.negation or (not about and any(each.phrase.is_person for each in settings)):
            return NOTHING
    return Frame(meaning, about=about)


def _has_purpose(clauses: Clauses, statement: Statement) -> bool:
    """Whether "to treat gout" or "to rule out a clot" follows, which then says all. "To lower urate" does not."""

    def says_all(verb: Statement) -> bool:
        target = verb.members
        if verb.cue.means == Meaning.TREATMENT and target and not verb.cue.text.startswith("treat"):
            return target.is_vague or has_condition(target.names)
        return verb.cue.means in (Meaning.TREATMENT, Meaning.PREVENTION, Meaning.OTHER)

    at = statement.cue.start
    later = (each for each in clauses.verbs if each.cue.start > at and clauses.share_clause(each.cue.start, at))
    return any(each.owner and each.owner in (statement.owner, statement.members) and says_all(each) for each in later)
