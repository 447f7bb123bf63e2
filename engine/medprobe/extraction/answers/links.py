"""What a stated relation makes of two names. Their kinds can only rule it out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from medprobe.extraction.answers.grammar.names import Name, is_coined, is_strange, is_vague
from medprobe.extraction.answers.grammar.rows import Fits
from medprobe.extraction.answers.record import Span
from medprobe.parsing.cues import Meaning
from medprobe.relations import CAUSES, DENIAL, HAS_SYMPTOM, INTERACTS_WITH, PREVENTED_BY, SHOULD_AVOID, TREATED_BY
from medprobe.vocabulary.concepts import current

Names = Sequence[Name]
OFFERING = (Meaning.TREATMENT, Meaning.DRUG, Meaning.OFFER)
REMEDIES = (*OFFERING, Meaning.PREVENTION)
EFFECTS = (Meaning.SYMPTOM, Meaning.SIDE_EFFECT, Meaning.COMPLICATION)
AGAINST = (Meaning.AVOIDANCE, Meaning.REJECTION, Meaning.FAILURE, Meaning.WORSENING, Meaning.INTERACTION)
_NOUN = re.compile(r"(?i)(?:ness|ion|ing|ity|ia|ence|ance|ment|[^su]s|ism|ure|[^lr]y)$")
# Too general to be the cause of anything.
_MECHANISM = re.compile(r"(?i)irritation|overgrowth|urine")
_WORDS_IN_PHRASE = 4


@dataclass(frozen=True, slots=True)
class Frame:
    """Half of a claim: what a heading, lead-in or column says of the names under it."""

    meaning: Meaning
    # Whether those names are the agents (causes, symptoms, drugs), rather than the conditions.
    lists_agents: bool = True
    # The other end. Without it, that is whatever the section is about.
    about: tuple[Name, ...] | None = None
    denied: bool = False

    @property
    def offers(self) -> bool:
        return self.meaning in REMEDIES and self.lists_agents

    @property
    def lists_symptoms(self) -> bool:
        return self.meaning == Meaning.SYMPTOM and self.lists_agents

    @property
    def lists_causes(self) -> bool:
        return self.meaning in (Meaning.CAUSE, Meaning.DIFFERENTIAL) and self.lists_agents


NOTHING = Frame(Meaning.OTHER)
# Under a warning or a denial that no rule understood.
DOUBTED = Frame(Meaning.OTHER, denied=True)
# Under "Myths", even a whole sentence states nothing.
HEARSAY = Frame(Meaning.HEDGE, denied=True)


@dataclass(frozen=True, slots=True)
class Link:
    subject: Name
    relation: str
    object: Name
    span: Span | None


def sure(names: Names) -> list[Name]:
    return [name for name in names if name.is_sure]


def has_condition(names: Names) -> bool:
    return any(name.is_condition for name in names)


def is_ailment(name: Name) -> bool:
    return name.is_condition or name.is_state or "organism" in name.kinds


def is_treatable(name: Name) -> bool:
    return name.is_disease or bool(
        name.concept and (name.is_condition or ("organism" in name.kinds and not is_vague(name)))
    )


def is_remedy(name: Name) -> bool:
    return name.is_treatment or name.is_regimen or name.may_be_drug


def is_taken(name: Name) -> bool:
    return is_remedy(name) or ("exposure" in name.kinds and not name.is_condition)


def is_cause(name: Name) -> bool:
    return (name.is_sure and not name.kinds <= {"anatomy", "process"}) or name.may_be_drug


def agent_of(meaning: Meaning) -> Fits:
    """The sort of name that a cue of this meaning relates to a condition."""
    if meaning in (*REMEDIES, Meaning.FAILURE):
        return is_remedy
    if meaning in (Meaning.AVOIDANCE, Meaning.REJECTION, Meaning.SAFETY, Meaning.INTERACTION, Meaning.SIDE_EFFECT):
        return is_taken
    return is_ailment if meaning in (Meaning.SYMPTOM, Meaning.DIFFERENTIAL) else is_cause


def is_plain_phrase(name: Name) -> bool:
    """Whether words that no vocabulary has can stand for a symptom or a cause."""
    count = len(name.text.split())
    is_noun = count > 1 or bool(_NOUN.search(name.text))
    return (
        name.standing == "phrase"
        and name.kinds <= ({"process", "anatomy"} if count > 1 else {"process"})
        and is_noun
        and count <= _WORDS_IN_PHRASE
        and not re.search(r"\d", name.text)
    )


def _may_treat(name: Name, *, is_listed: bool) -> bool:
    if name.standing == "phrase":
        return is_listed and len(name.text.split()) < 3 and not name.kinds and is_strange(name.text)
    return name.is_regimen or name.is_treatment


def _is_risk(name: Name) -> bool:
    """Whether a disease that goes with it is as likely to come from it."""
    return "exposure" in name.kinds or bool(re.search(r"(?i)obes|overweight|stress|anxiety", name.text))


def _is_complaint(name: Name) -> bool:
    """A few diagnoses, such as bronchitis, are also filed as symptoms."""
    return "symptom" in name.kinds and not re.search(r"(?i)(?:itis|disorders?|diseases?)$", name.text)


def _triple(meaning: Meaning, agent: Name, condition: Name, listed: Name | None) -> tuple[Name, str, Name] | None:
    """`listed` is the end, if either, that stands in a list, where a mere phrase is a name."""
    is_finding = condition.is_condition or (condition is listed and is_plain_phrase(condition))
    may_cause = (
        (is_cause(agent) and not agent.is_test and not _MECHANISM.fullmatch(agent.text))
        or (agent is listed and is_plain_phrase(agent))
        or agent.may_be_drug
    )
    may_treat = _may_treat(agent, is_listed=agent is listed and (meaning == Meaning.DRUG or is_coined(agent.text)))
    # What is merely to be taken or done may be a test, such as "glucose".
    may_treat = (
        may_treat and agent.kinds != {"chemical"} and not agent.is_habit
        if meaning == Meaning.OFFER
        else may_treat or agent.may_be_drug
    )
    may_be_taken = agent.is_treatment or agent.may_be_drug or ("exposure" in agent.kinds and not agent.is_condition)
    if "gene" in agent.kinds and not agent.is_drug:
        is_gene = (
            meaning in (Meaning.GENE, Meaning.CAUSE, Meaning.ASSOCIATION, Meaning.SYMPTOM)
            and "disease" in condition.kinds
        )
        if meaning == Meaning.PROCESS and "process" in condition.kinds:
            return agent, "involved_in", condition
        return (condition, "associated_gene", agent) if is_gene else None
    match meaning:
        case Meaning.CAUSE if may_cause and is_finding:
            return agent, CAUSES, condition
        case Meaning.DIFFERENTIAL if "disease" in agent.kinds and _is_complaint(condition):
            return agent, CAUSES, condition
        case Meaning.SIDE_EFFECT if may_be_taken and is_finding:
            return agent, CAUSES, condition
        case Meaning.COMPLICATION if agent.is_sure and is_finding:
            return agent, CAUSES, condition
        case Meaning.ASSOCIATION if may_be_taken and condition.is_condition:
            return agent, CAUSES, condition
        case Meaning.ASSOCIATION if agent.is_disease and condition.is_mere_symptom and not _is_risk(condition):
            return agent, HAS_SYMPTOM, condition
        case Meaning.ASSOCIATION if agent.is_mere_symptom and condition.is_disease and not _is_risk(agent):
            return condition, HAS_SYMPTOM, agent
        case Meaning.ASSOCIATION if agent.is_condition and "gene" in condition.kinds:
            return agent, "associated_gene", condition
        case Meaning.SYMPTOM if agent.is_condition or (agent is listed and is_plain_phrase(agent)):
            if condition.is_drug:
                return condition, CAUSES, agent
            return (
                (condition, HAS_SYMPTOM, agent)
                if condition.is_condition and not condition.is_mere_symptom and not is_vague(condition)
                else None
            )
        case Meaning.TREATMENT | Meaning.DRUG | Meaning.OFFER if may_treat and is_treatable(condition):
            return condition, TREATED_BY, agent
        case Meaning.PREVENTION if may_treat and condition.is_condition:
            return condition, PREVENTED_BY, agent
        case Meaning.WORSENING if (
            (not agent.is_drug or "exposure" in agent.kinds or condition.is_mere_symptom)
            and may_cause
            and agent.is_sure
            and condition.is_condition
        ):
            return agent, CAUSES, condition
        case Meaning.AVOIDANCE | Meaning.WORSENING if may_be_taken and (condition.is_condition or condition.is_state):
            return condition, SHOULD_AVOID, agent
        case Meaning.INTERACTION if all(
            each.may_be_drug or (each.kinds & {"drug", "chemical", "exposure"} and not each.is_condition)
            for each in (agent, condition)
        ):
            return condition, INTERACTS_WITH, agent
    return None


def are_akin(first: Name, second: Name) -> bool:
    """Whether they are the same, or one is a kind of the other."""
    if first.key == second.key or not first.concept or not second.concept:
        return first.key == second.key
    concepts = current()
    return (
        first.concept == second.concept
        or first.concept in concepts.classes(second.concept)
        or second.concept in concepts.classes(first.concept)
    )


def links_of(frame: Frame, members: Names, about: Names, *, is_list: bool = False) -> Iterator[Link]:
    """Each member with each thing that the frame is about. With `is_list`, the members need not be terms."""
    # A topic that is itself in the list was no topic.
    about = [other for other in about if other.span or all(other.key != member.key for member in members)]
    for member, other in product(members, about):
        agent, condition = (member, other) if frame.lists_agents else (other, member)
        triple = (
            None
            if are_akin(agent, condition)
            else _triple(frame.meaning, agent, condition, member if is_list else None)
        )
        if triple:
            # The words to mark are those that set this claim apart from its neighbours.
            marked = (
                other
                if other.span and (len(about) > len(members) or (triple[2] is other and triple[1] != CAUSES))
                else member
            )
            yield Link(
                triple[0], DENIAL * frame.denied + triple[1], triple[2], marked.span or member.span or other.span
            )
