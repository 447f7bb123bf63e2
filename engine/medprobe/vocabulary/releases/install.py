"""Install a release from a file. The old release stays until the new one has been read whole."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from medprobe.errors import InputError, StorageError
from medprobe.files.limits import MEGABYTE
from medprobe.files.streams import bounded_lines, open_text
from medprobe.files.tables import open_table
from medprobe.files.workbook import is_workbook
from medprobe.progress import Progress, silent
from medprobe.vocabulary.entries import encode
from medprobe.vocabulary.index import forget_index, open_index
from medprobe.vocabulary.releases.catalogue import (
    Release,
    bundled_release,
    find_release,
    pack,
    remove_release,
    save_release,
)
from medprobe.vocabulary.releases.gene_files import is_gaf, is_hgnc_header, read_gaf, read_hgnc
from medprobe.vocabulary.releases.obo import read_obo
from medprobe.vocabulary.releases.obographs import read_obographs
from medprobe.vocabulary.releases.parsed import Parsed
from medprobe.vocabulary.sources import ANNOTATIONS, BY_PREFIX, LABELS, SOURCES, TITLES, resolve_name

MAX_FILE_BYTES = 2_000 * MEGABYTE
# JSON is held in memory whole, at several times its size.
MAX_JSON_BYTES = 500 * MEGABYTE
_HEAD = 20_000


@dataclass(frozen=True, slots=True)
class Installed:
    """A release that is now in use, and what was left out of it."""

    release: Release
    warnings: list[str]

    @property
    def sentence(self) -> str:
        """What is now there."""
        unit = "genes" if self.release.name == ANNOTATIONS else "terms"
        return f"Installed {self.release.title} with {self.release.size:,} {unit}."


@dataclass(frozen=True, slots=True)
class Listed:
    """One line of the list of vocabularies."""

    name: str
    label: str
    title: str
    release: str | None = None
    origin: str = "not installed"
    size: int | None = None
    problem: str | None = None


def list_vocabularies() -> list[Listed]:
    """Every vocabulary that medprobe knows, with the release in use."""
    listed = []
    for name, label in LABELS.items():
        try:
            release = find_release(name)
        except StorageError as error:
            listed.append(Listed(name, label, TITLES[name], origin="installed", problem=str(error)))
        else:
            known = (release.version, release.origin, release.size) if release else ()
            listed.append(Listed(name, label, TITLES[name], *known))
    return listed


def add_vocabulary(name: str, path: Path, progress: Progress = silent) -> Installed:
    """Read OBO, OBO Graphs JSON, GAF or HGNC's table, packed or not, as the release of vocabulary `name`."""
    name = resolve_name(name, annotations=True)
    head = _head(path)
    parsed = Parsed()
    if name == ANNOTATIONS or (name == "go" and is_gaf(head)):
        name, lines = ANNOTATIONS, _read_annotations(path, parsed, progress)
        size = len(lines)
    else:
        _read_terms(name, path, head, parsed, progress)
        lines = list(map(encode, parsed.entries.values()))
        size = sum(not entry.obsolete for entry in parsed.entries.values())
    warnings = parsed.warnings + _shrinkage(name, size, parsed)
    content = pack(name, parsed.version, lines, size=size, lists_obsolete=size < len(lines))
    progress(f"Saving {LABELS[name]}", 0, None)
    previous = _installed(name)
    release = save_release(name, content)
    if previous and previous.digest != release.digest:
        forget_index(previous)
    if name != ANNOTATIONS:
        # From here on the release is in place, so a request to stop comes too late.
        open_index(release, silent)
    return Installed(release, warnings)


def remove_vocabulary(name: str) -> str:
    """Delete the user's release, and say what is used from now on."""
    name = resolve_name(name, annotations=True)
    previous = _installed(name)
    if not remove_release(name):
        raise InputError(
            f"You have installed no release of {LABELS[name]}; `medprobe vocabulary` lists what is in use."
        )
    if previous:
        forget_index(previous)
    bundled = bundled_release(name)
    return f"Removed it; {bundled.title} is in use again." if bundled else f"Removed {LABELS[name]}."


def _installed(name: str) -> Release | None:
    with suppress(StorageError):
        release = find_release(name)
        return release if release and release.origin == "installed" else None
    return None


def _head(path: Path) -> str:
    if is_workbook(path):
        return ""
    with open_text(path, limit=MAX_FILE_BYTES) as stream:
        return stream.read(_HEAD).lstrip()


def _read_annotations(path: Path, parsed: Parsed, progress: Progress) -> list[str]:
    with open_text(path, progress, "Reading the GO annotations", limit=MAX_FILE_BYTES) as stream:
        lines = read_gaf(bounded_lines(stream, path.name), parsed)
    if not lines:
        raise InputError(f"{path.name} links no human gene to a process; give GO's annotation file (GAF) for humans.")
    return lines


def _read_terms(name: str, path: Path, head: str, parsed: Parsed, progress: Progress) -> None:
    source = SOURCES[name]
    stage = f"Reading {source.label}"
    if head.startswith("<"):
        raise InputError(f"{path.name} is a web page, OWL or other XML; use the release's .obo or .json file.")
    if head.startswith("{"):
        with open_text(path, progress, stage, limit=MAX_JSON_BYTES) as stream:
            read_obographs(stream.read(), parsed, source.prefix)
    elif name == "hgnc" and "[Term]" not in head:
        with open_table(path, is_hgnc_header, progress, stage, limit=MAX_FILE_BYTES) as table:
            if table.columns is None:
                raise InputError(f"{path.name} lacks the columns hgnc_id and symbol; use HGNC's complete set.")
            read_hgnc(table, parsed)
    else:
        with open_text(path, progress, stage, limit=MAX_FILE_BYTES) as stream:
            read_obo(bounded_lines(stream, path.name), parsed, source.prefix)
    live = sum(not entry.obsolete for entry in parsed.entries.values())
    # An ontology may import a few terms of another, so the vocabulary that it is named after decides.
    other = BY_PREFIX.get(parsed.ontology.upper()) or next(
        (BY_PREFIX[prefix] for prefix in sorted(parsed.foreign) if prefix in BY_PREFIX and not live), None
    )
    if other and other.name != name:
        raise InputError(f"{path.name} holds {other.label}, not {source.label}; add it under the name {other.name}.")
    if not live:
        layout = "HGNC's complete set" if name == "hgnc" else "its release as OBO or OBO Graphs JSON"
        raise InputError(f"{path.name} holds no {source.label} terms; use {layout}.")


def _shrinkage(name: str, size: int, parsed: Parsed) -> list[str]:
    """A cut-off or slimmed file reads without a fault, and would make real terms look invented."""
    bundled = bundled_release(name)
    warnings = []
    if bundled and bundled.size and size < bundled.size * 0.8:
        warnings.append(
            f"This file has {size:,} entries where the bundled release has {bundled.size:,}; if it is old or "
            f"incomplete, `medprobe vocabulary remove {name}` returns to the bundled one."
        )
    if name == "chebi" and all(len(entry.names) == 1 for entry in parsed.entries.values()):
        warnings.append("This ChEBI file has no synonyms, so names such as aspirin will not verify; use the full file.")
    return warnings
