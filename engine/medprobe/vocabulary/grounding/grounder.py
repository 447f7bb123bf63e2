"""Which term a text means: its usual sense, then the vocabularies' names, then brands, then other readings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from medprobe.claims import Kind
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.progress import Progress, silent
from medprobe.vocabulary import atlas
from medprobe.vocabulary.concepts import ConceptKind, concepts_in
from medprobe.vocabulary.entries import Entry
from medprobe.vocabulary.everyday import Sense, find_drug, senses_by_key
from medprobe.vocabulary.grounding.likeness import find_contrasts
from medprobe.vocabulary.grounding.matching import Finding, Level, domain_of, find, find_by_name, is_same_wording
from medprobe.vocabulary.grounding.plain import plain_wordings
from medprobe.vocabulary.grounding.rewrites import Rewrite, rewrite_text, split_bracket
from medprobe.vocabulary.index import Index, letters_key
from medprobe.vocabulary.library import Library
from medprobe.vocabulary.links import find_counterpart
from medprobe.vocabulary.sources import FALLBACKS, LENDERS

# What may fill a slot from outside the slot's own vocabulary: exercise is a treatment, but aspirin is no symptom.
_SLOT_KINDS: dict[Kind, frozenset[ConceptKind]] = {
    "disease": frozenset(("disease", "symptom", "process", "organism", "exposure")),
    "symptom": frozenset(("disease", "symptom", "process")),
    "drug": frozenset(("chemical", "procedure", "exposure")),
    "gene": frozenset(("gene",)),
    "process": frozenset(("process", "symptom")),
}
_RELATED_TERM = "a cross-referenced term, which may be narrower or broader"
# What is left of "advanced disease" or "oral drugs" is no match for it.
_SAYS_NOTHING = frozenset(("disease", "syndrome", "drug", "pharmaceutical preparations", "therapeutics", "hormone"))
_MOST_REWRITES = 4
_MOST_READINGS = 40


class InAtlas(NamedTuple):
    """A term that was found by one of the atlas's wordings."""

    id: str
    name: str
    vocabulary: str
    reading: Rewrite


