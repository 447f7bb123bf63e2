"""What pages and the other checks ask about vocabularies and single terms."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from medprobe.claims import Candidate, Term
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent
from medprobe.vocabulary.concepts import concepts_in
from medprobe.vocabulary.entries import BORROWED, NAME_SEPARATOR
from medprobe.vocabulary.grounding.ids import parse_id
from medprobe.vocabulary.library import Library, current_library
from medprobe.vocabulary.mentions import has_several_meanings, safe_names
from medprobe.vocabulary.releases.catalogue import Release, read_lines
from medprobe.vocabulary.sources import LENDERS, source_of

# Numbered subtypes and names of six words or more bury the common diseases, and every entry slows the browser.
_NARROW = re.compile(r" \d+[A-Za-z]{0,2}\d?$|^(?:\S+ ){5}")


@dataclass(frozen=True, slots=True)
class TermDetails:
    """A term as its vocabulary describes it."""

    id: str
    name: str
    # The vocabulary's label, and that label with its release.
    vocabulary: str
    release: str
    url: str
    obsolete: bool
    definition: str | None
    # The id whose definition is shown, when this release has none of its own.
    definition_from: str | None
    synonyms: tuple[str, ...]
    alternative_ids: tuple[str, ...]
    parents: tuple[Candidate, ...]
    roles: tuple[Candidate, ...]
    replaced_by: tuple[Candidate, ...]
    same_as: tuple[Candidate, ...]


def prepare(progress: Progress = silent) -> None:
    """Index every installed vocabulary, which is needed once a release. Checks do the same for those that they use."""
    library = current_library()
    library.indexes(library.available(), progress)


def is_ready() -> bool:
    """Whether `prepare` has nothing left to build."""
    library = current_library()
    return all(map(library.is_indexed, library.available()))


def suggestions() -> list[str]:
    """Disease names for a concept box, shortest first. Needs no index."""
    return list(_disease_names(current_library().required("doid")))


@lru_cache(maxsize=1)
def _disease_names(release: Release) -> tuple[str, ...]:
    rows = (line.split("\t", 3) for line in read_lines(release).split("\n"))
    every = (row[1].partition(NAME_SEPARATOR)[0] for row in rows if not row[2])
    names = (name for name in every if not _NARROW.search(name))
    capitalised = (name[0].upper() + name[1:] if name[:2].islower() else name for name in names)
    return tuple(sorted(capitalised, key=lambda name: (len(name), name)))


def term_details(term_id: str, progress: Progress = silent) -> TermDetails | None:
    """None if no installed vocabulary has the id."""
    library = current_library()
    entry = library.entry(parse_id(term_id) or "", progress)
    source = source_of(entry.id) if entry else None
    if entry is None or source is None:
        return None
    index = library.index(source.name)
    concepts = concepts_in(library)
    lenders = (library.index(name, progress) for name in library.available(LENDERS[source.name]))
    members = (concepts.member(concepts.of(entry.id), lender) for lender in lenders)
    same = [member for member in members if member and not entry.obsolete]
    defined = next((each for each in (entry, *same) if each.definition), None)
    synonyms = (name for name, scope in zip(entry.names, entry.scopes, strict=True) if scope != BORROWED)
    return TermDetails(
        id=entry.id,
        name=entry.name,
        vocabulary=source.label,
        release=index.release.title,
        url=source.page.format(prefix=source.prefix, local=entry.id.partition(":")[2]),
        obsolete=entry.obsolete,
        definition=defined.definition if defined else None,
        definition_from=defined.id if defined and defined is not entry else None,
        # Short ones first, or a drug's list opens with its systematic names.
        synonyms=tuple(sorted((name for name in synonyms if name.lower() != entry.name.lower()), key=len)),
        alternative_ids=tuple(entry.alt_ids),
        parents=_named(entry.parents, library),
        roles=_named(entry.roles, library),
        replaced_by=_named(entry.replaced_by, library),
        same_as=tuple(Candidate(each.id, each.name) for each in same),
    )


def _named(ids: list[str], library: Library) -> tuple[Candidate, ...]:
    return tuple(Candidate(entry.id, entry.name) for entry in map(library.entry, ids) if entry)


def name_finder() -> Callable[[Term], list[str]]:
    """`search_names` for one check: the releases are looked up once, and so is each term."""
    return cache(partial(search_names, library=current_library()))


def search_names(term: Term, library: Library | None = None) -> list[str]:
    """The wordings that count as a mention: the text, then its term's name and safe synonyms.

    An approximate match lends no names, since papers on asthma are not papers on severe asthma.
    """
    text = tidy(term.text)
    if term.id is None or (term.match == "approximate" and not term.corrected):
        return [text]
    names = safe_names(term.id, concepts_in(library or current_library()))
    # "Brca1" is found as BRCA1, and "ins" must not find the word.
    if term.vocabulary == "hgnc" and term.name and text.lower() == term.name.lower():
        text = term.name
    return [text, *(name for name in names if name != text and (is_abbreviation(name) or name.lower() != text.lower()))]


def is_ambiguous_abbreviation(text: str) -> bool:
    """Whether the text is an abbreviation that, on its own, could stand for several things."""
    text = tidy(text)
    return is_abbreviation(text) and has_several_meanings(text, concepts_in(current_library()))
