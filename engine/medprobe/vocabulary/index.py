"""One vocabulary's search index: a cache file that is ready as soon as it is read.

The file holds a header, sorted 64-bit postings (key, row, slot of the name in that row), the offset of each row, and
the release's own lines. A term is decoded only when a search reaches it. Equal keys only suggest a match; the
caller checks it.
"""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from medprobe.errors import StorageError
from medprobe.files.atomic import write_atomically
from medprobe.files.folders import cache
from medprobe.files.locks import locked
from medprobe.progress import Progress
from medprobe.vocabulary.entries import NAME_SEPARATOR, Entry, decode
from medprobe.vocabulary.releases.catalogue import Release, read_lines
from medprobe.vocabulary.sources import SOURCES, Source
from medprobe.vocabulary.spelling import FILLERS, make_skeletons, normalize, stem

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Raise with any change to the layout, or to the keys, which rest on spelling.py.
_LAYOUT = 4
_HEADER = struct.Struct("=IIQQ")  # layout, checksum of the rest, postings, rows
_SLOT_BITS = 12
_ROWS_PER_STEP = 20_000
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\n")
_POSSESSIVE = re.compile(r"'s\b")
_MASK = 0xFFFFFFFF


class Index:
    """Searches one release. Safe to share between threads."""

    def __init__(self, release: Release, content: bytes) -> None:
        self.release = release
        self.source: Source = SOURCES[release.name]
        _, _, postings, self._rows = _HEADER.unpack_from(content)
        view = memoryview(content)[_HEADER.size :]
        lines_start = 8 * (postings + self._rows + 1)
        self._postings = view[: 8 * postings].cast("Q")
        self._offsets = view[8 * postings : lines_start].cast("Q")
        self._lines = view[lines_start:]
        self._entry = lru_cache(maxsize=30_000)(self._decode)

    def named(self, key: int) -> list[tuple[Entry, int]]:
        """The terms filed under a key, each with the slot of the name that gave it."""
        postings, found = self._postings, []
        place = bisect_left(postings, key << 32)
        while place < len(postings) and (posting := postings[place]) >> 32 == key:
            found.append((self._entry((posting & 0xFFFFFFFF) >> _SLOT_BITS), posting & ((1 << _SLOT_BITS) - 1)))
            place += 1
        return found

    def holds(self, keys: "NDArray[np.uint64]") -> "NDArray[np.bool_]":
        """For each of many keys, whether `named` would find anything."""
        import numpy as np

        postings, shift = np.frombuffer(self._postings, np.uint64), np.uint64(32)
        return np.asarray(postings.take(postings.searchsorted(keys << shift), mode="clip") >> shift == keys)

    def get(self, term_id: str) -> Entry | None:
        """The term with this id; failing a live one, the term that has it as an alternative id."""
        found = [entry for entry, _ in self.named(id_key(term_id)) if term_id == entry.id or term_id in entry.alt_ids]
        return min(found, key=lambda entry: (entry.obsolete, entry.id != term_id), default=None)

    def pointing_to(self, term_id: str) -> list[Entry]:
        """The live terms that cross-reference another vocabulary's id."""
        return [entry for entry, _ in self.named(xref_key(term_id)) if term_id in entry.xrefs]

    @cached_property
    def live_names(self) -> list[tuple[str, str]]:
        """Each live term's id, and all its names in lower case."""
        rows = (line.split("\t", 3) for line in str(self._lines, "utf-8").split("\n"))
        return [(row[0], row[1].lower()) for row in rows if not row[2]]

    def _decode(self, row: int) -> Entry:
        return decode(str(self._lines[self._offsets[row] : self._offsets[row + 1] - 1], "utf-8"))


def index_path(release: Release) -> Path:
    """Named by content, so that homes which share a cache also share its indexes."""
    return cache() / "vocabularies" / f"{release.name}-{_LAYOUT}-{release.digest}.index"


def open_index(release: Release, progress: Progress) -> Index:
    """Read the index, building it first if it is missing or damaged."""
    path = index_path(release)
    content = _read(path)
    if content is None:
        stage = f"Indexing {SOURCES[release.name].label} (first use only)"
        progress(stage, 0, None)
        with locked(path.with_suffix(".lock"), progress, stage, optional=True):
            content = _read(path)
            if content is None:
                content = _build(release, progress, stage)
                # Without a writable cache the index still serves this process.
                with suppress(StorageError):
                    write_atomically(path, content)
    return Index(release, content)


def forget_index(release: Release) -> None:
    """Free the space of a release that is no longer in use."""
    with suppress(OSError):
        index_path(release).unlink()


