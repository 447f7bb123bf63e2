"""Which term a text means: a vocabulary's own names first, then borrowed synonyms, then other readings."""

from dataclasses import replace

from medprobe.claims import Kind
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.progress import Progress, silent
from medprobe.vocabulary.entries import Entry
from medprobe.vocabulary.grounding.likeness import find_contrasts
from medprobe.vocabulary.grounding.matching import Finding, Level, domain_of, find
from medprobe.vocabulary.grounding.rewrites import Rewrite, rewrite_text, split_bracket
from medprobe.vocabulary.index import Index
from medprobe.vocabulary.library import Library
from medprobe.vocabulary.links import find_counterpart
from medprobe.vocabulary.sources import LENDERS

# MeSH's diseases and signs, mental states, and bodily phenomena such as sweating.
_SYMPTOM_CATEGORIES = frozenset("CFG")
_RELATED_TERM = "a cross-referenced term, which may be narrower or broader"


class Grounder:
    """Grounds texts of one kind in a fixed list of vocabularies."""

    def __init__(self, library: Library, kind: Kind, scope: tuple[str, ...], progress: Progress = silent) -> None:
        self.library = library
        self.kind = kind
        self.indexes = [library.index(name, progress) for name in scope]
        self._scope = scope
        self._progress = progress

    def ground(self, text: str) -> Finding | None:
        """The best fit of a tidy text, or None."""
        best = self._as_written(text)
        if best and best.level <= Level.VARIANT:
            return best
        readings = [best, self._both_halves(text), *map(self._rewritten, rewrite_text(text))]
        found = [reading for reading in readings if reading]
        if not found:
            return None
        best = min(found, key=lambda reading: reading.level)
        # Two readings that are only close, and disagree, decide nothing.
        rivals = {entry.id: entry for each in found if each.index is best.index for entry in each.entries}
        return replace(best, entries=list(rivals.values())) if best.level == Level.APPROXIMATE else best

    def elsewhere(self, text: str) -> Finding | None:
        """A fit in a related vocabulary that does not judge this kind of term."""
        for name in dict.fromkeys(name for index in self.indexes for name in self._lenders(index)):
            found = find(text, self.library.index(name, self._progress))
            if found and found.level <= Level.VARIANT and len(found.entries) == 1:
                return found
        return None

    def admits(self, entry: Entry, index: Index) -> bool:
        """Whether the term can be of this kind: MeSH standing in for SYMP must not pass aspirin as a symptom."""
        if self.kind == "symptom" and index.source.name == "mesh":
            return not _SYMPTOM_CATEGORIES.isdisjoint(entry.group)
        return True

    def _as_written(self, text: str) -> Finding | None:
        own = self._own(text)
        if own and own.level <= Level.VARIANT:
            return own
        borrowed = (self._borrowed(text, index) for index in self.indexes)
        return min(filter(None, (own, *borrowed)), key=lambda found: found.level, default=None)

    def _own(self, text: str) -> Finding | None:
        findings = []
        for index in self.indexes:
            found = find(text, index, any_case=index.source.domain == "gene" and len(self.indexes) == 1)
            if found and any(self.admits(entry, index) for entry in found.entries):
                if found.level == Level.NAME and len(found.entries) == 1 and index.source.domain != "gene":
                    return found
                findings.append(found)
        if len(findings) > 1 and is_abbreviation(text):
            # In a causal graph "CAD" is the disease before it is the gene, and an "MS" with two meanings keeps both.
            return min(findings, key=lambda found: max(found.level, Level.SYNONYM))
        return min(findings, key=_rank, default=None)

    def _lenders(self, index: Index) -> list[str]:
        return [name for name in self.library.available(LENDERS[index.source.name]) if name not in self._scope]

    def _borrowed(self, text: str, index: Index) -> Finding | None:
        """The text as another vocabulary's name for one of this vocabulary's terms."""
        # Three letters mean too many things unless the kind of term narrows them down.
        if len(text) <= (3 if self.kind == "concept" and not text.islower() else 2):
            return None
        findings: list[Finding] = []
        unlinked = None
        for name in self._lenders(index):
            found = find(text, self.library.index(name, self._progress))
            if found is None:
                continue
            if lent := self._carried_over(found, index):
                findings.append(lent)
            elif is_abbreviation(text):
                return None
            elif found.level == Level.NAME and not findings:
                unlinked = unlinked or found
        if not findings:
            return None
        best = min(findings, key=lambda found: found.level)
        rivals = {found.entries[0].id: found.entries[0] for found in findings if found.level == best.level}
        best = replace(best, entries=list(rivals.values()))
        borrowed = _only_related(best, unlinked) if unlinked else best
        return borrowed if borrowed and _keeps_contrasts(text, borrowed) else None

    def _carried_over(self, found: Finding, index: Index) -> Finding | None:
        """A lender's finding as one term of `index`."""
        links = [find_counterpart(entry, found.index, index) for entry in found.entries]
        targets = {link.entry.id: link for link in links if link and self.admits(link.entry, index)}
        if len(targets) != 1 or (is_abbreviation(found.wording) and not all(links)):
            return None
        (link,) = targets.values()
        level = max(found.level, Level.VARIANT if link.exact and all(links) else Level.APPROXIMATE)
        relation = "the same term" if link.exact else _RELATED_TERM
        reason = f"{found.index.source.label} gives “{found.wording}” for {relation}"
        return Finding(index, level, [link.entry], found.wording, reason)

    def _both_halves(self, text: str) -> Finding | None:
        """A name followed by another name of the same term, as in "Heart attack (myocardial infarction)"."""
        parts = split_bracket(text)
        if parts is None:
            return None
        for index in self.indexes:
            alone = Grounder(self.library, self.kind, (index.source.name,), self._progress)
            outside, inside = map(alone._as_written, parts)
            if outside and inside and max(outside.level, inside.level) <= Level.VARIANT:
                shared = [entry for entry in outside.entries if entry.id in {other.id for other in inside.entries}]
                if shared:
                    return Finding(index, Level.VARIANT, shared, outside.wording, "the bracket names the same term")
        return None

    def _rewritten(self, rewrite: Rewrite) -> Finding | None:
        found = self._as_written(rewrite.text)
        if found is None or (rewrite.domains and domain_of(found.entries[0], found.index) not in rewrite.domains):
            return None
        level = max(found.level, Level.VARIANT if rewrite.faithful else Level.APPROXIMATE)
        return replace(found, level=level, reason="; ".join(filter(None, (rewrite.reason, found.reason))))


def _only_related(borrowed: Finding, own_term: Finding) -> Finding | None:
    """The text is a term in its own right elsewhere, so the borrowed match is at best close, and never a subtype.

    MeSH files "hemophilia" under hemophilia A, which MONDO knows as only one kind of it.
    """
    link = find_counterpart(borrowed.entries[0], borrowed.index, own_term.index)
    if link and own_term.entries[0].id in link.entry.parents:
        return None
    reason = f"{own_term.index.source.label} keeps “{own_term.wording}” as a term of its own"
    return replace(borrowed, level=Level.APPROXIMATE, reason=reason)


def _keeps_contrasts(text: str, borrowed: Finding) -> bool:
    """A loose cross-reference can lead from "left" and "right" to one term, or from "acute" to "chronic"."""
    if borrowed.level < Level.APPROXIMATE:
        return True
    return all(find_contrasts(text) == find_contrasts(entry.name) for entry in borrowed.entries)


def _rank(found: Finding) -> tuple[Level, bool]:
    """One clear term beats several, unless it is only close."""
    ambiguous = len(found.entries) > 1
    return max(found.level, Level.VARIANT) if ambiguous else found.level, ambiguous
