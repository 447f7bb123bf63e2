"""One source's statements by pair of concepts: a cache file that is ready as soon as it is read.

Each statement is filed under its own two terms, and under each pair that is more general at one end.
"""

import io
import json
import time
import zipfile
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from medprobe.errors import StorageError
from medprobe.evidence.facts.placing import Placer
from medprobe.evidence.statements import End, Statement
from medprobe.files.atomic import write_atomically
from medprobe.files.folders import cache
from medprobe.files.locks import locked
from medprobe.parsing.folding import fold
from medprobe.progress import Progress
from medprobe.relations import Kind, relation_named

# Raise with any change to the layout, to `placing`, or to how HPO is read.
_LAYOUT = 6
_STALE_AFTER_SECONDS = 7 * 24 * 3600
_STEP = 500
_PERCENT = 100
# A row has a number for each field of a statement.
_PROMINENCE = Statement._fields.index("prominence")

Numbers = NDArray[np.int64]


class Hit(NamedTuple):
    """A statement that was found, with the key of each end's own term."""

    statement: Statement
    subject: str
    object: str
    # Whether that end is more specific than the term asked for.
    narrower_subject: bool
    narrower_object: bool


class Rows(NamedTuple):
    """Rows in the order of the objects that they are filed under, and whether that object is each row's own."""

    objects: list[int]
    rows: list[int]
    is_own: list[bool]

    def under(self, object_: int) -> list[int]:
        return self.rows[bisect_left(self.objects, object_) : bisect_left(self.objects, object_ + 1)]


def name_key(name: str, kind: Kind) -> str:
    """The key of a wording, by which terms that no vocabulary has still meet. The gene ACHE is not an ache."""
    return f"{'+' if kind == 'gene' else '='}{fold(name) or name}"


class FactIndex:
    """Searches one source. Terms go by numbers, which `numbers` gives. Safe to share between threads."""

    def __init__(self, content: bytes) -> None:
        with np.load(io.BytesIO(content)) as arrays:
            self._pairs, self._filed, self._rows = arrays["pairs"], arrays["filed"], arrays["rows"]
            self._end_terms, self._kinds = arrays["end_terms"], arrays["kinds"]
            words = json.loads(arrays["words"].tobytes())
        self.relations: list[str] = words["relations"]
        self._numbers: dict[str, int] = words["numbers"]
        self._keys, self._names, self._ids, self._texts = (words[each] for each in ("keys", "names", "ids", "texts"))
        self._pair_list = memoryview(self._pairs)

    def numbers(self, keys: Iterable[str]) -> tuple[int, ...]:
        return tuple({self._numbers[key]: None for key in keys if key in self._numbers})

    def count_kinds(self, number: int) -> int:
        """How many more specific terms the source has under this one."""
        return int(self._kinds[number])

    def count_facts(self, number: int) -> int:
        """How many statements have this very term as their subject."""
        return int(self._fact_counts[number])

    @cached_property
    def _fact_counts(self) -> Numbers:
        return np.bincount(self._end_terms[self._rows[:, 0]], minlength=len(self._keys))

    def between(self, subject: int, object_: int) -> list[Hit]:
        pair = subject << 32 | object_
        start = place = bisect_left(self._pair_list, pair)
        while place < len(self._pair_list) and self._pair_list[place] == pair:
            place += 1
        if place == start:
            return []
        return [self._hit(row, subject, object_) for row in self._rows[self._filed[start:place]].tolist()]

    def rows_on(self, subject: int, relation: str, narrower: bool) -> Rows:
        """The rows of one relation on a subject. With `narrower`, those of the subject's kinds count too."""
        start, end = self._pairs.searchsorted([subject << 32, (subject + 1) << 32])
        filed = self._filed[start:end]
        wanted = self._rows[filed, 1] == self.relations.index(relation)
        if not narrower:
            wanted &= self._end_terms[self._rows[filed, 0]] == subject
        objects, filed = self._pairs[start:end][wanted] & 0xFFFFFFFF, filed[wanted]
        is_own = self._end_terms[self._rows[filed, 2]] == objects
        return Rows(objects.tolist(), filed.tolist(), is_own.tolist())

    def hit(self, row: int, subject: int, object_: int) -> Hit:
        """A row that was found under these terms."""
        return self._hit(self._rows[row].tolist(), subject, object_)

    def partners(
        self, number: int, relations: Sequence[str], *, as_subject: bool, narrower: bool
    ) -> dict[str, tuple[str, float]]:
        """By key, the name and greatest prominence of each term at the other end of this term's statements.

        With `narrower`, those of its subtypes count too.
        """
        rows = self._rows[self._filed_under(number, as_subject)]
        own, other = (0, 2) if as_subject else (2, 0)
        wanted = np.array([relation in relations for relation in self.relations])[rows[:, 1]]
        rows = rows[wanted if narrower else wanted & (self._end_terms[rows[:, own]] == number)]
        ranked = rows[np.argsort(rows[:, _PROMINENCE], kind="stable")][:, [other, _PROMINENCE]].tolist()
        return {self._keys[self._end_terms.item(end)]: (self._names[end], share / _PERCENT) for end, share in ranked}

    def statements_on(self, number: int) -> list[tuple[Statement, int]]:
        """Those that have this very term as their subject (0) or object (1), in the source's order."""
        places, sides = np.nonzero(self._end_terms[self._rows[:, [0, 2]]] == number)
        return list(zip(map(self._statement, self._rows[places].tolist()), sides.tolist(), strict=True))

    def _filed_under(self, number: int, as_subject: bool) -> Numbers:
        pairs, filed = (self._pairs, self._filed) if as_subject else self._by_object
        start, end = pairs.searchsorted([number << 32, (number + 1) << 32])
        return np.asarray(filed[start:end])

    @cached_property
    def _by_object(self) -> tuple[Numbers, Numbers]:
        """The rows in the order of their objects, and of the terms above those."""
        turned = self._pairs << 32
        order = np.argsort(turned)
        return turned[order], self._filed[order]

    def _statement(self, row: list[int]) -> Statement:
        first, relation, second, text, url, weight, prominence, scope, level, citation, *flags = row
        texts = self._texts
        return Statement(
            End(self._names[first], self._ids[first]),
            self.relations[relation],
            End(self._names[second], self._ids[second]),
            texts[text],
            texts[url],
            weight / _PERCENT,
            prominence / _PERCENT,
            texts[scope],
            texts[level],
            texts[citation],
            *map(bool, flags),
        )

    def _hit(self, row: list[int], subject: int, object_: int) -> Hit:
        own, other = self._end_terms.item(row[0]), self._end_terms.item(row[2])
        return Hit(self._statement(row), self._keys[own], self._keys[other], own != subject, other != object_)


