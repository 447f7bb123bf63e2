"""A verb joins its subject to the names after it: "smoking causes emphysema", "gout is treated with colchicine"."""

import re
from collections.abc import Sequence

from medprobe.extraction.answers.cues import (
    ADVERB,
    EXAMPLES,
    HARMS,
    INVERSE,
    PERSON,
    Cue,
    Role,
)
from medprobe.extraction.answers.links import Frame
from medprobe.extraction.answers.naming.names import Name
from medprobe.extraction.answers.sentences.draft import Draft, conditions, treatments
from medprobe.extraction.answers.sentences.grammar import CHAINED

_RELIEVES = re.compile("reliev|control|reduc|eas|manag|slow|improv|alleviat|lower|suppress")
SOMEONE = re.compile(
    rf"\s*(?:[^,]*, )?(?:(?:later|{ADVERB}) )?(?:(?:some|many|most|affected|infected) )?(?:{PERSON}|you|some|many"
    r"|others)\b"
)
_NO_OBJECT = re.compile(
    rf"(?:\W|\b(?:{ADVERB}|at all|here|either|symptoms?|the|your|worse|too|overall|survival|outcomes?|prognosis"
    rf"|mortality|disease|progression)\b)*(?: in {PERSON}\b.*)?"
)
_GIVEN = re.compile(
    r"used|prescribed|recommended|given|administered|approved|indicated|effective|beneficial|preferred|added|performed"
    r"|offered|tried|reserved|useful|helpful"
)
_DENIES_USE = re.compile(r"(?:in)?effective|help|work|recommended|beneficial|useful|indicated")


def read_verb(draft: Draft, cue: Cue) -> None:
    clause, later = draft.clause, draft.next(cue.end)
    first = clause.first_of_chain(cue)
    subject = clause.subject_of(first)
    if subject is None and cue.text == "accompanied by" and draft.links:
        subject = ()
    is_chained = later and later.form == "verb" and CHAINED.fullmatch(draft.text, cue.end, later.start)
    if later and is_chained and cue.role == Role.TREATED and later.role in (Role.TREATED, Role.OTHER):
        return
    is_blocked = first.role == Role.OTHER and " and " not in draft.text[first.end : cue.start]
    if cue.role == Role.OTHER or subject is None or is_blocked:
        ends_here = draft.text[cue.end :].strip() in ("", "by", "with", "through", "using")
        draft.opens = (Frame(Role.OTHER),) if not draft.opens or (ends_here and cue.role == Role.OTHER) else draft.opens
    elif cue.role in INVERSE:
        _read_from_subject(draft, cue, subject)
    else:
        _read_about_subject(draft, cue, subject)


def _read_about_subject(draft: Draft, cue: Cue, subject: tuple[Name, ...]) -> None:
    """The subject is caused by, shows or is treated with what follows."""
    clause, scope, role = draft.clause, draft.scope, cue.role
    before = draft.text[: cue.start]
    is_someone = bool(SOMEONE.match(before) or before.endswith("common to ")) and not re.search(
        r"\b(?:who|that) (?:\w+ )?$", before
    )
    if cue.text in ("have", "has", "get") and (not is_someone or scope.has(Role.CAUSE)):
        return
    if cue.text in ("use", "add", "give", "take", "try") and not (is_someone or CHAINED.fullmatch(before)):
        return
    if cue.text.endswith("s with") and (earlier := draft.before(cue)) and earlier.role == Role.TREATMENT:
        role = Role.TREATMENT
    about = subject if role in (Role.LINKED, Role.PROCESS) else conditions(subject)
    drugs = clause.placed("taking") or treatments(subject)
    if role == Role.SIDE_EFFECT or (role == Role.SYMPTOM and (drugs or scope.has(Role.SIDE_EFFECT))):
        role, about = Role.SIDE_EFFECT, drugs
    elif role == Role.SYMPTOM and not any("disease" in name.kinds for name in about):
        role, about = (
            Role.EFFECT if scope.has(Role.EFFECT) and not scope.has(role) else role,
            clause.placed("setting", 0, cue.start or 1),
        )
    elif role in (Role.CAUSE, Role.AGGRAVATOR, Role.LINKED) and not about:
        is_implied = clause.is_pronoun and (cue.start or not cue.text.startswith(("due", "because")))
        is_implied = is_implied and (not scope.is_explaining or scope.has(Role.CAUSE))
        if not (is_implied or cue.text.startswith("what")) or (subject and (role != Role.CAUSE or scope.is_explaining)):
            return
    elif role == Role.TREATMENT and (drugs or (scope.has(*HARMS) and not about)):
        return
    elif not about and (role != Role.TREATMENT or before.lstrip().startswith("for ")):
        about = clause.placed("setting")
    lists = bool(re.match("experienc|present|manifest|complain", cue.text))
    members = clause.listed(cue.end, draft.end_of_list(cue.end, role), phrases=lists)
    # What people "develop" is a complication, unless there are plain symptoms among it.
    if role == Role.SYMPTOM and cue.text.startswith("develop") and not scope.has(Role.SYMPTOM):
        is_open = members or not draft.text[cue.end :].strip()
        role = Role.EFFECT if is_open and not any(name.is_mere_symptom for name in members) else role
    frame = Frame(role, about, clause.is_denied(cue))
    draft.take(frame, members)
    if not draft.opens or (not members and role != Role.TREATMENT):
        draft.opens = (frame,)


