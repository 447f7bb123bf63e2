"""What a noun such as "symptoms" or "treatment" says: whose they are, and which names it lists."""

import re

from medprobe.extraction.answers.grammar.clauses import Role, Verb
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.rows import JOINTS, Fits, Row
from medprobe.extraction.answers.grammar.words import LISTING, Tag
from medprobe.extraction.answers.links import (
    AGAINST,
    EFFECTS,
    NOTHING,
    OFFERING,
    REMEDIES,
    Frame,
    Names,
    agent_of,
    is_ailment,
    is_cause,
    is_remedy,
    is_taken,
    sure,
)
from medprobe.extraction.answers.sentences.ends import WITH, Ends, fitting
from medprobe.extraction.answers.sentences.settings import (
    WHERE,
    condition_beside,
    named_beside,
    settings,
    treated_beside,
)
from medprobe.extraction.answers.sentences.statement import Statement
from medprobe.parsing.cues import Cue, Meaning

Owners = tuple[Name, ...] | None
_OWNING = re.compile(r"of|for|in|between|(?:associated|linked|related) (?:with|to)|against|behind")
_BRINGING = re.compile(r"with|from|to|on|after")
_BRINGS = (Meaning.CAUSE, Meaning.SYMPTOM, Meaning.ASSOCIATION)
_BETWEEN, _WITH = re.compile("between"), re.compile("with")
_KNOWN = ("these", "this", "your", "her", "his", "my")
# More drugs than this after "interactions with" are a patient's list, to be looked through.
_MOST_PARTNERS = 4


def of_noun(ends: Ends, place: int) -> Statement:
    row, piece, host = ends.row, ends.row.pieces[place], ends.parse.verb_before(place)
    assert piece.found is not None
    cue, is_forward = piece.found.cue, piece.found.cue.direction == "forward"
    is_member, is_owner = _sorts(cue)
    verb, members = _said_of(ends, place, is_member)
    about, end = _owners(ends, place, cue, is_owner, takes_examples=verb is not None)
    about = _owners_elsewhere(ends, place, cue, is_owner) if about is None else about
    if verb is None and not members:
        verb, members = _listed_by_verb(ends, place, is_member)
    is_mention = verb is None and not members
    members = [*members, *piece.examples, *(_examples(ends, place, end, is_member) if is_mention else ())]
    if cue.means == Meaning.INTERACTION:
        about, members = _interacting(ends, place, about, members)
    acting = row.means(host.place) if host and place in ends.places(host.objects, is_member) else None
    if (
        is_mention
        and cue.means in REMEDIES
        and (acting in (*AGAINST, Meaning.OTHER) or _is_narrowed(row, place, about) or _is_no_offer(ends, place))
    ):
        is_last = Tag.VERB not in map(row.tag, range(place, len(row)))
        return Statement(place, NOTHING, is_open=is_last and not sure(members))
    clause = ends.parse.clause_at(place)
    is_aside = row.tag(place - 1) == Tag.PREPOSITION and row.word(place - 1) != "of" and clause.main is not None
    is_old = verb is None and about is None and (piece.determiner in _KNOWN or is_aside)
    is_open = not (sure(members) or is_old or clause.is_supposed or acting in (Meaning.TREATMENT, Meaning.PREVENTION))
    return Statement(place, Frame(cue.means, is_forward, about), members, verb, is_open)


def _sorts(cue: Cue) -> tuple[Fits, Fits]:
    """Of the names that it lists, and of those that it belongs to."""
    if cue.means == Meaning.INTERACTION:
        return is_taken, is_taken
    if cue.means == Meaning.SYMPTOM:
        return is_ailment, lambda name: is_ailment(name) and not name.is_mere_symptom
    return (agent_of(cue.means), is_ailment) if cue.direction == "forward" else (is_ailment, agent_of(cue.means))


def _is_narrowed(row: Row, place: int, about: Owners) -> bool:
    """ "Drugs that ..." and "drugs such as ..." are whatever the rest says, and no treatments otherwise."""
    following = row.tag(row.past(place + 1, Tag.COMMA))
    is_described = following in (Tag.RELATIVE, Tag.VERB, Tag.ACT, Tag.EXAMPLE, Tag.MODAL)
    return row.means(place) == Meaning.DRUG and not about and (is_described or bool(row.pieces[place].examples))


