"""The one sentence that says why a claim has its verdict."""

from collections.abc import Sequence

from medprobe.claims import Claim, Evidence, Stance, VerdictStatus
from medprobe.display.numbers import listed

# What each relation asserts, and its denial; {0} is the subject and {1} the object.
_STATEMENTS = {
    "causes": ("{0} causes {1}", "{0} does not cause {1}"),
    "treated_by": ("{1} treats {0}", "{1} does not treat {0}"),
    "should_avoid": ("{1} should be avoided in {0}", "{1} need not be avoided in {0}"),
    "has_symptom": ("{1} is a symptom of {0}", "{1} is not a symptom of {0}"),
    "associated_gene": ("{1} is linked to {0}", "{1} is not linked to {0}"),
    "involved_in": ("{0} is involved in {1}", "{0} is not involved in {1}"),
}
_HARM = "{1} can cause or worsen {0}, or is contraindicated in it"
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MOST_NAMED = 4
_WORST_FIRST: tuple[Stance, ...] = ("harm", "deny", "reverse", "support")


def statement(claim: Claim, stance: Stance | None = None) -> str:
    """The claim as a clause, or what evidence of that stance says: "metformin treats type 2 diabetes"."""
    ends = claim.subject.text, claim.object.text
    if claim.assertion not in _STATEMENTS:
        return f"{ends[0]} {claim.relation.replace('_', ' ')} {ends[1]}"
    stance = stance or ("deny" if claim.denied else "support")
    template = _HARM if stance == "harm" else _STATEMENTS[claim.assertion][stance == "deny"]
    return template.format(*(reversed(ends) if stance == "reverse" else ends))


def _sentences(count: int) -> str:
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else f'{count:,}'} sentence{'' if count == 1 else 's'}"


def _few(names: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_NAMED
    return distinct if more <= 1 else [*distinct[:_MOST_NAMED], f"{more} other sources"]


def _says(claim: Claim, evidence: Sequence[Evidence], stance: Stance) -> str:
    """Who takes this stance, and what they say. A hint does not say it, so it is named only when it stands alone."""
    own = [item for item in evidence if item.stance == stance]
    facts = [item for item in own if item.kind == "fact" and item.weight >= 1]
    sentences, said = sum(item.kind == "sentence" for item in own), statement(claim, stance)
    if facts:
        who = _few([item.source for item in facts]) + ([_sentences(sentences)] if sentences else [])
        through = f" (said of {facts[0].matched})" if all(item.matched for item in facts) else ""
        return f"according to {listed(who)}, {said}{through}"
    if sentences:
        return f"{_sentences(sentences)} say{'s' if sentences == 1 else ''} that {said}"
    return f"there is a hint in {listed(_few([item.source for item in own]))} that {said}"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def reason(claim: Claim, evidence: Sequence[Evidence], asserted: VerdictStatus, by: Stance | None) -> str:
    """For a claim with evidence, given the status of its assertion and the stance that decided it."""
    stances = {item.stance for item in evidence}
    if by is None:
        sides = [_says(claim, evidence, stance) for stance in _WORST_FIRST if stance in stances]
        return _sentence(f"{', and '.join(sides)}, which is too little to decide")
    said = _says(claim, evidence, by)
    if asserted == "mixed":
        return _sentence(f"{_says(claim, evidence, 'support')}, but {said}")
    if asserted == "reversed":
        other = "little" if "support" in stances else "nothing"
        direction = "the direction that the claim denies" if claim.denied else "the claim's direction"
        return _sentence(f"{said}; {other} was found for {direction}")
    if asserted == "supported" and claim.denied:
        return _sentence(f"{said}, which the claim denies")
    if asserted == "supported" and "reverse" in stances:
        return _sentence(f"{said}; there is also evidence for the reverse")
    return _sentence(said)


def nothing_found(claim: Claim) -> str:
    """For a checked claim without evidence: which term was not recognised, or what was searched."""
    if unknown := [f"“{term.text}”" for term in (claim.subject, claim.object) if term.id is None]:
        are = "is not a recognised term" if len(unknown) == 1 else "are not recognised terms"
        return f"{listed(unknown)} {are}, and nothing was found under that wording."
    searched = _few(claim.facts.searched + claim.sentences.searched)
    if not searched:
        return "No installed source covers this kind of claim."
    read = claim.sentences.read
    also = f"; {_sentences(read)} with both terms {'was' if read == 1 else 'were'} read" if read else ""
    return f"Nothing for or against it was found in {listed(searched)}{also}."
