"""An opened reference graph: concepts by number, their names, and who is linked to whom."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from medprobe.claims import Candidate, PathStep
from medprobe.errors import InputError
from medprobe.parsing.folding import fold, tidy
from medprobe.parsing.relations import is_causal
from medprobe.reference.records import Concept
from medprobe.reference.storage import ReferenceInfo

Numbers = NDArray[np.integer[Any]]


def name_key(text: str) -> str:
    """The index key of a name, whatever its case and punctuation."""
    return fold(text)


def symbol_key(text: str) -> str:
    """The index key of a gene symbol or abbreviation, whose case matters: ACHE is not an ache."""
    return f"={text}"


def id_key(identifier: str) -> str:
    """The index key of an identifier such as HP:0002099."""
    return f"#{identifier.upper()}"


def key_hash(key: str) -> int:
    """64 bits, so that the index holds numbers instead of text."""
    return int.from_bytes(hashlib.blake2b(key.encode("utf-8", "replace"), digest_size=8).digest(), "little")


@dataclass(frozen=True, slots=True)
class Texts:
    """Strings stored end to end, each followed by a line feed."""

    content: NDArray[np.uint8]
    starts: Numbers

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> str:
        return str(self.content.data[self.starts.item(index) : self.starts.item(index + 1) - 1], "utf-8", "replace")


@dataclass(frozen=True, slots=True)
class Links:
    """Compressed rows: concept c leads to `ends[starts[c]:starts[c + 1]]`, which is sorted."""

    starts: Numbers
    ends: Numbers

    def of(self, concept: int) -> Numbers:
        """Where one concept leads, once for each relation."""
        return self.ends[self.starts.item(concept) : self.starts.item(concept + 1)]

    def degrees(self, concepts: Numbers) -> Numbers:
        """How many links each concept has."""
        return self.starts[concepts + 1] - self.starts[concepts]

    def of_all(self, concepts: Numbers) -> Numbers:
        """The rows of several concepts, end to end."""
        degrees = self.degrees(concepts)
        total = int(degrees.sum())
        if total > 100 * len(concepts):
            # Copying a long row whole beats picking its items one by one.
            bounds = zip(self.starts[concepts].tolist(), degrees.tolist(), strict=True)
            return np.concatenate([self.ends[start : start + degree] for start, degree in bounds])
        shifts = self.starts[concepts] - (np.cumsum(degrees) - degrees)
        return np.asarray(self.ends.take(np.repeat(shifts, degrees) + np.arange(total)))


class Named(NamedTuple):
    """A concept that has the name looked for."""

    concept: int
    by_synonym: bool


class Offer(NamedTuple):
    """A concept that a text might stand for."""

    concept: int
    cosine: float | None = None


class ReferenceGraph:
    """Read-only, and cheap to open at any size."""

    def __init__(self, info: ReferenceInfo, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.info = info
        self.links = Links(arrays["link_starts"], arrays["link_ends"])
        self.effects = Links(arrays["effect_starts"], arrays["effect_ends"])
        self.causes = Links(arrays["cause_starts"], arrays["cause_ends"])
        # Every name and synonym, and the concept that each belongs to.
        self.labels = Texts(arrays["label_content"], arrays["label_starts"])
        self.label_concepts: Numbers = arrays["label_concepts"]
        relations = Texts(arrays["relation_content"], arrays["relation_starts"])
        self._relations = [relations[index] for index in range(len(relations))]
        self._causal = [is_causal(label) for label in self._relations]
        # Beside `links.ends`: twice the relation's number, plus one where the link runs against it.
        self._codes: Numbers = arrays["link_codes"]
        self._ids = Texts(arrays["id_content"], arrays["id_starts"])
        self._name_labels: Numbers = arrays["name_labels"]
        self._key_hashes: Numbers = arrays["key_hashes"]
        # Beside the hashes: twice the concept's number, plus one for a synonym.
        self._key_entries: Numbers = arrays["key_entries"]

    def __len__(self) -> int:
        return len(self._name_labels)

    def name(self, concept: int) -> str:
        """The preferred name, or the identifier of a concept that has none."""
        label = self._name_labels.item(concept)
        return self.labels[label] if label >= 0 else self._ids[concept]

    def describe(self, concept: int) -> Candidate:
        """A concept as it is shown and stored. In a table of plain names, the name is the id."""
        name = self.name(concept)
        return Candidate(self._ids[concept] or name, name)

    def record(self, concept: int, score: float | None = None) -> Concept:
        """A concept as JSON."""
        described = self.describe(concept)
        return Concept(id=described.id, name=described.name, score=None if score is None else round(score, 4))

    def lookup(self, *keys: str) -> list[Named]:
        """The concepts under these keys: names before synonyms, then the best linked."""
        entries = set()
        for key in keys:
            wanted = np.uint64(key_hash(key))
            position = int(self._key_hashes.searchsorted(wanted))
            while position < len(self._key_hashes) and self._key_hashes[position] == wanted:
                entries.add(int(self._key_entries[position]))
                position += 1
        found: dict[int, bool] = {}
        for entry in sorted(entries, key=lambda entry: (entry & 1, -len(self.links.of(entry >> 1)), entry)):
            found.setdefault(entry >> 1, bool(entry & 1))
        return [Named(*each) for each in found.items()]

    def find(self, text: str, identifier: str | None = None) -> int | None:
        """The concept with this name, synonym or id; `identifier` decides between namesakes."""
        found = [each.concept for each in self.lookup(symbol_key(text), name_key(text), id_key(text))]
        found.sort(key=lambda concept: self.describe(concept).id != identifier)
        return found[0] if found else None

    def concept_named(self, text: str) -> Candidate:
        """The concept that a user names."""
        concept = self.find(tidy(text))
        if concept is None:
            raise InputError(f"{self.info.title} has no concept {text!r}; choose one of the term's candidates.")
        return self.describe(concept)

    def _codes_between(self, start: int, end: int) -> list[int]:
        ends, row_end = self.links.ends.data, self.links.starts.item(start + 1)
        first = bisect_left(ends, end, self.links.starts.item(start), row_end)
        return list(self._codes[first : bisect_right(ends, end, first, row_end)].tolist())

    def labels_between(self, start: int, end: int) -> list[tuple[str, bool]]:
        """The label of each edge between two concepts, and whether it runs from `start` to `end`."""
        return [(self._relations[code >> 1], not code & 1) for code in self._codes_between(start, end)]

    def step(self, start: int, end: int) -> PathStep:
        """The most telling relation between two neighbours: causal before others, forward before backward."""
        code = min(self._codes_between(start, end), key=lambda code: (not self._causal[code >> 1], code & 1, code))
        return PathStep(self.name(start), self._relations[code >> 1], self.name(end), forward=not code & 1)

    def edges_among(self, concepts: Numbers) -> set[tuple[int, int]]:
        """The linked pairs within a set of concepts, lower number first, whatever the direction or relation."""
        inside = np.zeros(len(self), bool)
        inside[concepts] = True
        starts, ends = np.repeat(concepts, self.links.degrees(concepts)), self.links.of_all(concepts)
        kept = inside[ends] & (starts < ends)
        return set(zip(starts[kept].tolist(), ends[kept].tolist(), strict=True))
