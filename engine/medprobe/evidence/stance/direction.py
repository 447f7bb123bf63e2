"""Which of two terms a sentence's grammar makes the cause.

The model alone often passes both directions, and takes "levodopa-induced dyskinesia in Parkinson's disease" to say
that levodopa causes Parkinson's disease.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from medprobe.evidence.stance.cases import Case, cue

End = Literal["subject", "object"]

_CAUSE_FIRST = cue(
    r"(?:causes?|drivers?|triggers?|predictors?) (?:of|for)\b|risk factors? (?:for|of|in)\b"
    r"|(?:caus|induc|produc|provok|evok|precipitat)(?:e|es(?! such| like| includ)|ing|ed(?! by))\b"
    r"|elicit(?:s|ed(?! by))\b"
    r"|le(?:ads?|d|ading) to\b|result\w* in\b"
    r"|(?:increas|rais|elevat|doubl|high|great|confer|at\b)\w* (?:\S+ ){0,2}(?:risk|chance)s? (?:of|for|that)\b"
    r"|contribut\w+ to\b|predispos\w+ (?:\w+ )?to\b|trigger(?:s|ing|ed)?\b(?! by)|drives\b|responsible for\b"
    r"|progress\w* to\b|g[ia]v\w+ rise to\b|complicated by\b|more likely to (?:develop|get)\b"
)
_EFFECT_FIRST = cue(
    r"(?:caused|induced|triggered|provoked|precipitated|produced|evoked|driven|brought on) (?:\w+ly )?by\b|due to\b"
    r"|secondary to\b|(?:result|aris|stem)\w* from\b|attribut\w+ to\b|because of\b"
    r"|(?:complications?|consequences?|result|sequelae?|manifestations?) of\b"
    r"|(?:side|adverse)[ -](?:effect|event|reaction)s? (?:of|to|with)\b"
)
_LISTS_CAUSES = re.compile(
    r"\b(?:(?:causes?|risk factors?|a?etiolog\w+) (?:of|for)"
    r"|(?:things|factors|conditions) (?:that )?(?:can |may )?cause) (?:\w+ )?$",
    re.IGNORECASE,
)
_LISTS_EFFECTS = re.compile(
    r"\b(?:complications?|consequences?|(?:side|adverse)[ -]effects?) of (?:\w+ )?$", re.IGNORECASE
)
_OPENS_A_LIST = re.compile(r",? (?:\w+ )?(?:includ\w+|is|are)\b")

# What may stand between a cue and a term without handing the cue to something else.
_HARMLESS = re.compile(
    r"\b(?:development|onset|progression|occurrence|incidence|risk|forms?|types?|cases|episodes?|one|use|doses?"
    r"|administration|injection|infusion|ingestion|presence|history|symptoms) of\b|\b(?:treatment|infection) with\b"
    r"|\b(?:exposure|known|shown|found|reported|likely|able) to\b|\bassociated with\b(?= an? $)|^, an? [^,]+,"
)
_ELSEWHERE = re.compile(
    r"\b(?:in|of|with|without|among|for|to|by|on|at|from|after|before|during|than|via|through|while|whereas|when|who"
    r"|because|although|not|no|versus)\b|[;.] |\w-$"
)
# The first term is not what the cue is said of in "may worsen angina or cause a heart attack".
_SHARES_A_SUBJECT = re.compile(r"\)?(?: called [\w -]+?)?,? (?:and|or) (?:(?:can|may|also|even|\w+ly) )*")
_OTHER_SUBJECT = re.compile(r"\)?,? (?:and|or) .*\b(?:that|which)\b")
# Nor in "they have cramps, weakness, and exercise induced fatigue", or "the symptoms of gout are due to crystals".
_HAVING = re.compile(r"\b(?:ha(?:ve|s|d)|experienced?) (?:\w+ )?$")
_MORE_ITEMS = re.compile(r",(?: [\w -]+,)* (?:and|or) [\w-]+ ")
_ITS_SYMPTOMS = re.compile(r"\b(?:symptoms?|signs|features|manifestations) of (?:\w+ )?$", re.IGNORECASE)
_SHOWS = cue(
    r"(?:characteri[sz]ed|marked|accompanied) by|present\w* (?:with|as)|manifest\w* (?:with|as)|symptoms includ"
)
_SECOND_VERB = cue(
    r"(?:is|are|was|were|has|have|had|which|that|but|induced|worsens?|improv\w+|reduc\w+|prevent\w+|treat\w*s)\b"
)
_SETTING = re.compile(r"\b(?:[Ii]n|[Aa]mong|[Ff]or|[Dd]uring) (?:[\w-]+ ){0,4}$")
_FARTHEST = 14

# As in "cisplatin- and oxaliplatin-induced nausea and acute vomiting".
_COMPOUND = re.compile(
    r"\)?(?:- (?:and|or) [\w-]+)?[-\u2010](induced|associated|related) (?:\w+ (?:\w+ )?and )?"
    r"(?:(?:acute|chronic|severe|\w+(?:al|ic|ar)) )?"
)
_PASSIVE = re.compile(r" (?:induced|caused) by ")
# Anything else may be the noun that the phrase is about, as in "morphine-induced pain relief".
_PHRASE_ENDS = re.compile(
    r"$|[.,:;]| \(| (?:in|is|was|are|were|and|by|via|through|with|has|have|remains|among|during|after|on|at|model)\b"
)
_NOT_SEEN = cue(r"(?:no|not|non|never|without|whether|if|mimick\w+|misdiagnosed)\b")
_RULED_OUT = re.compile(r" (?:was|were|is|are|has|have) (?:not|never|ruled|excluded|a myth)")


class Link(NamedTuple):
    cause: End
    # Whether the cue joins these very terms, with nothing between that it could be about instead.
    tight: bool


def _end(case: Case, *, first: bool) -> End:
    return "subject" if first == case.subject_first else "object"


def _is_tight(case: Case, left: str, right: str) -> bool:
    """`left` leads from the first term to the cue, and `right` from there to the second."""
    before, between, after = case.parts
    if between.count(" ") > _FARTHEST or any(re.match(r"[-/]\w", part) for part in (left, after)):
        return False
    if _OTHER_SUBJECT.match(left):
        return False
    # "In patients with diabetes, smoking causes stroke."
    if _SETTING.search(before) and left.startswith(",") and not left.startswith(", which"):
        return False
    left, right = ("" if part == "-" else _HARMLESS.sub("", part) for part in (left, right))
    return not (_ELSEWHERE.search(left) or _ELSEWHERE.search(right) or _SECOND_VERB.search(right))


def _is_said_of_another(before: str, left: str, *, as_cause: bool) -> bool:
    """Whether a cue, to which `left` leads from the first term, is plainly about something other than that term."""
    if not as_cause:
        return bool(_ITS_SYMPTOMS.search(before))
    return bool(_SHARES_A_SUBJECT.fullmatch(left) or (_HAVING.search(before) and _MORE_ITEMS.fullmatch(left)))


def object_has_the_symptoms(case: Case) -> bool:
    """The model passes "A is a symptom of B" both ways, so the wording must tell which is the disease."""
    before, between, _ = case.parts
    if case.subject_first:
        return bool(_ITS_SYMPTOMS.search(between))
    return bool(_ITS_SYMPTOMS.search(before) or _SHOWS.search(between))


@lru_cache(maxsize=4096)
def link_of(case: Case) -> Link | None:
    """None where the wording points both ways, or neither."""
    before, between, _ = case.parts
    found: list[tuple[bool, re.Match[str]]] = []
    for first, cues, heading in ((True, _CAUSE_FIRST, _LISTS_EFFECTS), (False, _EFFECT_FIRST, _LISTS_CAUSES)):
        found += [(first, each) for each in cues.finditer(between)]
        if heading.search(before) and (opening := _OPENS_A_LIST.match(between)):
            found.append((first, opening))
    if len({first for first, _ in found}) != 1:
        return None
    if all(_is_said_of_another(before, between[: each.start()], as_cause=first) for first, each in found):
        return None
    tight = any(_is_tight(case, between[: each.start()], between[each.end() :]) for _, each in found)
    return Link(_end(case, first=found[0][0]), tight)


def cause_taken_for_granted(case: Case) -> Link | None:
    """The cause in "cisplatin-induced nausea", which holds whatever the sentence goes on to say, and needs no model.

    "Heparin-associated bleeding" points the same way, but is not tight.
    """
    before, between, after = case.close_parts
    if not case.names_both or not _PHRASE_ENDS.match(after) or "?" in case.premise:
        return None
    if _NOT_SEEN.search(" ".join(before.split()[-4:])) or _RULED_OUT.match(after):
        return None
    if compound := _COMPOUND.fullmatch(between):
        return Link(_end(case, first=True), tight=compound[1] == "induced")
    return Link(_end(case, first=False), tight=True) if _PASSIVE.fullmatch(between) else None