class Grounder:
    """Grounds texts of one kind in `scope`, and with `fall_back` in the other vocabularies where those lack them."""

    def __init__(
        self,
        library: Library,
        kind: Kind,
        scope: tuple[str, ...],
        progress: Progress = silent,
        *,
        fall_back: bool = False,
    ) -> None:
        self.library = library
        self.kind = kind
        self.indexes = library.indexes(scope, progress)
        self.concepts = concepts_in(library)
        self._scope = scope
        self._progress = progress
        self._fall_back = fall_back
        self._chosen = len(scope) == 1 and not fall_back
        self._symbols_only = scope == ("hgnc",)

    @cached_property
    def _fallbacks(self) -> list[Index]:
        return self._open(FALLBACKS[self.kind]) if self._fall_back else []

    @cached_property
    def _lenders(self) -> list[Index]:
        return self._open(tuple(dict.fromkeys(name for own in self._scope for name in LENDERS[own])))

    def _open(self, names: tuple[str, ...]) -> list[Index]:
        others = [name for name in self.library.available(names) if name not in self._scope]
        return self.library.indexes(others, self._progress)

    def ground(self, text: str) -> Finding | None:
        """The best fit of a tidy text, or None."""
        best = self.as_written(text)
        if best and best.level <= Level.VARIANT:
            return self._plainer(text, best) or best
        if narrower := self.usual(text, narrower=True):
            return narrower
        # A close match of the whole text competes with the nearest rewrites, but not with rewrites of those.
        found = list(filter(None, (best, self._both_halves(text))))
        for readings in _readings(text):
            if found := found + list(filter(None, map(self._rewritten, readings))):
                break
        return self._settle(found) if found else None

    def _plainer(self, text: str, found: Finding) -> Finding | None:
        """HPO's "asbestos exposure" is a line of a case history and MeSH's "Lactates" a family; facts lie elsewhere."""
        history = found.index.source.name == "hpo" and not self.concepts.kinds(self._concept(found))
        if history or (found.level == Level.VARIANT and text.endswith("ate") and found.wording.endswith("ates")):
            return next(filter(None, map(self._rewritten, rewrite_text(text))), None)
        return None

    def as_written(self, text: str) -> Finding | None:
        """The best fit of all the text's words."""
        own = self._own(text)
        if usual := self.usual(text):
            if not own or own.level > Level.VARIANT or own.ambiguous or usual.ambiguous:
                return usual
            # Whoever names one vocabulary asks for its own terms.
            insists = own.by_own_name and (usual.index not in self.indexes or self._chosen)
            return own if insists or self._concept(own) == self._concept(usual) else usual
        if self.usual_senses(text) and not (own and own.by_own_name and self.kind != "concept"):
            # Its usual sense lies outside these vocabularies, or does not fit the slot; a rare one will not do.
            return None
        if own and own.level <= Level.VARIANT:
            return self._vetted(text, own)
        others = (own, self._borrowed(text), self._fallen_back(text), self._brand(text))
        best = min(filter(None, others), key=lambda found: found.level, default=None)
        return best and self._doubted(text, best)

    def in_atlas(self, text: str, *, rewritten: bool) -> InAtlas | None:
        """The atlas's term for the text, or with `rewritten` for a plainer reading of it, if it can be of this kind."""
        if self._chosen or self.kind == "gene":
            return None
        plainer = (Rewrite(each, None, f"read as “{each}”") for each in islice(plain_wordings(text), 1, None))
        further = chain(chain.from_iterable(_readings(text)), plainer)
        readings = chain([Rewrite(text, faithful=True)], further if rewritten else ())
        for reading in readings:
            if (term := atlas.terms().named(reading.text)) is None:
                continue
            kinds = self.concepts.kinds(term.id)
            if any(wanted and wanted.isdisjoint(kinds) for wanted in (reading.kinds, _SLOT_KINDS.get(self.kind))):
                continue
            if term.is_own:
                return InAtlas(term.id, term.name, atlas.NAME_IN_RECORDS, reading)
            if member := self._member(term.id):
                return InAtlas(member[1].id, member[1].name, member[0].source.name, reading)
        return None

    def elsewhere(self, text: str) -> Finding | None:
        """A fit in a related vocabulary that does not judge this kind of term."""
        findings = (find(text, index) for index in self._lenders)
        return next((each for each in findings if each and each.level <= Level.VARIANT and not each.ambiguous), None)

    def admits(self, entry: Entry, index: Index) -> bool:
        """Whether the term can be of this kind."""
        if self.kind == "concept" or self._chosen or (index in self.indexes and index.source.name != "mesh"):
            return True
        return not _SLOT_KINDS[self.kind].isdisjoint(self.concepts.kinds(self.concepts.of(entry.id)))

    def _concept(self, found: Finding) -> str:
        return self.concepts.of(found.entries[0].id)

    def _member(self, concept: str, preferred: str = "") -> tuple[Index, Entry] | None:
        """The concept's term in the first vocabulary that may be used."""
        for index in (*self.indexes, *self._fallbacks):
            entry = index.get(preferred) or self.concepts.member(concept, index)
            if entry and not entry.obsolete and self.admits(entry, index):
                return index, entry
        return None

    def _own(self, text: str) -> Finding | None:
        return self._best_in(text, self.indexes)

    def _best_in(self, text: str, indexes: list[Index]) -> Finding | None:
        findings = []
        for index in indexes:
            found = find(text, index, any_case=self._symbols_only)
            if found and any(self.admits(entry, index) for entry in found.entries):
                found = self._one_per_concept(found)
                if found.level == Level.NAME and not found.ambiguous and index.source.domain != "gene":
                    return found
                findings.append(found)
        if len(findings) > 1 and is_abbreviation(text):
            # In a causal graph a short form is a disease before it is a gene, and keeps all its meanings.
            conditions = [each for each in findings if each.index.source.domain == "condition"]
            named = [each for each in findings if each.by_own_name]
            best, *rivals = [*conditions, *(named if conditions else named[:1])] or findings[:1]
            return self._one_per_concept(replace(best, entries=[e for each in (best, *rivals) for e in each.entries]))
        return min(findings, key=_rank, default=None)

    def _one_per_concept(self, found: Finding) -> Finding:
        if len(found.entries) == 1:
            return found
        concepts: dict[str, Entry] = {}
        for entry in found.entries:
            concepts.setdefault(self.concepts.of(entry.id), entry)
        return replace(found, entries=list(concepts.values()))

    def usual_senses(self, text: str, *, narrower: bool = False) -> list[Sense]:
        """The rows of the table of everyday words that hold the text."""
        senses = () if self._symbols_only else senses_by_key().get(letters_key(text), ())
        fitting = [
            each for each in senses if (each.fit == "narrower") == narrower and is_same_wording(text, each.wording)
        ]
        # PSA is not PsA.
        return [each for each in fitting if each.wording == text] or fitting

    def usual(self, text: str, *, narrower: bool = False) -> Finding | None:
        """What clinicians and patients usually mean by the text."""
        senses = self.usual_senses(text, narrower=narrower)
        listed = {self.concepts.of(sense.term_id): sense.term_id for sense in senses}
        members = list(filter(None, map(self._member, listed, listed.values())))
        if not members:
            return None
        (index, _), entries = members[0], [entry for _, entry in members]
        if narrower:
            return Finding(index, Level.APPROXIMATE, entries, text, "the text names one kind of it", broader=True)
        return Finding(index, Level.VARIANT, entries, text, "this is its usual clinical sense")

    def _vetted(self, text: str, found: Finding) -> Finding | None:
        """Another concept's own name outranks a synonym: DOID lists "Cushing's syndrome" under hyperaldosteronism."""
        if is_abbreviation(text) or is_abbreviation(found.wording):
            return self._doubted(text, found)
        if _falls_short(found):
            return None
        if found.index.source.domain == "gene" or (self._scope == ("mesh",) and not found.ambiguous):
            return found  # MeSH lists narrower names under a heading on purpose.
        if found.by_own_name:
            return found
        rivals = (find_by_name(text, index) for index in (*self.indexes, *self._lenders))
        named = [rival for rival in rivals if rival and not rival.ambiguous and _same_sort(rival, found)]
        concepts = [self._concept(rival) for rival in named]
        if not named or (not found.ambiguous and self._concept(found) in concepts):
            return found
        for rival, concept in zip(named, concepts, strict=True):
            if member := self._member(concept):
                return rival if member[1] == rival.entries[0] else _lent(rival, *member)
        if found.ambiguous or found.index.source.domain == "chemical":
            return found
        if self._concept(found) in self.concepts.ancestors(concepts[0]):
            return replace(found, broader=True)
        return None

    def _doubted(self, text: str, found: Finding) -> Finding | None:
        """A few letters that are not in the table of usual senses may well mean something that no vocabulary lists."""
        if self._symbols_only or not (is_abbreviation(found.wording) or is_abbreviation(text)):
            return found
        letters, domain = sum(map(str.isalnum, found.wording)), domain_of(found.entries[0], found.index)
        if found.by_own_name or not is_abbreviation(found.wording):
            doubted = letters <= (2 if found.by_own_name else 3)
        elif letters <= 2 and domain == "chemical":
            return None  # Any two letters are a dipeptide.
        else:
            doubted = letters <= (4 if domain == "condition" and found.wording.isalpha() else 3)
        return replace(found, doubtful=True) if doubted else found

    def _fallen_back(self, text: str) -> Finding | None:
        found = self._best_in(text, self._fallbacks)
        if found and found.level <= Level.VARIANT:
            found = self._vetted(text, found)
        if found is None or found.ambiguous:
            return found
        member = self._member(self._concept(found))
        return _lent(found, *member) if member and member[0] in self.indexes else found

    def _brand(self, text: str) -> Finding | None:
        concept = None if self.kind in ("gene", "process", "symptom") else find_drug(text)
        member = self._member(concept) if concept else None
        return member and Finding(member[0], Level.VARIANT, [member[1]], text, "a brand or other name of the drug")

    def _borrowed(self, text: str) -> Finding | None:
        """The text as another vocabulary's name for one of this vocabulary's terms."""
        if len(text) <= (3 if self.kind == "concept" and not text.islower() else 2):
            return None
        findings: list[Finding] = []
        unlinked = None
        for lender in self._lenders:
            found = find(text, lender)
            if found is None or _falls_short(found):
                continue
            if lent := next(filter(None, (self._carried_over(found, index) for index in self.indexes)), None):
                findings.append(lent)
            elif is_abbreviation(text):
                return None
            elif found.level <= Level.VARIANT and found.by_own_name and not findings:
                unlinked = unlinked or found
        if not findings:
            return None
        best = min(findings, key=lambda found: found.level)
        equals = [found for found in findings if found.level == best.level]
        rivals = [found.entries[0] for found in equals if found.by_own_name] or [each.entries[0] for each in equals]
        best = self._one_per_concept(replace(best, entries=rivals))
        borrowed = self._only_related(best, unlinked) if unlinked else best
        return borrowed if borrowed and _keeps_contrasts(text, borrowed) else None

    def _carried_over(self, found: Finding, index: Index) -> Finding | None:
        """A lender's finding as one term of `index`."""
        found = self._one_per_concept(found)
        same = [self.concepts.member(self.concepts.of(entry.id), index) for entry in found.entries]
        if len(same) == 1 and same[0]:
            return _lent(found, index, same[0]) if self.admits(same[0], index) else None
        links = [find_counterpart(entry, found.index, index) for entry in found.entries]
        targets = {link.entry.id: link for link in links if link and self.admits(link.entry, index)}
        if len(targets) != 1 or (is_abbreviation(found.wording) and not all(links)):
            return None
        (link,) = targets.values()
        # A cross-reference may lead to a wider term, but HPO's "Abnormal heart morphology" is no congenital defect.
        wider = self._concept(found) in self.concepts.ancestors(self.concepts.of(link.entry.id))
        if wider or found.entries[0].name.startswith("Abnormal"):
            return None
        reason = f"{found.index.source.label} gives “{found.wording}” for {_RELATED_TERM}"
        return Finding(index, Level.APPROXIMATE, [link.entry], found.wording, reason)

    def _only_related(self, borrowed: Finding, own_term: Finding) -> Finding | None:
        """The text is a term in its own right elsewhere, so the borrowed match is at best close, and never a subtype.

        MeSH files "hemophilia" under hemophilia A, which MONDO knows as only one kind of it.
        """
        if self._concept(own_term) in self.concepts.ancestors(self._concept(borrowed)):
            return None
        reason = f"{own_term.index.source.label} keeps “{own_term.wording}” as a term of its own"
        return replace(borrowed, level=Level.APPROXIMATE, reason=reason)

    def _both_halves(self, text: str) -> Finding | None:
        """A name followed by another name of the same concept, as in "Heart attack (myocardial infarction)"."""
        parts = split_bracket(text)
        outside, inside = map(self.as_written, parts) if parts else (None, None)
        if not outside or not inside or max(outside.level, inside.level) > Level.VARIANT:
            return None
        if outside.ambiguous:
            outside, inside = inside, outside
        meant = {self.concepts.of(entry.id) for entry in inside.entries}
        if not outside.ambiguous and self._concept(outside) in meant:
            return replace(outside, level=Level.VARIANT, reason="the bracket names the same term")
        if outside.ambiguous or inside.ambiguous:
            return None
        above = {*self.concepts.ancestors(self._concept(inside)), *self.concepts.classes(self._concept(inside))}
        drugs = "drug" in self.concepts.kinds(self._concept(outside))
        if drugs and self._concept(outside) in above:
            return replace(outside, level=Level.APPROXIMATE, reason="the example in brackets is left out")
        return None

    def _rewritten(self, rewrite: Rewrite) -> Finding | None:
        found = self.as_written(rewrite.text)
        if found is None or found.level > Level.VARIANT:
            # A close match of a reading that is itself only close would be two steps from the text.
            found = self.usual(rewrite.text, narrower=True) or (found if rewrite.faithful or rewrite.broader else None)
        if found is None or (rewrite.kinds and rewrite.kinds.isdisjoint(self.concepts.kinds(self._concept(found)))):
            return None
        if found.entries[0].name.lower() in _SAYS_NOTHING:
            return None
        level = max(found.level, Level.VARIANT if rewrite.faithful else Level.APPROXIMATE)
        reason = "; ".join(filter(None, (rewrite.reason, found.reason)))
        return replace(found, level=level, reason=reason, broader=found.broader or rewrite.broader)

    def _settle(self, readings: list[Finding]) -> Finding:
        """Readings that are only close, keep as much of the text and still disagree decide nothing."""
        best = min(readings, key=lambda reading: (reading.level, reading.ambiguous, reading.broader))
        if best.level < Level.APPROXIMATE:
            return best
        rivals = [each for each in readings if (each.ambiguous, each.broader) == (best.ambiguous, best.broader)]
        return self._one_per_concept(replace(best, entries=[entry for each in rivals for entry in each.entries]))


