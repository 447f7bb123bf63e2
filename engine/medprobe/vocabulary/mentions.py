"""The wordings under which a term can safely be looked for in running text."""

from functools import lru_cache

from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.parsing.folding import fold
from medprobe.vocabulary.entries import EXACT, NAME, UNSCOPED, Entry
from medprobe.vocabulary.grounding.matching import literal_hits
from medprobe.vocabulary.index import Index, letters_key
from medprobe.vocabulary.library import Library
from medprobe.vocabulary.links import find_counterpart
from medprobe.vocabulary.sources import LENDERS, source_of
from medprobe.vocabulary.spelling import is_ordinary_word

_MAX_NAMES = 24
_MAX_LENGTH = 80
_CLINICAL = ("doid", "mondo", "hpo", "symp", "mesh")
# Inverted headings, editors' remarks and systematic chemistry are not how papers write.
_NOT_PROSE = (", ", "(", "[", ";", ":", " - ", " NOS", "/")


def names_for(text: str, term_id: str, library: Library) -> tuple[str, ...]:
    """The safe names of the term that a text was matched to, unless the text is really a narrower term.

    DOID lists "stroke" under cerebrovascular disease, but MeSH has a term of that name, whose synonyms are right.
    """
    records = _records(term_id, library)
    if records and text.lower() != records[0][0].name.lower():
        for record, index in records[1:]:
            hits = literal_hits(text, index)
            named = [entry.id for entry, slot in hits if slot == 0]
            if named and all(entry.id != record.id for entry, _ in hits):
                return _safe_names(named[0], library)
    return _safe_names(term_id, library)


@lru_cache(maxsize=20_000)
def _records(term_id: str, library: Library) -> list[tuple[Entry, Index]]:
    """The term, then the same term in related vocabularies."""
    source, entry = source_of(term_id), library.entry(term_id)
    if source is None or entry is None:
        return []
    index = library.index(source.name)
    records = [(entry, index)]
    for lender in map(library.index, library.available(LENDERS[source.name])):
        if (link := find_counterpart(entry, index, lender)) and link.exact:
            records.append((link.entry, lender))
    return records


@lru_cache(maxsize=20_000)
def _safe_names(term_id: str, library: Library) -> tuple[str, ...]:
    records = _records(term_id, library)
    names: dict[str, str] = {}
    for record, _ in records:
        for name, scope in zip(record.names, record.scopes, strict=True):
            if scope in (NAME, EXACT) and _spoken(name) not in names and _is_safe(name, records, library):
                names[_spoken(name)] = name
    # Short names are the ones that papers use.
    return tuple(sorted(names.values(), key=lambda name: (name != records[0][0].name, len(name))))[:_MAX_NAMES]


def _spoken(name: str) -> str:
    return name if is_abbreviation(name) else name.lower().replace("-", " ")


def _is_safe(name: str, records: list[tuple[Entry, Index]], library: Library) -> bool:
    if len(name) > _MAX_LENGTH or any(mark in name for mark in _NOT_PROSE):
        return False
    entry = records[0][0]
    if is_abbreviation(name):
        if name == entry.name:
            return not has_several_meanings(name, library)
        return not is_ordinary_word(name) and len(fold(name)) > 3 and not has_several_meanings(name, library)
    if name == entry.name:
        return True
    if records[0][1].source.domain == "gene" and literal_hits(name, library.index("chebi")):
        return False  # Papers on insulin are about the hormone or the drug, not the gene INS.
    # A wording that any of the vocabularies also uses for another term would count that term's papers.
    key = letters_key(name)
    return all(
        other.id == record.id
        for record, index in records
        for other, slot in literal_hits(name, index, key)
        if other.scopes[slot] in (NAME, EXACT, UNSCOPED)
    )


@lru_cache(maxsize=20_000)
def has_several_meanings(abbreviation: str, library: Library) -> bool:
    """Whether an abbreviation is too short to tell, or stands for unrelated terms."""
    if len(fold(abbreviation)) <= 2:
        return True
    meanings: list[tuple[Entry, Index]] = []
    for index in map(library.index, library.available((*_CLINICAL, "hgnc"))):
        for entry, slot in literal_hits(abbreviation, index):
            # Nearly every abbreviation is some gene's former alias, so only approved symbols count.
            alias = slot > 0 and index.source.name == "hgnc"
            if entry.names[slot] == abbreviation and not alias:
                meanings.append((entry, index))
    return any(not _related(*meanings[0], *meaning) for meaning in meanings[1:])


def _related(first: Entry, first_index: Index, second: Entry, second_index: Index) -> bool:
    if first_index is second_index:
        return first.id == second.id
    link = find_counterpart(first, first_index, second_index) if second_index.source.domain != "gene" else None
    return link is not None and link.entry.id == second.id
