"""The links that one sentence states, clause by clause. What fits no rule is left unread."""

import re
from collections.abc import Sequence
from dataclasses import replace

from medprobe.extraction.answers.cues import (
    ADVERB,
    ADVICE,
    AUXILIARY,
    CULPRITS,
    DAMAGES,
    DOUBT,
    NEGATION,
    PERSON,
    Role,
)
from medprobe.extraction.answers.links import Frame, Link
from medprobe.extraction.answers.naming.names import Name, Skeleton
from medprobe.extraction.answers.scope import Said, Scope
from medprobe.extraction.answers.sentences.draft import Draft, treatments
from medprobe.extraction.answers.sentences.grammar import Clause, Stretch, clauses, contrasts
from medprobe.extraction.answers.sentences.kinds import placed_by_kind
from medprobe.extraction.answers.sentences.nouns import read_noun
from medprobe.extraction.answers.sentences.verbs import SOMEONE, read_verb

_CONTINUES = re.compile(
    rf"\s*(?:(?:they|these|others?|(?:\w+ )?(?:examples|ones)|some(?: of these)?) )?(?:(?:{AUXILIARY}"
    rf"|{ADVERB}) )*include\b"
)
_CANCER = re.compile(r"(?:cancer|tumou?r|oma|leuka?emia)$")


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
            draft = _read(clause, scope, continues=text[start - 1 : start] == ";" and bool(said.links))
            said.links += _warnings(clause, scope, skeleton, stretches[place + 1 :]) or draft.links
            said.opens = draft.opens or said.opens
            if not start:
                said.leading, said.is_list = _leading(draft), bool(clause.subject_group) and not clause.has_verb
            elif said.is_list and not clause.has_verb and text[start - 1] == ";":
                said.leading += _leading(draft)
            keeps = scope.is_explaining and not start and not clause.subject and not SOMEONE.match(clause.text)
            drugs = treatments([each.object for each in draft.links])
            subject = clause.subject if clause.subject_group else drugs or clause.subject
            scope = replace(scope, subject=scope.subject if keeps else subject, topic=_topic(draft))
    said.subject, said.topic = scope.subject, scope.topic
    return Said(opens=said.opens, subject=said.subject) if text.endswith("?") else said


def _read(clause: Clause, scope: Scope, *, continues: bool) -> Draft:
    draft = Draft(clause, scope)
    listing = scope.topic or next((frame for frame in scope.frames if frame.role == Role.SYMPTOM), None)
    if listing and (found := _CONTINUES.match(draft.text)):
        draft.opens = (listing,)
        draft.take(listing, clause.listed(found.end(), draft.next_verb(found.end()), phrases=True))
    elif scope.topic and continues and not clause.has_verb:
        draft.take(scope.topic, clause.listed(0, len(draft.text)))
    if clause.cues and clause.cues[0].role == Role.TREATMENT and clause.cues[0].form == "noun" and not scope.frames:
        draft.scope = replace(scope, topic=Frame(Role.TREATMENT, denied=bool(NEGATION.search(draft.text))))
    for cue in clause.cues:
        if cue.start >= draft.read_to:
            (read_noun if cue.form == "noun" else read_verb)(draft, cue)
    for frame, members in list(placed_by_kind(clause, draft.scope, draft.links)):
        if draft.take(frame, members) and frame.role != Role.TREATMENT:
            draft.opens = (frame,)
    return draft


def _leading(draft: Draft) -> tuple[Name, ...]:
    clause, group = draft.clause, draft.clause.subject_group
    if not clause.has_verb and re.match(PERSON, draft.text) and draft.scope.has(Role.CAUSE, Role.CONTRAINDICATION):
        return tuple(name for each in clause.groups if each.place == "setting" for name in each.sure)
    if not group or group.used or NEGATION.search(draft.text):
        return ()
    if clause.verbs and clause.verbs[0].role in (Role.CONTRAINDICATION, Role.WORSENED, Role.AVOIDED):
        return ()
    return tuple(clause.listed(0, clause.verb_at, phrases=not clause.has_verb))


def _topic(draft: Draft) -> Frame | None:
    if any(each.relation == "treated_by" for each in draft.links):
        return Frame(Role.TREATMENT)
    nouns = [cue for cue in draft.clause.cues if cue.form == "noun" and cue.start < draft.clause.verb_at]
    if nouns and nouns[0].role == Role.TREATMENT and DAMAGES.search(draft.text):
        return Frame(Role.AVOIDED)
    if nouns and nouns[0].role == Role.TREATMENT and not draft.links and not NEGATION.search(draft.text):
        return Frame(Role.TREATMENT)
    return draft.opens[-1] if draft.opens else None if draft.links else draft.scope.topic


def _warnings(clause: Clause, scope: Scope, skeleton: Skeleton, later: Sequence[Stretch]) -> list[Link]:
    """ "Do not take aspirin if you have asthma" is about asthma, whatever the text is about."""
    warns = any(cue.role in (Role.AVOIDED, Role.CONTRAINDICATION) for cue in clause.verbs)
    if not (warns and later and later[0].is_condition):
        return []
    names = [name for at, name in skeleton.names.items() if later[0].start <= at < later[0].end and name.is_condition]
    drugs = treatments([name for group in clause.groups for name in group.sure]) or clause.subject
    return scope.links(Frame(Role.AVOIDED, tuple(names)), drugs) if names else []


def _antecedent(clause: str, scope: Scope) -> tuple[Name, ...]:
    """With no name before it, "it" is the disease, except among causes and treatments."""
    if scope.drugs and (not scope.condition or scope.has(Role.SIDE_EFFECT, Role.CONTRAINDICATION)):
        return treatments(scope.subject) or scope.drugs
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
