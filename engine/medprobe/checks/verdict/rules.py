"""The verdict as a pure function of a claim's evidence.

Each stance has a weight: the sum over its sentences, its best hint, and `_FACT` if a curated fact takes it. A side wins
when it is heavy enough and at least twice its rival. Sentences never overturn a curated fact; they make it `mixed`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from medprobe.checks.verdict import reasons
from medprobe.claims import Claim, Evidence, Stance, Verdict, VerdictStatus

MOST_A_SIDE = 3

_FACT = 4.0
_TO_SUPPORT = 1.0
# A reader's slip must not be enough to call a claim wrong.
_TO_REFUTE = 1.5
# What each direction needs if both are to stand, apart from the hints among the facts.
_FIRM = 2.0
_CLEARLY = 2.0


class _Side(NamedTuple):
    curated: bool
    weight: float

    def outweighs(self, rival: "_Side", least: float) -> bool:
        return self.weight >= max(least, _CLEARLY * rival.weight) and not rival.curated


class _Ruling(NamedTuple):
    """On the assertion, with the stance that decided it."""

    status: VerdictStatus
    by: Stance | None


def _is_curated(item: Evidence) -> bool:
    return item.kind == "fact" and item.weight >= 1


def _side(evidence: Sequence[Evidence], *stances: Stance) -> _Side:
    own = [item for item in evidence if item.stance in stances]
    sentences = sum(item.weight for item in own if item.kind == "sentence")
    if any(map(_is_curated, own)):
        return _Side(True, _FACT + sentences)
    # Many sources give the same hint, and it is still one hint.
    return _Side(False, sentences + max((item.weight for item in own if item.kind == "fact"), default=0))


def _rule(evidence: Sequence[Evidence]) -> _Ruling:
    support, reverse, harm = (_side(evidence, stance) for stance in ("support", "reverse", "harm"))
    against = _side(evidence, "deny", "harm")
    objection: Stance = "harm" if harm.curated or harm.weight > _side(evidence, "deny").weight else "deny"
    # However many papers report that a drug was given, a contraindication stands.
    if harm.curated and not support.curated:
        return _Ruling("contradicted", "harm")
    if against.outweighs(support, _TO_REFUTE):
        return _Ruling("contradicted", "harm" if harm.outweighs(support, _TO_REFUTE) else "deny")
    stated = [item for item in evidence if item.kind == "sentence" or _is_curated(item)]
    firm = all(_side(stated, stance).weight >= _FIRM for stance in ("support", "reverse"))
    both_ways = firm and not reverse.outweighs(support, _TO_REFUTE)
    direction_holds = support.curated or both_ways or support.outweighs(reverse, _TO_SUPPORT)
    if direction_holds and support.outweighs(against, _TO_SUPPORT):
        # Papers often name a drug beside a condition that it worsens, so only a curated fact sets a warning aside.
        warned = any(item.kind == "fact" and item.stance == "harm" for item in evidence)
        return _Ruling("mixed", "harm") if warned and not support.curated else _Ruling("supported", "support")
    if reverse.outweighs(support, _TO_REFUTE):
        return _Ruling("reversed", "reverse")
    if support.weight >= _TO_SUPPORT and max(against.weight, reverse.weight) >= _TO_SUPPORT:
        return _Ruling("mixed", "reverse" if direction_holds is False and reverse > against else objection)
    return _Ruling("unknown", None)


def _best(evidence: Sequence[Evidence], first: Stance | None) -> list[Evidence]:
    """The deciding stance first, and in it curated facts, then the weightiest, taking turns among the sources."""
    turns: dict[tuple[str, str], int] = {}
    ranked = []
    for place, item in enumerate(evidence):
        turn = turns[item.stance, item.source] = turns.get((item.stance, item.source), 0) + 1
        ranked.append((item.stance != first, not _is_curated(item), -item.weight, turn, place))
    return [evidence[rank[-1]] for rank in sorted(ranked)[:MOST_A_SIDE]]


_OF_DENIAL: dict[VerdictStatus, VerdictStatus] = {
    "supported": "contradicted",
    "contradicted": "supported",
    "reversed": "supported",
}


def decide(claim: Claim) -> Verdict:
    """What the claim's facts and sentences say of it. A denial's verdict is the opposite of its assertion's."""
    if not (claim.facts.checked or claim.sentences.checked):
        return Verdict()
    evidence = claim.facts.evidence + claim.sentences.evidence
    if not evidence:
        return Verdict("unknown", reason=reasons.nothing_found(claim))
    asserted, by = _rule(evidence)
    status = _OF_DENIAL.get(asserted, asserted) if claim.denied else asserted
    pro = _best([item for item in evidence if item.stance == "support"], None)
    con = _best([item for item in evidence if item.stance != "support"], by)
    deciding = [item for item in evidence if item.stance == by or (status == "mixed" and item.stance == "support")]
    # Saying that a drug need not be avoided is as dangerous as recommending it.
    harmful = claim.assertion == "should_avoid" if claim.denied else by == "harm"
    return Verdict(
        status,
        harm=status == "contradicted" and harmful,
        basis=None if status == "unknown" else "curated" if any(map(_is_curated, deciding)) else "text",
        reason=reasons.reason(claim, evidence, asserted, by),
        evidence=tuple(pro + con if by == "support" else con + pro),
        instead=(claim.facts.instead + claim.sentences.instead)[:MOST_A_SIDE]
        if status in ("reversed", "contradicted") and not claim.denied
        else (),
    )


def decided(claim: Claim, before: Claim) -> Claim:
    """The claim with the verdict that its findings give; `before` is the same claim when it was last decided."""
    if claim.facts is before.facts and claim.sentences is before.sentences:
        return claim if claim.verdict is before.verdict else replace(claim, verdict=before.verdict)
    return replace(claim, verdict=decide(claim))
