"""Reads a sentence from left to right, and gives each cue the phrases that it joins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.phrases import JOINTS, OPENERS, Phrase, Row
from medprobe.extraction.answers.grammar.pieces import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.parsing.cues import Meaning

_LEADING = (Tag.MODAL, Tag.BE, Tag.QUALIFIER)
_HAPPENS = re.compile(r"occur|develop|aris|happen")


@dataclass(slots=True)
class Statement:
    """A cue with its ends. A verb's `owner` is its subject and its `members` are its object."""

    cue: Piece
    owner: Phrase | None
    members: Phrase | None
    negation: Piece | None = None
    # Whether it only stands in a condition, as in "if you have symptoms such as fever".
    is_supposed: bool = False
    # Of a noun: whether the sentence says "is" or "include" of it, rather than just mentions it.
    is_asserted: bool = False
    # Of a noun: whether it is the object of a verb, as in "here are some causes" or "consider other options".
    is_announced: bool = False


@dataclass(slots=True)
class Setting:
    """A phrase after a preposition, or in a condition."""

    word: str
    phrase: Phrase
    is_fronted: bool
    # The name directly before the preposition.
    host: Name | None = None

    @property
    def start(self) -> int:
        return self.phrase.head.start


@dataclass(slots=True)
class Parse:
    statements: list[Statement] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    subjects: list[Phrase] = field(default_factory=list)
    # Where each clause begins.
    breaks: list[int] = field(default_factory=list)
    # "These include A and B": the vague subject and the names.
    continuations: list[tuple[Phrase, Phrase | None]] = field(default_factory=list)
    has_verb: bool = False
    is_definition: bool = False


