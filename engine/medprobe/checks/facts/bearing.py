"""How a fact of one relation bears on a claim of another."""

from typing import NamedTuple

from medprobe.claims import CAUSES, DENIAL, Stance
from medprobe.evidence.weights import HINT
from medprobe.relations import COMPLICATION


class Bearing(NamedTuple):
    stance: Stance
    weight: float = 1.0


Bearings = dict[tuple[str, bool], Bearing]
"""By the fact's relation, and whether the fact runs from the claim's object to its subject."""

_FURTHER: dict[str, Bearings] = {
    CAUSES: {
        (CAUSES, True): Bearing("reverse"),
        ("has_symptom", False): Bearing("support"),
        (COMPLICATION, False): Bearing("support"),
        # A disease's features often include what brought it about, and its complications often worsen it in turn.
        (COMPLICATION, True): Bearing("reverse", HINT),
        ("has_symptom", True): Bearing("reverse", HINT),
        ("associated_gene", True): Bearing("support", HINT),
    },
    "treated_by": {
        ("treated_by", True): Bearing("reverse"),
        ("should_avoid", False): Bearing("harm"),
        (CAUSES, True): Bearing("harm"),
    },
    "should_avoid": {(CAUSES, True): Bearing("support"), ("treated_by", False): Bearing("deny")},
    "has_symptom": {
        (CAUSES, False): Bearing("support", HINT),
        (COMPLICATION, False): Bearing("support", HINT),
        ("has_symptom", True): Bearing("reverse", HINT),
    },
}


def bearings_on(relation: str) -> Bearings:
    """Any relation, a user's own too, is supported by itself and denied by its denial."""
    own: Bearings = {(relation, False): Bearing("support"), (DENIAL + relation, False): Bearing("deny")}
    return own | _FURTHER.get(relation, {})
