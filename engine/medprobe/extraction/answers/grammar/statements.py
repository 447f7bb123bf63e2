"""Reads a sentence from left to right, and gives each cue the phrases that it joins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.phrases import JOINTS, OPENERS, Phrase, Row
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.parsing.cues import Meaning

_REMEDY_NOUNS = (Meaning.DRUG, Meaning.TREATMENT)
_TAKES_OBJECT = re.compile(r"help|safe|unsafe to|must|do n|should")
_AUXILIARIES = (Tag.MODAL, Tag.BE, Tag.QUALIFIER)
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
            self._last, negation = phrase, self._negation(place)
            self.parse.phrases.append(phrase)
            self.parse.statements += [
                Statement(noun, None, phrase, negation, self._is_supposed) for noun in phrase.nouns
            ]
        return phrase, end

    def _argument(self, place: int, *, is_subject: bool = False) -> tuple[Phrase | None, int]:
        """A subject or an object. Within "if ..." it is also the setting of the clause that follows."""
        phrase, end = self._phrase(place, is_subject=is_subject)
        if phrase and self._is_supposed:
            self.parse.settings.append(Setting("if", phrase, not self.parse.has_verb))
        for statement in self._nouns_of(phrase):
            statement.is_announced = not is_subject
        return phrase, end

    def _break(self, place: int) -> None:
        self.parse.breaks.append(self._row.pieces[place].start)

    def _begin(self, subject: Phrase | None) -> None:
        self._subject, self._doer, self._predicate, self._object, self._has_verb = subject, None, None, None, False

    def _on_joint(self, place: int) -> None:
        tag, following = self._row.tag(place), self._row.tag(place + 1)
        if tag in (Tag.TURN, Tag.IF):
            self._break(place)
            self._is_supposed, self._has_verb = tag == Tag.IF, self._has_verb or self._subject is not None
        elif tag == Tag.RELATIVE and following not in OPENERS:
            self._break(place)
        elif tag == Tag.COMMA and self._is_supposed and following != Tag.AND:
            self._break(place)
            self._begin(None)
            self._is_supposed = False

    def _on_phrase(self, place: int) -> int:
        row, before, subject = self._row, self._row.tag(place - 1), self._subject
        follows_subject = before == Tag.COMMA and subject is self._last and not self._has_verb
        phrase, end = self._argument(place, is_subject=True)
        assert phrase is not None
        verb = row.tag(row.past(end, Tag.PREPOSITION, Tag.COMMA, *OPENERS))
        awaits_verb = self._has_verb and verb not in (None, Tag.AND, Tag.TURN, Tag.COLON)
        if subject and follows_subject and phrase.head.determiner in ("a", "an", "the"):
            self._predicate = phrase
            self._equate(subject, phrase, None)
        elif subject is None or awaits_verb or (before == Tag.COMMA and row.is_finite(end)):
            # A denial reaches past "that", as in "it is not shown that ...".
            if subject and before not in (Tag.RELATIVE, Tag.QUALIFIER):
                self._break(place)
            self._begin(phrase)
            self.parse.subjects += [] if self._is_supposed else [phrase]
        return end

    def _on_preposition(self, place: int) -> int:
        row, word, is_first = self._row, self._row.word(place), self._last is None
        is_in_subject = self._subject is not None and not self._has_verb
        phrase, end = self._phrase(row.past(place + 1, Tag.COLON), is_subject=is_in_subject)
        if phrase is None:
            return end
        if self._has_verb and word in ("as", "after", "before") and row.is_finite(end):
            self._break(place)
            self._begin(phrase)
        elif row.tag(place) == Tag.EXAMPLE and is_first and not self.parse.has_verb:
            self._subject = phrase
            self.parse.subjects.append(phrase)
        elif row.tag(place) == Tag.EXAMPLE:
            self._add_examples(phrase)
        elif word == "as" and self._doer and phrase.nouns:
            self._equate(self._doer, phrase, None)
        else:
            is_fronted = self._subject is None and not self._has_verb
            self.parse.settings.append(Setting(word, phrase, is_fronted, row.name(place - 1)))
        return end

    def _add_examples(self, examples: Phrase) -> None:
        """After some words between, as in "drugs that lower urate, such as allopurinol"."""
        for phrase in reversed(self.parse.phrases[-4:-1]):
            is_drugs = phrase.has_treatments or any(noun.means in _REMEDY_NOUNS for noun in phrase.nouns)
            is_group = is_drugs or phrase.nouns or phrase.is_vague
            if is_group and is_drugs == examples.has_treatments and not phrase.is_person:
                phrase.names += examples.names
                return

    def _start_of_verb(self, place: int) -> int:
        """Where its auxiliaries begin."""
        while self._row.tag(place - 1) in _AUXILIARIES or self._row.word(place - 1) in ("help", "helps"):
            place -= 1
        return place

    def _negation(self, place: int) -> Piece | None:
        """The negation among a verb's auxiliaries. "Is not effective in treating" denies "treating"."""
        row = self._row
        if (
            place > 1
            and row.word(place - 1) in ("to", "in", "for", "at")
            and row.pieces[place - 2].means == Meaning.OFFER
        ):
            place -= 2
        auxiliaries = row.pieces[self._start_of_verb(place) : place]
        return next((each for each in reversed(auxiliaries) if each.means == Meaning.NEGATION), None)

    def _doer_of(self, place: int) -> Phrase | None:
        """The subject of the verb here."""
        row, start, last = self._row, self._start_of_verb(place), self._last
        piece, before, word = row.pieces[place], row.tag(start - 1), row.word(place)
        is_participle, is_risk = start == place and not row.is_finite(place), piece.means == Meaning.SIDE_EFFECT
        # "Is preferred due to its safety" gives a reason, not a cause.
        is_reason = before in (Tag.VERB, Tag.ACT) or (not place and Tag.COMMA in map(row.tag, range(len(row))))
        if word.startswith(("due", "secondary")) and is_reason and not _HAPPENS.match(row.word(start - 1)):
            return Phrase(piece)
        follows_name = is_participle and before in OPENERS
        describes_it = not is_risk and (not word.endswith("ing") or (word == "causing" and self._has_verb))
        if before == Tag.RELATIVE or (follows_name and describes_it):
            return self._antecedent()
        if before == Tag.PREPOSITION or follows_name or (is_risk and self._object):
            # "Doctors give steroids to treat it", but "steroids are used to treat it".
            given, is_person = self._object, self._doer is not None and self._doer.is_person
            return (
                given
                if given and (given.has_treatments or (given.nouns and is_person))
                else self._doer or self._subject
            )
        # "The plan includes giving opioids and addressing constipation" has two steps.
        is_continued = any(each.cue.tag == Tag.VERB and each.cue.text.endswith("ing") for each in self.parse.statements)
        if before == Tag.AND and is_participle and word.endswith("ing") and not is_continued:
            return Phrase(piece)
        if before in (*JOINTS, Tag.TURN) and self._doer and (self._has_verb or is_participle or before != Tag.COMMA):
            return self._doer
        if self._has_verb and before in OPENERS and last and last.head.tag in (Tag.PERSON, Tag.PRONOUN):
            return last
        self._has_verb |= not is_participle
        self.parse.has_verb |= not self._is_supposed and (not is_participle or self._subject is None)
        return self._subject

    def _antecedent(self) -> Phrase | None:
        """ "Gout is an arthritis that causes pain" says it of gout, and "a sign of gout, which ..." too."""
        last = self._last
        if last is None:
            return self._subject
        noun = last.nouns[0].means if last.owners and not last.names else None
        is_predicate = last is self._predicate or (self._predicate is not None and not last.has_terms)
        if is_predicate and not (last is self._predicate and noun in (Meaning.SYMPTOM, Meaning.CAUSE)):
            return self._subject
        if noun:
            return last if noun == Meaning.DRUG else Phrase(last.head, last.owners)
        is_whole = not last.last or (last is self._subject and self._has_verb)
        return last if is_whole else Phrase(last.head, last.names[last.last :])

    def _on_verb(self, place: int) -> int:
        row, piece, word = self._row, self._row.pieces[place], self._row.word(place)
        doer = self._doer = self._doer_of(place)
        if doer is None and piece.tag == Tag.ACT and word.endswith("ing"):
            self._subject = Phrase(piece)
        following = place + 1 + (row.word(place + 1) in ("to", "in"))
        if word.startswith("help") and row.tag(following) in (Tag.VERB, Tag.ACT):
            return place + 1
        start = row.past(place + 1, Tag.COLON)
        has_object = not piece.is_passive or _TAKES_OBJECT.match(word)
        self._object, end = self._argument(start) if has_object else (None, start)
        if piece.tag != Tag.ACT:
            self.parse.statements.append(Statement(piece, doer, self._object, self._negation(place), self._is_supposed))
        # "Gout causes symptoms such as pain": they are gout's.
        if piece.tag == Tag.HAVE or piece.means in (Meaning.CAUSE, Meaning.SYMPTOM, Meaning.ASSOCIATION):
            for statement in self._nouns_of(self._object):
                statement.owner = None if statement.cue.means in _REMEDY_NOUNS else doer
        return end

    def _on_copula(self, place: int) -> int:
        """ "Is", "include" or a colon."""
        row, tag, subject = self._row, self._row.tag(place), self._subject
        start = row.past(place + 1, Tag.BE, Tag.COLON)
        # A warning, as in "includes stopping aspirin", is part of what follows.
        while start < len(row) and row.pieces[start].means in (Meaning.NEGATION, Meaning.HEDGE):
            start = row.past(start + 1, Tag.BE)
        if row.tag(start) in (Tag.VERB, Tag.ACT, Tag.INCLUDE):
            return place + 1
        if tag == Tag.COLON and any(map(row.is_finite, range(start, len(row)))):
            self._break(place)
            self._subject, self._has_verb = None, False
            return place + 1
        heading = subject if subject and subject.nouns and not subject.has_terms else self._last
        doer = self._doer = heading if tag == Tag.COLON else self._doer_of(place)
        phrase, end = self._argument(start)
        if doer is None:
            self.parse.continuations += [(phrase, phrase)] if phrase and tag == Tag.INCLUDE else []
            return end
        is_heading = tag != Tag.BE or (bool(doer.nouns) and not doer.is_particular)
        self._object = phrase if is_heading else None
        if doer.is_particular and (doer.head.tag == Tag.PRONOUN or (tag == Tag.BE and doer is self._subject)):
            self._predicate = phrase
            self.parse.is_definition |= bool(phrase and phrase.head.determiner in ("a", "an") and not phrase.nouns)
        if phrase and tag == Tag.BE and not doer.nouns:
            # "Cetirizine is an antihistamine for hay fever" says it of cetirizine.
            phrase.purposes[:] = [(doer.names, purpose) for _, purpose in phrase.purposes]
        if phrase and phrase.nouns and tag == Tag.BE and not doer.nouns:
            self._equate(doer, phrase, self._negation(start))
        elif is_heading or (doer.is_vague and doer.head.tag == Tag.NAME) or doer.head.text.lower() == "these":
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