def _read_from_subject(draft: Draft, cue: Cue, subject: tuple[Name, ...]) -> None:
    """The subject causes, treats or worsens what follows; with nothing there, the text's concept."""
    clause, later = draft.clause, draft.next(cue.end)
    end, denied = later.start if later else len(draft.text), clause.is_denied(cue)
    if denied and cue.text.startswith("cure"):
        return
    members = clause.listed(cue.end, end)
    if cue.role in (Role.TREATED, Role.CONTRAINDICATION):
        is_for_whom = cue.role == Role.TREATED and re.search(rf"{PERSON} (?:with|who)", draft.text[cue.end : end])
        groups = (group for group in clause.groups if group.place == "setting" and cue.end <= group.start < end)
        settings = [name for group in groups if not group.used for name in group.sure]
        members = list(conditions(members) or (() if is_for_whom and draft.scope.condition else settings))
    if not subject and "risk" in cue.text and SOMEONE.match(draft.text):
        subject = clause.placed("setting", 0, cue.start or 1) or clause.placed("taking")
    if not subject:
        _read_without_subject(draft, cue, members, end)
        return
    # Easing a symptom is how a section on treatment says that the drug treats the concept.
    is_treating = cue.role == Role.TREATED and bool(members)
    eases = is_treating and not any("disease" in name.kinds for name in members)
    if eases and not cue.start and cue.text.endswith("ing"):
        return
    eases |= is_treating and bool(_RELIEVES.match(cue.text)) and draft.scope.has(Role.TREATMENT)
    if eases and draft.scope.condition and not draft.scope.has(*HARMS, Role.OTHER) and not denied:
        draft.take(Frame(Role.TREATMENT), subject)
    elif members:
        draft.take(Frame(_role_between(cue, subject, members), subject, denied), members)
        if cue.role == Role.TREATED and _RELIEVES.match(cue.text) and draft.scope.is_on_treatment and not denied:
            draft.take(Frame(Role.TREATMENT), subject)
    elif _means_the_concept(draft, cue, draft.text[cue.end : end], denied=denied):
        is_set = cue.role != Role.TREATED or draft.text.lstrip().startswith("for ")
        draft.take(Frame(INVERSE[cue.role], clause.placed("setting") if is_set else (), denied), subject)
    if cue.role == Role.EFFECT:
        draft.opens = (Frame(Role.SIDE_EFFECT if subject[0].is_treatment else Role.EFFECT, subject, denied),)
    elif not members:
        draft.opens = (Frame(cue.role, subject, denied),)


def _role_between(cue: Cue, subject: Sequence[Name], members: Sequence[Name]) -> Role:
    """A disease that "causes" a list of mere symptoms has them."""
    mere = sum(name.is_mere_symptom or not name.kinds for name in members)
    lists_symptoms = len(members) > 1 and 2 * mere > len(members) and "disease" in subject[0].kinds
    return Role.SYMPTOM if cue.role == Role.EFFECT and "risk" not in cue.text and lists_symptoms else cue.role


def _read_without_subject(draft: Draft, cue: Cue, members: Sequence[Name], end: int) -> None:
    """ "Several things can raise the risk of stroke" leaves the subject to the list that follows."""
    clause, rest = draft.clause, draft.text[cue.end : end]
    offer = re.search(rf"\bincludes?\b|(?<=§) are\b|(?:(?<=§)|^),? {EXAMPLES}", rest)
    about = tuple(n for n in (clause.listed(cue.end, cue.end + offer.start()) if offer else members) if n.is_sure)
    is_forward = (
        cue.role == Role.EFFECT and not about and not re.search(r"risk|chance|contribut|role| it\b", cue.text + rest)
    )
    if clause.is_pronoun and (about or not is_forward) and draft.text[: cue.start].strip():
        return
    if cue.role == Role.TREATED and not any("disease" in name.kinds for name in about):
        about = ()
    frame = Frame(Role.EFFECT if is_forward else INVERSE[cue.role], about, clause.is_denied(cue))
    later = draft.next(cue.end)
    is_sorted_by_noun = later and later.form == "noun" and not about
    if not draft.opens or (draft.opens[0].role == Role.TREATMENT and not is_sorted_by_noun) or not rest.strip():
        draft.opens = (frame if about or not draft.opens or frame.role != draft.opens[0].role else draft.opens[0],)
    if offer and not (is_forward and offer[0] != "include"):
        draft.take(frame, clause.listed(cue.end + offer.end(), end))


def _means_the_concept(draft: Draft, cue: Cue, rest: str, *, denied: bool) -> bool:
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
            is_given = _GIVEN.match(draft.clause.first_of_chain(cue).text) and "prevent" not in rest
            return (is_bare or bool(is_given)) and not draft.scope.has(*HARMS, Role.OTHER, Role.SYMPTOM)
        case Role.CONTRAINDICATION:
            return draft.scope.has(Role.AVOIDED) or not re.match(r" (?:in|for|with|during|by|if) ", rest)
    return cue.role == Role.WORSENED and is_bare
