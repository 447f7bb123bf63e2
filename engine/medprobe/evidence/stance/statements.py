"""For each relation, the rival statements that a sentence may make about a claim's terms."""

import re
from dataclasses import dataclass, replace

from medprobe.claims import CAUSES, Stance
from medprobe.evidence.stance.cases import Case, cue
from medprobe.evidence.stance.direction import End, cause_taken_for_granted, is_sequence, link_of

# A sentence of this weight or less only hints.
HINT = 0.25
# A reference text that plainly names a cause is enough to tell the direction; a paper needs a second voice.
SETTLED = 1.5
# So that no two sentences are enough to make a symptom a cause.
_OF_A_SYMPTOM = 0.4

_STRONG_STUDIES = ("Meta-analysis", "Systematic review", "Randomised trial", "Guideline", "Clinical trial", "Review")


@dataclass(frozen=True, slots=True)
class Statement:
    """`stance` is None for one that is neither for nor against the claim, but that a reader could mistake for it."""

    stance: Stance | None
    template: str
    # A sentence without any of these words is not taken to make the statement.
    cues: re.Pattern[str]
    weight: float = 1.0
    # The term that it makes the cause of the other.
    cause: End | None = None

    def about(self, case: Case) -> str:
        """The model passes "can cause" so readily that it is asked this only where the grammar agrees."""
        link = link_of(case)
        template = self.template if link and link.tight else self.template.replace(" can cause ", " causes ")
        if link and not link.tight and self.cues is _CAUSE and is_sequence(case):
            template = self.template.replace(" can cause ", " was followed by ")
        return template.format(subject=case.subject, object=case.object)


_CAUSING = (
    r"caus|(?<!-)induc|le(?:ad|d)\w* to|result\w* (?:in|from|of)|due to|secondary to|complicat|consequen|contribut"
    r"|trigger|responsible for|attribut|a?etiolog|sequela|progress\w* to|g[ia]ve\w* rise|aris\w+ from|develop"
    r"|(?:side|adverse)[ -](?:effect|event|reaction)|manifestation|precipitat|driver?|evok|elicit|after|following"
    r"|provok|produc|toxic|exposure|adverse|effects? of|occur|experienc|exhibit|inciden|likelihood"
)
_CAUSE = cue(rf"{_CAUSING}|treated with|treatment|users")
_RISK = cue(r"risks?\b|chances?\b|predispos|more likely")
_HARM = cue(rf"{_CAUSING}|risks?\b|worsen|exacerbat|aggravat|associated|related|increas")
_WARNING = cue(r"contraindicat|avoid|(?:should|must) not|not (?:be )?recommended|(?:do not|don't|never) (?:take|use)")
_BENEFIT = cue(
    r"effective|efficac|improv|reduc|benefi|relie[vf]|alleviat|ameliorat|lower|prolong|superior|success|cur(?:e|ative)"
    r"|remission|control|help|decreas|attenuat|protect|prevent"
)
_STANDARD = cue(
    r"(?:first|second)[- ]line|approv|licen[sc]ed|standard|mainstay|cornerstone|of choice|recommended"
    r"|(?:is|are|been|widely|commonly|often|frequently|drugs?|agents?|medications?) (?:\w+ly )?(?:used|prescribed)"
    r"|(?:is|are) (?:\w+ly )?treated|used (?:to treat|for|in the)|established|indicated (?:for|in)"
)
_FOLK_USE = cue(r"herb|phyto(?:med|ther)|traditional|folk|ayurved|homeopath|(?:alternative|complementary) (?:med|ther)")
_USE = cue(r"treat|therap|receiv|prescri|manag|medic[ai]|drugs?\b|used?\b|given|tak(?:e|ing)")
_NEGATION = cue(
    r"(?:no|not(?! only)|neither|nor|never|cannot)\b|\w+n['\u2019]t|unrelated|ineffective|fail(?:s|ed) to|lack\w* of"
    r"|myth|refut|disprove|debunk"
)
_NO_RISK = cue(r"(?:no|not(?! only)|nor)\b.{0,40}\brisks?\b")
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

_TREATMENT = (
    Statement("support", "{object} is effective against {subject}.", _BENEFIT, 0.5),
    Statement("support", "{object} is used to treat {subject}.", _STANDARD),
    Statement("support", "{object} is used to treat {subject}.", _USE, HINT),
    Statement("harm", "{object} can cause {subject}.", _HARM, cause="object"),
    Statement("harm", "People with {subject} should avoid {object}.", _WARNING),
    Statement("deny", "{object} is not effective against {subject}.", _NEGATION),
)
# That a drug does not help is no reason to avoid it.
_WHEN_AVOIDING: dict[Stance | None, Stance | None] = {"support": "deny", "harm": "support", "deny": None}

