"""The links that one sentence states. Each cue joins the names on its two sides; what fits no rule is left unread."""

import re
from collections.abc import Sequence
from dataclasses import replace

from medprobe.readers.answers.cues import (
    ADVERB,
    ADVICE,
    AUXILIARY,
    CULPRITS,
    DAMAGES,
    DOUBT,
    EXAMPLES,
    HARMS,
    INVERSE,
    NEGATION,
    PERSON,
    Cue,
    Role,
)
from medprobe.readers.answers.grammar import CHAINED, VERB, Clause, Group, Stretch, clauses, contrasts
from medprobe.readers.answers.kinds import placed_by_kind
from medprobe.readers.answers.links import Frame, Link
from medprobe.readers.answers.names import PREPOSITION, Name, Skeleton
from medprobe.readers.answers.scope import Said, Scope

_OF = re.compile(
    rf"(?: (?:that (?:are|is) )?(?:{ADVERB} )?(?:used|available|of choice|associated|linked|seen))? (?:of|for|in|with"
    rf"|from|to(?: treat)?|against)(?: {PERSON} with)? (?:(?!(?:{PREPOSITION}|{EXAMPLES}|includ\w+"
    rf"|{AUXILIARY}) )[\w-]+ ){{0,2}}"
)
_OFFERS = re.compile(
    r"\b(?:includ\w+|involv\w+|are|is|be|consists? of|compris\w+|ranges? from|(?:rel(?:y|ies)|rests?|cent\w+) on|uses?"
    rf"|(?:begin|start)s? with|through|{EXAMPLES})\b|^ with\b"
)
_CONTINUES = re.compile(
    rf"\s*(?:(?:they|these|others?|(?:\w+ )?(?:examples|ones)|some(?: of these)?) )?(?:(?:{AUXILIARY}"
    rf"|{ADVERB}) )*include\b"
)
_CANCER = re.compile(r"(?:cancer|tumou?r|oma|leuka?emia)$")
_RELIEVES = re.compile("reliev|control|reduc|eas|manag|slow|improv|alleviat|lower|suppress")
_SOMEONE = re.compile(rf"\s*(?:[^,]*, )?(?:(?:some|many|most|affected|infected) )?(?:{PERSON}|you|some|many|others)\b")
_NO_OBJECT = re.compile(
    rf"(?:\W|\b(?:{ADVERB}|at all|here|either|symptoms?|the|your|worse|too|overall|survival|outcomes?|prognosis"
    rf"|mortality|disease|progression)\b)*(?: in {PERSON}\b.*)?"
)
_GIVEN = re.compile(
    r"used|prescribed|recommended|given|administered|approved|indicated|effective|beneficial|preferred|added|performed"
    r"|offered|tried|reserved|useful|helpful"
)
_DENIES_USE = re.compile(r"(?:in)?effective|help|work|recommended|beneficial|useful|indicated")


def read_sentence(skeleton: Skeleton, scope: Scope) -> Said:
    said, text = Said(), skeleton.text.rstrip(" .!:")
    for part in contrasts(text):
        if DOUBT.search(text, *part[:2]) or ADVICE.search(text, *part[:2]):
            said.opens = (Frame(Role.OTHER),)
            continue
        stretches = list(clauses(text, part))
        for place, (start, end, is_condition) in enumerate(stretches):
            names = {at - start: _meant(name, scope) for at, name in skeleton.names.items() if start <= at < end}
            clause = Clause(
                text[start:end], {at: name for at, name in names.items() if name}, _antecedent(text[start:end], scope)
            )
            if is_condition:
                # "If you have asthma, avoid aspirin" is about asthma.
                setting = clause.placed("setting")
                scope = replace(scope, condition=setting[0], frames=()) if setting and not start else scope
                continue
            reader = _Reader(clause, scope, continues=text[start - 1 : start] == ";" and bool(said.links))
            said.links += _warnings(clause, scope, skeleton, stretches[place + 1 :]) or reader.links
            said.opens = reader.opens or said.opens
            if not start:
                said.leading, said.is_list = reader.leading(), bool(clause.subject_group) and not clause.has_verb
            elif said.is_list and not clause.has_verb and text[start - 1] == ";":
                said.leading += reader.leading()
            keeps = scope.is_explaining and not start and not clause.subject and not _SOMEONE.match(clause.text)
            drugs = _treatments([each.object for each in reader.links])
            subject = clause.subject if clause.subject_group else drugs or clause.subject
            scope = replace(scope, subject=scope.subject if keeps else subject, topic=reader.topic())
    said.subject, said.topic = scope.subject, scope.topic
    return Said(opens=said.opens, subject=said.subject) if text.endswith("?") else said