class _Parser:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._row, self.parse = Row(pieces), Parse()
        self._subject: Phrase | None = None
        # The subject of the last verb, the last phrase, the last verb's object, and what follows "is".
        self._doer: Phrase | None = None
        self._last: Phrase | None = None
        self._object: Phrase | None = None
        self._predicate: Phrase | None = None
        self._has_verb = self._is_supposed = False

    def read(self) -> Parse:
        place = 0
        while place < len(self._row):
            tag = self._row.tag(place)
            if tag in OPENERS:
                place = self._on_phrase(place)
            elif tag in (Tag.VERB, Tag.ACT, Tag.HAVE):
                place = self._on_verb(place)
            elif tag in (Tag.BE, Tag.INCLUDE, Tag.COLON):
                place = self._on_copula(place)
            elif tag in (Tag.PREPOSITION, Tag.EXAMPLE):
                place = self._on_preposition(place)
            else:
                self._on_joint(place)
                place += 1
        return self.parse

    def _phrase(self, place: int, *, is_subject: bool = False) -> tuple[Phrase | None, int]:
        phrase, end = self._row.phrase(place, is_subject=is_subject)
        if phrase:
            self._last = phrase
            self.parse.phrases.append(phrase)
            negation = self._negation(place)
            self.parse.statements += [
                Statement(noun, None, phrase, negation, self._is_supposed) for noun in phrase.nouns
            ]
        return phrase, end

    def _break(self, place: int) -> None:
        self.parse.breaks.append(self._row.pieces[place].start)

    def _on_joint(self, place: int) -> None:
        row, tag = self._row, self._row.tag(place)
        if tag in (Tag.TURN, Tag.IF):
            self._break(place)
            self._is_supposed = tag == Tag.IF
            self._has_verb = self._has_verb or self._subject is not None
        elif tag == Tag.RELATIVE and row.tag(place + 1) not in OPENERS:
            self._break(place)
        elif tag == Tag.COMMA and self._is_supposed and row.tag(place + 1) != Tag.AND:
            self._break(place)
            self._is_supposed, self._subject, self._doer, self._has_verb = False, None, None, False

    def _on_phrase(self, place: int) -> int:
        row, before = self._row, self._row.tag(place - 1)
        is_apposition = (
            before == Tag.COMMA
            and self._subject is self._last
            and not self._has_verb
            and row.pieces[place].determiner in ("a", "an", "the")
        )
        phrase, end = self._phrase(place, is_subject=True)
        assert phrase is not None
        if self._is_supposed:
            self.parse.settings.append(Setting("if", phrase, not self.parse.has_verb))
        verb = next(
            (at for at in range(end, len(row)) if row.tag(at) not in (Tag.PREPOSITION, Tag.COMMA, *OPENERS)), end
        )
        if self._subject and is_apposition:
            self._predicate = phrase
            self._equate(self._subject, phrase, None)
        elif (
            self._subject is None
            or (self._has_verb and row.tag(verb) not in (None, Tag.AND, Tag.TURN, Tag.COLON))
            or (before == Tag.COMMA and row.is_finite(end))
        ):
            if self._subject and before != Tag.RELATIVE and before != Tag.QUALIFIER:
                self._break(place)
            self._subject, self._doer, self._predicate, self._object, self._has_verb = phrase, None, None, None, False
            self.parse.subjects += [] if self._is_supposed else [phrase]
        return end

    def _on_preposition(self, place: int) -> int:
        row, last = self._row, self._last
        phrase, end = self._phrase(
            row.past(place + 1, Tag.COLON), is_subject=self._subject is not None and not self._has_verb
        )
        if phrase and self._has_verb and row.word(place) in ("as", "after", "before") and row.is_finite(end):
            self._break(place)
            self._subject, self._doer, self._predicate, self._object, self._has_verb = phrase, None, None, None, False
        elif phrase and row.tag(place) == Tag.EXAMPLE:
            self._add_examples(phrase, last)
        elif phrase and row.word(place) == "as" and self._doer and phrase.nouns:
            self._equate(self._doer, phrase, None)
        elif phrase:
            self.parse.settings.append(
                Setting(row.word(place), phrase, self._subject is None and not self._has_verb, row.name(place - 1))
            )
        return end

    def _add_examples(self, examples: Phrase, last: Phrase | None) -> None:
        """After some words between, as in "drugs that lower urate, such as allopurinol"."""
        if last is None and not self.parse.has_verb:
            self._subject = examples
            self.parse.subjects.append(examples)
        of_drugs = any(name.is_treatment for name in examples.names)
        for phrase in reversed(self.parse.phrases[-4:-1]):
            is_drugs = any(noun.means in (Meaning.DRUG, Meaning.TREATMENT) for noun in phrase.nouns) or any(
                name.is_treatment for name in phrase.names
            )
            if (phrase.nouns or phrase.is_vague or of_drugs) and is_drugs == of_drugs and not phrase.is_person:
                phrase.names += examples.names
                return

    def _negation(self, place: int) -> Piece | None:
        """The negation among the auxiliaries before a verb."""
        # "is not effective in treating"
        if (
            self._row.word(place - 1) in ("to", "in", "for", "at")
            and self._row.tag(place - 2) == Tag.VERB
            and self._row.pieces[place - 2].means == Meaning.OFFER
        ):
            place -= 2
        while self._row.tag(place - 1) in _LEADING or self._row.word(place - 1) in ("help", "helps"):
            place -= 1
            if self._row.pieces[place].means == Meaning.NEGATION:
                return self._row.pieces[place]
        return None

    def _doer_of(self, place: int) -> Phrase | None:
        row, start = self._row, place
        while row.tag(start - 1) in _LEADING or row.word(start - 1) in ("help", "helps"):
            start -= 1
        before, word = row.tag(start - 1), row.word(place)
        is_participle = start == place and not row.is_finite(place)
        # "is preferred due to its safety" gives a reason, not a cause.
        is_reason = before in (Tag.VERB, Tag.ACT) or (not place and Tag.COMMA in map(row.tag, range(len(row))))
        if word.startswith(("due", "secondary")) and is_reason and not _HAPPENS.match(row.word(start - 1)):
            return Phrase(row.pieces[place])
        is_own = not word.endswith("ing") or (word == "causing" and self._has_verb)
        if before == Tag.RELATIVE or (
            is_participle and before in OPENERS and is_own and row.pieces[place].means != Meaning.SIDE_EFFECT
        ):
            return self._antecedent()
        if (
            before == Tag.PREPOSITION
            or (is_participle and before in OPENERS)
            or (row.pieces[place].means == Meaning.SIDE_EFFECT and self._object)
        ):
            # "Doctors give steroids to treat it", but "steroids are used to treat it".
            is_given = self._object and (
                any(name.is_treatment for name in self._object.names)
                or (self._object.nouns and self._doer and self._doer.is_person)
            )
            return self._object if is_given else self._doer or self._subject
        if before in (*JOINTS, Tag.TURN) and self._doer and (self._has_verb or is_participle or before != Tag.COMMA):
            return self._doer
        if (
            self._has_verb
            and before in OPENERS
            and self._last is not self._subject
            and self._last
            and self._last.head.tag in (Tag.PERSON, Tag.PRONOUN)
        ):
            return self._last
        self._has_verb = self._has_verb or not is_participle
        self.parse.has_verb |= not self._is_supposed and (not is_participle or self._subject is None)
        return self._subject

    def _antecedent(self) -> Phrase | None:
        """ "Gout is an arthritis that causes pain" says it of gout."""
        last = self._last
        if (
            last
            and last is self._predicate
            and last.owners
            and not last.names
            and last.nouns[0].means in (Meaning.SYMPTOM, Meaning.CAUSE)
        ):
            return Phrase(last.head, last.owners)
        if (
            last is None
            or last is self._predicate
            or (self._predicate and not any(name.is_sure for name in last.names))
        ):
            return self._subject
        if last.owners and not last.names:
            return Phrase(last.head, last.owners) if last.nouns[0].means != Meaning.DRUG else last
        return (
            Phrase(last.head, last.names[last.last :])
            if last.last and (last is not self._subject or not self._has_verb)
            else last
        )

    def _on_verb(self, place: int) -> int:
        row, piece = self._row, self._row.pieces[place]
        doer = self._doer = self._doer_of(place)
        if doer is None and piece.tag == Tag.ACT and piece.text.endswith("ing"):
            self._subject = Phrase(piece)
        is_helping = piece.text.lower().startswith("help") and row.tag(
            place + 1 + (row.word(place + 1) in ("to", "in"))
        ) in (Tag.VERB, Tag.ACT)
        if is_helping:
            return place + 1
        negation, start = self._negation(place), row.past(place + 1, Tag.COLON)
        is_passive = (
            piece.found is not None
            and piece.found.cue.scope == "clause"
            and piece.found.cue.direction == "backward"
            and piece.means != Meaning.SAFETY
        )
        members, end = (
            (None, start)
            if is_passive and piece.text.lower()[:4] not in ("help", "must", "do n", "shou")
            else self._phrase(start)
        )
        self._object = members
        if members and self._is_supposed:
            self.parse.settings.append(Setting("if", members, not self.parse.has_verb))
        if piece.tag != Tag.ACT:
            self.parse.statements.append(Statement(piece, doer, members, negation, self._is_supposed))
        for statement in self._nouns_of(members):
            statement.is_announced = True
        if (
            members
            and doer
            and (piece.tag == Tag.HAVE or piece.means in (Meaning.CAUSE, Meaning.SYMPTOM, Meaning.ASSOCIATION))
        ):
            for statement in self._nouns_of(members):
                statement.owner = doer if statement.cue.means not in (Meaning.DRUG, Meaning.TREATMENT) else None
        return end

    def _on_copula(self, place: int) -> int:
        row = self._row
        start = row.past(place + 1, Tag.BE, Tag.QUALIFIER, Tag.COLON)
        if row.tag(start) in (Tag.VERB, Tag.ACT, Tag.INCLUDE):
            return place + 1
        is_colon = row.tag(place) == Tag.COLON
        if is_colon and any(map(row.is_finite, range(start, len(row)))):
            self._break(place)
            self._subject, self._has_verb = None, False
            return place + 1
        is_headed = self._subject and self._subject.nouns and not any(name.is_sure for name in self._subject.names)
        doer = self._doer = self._doer_of(place) if not is_colon else self._subject if is_headed else self._last
        phrase, end = self._phrase(start)
        self._object = phrase if row.tag(place) != Tag.BE or (doer and doer.nouns and not doer.is_particular) else None
        if phrase and self._is_supposed:
            self.parse.settings.append(Setting("if", phrase, not self.parse.has_verb))
        for statement in self._nouns_of(phrase):
            statement.is_announced = True
        if phrase and doer and row.tag(place) == Tag.BE and not doer.nouns:
            # "Cetirizine is an antihistamine for hay fever" says it of cetirizine.
            phrase.purposes[:] = [(doer.names, purpose) for _, purpose in phrase.purposes]
        if (
            doer
            and doer.is_particular
            and (doer.head.tag == Tag.PRONOUN or (row.tag(place) == Tag.BE and doer is self._subject))
        ):
            self._predicate = phrase
            self.parse.is_definition |= (
                phrase is not None and phrase.head.determiner in ("a", "an") and not phrase.nouns
            )
        if doer is None:
            self.parse.continuations += [(phrase, phrase)] if phrase and row.tag(place) == Tag.INCLUDE else []
        elif phrase and phrase.nouns and row.tag(place) == Tag.BE and not doer.nouns:
            self._equate(doer, phrase, self._negation(start))
        elif (
            row.tag(place) != Tag.BE
            or (doer.nouns and not doer.is_particular)
            or (doer.is_vague and doer.head.tag == Tag.NAME)
            or doer.head.text.lower() == "these"
        ):
            self._list_under(doer, phrase, self._negation(start), is_last=start >= len(row))
        return end

    def _nouns_of(self, phrase: Phrase | None) -> list[Statement]:
        return [each for each in self.parse.statements if each.cue.tag == Tag.NOUN and each.members is phrase]

    def _equate(self, names: Phrase, noun: Phrase, negation: Piece | None) -> None:
        """ "Fever is a symptom of flu"."""
        for statement in self._nouns_of(noun):
            members = Phrase(names.head, names.names, names.nouns, noun.owners, purposes=names.purposes)
            self.parse.statements.append(
                Statement(statement.cue, None, members, negation, self._is_supposed, is_asserted=True)
            )

    def _list_under(self, heading: Phrase, phrase: Phrase | None, negation: Piece | None, *, is_last: bool) -> None:
        """ "Symptoms include fever": the names join the subject, and with it whatever was said of that."""
        if phrase or is_last:
            for statement in self._nouns_of(heading):
                statement.is_asserted, statement.negation = True, negation
            self.parse.continuations.append((heading, phrase))
        if phrase:
            heading.names += phrase.names
            heading.purposes += phrase.purposes


def parse(pieces: Sequence[Piece]) -> Parse:
    return _Parser(pieces).read()
