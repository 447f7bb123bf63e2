"""A vocabulary's term, and its one-line stored form."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.parsing.folding import tidy

# How far each of a term's names can be trusted to mean that term, one letter a name.
NAME = "N"
EXACT = "E"
UNSCOPED = "U"  # exact or related: the source does not say which
RELATED = "R"
LOOSE = "L"  # broader or narrower
BORROWED = "B"  # from a cross-referenced record of another vocabulary

NAME_SEPARATOR = "\x1f"
MAX_NAMES = 4000
_MAX_DEFINITION = 2000


@dataclass(slots=True)
class Entry:
    """One term. `names[0]` is its name and the rest are synonyms, with `scopes` running in parallel."""

    id: str
    names: list[str] = field(default_factory=lambda: [""])
    scopes: str = NAME
    obsolete: bool = False
    alt_ids: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)
    # MeSH's tree numbers, or GO's namespace.
    group: str = ""
    parents: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    definition: str = ""

    @property
    def name(self) -> str:
        """The preferred name."""
        return self.names[0]

    def add_synonyms(self, texts: Iterable[str], scope: str) -> None:
        """Add those that are new. One equal to the name stays, since the paper tests the two independently."""
        for text in map(tidy, texts):
            if text and len(text) <= MAX_TERM_LENGTH and len(self.names) < MAX_NAMES and text not in self.names[1:]:
                self.names.append(text)
                self.scopes += scope


def encode(entry: Entry) -> str:
    """The entry as one tab-separated line. `index.py` reads the first six fields directly."""
    return "\t".join(
        (
            entry.id,
            NAME_SEPARATOR.join([tidy(entry.name), *entry.names[1:]]),
            "obsolete" if entry.obsolete else "",
            _join(entry.alt_ids),
            _join(entry.xrefs),
            tidy(entry.group),
            entry.scopes,
            _join(entry.parents),
            _join(entry.roles),
            _join(entry.replaced_by),
            tidy(entry.definition[:_MAX_DEFINITION]),
        )
    )


def decode(line: str) -> Entry:
    """The reverse of `encode`."""
    id_, names, obsolete, alt_ids, xrefs, group, scopes, parents, roles, replaced_by, definition = line.split("\t")
    return Entry(
        id_,
        names.split(NAME_SEPARATOR),
        scopes,
        bool(obsolete),
        alt_ids.split(),
        xrefs.split(),
        group,
        parents.split(),
        roles.split(),
        replaced_by.split(),
        definition,
    )


def _join(ids: list[str]) -> str:
    return tidy(" ".join(dict.fromkeys(ids))) if ids else ""
