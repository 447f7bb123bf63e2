"""One identity for a concept across vocabularies, with its parents, classes, kinds and names.

A concept is a group of terms, its members, and goes by the id of the first. `scripts/build_concepts.py` groups the
bundled terms; a term of a release that the user installed is placed by its name and cross-references.
"""

import hashlib
import lzma
import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Literal

from medprobe.files.atlas import VERSION as ATLAS_VERSION
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.vocabulary import atlas
from medprobe.vocabulary.entries import Entry
from medprobe.vocabulary.everyday import senses_by_key
from medprobe.vocabulary.grounding.matching import Level, find
from medprobe.vocabulary.index import Index, letters_key, words_key
from medprobe.vocabulary.library import Library, current_library
from medprobe.vocabulary.mentions import safe_names
from medprobe.vocabulary.releases.catalogue import BUNDLE
from medprobe.vocabulary.sources import LENDERS, source_of

# Every drug is also a chemical; a symptom is any sign, finding or phenotype; an exposure includes habits and foods.
ConceptKind = Literal[
    "disease", "symptom", "chemical", "drug", "gene", "process", "procedure", "exposure", "organism", "anatomy"
]

_KIND_OF_VOCABULARY: dict[str, ConceptKind] = {
    "DOID": "disease",
    "MONDO": "disease",
    "HP": "symptom",
    "SYMP": "symptom",
    "CHEBI": "chemical",
    "GO": "process",
    "HGNC": "gene",
}
_KIND_IN_ATLAS: dict[atlas.TermKind, ConceptKind] = {
    **dict.fromkeys(atlas.DRUG_KINDS, "drug"),
    "condition": "disease",
    "category": "disease",
    "symptom": "symptom",
    "process": "process",
    "state": "process",
    "measure": "procedure",
    "exposure": "exposure",
    "pathogen": "organism",
    "gene": "gene",
}
# Beside these branches lie words that only describe: severe, congenital, childhood onset.
_BRANCHES = {"HP": "HP:0000118", "MONDO": "MONDO:0000001"}
# By MeSH tree number, where the first that fits decides.
_KIND_OF_TREE: tuple[tuple[tuple[str, ...], ConceptKind | None], ...] = (
    (("C23.550.288", "C23.550.291", "E01.599", "E01.789"), None),
    (("C23", "F01.145.126", "F01.470", "F01.700"), "symptom"),
    (("C", "F03"), "disease"),
    (("D26", "D27.505"), "drug"),
    (("D",), "chemical"),
    (("E01", "E02", "E03", "E04", "E06", "E07", "F04.754"), "procedure"),
    (
        (
            "F01.145",
            "F01.829.458",
            "G01.750",
            "G01.906.595",
            "G07.203",
            "G07.345.249.314",
            "I03",
            "J02",
            "N06.230",
            "N06.850.460",
        ),
        "exposure",
    ),
    (("G03", "G04", "G05", "G06", "G07", "G08", "G09", "G10", "G11", "G12", "G13", "G14", "F02"), "process"),
    (("B",), "organism"),
    (("A",), "anatomy"),
)
# The ontologies file these under hypertension, but what holds for them says nothing of systemic blood pressure.
LOCAL_PRESSURE = re.compile(r"(?:pulmonary|portal|ocular|intracranial|venous)(?: \w+)? hypertension", re.IGNORECASE)
_HYPERTENSION = "MONDO:0005044"
_TABLE = BUNDLE / "concepts.tsv.xz"


class _Table:
    """Each line: the members; other ids that lead to the concept; and for a drug, "drug" and its classes."""

    def __init__(self) -> None:
        rows = [line.split("\t") for line in lzma.decompress(_TABLE.read_bytes()).decode("ascii").split("\n")]
        self._rows = {row[0].partition(" ")[0]: row for row in rows}
        self.concepts = {member: concept for concept, row in self._rows.items() for member in row[0].split()}

    @cached_property
    def others(self) -> dict[str, str]:
        return {other: concept for concept, row in self._rows.items() for other in row[1].split()}

    def column(self, concept: str, column: int) -> list[str]:
        return self._rows[concept][column].split() if concept in self._rows else []


