"""The verbs that join their subject to their object: "causes", "is treated with", "presents with"."""

import re
from dataclasses import replace

from medprobe.extraction.answers.grammar.clauses import Role, Verb
from medprobe.extraction.answers.grammar.names import Name, known_name
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import (
    EFFECTS,
    NOTHING,
    REMEDIES,
    Frame,
    Names,
    agent_of,
    is_ailment,
    is_remedy,
    is_taken,
    is_treatable,
    sure,
)
from medprobe.extraction.answers.sentences.advice import of_advice
from medprobe.extraction.answers.sentences.ends import WITH, Ends, fitting
from medprobe.extraction.answers.sentences.settings import BESIDE, condition_beside, named_beside
from medprobe.extraction.answers.sentences.statement import (
    Statement,
    awaits,
    is_by_person,
    is_vague,
    lacks_agents,
    stated,
)
from medprobe.parsing.cues import Cue, Meaning

_IN = re.compile("in")
_FROM = re.compile("from|associated with")
_TAKEN = re.compile(rf"{BESIDE.pattern}|if|when|after|from")
_FLARE = re.compile(r"flares?|flare-ups?|attacks?")
_COURSE = re.compile(
    rf"{_FLARE.pattern}|episode|recurrence|relapse|progression|exacerbation|condition|disease|outbreak|healing|recovery"
    r"|decline|discomfort|^(?:it|this|them)$"
)
_LEVEL = re.compile(
    r"(?i)\b(?!insulin|iron|estrogen|testosterone)(\S+) (?:levels?|clearance|concentrations?|absorption|metabolism)$"
)
_ONE_PERSON = ("i", "you", "he", "she", "we", "patient", "child", "woman", "man")


def of_verb(ends: Ends, verb: Verb) -> Statement | None:
    piece = ends.row.pieces[verb.place]
    if piece.tag in (Tag.HAVE, Tag.INCLUDE):
        return (_of_having if piece.tag == Tag.HAVE else _of_involving)(ends, verb)
    if piece.tag != Tag.VERB or not piece.found:
        return None
    cue = piece.found.cue
    if cue.means == Meaning.OTHER:
        return stated(verb, NOTHING, is_open=awaits(ends.row, verb))
    if cue.scope == "clause":
        return (_of_event if cue.means in (Meaning.CAUSE, Meaning.SYMPTOM) else of_advice)(ends, verb, cue)
    return (_of_forward if cue.direction == "forward" else _of_backward)(ends, verb, cue)


def _is_one_person(ends: Ends, verb: Verb) -> bool:
    """ "She has pain" tells of one patient. "You may have pain" holds for anyone."""
    who = ends.row.word(verb.clause.subject.start)
    is_modal = ends.row.word((verb.leader or verb).start) in ("may", "might", "can", "could")
    return who in _ONE_PERSON and not (who == "you" and is_modal and (ends.context.is_near or ends.context.is_on_drugs))


def _of_having(ends: Ends, verb: Verb) -> Statement | None:
    """ "People with gout have pain", and "most tumours have KIT mutations"."""
    owners, objects = fitting(ends.doer(verb, is_ailment), is_ailment), ends.listed(verb.objects, is_ailment, WITH)
    if genes := [name for name in objects if "gene" in name.kinds]:
        return stated(verb, Frame(Meaning.SYMPTOM, about=owners), genes)
    is_of_people = verb.role == Role.MAIN and is_by_person(ends.row, verb) and not _is_one_person(ends, verb)
    if not is_of_people or (ends.context.is_on_drugs and not owners):
        return None
    is_near = ends.context.is_near
    members = [name for name in objects if owners or name.is_mere_symptom or (is_near and "symptom" in name.kinds)]
    return stated(
        verb,
        Frame(Meaning.SYMPTOM, about=owners or None),
        members,
        is_open=awaits(ends.row, verb) and len(verb.objects) < 2,
    )


def _of_involving(ends: Ends, verb: Verb) -> Statement | None:
    """ "A migraine can involve nausea", though "lung diseases include" only lists them."""
    diseases = tuple(name for name in ends.doer(verb, is_ailment) if name.is_disease)
    if not diseases or diseases[0].text.endswith("s") or Tag.NOUN in map(ends.row.tag, range(verb.place)):
        return None
    symptoms = [name for name in ends.listed(verb.objects, is_ailment) if name.is_mere_symptom]
    return stated(verb, Frame(Meaning.SYMPTOM, about=diseases), symptoms)


