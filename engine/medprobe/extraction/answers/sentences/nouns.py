"""A noun such as "symptoms" or "treatment" says what the names listed with it are."""

import re
from dataclasses import replace

from medprobe.extraction.answers.cues import (
    ADVERB,
    AUXILIARY,
    CULPRITS,
    EXAMPLES,
    HARMS,
    NEGATION,
    PERSON,
    Cue,
    Role,
)
from medprobe.extraction.answers.links import Frame
from medprobe.extraction.answers.naming.words import PREPOSITION
from medprobe.extraction.answers.sentences.draft import Draft, conditions, treatments
from medprobe.extraction.answers.sentences.grammar import VERB, Group

_OF = re.compile(
    rf"(?: (?:that (?:are|is) )?(?:{ADVERB} )?(?:used|available|of choice|associated|linked|seen))? (?:of|for|in|with"
    rf"|from|to(?: treat)?|against)(?: {PERSON} with)? (?:(?!(?:{PREPOSITION}|{EXAMPLES}|includ\w+"
    rf"|{AUXILIARY}) )[\w-]+ ){{0,2}}"
)
_OFFERS = re.compile(
    r"\b(?:includ\w+|involv\w+|are|is|be|consists? of|compris\w+|ranges? from|(?:rel(?:y|ies)|rests?|cent\w+) on|uses?"
    rf"|(?:begin|start)s? with|through|{EXAMPLES})\b|^ with\b"
)


def read_noun(draft: Draft, cue: Cue) -> None:
    clause, earlier = draft.clause, draft.before(cue)
    gap = draft.text[earlier.end : cue.start] if earlier else ""
    end = cue.end
    # "Side effects of treatment" are side effects.
    while (later := draft.next(end)) and later.form == "noun" and _OF.fullmatch(draft.text, end, later.start):
        if cue.role == Role.TREATMENT:
            break
        end = later.end
    owner = next((group for group in clause.groups if _OF.fullmatch(draft.text, end, group.start)), None)
    if owner:
        clause.split_examples(owner)
    draft.read_to = end = owner.start + 1 if owner else end
    frame = _frame_of(draft, cue, owner or clause.owner_before(cue))
    is_listed = earlier and earlier.role in CULPRITS and cue.role == Role.TREATMENT
    is_governed = not VERB.search(gap) and ("," not in gap or is_listed)
    governor = earlier if earlier and earlier.form == "verb" and is_governed else None
    if governor:
        frame = _under_verb(draft, governor, frame)
    elif VERB.search(draft.text, 0, cue.start) and not re.search(
        rf"\b(?!as |of ){PREPOSITION} $", draft.text[: cue.start]
    ):
        _read_predicate(draft, cue, frame)
    if cue.role == Role.TREATMENT and _only_names_drugs(draft, cue):
        is_linked = any(verb.role == Role.LINKED for verb in clause.verbs)
        draft.opens = draft.opens or (Frame(Role.OTHER) if is_linked else frame,)
        return
    stop = draft.end_of_list(end, frame.role)
    if offer := _OFFERS.search(draft.text[end:stop]):
        start = end + offer.end()
        is_denied = NEGATION.search(draft.text[end : start + 4].replace("not limited", ""))
        members = clause.listed(
            start,
            stop,
            phrases=offer[0] in ("include", "includes")
            or (offer[0] == "are" and frame.role == Role.SYMPTOM and "," in draft.text[start:stop]),
        )
        draft.take(replace(frame, denied=frame.denied or bool(is_denied)), members)
        frame = replace(frame, denied=frame.denied or bool(is_denied))
    if governor and governor.role == Role.OTHER:
        draft.opens = (Frame(Role.OTHER),)
    elif earlier and earlier.form == "noun" and gap.strip() in ("and", "&", "or", ",", "/", ", and"):
        draft.opens = (*(replace(each, about=each.about or frame.about) for each in draft.opens), frame)
    elif not draft.opens or governor or cue.role not in (Role.TREATMENT, Role.OTHER):
        draft.opens = (frame,)


def _frame_of(draft: Draft, noun: Cue, owner: Group | None) -> Frame:
    clause, role = draft.clause, noun.role
    named = owner.sure if owner else ()
    if role == Role.EFFECT and treatments(named):
        role = Role.SIDE_EFFECT
    if role in (Role.SIDE_EFFECT, Role.CONTRAINDICATION):
        about = treatments(named) or clause.placed("taking") or treatments(clause.subject)
    elif role == Role.TREATMENT:
        about = conditions(named)
    else:
        about = named if role == Role.EFFECT else conditions(named)
        about = about or clause.placed("setting", 0, min(clause.verb_at, noun.start) or 1)
    if owner and about and about[0] in named:
        owner.used = True
    return Frame(role, about, clause.is_denied(noun), of_drugs=bool(re.search("medic|drug|pharma", noun.text)))


def _only_names_drugs(draft: Draft, noun: Cue) -> bool:
    """ "Drugs such as ibuprofen can cause ulcers" names drugs, but does not offer them."""
    verb = next((cue for cue in draft.clause.verbs if cue.start > noun.start), None)
    if verb and verb.role not in (Role.TREATED, Role.TREATMENT) and noun.start < draft.clause.verb_at:
        return not re.search(r"\b(?:includes?|involves?|(?:is|are) §)(?!\w)", draft.text[noun.end : verb.start])
    is_mere = re.match("medic|drug|agent", noun.text)
    return bool(is_mere) and (draft.scope.has(*HARMS, Role.OTHER) or any(f.role in HARMS for f in draft.opens))


def _under_verb(draft: Draft, verb: Cue, frame: Frame) -> Frame:
    """ "Asthma causes symptoms such as" is about asthma, and "caused by drugs such as" still lists causes."""
    subject = draft.clause.subject_of(verb) or ()
    if verb.role == Role.EFFECT and subject and not frame.about:
        role = Role.SIDE_EFFECT if subject[0].is_treatment else frame.role if subject[0].is_condition else Role.EFFECT
        return Frame(role, subject, frame.denied)
    if verb.role in (Role.SYMPTOM, Role.LINKED) and not frame.about:
        return replace(frame, about=conditions(subject))
    if verb.role in (Role.AVOIDED, Role.CAUSE, Role.AGGRAVATOR) and draft.opens:
        return draft.opens[0]
    return Frame(Role.OTHER) if verb.role == Role.OTHER and frame.role != Role.EFFECT else frame


def _read_predicate(draft: Draft, noun: Cue, frame: Frame) -> None:
    """ "Smoking is a major cause of emphysema." """
    copula = [found.start() for found in VERB.finditer(draft.text, 0, noun.start)][-1]
    members = draft.clause.subject_of(replace(noun, start=copula, text="is"))
    is_owned = re.match(rf" (?:of|for) (?!it\b|choice|{PERSON})", draft.text[noun.end :])
    has_other_owner = not frame.about and bool(is_owned)
    if noun.role == Role.TREATMENT and (draft.scope.has(*HARMS) or re.match("medic|drug|agent", noun.text)):
        has_other_owner = not frame.about and not re.search("choice|line", draft.text)
    if members and not (has_other_owner and (noun.role != Role.TREATMENT or not draft.scope.is_on_treatment)):
        between = [cue for cue in draft.clause.cues if copula < cue.start < noun.start and cue.role != noun.role]
        if not between and re.match(r"(?:is|are|was|were|be|been|being|remains?)\b", draft.text[copula:]):
            draft.take(frame, members)
