"""The sentence that says why a claim has its verdict."""

from collections.abc import Sequence

from medprobe.claims import Claim, Detail, Evidence, Stance, VerdictStatus
from medprobe.display.numbers import listed
from medprobe.evidence.weights import FIRM
from medprobe.relations import DENIAL, clause

_HARM = "{1} can cause or worsen {0}, or is contraindicated in it"
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MOST_NAMED = 4
_WORST_FIRST: tuple[Stance, ...] = ("harm", "deny", "reverse", "support")


def statement(claim: Claim, stance: Stance | None = None) -> str:
    """The claim as a clause, or what evidence of that stance says: "metformin treats type 2 diabetes"."""
    subject, object_ = claim.subject.text, claim.object.text
    if stance == "harm":
        return _HARM.format(subject, object_)
    if stance == "reverse":
        return clause(object_, claim.assertion, subject)
    return clause(subject, claim.relation if stance is None else DENIAL * (stance == "deny") + claim.assertion, object_)


def _sentences(count: int) -> str:
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else f'{count:,}'} sentence{'' if count == 1 else 's'}"


def _few(names: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_NAMED
    return distinct if more <= 1 else [*distinct[:_MOST_NAMED], f"{more} other sources"]


def _says(claim: Claim, evidence: Sequence[Evidence], stance: Stance) -> str:
    """Who takes this stance, and what they say. A hint does not say it, so it is named only when it stands alone."""
    own = [item for item in evidence if item.stance == stance]
    facts = [item for item in own if item.kind == "fact" and item.weight >= FIRM and not item.scope]
    sentences, said = sum(item.kind == "sentence" for item in own), statement(claim, stance)
    if facts:
        who = _few([item.source for item in facts]) + ([_sentences(sentences)] if sentences else [])
        through = f" (said of {facts[0].matched})" if all(item.matched for item in facts) else ""
        return f"according to {listed(who)}, {said}{through}"
    if sentences:
        return f"{_sentences(sentences)} say{'s' if sentences == 1 else ''} that {said}"
    if own[0].scope:
        return f"according to {own[0].source}, {said} only within a limit ({own[0].scope})"
    if own[0].level == "caution":
        return f"{own[0].source} advises caution"
    return f"there is a hint in {listed(_few([item.source for item in own]))} that {said}"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def reason(claim: Claim, evidence: Sequence[Evidence], status: VerdictStatus, by: Stance) -> str:
    """For a claim that was decided by evidence of this stance."""
    said = _says(claim, evidence, by)
    if status == "mixed":
        return _sentence(f"{_says(claim, evidence, 'support')}, but {said}")
    if status == "reversed":
        return _sentence(f"{said}, and that does not run the other way")
    if by == "support" and claim.denied:
        return _sentence(f"{said}, which the claim denies")
    limits = [item.scope for item in evidence if item.stance in ("harm", "deny") and item.scope]
    if by == "support" and limits:
        return _sentence(f"{said}; a caution holds within a limit ({limits[0]})")
    if by == "support" and any(item.stance == "reverse" for item in evidence):
        return _sentence(f"{said}; there is also evidence for the reverse")
    return _sentence(said)


def on_dose(claim: Claim) -> str:
    return f" Dose not checked ({claim.dose})." if claim.dose else ""


def why_unknown(claim: Claim, detail: Detail, evidence: Sequence[Evidence]) -> str:
    """For a claim that was checked and not decided."""
    ends = f"“{claim.subject.text}” and “{claim.object.text}”"
    if detail == "vague":
        return f"At least one of {ends} is too general for any source to settle the claim."
    if detail == "same":
        return f"{ends} name the same thing, or one is a kind of the other."
    if detail == "indirect":
        steps = " ".join(item.text for item in evidence if item.stance == "step")
        return f"No source states it outright, but two facts link the terms. {steps}"
    if detail == "weak":
        return _too_little(claim, evidence)
    if unknown := [f"“{term.text}”" for term in (claim.subject, claim.object) if term.id is None]:
        are = "is not a recognised term" if len(unknown) == 1 else "are not recognised terms"
        return f"{listed(unknown)} {are}, and nothing was found under that wording."
    searched = _few(claim.facts.searched + claim.sentences.searched)
    if not searched:
        return "No installed source covers this kind of claim."
    read = claim.sentences.read
    also = f"; {_sentences(read)} with both terms {'was' if read == 1 else 'were'} read" if read else ""
    return f"Nothing for or against it was found in {listed(searched)}{also}."


def _too_little(claim: Claim, evidence: Sequence[Evidence]) -> str:
    stances = [stance for stance in _WORST_FIRST if any(item.stance == stance for item in evidence)]
    said = ", and ".join(_says(claim, evidence, stance) for stance in stances)
    if "withdrawn" in claim.facts.traits:
        return _sentence(f"{said}, but the drug has been withdrawn for its risks, at least in the US")
    if "misfit" in claim.facts.traits:
        return _sentence(f"{said}, but a disease is no symptom of a symptom")
    if stances == ["reverse"]:
        return _sentence(f"{said}, which does not rule out the claim's direction")
    return _sentence(f"{said}, which is too little to decide")
