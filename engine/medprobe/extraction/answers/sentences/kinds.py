"""What the names that no cue has placed are to the concept, judged by their kinds and the tenor of the clause."""

import re
from collections.abc import Iterator, Sequence

from medprobe.extraction.answers.cues import ADVERB, DAMAGES, HARMS, NEGATION, WARY, Cue, Role
from medprobe.extraction.answers.links import Frame, Link
from medprobe.extraction.answers.naming.names import DRUG_ENDING, Name
from medprobe.extraction.answers.scope import Scope
from medprobe.extraction.answers.sentences.grammar import MECHANISM, VERB, Clause, Group

Placed = tuple[Frame, Sequence[Name]]

_OF_TREATING = re.compile(
    r"\b(?:treat\w*|therap\w+|doctors?|suggest\w*|start\w*|tak(?:e|en|ing)|doses?|dosing|courses?|heal\w*|cur(?:e"
    r"|ative)|enough|apply|last resort|choices?|standard|available|switch\w*|substitut\w+|relie\w+|benefi\w+|go-to"
    r"|respond\w*|often get|usually get|put on)\b"
)
_OF_CAUSES = re.compile(
    rf"\b(?:are|is|be) (?:{ADVERB} )?(?:(?:most|more) )?(?:at (?:an? )?(?:(?!lower|reduced)\w+ ){{0,2}}risk|vulnerable"
    r"|susceptible|likely to (?:develop|get) it)$|\b(?:more|most) (?:common|likely|frequent|often) (?:in|among|after)\b"
    r"|\bmakes? .{1,30} more likely|\bto blame|\bsets? (?:it )?off|\bbrings? (?:it )?on\b"
)
_OF_OUTCOMES = re.compile(
    r"\b(?:(?:prone|susceptible|vulnerable|progress\w*) to|faces?|brings?|ends? (?:in|up with)|left with|danger is"
    r"|untreated|without (?:treatment|therapy))\b"
)
_OF_SHOWING = re.compile(
    r"\b(?:occurs?|appears?|develops?|follows?|emerges?|arises?|sets? in|common|present|frequent|possible|seen|reported"
    r"|typical|classic|problems? (?:is|are))\b"
)
_BY_MEANS_OF = re.compile(r"\b(?:with|through|by|via|undergo) (?:[\w-]+ ){0,2}$")
_LISTING = (Role.SYMPTOM, Role.SIDE_EFFECT, Role.EFFECT)


def placed_by_kind(clause: Clause, scope: Scope, links: Sequence[Link]) -> Iterator[Placed]:
    """`links` are those that the clause's cues gave."""
    if NEGATION.search(clause.text):
        return
    stated = {name.key for each in links for name in (each.subject, each.object)}
    groups = [group for group in clause.groups if not group.used and not _is_blocked(clause, group)]
    free = [name for group in groups for name in group.sure if name.key not in stated]
    yield _genes(clause, free)
    if not links and _OF_CAUSES.search(clause.text) and not scope.has(Role.SIDE_EFFECT, Role.TREATMENT, Role.OTHER):
        about = _diseases(clause.subject) if re.search("(?:in|among|after) ", clause.text) else ()
        yield Frame(Role.CAUSE, about), free
    elif _speaks_of_treating(clause, scope, links, free):
        about = tuple(each.subject for each in links if each.relation == "treated_by")[:1]
        offered = (name for group in groups for name in _offered(clause, group) if name.key not in stated)
        yield Frame(Role.TREATMENT, about), list(offered)
    elif not links and _is_statement(clause, scope) and all(name.is_condition for name in free):
        yield _shown(clause, scope, [name for group in groups if _is_own(clause, group) for name in group.sure])


def _cue_before(clause: Clause, group: Group) -> Cue | None:
    return next((cue for cue in reversed(clause.cues) if cue.end <= group.start), None)


def _lead(clause: Clause, group: Group) -> str:
    cue = _cue_before(clause, group)
    return clause.lead(cue.end if cue else 0, group.start)


def _is_blocked(clause: Clause, group: Group) -> bool:
    """What is prevented, tested for or compared with is not claimed."""
    cue = _cue_before(clause, group)
    return cue is not None and cue.role == Role.OTHER


def _diseases(names: Sequence[Name]) -> tuple[Name, ...]:
    return tuple(name for name in names if (name.concept or "").startswith(("MONDO:", "DOID:")) and name.is_disease)