def _is_no_offer(ends: Ends, place: int) -> bool:
    """ "A list of drugs to avoid", and the drugs that "she took"."""
    row, clause = ends.row, ends.parse.clause_at(place)
    is_warned = any(row.means(each) in AGAINST for each in range(place, clause.end))
    return row.means(place) == Meaning.DRUG and (is_warned or row.word(clause.subject.start) in ("he", "she"))


def _said_of(ends: Ends, place: int, fits: Fits) -> tuple[Verb | None, Names]:
    """The names in "fever is a symptom", "is used as a treatment" and "fever, a symptom of flu"."""
    row, host = ends.row, ends.parse.verb_before(place)
    if row.restates(place):
        return None, ends.before(place, fits)
    start = row.back(place, Tag.QUALIFIER)
    # "Is a safe and cheap drug", "is part of the treatment".
    while row.tag(start - 1) in (*JOINTS, Tag.NOUN, Tag.TURN) or _is_filler(row, start - 1):
        start -= 1
    host = host or next((each for each in ends.parse.verbs if each.place == start - 1), None)
    is_as = row.word(start - 1) == "as"
    is_predicate = row.tag(start - 1) == Tag.BE or row.word(start - 1) == "considered"
    if host and (is_as or is_predicate) and _has_subject(ends, host, fits):
        given = ends.listed(range(host.place + 1, start), fits) if row.tag(host.place) != Tag.BE else ()
        return host, fitting(given, fits) or ends.doer(host, fits)
    # "Gout: a common cause of joint pain"
    is_description = start == 0 and not ends.parse.clause_at(place).main and not row.word(place).endswith("s")
    has_examples = row.tag(row.past(place + 1, Tag.COMMA)) == Tag.EXAMPLE
    return None, fitting(ends.context.label, fits) if is_description and not has_examples else ()


def _is_filler(row: Row, place: int) -> bool:
    name = row.name(place)
    return row.word(place) in ("of", "among") or (name is not None and not name.is_sure)


def _has_subject(ends: Ends, verb: Verb, fits: Fits) -> bool:
    """ "There are" and "the options are" only announce what follows."""
    row, subject = ends.row, verb.clause.subject
    is_heading = row.tag(subject.start) == Tag.NOUN and not ends.listed(subject, fits)
    return not is_heading and row.word(subject.start) not in ("there", "here")


def _owners(ends: Ends, place: int, cue: Cue, fits: Fits, *, takes_examples: bool) -> tuple[Owners, int]:
    """Whose it is by "gout symptoms" or "symptoms of gout", and the place after that."""
    row = ends.row
    if (name := row.pieces[place].name) and fits(name):
        return (name,), place + 1
    word = row.past(place + 1, Tag.AND, Tag.NOUN)
    is_brought = cue.means in (Meaning.SIDE_EFFECT, Meaning.COMPLICATION) and _BRINGING.fullmatch(row.word(word))
    if not (is_brought or _OWNING.fullmatch(row.word(word))) or cue.means == Meaning.OTHER:
        return None, place + 1
    places = [each for each in row.following(word + 1, fits) if each < ends.parse.clause_at(place).end]
    first = row.name(places[0] if places else word + 1)
    is_group = first is not None and first.standing == "generic"
    if not (takes_examples or is_group) and cue.means in (*EFFECTS, Meaning.CAUSE):
        # In "symptoms of gout such as pain" the examples are symptoms.
        places = [each for each in places if Tag.EXAMPLE not in map(row.tag, range(word, each))]
    is_other = first is not None and not is_group and not is_remedy(first) and row.word(word) in ("of", "for")
    named = fitting(ends.at(places, fits, owners=True), fits)
    return named or (() if is_other else None), max(places, default=place) + 1


def _owners_elsewhere(ends: Ends, place: int, cue: Cue, fits: Fits) -> Owners:
    row, clause = ends.row, ends.parse.clause_at(place)
    if named := _bringers(ends, place, cue, fits):
        return named
    if row.pieces[place].determiner in ("its", "their"):
        return ends.unsaid(fits) or None
    if cue.means in REMEDIES and cue.direction == "forward":
        return treated_beside(ends, place)
    is_opened = any(each < clause.subject.start for each in settings(ends, place, WHERE))
    if cue.means == Meaning.DIFFERENTIAL or (is_opened and cue.means in (Meaning.CAUSE, Meaning.SYMPTOM)):
        return condition_beside(ends, place) or None
    return None


