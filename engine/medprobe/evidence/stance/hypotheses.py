"""For each relation, the rival hypotheses that a sentence may state about a claim's terms."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from medprobe.evidence.stance.cases import Case, Reading, cue
from medprobe.evidence.stance.direction import End, cause_taken_for_granted, link_of, object_has_the_symptoms
from medprobe.evidence.weights import HINT, PLAIN_SENTENCE
from medprobe.parsing.cues import denials
from medprobe.relations import (
    CAUSES,
    HAS_SYMPTOM,
    INTERACTS_WITH,
    PREVENTED_BY,
    SHOULD_AVOID,
    TREATED_BY,
    Stance,
    relation_named,
)

_STRONG_STUDIES = ("Meta-analysis", "Systematic review", "Randomised trial", "Guideline", "Clinical trial", "Review")


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One thing that a sentence may say. To the built-in reader, all but those that support are only rivals."""

    # None for one that is neither for nor against the claim, but that a reader could mistake for it.
    stance: Stance | None
    template: str
    # A sentence without any of these words is not taken to state it.
    cues: re.Pattern[str]
    # The least origin from which it counts as plain: any paper, a trial or review, or a reference text.
    needs: Literal["paper", "trial", "reference"] = "paper"
    # The term that it makes the cause of the other.
    cause: End | None = None

    def about(self, case: Case) -> str:
        """The model passes "can cause" so readily that it is asked this only where the grammar agrees."""
        link = link_of(case)
        template = self.template if link and link.tight else self.template.replace(" can cause ", " causes ")
        return template.format(subject=case.subject, object=case.object)


_CAUSE = cue(
    r"caus|(?<!-)induc|le(?:ad|d)\w* to|result\w* (?:in|from|of)|due to|secondary to|complicat|consequen|contribut"
    r"|trigger|responsible for|attribut|a?etiolog|sequela|progress\w* to|g[ia]ve\w* rise|aris\w+ from|develop"
    r"|(?:side|adverse)[ -](?:effect|event|reaction)|manifestation|precipitat|driver?|evok|elicit|after|following"
    r"|provok|produc|toxic|exposure|adverse|effects? of|occur|experienc|exhibit|inciden|likelihood"
    r"|risks?\b|worsen|exacerbat|aggravat|associated|related|increas"
)
_RISK = cue(r"risks?\b|chances?\b|predispos|more likely")
_WARNING = cue(r"contraindicat|avoid|(?:should|must) not|not (?:be )?recommended|(?:do not|don't|never) (?:take|use)")
_BENEFIT = cue(
    r"effective|efficac|improv|reduc|benefi|relie[vf]|alleviat|ameliorat|lower|prolong|superior|success|cur(?:e|ative)"
    r"|remission|control|help|decreas|attenuat"
)
_PREVENTION = cue(r"prevent|prophyla|protect|(?:reduc|lower|decreas)\w* (?:\S+ ){0,2}(?:risk|incidence|chance)")
_INTERACTION = cue(r"interact|potentiat")
_STANDARD = cue(
    r"(?:first|second)[- ]line|approv|licen[sc]ed|standard|mainstay|cornerstone|of choice|recommended"
    r"|(?:is|are|been|widely|commonly|often|frequently|drugs?|agents?|medications?) (?:\w+ly )?(?:used|prescribed)"
    r"|(?:is|are) (?:\w+ly )?treated|used (?:to treat|for|in the)|established|indicated (?:for|in)"
)
_FOLK_USE = cue(r"herb|phyto(?:med|ther)|traditional|folk|ayurved|homeopath|(?:alternative|complementary) (?:med|ther)")
_USE = cue(r"treat|therap|receiv|prescri|manag|medic[ai]|drugs?\b|used?\b|given|tak(?:e|ing)")
_NEGATION = cue(rf"{denials()}|unrelated|ineffective|lack\w* of|myth|refut|disprove|debunk")
_SYMPTOM = cue(
    r"symptom|signs?\b|characteri[sz]|present(?:s|ed|ing|ation)|manifest|features?\b|hallmark|complain|caus|experienc"
    r"|common|frequent|suffer|accompan|le(?:ad|d)\w* to|result\w* in|typical|marked by|often|usually"
)
_GENETIC = cue(
    r"muta|varia(?:nt|tion)|polymorph|allel|gene(?:s|tic)?\b|loc(?:us|i)\b|susceptib|fusion|amplif|expansion|deletion"
    r"|germline|genotyp|snps?\b|haplotyp|driver|rearrang"
)
_ACTING = cue(r"involv|regulat|role|requir|mediat|essential|promot|control|function|particip|necessary|cataly")
_ANY = re.compile("")