def _of_forward(ends: Ends, verb: Verb, cue: Cue) -> Statement:
    """ "Gout is treated with", "is caused by" or "presents with" what follows."""
    row, lead = ends.row, verb.leader or verb
    members = ends.listed(verb.objects, agent_of(cue.means), WITH if cue.means == Meaning.SYMPTOM else None)
    is_open = awaits(row, verb) or (is_vague(row, verb.objects) and not sure(members))
    owners: tuple[Name, ...] | None = fitting(ends.doer(verb, is_ailment), is_ailment)
    if cue.means == Meaning.SYMPTOM and is_by_person(row, verb) and not owners:
        taken, is_one = named_beside(ends, verb, _TAKEN, is_remedy), _is_one_person(ends, verb)
        is_harm = row.means(verb.objects.start) == Meaning.SIDE_EFFECT or ends.context.is_on_drugs
        if taken or (is_harm and not is_one):
            return stated(verb, Frame(Meaning.SIDE_EFFECT, False, taken or None), members, is_open=is_open)
        owners = () if is_one else condition_beside(ends, verb.clause.subject.stop, _IN) or None
    elif cue.means == Meaning.CAUSE and lead.role == Role.PARTICIPLE:
        # "Is preferred due to its safety" gives a reason, not a cause.
        follows_cue = row.tag(lead.start - 1) == Tag.VERB and row.means(lead.start - 1) != Meaning.SYMPTOM
        owners = () if follows_cue or (lead.start == verb.clause.start and verb.clause.main) else owners
    elif not owners and lead.role == Role.MAIN:
        is_unnamed = is_vague(row, verb.clause.subject) or not verb.clause.subject
        owners = None if is_unnamed or cue.means in REMEDIES else ()
    return stated(verb, Frame(cue.means, about=owners), members, is_open=is_open)


def _of_backward(ends: Ends, verb: Verb, cue: Cue) -> Statement | None:
    """What came before "treats", "causes" or "points to" what follows."""
    row, fits = ends.row, agent_of(cue.means)
    if (objects := _objects(ends, verb, cue)) is None:
        return None
    agents = ends.doer(verb, fits)
    # In "reduces acid, which worsens nausea" the drug worsens nothing.
    if cue.means == Meaning.WORSENING and row.word(verb.clause.subject.start) in ("which", "that"):
        return None
    if cue.name in ("raises", "treats") and objects and (altered := _level_of(objects[0])):
        return stated(verb, Frame(Meaning.INTERACTION, about=(altered,)), agents, is_open=not sure(agents))
    if cue.name == "raises" and not sure(objects) and is_vague(row, verb.objects):
        return None  # "Raises several possibilities"
    if cue.means in REMEDIES:
        return _of_remedy(ends, verb, cue, agents, objects)
    objects = list(filter(None, map(_raised, objects))) if cue.name == "raises" else objects
    is_open = awaits(row, verb) or (is_vague(row, verb.objects) and not sure(objects))
    is_open &= cue.means != Meaning.ASSOCIATION or any(name.is_drug for name in agents)
    if cue.means in (Meaning.SIDE_EFFECT, Meaning.INTERACTION):
        drugs = fitting(agents, is_taken) or _drugs_near(ends, verb)
        return stated(verb, Frame(cue.means, False, drugs), objects, is_open=is_open)
    if cue.means in (Meaning.CAUSE, Meaning.WORSENING) and _FLARE.fullmatch(row.word(verb.objects.start)):
        return stated(verb, Frame(cue.means), agents, is_open=not sure(agents))
    if not any(map(fits, agents)):
        is_open = not is_by_person(row, verb) and lacks_agents(row, verb)
        return stated(verb, Frame(cue.means, about=fitting(objects, is_ailment)), is_open=is_open)
    if cue.means == Meaning.SYMPTOM and is_open:
        return stated(verb, Frame(Meaning.DIFFERENTIAL, about=fitting(agents, fits)), is_open=True)
    return stated(verb, Frame(cue.means, False, fitting(agents, fits)), objects, is_open=is_open)


