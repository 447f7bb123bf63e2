"""The claims of one sentence, and what it leaves open for the list or the sentence after it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.clauses import Role, Verb
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import (
    AGAINST,
    DOUBTED,
    HEARSAY,
    Frame,
    Link,
    Names,
    agent_of,
    is_ailment,
    is_cause,
    is_remedy,
    is_taken,
    links_of,
    sure,
)
from medprobe.extraction.answers.sentences.ends import WITH, Ends, fitting
from medprobe.extraction.answers.sentences.gist import Gist, gist_of
from medprobe.extraction.answers.sentences.nouns import of_noun
from medprobe.extraction.answers.sentences.qualifying import qualified
from medprobe.extraction.answers.sentences.statement import Statement, awaits
from medprobe.extraction.answers.sentences.verbs import of_verb
from medprobe.parsing.cues import Meaning
from medprobe.relations import CAUSES

# A verb is the sentence's last word, give or take a preposition and a colon.
_PIECES_AT_END = 3


@dataclass(slots=True)
class Said:
    links: list[Link] = field(default_factory=list)
    gist: Gist = field(default_factory=Gist)
    # For the list that follows.
    opens: Frame | None = None
    # For a sentence that goes on, as "Examples include ..." does.
    carries: Frame | None = None
    # The conditions that it gives symptoms, causes or treatments, and the one for which it announces them.
    owners: list[Name] = field(default_factory=list)
    topic: Name | None = None
    aliases: list[tuple[Name, Name]] = field(default_factory=list)

    @property
    def defines(self) -> bool:
        """Whether it says what its subject is, or is like, so that what follows is about that."""
        return self.gist.defines or any(name in self.owners for name in self.gist.subject)


class _Sentence:
    def __init__(self, pieces: Sequence[Piece], context: Context) -> None:
        self._ends, self._context, self._said = Ends(pieces, context), context, Said()
        self._parse, self._row = self._ends.parse, self._ends.row
        # No list of remedies takes a name that has its own purpose, or that something is said against.
        self._apart: set[Name] = set()
        self._open: list[Statement] = []

    def read(self) -> Said:
        said, ends, row = self._said, self._ends, self._row
        for place, piece in enumerate(row.pieces):
            said.aliases += piece.aliases
            for remark in piece.remarks:
                self._add_remark(place, remark)
            if row.word(place) == "for":
                self._add_purpose(place)
        verbs = (of_verb(ends, verb) for verb in self._parse.verbs)
        nouns = (of_noun(ends, place) for place in range(len(row)) if row.tag(place) == Tag.NOUN)
        for statement in sorted((*filter(None, verbs), *nouns), key=lambda each: each.place):
            self._add(statement)
        for verb in filter(self._goes_on, self._parse.verbs):
            self._continue(verb)
        said.opens = self._opened() or said.opens
        if qualifiers := self._parse.qualifiers(len(row) - 1):
            said.opens = self._opened_despite(qualifiers)
        said.gist = gist_of(ends, self._apart)
        topics = {name.key for name in self._context.conditions} if self._context.offers else ()
        if any(link.relation == CAUSES and link.object.key in topics and link.subject.is_drug for link in said.links):
            said.gist = replace(said.gist, objects=True)
        return said

    def _add_remark(self, place: int, pieces: list[Piece]) -> None:
        """What stands in brackets is a sentence about the name before it. A diagnosis is about the whole item."""
        is_diagnosis = any(each.means == Meaning.SYMPTOM for each in pieces) and not self._parse.clause_at(place).main
        named = self._ends.listed(range(place + 1), is_ailment, WITH) if is_diagnosis else self._row.pieces[place].names
        names = tuple(sure(named) or self._ends.before(place + 1, is_cause))
        remark = read_sentence(pieces, replace(self._context.turned_to(names), subject=names, label=names, frame=None))
        self._said.links += remark.links
        self._apart |= set(names) if remark.gist.objects else set()

    def _add_purpose(self, place: int) -> None:
        """ "Ondansetron for nausea", and "For nausea" after the drug's label."""
        ends, row, above, clause = self._ends, self._row, self._context.frame, self._parse.clause_at(place)
        host, first = self._parse.verb_before(place), row.name(place + 1)
        meanings = [row.means(each.place) for each in clause.verbs] + ([above.meaning] if above else [])
        is_warned = any(each in (*AGAINST, Meaning.SAFETY) for each in meanings) or (above and above.denied)
        # These say whom it is for, or belong to another cue.
        is_other = (
            row.tag(place + 1) == Tag.PERSON
            or (first and not first.is_sure)
            or row.tag(place - 1) in (Tag.NOUN, Tag.ACT)
            or (host and (row.pieces[host.place].is_passive or row.means(host.place) == Meaning.OTHER))
            or (above and above.meaning == Meaning.CAUSE)
        )
        if is_warned or is_other or clause.is_supposed or self._parse.qualifiers(place):
            return
        drugs = fitting(ends.before(place, is_remedy), is_remedy) if place else ()
        if not drugs and not clause.main and Meaning.OTHER not in map(row.means, range(place)):
            drugs = fitting(self._context.label, is_remedy) if place <= _PIECES_AT_END else ()
        drugs = tuple(name for name in drugs if not name.is_measured or self._context.offers)
        if drugs and (purpose := ends.following(place + 1, is_ailment)):
            drugs += tuple(ends.named_later(place, is_remedy, is_vague=False))
            meaning = Meaning.PREVENTION if row.means(place + 1) == Meaning.PREVENTION else Meaning.TREATMENT
            self._said.links += links_of(Frame(meaning), drugs, purpose)
            self._apart |= set(drugs)

    def _add(self, statement: Statement) -> None:
        said, frame, members, verb = self._said, qualified(self._parse, statement), statement.members, statement.verb
        if frame.offers and not (frame.about and verb):
            members = [name for name in members if name not in self._apart]
        if frame.meaning == Meaning.OFFER and frame.about is None and not self._context.offers:
            # What is merely needed or helpful may be a test or a piece of advice.
            members = [name for name in members if name.is_drug and not name.is_measured]
        if frame.meaning in (*AGAINST, Meaning.OTHER) or frame.denied:
            self._apart |= set(members)
        if frame.meaning == Meaning.INTERACTION and tuple(members) == frame.about:
            self._add_pairs(frame, members)
        elif frame.about is not None or self._may_imply(statement, frame):
            about = self._context.about(frame)
            said.links += links_of(frame, members, about)
            if about and not frame.denied and not (said.carries and said.carries.offers):
                said.carries = replace(frame, about=about)
        if frame.about and (frame.offers or frame.lists_causes or frame.lists_symptoms):
            said.owners += frame.about
            piece = self._row.pieces[statement.place]
            is_named = piece.name or self._row.word(statement.place + 1) in ("of", "for")
            if piece.tag == Tag.NOUN and is_named and statement.is_open:
                said.topic = said.topic or frame.about[0]
        if frame.meaning == Meaning.CAUSE and not frame.denied and verb and verb.place == statement.place:
            self._add_combination(verb)
        if statement.is_open and not (frame.denied and verb and not awaits(self._row, verb)):
            self._open.append(replace(statement, frame=frame))

    def _add_pairs(self, frame: Frame, drugs: Names) -> None:
        for one, other in combinations(drugs, 2):
            self._said.links += links_of(frame, [other], [one])

    def _add_combination(self, verb: Verb) -> None:
        """ "Taking A with B can cause harm" and "A causes harm when combined with B"."""
        ends, row, clause, frame = self._ends, self._row, verb.clause, Frame(Meaning.INTERACTION)
        if verb.role != Role.MAIN or row.tag(clause.subject.start) in (Tag.NOUN, Tag.PERSON):
            return
        marks = (each for each in range(clause.start, clause.end) if WITH.fullmatch(row.word(each)))
        taken = (at for at in marks if at < verb.place or row.word(at) != "with" or row.means(at - 1) == Meaning.OFFER)
        partners = [name for each in taken for name in ends.following(each + 1, is_taken) if name.is_drug]
        drugs = [name for name in fitting(ends.subject_of(clause, is_taken), is_taken) if name not in partners]
        self._said.links += links_of(frame, partners, drugs)
        if ends.is_mutual and not partners:
            self._add_pairs(frame, drugs)

    def _may_imply(self, statement: Statement, frame: Frame) -> bool:
        """Whether a cue that leaves one end unsaid plainly speaks of the section's topic."""
        context, piece = self._context, self._row.pieces[statement.place]
        is_noun = piece.tag == Tag.NOUN
        if not frame.lists_agents:
            return True
        if (frame.denied and not context.is_near) or (
            frame.meaning == Meaning.DIFFERENTIAL and not statement.members[1:]
        ):
            return False
        if context.frame and context.frame.meaning == Meaning.OTHER:
            return statement.verb is not None and (is_noun or not (frame.offers or context.frame.denied))
        if is_noun and not statement.verb:
            is_one_patients = piece.determiner in ("your", "her", "his", "my")
            return not is_one_patients and (context.is_near or (frame.offers and context.offers))
        if frame.offers:
            return context.is_near or (context.offers and context.frame is not None and bool(context.frame.about))
        if frame.meaning == Meaning.CAUSE and not context.frame:
            return context.is_near
        if frame.meaning == Meaning.AVOIDANCE:
            return context.is_near and any(name.is_disease for name in context.conditions)
        return True

    def _goes_on(self, verb: Verb) -> bool:
        """ "These include" and "examples are" go on with the list of the sentence before, or of the section."""
        row, subject, frame = self._row, verb.clause.subject, self._context.carried or self._context.frame
        if not frame or verb.role != Role.MAIN or verb.clause.is_supposed or self._parse.qualifiers(verb.place):
            return False
        name, word = row.name(subject.start), row.word(subject.start)
        is_drugs = frame.offers and row.means(subject.start) == Meaning.DRUG
        if row.tag(verb.place) == Tag.BE:
            return is_drugs or word.endswith(("ones", "examples", "others", "types"))
        is_group = name is not None and (name.standing == "generic" or (frame.offers and name.is_treatment))
        is_pointing = not subject or word in ("these", "this", "they", "some")
        return row.tag(verb.place) == Tag.INCLUDE and (is_drugs or is_pointing or (is_group and len(subject) <= 3))

    def _continue(self, verb: Verb) -> None:
        frame = self._context.carried or self._context.frame
        assert frame is not None
        named = self._ends.listed(verb.objects, agent_of(frame.meaning) if frame.lists_agents else is_ailment)
        members = [name for name in sure(named) if name not in self._apart]
        self._said.links += links_of(frame, members, self._context.about(frame))
        self._said.carries, self._said.opens = frame, None if members else frame

    def _opened(self) -> Frame | None:
        """A list goes with the verb that ends the sentence, or else with the first noun that announces one."""
        row, last = self._row, self._parse.clause_at(len(self._row) - 1)

        def rank(statement: Statement) -> tuple[bool, ...]:
            means, verb = statement.frame.meaning, statement.verb
            is_firm = means != Meaning.OFFER and (means != Meaning.OTHER or row.tag(statement.place) == Tag.NOUN)
            is_last = verb is not None and awaits(row, verb) and len(row) - verb.place <= _PIECES_AT_END
            is_late = self._parse.clause_at(statement.place) is last
            is_apt = is_late or means != Meaning.OTHER
            return statement.frame.denied, is_last and is_firm, is_apt, is_firm, is_late, means != Meaning.DRUG

        if not self._open:
            return None
        best = max(self._open, key=rank).frame
        # "Drugs that treat gout" names the condition that "drugs" leaves unsaid.
        named = (each.frame for each in self._open if each.frame.about)
        alike = (each for each in named if (each.offers and best.offers) or (each.lists_causes and best.lists_causes))
        return best if best.about else next(alike, best)

    def _opened_despite(self, qualifiers: Sequence[Piece]) -> Frame | None:
        """A list after a warning or a negation that no rule understood is unread. A less likely cause is still one."""
        opens = self._said.opens
        if any(each.doubts_all for each in qualifiers):
            return HEARSAY
        frame = opens or self._context.frame
        is_ranked = frame and frame.lists_causes and all(each.means == Meaning.HEDGE for each in qualifiers)
        is_understood = opens and (opens.denied or opens.meaning == Meaning.AVOIDANCE)
        return opens if is_ranked or is_understood else DOUBTED


def read_sentence(pieces: Sequence[Piece], context: Context) -> Said:
    is_hearsay = context.frame is not None and context.frame.meaning == HEARSAY.meaning
    return _Sentence(pieces, context).read() if pieces and not is_hearsay else Said()