_MAY_CAUSE = Hypothesis("harm", "{object} can cause {subject}.", _CAUSE, cause="object")
_TREATMENT = (
    # Most drugs that fail once had a paper that said they work.
    Hypothesis("support", "{object} is effective against {subject}.", _BENEFIT, "trial"),
    Hypothesis("support", "{object} is used to treat {subject}.", _STANDARD),
    Hypothesis("support", "{object} is used to treat {subject}.", _USE, "reference"),
    _MAY_CAUSE,
    Hypothesis("harm", "People with {subject} should avoid {object}.", _WARNING),
    Hypothesis("deny", "{object} is not effective against {subject}.", _NEGATION),
)
# That a drug does not help is no reason to avoid it.
_WHEN_AVOIDING: dict[Stance | None, Stance | None] = {"support": "deny", "harm": "support", "deny": None}


def _in_its_words(
    name: str, cues: re.Pattern[str], needs: Literal["paper", "trial"] = "paper"
) -> tuple[Hypothesis, Hypothesis]:
    """A relation and its denial, as its record words them. One study that finds nothing denies little."""
    relation = relation_named(name)
    return (
        Hypothesis("support", f"{relation.says}.", cues, needs),
        Hypothesis("deny", f"{relation.denies}.", _NEGATION, "trial"),
    )


_HYPOTHESES = {
    CAUSES: (
        Hypothesis("support", "{subject} can cause {object}.", _CAUSE, cause="subject"),
        Hypothesis("reverse", "{object} can cause {subject}.", _CAUSE, cause="object"),
        Hypothesis("support", "{subject} increases the risk of {object}.", _RISK, cause="subject"),
        Hypothesis("reverse", "{object} increases the risk of {subject}.", _RISK, cause="object"),
        Hypothesis("deny", "{subject} does not cause {object}.", _NEGATION),
    ),
    TREATED_BY: _TREATMENT,
    SHOULD_AVOID: tuple(replace(each, stance=_WHEN_AVOIDING[each.stance]) for each in _TREATMENT),
    PREVENTED_BY: (*_in_its_words(PREVENTED_BY, _PREVENTION, "trial"), replace(_MAY_CAUSE, stance=None)),
    INTERACTS_WITH: _in_its_words(INTERACTS_WITH, _INTERACTION),
    HAS_SYMPTOM: (*_in_its_words(HAS_SYMPTOM, _SYMPTOM), replace(_MAY_CAUSE, stance=None)),
    "associated_gene": tuple(
        replace(each, template=each.template.replace("{object}", "The {object} gene"))
        for each in _in_its_words("associated_gene", _GENETIC)
    ),
    "involved_in": _in_its_words("involved_in", _ACTING),
}


def hypotheses_of(name: str) -> tuple[Hypothesis, ...]:
    """A relation that is not listed needs no cue, but is read only where its reverse does not pass as well."""
    if name in _HYPOTHESES:
        return _HYPOTHESES[name]
    stated, denied = _in_its_words(name, _ANY)
    turned = Hypothesis(None, stated.template.format(subject="{object}", object="{subject}"), _ANY)
    return (stated, denied) if relation_named(name).symmetric else (stated, denied, turned)


def _is_cued(hypothesis: Hypothesis, case: Case) -> bool:
    if not hypothesis.cause:
        # Whom a paper's drug was given to says too little to be worth a reading.
        return case.has_close(hypothesis.cues) and (case.established or hypothesis.needs != "reference")
    if (link := link_of(case)) is None:
        # The model takes two symptoms of one disease for cause and effect, so by itself it can only object.
        return hypothesis.stance not in ("support", "reverse") and case.has_close(hypothesis.cues)
    # One wording is enough, and the other would cost a reading.
    fits = case.relation != CAUSES or (hypothesis.cues is _RISK) == case.has_close(_RISK)
    return link.cause == hypothesis.cause and fits


def cued(case: Case) -> list[Hypothesis]:
    """What the sentence could be stating; nothing if it is not worth reading."""
    if not case.can_state or (case.relation == HAS_SYMPTOM and object_has_the_symptoms(case)):
        return []
    return [each for each in hypotheses_of(case.relation) if _is_cued(each, case)]


def is_plain(hypothesis: Hypothesis, case: Case) -> bool:
    """Whether the sentence, if it states this, does so firmly enough to help decide a verdict."""
    # That a remedy is popular does not make it a standard treatment.
    if case.is_hedged or (hypothesis.cues in (_STANDARD, _USE) and case.has(_FOLK_USE)):
        return False
    if cause := hypothesis.cause:
        link = cause_taken_for_granted(case) or link_of(case)
        # A symptom comes before its disease is found, and is written of as if it led there.
        loose = case.relation == CAUSES and (cause in case.symptoms or case.is_narrowed(cause))
        # One patient can show that something does harm, but is too little to call a claim wrong.
        enough = case.established or not case.is_narrow or hypothesis.stance == "support"
        return bool(link and link.tight) and enough and not loose
    if case.established:
        return True
    strong = hypothesis.needs == "trial" and case.study in _STRONG_STUDIES
    return not case.is_narrow and (hypothesis.needs == "paper" or strong)


def reading_of(stated: list[Hypothesis], case: Case) -> Reading | None:
    """What a sentence that states these, all of one stance, counts for."""
    if not stated or (stance := stated[0].stance) is None:
        return None
    return Reading(stance, PLAIN_SENTENCE if any(is_plain(each, case) for each in stated) else HINT)
