"""A list of names with its examples, or a noun with what it belongs to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from medprobe.extraction.answers.grammar.names import Name, known_name
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.parsing.cues import Meaning
from medprobe.vocabulary.concepts import current

OPENERS = (Tag.NAME, Tag.NOUN, Tag.PERSON, Tag.PRONOUN)
JOINTS = (Tag.COMMA, Tag.AND)
FINITE = (Tag.MODAL, Tag.BE, Tag.HAVE, Tag.INCLUDE, Tag.ACT, Tag.VERB)
_ADJECTIVE = re.compile(r"(?i)\S+(?:al|ic|ive|ous|ary|ory|ar|ed|ent|ant)")
_TAIL_OPENERS = (Tag.PREPOSITION, Tag.ACT, Tag.IF)
_PIECES_IN_TAIL = 6
_PARTICIPLE = re.compile(r"\S+(?:ing|ed|en)\b|due|secondary|as ")
_ONE_PERSON = ("i", "you", "he", "she", "we", "patient", "child", "woman", "man")
_FOR_DRUGS = (Meaning.TREATMENT, Meaning.DRUG, Meaning.PREVENTION)


@dataclass(slots=True, eq=False)
class Phrase:
    """The `names` of "symptoms of gout such as pain" are its examples, and gout is the noun's owner."""

    head: Piece
    names: list[Name] = field(default_factory=list)
    nouns: list[Piece] = field(default_factory=list)
    owners: list[Name] = field(default_factory=list)
    # Where the last name and its examples begin, which is what "which" would refer to.
    last: int = 0
    # What stands in brackets after a name, where that is more than other names.
    remarks: list[tuple[list[Name], list[Piece]]] = field(default_factory=list)
    # Names that have their own purpose, as in "ondansetron for nausea".
    purposes: list[tuple[list[Name], "Phrase"]] = field(default_factory=list)
    # Other wordings of its names.
    aliases: list[tuple[Name, Name]] = field(default_factory=list)

    @property
    def has_terms(self) -> bool:
        return any(name.is_sure for name in self.names)

    @property
    def has_treatments(self) -> bool:
        return any(name.is_treatment for name in self.names)

    @property
    def is_vague(self) -> bool:
        return all(name.standing == "generic" for name in self.names)

    @property
    def is_person(self) -> bool:
        return self.head.tag == Tag.PERSON

    @property
    def is_particular(self) -> bool:
        """Whether it is a name or stands for one, as "it" and "this drug" do."""
        if self.head.tag == Tag.PRONOUN:
            return self.head.text.lower() not in ("there", "here")
        return (
            self.head.means == Meaning.DRUG and self.head.determiner in ("this", "these")
            if self.nouns
            else not self.is_vague
        )

    @property
    def is_anyone(self) -> bool:
        """ "Patients", as against "patients with gout"."""
        return self.is_person and not self.names

    @property
    def is_one_person(self) -> bool:
        return self.is_person and self.head.text.lower() in _ONE_PERSON