def _readings(text: str) -> Iterator[list[Rewrite]]:
    """The readings one step away, then those two steps away, and so on."""
    seen = {text}
    readings = [Rewrite(text, faithful=True)]
    for _ in range(_MOST_REWRITES):
        steps = (reading.then(step) for reading in readings for step in rewrite_text(reading.text))
        readings = [step for step in steps if step.text not in seen and step.kinds != frozenset()][:_MOST_READINGS]
        seen.update(reading.text for reading in readings)
        yield readings


def _lent(found: Finding, index: Index, entry: Entry) -> Finding:
    reason = f"{found.index.source.label} gives “{found.wording}” for the same term"
    return Finding(index, max(found.level, Level.VARIANT), [entry], found.wording, reason)


def _falls_short(found: Finding) -> bool:
    """HPO lists "hypomania" under mania, but such a prefix says that it is not quite the thing."""
    prefix = found.wording.lower().removesuffix(found.entries[0].name.lower())
    return prefix.rstrip("- ") in ("hypo", "pre", "pseudo", "sub", "non")


def _same_sort(rival: Finding, found: Finding) -> bool:
    """GO's "hemolysis" and a gene's symbol are no rivals of a disease's synonym."""
    return rival.index is found.index or rival.index.source.domain not in ("gene", "process")


def _keeps_contrasts(text: str, borrowed: Finding) -> bool:
    """A loose cross-reference can lead from "left" and "right" to one term, or from "acute" to "chronic"."""
    if borrowed.level < Level.APPROXIMATE:
        return True
    return all(find_contrasts(text) == find_contrasts(entry.name) for entry in borrowed.entries)


def _rank(found: Finding) -> tuple[Level, bool]:
    """One clear term beats several, unless it is only close."""
    return max(found.level, Level.VARIANT) if found.ambiguous else found.level, found.ambiguous
