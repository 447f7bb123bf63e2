"""Which of two terms a sentence's grammar makes the cause. The model alone often passes both directions."""

import re
from typing import Literal

from medprobe.knowledge.reading.cases import Case, cue

End = Literal["subject", "object"]

_CAUSE_FIRST = cue(
    r"caus(?:e|es|ing|ed(?! by))\b|induc(?:e|es|ing|ed(?! by))\b|le(?:ads?|d|ading) to|result\w* in\b|risk factors?"
    r"|(?:increas|rais|elevat|doubl|high|great|confer)\w* (?:\w+ ){0,2}(?:risk|chance)|contribut\w+ to|predispos"
    r"|trigger(?:s|ing)?\b(?! by)|responsible for|progress\w* to|g[ia]v\w+ rise|complicated by"
)
_EFFECT_FIRST = cue(
    r"(?:caused|induced|triggered|provoked|precipitated|produced|driven|brought on) (?:\w+ly )?by|due to|secondary to"
    r"|(?:result|aris|stem)\w* from|attribut\w+ to|because of"
    r"|(?:complications?|consequences?|result|sequelae?|manifestations?|effects?|events?|reactions?) (?:of|to)\b"
)
_LISTS_CAUSES = re.compile(r"\b(?:causes?|risk factors?|a?etiolog\w+) (?:of|for) (?:\w+ )?$", re.IGNORECASE)
_LISTS_EFFECTS = re.compile(
    r"\b(?:complications?|consequences?|(?:side|adverse)[ -]effects?) of (?:\w+ )?$", re.IGNORECASE
)
_OPENS_A_LIST = re.compile(r" (?:\w+ )?(?:includ|is\b|are\b)")

_COMPOUND = re.compile(r"[-\u2010]induced (?:(?:acute|chronic|severe) )?")
_PASSIVE = re.compile(r" (?:induced|caused) by ")
# Anything else may be the noun that the phrase is about, as in "morphine-induced pain relief".
_PHRASE_ENDS = re.compile(
    r"$|[.,:;]| (?:in|is|was|are|were|and|by|via|through|with|has|have|remains|among|during|after|on|at|model)\b"
)
_NOT_SEEN = cue(r"(?:no|not|non|never|without|whether|if|mimick\w+|misdiagnosed)\b")


def _end(case: Case, *, first: bool) -> End:
    return "subject" if first == case.subject_first else "object"


def cause_by_grammar(case: Case) -> End | None:
    """None where the wording points both ways, or neither."""
    before, between, _ = case.parts
    lists = _OPENS_A_LIST.match(between)
    cause_first = bool(_CAUSE_FIRST.search(between) or (lists and _LISTS_EFFECTS.search(before)))
    effect_first = bool(_EFFECT_FIRST.search(between) or (lists and _LISTS_CAUSES.search(before)))
    return None if cause_first == effect_first else _end(case, first=cause_first)


def cause_taken_for_granted(case: Case) -> End | None:
    """The cause in "cisplatin-induced nausea", which holds whatever the sentence goes on to say, and needs no model."""
    before, between, after = case.close_parts
    if not case.names_both or not _PHRASE_ENDS.match(after) or "?" in case.premise:
        return None
    if _NOT_SEEN.search(" ".join(before.split()[-4:])) or re.match(r" (?:was|were|is|has) (?:not|never|ruled)", after):
        return None
    if _COMPOUND.fullmatch(between):
        return _end(case, first=True)
    return _end(case, first=False) if _PASSIVE.fullmatch(between) else None