def _objects(ends: Ends, verb: Verb, cue: Cue) -> Names | None:
    """None in "causes symptoms such as", where the noun says more."""
    row, stretch = ends.row, verb.objects
    if cue.means == Meaning.INTERACTION:
        return [name for name in ends.listed(stretch, is_taken) if name.is_drug and not name.is_measured]
    if cue.means in (Meaning.CAUSE, Meaning.SYMPTOM) and row.tag(stretch.start) == Tag.PRONOUN and len(stretch) == 1:
        return ends.context.conditions if ends.context.is_near and not ends.context.label else ()
    is_general = stretch and row.means(stretch.start) in EFFECTS and row.word(stretch.start + 1) != "of"
    if cue.means == Meaning.CAUSE and is_general:
        stop = next((each for each in stretch if row.tag(each) in (Tag.EXAMPLE, Tag.COLON)), stretch.stop)
        return sure(ends.listed(range(stretch.start + 1, stop), is_ailment)) or None
    objects = ends.listed(stretch, is_ailment, _FROM if cue.means == Meaning.TREATMENT else None)
    # "They might suggest retinoids" points to no diagnosis.
    return fitting(objects, is_ailment) if cue.means == Meaning.SYMPTOM else objects


def _drugs_near(ends: Ends, verb: Verb) -> tuple[Name, ...] | None:
    """Whose risk it is, in "avoid warfarin due to the risk of bleeding"."""
    named = tuple(name for piece in ends.row.pieces[: verb.place] for name in piece.names if name.is_drug)
    return named or (None if ends.context.is_on_drugs or any(map(is_remedy, ends.context.label)) else ())


def _of_remedy(ends: Ends, verb: Verb, cue: Cue, agents: Names, objects: Names) -> Statement | None:
    row, first = ends.row, verb.objects.start
    if verb.negation and Tag.NOUN in map(row.tag, verb.objects):
        return None  # What does not ease some symptoms of a disease may yet treat it.
    means = [each for each in verb.objects if row.word(each) in ("with", "by") and row.tag(each - 1) != Tag.PERSON]
    if means and not any(map(is_remedy, agents)):
        agents = ends.listed(range(means[0] + 1, verb.objects.stop), is_remedy)  # "Treat gout with colchicine"
    remedies = fitting(agents, is_remedy)
    about = fitting(objects, is_treatable if cue.means == Meaning.TREATMENT else is_ailment)
    if not about and remedies and awaits(row, verb):
        return stated(verb, Frame(cue.means, False, remedies), is_open=True)
    # "Eases symptoms" and "prevents attacks" are about the section's condition.
    is_course = bool(verb.objects) and (row.means(first) == Meaning.SYMPTOM or bool(_COURSE.search(row.word(first))))
    is_open = (bool(about) or is_course) and not remedies and lacks_agents(row, verb)
    return stated(verb, Frame(cue.means, about=about or (None if is_course else ())), agents, is_open=is_open)


def _level_of(name: Name) -> Name | None:
    """The drug of "lithium levels"."""
    found = _LEVEL.search(name.text)
    drug = known_name(found[1]) if found else None
    return replace(drug, span=name.span) if drug and drug.is_drug and not drug.is_measured else None


def _raised(name: Name) -> Name | None:
    """The finding that "raises blood pressure" means, if a vocabulary has it."""
    if name.is_condition:
        return name
    found = (known_name(f"{word} {name.text.removesuffix(' levels')}") for word in ("increased", "high", "elevated"))
    return next((replace(each, span=name.span) for each in found if each and each.is_condition), None)


def _of_event(ends: Ends, verb: Verb, cue: Cue) -> Statement | None:
    """ "Smoking raises the risk" and "a rash can occur" leave their other end to the section."""
    row, named = ends.row, sure(ends.doer(verb, agent_of(cue.means)))
    if cue.means == Meaning.CAUSE:
        return stated(verb, Frame(cue.means), named, is_open=not named and lacks_agents(row, verb))
    if verb.role != Role.MAIN or not verb.clause.subject or row.tag(verb.clause.subject.start) != Tag.NAME:
        return None
    if (taken := named_beside(ends, verb, _TAKEN, is_remedy)) or ends.context.is_on_drugs:
        return stated(verb, Frame(Meaning.SIDE_EFFECT, False, taken or None), named)
    about = condition_beside(ends, verb)
    symptoms = [name for name in named if name.is_mere_symptom or ("symptom" in name.kinds and not about)]
    return stated(verb, Frame(Meaning.SYMPTOM, about=about), symptoms) if about or ends.context.is_near else None
