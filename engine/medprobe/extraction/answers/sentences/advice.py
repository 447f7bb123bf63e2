""" "Avoid", "is used" and "is safe", which take their condition, or their second drug, from the clause."""

import re
from dataclasses import replace

from medprobe.extraction.answers.grammar.clauses import Role, Verb
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import NOTHING, Frame, Names, agent_of, has_condition, is_ailment, is_taken
from medprobe.extraction.answers.sentences.ends import Ends, fitting
from medprobe.extraction.answers.sentences.settings import (
    BESIDE,
    WHERE,
    condition_beside,
    named_beside,
    names_of,
    settings,
    treated_beside,
)
from medprobe.extraction.answers.sentences.statement import Statement, awaits, is_by_person, lacks_agents, stated
from medprobe.parsing.cues import Cue, Meaning

_DOING = re.compile(r"\w+ing")
_WHERE_OR_AS = re.compile(rf"{WHERE.pattern}|as|to")
_GIVEN = ("used", "given", "prescribed", "taken", "offered", "started")


def of_advice(ends: Ends, verb: Verb, cue: Cue) -> Statement | None:
    row, meaning, fits = ends.row, cue.means, agent_of(cue.means)
    is_offer = meaning == Meaning.OFFER
    objects = ends.listed(verb.objects, fits, None if is_offer else _DOING)
    is_forward = cue.direction == "forward" and (is_offer or row.tag(verb.objects.start) != Tag.PREPOSITION)
    is_given_to = row.word(verb.place) in _GIVEN and is_by_person(row, verb)
    takes_object = is_given_to or (meaning in (Meaning.SAFETY, Meaning.INTERACTION) and any(map(fits, objects)))
    agents = objects if is_forward or takes_object else ends.doer(verb, fits)
    if meaning not in (Meaning.OFFER, Meaning.FAILURE):
        partners = named_beside(ends, verb, BESIDE, is_taken)
        if partners or ends.is_mutual or meaning == Meaning.INTERACTION:
            return _of_two_drugs(ends, verb, meaning, agents, partners)
    if (meaning in (Meaning.OFFER, Meaning.FAILURE) and _is_only_mentioned(ends, verb)) or _has_purpose(ends, verb):
        return None
    owners = fitting(ends.doer(verb, is_ailment), is_ailment) if is_forward and verb.clause.subject else ()
    if row.word(verb.place).startswith("help"):
        owners = ends.following(verb.objects.start, is_ailment)
    about = owners or (treated_beside(ends, verb) if is_offer else condition_beside(ends, verb))
    if is_offer and row.tag(verb.objects.start) == Tag.PRONOUN and row.word(verb.objects.start + 1) != "for":
        return None  # "Take them four hours apart" says how, not what for.
    frame, drugs = _advised(ends, verb, meaning, about), fitting(agents, fits)
    if drugs and awaits(row, verb) and any(each > verb.place for each in settings(ends, verb, WHERE)):
        return stated(verb, replace(frame, lists_agents=False, about=drugs), is_open=True)
    is_unnamed = not drugs and (lacks_agents(row, verb) or not verb.clause.subject)
    return stated(verb, frame, agents, is_open=awaits(row, verb) if is_forward else is_unnamed)


def _is_only_mentioned(ends: Ends, verb: Verb) -> bool:
    """As in "the risks of prescribing it", "the drug being used" and "it is recommended to rest"."""
    row, word = ends.row, ends.row.word(verb.place)
    is_impersonal = row.word(verb.clause.subject.start) == "it" and row.word(verb.place + 1) in ("to", "that")
    is_mention = word.endswith("ing") and row.word(verb.start - 1) in ("of", "before")
    return is_mention or row.word(verb.start) == "being" or (is_impersonal and word not in _GIVEN)


def _of_two_drugs(ends: Ends, verb: Verb, meaning: Meaning, agents: Names, partners: Names) -> Statement:
    """A frame whose members are its own names pairs them with one another."""
    drugs = tuple(name for name in agents if is_taken(name) and name not in partners) or ends.unsaid(is_taken)
    frame = Frame(Meaning.INTERACTION, about=drugs, denied=meaning == Meaning.SAFETY)
    # "A and B interact with other drugs" says nothing of A with B.
    if not partners and settings(ends, verb, BESIDE) and not ends.is_mutual:
        return stated(verb, frame, is_open=awaits(ends.row, verb) or len(drugs) == 1)
    return stated(verb, frame, partners or drugs)


def _advised(ends: Ends, verb: Verb, meaning: Meaning, about: tuple[Name, ...] | None) -> Frame:
    row, places = ends.row, settings(ends, verb, _WHERE_OR_AS)
    match meaning:
        case Meaning.SAFETY:
            # "A laxative for constipation is safe" does not say that it is safe in constipation.
            is_own = any(each not in verb.clause.subject and names_of(ends, each, is_ailment) for each in places)
            return Frame(Meaning.AVOIDANCE, about=(about or ()) if is_own else (), denied=True)
        case Meaning.FAILURE:
            return Frame(Meaning.TREATMENT, about=about, denied=True)
        case Meaning.REJECTION:
            is_for = any(row.word(each) == "for" and row.tag(each + 1) != Tag.PERSON for each in places[:1])
            is_for = is_for and has_condition(about or ())
            return Frame(Meaning.TREATMENT if is_for else Meaning.AVOIDANCE, about=about or (), denied=is_for)
        case Meaning.OFFER if any(row.means(each + 1) == Meaning.PREVENTION for each in places):
            return Frame(Meaning.PREVENTION, about=about)
        case Meaning.AVOIDANCE if verb.negation or (not about and any(row.tag(at + 1) == Tag.PERSON for at in places)):
            return NOTHING
    return Frame(meaning, about=about)


def _has_purpose(ends: Ends, verb: Verb) -> bool:
    """Whether "to treat gout" or "to rule out a clot" follows, which then says all. "To lower urate" does not."""
    row = ends.row

    def says_all(purpose: Verb) -> bool:
        means = row.means(purpose.place)
        is_mechanism = row.means(verb.place) == Meaning.OFFER and not row.word(purpose.place).startswith("treat")
        if means == Meaning.TREATMENT and is_mechanism:
            return has_condition(ends.listed(purpose.objects, is_ailment))
        return means in (Meaning.TREATMENT, Meaning.PREVENTION, Meaning.OTHER)

    later = (each for each in verb.clause.verbs if each.role == Role.PURPOSE and each.place in verb.objects)
    return row.means(verb.place) != Meaning.SAFETY and any(map(says_all, later))
