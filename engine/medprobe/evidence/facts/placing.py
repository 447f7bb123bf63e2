"""The concepts that a source's names stand for."""

import re
from typing import NamedTuple

from medprobe.claims import Kind
from medprobe.evidence.statements import End
from medprobe.progress import Progress
from medprobe.vocabulary import atlas, concepts
from medprobe.vocabulary.grounding.grounder import Grounder
from medprobe.vocabulary.grounding.matching import Finding, Level
from medprobe.vocabulary.library import current_library

# The ontologies file these under hypertension, by which everyone else means the systemic kind.
_LOCAL_PRESSURE = re.compile(r"(?:pulmonary|portal|ocular|intracranial|venous)\b.*\b(?:hypertension|pressure)", re.I)
_HYPERTENSION = "MONDO:0005044"
_INFECTION = "MONDO:0005550"
_OF_AN_ORGAN = re.compile(r"\w+(?: system)? (?:disease|disorder)")


class Place(NamedTuple):
    # None if no vocabulary has the term itself.
    concept: str | None
    # The concepts one step more general; for a term of the atlas, all that it files the term under.
    above: tuple[str, ...]


class Placer:
    """Places the ends of statements. A user's corrections play no part, as homes may share the cached result."""

    def __init__(self, progress: Progress) -> None:
        self._concepts, self._atlas = concepts.current(), atlas.terms()
        self._library = current_library()
        self._progress = progress
        self._grounders: dict[Kind, Grounder] = {}
        self._found: dict[tuple[str, Kind], Finding | None] = {}

    def _find(self, name: str, kind: Kind) -> Finding | None:
        if kind not in self._grounders:
            self._grounders[kind] = Grounder(self._library, kind, self._library.scope(kind), self._progress)
        if (name, kind) not in self._found:
            found = self._grounders[kind].ground(name)
            self._found[name, kind] = None if found is None or found.ambiguous else found
        return self._found[name, kind]

    def _named(self, name: str, kind: Kind, *, broader: bool = False) -> str | None:
        """The concept of this name; with `broader`, also one that only takes it in."""
        found = self._find(name, kind)
        if found is None or not (found.level <= Level.VARIANT or found.broader <= broader):
            return None
        return self._as_in_atlas(self._concepts.of(found.entries[0].id))

    def _as_in_atlas(self, concept: str) -> str:
        return term.id if (term := self._atlas.get(concept)) else concept

    def _cited(self, term_id: str) -> str | None:
        concept = self._concepts.of(term_id) if term_id else None
        return concept if concept and self._concepts.members(concept) else None

    def _parents(self, concept: str) -> list[str]:
        """An infection is filed under every organ that it can reach, but echinococcosis is nobody's heart disease."""
        ancestors, parents = self._concepts.ancestors, self._concepts.parents(concept)
        if _INFECTION not in ancestors(concept):
            return list(parents)
        return [
            parent
            for parent in parents
            if _INFECTION in {parent, *ancestors(parent)}
            or not any(_OF_AN_ORGAN.fullmatch(member.name) for member in self._concepts.members(parent))
        ]

    def _in_atlas(self, end: End) -> atlas.AtlasTerm | None:
        """By its id, or by its name where it has no id of a vocabulary."""
        if term := self._atlas.get(end.id):
            return term
        cited = None if end.id.startswith("UMLS:") else self._cited(end.id)
        return self._atlas.get(cited) if cited else self._atlas.named(end.name)

    def place(self, end: End, kind: Kind) -> Place:
        """`kind` tells a gene's symbol from a word; any other name may be of any vocabulary."""
        kind = kind if kind == "gene" else "concept"
        if kind != "gene" and (term := self._in_atlas(end)):
            classes = (self._named(name, kind, broader=True) for name in end.under)
            above = [each.term.id for each in self._atlas.ancestors(term) if each.term.kind != "vague"]
            return Place(term.id, tuple(each for each in dict.fromkeys([*above, *classes]) if each and each != term.id))
        # Sources attach UMLS ids loosely, so there the name decides.
        cited = self._cited(end.id)
        concept = cited if cited and not end.id.startswith("UMLS:") else self._named(end.name, kind) or cited
        if kind == "gene":
            return Place(concept, ())
        wider = [self._named(name, kind, broader=True) for name in end.under]
        if concept:
            wider += map(self._as_in_atlas, (*self._parents(concept), *self._concepts.classes(concept)))
        else:
            wider.append(self._named(end.name, kind, broader=True))
        unlike = {concept, None, self._concepts.of(_HYPERTENSION) if _LOCAL_PRESSURE.search(end.name) else None}
        return Place(concept, tuple(each for each in dict.fromkeys(wider) if each and each not in unlike))
