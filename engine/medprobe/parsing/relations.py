"""What a wording means in a claim, and on the edge of a reference graph."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from medprobe.claims import CAUSES, Claim, Term
from medprobe.parsing.folding import tidy
from medprobe.relations import RELATIONS

# Labels that are no relation of a claim, with the wordings that say them backwards. Only graphs turn these round.
_OF_GRAPHS = {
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
    listed = wordings.split(", ") if wordings else []
    return listed + [re.sub(r"^(?!has |basis |presents )(\w+)s\b", r"\1", wording) for wording in listed]


class _Lexicon(NamedTuple):
    # Each backward wording's label.
    forward: dict[str, str]
    # Each label's relation, and whether the ends swap.
    labels: dict[str, tuple[str, bool]]


@lru_cache(maxsize=1)
def _lexicon_of(names: tuple[str, ...]) -> _Lexicon:
    relations = [RELATIONS[name] for name in names]
    every = _OF_GRAPHS | {label: backward for each in relations for label, backward in each.labels.items()}
    labels = {form: (each.name, each.labels_turned) for each in relations for form in _forms(", ".join(each.labels))}
    labels |= {form: (each.name, False) for each in relations for form in _forms(each.from_subject)}
    return _Lexicon({form: label for label, backward in every.items() for form in _forms(backward)}, labels)


def _lexicon() -> _Lexicon:
    return _lexicon_of(tuple(RELATIONS))


WORDINGS: dict[str, tuple[str, bool]] = _lexicon().labels | {
    wording: (meaning[0], not meaning[1])
    for wording, label in _lexicon().forward.items()
    if (meaning := _lexicon().labels.get(label))
}
"""Wording to (relation of a claim, whether the ends swap)."""


@dataclass(frozen=True, slots=True)
class Label:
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
def read_relation(written: str) -> Label:
    """Understand a label: "may_be_caused_by" is "may cause" with the ends swapped."""
    label = _words(written)
    if _NEGATED.search(label):
        return Label(label, dropped="negated")
    label, reversals = _REVERSED.subn("", label)
    if _IS_A.fullmatch(label):
        return Label(label, dropped="is_a")
    forward = _lexicon().forward.get(_HEDGE.sub("", label))
    if forward is None:
        return Label(label, turned=bool(reversals))
    if label.startswith("may be ") and forward.endswith("s") and " " not in forward:
        forward = f"may {forward.removesuffix('s')}"
    return Label(forward, turned=not reversals)


def _listed(label: str) -> tuple[str, bool] | None:
    bare = _HEDGE.sub("", label)
    labels = _lexicon().labels
    return labels.get(bare) or labels.get(_OBJECT_KIND.sub("", bare))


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
    """Whether the lexicon has `wording`, though perhaps only for graphs, as with "inhibits"."""
    label = _HEDGE.sub("", read_relation(wording).label)
    return label in _OF_GRAPHS or meaning_of(wording) is not None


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
