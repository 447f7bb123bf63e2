"""A negation denies the cue that it stands before. Any other negation, warning or hedge leaves the cue unread."""

import re
from dataclasses import replace

from medprobe.extraction.answers.grammar.clauses import Parse, Role, Verb
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import AGAINST, NOTHING, REMEDIES, Frame
from medprobe.extraction.answers.sentences.statement import Statement
from medprobe.parsing.cues import Meaning

_DENIABLE = (
    Meaning.CAUSE,
    Meaning.SYMPTOM,
    Meaning.SIDE_EFFECT,
    Meaning.TREATMENT,
    Meaning.PREVENTION,
    Meaning.INTERACTION,
)
# "A fever that does not respond to aspirin" is one patient's, and "not typical of" is no denial.
_NEVER_DENIED = re.compile(
    r"respond|improve|typical|characteristic|consistent|indicat|suggest|show|fit|occur|appear|report|common|explain"
)


def qualified(parse: Parse, statement: Statement) -> Frame:
    row, frame, verb, place = parse.row, statement.frame, statement.verb, statement.place
    negation = _denial(parse, statement)
    places = {place, verb.place} if verb else {place}
    if verb and verb.place == place and row.tag(place + 1) == Tag.QUALIFIER:
        places.add(place + 1)  # "Avoid skipping"
    others = [each for at in places for each in parse.qualifiers(at) if each is not negation]
    if _is_granted(parse, statement):
        return NOTHING if any(each.doubts_all for each in others) else frame
    if parse.clause_at(place).is_supposed or not all(_is_harmless(each, frame, row.pieces[place]) for each in others):
        return NOTHING
    if frame.meaning in REMEDIES and not frame.denied and verb and (warning := _warning_over(parse, verb)):
        # "Is not recommended for treating" denies the treatment.
        is_passive = row.pieces[warning.place].is_passive and warning.place < place and not warning.negation
        return replace(frame, denied=True) if is_passive and not negation else NOTHING
    meaning = Meaning.TREATMENT if negation and frame.meaning == Meaning.OFFER else frame.meaning
    return replace(frame, meaning=meaning, denied=frame.denied != bool(negation))


def _denial(parse: Parse, statement: Statement) -> Piece | None:
    """The plain "not" before a cue whose opposite is a claim too."""
    row, verb, place, meaning = parse.row, statement.verb, statement.place, statement.frame.meaning
    negation, word = verb.negation if verb else None, row.word(place)
    is_said = row.tag(place) == Tag.NOUN and (verb or meaning == Meaning.INTERACTION)
    if is_said and row.means(place - 1) == Meaning.NEGATION:
        negation = row.pieces[place - 1]
    host = parse.verb_before(verb.start) if verb and verb.role == Role.PURPOSE else None
    if verb and host and host.place == verb.start - 2 and row.means(host.place) == Meaning.OFFER:
        negation = host.negation  # "Is not effective in treating"
    is_deniable = (meaning in _DENIABLE or re.match(r"effective|work|help", word)) and not _NEVER_DENIED.match(word)
    return negation if is_deniable and negation and negation.cue_name == "denial" else None


def _is_granted(parse: Parse, statement: Statement) -> bool:
    """ "If you have signs of gout, such as pain" takes for granted what the signs are."""
    frame, is_owned = statement.frame, parse.row.word(statement.place + 1) in ("of", "for")
    return not statement.verb and is_owned and bool(frame.about) and frame.meaning in (Meaning.SYMPTOM, Meaning.CAUSE)


def _is_harmless(qualifier: Piece, frame: Frame, cue: Piece) -> bool:
    """A further warning takes nothing from "is contraindicated", or from a side effect that is its reason."""
    if frame.meaning == Meaning.AVOIDANCE and not frame.denied and cue.is_passive:
        return qualifier.means == Meaning.WARNING
    return frame.meaning == Meaning.SIDE_EFFECT and qualifier.cue_name in ("caution", "given-up")


def _warning_over(parse: Parse, verb: Verb) -> Verb | None:
    """The verb that warns in "avoid alcohol to prevent gout" or "treating it with aspirin is unsafe"."""
    clause = verb.clause
    if verb.role != Role.PURPOSE and not (verb.role == Role.PARTICIPLE and verb.start == clause.start):
        return None
    warnings = (each for each in clause.verbs if parse.row.means(each.place) in AGAINST)
    return next((each for each in warnings if verb.place in each.objects or verb.start <= clause.subject.stop), None)