def index_path(digest: str) -> Path:
    """Named by content, so that homes which share a cache also share its indexes."""
    return cache() / "facts" / f"{_LAYOUT}-{digest}.index"


def open_index(digest: str, read: Callable[[], Iterable[Statement]], progress: Progress, stage: str) -> FactIndex:
    """Read the index, building it first if it is missing or damaged."""
    path = index_path(digest)
    if index := _read(path):
        return index
    progress(stage, 0, None)
    with locked(path.with_suffix(".lock"), progress, stage, optional=True):
        if index := _read(path):
            return index
        content = _build(read(), progress, stage)
        # Without a writable cache the index still serves this process.
        with suppress(StorageError, OSError):
            write_atomically(path, content)
            for other in path.parent.iterdir():
                if time.time() - other.stat().st_atime > _STALE_AFTER_SECONDS and other.stem != path.stem:
                    other.unlink()
    return FactIndex(content)


def _read(path: Path) -> FactIndex | None:
    """The zip format's checksums reveal damage."""
    try:
        return FactIndex(path.read_bytes())
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile):
        return None


class _Numbering(dict[Any, int]):
    def __missing__(self, key: Any) -> int:
        return self.setdefault(key, len(self))


def _build(statements: Iterable[Statement], progress: Progress, stage: str) -> bytes:
    ends, relations, texts, terms = _Numbering(), _Numbering(), _Numbering(), _Numbering()
    cells: list[int] = []
    for each in statements:
        kinds = relation_named(each.relation).kinds
        # Only a gene's name is read in another way.
        first, second = (kind if kind == "gene" else "concept" for kind in kinds)
        cells += (ends[each.subject, first], relations[each.relation], ends[each.object, second])
        cells += (texts[each.text], texts[each.url], round(each.weight * _PERCENT), round(each.prominence * _PERCENT))
        cells += (
            texts[each.scope],
            texts[each.level],
            texts[each.citation],
            each.one_way,
            each.can_flag,
            each.some_only,
        )
    rows = np.array(cells, np.int32).reshape(-1, len(Statement._fields))

    placer = Placer(progress)
    own, above, wordings = [], [], dict[str, int]()
    for done, (end, kind) in enumerate(ends):
        if done % _STEP == 0:
            progress(stage, done, len(ends))
        place, wording = placer.place(end, kind), name_key(end.name, kind)
        own.append(terms[place.concept or wording])
        above.append([terms[concept] for concept in place.above])
        wordings.setdefault(wording, own[-1])
    end_terms = np.array(own, np.int64)
    subjects, objects = end_terms[rows[:, 0]], end_terms[rows[:, 2]]
    (by_subject, wider_subjects), (by_object, wider_objects) = (_widened(rows[:, side], above) for side in (0, 2))
    filed = np.concatenate([np.arange(len(rows)), by_subject, by_object])
    firsts = np.concatenate([subjects, wider_subjects, subjects[by_object]])
    pairs = firsts << 32 | np.concatenate([objects, objects[by_subject], wider_objects])
    order = np.argsort(pairs, kind="stable")
    kinds_of = Counter(wider for _, wider in {(own[end], each) for end in range(len(own)) for each in above[end]})
    words = {
        "relations": list(relations),
        "keys": list(terms),
        "numbers": wordings | terms,
        "names": [end.name for end, _ in ends],
        "ids": [end.id for end, _ in ends],
        "texts": list(texts),
    }
    content = io.BytesIO()
    np.savez(
        content,
        pairs=pairs[order],
        filed=filed[order].astype(np.int32),
        rows=rows,
        end_terms=end_terms,
        kinds=np.array([kinds_of[number] for number in range(len(terms))], np.int32),
        words=np.frombuffer(json.dumps(words, separators=(",", ":")).encode(), np.uint8),
    )
    return content.getvalue()


def _widened(ends: NDArray[np.int32], above: Sequence[Sequence[int]]) -> tuple[Numbers, Numbers]:
    """For each term above each of these ends: the end's place in the array, and that term."""
    lengths = np.array([len(each) for each in above], np.int64)
    flat = np.array([term for each in above for term in each], np.int64)
    counts = lengths[ends]
    shifts = (np.cumsum(lengths) - lengths)[ends] - (np.cumsum(counts) - counts)
    return np.repeat(np.arange(len(ends)), counts), flat[np.repeat(shifts, counts) + np.arange(counts.sum())]