_table = cache(_Table)


class Concepts:
    """The concepts of one library."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._table = _table()
        self._ancestors: dict[str, frozenset[str]] = {}
        self.of = cache(self._of)
        self.members = cache(self._members)
        self.parents = cache(self._parents)
        self.kinds = cache(self._kinds)

    def _of(self, term_id: str) -> str:
        if concept := self._table.concepts.get(term_id) or self._table.others.get(term_id):
            return concept
        entry, source = self.library.entry(term_id), source_of(term_id)
        if entry is None or source is None:
            return term_id
        if entry.id != term_id or (entry.obsolete and len(entry.replaced_by) == 1):
            current = entry.replaced_by[0] if entry.obsolete else entry.id
            return self._table.concepts.get(current, current)
        installed = self.library.required(source.name).origin == "installed"
        return self._place(entry, LENDERS[source.name]) if installed else term_id

    def _place(self, entry: Entry, vocabularies: tuple[str, ...]) -> str:
        senses = senses_by_key().get(letters_key(entry.name), ())
        usual = {each.term_id for each in senses if each.fit != "narrower" and each.wording == entry.name.lower()}
        if len(usual) == 1:
            return self._table.concepts.get(*usual, *usual)
        indexes = map(self.library.index, self.library.available(vocabularies))
        found = [each for index in indexes if index.source.name != "symp" and (each := find(entry.name, index))]
        close = [each for each in found if each.level <= Level.VARIANT and not each.ambiguous]
        if not close or is_abbreviation(entry.name):
            return entry.id
        same = min(close, key=lambda each: not each.by_own_name).entries[0].id
        return self._table.concepts.get(same, same)

    def _members(self, concept: str) -> tuple[Entry, ...]:
        entries = map(self.library.entry, self._table.column(concept, 0) or [concept])
        return tuple(entry for entry in entries if entry and not entry.obsolete)

    def member(self, concept: str, index: Index) -> Entry | None:
        """The concept's term in one vocabulary."""
        ids = self._table.column(concept, 0) or [concept]
        entries = (index.get(member) for member in ids if member.startswith(index.source.prefix + ":"))
        if entry := next((entry for entry in entries if entry and not entry.obsolete), None):
            return entry
        if index.release.origin != "installed":
            return None
        known = (*(member.name for member in self.members(concept)), *self.everyday_names(concept))
        named = (found.entries[0] for each in known if (found := find(each, index)))
        return next((entry for entry in named if self.of(entry.id) == concept), None)

    def everyday_names(self, concept: str) -> list[str]:
        """The lay words and abbreviations that mean just this concept in running text."""
        return self._everyday_names.get(concept, [])

    @cached_property
    def _everyday_names(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for sense in chain.from_iterable(senses_by_key().values()):
            if sense.fit == "same":
                found.setdefault(self._table.concepts.get(sense.term_id, sense.term_id), []).append(sense.wording)
        return found

    def _parents(self, concept: str) -> tuple[str, ...]:
        members = self.members(concept)
        # MeSH's tree also files a complication under its disease, so it speaks only where no ontology does.
        strict = [member for member in members if member.parents and not member.id.startswith("MESH:")]
        found = (self.of(parent) for member in strict or members for parent in member.parents)
        misfiled = _HYPERTENSION if any(LOCAL_PRESSURE.search(member.name) for member in members) else None
        return tuple(parent for parent in dict.fromkeys(found) if parent not in (concept, misfiled))

    def ancestors(self, concept: str) -> frozenset[str]:
        """Every concept above this one."""
        if concept not in self._ancestors:
            self._ancestors[concept] = frozenset(reachable(self.parents(concept), self.parents))
        return self._ancestors[concept]

    def classes(self, concept: str) -> tuple[str, ...]:
        """The classes of drugs that a drug or a narrower class belongs to."""
        return tuple(self._table.column(concept, 2)[1:])

    def _kinds(self, concept: str) -> frozenset[ConceptKind]:
        found: set[ConceptKind | None] = {"drug"} if self._table.column(concept, 2) else set()
        for member in self.members(concept):
            prefix = member.id.partition(":")[0]
            if prefix == "MESH":
                for tree in member.group.split():
                    found.add(next((kind for starts, kind in _KIND_OF_TREE if tree.startswith(starts)), None))
            elif prefix not in _BRANCHES or _BRANCHES[prefix] in reachable(member.parents, self._own_parents):
                found.add(_KIND_OF_VOCABULARY.get(prefix))
        if term := atlas.terms().get(concept):
            # What the vocabularies call a disease or a symptom stays that.
            kind = _KIND_IN_ATLAS.get(term.kind)
            found.add(kind if not any(found) or kind in ("drug", "procedure", "exposure") else None)
        return frozenset(filter(None, found | {"chemical"} if "drug" in found else found))

    def is_agreed_kind(self, concept: str, other: str) -> bool:
        """Whether most vocabularies that have both file it under the other. One may file an effect under a cause."""
        above = {member.id for member in self.members(other)}
        shared = {each.partition(":")[0] for each in above}
        votes = [
            not above.isdisjoint(reachable([member.id], self._own_parents))
            for member in self.members(concept)
            if member.id.partition(":")[0] in shared
        ]
        return 2 * sum(votes) > len(votes) if votes else other in self.ancestors(concept)

    def is_sign(self, concept: str) -> bool:
        """Whether it is in MeSH's branch of signs and symptoms, whatever else it is."""
        return any("C23.888" in member.group for member in self.members(concept))

    def _own_parents(self, term_id: str) -> list[str]:
        entry = self.library.entry(term_id)
        return entry.parents if entry else []


def reachable(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    """The starts and all that repeated steps lead to."""
    seen, waiting = set(), list(starts)
    while waiting:
        if (current := waiting.pop()) not in seen:
            seen.add(current)
            waiting += step(current)
    return seen


concepts_in = lru_cache(maxsize=2)(Concepts)


def current() -> Concepts:
    """The concepts of the releases in use. Keep it for a long loop, as the functions below look for new releases."""
    return concepts_in(current_library())


def concept_of(term_id: str) -> str:
    """The concept of an id, also of one from OMIM, ORPHA, UMLS or DRUGBANK. An unknown id is its own concept."""
    return _table().concepts.get(term_id) or _table().others.get(term_id) or current().of(term_id)


def parents(concept: str) -> tuple[str, ...]:
    """The concepts one is-a step above."""
    return current().parents(concept)


def classes(concept: str) -> tuple[str, ...]:
    """All the classes of a drug, near and far."""
    return current().classes(concept)


def kinds(concept: str) -> frozenset[ConceptKind]:
    """What sorts of thing it is; none for a word such as "risk" or "severe"."""
    return current().kinds(concept)


def name(concept: str) -> str:
    """The name that most of the vocabularies prefer, or the id of an unknown concept."""
    preferred = [member.name for member in current().members(concept) if ", " not in member.name]
    keys = list(map(words_key, preferred))
    agreed = max(preferred, key=lambda each: (keys.count(words_key(each)), each[0].islower()), default=None)
    return agreed or next((member.name for member in current().members(concept)), concept)


def names(concept: str) -> tuple[str, ...]:
    """The wordings under which the concept can safely be looked for in running text."""
    return safe_names(concept, current())


def version() -> str:
    """Changes whenever a text or an id may lead to another concept."""
    library = current_library()
    return hashlib.sha256(
        " ".join([_bundled_digest(), *(library.required(each).digest for each in library.available())]).encode()
    ).hexdigest()[:16]


@cache
def _bundled_digest() -> str:
    files = (_TABLE, BUNDLE / "everyday.tsv", BUNDLE / "drug-names.txt.xz", ATLAS_VERSION)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
