"""The atlas's terms: the names that its facts use, with synonyms, parents and drug classes.

Most are a vocabulary's concept and go by its id. The others have ids of their own, such as ATLAS:sodium-retention.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple, cast

from medprobe.files.atlas import term_rows
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.vocabulary.entries import EXACT, NAME, Entry
from medprobe.vocabulary.index import letters_key, letters_keys
from medprobe.vocabulary.spelling import normalize, singularize, split_words

NAME_IN_RECORDS, PREFIX = "atlas", "ATLAS"

# The head of the table says what each means.
TermKind = Literal[
    "condition", "category", "symptom", "process", "state", "drug", "combination", "class", "group", "measure",
    "exposure", "pathogen", "gene", "vague",
]  # fmt: skip
DRUG_KINDS: tuple[TermKind, ...] = ("drug", "combination", "class", "group")
USUAL = "="
"""Before a parent: this term is what the parent's name usually means, so all that is said of the parent holds."""


class AtlasTerm(NamedTuple):
    name: str
    id: str
    kind: TermKind
    synonyms: tuple[str, ...]
    # By name. A combination's are its ingredients.
    parents: tuple[str, ...]
    withdrawn: bool

    @property
    def is_own(self) -> bool:
        """Whether no vocabulary has it."""
        return self.id.startswith(f"{PREFIX}:")

    @property
    def is_drug(self) -> bool:
        return self.kind in DRUG_KINDS


class Ancestor(NamedTuple):
    term: AtlasTerm
    # Whether every step up to it is from a usual form.
    usual: bool


class Terms:
    """The table. A row is taken apart only when a search reaches it."""

    def __init__(self, rows: list[list[str]]) -> None:
        self._rows = rows
        self._by_name = {row[0]: place for place, row in enumerate(self._rows)}
        self._term = cache(self._read)
        self.named = lru_cache(maxsize=100_000)(self._named)
        self.ancestors = cache(self._ancestors)

    def __iter__(self) -> Iterator[AtlasTerm]:
        return map(self._term, range(len(self._rows)))

    def _read(self, place: int) -> AtlasTerm:
        name, term_id, kind, synonyms, parents, mark = (*self._rows[place], "", "", "")[:6]
        lists = (tuple(filter(None, column.split("; "))) for column in (synonyms, parents))
        first_id = term_id.partition(" ")[0] or own_id(name)
        return AtlasTerm(name, first_id, cast(TermKind, kind), next(lists), next(lists), bool(mark))

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {each: place for place, row in enumerate(self._rows) for each in row[1].split() or [own_id(row[0])]}

    @cached_property
    def by_key(self) -> dict[int, list[tuple[str, int]]]:
        """Each wording with its row, under its `letters_key`."""
        wordings = [(row[0], place) for place, row in enumerate(self._rows)]
        wordings += [
            (synonym, place) for place, row in enumerate(self._rows) if row[3:] for synonym in row[3].split("; ")
        ]
        filed: dict[int, list[tuple[str, int]]] = {}
        keys = letters_keys(normalize("\n".join(wording for wording, _ in wordings)))
        for key, wording in zip(keys, wordings, strict=True):
            filed.setdefault(key, []).append(wording)
        return filed

    def get(self, concept: str | None) -> AtlasTerm | None:
        """The term of a concept's id, or of one of the atlas's own. Several concepts may be one term."""
        place = self._by_id.get(concept or "")
        return None if place is None else self._term(place)

    def _named(self, text: str) -> AtlasTerm | None:
        """The term that has this name or synonym, but for plural, spelling and punctuation."""
        if text in self._by_name:
            return self._term(self._by_name[text])
        filed = self.by_key.get(letters_key(text), []) + self.by_key.get(letters_key(_plain_plural(text)), [])
        exact = [place for wording, place in filed if wording == text]
        places = exact or [place for wording, place in filed if wording and _is_same(text, wording)]
        return self._term(places[0]) if places else None

    def _ancestors(self, term: AtlasTerm) -> tuple[Ancestor, ...]:
        """Every term above this one, the nearest first."""
        found: dict[str, Ancestor] = {}
        waiting = [Ancestor(term, usual=True)]
        for below in waiting:
            for written in below.term.parents:
                parent = self._term(self._by_name[written.removeprefix(USUAL)])
                if parent.id not in found and parent != term:
                    found[parent.id] = Ancestor(parent, below.usual and written.startswith(USUAL))
                    waiting.append(found[parent.id])
        return tuple(found.values())

    def entry(self, term_id: str) -> Entry | None:
        """One of the atlas's own terms, in the form of a vocabulary's."""
        if not term_id.startswith(f"{PREFIX}:") or (term := self.get(term_id)) is None:
            return None
        parents = [self._term(self._by_name[name.removeprefix(USUAL)]).id for name in term.parents]
        scopes = NAME + EXACT * len(term.synonyms)
        return Entry(term.id, [term.name, *term.synonyms], scopes, parents=[] if term.is_drug else parents)


def own_id(name: str) -> str:
    return f"{PREFIX}:{_SEPARATORS.sub('-', normalize(name)).strip('-')}"


_SEPARATORS = re.compile(r"[^a-z0-9+]+")


def _plain_plural(text: str) -> str:
    """The keys drop a final s, but do not know that "allergies" is "allergy"."""
    return re.sub(r"ies$", "y", text)


def _is_same(text: str, wording: str) -> bool:
    if is_abbreviation(wording) or is_abbreviation(text):
        # Capitals tell ALL from "all", and only a small s makes a plural: "NSAIDs", but not "AIDS" from "AID".
        given, listed = (each.replace("-", "").replace(" ", "") for each in (text, wording))
        return listed in (given, given.removesuffix("s")) or (len(listed) > 4 and listed.lower() == given.lower())
    given_words, listed_words = split_words(text), split_words(wording)
    if len(given_words) != len(listed_words):
        return not singularize("".join(given_words)).isdisjoint(singularize("".join(listed_words)))
    return all(
        not singularize(one).isdisjoint(singularize(other))
        for one, other in zip(given_words, listed_words, strict=True)
    )


@cache
def terms() -> Terms:
    """The bundled table."""
    return Terms(term_rows())
