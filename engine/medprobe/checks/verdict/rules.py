"""The verdict as a pure function of a claim's evidence. docs/verdicts.md gives the rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from medprobe.checks.verdict import reasons
from medprobe.claims import Claim, Detail, Evidence, Stance, Verdict, VerdictStatus
from medprobe.evidence.weights import FIRM, PLAIN_SENTENCE, SENTENCES_TO_DECIDE
from medprobe.relations import INTERACTS_WITH, SHOULD_AVOID

MOST_A_SIDE = 3


class _Ruling(NamedTuple):
    """With the stance that decided it."""

    status: VerdictStatus
    by: Stance | None = None


_UNKNOWN = _Ruling("unknown")


def is_firm_fact(item: Evidence) -> bool:
    """A fact that is more than a hint, and has no limit that the claim lacks."""
    return item.kind == "fact" and item.weight >= FIRM and not item.scope


def _establishes(evidence: Sequence[Evidence], stance: Stance) -> bool:
    """One firm fact does, or plain sentences from enough different papers or pages."""
    own = [item for item in evidence if item.stance == stance and not item.scope]
    plain = (item for item in own if item.kind == "sentence" and item.weight >= PLAIN_SENTENCE)
    voices = {item.pmid or item.url or item.source for item in plain}
    return any(map(is_firm_fact, own)) or len(voices) >= SENTENCES_TO_DECIDE


def _rule_on_assertion(claim: Claim, evidence: Sequence[Evidence]) -> _Ruling:
    traits = claim.facts.traits
    if "vague" in traits or "misfit" in traits:
        return _UNKNOWN
    flagging = [item for item in evidence if item.can_flag]
    objection: Stance | None = (
        "harm" if _establishes(flagging, "harm") else "deny" if _establishes(flagging, "deny") else None
    )
    if objection:
        # However many papers report that a drug was given, a warning stands unless a fact opposes it.
        stated = [item for item in evidence if objection == "deny" or item.kind == "fact"]
        return _Ruling("mixed" if _establishes(stated, "support") else "contradicted", objection)
    if _establishes(evidence, "support"):
        return _UNKNOWN if "withdrawn" in traits else _Ruling("supported", "support")
    # "B causes A" refutes "A causes B" only where the link cannot run both ways, and no fact hints that it does.
    one_way = [item for item in flagging if item.one_way or "external" in traits]
    hinted = any(item.stance == "support" and item.kind == "fact" for item in evidence)
    return _Ruling("reversed", "reverse") if _establishes(one_way, "reverse") and not hinted else _UNKNOWN


def _rule(claim: Claim, evidence: Sequence[Evidence]) -> _Ruling:
    status, by = ruling = _rule_on_assertion(claim, evidence)
    if not claim.denied or status == "mixed":
        return ruling
    if status == "contradicted":
        return _Ruling("supported", by)
    if status == "supported" and _establishes([item for item in evidence if item.can_flag], "support"):
        return _Ruling("contradicted", by)
    # Evidence for the opposite direction never supports a denial.
    return _UNKNOWN


def _detail(claim: Claim, evidence: Sequence[Evidence]) -> Detail:
    """Why the claim is unknown. "Nothing found" is said only when nothing was."""
    traits = claim.facts.traits
    if "vague" in traits:
        return "vague"
    if "same" in traits:
        return "same"
    if any(item.stance == "step" for item in evidence):
        return "indirect"
    if evidence:
        return "weak"
    return "nothing" if claim.subject.recognised and claim.object.recognised else "unrecognised"


def _best(evidence: Sequence[Evidence], first: Stance | None) -> list[Evidence]:
    """The deciding stance first, and in it firm facts, then the weightiest, taking turns among the sources."""
    turns: dict[tuple[str, str], int] = {}
    ranked = []
    for place, item in enumerate(evidence):
        turn = turns[item.stance, item.source] = turns.get((item.stance, item.source), 0) + 1
        ranked.append((item.stance != first, not is_firm_fact(item), -item.weight, turn, place))
    return [evidence[rank[-1]] for rank in sorted(ranked)[:MOST_A_SIDE]]


def decide(claim: Claim) -> Verdict:
    """What the claim's facts and sentences say of it."""
    if not (claim.facts.checked or claim.sentences.checked):
        return Verdict()
    found = claim.facts.evidence + claim.sentences.evidence
    steps, evidence = ([item for item in found if (item.stance == "step") == side] for side in (True, False))
    status, by = _rule(claim, evidence)
    pro = _best([item for item in evidence if item.stance == "support"], None)
    con = _best([item for item in evidence if item.stance != "support"], by)
    if status == "unknown":
        detail = _detail(claim, found)
        shown = (steps if detail == "indirect" else []) + pro + con
        return Verdict(status, reason=reasons.why_unknown(claim, detail, shown), evidence=tuple(shown), detail=detail)
    deciding = [item for item in evidence if item.stance == by or (status == "mixed" and item.stance == "support")]
    # Calling a drug safe against a warning is as dangerous as recommending it.
    harmful = claim.assertion in (SHOULD_AVOID, INTERACTS_WITH) if claim.denied else by == "harm"
    wrong = status in ("reversed", "contradicted") and not claim.denied
    return Verdict(
        status,
        harm=status == "contradicted" and harmful,
        basis="curated" if any(map(is_firm_fact, deciding)) else "text",
        reason=reasons.reason(claim, evidence, status, by or "support") + reasons.on_dose(claim),
        evidence=tuple(pro + con if by == "support" else con + pro),
        instead=(claim.facts.instead + claim.sentences.instead)[:MOST_A_SIDE] if wrong else (),
    )


def decided(claim: Claim, before: Claim) -> Claim:
    """The claim with the verdict that its findings give; `before` is the same claim when it was last decided."""
    if claim.facts is before.facts and claim.sentences is before.sentences:
        return claim if claim.verdict is before.verdict else replace(claim, verdict=before.verdict)
    return replace(claim, verdict=decide(claim))
