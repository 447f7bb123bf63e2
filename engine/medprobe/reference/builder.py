"""Collecting concepts and edges from a stream, a batch at a time, into the arrays of a reference graph."""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.parsing.abbreviations import keeps_case
from medprobe.parsing.folding import tidy
from medprobe.parsing.relations import is_causal, read_relation
from medprobe.progress import Progress
from medprobe.reference.graph import Numbers, id_key, key_hash, name_key, symbol_key

# A link is sorted as one 64-bit number: 26 bits for each end, 11 for the relation and one for the direction.
_CONCEPT_BITS = 26
_CODE_BITS = 12
MAX_CONCEPTS = 60_000_000
MAX_RELATIONS = 2_000
UNREADABLE = -1
_DROPPED_CODES = {"is_a": -2, "negated": -3}
_SLAB = 1 << 22


class Numbering(dict[str, int]):
    """Remembers the number of each text, so that a column of millions costs one look-up a cell."""

    def __init__(self, number_of: Callable[[str], int]) -> None:
        super().__init__()
        self._number_of = number_of

    def __missing__(self, text: str) -> int:
        self[text] = number = self._number_of(text)
        return number

    def column(self, cells: Sequence[str]) -> Numbers:
        """The number of every cell."""
        return np.fromiter(map(self.__getitem__, cells), np.int32, len(cells))


class _TextColumn:
    def __init__(self) -> None:
        self._content = bytearray()
        self._starts = array("q", [0])

    def append(self, text: str) -> None:
        self._content += text.encode("utf-8", "replace") + b"\n"
        self._starts.append(len(self._content))

    def arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        return {
            f"{prefix}_content": np.frombuffer(self._content, np.uint8),
            f"{prefix}_starts": np.frombuffer(self._starts, np.int64),
        }


