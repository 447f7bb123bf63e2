"""A name without the words that leave its meaning in a claim as it is: "increased risk of stroke" is about stroke."""

import re
from collections.abc import Iterator

_BEFORE = re.compile(
    r"(?:the|an?|certain|some|other|possible|potential|underlying|pre-?existing"
    r"|(?:increased|higher|elevated|greater|high) (?:risk|likelihood|susceptibility) (?:of|for|to)"
    r"(?: developing| experiencing)?"
    r"|risk of|(?:development|onset|presence|formation|episodes?) of|developing|having|being"
    r"|(?:exposure|contact) (?:to|with)|infection (?:with|by)|(?:use|intake|consumption|inhalation) of|taking|using"
    r"|persistent|prolonged|constant|ongoing|long[- ]standing|long[- ]term|recurrent|recurring|repeated|frequent"
    r"|occasional|intermittent|progressive|gradual|worsening|worsened|unexplained|unintentional|mild|excessive|regular"
    r"|sudden|uncomplicated|uncontrolled|poorly controlled|untreated|heavy(?= (?:smok|alcohol|drink)))\s+(.+)",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r"(.+?)(?:,? \(?(?:e\.?g\b|such as |including |like |especially |particularly ).*"
    r"| (?:use|usage|intake|consumption|exposure|therapy|medications?|drugs?|risk|episodes?|levels?|formation))",
    re.IGNORECASE,
)
_LOCAL = re.compile(
    r"\b(?:topical|inhaled|inhalers?|nasal|intranasal|ophthalmic|otic|vaginal|intra-?articular"
    r"|creams?|gels?|ointments?|shampoos?|(?:eye|ear) ?drops)\b",
    re.IGNORECASE,
)
# Wordings that name a whole heap of things, of which a source can state none.
_GENERIC = re.compile(
    r"(?:[\w-]+ (?:and |or )?){1,3}(?<!clotting )(?<!coagulation )(?<!growth )factors?"
    r"|(?:(?:certain|some|other|various|multiple|underlying|chronic|medical|health|physical|general|poor|bad) )+"
    r"(?:conditions?|diseases?|disorders?|illness(?:es)?|problems?|issues?|complications?|causes?|effects?|health)",
    re.IGNORECASE,
)
_MOST_STEPS = 3


def plain_wordings(text: str) -> Iterator[str]:
    """The text, and then ever shorter wordings of it."""
    wordings = [text]
    yield text
    for _ in range(_MOST_STEPS):
        found = (pattern.fullmatch(each) for each in wordings for pattern in (_AFTER, _BEFORE))
        wordings = list(dict.fromkeys(each[1] for each in found if each))
        yield from wordings


def is_local(text: str) -> bool:
    """Whether a drug's wording names a route by which little of it reaches the rest of the body."""
    return bool(_LOCAL.search(text))


def is_generic(text: str) -> bool:
    """Whether the wording is too general for any source to settle a claim about it."""
    return any(map(_GENERIC.fullmatch, plain_wordings(text)))
