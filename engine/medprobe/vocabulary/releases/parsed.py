"""What a reader of vocabulary files collects, within stated limits."""

import re
from dataclasses import dataclass, field

from medprobe.errors import InputError
from medprobe.parsing.folding import tidy
from medprobe.vocabulary.entries import Entry
from medprobe.vocabulary.sources import BY_PREFIX

MAX_TERMS = 1_000_000
_MAX_WARNINGS = 20
_MAX_NAME_LENGTH = 5000
_PREFIX_ALIASES = {"MSH": "MESH", "HPO": "HP"}
_ID = re.compile(r"(?:https?://\S*[/#])?([A-Za-z]+)[:_]([A-Za-z]?[0-9]{1,12})")


@dataclass(slots=True)
class Parsed:
    """Terms by id, the release that the file names, and its bad lines."""

    entries: dict[str, Entry] = field(default_factory=dict)
    version: str | None = None
    # What the file calls itself, such as "doid".
    ontology: str = ""
    # Prefixes of the terms left out because they belong to another vocabulary.
    foreign: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    problem_count: int = 0

    def add(self, entry: Entry, prefix: str, place: str) -> None:
        """Keep a term of the wanted vocabulary; ontologies also carry terms imported from others."""
        own_prefix = entry.id.partition(":")[0]
        if own_prefix != prefix:
            self.foreign.add(own_prefix)
        elif not tidy(entry.name) and not entry.obsolete:
            self.warn(place, f"{entry.id} has no name")
        elif len(entry.name) > _MAX_NAME_LENGTH:
            self.warn(place, f"the name of {entry.id} is over {_MAX_NAME_LENGTH:,} characters long")
        elif entry.id in self.entries:
            self.warn(place, f"{entry.id} appears a second time")
        elif len(self.entries) >= MAX_TERMS:
            raise InputError(f"The file has more than {MAX_TERMS:,} terms, which is the limit for one vocabulary.")
        else:
            self.entries[entry.id] = entry

    def warn(self, place: str, problem: str) -> None:
        """Note something that was left out, at a place such as "Line 7"."""
        self.problem_count += 1
        if len(self.problems) < _MAX_WARNINGS:
            self.problems.append(f"{place}: {problem}, so it was left out.")

    def name_release(self, text: str) -> None:
        """Take the release from a version string or address, preferring its date."""
        date = re.search(r"\d{4}-\d\d-\d\d", text)
        self.version = date[0] if date else tidy(text)[:60] or None

    def name_ontology(self, text: str) -> None:
        """Take the ontology's name from "go/go-basic" or ".../obo/symp.owl"."""
        self.ontology = re.split(r"[/._\s]", text.strip().rpartition("/obo/")[2], maxsplit=1)[0]

    @property
    def warnings(self) -> list[str]:
        """The first problems, then a count of the rest."""
        more = self.problem_count - len(self.problems)
        return self.problems + ([f"{more:,} more lines were left out."] if more else [])


def compact_id(text: str) -> str | None:
    """The id as DOID:2841, from that, doid_2841 or its address; None if it is not shaped like an id."""
    found = _ID.fullmatch(text)
    if not found:
        return None
    prefix = found[1].upper()
    return f"{_PREFIX_ALIASES.get(prefix, prefix)}:{found[2].upper()}"


def known_id(text: str) -> str | None:
    """The compact id, if it belongs to a vocabulary that medprobe knows."""
    compact = compact_id(text)
    return compact if compact and compact.partition(":")[0] in BY_PREFIX else None