def _warnings(clause: Clause, scope: Scope, skeleton: Skeleton, later: Sequence[Stretch]) -> list[Link]:
    """ "Do not take aspirin if you have asthma" is about asthma, whatever the text is about."""
    warns = any(cue.role in (Role.AVOIDED, Role.CONTRAINDICATION) for cue in clause.verbs)
    if not (warns and later and later[0].is_condition):
        return []
    names = [name for at, name in skeleton.names.items() if later[0].start <= at < later[0].end and name.is_condition]
    drugs = _treatments([name for group in clause.groups for name in group.sure]) or clause.subject
    return scope.links(Frame(Role.AVOIDED, tuple(names)), drugs) if names else []


def _antecedent(clause: str, scope: Scope) -> tuple[Name, ...]:
    """With no name before it, "it" is the disease, except among causes and treatments."""
    if scope.drugs and (not scope.condition or scope.has(Role.SIDE_EFFECT, Role.CONTRAINDICATION)):
        return _treatments(scope.subject) or scope.drugs
    if (
        scope.condition
        and scope.subject
        and "gene" in scope.subject[0].kinds
        and re.match(r"\s*this (?!§|gene|mut)", clause)
    ):
        return (scope.condition,)
    is_about_disease = not (
        scope.is_on_treatment or scope.is_explaining or scope.has(*CULPRITS, Role.SIDE_EFFECT, Role.OTHER)
    )
    if (
        not scope.subject
        and scope.condition
        and is_about_disease
        and re.match(r"\s*(?:[^,]*, )?(?:it|this (?:can|may|causes|leads|results))\b", clause)
    ):
        return (scope.condition,)
    return scope.subject


def _meant(name: Name, scope: Scope) -> Name | None:
    """ "The tumor" and "ulcers" stand for the concept in a text on a tumor or on peptic ulcers."""
    word, about = (
        name.text.lower().removesuffix("s"),
        scope.condition.text.lower().removesuffix("s") if scope.condition else "",
    )
    is_short_form = name.is_condition and (
        about.endswith(f" {word}") or (word in ("tumor", "tumour", "cancer") and _CANCER.search(about))
    )
    if name.standing != "implied" and not (is_short_form and not word.endswith(("pain", "failure"))):
        return name
    return scope.condition and replace(scope.condition, span=name.span)


def _conditions(names: Sequence[Name]) -> tuple[Name, ...]:
    return tuple(name for name in names if name.is_condition)


def _treatments(names: Sequence[Name]) -> tuple[Name, ...]:
    return tuple(name for name in names if name.is_treatment)


