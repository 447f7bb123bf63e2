"""What a sentence speaks of, apart from its claims: for the list that it stands in, and for the sentence after it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from medprobe.extraction.answers.grammar.clauses import Clause, Role
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.rows import Fits, Row
from medprobe.extraction.answers.grammar.words import LISTING, Tag
from medprobe.extraction.answers.links import AGAINST, EFFECTS, OFFERING, is_ailment, is_cause, is_remedy
from medprobe.extraction.answers.sentences.ends import WITH, Ends
from medprobe.extraction.answers.sentences.settings import WHERE, is_topic, named_beside
from medprobe.parsing.cues import Meaning

_NO_OFFER = (*AGAINST, Meaning.CAUSE, Meaning.ASSOCIATION, Meaning.OTHER)


@dataclass(frozen=True, slots=True)
class Gist:
    # What "it" would now mean.
    subject: tuple[Name, ...] = ()
    # The names that it opens with, where nothing speaks against them.
    leading: tuple[Name, ...] = ()
    # The remedies or the conditions that it puts forward, whichever the list that it stands in needs.
    mentioned: tuple[Name, ...] = ()
    has_verb: bool = False
    # Whether it only announces what the sentence before spoke of, as "Here are some examples" does.
    points_back: bool = False
    # Whether it says what its subject is: "Gout is an arthritis".
    defines: bool = False
    # Whether it opens like a definition of its label: "a deep infection of the skin".
    restates: bool = False
    # Whether it warns of, denies or doubts whatever it is about.
    objects: bool = False


def gist_of(ends: Ends, apart: Collection[Name]) -> Gist:
    """The names in `apart` have a purpose of their own, or something was said against them."""
    row, context = ends.row, ends.context
    clauses = [each for each in ends.parse.clauses if not each.is_supposed and each.start < each.end]
    own = [each for each in clauses if row.word(each.start - 1) not in ("although", "while", "though")] or clauses
    if not own:
        return Gist()
    first = next((each for each in own if each.main and each.subject.start == own[0].subject.start), own[0])
    has_verb = any(_has_verb(row, each) for each in ([first] if row.word(first.end - 1) == ";" else clauses))
    start, main = first.subject.start, first.main
    through = None if has_verb or context.offers else WITH
    places = ends.places(first.subject, is_remedy if context.offers else is_cause, through)
    named = ends.at([each for each in places if row.means(each) != Meaning.SYMPTOM], is_cause)
    subject = tuple(name for name in named if name.standing != "generic" and row.tag(start) != Tag.PERSON)
    is_free = row.tag(start) != Tag.PRONOUN and not ends.parse.qualifiers(min(start, len(row) - 1))
    frame = context.frame or context.announced
    fits = is_remedy if frame and frame.offers else is_ailment
    mentioned = (name for each in clauses for name in _put_forward(ends, each, fits)) if frame else ()
    return Gist(
        subject=subject,
        leading=tuple(name for name in subject if is_free and name not in apart),
        mentioned=tuple(name for name in mentioned if name not in apart),
        has_verb=has_verb,
        points_back=all(name.standing == "generic" for piece in row.pieces for name in piece.names),
        defines=main is not None and _is_a(row, main.place) and row.tag(main.place + 1) == Tag.NAME,
        restates=row.pieces[0].is_indefinite and not has_verb and Tag.EXAMPLE not in map(row.tag, range(len(row))),
        objects=row.word(start) != "there" and _speaks_against(ends, first),
    )


def _has_verb(row: Row, clause: Clause) -> bool:
    return clause.main is not None and row.tag(clause.main.place) != Tag.COLON


def _is_a(row: Row, place: int) -> bool:
    return row.tag(place) == Tag.BE and place + 1 < len(row) and row.pieces[place + 1].is_indefinite


def _speaks_against(ends: Ends, clause: Clause) -> bool:
    """ "Avoid it" does, and neither "avoid it in pregnancy" nor "it does not cause weight gain"."""
    row, parse = ends.row, ends.parse
    verb = clause.main or next(iter(clause.verbs), None)
    place = verb.place if verb else clause.start
    beside = named_beside(ends, verb or place, WHERE, is_ailment)
    later = (each for each in parse.verbs if each.place >= clause.end and row.word(each.clause.start - 1) == "but")
    is_redeemed = any(row.means(each.place) in OFFERING and not parse.qualifiers(each.place) for each in later)
    if is_redeemed or (beside and not is_topic(ends, beside)):
        return False
    means = row.means(place)
    if means in AGAINST and means != Meaning.INTERACTION:
        return True
    is_beside_the_point = row.tag(place) in (Tag.ACT, Tag.HAVE) or means in (Meaning.CAUSE, Meaning.INTERACTION)
    qualifiers = (each.means for each in parse.qualifiers(place) if each.means != Meaning.ADVICE)
    return any(each == Meaning.WARNING or not is_beside_the_point for each in qualifiers)


def _put_forward(ends: Ends, clause: Clause, fits: Fits) -> Iterator[Name]:
    row = ends.row
    for stretch in _stretches(ends, clause, fits):
        for place in ends.places(stretch, fits, WITH if fits is is_ailment else None):
            # "Mirtazapine: an antidepressant" only says what its label is.
            is_class = row.pieces[place].is_indefinite and any(map(fits, ends.context.label))
            if not ends.parse.qualifiers(place) and not (is_class and (place == 0 or row.tag(place - 1) == Tag.BE)):
                yield from row.pieces[place].names if row.tag(place) == Tag.NAME else row.pieces[place].examples


def _stretches(ends: Ends, clause: Clause, fits: Fits) -> Iterator[range]:
    """The subject, and what comes after "is", "include", "consider" or "such as"."""
    row, main = ends.row, clause.main
    if fits is is_remedy and main and row.means(main.place) in _NO_OFFER:
        return
    if fits is is_remedy and row.means(clause.subject.start) in (
        *EFFECTS,
        Meaning.CAUSE,
        Meaning.OTHER,
        Meaning.INTERACTION,
    ):
        return
    yield clause.subject
    is_named = any(map(fits, ends.listed(clause.subject, fits)))
    for verb in clause.verbs:
        # "Atenolol is a beta blocker" offers only atenolol.
        is_class = row.tag(verb.place) == Tag.BE and (is_named or (ends.context.label and _is_a(row, verb.place)))
        is_offer = row.means(verb.place) == Meaning.OFFER and not row.pieces[verb.place].is_passive
        if is_offer or (verb.role == Role.MAIN and row.tag(verb.place) in LISTING and not is_class):
            yield verb.objects
    if fits is is_remedy and main and all(row.means(each.place) in (None, *OFFERING) for each in clause.verbs):
        marks = [each for each in main.objects if row.word(each) in ("such as", "including", "like")]
        yield from (range(each + 1, clause.end) for each in marks[:1])
