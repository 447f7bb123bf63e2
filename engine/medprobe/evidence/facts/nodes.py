"""A claim's term as the sources know it, and the more general terms whose facts it may inherit."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

from medprobe.claims import Kind, Term
from medprobe.evidence.facts.index import name_key
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.vocabulary import atlas, concepts
from medprobe.vocabulary.grounding.grounder import Grounder
from medprobe.vocabulary.grounding.matching import Level
from medprobe.vocabulary.grounding.plain import is_generic, is_local, plain_wordings
from medprobe.vocabulary.library import current_library
from medprobe.vocabulary.spelling import split_words, stem

# How a more general term stands to the claim's. "usual": the claim's term is what its name usually means. "qualified":
# it is the claim's wording less a word that narrows it. "category": a whole field, such as heart disease. The drugs of
# a "class" are alike; those of a "group", such as antibiotics, share little but a purpose or one property. A "state"
# is one that the wording names beside its term, as in "acne in pregnancy". A "role" is a class by the ontologies alone.
Link = Literal["same", "usual", "qualified", "parent", "category", "class", "group", "role", "ingredient", "state"]

_JOINED_DRUGS = re.compile(r"\s*[/+]\s*| and | with | plus |(?<=[a-z]{4})-(?=[a-z]{5})")
_AROUND_A_STATE = re.compile(r" (?:in|of|during|while|with|under|over) ")
_PSYCHIATRIC = ("MONDO:0002025", "MONDO:0005084")
_EXTERNAL_KINDS = ("exposure", "pathogen", "gene", *atlas.DRUG_KINDS)


class Node(NamedTuple):
    """A term by its concept, or by its wording where no vocabulary has it."""

    concept: str | None
    # Further keys under which a source may file it.
    others: tuple[str, ...] = ()
    # The concept takes in more than the text does, as asthma does for "severe asthma".
    qualified: bool = False
    # A drug that is put on the skin or in the eye, which the warnings about the drug do not cover.
    local: bool = False
    ingredients: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    # No vocabulary has it, and its wording is generic: "lifestyle factors".
    generic: bool = False
    # The stems of the text, among which a fact's limit is looked for.
    stems: frozenset[str] = frozenset()

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.concept, *self.others) if self.concept else self.others


@lru_cache(maxsize=4_096)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(stem, split_words(text)))


class Nodes:
    """Serves one check, and remembers what it has worked out."""

    def __init__(self) -> None:
        self._concepts, self._atlas = concepts.current(), atlas.terms()
        self._nodes: dict[tuple[str, str | None, bool, bool], Node] = {}
        self.kin = cache(self._kin)
        self.above = cache(self._above)

    @cached_property
    def _grounder(self) -> Grounder:
        library = current_library()
        return Grounder(library, "concept", library.available())

    def of(self, term: Term, kind: Kind = "concept") -> Node:
        """The node of a grounded term."""
        if (node := self._nodes.get(key := (term.text, term.id, kind == "gene", term.corrected))) is None:
            node = self._nodes[key] = self._node(term, kind)
        return node

    def atlas_term(self, text: str) -> atlas.AtlasTerm | None:
        """The atlas's term for a name that it or a vocabulary knows."""
        return self._atlas.named(text) or self._atlas.get(self._grounded(text))

    def _node(self, term: Term, kind: Kind) -> Node:
        concept = self._concept(term.id) if term.id else None
        # A short form with several meanings may mean another thing in the source.
        if term.match == "ambiguous" and is_abbreviation(term.text) and len(term.text) <= 4:
            return Node(concept)
        names = (term.text,) if term.corrected or term.broader else (term.text, term.name or term.text)
        wordings = tuple(name_key(name, kind) for name in dict.fromkeys(names))
        if term.corrected or kind == "gene":
            return Node(concept, wordings)
        stems, states = stems_of(term.text), self._states(term.text)
        node = Node(concept, wordings, term.broader, is_local(term.text), states=states, stems=stems)
        exact = concept is not None and term.match != "approximate"
        if plain := list(dict.fromkeys(self._plain_concepts(term.text, grounded=exact))):
            # The other sources file it under the vocabularies' concept, where that is not the atlas's.
            own = [concept] if concept and exact and not self._atlas.named(term.text) else []
            first, *rest = dict.fromkeys(own + plain)
            also = (concept,) if concept and exact and not self._atlas.get(concept) else ()
            return node._replace(concept=first, others=(*rest, *also, *wordings), qualified=False)
        if not self._atlas.get(concept if exact else None) and (ingredients := self._ingredients(term.text)):
            return node._replace(concept=concept if exact else None, qualified=False, ingredients=ingredients)
        if not exact and is_generic(term.text):
            return node._replace(generic=True)
        # A dose or a route leaves a drug what it is.
        is_drug = concept is not None and self.kind_of(concept) in ("drug", "combination")
        return node._replace(qualified=False) if is_drug else node

    def _plain_concepts(self, text: str, *, grounded: bool) -> Iterator[str]:
        """Of the text, and of each plainer wording: "unintentional weight loss" is weight loss too."""
        for wording in plain_wordings(text):
            if own := self._atlas.named(wording):
                # What is left of "excessive drug use" or "recurrent infections" says less than they do.
                if wording == text or own.kind != "vague" or not grounded:
                    yield own.id
            elif wording != text and not grounded and (concept := self._grounded(wording)):
                yield concept

    def _states(self, text: str) -> tuple[str, ...]:
        parts = _AROUND_A_STATE.split(text)
        named = (self._atlas.named(part) for part in parts[1:] and parts)
        return tuple(term.id for term in named if term and term.kind == "state")

    def _concept(self, term_id: str) -> str:
        concept = self._concepts.of(term_id)
        return term.id if (term := self._atlas.get(concept)) else concept

    def _grounded(self, text: str) -> str | None:
        found = self._grounder.as_written(text)
        exact = found and found.level <= Level.VARIANT and not found.ambiguous and not found.broader
        return self._concept(found.entries[0].id) if found and exact else None

    def _ingredients(self, text: str) -> tuple[str, ...]:
        """Of a combination that the atlas lacks, such as "amlodipine/valsartan"."""
        parts = _JOINED_DRUGS.split(text)
        found = [(own.id if (own := self._atlas.named(part)) else self._grounded(part)) for part in parts[1:] and parts]
        drugs = tuple(each for each in found if each and self.is_drug(each))
        return drugs if len(drugs) == len(parts) else ()

    def _kin(self, node: Node) -> list[tuple[tuple[str, ...], Link]]:
        """The keys of the term itself, and then of each term above it."""
        if node.qualified and node.concept:
            own: list[tuple[tuple[str, ...], Link]] = [(node.others, "same"), ((node.concept,), "qualified")]
        else:
            own = [(node.keys, "same"), *(((each,), "ingredient") for each in node.ingredients)]
        for concept in filter(None, (node.concept, *node.ingredients)):
            for key, link in self.above(concept).items():
                own.append(((key,), "qualified" if link == "usual" and node.qualified else link))
        own += [((key,), "state") for state in node.states for key in (state, *self.above(state))]
        return own

    def _above(self, concept: str) -> dict[str, Link]:
        """The terms above a concept. The ontologies' parents are loose, and serve only where the atlas has none."""
        if term := self._atlas.get(concept):
            found = {each.term.id: self._link(term, each) for each in self._atlas.ancestors(term)}
            if term.parents or not term.is_drug:
                return {key: link for key, link in found.items() if self.kind_of(key) != "vague"}
        if self.is_drug(concept):
            return dict.fromkeys(map(self._concept, self._concepts.classes(concept)), "role")
        parents = self._concepts.parents(concept)
        agreed = (self._concept(each) for each in parents if self._concepts.is_agreed_kind(concept, each))
        return {each: "parent" if self.kind_of(each) in ("condition", "symptom") else "category" for each in agreed}

    def _link(self, term: atlas.AtlasTerm, above: atlas.Ancestor) -> Link:
        kind = above.term.kind
        if above.usual:
            return "usual"
        if term.kind == "combination" and kind == "drug":
            return "ingredient"
        return kind if kind in ("class", "group", "category") else "parent"

    def kind_of(self, concept: str | None) -> str | None:
        """The atlas's kind; for a term that it lacks, the nearest to what the vocabularies say."""
        if term := self._atlas.get(concept):
            return term.kind
        kinds = self._concepts.kinds(concept) if concept else frozenset()
        if kinds == {"symptom"} or (concept and "symptom" in kinds and self._concepts.is_sign(concept)):
            return "symptom"
        fitting = (name for kind, name in _KINDS if kind in kinds)
        return next(fitting, None)

    def is_drug(self, concept: str | None) -> bool:
        return self.kind_of(concept) in atlas.DRUG_KINDS

    def is_vague(self, node: Node) -> bool:
        """Whether it is too generic to decide anything: infections, pain, medication, genetic factors."""
        return self.kind_of(node.concept) == "vague" or node.generic

    def is_withdrawn(self, node: Node) -> bool:
        return any(term.withdrawn for term in map(self._atlas.get, (node.concept, *node.ingredients)) if term)

    def is_external(self, node: Node, to: Node) -> bool:
        """Whether `node` cannot be an effect of `to`. A troubled mind can lead to smoking, drink and drugs."""
        if self.kind_of(node.concept) not in _EXTERNAL_KINDS:
            return False
        if self.kind_of(to.concept) not in ("condition", "category", "symptom", "process", None):
            return False
        above = {to.concept, *self._ancestors(to.concept)}
        mental = self._atlas.named("mental disorder")
        return above.isdisjoint((*_PSYCHIATRIC, mental.id if mental else ""))

    def _ancestors(self, concept: str | None) -> Iterator[str]:
        if concept:
            yield from self.above(concept)
            yield from self._concepts.ancestors(concept)

    def are_kin(self, one: str | None, other: str | None) -> bool:
        """Whether they are one concept, or one is a kind of the other."""
        if not (one and other):
            return False
        return one == other or self._is_kind_of(one, other) or self._is_kind_of(other, one)

    def _is_kind_of(self, concept: str, other: str) -> bool:
        if other in self.above(concept):
            return True
        both_in_atlas = self._atlas.get(concept) and self._atlas.get(other)
        return not both_in_atlas and other in self._concepts.ancestors(concept)


_KINDS: tuple[tuple[concepts.ConceptKind, atlas.TermKind], ...] = (
    ("drug", "drug"),
    ("disease", "condition"),
    ("symptom", "symptom"),
    ("organism", "pathogen"),
    ("gene", "gene"),
    ("procedure", "measure"),
    ("process", "process"),
)
