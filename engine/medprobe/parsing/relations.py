"""The one lexicon of relations: what a wording means in a claim, and on the edge of a reference graph."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from medprobe.claims import CAUSES, Claim, Term
from medprobe.parsing.folding import tidy

# Under each relation of a claim: labels as a graph keeps them, each with the wordings that say it backwards.
# Wordings are listed without auxiliaries and articles. Under None are those that only graphs turn round.
_LEXICON: dict[str | None, dict[str, str]] = {
    CAUSES: {
        "causes": "caused by, due to, secondary to, has cause, effect of, consequence of",
        "results in": "result of, results from",
        "induces": "induced by",
        "triggers": "triggered by",
        "predisposes": "predisposed by, condition predisposed by",
        "promotes condition": "condition promoted by",
        "contributes to": "contribution from",
        "has complication": "complication of",
        "has side effect": "side effect of",
        "has adverse event": "adverse event of, adverse effect of",
        "risk factor for": "has risk factor",
        "causative agent of": "has causative agent",
        "material basis of": "has material basis in",
        "basis of": "has basis in",
        "disease driver of": "has disease driver",
        "allergic trigger of": "has allergic trigger",
    },
    "treated_by": {"treats": "treated by, treated with, has treatment"},
    "has_symptom": {"has symptom": "symptom of, symptoms of, sign of", "has phenotype": "phenotype of"},
    "should_avoid": {"contraindicated in": "has contraindication"},
    None: {
        "prevents": "prevented by",
        "produces": "produced by",
        "disrupts": "disrupted by",
        "affects": "affected by",
        "regulates": "regulated by",
        "inhibits": "inhibited by",
        "encodes": "encoded by",
        "diagnoses": "diagnosed by",
        "precedes": "preceded by",
        "has manifestation": "manifestation of",
        "part of": "has part",
        "located in": "location of",
    },
}
# Further labels, which have no backward form.
_ONE_WAY = {
    CAUSES: "caused, cause of, leads to, gives rise to, precipitates, provokes, predisposes to, has adverse effect, "
    "causes or contributes to, risk factor of, causative agent for, material basis for, basis for, "
    "allergic trigger for, increases risk of, increases risk for, increases the risk of, increases the risk for, "
    "increases likelihood of",
    "treated_by": "used to treat, treatment for, indicated for, indication, effective for, effective against",
    "should_avoid": "contraindicated, contraindicated for, contraindicated with, contraindication, "
    "should be avoided in, should not be used in, should not be given in",
    "has_symptom": "has the symptom, presents with",
    "associated_gene": "associated gene, has associated gene, associated with gene, associated with the gene",
    "involved_in": "involved in, takes part in, participates in",
}
_OTHER_WAY_ROUND = {
    "gene associated with condition": ("associated_gene", True),
    "condition associated with gene": ("associated_gene", False),
    **dict.fromkeys(("should avoid", "must avoid", "avoid", "should not take"), ("should_avoid", False)),
}

# The Relation Ontology's ids, for files that give nothing else.
_RO_LABELS = {
    "RO:0002200": "has phenotype",
    "RO:0002606": "treats",
    "RO:0003302": "causes or contributes to",
    "RO:0003303": "causes",
    "RO:0003304": "contributes to",
}

_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PREFIX = re.compile(r"^(?:https?://\S+[/#]|[A-Za-z]+:)(?=[A-Za-z])")
_NEGATED = re.compile(
    r"^(?:neg|no|non|lacks?)\b|\b(?:(?:does|do|did|will|could|would) )?(?:not|never|cannot|absent|negated)\b"
    r"|\b\w+n't\b| negative$|\bfail(?:s|ed)? to\b|\bun(?=related\b)|\bin(?=effective\b)"
)
_REVERSED = re.compile(r"^(?:reverse|inverse|rev|inv)(?: of)? ")
_HEDGE = re.compile(r"^(?:(?:may|can|might|directly|is|are|be|an?|the|major|common|disease(?! driver)) )+")
_OBJECT_KIND = re.compile(r"(?: to| of| condition| side effect| adverse event)$")
_IS_A = re.compile(
    r"is ?an?|(?:is )?(?:an? )?(?:(?:sub|super) ?(?:class|type)(?: ?of)?|(?:type|kind|instance|parent|child) of)"
    r"|has (?:(?:sub|super) ?(?:class|type)|parent|child)|parent child|broader(?: than)?|narrower(?: than)?"
)


def _forms(wordings: str) -> list[str]:
    """Each wording, and its plural: "leads to" gives "lead to" too."""
    listed = wordings.split(", ")
    return listed + [re.sub(r"^(?!has |basis |presents )(\w+)s\b", r"\1", wording) for wording in listed]


_FORWARD_LABELS = {
    wording: label for labels in _LEXICON.values() for label, backward in labels.items() for wording in _forms(backward)
}
# A claim names the disease first, while the labels of treatment start from the drug.
_LABELS = {
    label: (relation, relation in ("treated_by", "should_avoid"))
    for relation, one_way in _ONE_WAY.items()
    for label in _forms(", ".join([one_way, *_LEXICON.get(relation, ())]))
} | _OTHER_WAY_ROUND
WORDINGS: dict[str, tuple[str, bool]] = _LABELS | {
    wording: (_LABELS[label][0], not _LABELS[label][1])
    for wording, label in _FORWARD_LABELS.items()
    if label in _LABELS
}
"""Wording to (relation of a claim, whether the ends swap)."""


@dataclass(frozen=True, slots=True)
class Relation:
    """A label in its forward form. `turned` says that the row's two ends must be swapped to fit it."""

    label: str
    turned: bool = False
    dropped: Literal["is_a", "negated"] | None = None