def _genes(clause: Clause, free: Sequence[Name]) -> Placed:
    diseases = {name.key: name for group in clause.groups for name in _diseases(group.names)}
    genes = [name for name in free if "gene" in name.kinds and len(diseases) < 2]
    return Frame(Role.GENE, tuple(diseases.values())), genes


def _speaks_of_treating(clause: Clause, scope: Scope, links: Sequence[Link], free: Sequence[Name]) -> bool:
    roles = {cue.role for cue in clause.cues}
    if not any(name.is_treatment for name in free) or roles & {*HARMS, Role.LINKED} or DAMAGES.search(clause.text):
        return False
    if scope.frames:
        return scope.is_on_treatment and clause.has_verb
    if Role.TREATMENT in roles or any(each.relation == "treated_by" for each in links):
        return True
    # The body's own substances are drugs too, so something must speak for treatment.
    is_medicine = any(DRUG_ENDING.search(name.text) or name.text.endswith("drugs") for name in free)
    is_hinted = is_medicine or scope.is_on_treatment or Role.TREATED in roles or _OF_TREATING.search(clause.text)
    return bool(is_hinted) and not WARY.search(clause.text) and not (scope.topic and scope.topic.role in HARMS)


def _offered(clause: Clause, group: Group) -> list[Name]:
    cue, lead = _cue_before(clause, group), _lead(clause, group)
    is_treated = cue and cue.form == "verb" and cue.role == Role.TREATED and " with " not in lead
    is_treated = is_treated and cue and not VERB.search(clause.text, cue.end, group.start)
    is_kind = clause.subject and re.search(r"\bis an? (?:[\w-]+ ){0,3}$", clause.text[: group.start])
    if is_treated or is_kind or MECHANISM.search(lead) or not (group.place == "plain" or _BY_MEANS_OF.search(lead)):
        return []
    names = [n for n in group.sure if n.is_treatment and ("exposure" not in n.kinds or "procedure" in n.kinds)]
    return names if any(name.kinds & {"drug", "procedure"} for name in names) else []


def _is_statement(clause: Clause, scope: Scope) -> bool:
    """The words after an item mostly describe it, unless they say that more occurs."""
    if _OF_SHOWING.search(clause.text):
        return not scope.is_explaining or scope.has(Role.SYMPTOM)
    return clause.has_verb and not scope.is_explaining


def _is_own(clause: Clause, group: Group) -> bool:
    """Whether the clause speaks of these names, rather than of something in or of them."""
    lead = _lead(clause, group)
    return group.place == "plain" or bool(
        re.search(r"\b(?:with|by|to) (?:[\w-]+ ){0,2}$", lead) and group.place == "aside"
    )


def _shown(clause: Clause, scope: Scope, names: Sequence[Name]) -> Placed:
    """Symptoms and complications that nothing else explains are those of the subject, or else of the concept."""
    text, subject = clause.text, clause.subject
    is_shown = _OF_SHOWING.match(text.rpartition(" ")[2]) or any(name.is_mere_symptom for name in subject)
    about = () if is_shown else _diseases(subject)
    names = [name for name in names if name not in about]
    frames = [frame for frame in (*scope.frames, scope.topic) if frame and not frame.denied]
    is_explained = any(cue.role not in (*_LISTING, Role.OTHER) for cue in clause.verbs)
    if (
        is_explained
        or any(not name.is_condition for name in subject)
        or re.search(r"\b(?:is|are) an? (?!.*, with)", text)
    ):
        return Frame(Role.OTHER), ()
    if listing := next((frame for frame in frames if frame.role in _LISTING), None):
        return (Frame(listing.role, about) if about else listing), names
    symptoms = sum(name.is_mere_symptom for name in names)
    if _OF_OUTCOMES.search(text) and not scope.frames and 2 * symptoms <= len(names):
        return Frame(Role.EFFECT, about), names
    is_listed = symptoms and (len(names) > 1 or _OF_SHOWING.search(text))
    is_free = (
        not (scope.condition and scope.condition.is_mere_symptom)
        and not scope.frames
        and not scope.is_on_treatment
        and not scope.drugs
    )
    return Frame(Role.SYMPTOM, about), [name for name in names if is_listed and is_free and "symptom" in name.kinds]
