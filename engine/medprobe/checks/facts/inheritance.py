"""When a fact about a more general or a more specific term holds for the claim's own."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil

from medprobe.evidence import weights
from medprobe.evidence.facts.index import Hit
from medprobe.evidence.facts.nodes import Link, Node, Nodes
from medprobe.evidence.facts.records import OpenSource
from medprobe.evidence.statements import Statement
from medprobe.relations import (
    CAUSES,
    COMPLICATION,
    DENIAL,
    HAS_SYMPTOM,
    INTERACTS_WITH,
    PREVENTED_BY,
    SHOULD_AVOID,
    TREATED_BY,
    Bearing,
    Stance,
)

_SUBTYPE: tuple[Link, ...] = ("qualified", "parent")
_LIKE_DRUG: tuple[Link, ...] = ("qualified", "class", "ingredient")
_ANY_DRUG: tuple[Link, ...] = (*_LIKE_DRUG, "group", "parent")
# By relation, the links along which a fact passes down: at its subject, and at its object. A subtype has its parent's
# symptoms and warnings, but neither its causes nor its treatments: clot busters treat stroke, but no bleeding one.
_PASSES: dict[str, tuple[tuple[Link, ...], tuple[Link, ...]]] = {
    CAUSES: (_ANY_DRUG, ()),
    COMPLICATION: (_SUBTYPE, ()),
    HAS_SYMPTOM: (_SUBTYPE, ()),
    TREATED_BY: ((), _LIKE_DRUG),
    PREVENTED_BY: ((), _LIKE_DRUG),
    SHOULD_AVOID: ((*_SUBTYPE, "category"), _ANY_DRUG),
    INTERACTS_WITH: (_ANY_DRUG, _ANY_DRUG),
}


def passes_down(statement: Statement, side: int, link: Link, stance: Stance) -> bool | None:
    """Whether a fact holds for a kind of its subject (0) or object (1). None if it is not even worth showing."""
    if link in ("same", "usual"):
        return True
    if link == "state":
        # "Acne in pregnancy" has the warnings of pregnancy. Many a drug to avoid there is still given when needed.
        warns = statement.relation == SHOULD_AVOID and side == 0
        return (statement.level == "contraindicated" or stance == "support") if warns else None
    if link == "role":
        # The ontologies give a drug every role that was ever reported of it, which is too loose to warn by.
        return statement.relation == INTERACTS_WITH and not statement.some_only
    if statement.relation.startswith(DENIAL):
        holds = link != "category"
    elif stance == "reverse":
        # What cannot cause a disease cannot cause one kind of it either.
        holds = link in (*_SUBTYPE, "class")
    elif stance == "harm" and statement.relation == CAUSES and side == 1:
        # A drug that is known for causing bleeding is no treatment for one kind of it.
        holds = link in _SUBTYPE and statement.prominence >= weights.MAIN
    else:
        holds = link in _PASSES.get(statement.relation, ((), ()))[side]
    # What is said of a loose group passes to its members only if a second reading found it true of them all.
    if statement.some_only or (link in ("group", "category") and not statement.can_flag):
        holds = False
    return None if link == "category" and not holds else holds


def _stating(hits: Iterable[Hit], relation: str) -> list[Hit]:
    """Those that state it without a limit."""
    found = (hit for hit in hits if hit.statement.relation == relation and not hit.statement.scope)
    return [hit for hit in found if hit.statement.weight >= weights.FIRM]


def _are_enough(count: int, share: float, kinds: int) -> bool:
    return count >= max(weights.KINDS_TO_GENERALISE, ceil(share * kinds))


class Upward:
    """Judges whether what is said of more specific terms may be said of the claim's."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self._users = cache(self._drugs_for)
        self._size = cache(OpenSource.count_kinds)

    def holds(
        self, hit: Hit, hits: Sequence[Hit], source: OpenSource, ends: tuple[Node, Node], bearing: Bearing
    ) -> bool:
        """`hits` are all that the source has between the same two terms."""
        relation, side = hit.statement.relation, 0 if hit.narrower_subject else 1
        # That a heart attack causes one cardiomyopathy leaves the others free to cause a heart attack.
        if bearing.stance == "reverse":
            return side == 1 and self._nodes.is_external(*ends)
        stating = _stating(hits, relation)
        if relation == SHOULD_AVOID:
            stating = [each for each in stating if each.statement.level != "caution"]
        kinds = {each.object if side else each.subject for each in stating}
        known = source.count_kinds(ends[side])
        if relation in (TREATED_BY, PREVENTED_BY) and side == 1 and self._nodes.is_drug(ends[1].concept):
            own = [drug for drug in kinds if not self._owes_use_to_other_class(drug, kinds, source, ends)]
            return _are_enough(len(own), weights.SHARE_OF_CLASS_TO_TREAT, known)
        if self._nodes.is_drug(ends[side].concept):
            warns = bearing.stance == "harm" or relation == SHOULD_AVOID
            share = weights.SHARE_OF_CLASS_TO_WARN if warns else weights.SHARE_OF_CLASS_TO_CAUSE
            return _are_enough(len(kinds), share, known)
        # A warning about severe heart failure is no warning about all heart failure.
        if bearing.stance == "harm" or relation == SHOULD_AVOID or (relation == CAUSES and bearing.turned):
            return False
        if side == 1:
            return True
        if source.source.asserted_by == "model":
            return self._is_chief_kind(hit.subject, source, ends[0]) or _are_enough(len(kinds), 0, known)
        return relation != HAS_SYMPTOM or _are_enough(len(kinds), weights.SHARE_OF_SUBTYPES, known)

    def _is_chief_kind(self, subtype: str, source: OpenSource, condition: Node) -> bool:
        """Type 2 diabetes may speak for diabetes, but not pre-eclampsia for hypertension. Pages say more on it."""
        return source.count_facts(Node(subtype)) >= weights.SHARE_OF_CHIEF_KIND * source.count_facts(condition)

    def _drugs_for(self, source: OpenSource, condition: Node, group: Node) -> set[str]:
        return {hit.object for hit in _stating(source.between(condition, group), TREATED_BY)}

    def _owes_use_to_other_class(self, drug: str, peers: set[str], source: OpenSource, ends: tuple[Node, Node]) -> bool:
        """Clozapine is an antihistamine, but treats schizophrenia as an antipsychotic, far more of which do so."""
        share = len(peers) / max(1, source.count_kinds(ends[1]))
        for other in map(Node, self._nodes.above(drug)):
            users = self._users(source, ends[0], other)
            far_more = len(users) >= weights.FAR_MORE * share * self._size(source, other)
            if len(users - peers) > len(users & peers) and far_more:
                return True
        return False
