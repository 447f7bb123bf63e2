"""A parsed sentence in its context: the names that stand at the ends of each cue, with pronouns worked out."""

import re
from collections.abc import Iterable, Sequence

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar import words
from medprobe.extraction.answers.grammar.clauses import Clause, Parse, Role, Verb
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.rows import IN_LIST, JOINTS, THINGS, Fits
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import (
    EFFECTS,
    OFFERING,
    REMEDIES,
    Names,
    is_ailment,
    is_cause,
    is_remedy,
    is_taken,
    sure,
)
from medprobe.parsing.cues import Meaning

WITH = re.compile(r"(?:.* )?with|alongside|in addition to")
# The words that lead from one remedy to another: "rest, with ice", or "by applying ice".
_WITH_REMEDIES = re.compile(rf"{WITH.pattern}|by|through|via|as|\w+ing|uses?")
_NEAR = ("this", "these", "the", "both")
_POINTING = (*_NEAR, "such", "your", "her", "his", "their", "its")
_ITS_USE = re.compile(r"(?i)(?:[\w, -]+ )?(?:(?:mis|over)?use|role|exposure|doses?|combination|co-?administration)")
_MUTUAL = re.compile(
    r"(?i)interactions? (?:\w+ ){0,2}between|each other|one another|together|same time|^there is [\w ]*interaction$"
    r"|\bcombin(?:ing|ed use|ation of|ation (?:can|could|may))|co-?administ|concomitant|concurrent|simultaneous"
)
# How many prepositions "which" may reach back over.
_HOPS = 3


def fitting(names: Iterable[Name], fits: Fits) -> tuple[Name, ...]:
    return tuple(filter(fits, names))