def _read(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
        layout, checksum, postings, rows = _HEADER.unpack_from(content)
    except (OSError, struct.error):
        return None
    intact = layout == _LAYOUT and checksum == _checksum(memoryview(content)[_HEADER.size :], postings, rows)
    return content if intact else None


def _checksum(body: bytes | memoryview, postings: int, rows: int) -> int:
    return crc32(body, crc32(f"{postings} {rows}".encode()))


def _build(release: Release, progress: Progress, stage: str) -> bytes:
    import numpy as np

    text = read_lines(release)
    lines = text.split("\n")
    parts = []
    for start in range(0, len(lines), _ROWS_PER_STEP):
        progress(stage, start, len(lines))
        for keys, places in _filings(lines[start : start + _ROWS_PER_STEP], start, SOURCES[release.name]):
            parts.append(np.array(keys, np.uint64) << np.uint64(32) | np.array(places, np.uint64))
    postings = np.sort(np.concatenate(parts))
    encoded = text.encode("utf-8")
    line_ends = np.flatnonzero(np.frombuffer(encoded, np.uint8) == ord("\n"))
    offsets = np.concatenate([[0], line_ends + 1, [len(encoded) + 1]]).astype(np.uint64)
    body = b"".join((postings.tobytes(), offsets.tobytes(), encoded))
    progress(stage, len(lines), len(lines))
    return _HEADER.pack(_LAYOUT, _checksum(body, len(postings), len(lines)), len(postings), len(lines)) + body


def _filings(lines: list[str], first_row: int, source: Source) -> Iterator[tuple[list[int], list[int]]]:
    """Keys, with the row and slot that each leads to."""
    id_keys, id_places = [], []
    names: list[str] = []
    places: list[int] = []
    for row, line in enumerate(lines, first_row):
        term_id, joined, obsolete, alt_ids, xrefs, _ = line.split("\t", 5)
        place = row << _SLOT_BITS
        id_keys.append(id_key(term_id))
        id_places.append(place)
        if obsolete:
            continue
        if alt_ids or xrefs:
            more = [*map(id_key, alt_ids.split()), *map(xref_key, xrefs.split())]
            id_keys += more
            id_places += [place] * len(more)
        names.append(normalize(joined))
        places += range(place, place + joined.count(NAME_SEPARATOR) + 1)
    yield id_keys, id_places
    if names:
        plain_lines = "\n".join(names).replace(NAME_SEPARATOR, "\n")
        yield letters_keys(plain_lines), places
        if source.domain not in ("chemical", "gene"):
            yield words_keys(plain_lines), places


def id_key(term_id: str) -> int:
    """The key of a term's own id, or of an alternative one."""
    return crc32(term_id.encode("utf-8", "replace"), 1)


def xref_key(term_id: str) -> int:
    """The key under which terms that point to `term_id` are filed."""
    return crc32(term_id.encode("utf-8", "replace"), 2)


@lru_cache(maxsize=4096)
def letters_key(name: str) -> int:
    """Shared by names with the same letters in the same order."""
    return crc32(make_skeletons(normalize(name))[0])


@lru_cache(maxsize=4096)
def words_key(name: str) -> int:
    """Shared by names with the same stems in any order."""
    return _piece_key(normalize(name)) & _MASK


def letters_keys(plain_lines: str) -> list[int]:
    """`letters_key` of many names at once."""
    return list(map(crc32, make_skeletons(plain_lines)))


def words_keys(plain_lines: str) -> list[int]:
    """`words_key` of many names at once."""
    import numpy as np

    # Keys add up, so each distinct stretch between spaces is taken apart only once.
    pieces = f"{plain_lines}\n".replace("\n", " \n ").split(" ")
    line_end = -(1 << 32)
    known = {piece: _piece_key(piece) for piece in set(pieces)} | {"\n": line_end}
    values = np.fromiter(map(known.__getitem__, pieces), np.int64, len(pieces))
    totals = np.cumsum(values)[values == line_end]
    return list((np.diff(totals, prepend=0) & _MASK).tolist())


def _piece_key(plain_text: str) -> int:
    if plain_text.isascii() and plain_text.isalpha():
        return _cached_word_key(plain_text)
    return sum(map(_cached_word_key, _TOKEN.findall(_POSSESSIVE.sub("", plain_text))))


def _word_key(word: str) -> int:
    return 0 if word in FILLERS else crc32(stem(word).encode("utf-8", "replace"), 3)


_cached_word_key = lru_cache(maxsize=100_000)(_word_key)
