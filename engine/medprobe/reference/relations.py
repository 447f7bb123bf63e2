"""What a relation label means: an edge, an edge written backwards, a hierarchy or a denial."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from medprobe.parsing.folding import tidy

Dropped = Literal["is_a", "negated"]

_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PREFIX = re.compile(r"^(?:https?://\S+[/#]|[A-Za-z]+:)(?=[A-Za-z])")
_NEGATED = re.compile(r"^(?:neg|no|non|lacks?)\b|\b(?:not|never|cannot|absent|negated|unrelated)\b|n't\b| negative$")
_REVERSED = re.compile(r"^(?:reverse|inverse|rev|inv)(?: of)? ")
_HEDGE = re.compile(r"^(?:(?:may|can|might|directly|is|be|an?|disease) )+")
_IS_A = re.compile(
    r"is ?an?|(?:is )?(?:an? )?(?:(?:sub|super) ?(?:class|type)(?: ?of)?|(?:type|kind|instance|parent|child) of)"
    r"|has (?:(?:sub|super) ?(?:class|type)|parent|child)|parent child|broader(?: than)?|narrower(?: than)?"
)
_CAUSAL = re.compile(
    r"(?:cause|induce|trigger|precipitate|provoke|predispose)s?(?: to| of| condition| side effect| adverse event)?"
    r"|(?:leads?|contributes?|gives? rise) to|results? in|causes or contributes to(?: condition)?"
    r"|(?:risk factor|causative agent|material basis|basis|disease driver|allergic trigger) (?:for|of)"
    r"|increases? (?:the )?risk (?:of|for)|has (?:complication|side effect|adverse effect)"
)
_INVERSES = {
    "caused by": "causes",
    "due to": "causes",
    "secondary to": "causes",
    "has cause": "causes",
    "effect of": "causes",
    "consequence of": "causes",
    "result of": "results in",
    "results from": "results in",
    "induced by": "induces",
    "triggered by": "triggers",
    "predisposed by": "predisposes",
    "contribution from": "contributes to",
    "complication of": "has complication",
    "side effect of": "has side effect",
    "has risk factor": "risk factor for",
    "has causative agent": "causative agent of",
    "has material basis in": "material basis of",
    "has basis in": "basis of",
    "has disease driver": "disease driver of",
    "has allergic trigger": "allergic trigger of",
    "treated by": "treats",
    "treated with": "treats",
    "prevented by": "prevents",
    "produced by": "produces",
    "disrupted by": "disrupts",
    "affected by": "affects",
    "regulated by": "regulates",
    "inhibited by": "inhibits",
    "encoded by": "encodes",
    "diagnosed by": "diagnoses",
    "preceded by": "precedes",
    "symptom of": "has symptom",
    "phenotype of": "has phenotype",
    "manifestation of": "has manifestation",
    "has part": "part of",
    "location of": "located in",
}


@dataclass(frozen=True, slots=True)
class Relation:
    """A label in its forward form. `turned` says that the row's two ends must be swapped to fit it."""

    label: str
    turned: bool = False
    dropped: Dropped | None = None


def read_relation(written: str) -> Relation:
    """Understand a label: "may_be_caused_by" is "may cause" with the ends swapped."""
    text = unicodedata.normalize("NFKC", tidy(written)).strip(".*`").replace("\u2019", "'")
    text = _CAMEL_JOINT.sub(" ", _PREFIX.sub("", text))
    label = " ".join(re.sub(r"[_-]", " ", text).lower().split())
    if _NEGATED.search(label):
        return Relation(label, dropped="negated")
    label, reversals = _REVERSED.subn("", label)
    if _IS_A.fullmatch(label):
        return Relation(label, dropped="is_a")
    forward = _INVERSES.get(_HEDGE.sub("", label))
    if forward is None:
        return Relation(label, turned=bool(reversals))
    if label.startswith("may be ") and forward.endswith("s") and " " not in forward:
        forward = f"may {forward.removesuffix('s')}"
    return Relation(forward, turned=not reversals)


def is_causal(label: str) -> bool:
    """Whether a forward label says that its subject brings about its object."""
    return _CAUSAL.fullmatch(_HEDGE.sub("", label)) is not None