_STATEMENTS = {
    "causes": (
        Statement("support", "{subject} can cause {object}.", _CAUSE, cause="subject"),
        Statement("reverse", "{object} can cause {subject}.", _CAUSE, cause="object"),
        Statement("support", "{subject} increases the risk of {object}.", _RISK, cause="subject"),
        Statement("reverse", "{object} increases the risk of {subject}.", _RISK, cause="object"),
        Statement("deny", "{subject} did not increase the risk of {object}.", _NO_RISK, 0.5),
        Statement("deny", "{subject} does not cause {object}.", _NEGATION),
    ),
    "treated_by": _TREATMENT,
    "should_avoid": tuple(replace(each, stance=_WHEN_AVOIDING[each.stance]) for each in _TREATMENT),
    "has_symptom": (
        Statement("support", "{object} is a symptom of {subject}.", _SYMPTOM),
        Statement(None, "{object} can cause {subject}.", _CAUSE, cause="object"),
        Statement("deny", "{object} is not a symptom of {subject}.", _NEGATION),
    ),
    "associated_gene": (
        Statement("support", "The {object} gene is linked to {subject}.", _GENETIC),
        # One study that finds no association is common even for established genes.
        Statement("deny", "The {object} gene is not linked to {subject}.", _NEGATION, 0.5),
    ),
    "involved_in": (
        Statement("support", "{subject} is involved in {object}.", _ACTING),
        Statement("deny", "{subject} is not involved in {object}.", _NEGATION, 0.5),
    ),
}


def statements_of(relation: str) -> tuple[Statement, ...]:
    """A relation that is not listed is read in its own words, and only where the reverse does not pass as well."""
    if relation in _STATEMENTS:
        return _STATEMENTS[relation]
    words = " ".join(re.findall(r"[^\W_]+", relation))
    return (
        Statement("support", f"{{subject}} {words} {{object}}.", _ANY),
        Statement(None, f"{{object}} {words} {{subject}}.", _ANY),
    )


def _is_cued(statement: Statement, case: Case) -> bool:
    if statement.cause and (link := link_of(case)) and link.tight:
        # One wording is enough, and the other would cost a reading.
        return case.relation != CAUSES or (statement.cues is _RISK) == case.has_close(_RISK)
    return case.has_close(statement.cues)


def cued(case: Case) -> list[Statement]:
    """The statements that the sentence could be making; none if it is not worth reading."""
    if not case.can_state:
        return []
    cause = link.cause if (link := link_of(case)) else None
    possible = (each for each in statements_of(case.relation) if each.cause is None or cause in (None, each.cause))
    # Whom a paper's drug was given to says too little to be worth a reading.
    found = [each for each in possible if _is_cued(each, case) and (case.established or each.cues is not _USE)]
    return found if any(each.stance for each in found) else []


def _carried_over(cause: End, case: Case) -> float:
    """How much of what a sentence says of cause and effect holds for the claim's own terms."""
    # A symptom comes before its disease is found, and is written of as if it led there.
    if cause in case.symptoms:
        return _OF_A_SYMPTOM
    # That B causes one kind of A leaves the other kinds free to cause B.
    return 0.5 if case.is_narrowed(cause) or (cause == "object" and case.is_narrowed("subject")) else 1


def weight_of(statement: Statement, case: Case) -> float:
    """1 for a plain finding. A benefit needs more: most drugs that fail once had a paper that said they work."""
    # That a remedy is popular does not make it a standard treatment.
    if statement.cues in (_STANDARD, _USE) and case.has(_FOLK_USE):
        return HINT
    certainty = case.certainty
    if statement.cause:
        # The model takes two symptoms of one disease, or a disease and its kind, for cause and effect. So its word is a
        # hint where the grammar shows no direction, and counts for half where the cue may be about something else.
        link = cause_taken_for_granted(case) or link_of(case)
        certainty *= HINT if link is None else 1 if link.tight else 0.5
        if case.relation == CAUSES:
            certainty *= _carried_over(statement.cause, case)
    if case.established:
        return SETTLED if statement.cause and certainty == 1 else max(HINT, certainty)
    if statement.cues in (_BENEFIT, _STANDARD, _USE):
        weight = 1.0 if statement.cues is _BENEFIT and case.study in _STRONG_STUDIES else statement.weight
        return HINT if case.is_narrow or case.certainty < 1 else weight
    # One patient can show that something does harm, but is too little to call a claim wrong.
    shows_cause = statement.cause is not None and statement.stance == "support"
    return max(HINT, statement.weight * certainty * (0.5 if case.is_narrow and not shows_cause else 1))


def doubts(case: Case) -> bool:
    """Whether its wording suggests a denial or a warning."""
    return case.has_close(_NEGATION) or case.has_close(_WARNING)