def _words(written: str) -> str:
    if written in ("->", "-->", "=>", "→"):
        return CAUSES
    if written in _RO_LABELS:
        return _RO_LABELS[written]
    text = unicodedata.normalize("NFKC", tidy(written)).strip(".*`:").replace("\u2019", "'")
    return " ".join(re.sub(r"[_-]", " ", _CAMEL_JOINT.sub(" ", _PREFIX.sub("", text))).lower().split())


@lru_cache(maxsize=1024)
def read_relation(written: str) -> Relation:
    """Understand a label: "may_be_caused_by" is "may cause" with the ends swapped."""
    label = _words(written)
    if _NEGATED.search(label):
        return Relation(label, dropped="negated")
    label, reversals = _REVERSED.subn("", label)
    if _IS_A.fullmatch(label):
        return Relation(label, dropped="is_a")
    forward = _FORWARD_LABELS.get(_HEDGE.sub("", label))
    if forward is None:
        return Relation(label, turned=bool(reversals))
    if label.startswith("may be ") and forward.endswith("s") and " " not in forward:
        forward = f"may {forward.removesuffix('s')}"
    return Relation(forward, turned=not reversals)


def _listed(label: str) -> tuple[str, bool] | None:
    bare = _HEDGE.sub("", label)
    return _LABELS.get(bare) or _LABELS.get(_OBJECT_KIND.sub("", bare))


def is_causal(label: str) -> bool:
    """Whether a forward label says that its subject brings about its object."""
    return _listed(label) == (CAUSES, False)


@lru_cache(maxsize=1024)
def meaning_of(wording: str) -> tuple[str, bool] | None:
    """The relation that `wording` states, such as "not_causes", and whether the ends swap; None if it is unknown."""
    read = read_relation(wording)
    if listed := _listed(read.label):
        return listed[0], listed[1] != read.turned
    if read.dropped == "negated" and (assertion := meaning_of(_affirmed(read.label))):
        return f"not_{assertion[0]}", assertion[1]
    return None


def _affirmed(label: str) -> str:
    return " ".join(_NEGATED.sub("", label).split())


@lru_cache(maxsize=4096)
def is_known(wording: str) -> bool:
    """Whether the lexicon has `wording`, though perhaps only for graphs, as with "prevents"."""
    label = _HEDGE.sub("", read_relation(wording).label)
    return label in _LEXICON[None] or meaning_of(wording) is not None


def relation_of(wording: str) -> str | None:
    """The relation that `wording` states, in either direction."""
    meaning = meaning_of(wording)
    return meaning[0] if meaning else None


def stated(first: Term, wording: str, second: Term, line: int | None) -> Claim:
    """The claim that `first wording second` makes. A relation that we do not know keeps its own words."""
    words = _words(wording)
    own = f"not {_affirmed(words)}" if _NEGATED.search(words) else words
    relation, swapped = meaning_of(wording) or (own.replace(" ", "_") or wording, False)
    return Claim(second, relation, first, line=line) if swapped else Claim(first, relation, second, line=line)