class _Reader:
    """Reads one clause, cue by cue."""

    def __init__(self, clause: Clause, scope: Scope, *, continues: bool) -> None:
        self._clause, self._scope, self._text = clause, scope, clause.text
        self.links: list[Link] = []
        self.opens: tuple[Frame, ...] = ()
        self._read_to = 0
        if scope.topic and (found := _CONTINUES.match(self._text)):
            self.opens = (scope.topic,)
            self._take(scope.topic, clause.listed(found.end(), self._next_verb(found.end()), phrases=True))
        elif scope.topic and continues and not clause.has_verb:
            self._take(scope.topic, clause.listed(0, len(self._text)))
        if clause.cues and clause.cues[0].role == Role.TREATMENT and clause.cues[0].form == "noun" and not scope.frames:
            self._scope = replace(scope, topic=Frame(Role.TREATMENT, denied=bool(NEGATION.search(self._text))))
        for cue in clause.cues:
            if cue.start >= self._read_to:
                (self._read_noun if cue.form == "noun" else self._read_verb)(cue)
        for frame, members in list(placed_by_kind(clause, self._scope, self.links)):
            if self._take(frame, members) and frame.role != Role.TREATMENT:
                self.opens = (frame,)

    def leading(self) -> tuple[Name, ...]:
        clause, group = self._clause, self._clause.subject_group
        if not clause.has_verb and re.match(PERSON, self._text) and self._scope.has(Role.CAUSE, Role.CONTRAINDICATION):
            return tuple(name for each in clause.groups if each.place == "setting" for name in each.sure)
        if not group or group.used or NEGATION.search(self._text):
            return ()
        if clause.verbs and clause.verbs[0].role in (Role.CONTRAINDICATION, Role.WORSENED, Role.AVOIDED):
            return ()
        return tuple(clause.listed(0, clause.verb_at, phrases=not clause.has_verb))

    def topic(self) -> Frame | None:
        if any(each.relation == "treated_by" for each in self.links):
            return Frame(Role.TREATMENT)
        nouns = [cue for cue in self._clause.cues if cue.form == "noun" and cue.start < self._clause.verb_at]
        if nouns and nouns[0].role == Role.TREATMENT and DAMAGES.search(self._text):
            return Frame(Role.AVOIDED)
        if nouns and nouns[0].role == Role.TREATMENT and not self.links and not NEGATION.search(self._text):
            return Frame(Role.TREATMENT)
        return self.opens[-1] if self.opens else None if self.links else self._scope.topic

    def _take(self, frame: Frame, members: Sequence[Name]) -> bool:
        links = self._scope.links(self._scope.within(frame), members)
        self.links += links
        for group in self._clause.groups:
            group.used |= bool(links) and any(name is member for name in group.names for member in members)
        return bool(links)

    def _next(self, position: int) -> Cue | None:
        return next((cue for cue in self._clause.cues if cue.start >= position), None)

    def _before(self, cue: Cue) -> Cue | None:
        return next((each for each in reversed(self._clause.cues) if each.end <= cue.start), None)

    def _next_verb(self, position: int) -> int:
        return next((cue.start for cue in self._clause.verbs if cue.start >= position), len(self._text))

    def _end_of_list(self, position: int, role: Role) -> int:
        """A list runs to the next cue, but past "drugs such as", which only sorts it."""
        cues = (cue for cue in self._clause.cues if cue.start >= position)
        stops = (cue for cue in cues if cue.form == "verb" or cue.role not in (role, Role.TREATMENT))
        return next((cue.start for cue in stops), len(self._text))

    def _read_noun(self, cue: Cue) -> None:
        clause, earlier = self._clause, self._before(cue)
        gap = self._text[earlier.end : cue.start] if earlier else ""
        end = cue.end
        # "Side effects of treatment" are side effects.
        while (later := self._next(end)) and later.form == "noun" and _OF.fullmatch(self._text, end, later.start):
            if cue.role == Role.TREATMENT:
                break
            end = later.end
        owner = next((group for group in clause.groups if _OF.fullmatch(self._text, end, group.start)), None)
        if owner:
            clause.split_examples(owner)
        self._read_to = end = owner.start + 1 if owner else end
        frame = self._frame_of(cue, owner or clause.owner_before(cue))
        is_listed = earlier and earlier.role in CULPRITS and cue.role == Role.TREATMENT
        is_governed = not VERB.search(gap) and ("," not in gap or is_listed)
        governor = earlier if earlier and earlier.form == "verb" and is_governed else None
        if governor:
            frame = self._under_verb(governor, frame)
        elif VERB.search(self._text, 0, cue.start) and not re.search(
            rf"\b(?!as |of ){PREPOSITION} $", self._text[: cue.start]
        ):
            self._read_predicate(cue, frame)
        if cue.role == Role.TREATMENT and self._only_names_drugs(cue):
            self.opens = self.opens or (frame,)
            return
        stop = self._end_of_list(end, frame.role)
        if offer := _OFFERS.search(self._text[end:stop]):
            start = end + offer.end()
            is_denied = NEGATION.search(self._text[end : start + 4].replace("not limited", ""))
            members = clause.listed(
                start,
                stop,
                phrases=offer[0] in ("include", "includes")
                or (offer[0] == "are" and frame.role == Role.SYMPTOM and "," in self._text[start:stop]),
            )
            self._take(replace(frame, denied=frame.denied or bool(is_denied)), members)
            frame = replace(frame, denied=frame.denied or bool(is_denied))
        if governor and governor.role == Role.OTHER:
            self.opens = (Frame(Role.OTHER),)
        elif earlier and earlier.form == "noun" and gap.strip() in ("and", "&", "or", ",", "/", ", and"):
            self.opens = (*(replace(each, about=each.about or frame.about) for each in self.opens), frame)
        elif not self.opens or governor or cue.role not in (Role.TREATMENT, Role.OTHER):
            self.opens = (frame,)

    def _frame_of(self, noun: Cue, owner: Group | None) -> Frame:
        clause, role = self._clause, noun.role
        named = owner.sure if owner else ()
        if role == Role.EFFECT and _treatments(named):
            role = Role.SIDE_EFFECT
        if role in (Role.SIDE_EFFECT, Role.CONTRAINDICATION):
            about = _treatments(named) or clause.placed("taking") or _treatments(clause.subject)
        elif role == Role.TREATMENT:
            about = _conditions(named)
        else:
            about = named if role == Role.EFFECT else _conditions(named)
            about = about or clause.placed("setting", 0, min(clause.verb_at, noun.start) or 1)
        if owner and about and about[0] in named:
            owner.used = True
        return Frame(role, about, clause.is_denied(noun))

    def _only_names_drugs(self, noun: Cue) -> bool:
        """ "Drugs such as ibuprofen can cause ulcers" names drugs, but does not offer them."""
        verb = next((cue for cue in self._clause.verbs if cue.start > noun.start), None)
        if verb and verb.role not in (Role.TREATED, Role.TREATMENT) and noun.start < self._clause.verb_at:
            return not re.search(r"\b(?:includes?|involves?|(?:is|are) §)(?!\w)", self._text[noun.end : verb.start])
        is_mere = re.match("medic|drug|agent", noun.text)
        return bool(is_mere) and (self._scope.has(*HARMS, Role.OTHER) or any(f.role in HARMS for f in self.opens))

    def _under_verb(self, verb: Cue, frame: Frame) -> Frame:
        """ "Asthma causes symptoms such as" is about asthma, and "caused by drugs such as" still lists causes."""
        subject = self._clause.subject_of(verb) or ()
        if verb.role == Role.EFFECT and subject and not frame.about:
            role = (
                Role.SIDE_EFFECT if subject[0].is_treatment else frame.role if subject[0].is_condition else Role.EFFECT
            )
            return Frame(role, subject, frame.denied)
        if verb.role in (Role.SYMPTOM, Role.LINKED) and not frame.about:
            return replace(frame, about=_conditions(subject))
        if verb.role in (Role.AVOIDED, Role.CAUSE, Role.AGGRAVATOR) and self.opens:
            return self.opens[0]
        return Frame(Role.OTHER) if verb.role == Role.OTHER and frame.role != Role.EFFECT else frame

    def _read_predicate(self, noun: Cue, frame: Frame) -> None:
        """ "Smoking is a major cause of emphysema." """
        copula = [found.start() for found in VERB.finditer(self._text, 0, noun.start)][-1]
        members = self._clause.subject_of(replace(noun, start=copula, text="is"))
        has_other_owner = not frame.about and re.match(rf" (?:of|for) (?!it\b|choice|{PERSON})", self._text[noun.end :])
        if noun.role == Role.TREATMENT and (self._scope.has(*HARMS) or re.match("medic|drug|agent", noun.text)):
            has_other_owner = not frame.about and not re.search("choice|line", self._text)
        if members and not (has_other_owner and (noun.role != Role.TREATMENT or not self._scope.is_on_treatment)):
            between = [cue for cue in self._clause.cues if copula < cue.start < noun.start and cue.role != noun.role]
            if not between and re.match(r"(?:is|are|was|were|be|been|being|remains?)\b", self._text[copula:]):
                self._take(frame, members)

    def _read_verb(self, cue: Cue) -> None:
        clause, later = self._clause, self._next(cue.end)
        first = clause.first_of_chain(cue)
        subject = clause.subject_of(first)
        if subject is None and cue.text == "accompanied by" and self.links:
            subject = ()
        is_chained = later and later.form == "verb" and CHAINED.fullmatch(self._text, cue.end, later.start)
        if later and is_chained and cue.role == Role.TREATED and later.role in (Role.TREATED, Role.OTHER):
            return
        is_blocked = first.role == Role.OTHER and " and " not in self._text[first.end : cue.start]
        if cue.role == Role.OTHER or subject is None or is_blocked:
            ends_here = self._text[cue.end :].strip() in ("", "by", "with", "through", "using")
            self.opens = (
                (Frame(Role.OTHER),) if not self.opens or (ends_here and cue.role == Role.OTHER) else self.opens
            )
        elif cue.role in INVERSE:
            self._read_from_subject(cue, subject)
        else:
            self._read_about_subject(cue, subject)

    def _read_about_subject(self, cue: Cue, subject: tuple[Name, ...]) -> None:
        """The subject is caused by, shows or is treated with what follows."""
        clause, scope, role = self._clause, self._scope, cue.role
        before = self._text[: cue.start]
        is_someone = bool(_SOMEONE.match(before) or before.endswith("common to ")) and not re.search(
            r"\b(?:who|that) (?:\w+ )?$", before
        )
        if cue.text in ("have", "has", "get") and (not is_someone or scope.has(Role.CAUSE)):
            return
        if cue.text in ("use", "add", "give", "take", "try") and not (is_someone or CHAINED.fullmatch(before)):
            return
        if cue.text.endswith("s with") and (earlier := self._before(cue)) and earlier.role == Role.TREATMENT:
            role = Role.TREATMENT
        about = subject if role in (Role.LINKED, Role.PROCESS) else _conditions(subject)
        drugs = clause.placed("taking") or _treatments(subject)
        if role == Role.SIDE_EFFECT or (role == Role.SYMPTOM and (drugs or scope.has(Role.SIDE_EFFECT))):
            role, about = Role.SIDE_EFFECT, drugs
        elif role == Role.SYMPTOM and not any("disease" in name.kinds for name in about):
            role, about = Role.EFFECT if scope.has(Role.EFFECT) else role, clause.placed("setting", 0, cue.start or 1)
        elif role in (Role.CAUSE, Role.AGGRAVATOR, Role.LINKED) and not about:
            is_implied = clause.is_pronoun and (cue.start or not cue.text.startswith(("due", "because")))
            is_implied = is_implied and (not scope.is_explaining or scope.has(Role.CAUSE))
            if not (is_implied or cue.text.startswith("what")) or (
                subject and (role != Role.CAUSE or scope.is_explaining)
            ):
                return
        elif role == Role.TREATMENT and (drugs or (scope.has(*HARMS) and not about)):
            return
        elif not about and (role != Role.TREATMENT or before.lstrip().startswith("for ")):
            about = clause.placed("setting")
        lists = bool(re.match("experienc|present|manifest|complain", cue.text))
        members = clause.listed(cue.end, self._end_of_list(cue.end, role), phrases=lists)
        # What people "develop" is a complication, unless there are plain symptoms among it.
        if role == Role.SYMPTOM and cue.text.startswith("develop") and not scope.has(Role.SYMPTOM):
            is_open = members or not self._text[cue.end :].strip()
            role = Role.EFFECT if is_open and not any(name.is_mere_symptom for name in members) else role
        frame = Frame(role, about, clause.is_denied(cue))
        self._take(frame, members)
        if not self.opens or (not members and role != Role.TREATMENT):
            self.opens = (frame,)

    def _read_from_subject(self, cue: Cue, subject: tuple[Name, ...]) -> None:
        """The subject causes, treats or worsens what follows; with nothing there, the text's concept."""
        clause, later = self._clause, self._next(cue.end)
        end, denied = later.start if later else len(self._text), clause.is_denied(cue)
        if denied and cue.text.startswith("cure"):
            return
        members = clause.listed(cue.end, end)
        if cue.role in (Role.TREATED, Role.CONTRAINDICATION):
            is_for_whom = cue.role == Role.TREATED and re.search(rf"{PERSON} (?:with|who)", self._text[cue.end : end])
            setting = () if is_for_whom and self._scope.condition else clause.placed("setting", cue.end, end)
            members = list(_conditions(members) or setting)
        if not subject and "risk" in cue.text and _SOMEONE.match(self._text):
            subject = clause.placed("setting", 0, cue.start or 1) or clause.placed("taking")
        if not subject:
            self._read_without_subject(cue, members, end)
            return
        # Easing a symptom is how a section on treatment says that the drug treats the concept.
        eases = cue.role == Role.TREATED and members and not any("disease" in name.kinds for name in members)
        if eases and not cue.start and cue.text.endswith("ing"):
            return
        if eases and self._scope.condition and not self._scope.has(*HARMS, Role.OTHER) and not denied:
            self._take(Frame(Role.TREATMENT), subject)
        elif members:
            self._take(Frame(self._role_between(cue, subject, members), subject, denied), members)
            if cue.role == Role.TREATED and _RELIEVES.match(cue.text) and self._scope.is_on_treatment and not denied:
                self._take(Frame(Role.TREATMENT), subject)
        elif self._means_the_concept(cue, self._text[cue.end : end], denied=denied):
            is_set = cue.role != Role.TREATED or self._text.lstrip().startswith("for ")
            self._take(Frame(INVERSE[cue.role], clause.placed("setting") if is_set else (), denied), subject)
        if cue.role == Role.EFFECT:
            self.opens = (Frame(Role.SIDE_EFFECT if subject[0].is_treatment else Role.EFFECT, subject, denied),)
        elif not members:
            self.opens = (Frame(cue.role, subject, denied),)

    @staticmethod
    def _role_between(cue: Cue, subject: Sequence[Name], members: Sequence[Name]) -> Role:
        """A disease that "causes" a list of mere symptoms has them."""
        mere = sum(name.is_mere_symptom or not name.kinds for name in members)
        lists_symptoms = len(members) > 1 and 2 * mere > len(members) and "disease" in subject[0].kinds
        return Role.SYMPTOM if cue.role == Role.EFFECT and "risk" not in cue.text and lists_symptoms else cue.role

    def _read_without_subject(self, cue: Cue, members: Sequence[Name], end: int) -> None:
        """ "Several things can raise the risk of stroke" leaves the subject to the list that follows."""
        clause, rest = self._clause, self._text[cue.end : end]
        offer = re.search(rf"\bincludes?\b|(?<=§) are\b|(?:(?<=§)|^),? {EXAMPLES}", rest)
        about = tuple(n for n in (clause.listed(cue.end, cue.end + offer.start()) if offer else members) if n.is_sure)
        is_forward = (
            cue.role == Role.EFFECT
            and not about
            and not re.search(r"risk|chance|contribut|role| it\b", cue.text + rest)
        )
        if clause.is_pronoun and (about or not is_forward) and self._text[: cue.start].strip():
            return
        if cue.role == Role.TREATED and not any("disease" in name.kinds for name in about):
            about = ()
        frame = Frame(Role.EFFECT if is_forward else INVERSE[cue.role], about, clause.is_denied(cue))
        later = self._next(cue.end)
        is_sorted_by_noun = later and later.form == "noun" and not about
        if not self.opens or (self.opens[0].role == Role.TREATMENT and not is_sorted_by_noun) or not rest.strip():
            self.opens = (frame if about or not self.opens or frame.role != self.opens[0].role else self.opens[0],)
        if offer and not (is_forward and offer[0] != "include"):
            self._take(frame, clause.listed(cue.end + offer.end(), end))

    def _means_the_concept(self, cue: Cue, rest: str, *, denied: bool) -> bool:
        """Whether a verb with no named object speaks of the concept: "Steroids may be used", "raises your risk"."""
        is_bare = bool(_NO_OBJECT.fullmatch(rest))
        if re.match(r" it\b| (?:its|the) (?:development|onset)$", rest):
            return True
        match cue.role:
            case Role.EFFECT if re.fullmatch(
                r" (?:an? |the |your )?(?:flares?|flare-ups?|attacks?|episodes?|outbreaks?)", rest
            ):
                return True
            case Role.EFFECT:
                return not rest.strip() and bool(re.search("(?:risk|chances?|contributes?|role|part)$", cue.text))
            case Role.TREATED if denied:
                return is_bare and bool(_DENIES_USE.match(cue.text))
            case Role.TREATED:
                is_given = _GIVEN.match(self._clause.first_of_chain(cue).text) and "prevent" not in rest
                return (is_bare or bool(is_given)) and not self._scope.has(*HARMS, Role.OTHER, Role.SYMPTOM)
            case Role.CONTRAINDICATION:
                return self._scope.has(Role.AVOIDED) or not re.match(r" (?:in|for|with|during|by|if) ", rest)
        return cue.role == Role.WORSENED and is_bare