def _bringers(ends: Ends, place: int, cue: Cue, fits: Fits) -> tuple[Name, ...]:
    """In "gout causes symptoms such as pain" and "pain has many causes", they are the subject's."""
    row, host = ends.row, ends.parse.verb_before(place)
    if host is None or place not in host.objects:
        return ()
    is_had = row.tag(host.place) == Tag.HAVE
    if cue.means == Meaning.CAUSE:
        return fitting(ends.doer(host, fits), fits) if is_had and "factor" not in row.word(place) else ()
    if cue.means not in EFFECTS or not (is_had or row.means(host.place) in _BRINGS):
        return ()
    lead = host.clause.main if row.word(host.place).startswith("due") and host.clause.main else host
    if cue.means == Meaning.SIDE_EFFECT:
        return fitting(ends.doer(lead, fits), fits)
    named = fitting(ends.doer(lead, is_cause), is_cause)
    is_of_disease = cue.means == Meaning.SYMPTOM and not any(name.is_drug for name in named)
    return fitting(ends.doer(lead, is_ailment), is_ailment) if is_of_disease else named


def _listed_by_verb(ends: Ends, place: int, fits: Fits) -> tuple[Verb | None, Names]:
    """ "Symptoms vary, but they include fever", or "a regimen, which includes aspirin"."""
    row = ends.row
    for verb in (each for each in ends.parse.verbs if each.place > place and row.tag(each.place) in LISTING):
        subject, role, includes = verb.clause.subject, verb.role, row.tag(verb.place) == Tag.INCLUDE
        if includes and (not subject or row.word(subject.start) in ("they", "it", "these")):
            earlier = [each.subject for each in ends.parse.clauses if each.end <= verb.clause.start and each.subject]
            subject = earlier[-1] if earlier else subject
        is_nearest = Tag.NOUN not in map(row.tag, range(place + 1, verb.start))
        if (role == Role.MAIN and _heads(row, place, subject)) or (role == Role.RELATIVE and includes and is_nearest):
            members = ends.listed(verb.objects, fits, WITH if row.means(place) == Meaning.SYMPTOM else None)
            if any(map(fits, members)) or row.tag(verb.place) != Tag.BE or len(verb.objects) < 2:
                return verb, members
    return None, ()


def _heads(row: Row, place: int, subject: range) -> bool:
    """Whether the subject is this noun, perhaps after "examples of" or "first steps in"."""

    def comes_first(at: int) -> bool:
        is_noun = row.tag(at) == Tag.NOUN and row.tag(at + 1) != Tag.AND and row.means(at) not in OFFERING
        return is_noun or row.tag(at) in (Tag.VERB, Tag.RELATIVE) or bool(sure(row.pieces[at].names))

    return place in subject and not any(map(comes_first, range(subject.start, place)))


def _examples(ends: Ends, place: int, end: int, fits: Fits) -> Names:
    """ "Signs in early life, such as falls", "signs of gout (pain, redness)" and "treatment with aspirin"."""
    row, clause = ends.row, ends.parse.clause_at(place)
    later = (each.start for each in clause.verbs if each.role == Role.MAIN and each.start > place)
    stop = next(later, clause.end)
    if row.word(place - 1) in ("depending on", "based on"):
        return ()
    if row.means(place) in REMEDIES and row.word(end) == "with":
        return ends.listed(range(end + 1, stop), fits)
    for each in range(end, stop):
        if row.tag(each) in (Tag.EXAMPLE, Tag.COLON):
            return ends.listed(range(each + 1, stop), fits, WITH if row.means(place) == Meaning.SYMPTOM else None)
        if row.tag(each) == Tag.NOUN or any(map(fits, row.pieces[each].names)):
            break
    return fitting((name for piece in row.pieces[place + 1 : end] for name in piece.bracketed), fits)


def _interacting(ends: Ends, place: int, about: Owners, members: Names) -> tuple[Owners, Names]:
    """Without partners, the drugs "between" which it is interact with one another."""
    between, partners = (named_beside(ends, place, word, is_taken) for word in (_BETWEEN, _WITH))
    subject = fitting(ends.listed(ends.parse.clause_at(place).subject, is_taken), is_taken)
    own = about or between or subject or fitting(ends.context.label, is_taken)
    if len(partners) > _MOST_PARTNERS or (partners and not own and not ends.context.is_on_drugs):
        return (), ()
    is_pair = len(subject) == 2 and ends.row.word(place) == "interaction" and not settings(ends, place, _WITH)
    return own or None, [*members, *partners] or (own if ends.is_mutual or is_pair else ())
