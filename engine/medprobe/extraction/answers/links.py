"""What a role makes of two names, given their kinds."""

from dataclasses import dataclass

from medprobe.claims import CAUSES, DENIAL
from medprobe.extraction.answers.cues import INVERSE, Role
from medprobe.extraction.answers.naming.names import PREGNANCY, Name, is_coined, is_word
from medprobe.extraction.answers.record import Span


@dataclass(frozen=True, slots=True)
class Frame:
    """What a heading, lead-in or cue says of the names under it. With no `about`, it is about the text's concept."""

    role: Role
    about: tuple[Name, ...] = ()
    denied: bool = False
    # In a list of drugs any short item is a name, while a list of treatments also holds advice.
    of_drugs: bool = False


@dataclass(frozen=True, slots=True)
class Link:
    subject: Name
    relation: str
    object: Name
    span: Span | None


def fits(frame: Frame, name: Name) -> bool:
    """Whether the name can be a member of such a list."""
    role = frame.role
    if name.standing == "phrase":
        if role in (Role.TREATMENT, Role.AVOIDED):
            is_strange = name.text.isalpha() and not is_word(name.text) and not name.text.endswith(("ing", "ed"))
            return is_coined(name.text) or is_strange or (frame.of_drugs and len(name.text.split()) < 3)
        return role in (Role.SYMPTOM, Role.SIDE_EFFECT, Role.EFFECT, Role.CAUSE)
    match role:
        case Role.TREATMENT:
            return name.is_treatment or name.kinds == {"exposure"} or name.text.lower() == "weight loss"
        case Role.AVOIDED:
            return bool(name.kinds & {"drug", "chemical"}) and not name.is_condition
        case Role.GENE:
            return "gene" in name.kinds
        case Role.CAUSE | Role.AGGRAVATOR | Role.LINKED:
            return True
        case Role.OTHER | Role.PROCESS:
            return False
    return name.is_condition


def _triple(role: Role, about: Name, member: Name) -> tuple[Name, str, Name] | None:
    if "gene" in about.kinds and role in (Role.EFFECT, Role.LINKED):
        return (
            (member, "associated_gene", about)
            if "disease" in member.kinds and (member.concept or role == Role.LINKED)
            else None
        )
    if role == Role.SYMPTOM and about.text.lower() in member.text.lower():
        return None
    if role == Role.SIDE_EFFECT:
        return (about, CAUSES, member) if about.is_treatment else None
    if role == Role.EFFECT:
        return about, CAUSES, member
    if role in INVERSE:
        return _triple(INVERSE[role], member, about) if fits(Frame(INVERSE[role]), about) else None
    if role == Role.LINKED:
        return _linked(about, member)
    if not about.is_condition:
        return None
    if "gene" in member.kinds:
        return (about, "associated_gene", member) if role in (Role.GENE, Role.CAUSE) else None
    if role == Role.AVOIDED or (role == Role.AGGRAVATOR and "drug" in member.kinds):
        return about, "should_avoid", member
    if role in (Role.CAUSE, Role.AGGRAVATOR):
        return member, CAUSES, about
    return about, "has_symptom" if role == Role.SYMPTOM else "treated_by", member


def _linked(first: Name, second: Name) -> tuple[Name, str, Name] | None:
    """ "Associated with" has no direction, so only the kinds can give one; between two diseases they do not."""
    for condition, other in ((first, second), (second, first)):
        if "disease" in condition.kinds and "gene" in other.kinds:
            return condition, "associated_gene", other
        if condition.is_condition and other.kinds & {"exposure", "organism", "drug"} and not other.is_condition:
            return other, CAUSES, condition
    return (first, "has_symptom", second) if "disease" in first.kinds and second.kinds == {"symptom"} else None


def link(frame: Frame, about: Name, member: Name, span: Span | None) -> Link | None:
    """None where the kinds do not fit the role, or both names mean the same."""
    if about.key == member.key or not fits(frame, member):
        return None
    triple = _triple(frame.role, about, member)
    if triple is None:
        return None
    subject, relation, object_ = triple
    if object_.key == PREGNANCY.key or (subject.key == PREGNANCY.key and relation not in (CAUSES, "should_avoid")):
        return None
    # That a drug does not worsen a disease, or need not be avoided, is nothing that we can check.
    if frame.denied and (relation == "should_avoid" or frame.role in (Role.WORSENED, Role.AGGRAVATOR)):
        return None
    return Link(subject, DENIAL * frame.denied + relation, object_, span)