class Row:
    """The pieces of a sentence, safe to index past either end."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces

    def __len__(self) -> int:
        return len(self.pieces)

    def tag(self, place: int) -> Tag | None:
        return self.pieces[place].tag if 0 <= place < len(self.pieces) else None

    def word(self, place: int) -> str:
        return self.pieces[place].text.lower() if 0 <= place < len(self.pieces) else ""

    def name(self, place: int) -> Name | None:
        return self.pieces[place].name if self.tag(place) == Tag.NAME else None

    def past(self, place: int, *tags: Tag) -> int:
        while self.tag(place) in tags:
            place += 1
        return place

    def is_finite(self, place: int) -> bool:
        """Whether a verb that needs a subject stands here, rather than "causing" or "used"."""
        tag, word = self.tag(place), self.word(place)
        is_participle = word == "being" or (tag in (Tag.VERB, Tag.ACT) and _PARTICIPLE.match(word))
        return (tag in FINITE and not is_participle) or word.endswith("n't")

    def phrase(self, place: int, *, is_subject: bool = False) -> tuple[Phrase | None, int]:
        """The phrase that begins here, and the place after it."""
        if self.tag(place) not in OPENERS:
            return None, place
        phrase = Phrase(self.pieces[place])
        if self.tag(place) in (Tag.PERSON, Tag.PRONOUN):
            return phrase, self._of_person(phrase, place + 1) if phrase.is_person else place + 1
        place = self._list(phrase, place, is_subject=is_subject)
        if (
            self.tag(place) == Tag.PERSON
            and phrase.names
            and self.word(place) not in _ONE_PERSON
            and (phrase.names[-1].is_state or phrase.names[-1].is_disease)
        ):
            phrase.head, place = replace(self.pieces[place], start=phrase.head.start), place + 1  # "pregnant women"
        while self.tag(following := self.past(place, Tag.COMMA)) in (Tag.EXAMPLE, Tag.ALIAS):
            start = self.past(following + 1, Tag.COLON, Tag.COMMA)
            if self.tag(start) not in (Tag.NAME, Tag.NOUN):
                break
            more = Phrase(self.pieces[start])
            place = self._list(more, start, is_subject=is_subject)
            self._extend(phrase, more, place, is_alias=self.tag(following) == Tag.ALIAS)
        phrase.names[:] = _with_shared_heads(phrase.names)
        return phrase, place

    def _of_person(self, phrase: Phrase, place: int) -> int:
        """ "People with gout" and "people who have gout" stand for gout."""
        start = place + (self.word(place) in ("who", "diagnosed", "living", "suffering", "presenting"))
        if self.word(start) in ("with", "from") or (start > place and self.tag(start) == Tag.HAVE):
            inner, end = self.phrase(start + 1, is_subject=True)
            if inner:
                phrase.names += inner.names
                return end
        return place

    def _extend(self, phrase: Phrase, more: Phrase, more_end: int, *, is_alias: bool) -> None:
        """In "drugs for pain, such as ...", the kinds tell whether the examples are of the drugs or of the pain."""
        phrase.remarks += more.remarks
        phrase.purposes += more.purposes
        phrase.aliases += more.aliases
        if phrase.owners and not phrase.names:
            noun = phrase.nouns[-1].means
            is_misfit = noun == Meaning.SIDE_EFFECT if more.has_treatments else noun in _FOR_DRUGS
            if is_misfit or phrase.owners[-1].standing == "generic":
                phrase.owners += more.names
                return
        if is_alias and phrase.names and phrase.names[-1].is_sure and more.names:
            phrase.aliases.append((more.names[0], phrase.names[-1]))
            phrase.names += more.names[1:]
        else:
            is_long = self.tag(more_end) == Tag.RELATIVE and len(more.names) > 2
            phrase.last = len(phrase.names) + more.last * is_long
            phrase.names += more.names

    def _list(self, phrase: Phrase, place: int, *, is_subject: bool) -> int:
        opener = place - 1
        while True:
            place = self._item(phrase, place)
            joint = self._past_tail(phrase, place)
            following = self.past(joint, *JOINTS)
            # "by smoking or by asbestos", "and especially asbestos"
            is_repeated = self.word(following) in ("by", "with") and self.word(opener).endswith(self.word(following))
            following += self.tag(following - 1) == Tag.AND and (is_repeated or self.tag(following) == Tag.EXAMPLE)
            if following == joint or self.tag(following) not in (Tag.NAME, Tag.NOUN):
                return place
            # "Depending on the cause, antacids ..."
            is_fronted = not phrase.names and (self.tag(opener), self.tag(joint)) == (Tag.PREPOSITION, Tag.COMMA)
            if is_fronted or not self._goes_on(phrase, joint, following, is_subject=is_subject):
                return place
            place = following

    def _item(self, phrase: Phrase, place: int) -> int:
        piece, word, following = self.pieces[place], self.word(place + 1), self.name(place + 2)
        phrase.last = len(phrase.names)
        if piece.tag == Tag.NAME and piece.name:
            # The last word of "cold hands and feet" is no name.
            is_part = piece.name.kinds == {"anatomy"} and self.tag(place - 1) == Tag.AND and phrase.names
            phrase.names += [] if is_part else [_beside_genes(piece.name, phrase.names)]
        elif not phrase.has_terms:
            phrase.nouns.append(piece)
            phrase.owners += [piece.name] if piece.name else []
        self._add_aside(phrase, piece)
        if piece.tag == Tag.NOUN and self.tag(place + 2) in OPENERS and _owns(piece, word):
            return self._owners(phrase, place + 2)
        if piece.means == Meaning.TREATMENT and word == "with" and following and following.is_treatment:
            return self._item(phrase, place + 2)
        drugs = [name for name in phrase.names[phrase.last :] if name.is_treatment]
        if drugs and word == "for" and self.tag(place + 2) in (Tag.NAME, Tag.NOUN):
            purpose = Phrase(self.pieces[place + 2])
            if self.tag(place + 3) == Tag.AND:
                self._list(purpose, place + 2, is_subject=False)
            else:
                self._item(purpose, place + 2)
            if any(name.is_condition for name in (*purpose.names[:1], *purpose.owners)):
                phrase.purposes.append((drugs, purpose))
        return place + 1

    def _owners(self, phrase: Phrase, place: int) -> int:
        owner = Phrase(self.pieces[place])
        if owner.head.tag == Tag.NOUN:  # "a drug for the treatment of gout"
            end = self._item(owner, place)
        elif owner.head.tag == Tag.NAME:
            is_subject = self.is_finite(self.past(place, Tag.NAME, *JOINTS)) and self.tag(place - 3) not in FINITE
            end = self._list(owner, place, is_subject=is_subject and not phrase.names)
        else:
            end = self._of_person(owner, place + 1)
        phrase.owners += owner.owners if owner.head.tag == Tag.NOUN else _with_shared_heads(owner.names)
        phrase.aliases += owner.aliases
        return end

    def _add_aside(self, phrase: Phrase, piece: Piece) -> None:
        row = Row(piece.aside)
        start = row.past(0, Tag.EXAMPLE, Tag.ALIAS, Tag.AND, Tag.COLON)
        inner, end = row.phrase(start, is_subject=True)
        if not inner or not inner.names or row.past(end, *JOINTS) < len(row):
            phrase.remarks += [(phrase.names[phrase.last :], piece.aside)] if piece.aside else []
            return
        own, sure = piece.name if piece.tag == Tag.NAME else None, [name for name in inner.names if name.is_sure]
        are_examples = row.tag(0) == Tag.EXAMPLE
        if own is None or own.standing == "generic":
            phrase.names += inner.names
        elif len(inner.names) == 1 and sure and not are_examples and _is_plainer(sure[0], own):
            phrase.names[-1] = sure[0]
            phrase.aliases.append((own, sure[0]))
        else:
            for name in sure:
                if name.key == own.key or (len(inner.names) == 1 and not are_examples and not _is_example(name, own)):
                    phrase.aliases.append((name, own))
                elif are_examples or not own.is_sure or _is_example(name, own) or (own.is_drug and name.is_drug):
                    phrase.names.append(name)

    def _past_tail(self, phrase: Phrase, place: int) -> int:
        """A list goes on after "pain at night," or "a cough lasting weeks,", if a name of the same sort follows."""
        if (
            not phrase.names
            or self.tag(place) not in _TAIL_OPENERS
            or self.pieces[place].found
            or self.is_finite(place)
        ):
            return place
        last, end = phrase.names[-1], place + 1
        while end - place < _PIECES_IN_TAIL and self.tag(end) in (*_TAIL_OPENERS, Tag.NAME, Tag.AND, Tag.PERSON):
            following = self.name(end + 1)
            if self.tag(end) == Tag.AND and following and following.is_sure:
                break
            end += 1
        item = self.past(end, *JOINTS)
        later = (self.name(at) for at in range(item, self.past(item, Tag.NAME, *JOINTS)))
        following = next((name for name in later if name and name.is_sure), None)
        if item == end or not following or (last.is_sure and following.is_condition != last.is_condition):
            return place
        # In "pain in gout and lupus" the list goes on within the tail.
        inside = (name for name in map(self.name, range(place, end)) if name and name.is_sure)
        return place if any(name.is_condition == following.is_condition for name in inside) else end

    def _goes_on(self, phrase: Phrase, joint: int, following: int, *, is_subject: bool) -> bool:
        """False where the next name begins a clause, as in "A causes B, and C causes D", or restates the last."""
        piece, end = self.pieces[following], self.past(following, Tag.NAME, Tag.NOUN, *JOINTS)
        ahead, is_comma = [self.tag(at) for at in range(following, end)], self.tag(following - 1) == Tag.COMMA
        is_condition = piece.name is not None and piece.name.is_condition
        is_second = len(phrase.names) < 2 and phrase.head.determiner not in ("a", "an") and not is_condition
        if is_comma and piece.determiner in ("a", "an") and (is_second or Tag.AND not in ahead):
            return False
        if is_subject:
            return not (is_comma and piece.tag == Tag.NOUN)
        runs_on = self.tag(end) == Tag.EXAMPLE or (ahead[-1] == Tag.NOUN and self.word(end) in ("of", "for"))
        verb = self.past(end + 1, Tag.NAME, *JOINTS) if runs_on else end
        if not self.is_finite(verb) or (verb == end and ahead[-1] in JOINTS):
            return not (piece.tag == Tag.NOUN and is_comma and self.word(following + 1) in ("of", "for"))
        # A verb follows, so its subject begins where the sort of name changes, or else after the last comma.
        if not phrase.names or piece.tag == Tag.NOUN or phrase.names[-1].is_condition != is_condition:
            return False
        return Tag.COMMA in ahead or (self.tag(joint) != Tag.COMMA and len(ahead) > 1)


def _owns(noun: Piece, word: str) -> bool:
    if word in ("with", "from", "to"):
        return noun.means in (Meaning.SIDE_EFFECT, Meaning.COMPLICATION, Meaning.CAUSE)
    return word in ("of", "for", "between", "associated with") or (word == "in" and noun.means != Meaning.INTERACTION)


def _beside_genes(name: Name, earlier: Sequence[Name]) -> Name:
    is_symbol = not name.is_sure and name.text.isupper() and any("gene" in each.kinds for each in earlier)
    return replace(name, kinds=frozenset(("gene",)), standing="coined") if is_symbol else name


def _is_plainer(inner: Name, outer: Name) -> bool:
    """ "Ventolin (albuterol)" and "weak bones (osteopenia)" go by the name in brackets."""
    is_brand = inner.key == outer.key and outer.text[0].isupper() and inner.text.islower() and inner.is_drug
    return is_brand or (not outer.is_sure and inner.standing == "known" and not inner.text.isupper())


def _is_example(name: Name, of: Name) -> bool:
    if of.is_treatment:
        return name.is_treatment and of.text.endswith(("s", "y")) and not name.text.removesuffix("s").isupper()
    if of.is_condition and name.is_condition and of.concept and name.concept:
        return of.concept in current().ancestors(name.concept)
    return not of.is_condition or (of.standing == "coined" and name.is_condition)


def _with_shared_heads(names: Sequence[Name]) -> list[Name]:
    """The first name of "sinus and lung infections" is "sinus infections"."""
    whole = list(names)
    for place in reversed(range(len(whole) - 1)):
        name, following = whole[place], whole[place + 1]
        if not name.is_sure and " " not in name.text and " " in following.text and following.is_sure:
            text = f"{name.text} {following.text.partition(' ')[2]}"
            is_part = "anatomy" in name.kinds or (_ADJECTIVE.fullmatch(name.text) and _ADJECTIVE.match(following.text))
            shared = known_name(text) or (Name(text, following.kinds, "coined") if is_part else None)
            whole[place] = replace(shared, span=name.span) if shared else name
    return whole
