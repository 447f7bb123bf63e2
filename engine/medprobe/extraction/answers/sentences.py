"""The claims of one sentence, and what it leaves open for the list or the sentence after it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.phrases import Phrase
from medprobe.extraction.answers.grammar.pieces import Piece
from medprobe.extraction.answers.grammar.statements import Setting, Statement, parse
from medprobe.extraction.answers.grammar.words import THE_CONDITION, Tag
from medprobe.extraction.answers.links import DOUBTED, HEARSAY, NOTHING, OFFERING, Frame, Link, Names, links_of
from medprobe.parsing.cues import QUALIFIERS, Meaning

_AGAINST = (Meaning.AVOIDANCE, Meaning.REJECTION, Meaning.FAILURE, Meaning.WORSENING, Meaning.INTERACTION)
_DENIABLE = (
    Meaning.CAUSE,
    Meaning.SYMPTOM,
    Meaning.SIDE_EFFECT,
    Meaning.TREATMENT,
    Meaning.PREVENTION,
    Meaning.INTERACTION,
    Meaning.AVOIDANCE,
)
_WHERE = ("for", "in", "during", "against", "if", "with", "while", "among", "by")
_MUTUAL = re.compile(
    r"(?i)interactions? (?:\w+ )?between|each other|together|same time|^there is (?:no )?(?:\w+ )?interaction$"
)
_ITS_COURSE = re.compile(r"(?i)flare|attack|episode|recurrence|relapse|progression|exacerbation|condition|disease")
_ITS_FLARE = re.compile(r"(?i)flares?|flare-ups?|attacks?")
_ONE_PERSON = ("you", "he", "she", "patient", "child", "woman", "man", "i")
_WITH = ("with", "alongside", "while on", "while taking", "while using", "on")


@dataclass(slots=True)
class Said:
    links: list[Link] = field(default_factory=list)
    # For the list that follows.
    opens: Frame | None = None
    # What "it" would now mean.
    subject: tuple[Name, ...] = ()
    # The names that it opens with, or lists, where nothing speaks against them.
    leading: tuple[Name, ...] = ()
    # Whether it warns of, denies or doubts whatever it is about.
    objects: bool = False
    has_verb: bool = False
    # Whether it says what its subject is, or is like, so that what follows is about that.
    defines: bool = False
    # Whether it only announces what the sentence before spoke of, as "Here are some examples" does.
    points_back: bool = False
    # Whether it says itself what its subject treats.
    has_own: bool = False
    aliases: list[tuple[Name, Name]] = field(default_factory=list)


def _sure(names: Names) -> list[Name]:
    return [name for name in names if name.is_sure]


class _Sentence:
    def __init__(self, pieces: Sequence[Piece], context: Context) -> None:
        self._pieces, self._context, self._parse = pieces, context, parse(pieces)
        self._qualifiers = [piece for piece in pieces if piece.means in QUALIFIERS]
        self._said = Said(has_verb=self._parse.has_verb)
        # The names that a remark in brackets speaks against, and those that have a purpose of their own.
        self._doubted: set[Name] = set()

    def read(self) -> Said:
        said, parsed = self._said, self._parse
        for phrase in parsed.phrases:
            said.aliases += phrase.aliases
            for names, pieces in phrase.remarks:
                remark = read_sentence(
                    pieces, replace(self._context.turned_to(names), subject=tuple(names), frame=None)
                )
                said.links += remark.links
                self._doubted |= set(names) if remark.objects else set()
        for statement in parsed.statements:
            self._add(statement)
        for each in parsed.settings:
            # "Anemia from blood loss"
            if each.word == "from" and each.host and not self._is_qualified(each.phrase.head.start):
                said.links += links_of(
                    Frame(Meaning.CAUSE),
                    [name for name in each.phrase.names if name.is_condition or name.is_drug],
                    [each.host],
                )
        self._add_purposes()
        for continuation in parsed.continuations:
            self._continue(*continuation)
        first = parsed.subjects[0] if parsed.subjects else None
        start = first.head.start if first else 0
        said.points_back = all(each.is_vague and not each.is_person for each in parsed.phrases)
        verbs = [
            each.cue
            for each in parsed.statements
            if each.cue.means in (*_AGAINST, Meaning.OTHER) and each.owner is first and each.cue.tag == Tag.VERB
        ]
        said.objects = self._is_qualified(start) or any(self._in_clause(cue.start, start) for cue in verbs)
        if first:
            is_named = not first.nouns or first.head.means in (*OFFERING, Meaning.DIFFERENTIAL)
            said.subject = tuple(name for name in self._names(first) if is_named and name.standing != "generic")
            said.defines = parsed.is_definition or any(
                each.owner is first and each.cue.means in (Meaning.SYMPTOM, Meaning.TREATMENT)
                for each in parsed.statements
            )
            said.has_own = (
                any(
                    link.relation in ("treated_by", "prevented_by") and link.object in first.names
                    for link in said.links
                )
                and not self._context.is_on_condition
            )
            if not self._is_qualified(start):
                said.leading = (
                    tuple(self._offered(first))
                    if not first.nouns or first.head.means in OFFERING or first.head.tag == Tag.NAME
                    else ()
                )
        if any(each.found and each.found.cue.scope == "sentence" for each in self._qualifiers):
            said.opens = HEARSAY
        elif self._is_qualified(self._pieces[-1].end) and not (said.opens and said.opens.denied):
            said.opens = DOUBTED
        return said

    def _in_clause(self, one: int, other: int) -> bool:
        return not any(min(one, other) < each <= max(one, other) for each in self._parse.breaks)

    def _is_qualified(self, place: int, negation: Piece | None = None) -> bool:
        """Whether a negation, warning or hedge bears on this place, other than the one that was understood."""
        return any(
            each.found and each is not negation and each.found.reaches(place, self._parse.breaks)
            for each in self._qualifiers
        )

    def _names(self, phrase: Phrase | None) -> list[Name]:
        """What a phrase stands for, which for a pronoun was named before."""
        context = self._context
        if phrase is None:
            return list(context.subject)
        head = phrase.head
        if head.tag == Tag.PRONOUN:
            if THE_CONDITION.fullmatch(head.text):
                return [name for name in context.subject if name.is_disease] or list(context.conditions)
            earlier = [each for each in self._parse.subjects if each.head.start < head.start and _sure(each.names)]
            if head.text.lower() in ("it", "they", "both", "these", "this", "all"):
                return list(earlier[-1].names if earlier else context.subject)
            return []
        if (
            head.tag == Tag.NAME
            and re.fullmatch(r"(?i)(?:[\w, -]+ )?(?:mis)?(?:use|role)", head.text)
            and not _sure(phrase.names)
        ):
            return list(context.drugs)
        if (
            not phrase.names
            and head.means in OFFERING
            and head.determiner in ("this", "these", "the", "both")
            and not phrase.owners
        ):
            return [name for name in context.subject if name.is_treatment] or list(context.drugs)
        return phrase.names

    def _offered(self, phrase: Phrase) -> list[Name]:
        own = {name for names, _ in phrase.purposes for name in names}
        return [name for name in phrase.names if name not in self._doubted and name not in own]

    def _add_purposes(self) -> None:
        """ "Ondansetron for nausea" needs no verb, and nor does "For nausea" after the drug's label."""
        above, parsed = self._context.frame, self._parse
        if (above and (above.denied or above.meaning in (*_AGAINST, Meaning.CAUSE))) or any(
            each.cue.means in (*_AGAINST, Meaning.SAFETY) for each in parsed.statements
        ):
            return
        supposed = [each.phrase for each in parsed.settings if each.word == "if" or each.word not in ("with", "on")]
        pairs = [pair for phrase in parsed.phrases if phrase not in supposed for pair in phrase.purposes]
        if not parsed.subjects and parsed.settings and parsed.settings[0].word == "for" and not parsed.has_verb:
            pairs.append((list(self._context.subject), parsed.settings[0].phrase))
        for drugs, purpose in pairs:
            frame = Frame(Meaning.PREVENTION if purpose.head.means == Meaning.PREVENTION else Meaning.TREATMENT)
            if not self._is_qualified(purpose.head.start):
                self._said.links += links_of(frame, drugs, [*purpose.names, *purpose.owners])

    def _settings(self, statement: Statement, words: Sequence[str]) -> Iterator[Setting]:
        """Those after the cue come first, then the others of its clause, then those that open the sentence."""
        at = statement.cue.start
        fitting = [
            each
            for each in self._parse.settings
            if each.word in words or ("with" in words and each.word.endswith(" with"))
        ]
        near = [
            each
            for each in fitting
            if self._in_clause(at, each.phrase.head.start) or (each.word == "if" and not each.is_fronted)
        ]
        yield from (each for each in near if each.phrase.head.start > at)
        yield from (each for each in reversed(near) if each.phrase.head.start < at)
        yield from (each for each in fitting if each.is_fronted)

    def _condition(self, statement: Statement, *, after: bool = False) -> tuple[Name, ...] | None:
        """The condition that the sentence names beside a cue. None leaves it to the section, and () to no one."""
        if statement.cue.means in (Meaning.AVOIDANCE, Meaning.REJECTION):
            later = [each for each in self._settings(statement, _WHERE) if each.phrase.head.start > statement.cue.start]
            if found := [
                name
                for each in later
                for name in each.phrase.names or each.phrase.owners
                if name.is_condition or name.is_state
            ]:
                return tuple(found)
        for setting in self._settings(statement, _WHERE):
            phrase = setting.phrase
            if after and phrase.head.start < statement.cue.start and not setting.is_fronted:
                continue
            named = self._names(phrase) if phrase.head.tag == Tag.PRONOUN else phrase.names or phrase.owners
            if found := [name for name in named if name.is_condition or name.is_state]:
                if (
                    setting.word != "if"
                    or statement.cue.means not in (Meaning.CAUSE, Meaning.SYMPTOM, Meaning.OFFER)
                    or (not setting.phrase.nouns and len(found) == 1 and statement.cue.means == Meaning.OFFER)
                ):
                    return tuple(found)
            elif (
                setting.word in ("for", "against")
                and any(name.standing == "phrase" for name in phrase.names)
                and not setting.is_fronted
            ):
                return ()
        return None

    def _add(self, statement: Statement) -> None:
        cue, members = statement.cue, statement.members
        frame, listed = self._of_noun(statement) if cue.tag == Tag.NOUN else self._of_verb(statement)
        if frame is None:
            return
        negation = (
            statement.negation if frame.meaning in _DENIABLE or re.match(r"effective|work|help", cue.text) else None
        )
        if negation and (
            negation.found is None
            or negation.found.cue.name != "denial"
            or (cue.tag == Tag.NOUN and not statement.is_asserted and frame.meaning != Meaning.INTERACTION)
        ):
            negation = None
        places = [cue.start, *([members.head.start] if members else [])]
        against = (
            self._against(statement) if frame.meaning in (*OFFERING, Meaning.PREVENTION) and not frame.denied else None
        )
        if (
            against
            and cue.tag == Tag.VERB
            and against.cue.means != Meaning.WORSENING
            and against.members is None
            and against.cue.start < cue.start
            and not against.negation
        ):
            # "is not recommended for treating"
            frame = replace(frame, denied=True)
        elif against or statement.is_supposed or any(self._is_qualified(place, negation) for place in places):
            frame = NOTHING
        frame = replace(frame, denied=frame.denied != bool(negation))
        is_mutual = cue.tag == Tag.VERB or _MUTUAL.search(" ".join(each.text for each in self._pieces))
        if (
            frame.meaning == Meaning.INTERACTION
            and is_mutual
            and len(_sure(about := self._context.about(frame))) > 1
            and not _sure(listed)
        ):
            self._said.links += [
                link for one, other in combinations(about, 2) for link in links_of(frame, [other], [one])
            ]
        if frame.meaning in OFFERING and frame.lists_agents:
            own = {
                name
                for phrase in (members, statement.owner)
                if phrase
                for names, _ in phrase.purposes
                for name in names
            }
            listed = [name for name in listed if name not in self._doubted and name not in own]
        if frame.meaning in (*OFFERING, Meaning.SYMPTOM) and frame.lists_agents:
            listed = [
                *listed,
                *(
                    name
                    for each in self._parse.settings
                    if each.word.endswith(" with") and each.host in listed
                    for name in each.phrase.names
                ),
            ]
        is_list = bool(_sure(listed)) and len(listed) > 1
        is_implied = frame.about is None and frame.lists_agents
        if is_implied and cue.tag == Tag.VERB and frame.meaning == Meaning.SYMPTOM and self._context.is_on_drugs:
            frame = Frame(Meaning.SIDE_EFFECT, False, denied=frame.denied)
        if not is_implied or self._may_imply(statement, frame):
            self._said.links += links_of(frame, listed, self._context.about(frame), is_list=is_list)
        self._open(statement, frame)

    def _against(self, statement: Statement) -> Statement | None:
        """A warning verb in the same clause, as in "avoid alcohol to prevent gout"."""
        others = (
            each
            for each in self._parse.statements
            if each.cue.means in _AGAINST and each.cue.tag == Tag.VERB and each is not statement
        )
        return next((each for each in others if self._in_clause(each.cue.start, statement.cue.start)), None)

    def _may_imply(self, statement: Statement, frame: Frame) -> bool:
        """Whether a cue that names no condition plainly speaks of the section's."""
        above, owner = self._context.frame, statement.owner
        if (
            above
            and above.meaning == Meaning.OTHER
            and not (statement.is_asserted and statement.members in self._parse.subjects)
        ):
            return False
        if statement.cue.tag == Tag.NOUN:
            return (
                statement.is_asserted
                or statement.members in self._parse.subjects
                or bool(owner)
                or "risk factor" in statement.cue.text
            )
        if frame.meaning == Meaning.CAUSE and statement.cue.found and statement.cue.found.cue.direction == "forward":
            return owner is not None and owner.head.tag == Tag.PRONOUN
        if frame.meaning == Meaning.SYMPTOM and (not owner or owner.head.text.lower() in _ONE_PERSON):
            return False
        return (
            frame.meaning not in (Meaning.OFFER, Meaning.AVOIDANCE)
            or self._context.is_on_condition
            or bool(above and above.meaning in OFFERING)
        )

    def _open(self, statement: Statement, frame: Frame) -> None:
        """A list may follow a cue whose names are still to come. Of several, one that names its owner wins."""
        members, opens = statement.members, self._said.opens
        is_last = statement.cue.end >= max(piece.end for piece in self._pieces if piece.tag != Tag.COLON)
        if statement.cue.tag == Tag.NOUN:
            is_known = statement.cue.determiner in ("these", "this", "your", "her", "his") or statement.is_supposed
            is_announced = (
                not self._parse.has_verb
                or statement.is_asserted
                or statement.is_announced
                or members in self._parse.subjects
                or is_last
            )
            is_open = (
                (frame.meaning != Meaning.OTHER or opens is None)
                and not is_known
                and (is_announced or bool(frame.about))
            )
            is_last |= statement.is_asserted and not _sure(members.names if members else ())
        else:
            is_open = (
                is_last
                or (members is not None and members.is_vague and members.head.tag != Tag.PRONOUN)
                or self._lacks_agents(statement)
            )
            is_open = is_open and (
                is_last or frame.meaning != Meaning.OFFER or (frame.about is not None and self._lacks_agents(statement))
            )
            is_open = is_open and not (
                members
                and members.nouns
                and frame.meaning in (Meaning.CAUSE, Meaning.SYMPTOM)
                and members.nouns[0].means != Meaning.CAUSE
            )
        if (frame.denied or _sure(members.names if members else ())) and not is_last:
            return
        if (
            self._parse.statements[0].cue.means == Meaning.OTHER
            and self._parse.statements[0].cue.tag == Tag.NOUN
            and self._parse.statements[0].members in self._parse.subjects[:1]
        ):
            self._said.opens = NOTHING
        elif is_open and (
            is_last or opens is None or opens.meaning == Meaning.OTHER or (opens.about is None and frame.about)
        ):
            self._said.opens = frame

    def _lacks_agents(self, statement: Statement) -> bool:
        """As in "many drugs treat gout"."""
        owner, found = statement.owner, statement.cue.found
        is_backward = found is not None and found.cue.direction == "backward"
        return (
            is_backward
            and owner is not None
            and owner.head.tag in (Tag.NAME, Tag.NOUN)
            and not _sure(self._names(owner))
        )

    def _of_noun(self, statement: Statement) -> tuple[Frame | None, Names]:
        cue, phrase = statement.cue, statement.members
        assert phrase is not None and cue.found is not None
        meaning, lists_agents = cue.found.cue.means, cue.found.cue.direction == "forward"
        about: Names | None = phrase.owners or None
        if about is None and statement.owner and not (statement.owner.is_person and not statement.owner.names):
            about = self._names(statement.owner)
        if about is None and lists_agents and meaning not in (Meaning.INTERACTION, Meaning.DIFFERENTIAL):
            about = self._condition(statement)
        if about is not None and all(name.standing == "generic" for name in about) and phrase.owners:
            about = None
        listed = self._names(phrase) if statement.is_asserted and (phrase.head.tag == Tag.PRONOUN) else phrase.names
        if meaning == Meaning.INTERACTION:
            partners = [name for each in self._settings(statement, ("with",)) for name in each.phrase.names]
            partners += [
                name for each in self._settings(statement, ("between",)) for name in each.phrase.names if not about
            ]
            if len(_sure(partners)) > 1 and any(each.word == "between" for each in self._parse.settings):
                about, partners = partners, []
            about, listed = about or self._context.subject or None, [*listed, *partners]
        is_mentioned = not statement.is_asserted and about is None
        if (meaning == Meaning.DRUG and about is None and (is_mentioned or phrase.head is not cue)) or (
            meaning in (*OFFERING, Meaning.PREVENTION) and not statement.is_asserted and phrase.head is not cue
        ):
            listed = []
        if (
            meaning != Meaning.COMPLICATION
            and "factor" not in cue.text
            and any(
                each.members is phrase
                and each.cue.tag == Tag.VERB
                and each.cue.means in (*_AGAINST, Meaning.OTHER, Meaning.TREATMENT, Meaning.PREVENTION)
                for each in self._parse.statements
            )
        ):
            return None, []
        return Frame(meaning, lists_agents, None if about is None else tuple(about)), listed

    def _of_verb(self, statement: Statement) -> tuple[Frame | None, Names]:
        cue, owner, members = statement.cue, statement.owner, statement.members
        subject = self._names(owner)
        objects = self._names(members) if members else []
        is_someone = (owner is None and not subject) or (owner is not None and owner.is_person and not owner.names)
        if cue.found is None:
            has_genes = any("gene" in name.kinds for name in objects)
            is_ill = owner is not None and (
                has_genes
                or (owner.is_person and owner.names and owner.head.text.lower() not in _ONE_PERSON)
                or owner.head.text.lower().startswith("affected")
            )
            return (Frame(Meaning.SYMPTOM, True, tuple(subject) or None), objects) if is_ill else (None, [])
        meaning = cue.found.cue.means
        if meaning == Meaning.OTHER:
            return NOTHING, []
        if cue.found.cue.direction == "forward":
            if cue.found.cue.scope == "clause":
                if (
                    members is None
                    and meaning == Meaning.AVOIDANCE
                    and any(each.phrase.head.start > cue.start for each in self._parse.settings)
                ):
                    return self._of_advice(statement, meaning, subject, [])
                return self._of_advice(
                    statement,
                    meaning,
                    objects,
                    [name for name in subject if name.is_condition or name.is_state] if owner else [],
                )
            about = None if is_someone or (owner and owner.nouns and not subject) else tuple(subject)
            if owner and owner.head.tag == Tag.PRONOUN and not any(name.is_condition for name in subject):
                about = None if meaning != Meaning.CAUSE else about
            taken = [
                name
                for each in self._settings(statement, (*_WITH, "if", "after", "from"))
                for name in each.phrase.names
                if name.is_drug
            ]
            if meaning == Meaning.SYMPTOM and owner and owner.is_person and taken:
                return Frame(Meaning.SIDE_EFFECT, False, tuple(taken)), objects
            if about is None and owner and owner.owners:
                about = tuple(owner.owners)
            return Frame(meaning, True, about), objects
        if cue.found.cue.scope == "clause":
            return self._of_advice(
                statement,
                meaning,
                objects if _sure(objects) and meaning == Meaning.SAFETY else subject,
                objects if meaning == Meaning.OFFER else [],
            )
        if (
            members
            and meaning == Meaning.CAUSE
            and any(
                noun.means in (Meaning.SYMPTOM, Meaning.SIDE_EFFECT, Meaning.COMPLICATION) for noun in members.nouns[:1]
            )
            and members.head.tag == Tag.NOUN
            and not members.owners
        ):
            return None, []
        if members and members.nouns and not objects:
            objects = members.owners
        elif members and members.owners and meaning == Meaning.TREATMENT:
            objects = [*members.owners, *objects]
        if meaning == Meaning.SIDE_EFFECT:
            return Frame(
                meaning,
                False,
                tuple(name for name in subject if name.is_treatment) or (None if self._context.is_on_drugs else ()),
            ), objects
        if self._lacks_agents(statement) or (
            members and members.is_vague and (meaning != Meaning.CAUSE or _ITS_FLARE.fullmatch(members.head.text))
        ):
            is_implied = members is not None and members.is_vague and not _sure(objects)
            if (
                is_implied
                and members
                and members.head.means != Meaning.SYMPTOM
                and not _ITS_COURSE.search(members.head.text)
            ):
                return NOTHING, []
            return Frame(meaning, True, None if is_implied else tuple(objects)), subject
        if meaning == Meaning.CAUSE and len(_sure(subject)) < len(subject) and len(subject) > len(objects):
            return Frame(meaning, True, tuple(objects)), subject
        return Frame(meaning, False, tuple(subject)), objects

    def _of_advice(
        self, statement: Statement, meaning: Meaning, agents: Names, named: Names
    ) -> tuple[Frame | None, Names]:
        """ "Avoid", "is used" and "is safe" take their condition, or their second drug, from the clause."""
        about = tuple(named) or self._condition(statement)
        partners = next(
            (
                each.phrase
                for each in self._settings(statement, _WITH)
                if not each.is_fronted or meaning != Meaning.OFFER
            ),
            None,
        )
        drugs = tuple(
            name
            for name in (self._names(partners) if partners else ())
            if name.is_treatment or "exposure" in name.kinds
        )
        is_denial = meaning == Meaning.SAFETY
        is_mutual = _MUTUAL.search(" ".join(each.text for each in self._pieces))
        if meaning == Meaning.INTERACTION and not drugs:
            return Frame(meaning, True, tuple(agents)) if is_mutual or not partners or (
                partners.is_vague and len(agents) == 1
            ) else NOTHING, []
        if is_mutual and meaning in (Meaning.AVOIDANCE, Meaning.SAFETY) and not drugs:
            return Frame(Meaning.INTERACTION, True, tuple(agents), is_denial), []
        if meaning == Meaning.INTERACTION or (
            meaning in (Meaning.AVOIDANCE, Meaning.SAFETY, Meaning.REJECTION) and drugs
        ):
            return Frame(Meaning.INTERACTION, True, tuple(agents), is_denial), drugs
        if meaning == Meaning.SAFETY:
            return Frame(Meaning.AVOIDANCE, True, self._condition(statement, after=True) or (), denied=True), agents
        if meaning == Meaning.REJECTION:
            first = next(self._settings(statement, _WHERE), None)
            is_for = (
                first is not None
                and first.word == "for"
                and not first.phrase.is_person
                and not any(name.is_state for name in first.phrase.names)
            )
            return Frame(Meaning.TREATMENT if is_for else Meaning.AVOIDANCE, True, about or (), denied=is_for), agents
        if meaning == Meaning.FAILURE:
            return Frame(Meaning.TREATMENT, True, about, denied=True), agents
        if meaning == Meaning.OFFER and not named and self._has_purpose(statement):
            return None, []
        if meaning == Meaning.OFFER and any(
            noun.means == Meaning.PREVENTION
            for each in self._settings(statement, ("for", "in", "as"))
            for noun in each.phrase.nouns
        ):
            meaning = Meaning.PREVENTION
        if meaning == Meaning.AVOIDANCE and (statement.negation or self._has_purpose(statement)):
            return NOTHING, []
        is_for_one = any(
            each.word != "with" and each.phrase.is_person and each.phrase.names for each in self._parse.settings
        )
        return Frame(meaning, True, about or (() if is_for_one and meaning == Meaning.AVOIDANCE else about)), agents

    def _has_purpose(self, statement: Statement) -> bool:
        """Whether "to treat gout" or "to rule out a clot" follows, which then says all."""
        ends = (statement.owner, statement.members)
        return any(
            each.cue.start > statement.cue.start
            and each.cue.means in (Meaning.TREATMENT, Meaning.PREVENTION, Meaning.OTHER)
            and each.owner in ends
            and each.owner is not None
            and self._in_clause(each.cue.start, statement.cue.start)
            and (
                each.cue.means != Meaning.TREATMENT
                or not each.members
                or each.members.is_vague
                or each.cue.text.startswith("treat")
                or any(name.is_condition for name in each.members.names)
            )
            for each in self._parse.statements
            if each.cue.tag == Tag.VERB
        )

    def _continue(self, heading: Phrase, phrase: Phrase | None) -> None:
        """ "These include" goes on with the list of the sentence before, or of the section."""
        if any(each.owner is heading or each.members is heading for each in self._parse.statements):
            return
        context, own = self._context, [name for name in heading.names if not phrase or name not in phrase.names]
        frame = context.carried or context.frame
        if (
            frame
            and not self._is_qualified(heading.head.start)
            and all(name.standing == "generic" or name.is_treatment for name in own)
        ):
            self._said.opens = frame
            listed = self._offered(phrase) if phrase else []
            for each in {frame, context.frame if context.frame and context.frame.meaning in OFFERING else frame}:
                self._said.links += links_of(each, listed, context.about(each), is_list=bool(_sure(listed)))


def read_sentence(pieces: Sequence[Piece], context: Context) -> Said:
    return (
        _Sentence(pieces, context).read()
        if pieces and not (context.frame and context.frame.meaning == Meaning.HEDGE)
        else Said()
    )
