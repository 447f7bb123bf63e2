"""A parsed sentence in its context: what its pronouns mean, and what stands in the clause of each cue."""

import re
from collections.abc import Sequence

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.phrases import Phrase
from medprobe.extraction.answers.grammar.statements import Setting, Statement, parse
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import THE_CONDITION, Tag
from medprobe.extraction.answers.links import OFFERING, Names, sure
from medprobe.parsing.cues import QUALIFIERS, Meaning

AGAINST = (Meaning.AVOIDANCE, Meaning.REJECTION, Meaning.FAILURE, Meaning.WORSENING, Meaning.INTERACTION)
WHERE = ("for", "in", "during", "against", "if", "with", "while", "among", "by")
WITH = ("with", "alongside", "while on", "while taking", "while using", "on")
_MUTUAL = re.compile(r"(?i)interactions? (?:\w+ )?between|each other|together|same time|^there is [\w ]*interaction$")
_ITS_USE = re.compile(r"(?i)(?:[\w, -]+ )?(?:mis)?(?:use|role)")


class Clauses:
    def __init__(self, pieces: Sequence[Piece], context: Context) -> None:
        self.pieces, self.context, self.parse = pieces, context, parse(pieces)
        self.qualifiers = [piece for piece in pieces if piece.means in QUALIFIERS]
        self.verbs = [each for each in self.parse.statements if each.cue.tag == Tag.VERB]
        # Whether its drugs are spoken of as taken with one another.
        self.is_mutual = bool(_MUTUAL.search(" ".join(piece.text for piece in pieces)))

    def share_clause(self, one: int, other: int) -> bool:
        return not any(min(one, other) < each <= max(one, other) for each in self.parse.breaks)

    def is_qualified(self, place: int, understood: Piece | None = None, allowed: Meaning | None = None) -> bool:
        """Whether a negation, warning or hedge bears on this place, other than the one that was understood."""
        others = (each.found for each in self.qualifiers if each is not understood and each.means != allowed)
        return any(found and found.reaches(place, self.parse.breaks) for found in others)

    def against(self, statement: Statement) -> Statement | None:
        """Another verb of its clause that warns, as in "avoid alcohol to prevent gout"."""
        others = (each for each in self.verbs if each.cue.means in AGAINST and each is not statement)
        return next((each for each in others if self.share_clause(each.cue.start, statement.cue.start)), None)

    def names(self, phrase: Phrase | None) -> list[Name]:
        """What a phrase stands for. A pronoun, or a subject that is left out, was named before."""
        context = self.context
        if phrase is None:
            return list(context.subject or context.drugs)
        head = phrase.head
        if head.tag == Tag.PRONOUN:
            return self._meant_by(head)
        if head.tag == Tag.NAME and _ITS_USE.fullmatch(head.text) and not sure(phrase.names):
            return list(context.drugs)
        is_the_drug = head.means in OFFERING and head.determiner in ("this", "these", "the", "both")
        if is_the_drug and not phrase.names and not phrase.owners:
            return [name for name in context.subject if name.is_treatment or name.may_be_drug] or list(context.drugs)
        return phrase.names

    def _meant_by(self, pronoun: Piece) -> list[Name]:
        context, word = self.context, pronoun.text.lower()
        if THE_CONDITION.fullmatch(word):
            return [name for name in context.subject if name.is_disease] or list(context.conditions)
        # "This" is mostly the event just told, unless it follows a label.
        if word not in ("it", "they", "both", "these", "all") and not (word == "this" and context.follows_label):
            return []
        earlier = [each for each in self.parse.subjects if each.head.start < pronoun.start and sure(each.names)]
        return list(earlier[-1].names if earlier else context.subject)

    def settings(self, statement: Statement, words: Sequence[str]) -> list[Setting]:
        """Those after the cue come first, then the others of its clause, then those that open the sentence."""
        at = statement.cue.start
        fitting = [each for each in self.parse.settings if _plain_word(each) in words]
        near = [
            each for each in fitting if self.share_clause(at, each.start) or (each.word == "if" and not each.is_fronted)
        ]
        after, before = [each for each in near if each.start > at], [each for each in near if each.start < at]
        return [*after, *reversed(before), *(each for each in fitting if each.is_fronted)]

    def conditions_in(self, setting: Setting) -> list[Name]:
        phrase = setting.phrase
        named = self.names(phrase) if phrase.head.tag == Tag.PRONOUN else phrase.names or phrase.owners
        return [name for name in named if name.is_condition or name.is_state]

    def condition(self, statement: Statement) -> tuple[Name, ...] | None:
        """The condition that the sentence names beside a cue. None leaves it to the section, and () to no one."""
        means, settings = statement.cue.means, self.settings(statement, WHERE)
        if means in (Meaning.AVOIDANCE, Meaning.REJECTION, Meaning.SAFETY):
            later = [name for each in settings if each.start > statement.cue.start for name in self.conditions_in(each)]
            if later or means == Meaning.SAFETY:
                return tuple(
                    later or [name for each in settings if each.is_fronted for name in self.conditions_in(each)]
                )
        for each in settings:
            found = self.conditions_in(each)
            # "If you have gout, take ..." names what is treated; "if you have a fever or a rash" hardly does.
            is_loose = means in (Meaning.CAUSE, Meaning.SYMPTOM) or (means == Meaning.OFFER and len(found) > 1)
            if found and not (each.word == "if" and is_loose):
                return tuple(found)
            is_unknown = any(name.standing == "phrase" for name in each.phrase.names)
            if not found and is_unknown and each.word in ("for", "against") and not each.is_fronted:
                return ()
        return None

    def partners(self, statement: Statement) -> Names:
        """The drugs or foods after "with"."""
        named = (name for each in self.settings(statement, WITH)[:1] for name in self.names(each.phrase))
        return [name for name in named if name.is_treatment or name.may_be_drug or "exposure" in name.kinds]


def _plain_word(setting: Setting) -> str:
    """ "Along with" is "with", and "to patients with gout" is "in"."""
    if setting.word == "to" and setting.phrase.is_person:
        return "in"
    return "with" if setting.word.endswith(" with") else setting.word