class Ends:
    """Each method takes the sort of name that its cue needs, and may also return others from the same list."""

    def __init__(self, pieces: Sequence[Piece], context: Context) -> None:
        self.parse, self.context = Parse(pieces), context
        self.row = self.parse.row
        # Whether its drugs are spoken of as taken with one another.
        self.is_mutual = bool(_MUTUAL.search(" ".join(piece.text for piece in pieces)))

    def places(self, stretch: range, fits: Fits, through: re.Pattern[str] | None = None) -> list[int]:
        through = through or (_WITH_REMEDIES if fits in (is_remedy, is_taken) else None)
        return self.row.listed(stretch.start, stretch.stop, fits, through)

    def listed(self, stretch: range, fits: Fits, through: re.Pattern[str] | None = None) -> Names:
        return self.at(self.places(stretch, fits, through), fits)

    def following(self, place: int, fits: Fits) -> tuple[Name, ...]:
        end = self.parse.clause_at(place).end
        places = [each for each in self.row.following(place, fits) if each < end]
        return fitting(self.at(places, fits, owners=True), fits)

    def at(self, places: Sequence[int], fits: Fits, *, owners: bool = False) -> Names:
        """What stands at these places, up to any "without" or "stopping" among them."""
        row, names = self.row, list[Name]()
        # The cue answers for what qualifies the whole list, but not for a word on its first item.
        first = places[0] if places else 0
        is_own = row.tag(first - 1) == Tag.QUALIFIER and row.tag(first - 2) != Tag.BE
        shared = [each for each in self.parse.qualifiers(first) if not (is_own and each is row.pieces[first - 1])]
        for place in places:
            if all(each in shared for each in self.parse.qualifiers(place)):
                names += self._meant(place, fits, owners=owners)
        return list(dict.fromkeys(names))

    def _meant(self, place: int, fits: Fits, *, owners: bool) -> Names:
        row, piece = self.row, self.row.pieces[place]
        if piece.tag == Tag.PRONOUN:
            return self._meant_by_pronoun(place, fits)
        stands_alone = not piece.examples and row.tag(row.past(place + 1, Tag.COMMA)) != Tag.EXAMPLE
        stands_alone &= row.word(place + 1) != "of"
        if piece.tag == Tag.NOUN:
            is_the_drug = piece.determiner in _NEAR and (piece.means == Meaning.DRUG or piece.determiner != "the")
            if stands_alone and piece.means in OFFERING and is_the_drug and not piece.name:
                return self._nearest(place, is_remedy, self.context.drugs)
            if stands_alone and piece.means == Meaning.DRUG and piece.name and fits is is_taken:
                return [Name(piece.text, frozenset(("drug",)), "coined", span=piece.name.span)]
            return piece.names if owners or piece.means == Meaning.SYMPTOM else piece.examples
        if piece.name and stands_alone:
            if not piece.name.is_sure and _ITS_USE.fullmatch(piece.text) and not piece.is_indefinite:
                return self._nearest(place, is_remedy, self.context.drugs)
            if piece.determiner in _POINTING and (same := self._named_before(piece.name, piece.determiner)):
                return same
        is_glossed = piece.bracketed and all(map(fits, piece.bracketed)) and not any(map(fits, piece.names))
        return piece.bracketed if is_glossed else piece.names

    def _named_before(self, name: Name, determiner: str) -> Names:
        """ "The pain" after "hip pain", or "this injury" after "corneal abrasion"."""
        context, head = self.context, name.text.lower().removesuffix("s")
        earlier = (*context.subject, *context.label, *context.conditions, *context.complaints, *context.drugs)
        same = [each for each in earlier if each.text.lower().removesuffix("s").endswith(f" {head}")]
        if same or determiner not in ("this", "these") or " " in head:
            return same[:1]
        is_alike = is_ailment if name.is_condition or words.CONDITION_HEAD.fullmatch(name.text) else is_remedy
        return fitting(context.subject, is_alike) if is_alike(name) or not name.is_sure else ()

    def _meant_by_pronoun(self, place: int, fits: Fits) -> Names:
        word, context = self.row.word(place), self.context
        if words.THE_CONDITION.fullmatch(word):
            return self._nearest(place, lambda name: name.is_disease, context.conditions)
        if word not in ("it", "they", "them", "both", "these", "all", "this", "each"):
            return ()
        # "This" is mostly the event just told, which a label stands for.
        topic = () if word == "this" and not context.label else context.topic(fits)
        named = [name for name in self._nearest(place, fits, topic) if word != "this" or "gene" not in name.kinds]
        return topic if word == "it" and len(named) > 2 and not context.label else named

    def _nearest(self, place: int, fits: Fits, topic: Names) -> Names:
        """The last subject of the right sort: in this sentence, in the one before, or of the section."""
        row = self.row
        for clause in sorted((each for each in self.parse.clauses if each.end <= place), key=lambda each: -each.start):
            is_told = not clause.subject or (len(clause.subject) == 1 and row.tag(clause.subject.start) == Tag.PERSON)
            stretch = clause.main.objects if is_told and clause.main else clause.subject
            if found := fitting(self.listed(stretch, fits), fits):
                return found
        start = self.parse.clause_at(place).start
        opened = fitting((name for piece in row.pieces[start:place] for name in piece.names), fits)
        if len(opened) == 1 and row.word(start) in ("regarding", "for", "with"):
            return opened
        return self.unsaid(fits) or fitting(topic, fits)

    def unsaid(self, fits: Fits) -> tuple[Name, ...]:
        return fitting(self.context.subject, fits) or fitting(self.context.label, fits)

    def subject_of(self, clause: Clause, fits: Fits) -> Names:
        """A clause with no subject has that of the clause before it, or of its label."""
        if clause.subject:
            through = WITH if fits is is_ailment and self.row.tag(clause.subject.start) == Tag.NAME else None
            return self.listed(clause.subject, fits, through)
        if clause.main and self._is_told(clause.main):
            return fitting(self.context.label, fits)
        earlier = [each for each in self.parse.clauses if each.end <= clause.start and each.subject]
        if earlier and any(map(fits, named := self.subject_of(earlier[-1], fits))):
            return named
        may_be_drug = fits is not is_cause or self.context.is_on_drugs
        return self.unsaid(fits) or (fitting(self.context.drugs, fits) if may_be_drug else ())

    def _is_told(self, verb: Verb) -> bool:
        """ "Manage the pain" is said to the reader. "Avoid in pregnancy" is said of a drug."""
        word = self.row.word(verb.place).partition(" ")[0]
        is_bare = verb.start == verb.place and not word.endswith(("s", "ed", "risk"))
        return is_bare and (self.row.means(verb.place) in REMEDIES or self.row.tag(verb.place) == Tag.ACT)

    def doer(self, verb: Verb, fits: Fits) -> Names:
        """The names that a verb is said of."""
        verb = verb.leader or verb
        if verb.role == Role.MAIN:
            return self.subject_of(verb.clause, fits)
        named = self._means_of(verb, fits) if verb.role == Role.PURPOSE else self.before(verb.start, fits)
        if verb.role != Role.PURPOSE and not sure(named) and self._tells_of_label(verb):
            named = fitting(self.context.label, fits)
        return [*named, *self.named_later(verb.start, fits, is_vague=not any(map(fits, named)))]

    def _tells_of_label(self, verb: Verb) -> bool:
        """ "Gastroparesis: the stomach empties slowly, causing nausea", or "Hemorrhoids: often due to straining"."""
        row = self.row
        is_result = row.tag(row.back(verb.start, Tag.RELATIVE) - 1) == Tag.COMMA
        is_whole = (is_result and row.means(verb.place) == Meaning.CAUSE) or not verb.clause.main
        return is_whole and not any(sure(piece.names) for piece in row.pieces[: verb.start])

    def _means_of(self, verb: Verb, fits: Fits) -> Names:
        """ "Give steroids to treat it", but "steroids are used to treat it"."""
        row, clause = self.row, verb.clause
        if row.word(verb.start - 3) == "for" and row.tag(verb.start) == Tag.BE:
            return self.at([verb.start - 2], fits)  # "It is possible for gout to be caused by"
        host = self.parse.verb_before(verb.start)
        if host is None and clause.main and verb.start < clause.subject.start + (not clause.subject):
            return [*self.listed(clause.main.objects, fits), *self.listed(clause.subject, fits)]
        if host is None:
            named = self.listed(range(clause.subject.start, verb.start), fits)
            return named if any(map(fits, named)) or clause.main else self.unsaid(fits)
        given, piece = fitting(self.listed(range(host.place + 1, verb.start), fits), fits), row.pieces[host.place]
        if (
            piece.tag == Tag.BE
            and row.word(clause.subject.start) == "it"
            and not given
            and row.word(verb.start - 1) == "to"
        ):
            return ()  # "It is important to treat"
        is_by_person = not clause.subject or row.tag(clause.subject.start) == Tag.PERSON
        is_given = is_by_person or piece.tag in (Tag.INCLUDE, Tag.COLON) or piece.means in OFFERING
        if given and (host.role == Role.PURPOSE or (is_given and not piece.is_passive)):
            return given
        return self.doer(host, fits)

    def before(self, place: int, fits: Fits) -> Names:
        """What "which", "causing" or "for" speaks of: the last name, or what that name only describes."""
        row, clause = self.row, self.parse.clause_at(place)
        end = max(row.back(place, Tag.RELATIVE, Tag.COMMA, Tag.QUALIFIER), clause.start)
        for _ in range(_HOPS if row.tag(end - 1) != Tag.AND else 0):
            start = row.past(max(row.back(end, *IN_LIST, *THINGS), clause.start), *JOINTS)
            host = self.parse.verb_before(start)
            is_object = host is not None and row.past(host.place + 1, Tag.QUALIFIER) == start
            if defined := self._defined(host if is_object else None, start, fits):
                return defined
            named = self.at(self._last_item(start, end, fits), fits)
            is_place = row.word(start - 1) in ("in", "into", "with", "on", "to") and not any(map(_may_act, named))
            is_first = start < end and row.tag(start - 1) != Tag.PREPOSITION and not is_object
            # "Other drugs that cause" and "problems that cause" say nothing of a name before them.
            is_group = row.tag(end) != Tag.COMMA and start < end and _is_group(row.pieces[end - 1])
            if (any(map(fits, named)) and not is_place) or is_first or is_group:
                return named
            if start <= clause.start:
                is_within = place in (clause.subject if clause.main else clause.subject[1:])
                return self.subject_of(clause, fits) if start == end and not is_within else ()
            if host and (is_object or start >= end):
                is_result = row.tag(row.back(place, Tag.RELATIVE) - 1) == Tag.COMMA
                return self.doer(host, fits) if is_result or start >= end or fits is is_remedy else named
            end = start - 1
        return ()

    def _defined(self, verb: Verb | None, place: int, fits: Fits) -> Names:
        """ "Gout is an arthritis that causes pain" says it of gout, and so does "Gout: an arthritis that ..."."""
        row, clause = self.row, self.parse.clause_at(place)
        if verb and row.tag(verb.place) == Tag.BE and row.means(place) not in EFFECTS:
            return fitting(self.doer(verb, fits), fits)
        is_description = place == clause.start < clause.end and not clause.main and row.pieces[place].is_indefinite
        return fitting(self.context.label, fits) if is_description else ()

    def _last_item(self, start: int, end: int, fits: Fits) -> list[int]:
        """The last item of a list with its examples. Drugs are spoken of all together, and so is a subject."""
        row = self.row
        places = [each for each in range(start, end) if row.tag(each) in THINGS]
        while len(places) > 1 and row.restates(places[-1]):
            places.pop()
        others = [each for each in places[:-1] if sure(names := row.pieces[each].names) and not any(map(fits, names))]
        places = [each for each in places if each > max(others, default=-1)]
        example = max((each for each in range(start, end) if row.tag(each) == Tag.EXAMPLE), default=None)
        if example is not None and (fits is is_remedy or sum(each > example for each in places) < 3):
            return places[max(sum(each < example for each in places) - 1, 0) :]
        if not places or fits is is_remedy or start == self.parse.clause_at(start).start:
            return places
        comma = max((each for each in range(start, places[-1]) if row.tag(each) == Tag.COMMA), default=-1)
        return [each for each in places if each > comma]

    def named_later(self, place: int, fits: Fits, *, is_vague: bool) -> Names:
        """The names in "drugs that treat gout include ..." and in "drugs to treat gout, such as ..."."""
        row, clause = self.row, self.parse.clause_at(place)
        main = clause.main
        listing = (Tag.INCLUDE, Tag.COLON, Tag.BE) if is_vague else (Tag.INCLUDE, Tag.COLON)
        if main and place in clause.subject and not main.negation and row.tag(main.place) in listing:
            return self.listed(main.objects, fits)
        end = main.start if main and place < main.start else clause.end
        start = next((each for each in range(place, end - 1) if row.tag(each) == Tag.EXAMPLE), None)
        if start is None or fits is not is_remedy or not any(map(fits, row.pieces[start + 1].names)):
            return ()
        is_of_another = not is_vague and any(map(fits, row.pieces[row.back(start, Tag.COMMA) - 1].names))
        return () if is_of_another else self.listed(range(start + 1, end), fits)


def _is_group(piece: Piece) -> bool:
    return piece.text.endswith("s") and (piece.tag == Tag.NOUN or any(n.standing == "generic" for n in piece.names))


def _may_act(name: Name) -> bool:
    """Whether "in" or "with" puts it beside the name before, as with gout, rather than says where that is."""
    return is_ailment(name) or (name.is_drug and not name.is_measured)
