"""The claims of one sentence, and what it leaves open for the list or the sentence after it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from medprobe.extraction.answers.clauses import AGAINST, Clauses
from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.frames import filled, lacks_agents
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.phrases import Phrase
from medprobe.extraction.answers.grammar.statements import Statement
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import (
    DOUBTED,
    HEARSAY,
    NOTHING,
    OFFERING,
    REMEDIES,
    Frame,
    Link,
    Names,
    are_akin,
    links_of,
    sure,
)
from medprobe.parsing.cues import Meaning
from medprobe.relations import CAUSES

_DENIABLE = (
    Meaning.CAUSE,
    Meaning.SYMPTOM,
    Meaning.SIDE_EFFECT,
    Meaning.TREATMENT,
    Meaning.PREVENTION,
    Meaning.INTERACTION,
)
# "A fever that does not respond to aspirin" is one patient's, and "not typical of" is no denial.
_NEVER_DENIED = re.compile(r"respond|improve|typical|characteristic|consistent|indicat|suggest|show")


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
    # Whether it tells of its subject's harms, or names a condition for it that is not the section's.
    has_own: bool = False
    aliases: list[tuple[Name, Name]] = field(default_factory=list)


class _Sentence:
    def __init__(self, clauses: Clauses) -> None:
        self._clauses, self._context, self._parse = clauses, clauses.context, clauses.parse
        self._said = Said(has_verb=self._parse.has_verb)
        # No list of remedies takes a name that has its own purpose, or that a remark in brackets speaks against.
        self._apart = {name for phrase in self._parse.phrases for names, _ in phrase.purposes for name in names}

    def read(self) -> Said:
        said, clauses = self._said, self._clauses
        for phrase in self._parse.phrases:
            said.aliases += phrase.aliases
            for names, pieces in phrase.remarks:
                remark = read_sentence(
                    pieces, replace(self._context.turned_to(names), subject=tuple(names), frame=None)
                )
                said.links += remark.links
                self._apart |= set(names) if remark.objects else set()
        for statement in self._parse.statements:
            self._add(statement)
        self._add_verbless()
        for continuation in self._parse.continuations:
            self._continue(*continuation)
        self._describe_subject()
        if any(each.found and each.found.cue.scope == "sentence" for each in clauses.qualifiers):
            said.opens = HEARSAY
        elif clauses.is_qualified(clauses.pieces[-1].end) and not (
            said.opens and (said.opens.denied or said.opens.meaning == Meaning.AVOIDANCE)
        ):
            said.opens = DOUBTED
        return said

    def _add(self, statement: Statement) -> None:
        if (found := filled(self._clauses, statement)) is None:
            return
        frame, members = self._qualified(statement, found.frame), list(found.members)
        about = self._context.about(frame)
        if frame.lists_agents and frame.meaning in (*OFFERING, Meaning.SYMPTOM):
            words = ("with",) if frame.meaning in OFFERING else ()
            beside = (
                each
                for each in self._parse.settings
                if (each.word.endswith(" with") or each.word in words) and each.host in members
            )
            members += [name for each in beside for name in each.phrase.names]
            members = [name for name in members if frame.meaning == Meaning.SYMPTOM or name not in self._apart]
            members = [name for name in members if statement.cue.tag == Tag.VERB or not name.is_habit]
        if frame.meaning == Meaning.INTERACTION and not sure(members):
            if (statement.cue.tag == Tag.VERB and not statement.members) or self._clauses.is_mutual:
                self._add_pairs(frame, about)
        elif frame.about is not None or not frame.lists_agents or self._may_imply(statement, frame, members):
            self._said.links += links_of(frame, members, about, is_list=len(members) > 1 and bool(sure(members)))
        if (
            frame.meaning == Meaning.CAUSE
            and not frame.lists_agents
            and not frame.denied
            and any(name.is_drug for name in about)
        ):
            self._add_combination(statement, about)
        self._open(statement, frame)

    def _add_pairs(self, frame: Frame, drugs: Names) -> None:
        for one, other in combinations(drugs, 2):
            self._said.links += links_of(frame, [other], [one])

    def _add_combination(self, statement: Statement, drugs: Names) -> None:
        """ "Taking A with B can cause harm" and "A causes harm when combined with B"."""
        frame = Frame(Meaning.INTERACTION)
        taken = (
            each
            for each in self._parse.settings
            if each.word.endswith("with") and (each.start < statement.cue.start or each.host is None)
        )
        if partners := [name for each in taken for name in each.phrase.names if name.is_drug]:
            self._said.links += links_of(frame, partners, drugs)
        elif self._clauses.is_mutual:
            self._add_pairs(frame, drugs)

    def _qualified(self, statement: Statement, frame: Frame) -> Frame:
        """The frame, denied by the negation before its cue; or nothing, if anything else qualifies it."""
        clauses, cue, negation = self._clauses, statement.cue, statement.negation
        is_deniable = frame.meaning in _DENIABLE or re.match(r"effective|work|help", cue.text)
        is_said = cue.tag != Tag.NOUN or statement.is_asserted or frame.meaning == Meaning.INTERACTION
        is_plain = (
            negation and negation.found and negation.found.cue.name == "denial" and not _NEVER_DENIED.match(cue.text)
        )
        negation = negation if is_deniable and is_said and is_plain else None
        places = [cue.start, *([statement.members.head.start] if statement.members else [])]
        # A further warning takes nothing from "is contraindicated", though "avoid skipping" is another matter.
        is_warning = frame.meaning == Meaning.AVOIDANCE and not frame.denied and statement.members is None
        allowed = Meaning.WARNING if is_warning else None
        if statement.is_supposed or any(clauses.is_qualified(place, negation, allowed) for place in places):
            return NOTHING
        if frame.meaning in REMEDIES and not frame.denied and (against := clauses.against(statement)):
            # "Is not recommended for treating" denies the treatment.
            is_passive = against.members is None and against.cue.start < cue.start and not against.negation
            return replace(frame, denied=True) if is_passive and cue.tag == Tag.VERB and not negation else NOTHING
        return replace(frame, denied=frame.denied != bool(negation))

    def _may_imply(self, statement: Statement, frame: Frame, members: Names) -> bool:
        """Whether a cue that names no condition plainly speaks of the section's."""
        context, owner = self._context, statement.owner
        is_subject = statement.members in self._parse.subjects
        if frame.denied and not context.is_near:
            return False
        if context.frame and context.frame.meaning == Meaning.OTHER:
            return statement.is_asserted and is_subject
        if statement.cue.tag == Tag.NOUN:
            return statement.is_asserted or is_subject or bool(owner) or "risk factor" in statement.cue.text
        if frame.meaning == Meaning.CAUSE and statement.cue.found and statement.cue.found.cue.direction == "forward":
            return owner is not None and owner.head.tag == Tag.PRONOUN
        if frame.meaning == Meaning.SYMPTOM:
            # "You may notice" holds for anyone, and "she notices" for one patient.
            is_modal = any(
                each.tag == Tag.MODAL and each.text in ("may", "might", "can") for each in self._clauses.pieces
            )
            return owner is not None and (
                not owner.is_one_person or (is_modal and context.is_near and not frame.denied)
            )
        if frame.meaning in (Meaning.OFFER, Meaning.AVOIDANCE):
            is_disease = any(name.is_disease for name in context.conditions)
            is_meant = context.offers or context.is_near or (context.is_on_condition and is_disease)
            is_meant = is_meant if frame.meaning == Meaning.OFFER else context.is_near and is_disease
            return (
                is_meant
                and not self._sets_another_condition()
                and (context.offers or not context.is_on_drugs or is_disease)
            )
        return True

    def _sets_another_condition(self) -> bool:
        named = (
            name
            for each in self._parse.settings
            if each.word in ("for", "in", "if")
            for name in self._clauses.conditions_in(each)
        )
        return any(not any(are_akin(name, topic) for topic in self._context.conditions) for name in named)

    def _open(self, statement: Statement, frame: Frame) -> None:
        """A list may follow a cue whose names are still to come. Of several, one that names its owner wins."""
        said, members, first = self._said, statement.members, self._parse.statements[0]
        is_last = not any(
            each.start >= statement.cue.end and each.tag not in (Tag.COLON, Tag.PREPOSITION)
            for each in self._clauses.pieces
        )
        is_filled = members is not None and members.has_terms and not lacks_agents(self._clauses, statement)
        is_last |= statement.is_asserted and not is_filled
        is_last |= (
            statement.cue.tag == Tag.VERB
            and not frame.lists_agents
            and members is None
            and self._clauses.pieces[-1].tag == Tag.COLON
        )
        if first.cue.means == Meaning.OTHER and first.cue.tag == Tag.NOUN and first.members in self._parse.subjects[:1]:
            said.opens = NOTHING
        elif frame.meaning in OFFERING and not frame.about and self._is_narrowed(statement):
            said.opens = said.opens or NOTHING
        elif (is_last or not (frame.denied or is_filled)) and self._announces(statement, frame, is_last=is_last):
            before = said.opens
            # In "these causes should be considered:" the noun has said it.
            is_last &= not (
                frame.meaning == Meaning.OFFER and statement.owner is not None and bool(statement.owner.nouns)
            )
            if is_last or before is None or before.meaning == Meaning.OTHER or (before.about is None and frame.about):
                said.opens = frame

    def _is_narrowed(self, statement: Statement) -> bool:
        """ "Drugs that ..." are whatever the rest says, and no treatments otherwise."""
        following = next((each for each in self._clauses.pieces if each.start >= statement.cue.end), None)
        return (
            statement.cue.means == Meaning.DRUG
            and following is not None
            and following.tag in (Tag.RELATIVE, Tag.VERB, Tag.ACT)
        )

    def _announces(self, statement: Statement, frame: Frame, *, is_last: bool) -> bool:
        members = statement.members
        if statement.cue.tag == Tag.NOUN:
            is_known = statement.cue.determiner in ("these", "this", "your", "her", "his") or statement.is_supposed
            is_main = not self._parse.has_verb or statement.is_announced or members in self._parse.subjects
            is_aside = frame.meaning == Meaning.OTHER and self._said.opens
            return not is_known and not is_aside and (is_main or is_last or statement.is_asserted or bool(frame.about))
        if is_last or frame.meaning == Meaning.OFFER:
            return is_last or (frame.about is not None and lacks_agents(self._clauses, statement))
        # In "causes many symptoms" the noun says more than the verb.
        if members and members.nouns and frame.meaning in (Meaning.CAUSE, Meaning.SYMPTOM):
            return members.nouns[0].means == Meaning.CAUSE
        is_vague = members is not None and members.is_vague and members.head.tag != Tag.PRONOUN
        return is_vague or lacks_agents(self._clauses, statement)

    def _add_verbless(self) -> None:
        """ "Anemia from blood loss", "ondansetron for nausea", and "For nausea" after the drug's label."""
        above, parsed, clauses = self._context.frame, self._parse, self._clauses
        for each in parsed.settings:
            is_told_apart = any(verb.cue.means == Meaning.OTHER for verb in clauses.verbs)
            if each.word == "from" and each.host and not is_told_apart and not clauses.is_qualified(each.start):
                causes = [name for name in each.phrase.names if name.is_condition or name.is_drug]
                self._said.links += links_of(Frame(Meaning.CAUSE), causes, [each.host])
        is_warned = above and (above.denied or above.meaning in (*AGAINST, Meaning.CAUSE))
        if is_warned or any(each.cue.means in (*AGAINST, Meaning.SAFETY) for each in parsed.statements):
            return
        aside = [each.phrase for each in parsed.settings if each.word not in ("with", "on")]
        pairs = [pair for phrase in parsed.phrases if phrase not in aside for pair in phrase.purposes]
        if not parsed.subjects and not parsed.has_verb:
            pairs += [(list(self._context.subject), each.phrase) for each in parsed.settings[:1] if each.word == "for"]
        for drugs, purpose in pairs:
            frame = Frame(Meaning.PREVENTION if purpose.head.means == Meaning.PREVENTION else Meaning.TREATMENT)
            if not clauses.is_qualified(purpose.head.start):
                self._said.links += links_of(frame, drugs, [*purpose.names, *purpose.owners])

    def _continue(self, heading: Phrase, phrase: Phrase | None) -> None:
        """ "These include" goes on with the list of the sentence before, or of the section."""
        context, members = self._context, phrase.names if phrase else []
        frame = context.carried or context.frame
        is_used = any(heading in (each.owner, each.members) for each in self._parse.statements)
        is_group = all(name in members or name.standing == "generic" or name.is_treatment for name in heading.names)
        if frame and is_group and not is_used and not self._clauses.is_qualified(heading.head.start):
            self._said.opens = frame
            members = [name for name in members if name not in self._apart]
            for each in dict.fromkeys([frame, context.frame if context.frame and context.offers else frame]):
                self._said.links += links_of(each, members, context.about(each), is_list=bool(sure(members)))

    def _describe_subject(self) -> None:
        said, clauses, parsed = self._said, self._clauses, self._parse
        first = parsed.subjects[0] if parsed.subjects else None
        start = first.head.start if first else 0
        own = [each.cue for each in clauses.verbs if each.owner is first]
        warns = any(cue.means in (*AGAINST, Meaning.OTHER) and clauses.share_clause(cue.start, start) for cue in own)
        topics = {name.key for name in self._context.conditions}
        harms = self._context.offers and any(
            link.relation == CAUSES and link.object.key in topics and link.subject.is_treatment for link in said.links
        )
        said.objects = warns or harms or clauses.is_qualified(start)
        said.points_back = all(each.is_vague and not each.is_person for each in parsed.phrases)
        if first is None:
            return
        is_named = not first.nouns or first.head.means in OFFERING
        if is_named or first.head.means == Meaning.DIFFERENTIAL:
            said.subject = tuple(name for name in clauses.names(first) if name.standing != "generic")
        said.defines = parsed.is_definition or any(cue.means in (Meaning.SYMPTOM, Meaning.TREATMENT) for cue in own)
        is_linked = any(link.object in first.names and link.subject.is_condition for link in said.links)
        is_harmful = bool(own) and own[0].means in (Meaning.CAUSE, Meaning.ASSOCIATION, Meaning.SIDE_EFFECT)
        said.has_own = is_harmful or (is_linked and not self._context.is_on_condition) or self._sets_another_condition()
        if is_named and not clauses.is_qualified(start):
            said.leading = tuple(name for name in first.names if name not in self._apart)


def read_sentence(pieces: Sequence[Piece], context: Context) -> Said:
    is_hearsay = context.frame is not None and context.frame.meaning == HEARSAY.meaning
    return _Sentence(Clauses(pieces, context)).read() if pieces and not is_hearsay else Said()
