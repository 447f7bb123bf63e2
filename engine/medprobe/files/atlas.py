"""The atlas's files, from which its terms, its facts and its reference graph are all read."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from medprobe.errors import StorageError
from medprobe.files.folders import DATA
from medprobe.parsing.atlas import Entry, read_entries
from medprobe.progress import Progress, silent

FOLDER = DATA / "atlas"
TERMS = FOLDER / "terms.tsv"
VERSION = FOLDER / "VERSION"


def topic_files() -> list[Path]:
    return sorted(FOLDER.glob("*/*.txt"))


def topics(folder: str) -> Iterator[str]:
    """The names of the topics among "conditions" or "drugs", each of which opens its file."""
    for path in sorted((FOLDER / folder).glob("*.txt")):
        with path.open(encoding="utf-8") as file:
            yield file.readline().removeprefix("=").strip()


@cache
def version() -> str:
    """The `checksum` as scripts/check_atlas.py last wrote it, which spares every start from reading all the files."""
    return VERSION.read_text(encoding="ascii").strip()


def checksum() -> str:
    """Of the terms and facts, whatever their line ends."""
    texts = (path.read_text(encoding="utf-8") for path in (TERMS, *topic_files()))
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:12]


def term_rows() -> list[list[str]]:
    """The table of terms, whose head explains its columns. A row ends at its last filled cell."""
    lines = TERMS.read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


@cache
def _entries_in(text: str) -> tuple[Entry, ...]:
    """Kept, since the facts and the reference graph are indexed one after the other."""
    return tuple(read_entries(text))


def entries(progress: Progress = silent, stage: str = "") -> Iterator[Entry]:
    """Every fact as it is written."""
    files = topic_files()
    for done, path in enumerate(files):
        if done % 50 == 0:
            progress(stage, done, len(files))
        try:
            yield from _entries_in(path.read_text(encoding="utf-8"))
        except ValueError as error:
            raise StorageError(f"{path} cannot be read at {error}; mend it, or install medprobe again.") from None
