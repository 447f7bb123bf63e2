"""The wordings under which a concept can safely be looked for in running text."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.parsing.folding import fold
from medprobe.vocabulary.entries import EXACT, NAME, UNSCOPED, Entry
from medprobe.vocabulary.everyday import senses_by_key
from medprobe.vocabulary.grounding.matching import literal_hits
from medprobe.vocabulary.index import letters_key
from medprobe.vocabulary.sources import BY_PREFIX
from medprobe.vocabulary.spelling import is_ordinary_word

if TYPE_CHECKING:
    from medprobe.vocabulary.concepts import Concepts

_MAX_NAMES = 32
_MAX_LENGTH = 80
_LONGEST_UNSAFE_ABBREVIATION = 3
_CLINICAL = ("doid", "mondo", "hpo", "symp", "mesh")
# Inverted headings, editors' remarks and systematic chemistry are not how papers write.
_NOT_PROSE = re.compile(r", |[(\[;:/]| - | NOS")


@lru_cache(maxsize=20_000)
def safe_names(term_id: str, concepts: "Concepts") -> tuple[str, ...]:
    """The term's name, then the names of its concept that mean nothing else, shortest first."""
    concept, entry = concepts.of(term_id), concepts.library.entry(term_id)
    if entry is None:
        return ()
    members = [entry, *(member for member in concepts.members(concept) if member.id != entry.id)]
    written = [
        name
        for member in members
        for name, scope in zip(member.names, member.scopes, strict=True)
        if scope in (NAME, EXACT) and is_prose(name)
    ]
    names: dict[str, str] = {}
    for name in (*written, *concepts.everyday_names(concept)):
        names.setdefault(name if is_abbreviation(name) else name.lower().replace("-", " "), name)
    # Short names are the ones that papers use.
    ordered = sorted(names.values(), key=lambda name: (name != entry.name, len(name)))
    return tuple(name for name in ordered[:_MAX_NAMES] if _is_safe(name, members, concepts))


def is_prose(name: str) -> bool:
    """Whether a sentence could hold the name as it stands."""
    return len(name) <= _MAX_LENGTH and not _NOT_PROSE.search(name)


def _is_safe(name: str, members: list[Entry], concepts: "Concepts") -> bool:
    entry, library = members[0], concepts.library
    if is_abbreviation(name):
        short = is_ordinary_word(name) or len(fold(name)) <= _LONGEST_UNSAFE_ABBREVIATION
        if (short and name != entry.name) or has_several_meanings(name, concepts):
            return False
        usual = {
            concepts.of(each.term_id) for each in senses_by_key().get(letters_key(name), ()) if each.wording == name
        }
        return name == entry.name or usual <= {concepts.of(entry.id)}
    if name == entry.name:
        return True
    if entry.id.startswith("HGNC:") and literal_hits(name, library.index("chebi")):
        return False  # Papers on insulin are about the hormone or the drug, not the gene INS.
    concept, key = concepts.of(entry.id), letters_key(name)
    if senses := [sense for sense in senses_by_key().get(key, ()) if sense.fit != "narrower"]:
        return all(sense.fit == "same" and concepts.of(sense.term_id) == concept for sense in senses)
    # A wording that any of the vocabularies also uses for another concept would count that concept's papers.
    return all(
        concepts.of(other.id) == concept
        for prefix in {member.id.partition(":")[0] for member in members} & BY_PREFIX.keys()
        for other, slot in literal_hits(name, library.index(BY_PREFIX[prefix].name), key)
        if other.scopes[slot] in (NAME, EXACT, UNSCOPED)
    )


@lru_cache(maxsize=20_000)
def has_several_meanings(abbreviation: str, concepts: "Concepts") -> bool:
    """Whether an abbreviation is too short to tell, or stands for several concepts."""
    if len(fold(abbreviation)) <= 2:
        return True
    senses = senses_by_key().get(letters_key(abbreviation), ())
    meanings = {concepts.of(sense.term_id) for sense in senses if sense.wording == abbreviation}
    if meanings and len(fold(abbreviation)) > _LONGEST_UNSAFE_ABBREVIATION:
        return len(meanings) > 1
    for index in map(concepts.library.index, concepts.library.available((*_CLINICAL, "hgnc"))):
        for entry, slot in literal_hits(abbreviation, index):
            # Nearly every abbreviation is some gene's former alias, so only approved symbols count.
            if entry.names[slot] == abbreviation and not (slot > 0 and index.source.name == "hgnc"):
                meanings.add(concepts.of(entry.id))
    return len(meanings) > 1
