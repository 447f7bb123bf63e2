"""The releases in use right now, each opened when it is first needed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from medprobe.claims import Kind
from medprobe.errors import InputError
from medprobe.files.second_core import second_core
from medprobe.progress import Progress, silent
from medprobe.vocabulary import atlas
from medprobe.vocabulary.entries import Entry
from medprobe.vocabulary.index import Index, index_path, open_index
from medprobe.vocabulary.releases.catalogue import Release, find_release, installed_folder
from medprobe.vocabulary.sources import KIND_VOCABULARY, LABELS, SOURCES, WITHOUT_SYMP, source_of

# The latest index opened for each vocabulary; libraries that use the same release share it.
_opened: dict[str, Index] = {}


class Library:
    """A fixed set of releases, so that one check never mixes two releases of a vocabulary."""

    def __init__(self) -> None:
        self._releases: dict[str, Release | None] = {}
        self._indexes: dict[str, Index] = {}

    def release(self, name: str) -> Release | None:
        """None if the vocabulary is not installed."""
        if name not in self._releases:
            self._releases[name] = find_release(name)
        return self._releases[name]

    def available(self, names: tuple[str, ...] = tuple(SOURCES)) -> tuple[str, ...]:
        """Those of `names` that are installed."""
        return tuple(name for name in names if self.release(name))

    def scope(self, kind: Kind) -> tuple[str, ...]:
        """The vocabularies that judge a kind of term, in order of preference."""
        if kind == "concept":
            return self.available()
        return self.available((KIND_VOCABULARY[kind],)) or self.available(WITHOUT_SYMP if kind == "symptom" else ())

    def required(self, name: str) -> Release:
        """The release of a vocabulary that the work cannot do without."""
        release = self.release(name)
        if release is None:
            raise InputError(
                f"{LABELS[name]} is not installed; run `medprobe download {name}` "
                f"or `medprobe vocabulary add {name} FILE`."
            )
        return release

    def index(self, name: str, progress: Progress = silent) -> Index:
        """A vocabulary's index, built if need be."""
        index = self._indexes.get(name)
        if index is None:
            release = self.required(name)
            index = _opened.get(name)
            if index is None or index.release != release:
                index = open_index(release, progress)
            self._indexes[name] = _opened[name] = index
        return index

    def indexes(self, names: Sequence[str], progress: Progress = silent) -> list[Index]:
        """Those of several vocabularies, built on two cores."""
        with second_core("medprobe.vocabulary", [name for name in names if not self.is_indexed(name)]):
            return [self.index(name, progress) for name in names]

    def is_indexed(self, name: str) -> bool:
        """Whether `index` would return without building."""
        release = self.required(name)
        return (name in _opened and _opened[name].release == release) or index_path(release).is_file()

    def entry(self, term_id: str, progress: Progress = silent) -> Entry | None:
        """The term with this id, in whichever installed vocabulary has it, or among the atlas's own."""
        if term_id.startswith(atlas.PREFIX):
            return atlas.terms().entry(term_id)
        source = source_of(term_id)
        return self.index(source.name, progress).get(term_id) if source and self.release(source.name) else None


def current_library() -> Library:
    """The library as it is on disk; a release installed by another process takes effect at once."""
    folder = installed_folder()
    files = []
    with suppress(OSError), os.scandir(folder) as listing:
        files = [(file.name, file.inode(), file.stat().st_mtime_ns) for file in listing if file.name.endswith(".gz")]
    return _library_for(str(folder), tuple(sorted(files)))


@lru_cache(maxsize=1)
def _library_for(folder: str, files: tuple[tuple[str, int, int], ...]) -> Library:
    return Library()