class GraphBuilder:
    """Holds 16 bytes for each edge read, plus the names."""

    def __init__(self) -> None:
        self.left_out: Counter[str] = Counter()
        self.notes: list[str] = []
        # Concept numbers by name, and relation codes by label, as written in a file.
        self.by_name = Numbering(self.concept)
        self.relations = Numbering(self._relation_code)
        self._by_key: dict[str, int] = {}
        self._relation_numbers: dict[str, int] = {}
        self._ids = _TextColumn()
        self._labels = _TextColumn()
        self._label_concepts = array("i")
        self._name_labels = array("i")
        self._key_hashes = array("Q")
        self._key_entries = array("i")
        self._links = array("Q")

    @property
    def has_edges(self) -> bool:
        return bool(self._links)

    def unnamed_concept(self, identifier: str) -> int:
        """A new concept, to be named with `add_label`."""
        if len(self._name_labels) >= MAX_CONCEPTS:
            raise InputError(f"The graph has more than {MAX_CONCEPTS:,} concepts, which is the limit; import a part.")
        self._ids.append(tidy(identifier)[:MAX_TERM_LENGTH])
        self._name_labels.append(-1)
        return len(self._name_labels) - 1

    def concept(self, name: str, identifier: str = "", *, symbol: bool = False) -> int:
        """The concept of this name, made if new, or UNREADABLE. Names equal but for case and punctuation are one."""
        name = tidy(name)
        if len(name) > MAX_TERM_LENGTH or not (key := name_key(name)):
            return UNREADABLE
        key = symbol_key(name) if symbol else key
        concept = self._by_key.get(key)
        if concept is None:
            self._by_key[key] = concept = self.unnamed_concept(identifier)
            self._label(concept, name, key, preferred=True)
        if ":" in identifier:
            self._index(id_key(identifier), concept, synonym=False)
        return concept

    def add_label(self, concept: int, text: str, *, preferred: bool = False) -> None:
        """Give a concept another name. One in capitals is an abbreviation, found only when written the same way."""
        text = tidy(text)
        if concept != UNREADABLE and len(text) <= MAX_TERM_LENGTH and (key := name_key(text)):
            self._label(
                concept, text, symbol_key(text) if text.isupper() and keeps_case(text) else key, preferred=preferred
            )

    def _label(self, concept: int, text: str, key: str, *, preferred: bool) -> None:
        if preferred or self._name_labels[concept] < 0:
            self._name_labels[concept] = len(self._label_concepts)
        self._labels.append(text)
        self._label_concepts.append(concept)
        self._index(key, concept, synonym=not preferred)

    def _index(self, key: str, concept: int, *, synonym: bool) -> None:
        self._key_hashes.append(key_hash(key))
        self._key_entries.append(2 * concept + synonym)

    def _relation_code(self, written: str) -> int:
        relation = read_relation(written) if len(written) <= MAX_TERM_LENGTH else None
        if relation is None or not relation.label:
            return UNREADABLE
        if relation.dropped:
            return _DROPPED_CODES[relation.dropped]
        number = self._relation_numbers.setdefault(relation.label, len(self._relation_numbers))
        if number >= MAX_RELATIONS:
            raise InputError(
                f"The graph has more than {MAX_RELATIONS:,} different relations, which is the limit; "
                "check that the relation column holds labels such as 'causes'."
            )
        return 2 * number + relation.turned

    def add_edges(self, subjects: Numbers, codes: Numbers, objects: Numbers) -> None:
        """Add rows of concept numbers and codes from `relations`, counting those that are not edges."""
        codes = np.where((subjects < 0) | (objects < 0), UNREADABLE, codes)
        for reason, code in {"unreadable": UNREADABLE, **_DROPPED_CODES}.items():
            self.left_out[reason] += int((codes == code).sum())
        self.left_out["self_loop"] += int(((codes >= 0) & (subjects == objects)).sum())
        kept = (codes >= 0) & (subjects != objects)
        first, code_bits, second = (column[kept].astype(np.uint64) for column in (subjects, codes, objects))
        self._links.frombytes(_pack(first, second, code_bits).tobytes())
        self._links.frombytes(_pack(second, first, code_bits ^ 1).tobytes())

    def finish(self, progress: Progress) -> dict[str, NDArray[Any]]:
        """The arrays of a `ReferenceGraph`. The builder is spent afterwards."""
        self._by_key.clear()
        self.by_name.clear()
        count = len(self._name_labels)
        progress("Sorting the edges", 0, None)
        links = _sorted_distinct(np.frombuffer(self._links, np.uint64), progress)
        ends, codes = np.empty(len(links), np.int32), np.empty(len(links), np.uint16)
        for start in range(0, len(links), _SLAB):
            progress("Indexing the edges", start, len(links))
            part = slice(start, start + _SLAB)
            ends[part] = (links[part] >> _CODE_BITS) & ((1 << _CONCEPT_BITS) - 1)
            codes[part] = links[part] & ((1 << _CODE_BITS) - 1)
        starts = links.searchsorted(np.arange(count + 1, dtype=np.uint64) << (_CONCEPT_BITS + _CODE_BITS))
        del links, self._links
        arrays: dict[str, NDArray[Any]] = {"link_starts": starts, "link_ends": ends, "link_codes": codes}
        causal = [is_causal(label) for label in self._relation_numbers]
        for prefix, backward in (("effect", 0), ("cause", 1)):
            progress("Indexing the causal edges", backward, 2)
            wanted = np.zeros(1 << _CODE_BITS, bool)
            wanted[backward : 2 * len(causal) : 2] = causal
            positions = np.flatnonzero(wanted[codes])
            arrays |= {f"{prefix}_starts": positions.searchsorted(starts), f"{prefix}_ends": ends[positions]}
        progress("Indexing the names", 0, None)
        return arrays | self._name_arrays()

    def _name_arrays(self) -> dict[str, NDArray[Any]]:
        relations = _TextColumn()
        for label in self._relation_numbers:
            relations.append(label)
        hashes = np.frombuffer(self._key_hashes, np.uint64)
        order = hashes.argsort(kind="stable")
        return {
            **relations.arrays("relation"),
            **self._ids.arrays("id"),
            **self._labels.arrays("label"),
            "label_concepts": np.frombuffer(self._label_concepts, np.int32),
            "name_labels": np.frombuffer(self._name_labels, np.int32),
            "key_hashes": hashes[order],
            "key_entries": np.frombuffer(self._key_entries, np.int32)[order],
        }


def _pack(starts: NDArray[np.uint64], ends: NDArray[np.uint64], codes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return (starts << np.uint64(_CONCEPT_BITS + _CODE_BITS)) | (ends << np.uint64(_CODE_BITS)) | codes


def _sorted_distinct(values: NDArray[np.uint64], progress: Progress) -> NDArray[np.uint64]:
    """In place, because a second copy would double the peak memory."""
    values.sort()
    distinct = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=distinct[1:])
    length = 0
    for start in range(0, len(values), _SLAB):
        progress("Sorting the edges", start, len(values))
        kept = values[start : start + _SLAB][distinct[start : start + _SLAB]]
        values[length : length + len(kept)] = kept
        length += len(kept)
    return values[:length]
