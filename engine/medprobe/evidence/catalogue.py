"""Which sources are installed: listing, adding, downloading and removing them."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from medprobe.display.numbers import counted, listed
from medprobe.errors import InputError, StorageError
from medprobe.evidence.facts.formats.own import Table, read_own
from medprobe.evidence.sources import SOURCES, Source, downloadable, recommended, source_named, source_typed
from medprobe.evidence.statements import Statement, read_header, write_statements
from medprobe.evidence.texts.pages import Pages, open_pages, write_pages
from medprobe.files.atomic import cannot_write
from medprobe.files.database import DamagedDatabaseError
from medprobe.files.download import DownloadError, download
from medprobe.files.folders import DATA, cache, file_name_for, home
from medprobe.files.offers import Offer
from medprobe.files.streams import open_file
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent

BUNDLE = DATA / "facts"
SUFFIX = ".jsonl.xz"
MAX_NAME_LENGTH = 60


@dataclass(frozen=True, slots=True)
class SourceInfo:
    """A source as it is listed."""

    name: str
    label: str
    gives: str
    licence: str
    bundled: bool
    installed: bool
    # Of the download; None for a bundled source or a user's table.
    size: str | None = None
    address: str | None = None
    # Such as "12,175 facts".
    content: str | None = None
    version: str | None = None
    # Why it cannot be used.
    problem: str | None = None
    # What was passed over as it was added.
    notes: list[str] = field(default_factory=list)


def _folder() -> Path:
    return home() / "knowledge"


def _path(source: Source) -> Path:
    if source.bundled:
        return BUNDLE / f"{source.name}{SUFFIX}"
    if source.read_pages:
        return _folder() / f"{source.name}.sqlite"
    # A file whose header cannot be read is listed, and so removed, under its file name.
    as_listed = (path for path in _folder().glob(f"*{SUFFIX}") if path.name == f"{source.name}{SUFFIX}")
    stem = source.name if source.name in SOURCES else file_name_for(source.name.casefold())
    return next(as_listed, _folder() / f"{stem}{SUFFIX}")


def statement_files() -> list[Path]:
    """The bundled files, then the installed ones."""
    bundled = (each for each in SOURCES.values() if each.bundled and not (each.in_place or each.is_prose))
    return [*map(_path, bundled), *sorted(_folder().glob(f"*{SUFFIX}"))]


def pages_of(source: Source) -> AbstractContextManager[Pages | None]:
    """The installed pages of a source that has `read_pages`. Raises `StorageError` if they are damaged."""
    return open_pages(_path(source), source.label)


def _size(megabytes: float) -> str:
    return f"about {max(1, round(megabytes))} MB"


def _content(source: Source) -> tuple[str | None, str | None]:
    """What is installed, and its version."""
    if source.in_place or source.describe:
        return "read in place", source.in_place.version() if source.in_place else None
    if source.read_pages:
        with pages_of(source) as pages:
            return (counted(pages.count, "page"), pages.version) if pages else (None, None)
    if not _path(source).is_file():
        return None, None
    header = read_header(_path(source))
    return counted(header.size, "fact"), header.version


def _info(source: Source, notes: Sequence[str] = ()) -> SourceInfo:
    content = version = problem = None
    try:
        content, version = _content(source)
    except StorageError as error:
        problem = str(error)
    return SourceInfo(
        source.name,
        source.label,
        source.gives,
        source.licence,
        bundled=source.bundled,
        installed=content is not None,
        size=_size(source.megabytes) if source.address else None,
        address=source.address or None,
        content=content,
        version=version,
        problem=problem,
        notes=list(notes),
    )


def _name_in(path: Path) -> str:
    try:
        return read_header(path).name
    except StorageError:
        return path.name.removesuffix(SUFFIX)


def list_sources() -> list[SourceInfo]:
    """The bundled sources, those that can be downloaded, and the user's own. Nothing is indexed."""
    names = dict.fromkeys([*SOURCES, *map(_name_in, sorted(_folder().glob(f"*{SUFFIX}")))])
    return [_info(source_named(name)) for name in names]


def missing_sources() -> list[SourceInfo]:
    """What `download_recommended` would fetch."""
    return [info for info in map(_info, recommended()) if not info.installed]


def _changeable(typed: str) -> Source:
    name = tidy(typed)
    if not name or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A source needs a name of 1 to {MAX_NAME_LENGTH} characters; choose another.")
    # An earlier release let a table of the user's take a source's label for its name.
    own = source_named(name)
    source = own if own.name not in SOURCES and _path(own).is_file() else source_typed(name)
    if source.bundled:
        raise InputError(f"{source.name} is bundled, so it can be neither replaced nor removed; choose another name.")
    return source


def _forget_indexes(source: Source) -> None:
    """They hold its facts, and are named by its digest. Where that cannot be read, all are built anew."""
    if source.is_prose or not _path(source).is_file():
        return
    digest = ""
    with suppress(StorageError):
        digest = read_header(_path(source)).digest
    for index in (cache() / "facts").glob("*.index"):
        if digest in index.name:
            with suppress(OSError):
                index.unlink()


def _delete(source: Source) -> None:
    _forget_indexes(source)
    path = _path(source)
    try:
        for beside in ("-wal", "-shm", ""):
            Path(f"{path}{beside}").unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def _write_facts(source: Source, statements: Sequence[Statement]) -> None:
    _forget_indexes(source)
    write_statements(_path(source), source.name, "", statements)


def _install(source: Source, path: Path, progress: Progress) -> None:
    """From its publisher's file."""
    if source.read_pages and (pages := list(source.read_pages(path, progress))):
        with open_file(path) as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:10]
        try:
            write_pages(_path(source), source.label, digest, pages, progress)
        except DamagedDatabaseError:
            _delete(source)
            write_pages(_path(source), source.label, digest, pages, progress)
    elif source.read and (
        facts := [each for each in source.read(path, progress) if each.subject.name and each.object.name]
    ):
        _write_facts(source, facts)
    else:
        where = f", at {source.address}" if source.address else ""
        raise InputError(f"{path.name} holds nothing of {source.label}'s; give its file as published{where}.")


def add(
    name: str, path: Path, read_table: Callable[[Path, Progress], Table], progress: Progress = silent
) -> SourceInfo:
    """Install a known source from its file, or else the user's own table, which `read_table` reads.

    What was there under that name is replaced, but only once the whole file has been read.
    """
    source = _changeable(name)
    if source.read or source.read_pages:
        _install(source, path, progress)
        return _info(source)
    facts, notes = read_own(read_table(path, progress))
    if not facts:
        raise InputError(f"{path.name} calls every row false or unsettled; give a table of facts that hold.")
    _write_facts(source, facts)
    return _info(source, notes)


def remove(name: str) -> None:
    """Delete an installed source. Runs keep their results."""
    source = _changeable(name)
    if not _path(source).is_file():
        raise InputError(f"No source named {name!r} is installed; `medprobe knowledge list` shows those that are.")
    _delete(source)


def download_source(name: str, progress: Progress = silent) -> str:
    """Fetch and install one source, and say what is now there."""
    source = SOURCES[name]
    with tempfile.TemporaryDirectory() as scratch:
        path = download(source.address, Path(scratch) / source.address.rpartition("/")[2], progress)
        try:
            _install(source, path, progress)
        except InputError as error:
            raise DownloadError(
                f"What arrived for {source.label} could not be read; check that no proxy or sign-in page is in the "
                f"way, or fetch the file yourself and use `medprobe knowledge add {name} FILE`."
            ) from error
    return f"{source.label} is installed: {_info(source).content}."


def download_recommended(progress: Progress = silent) -> str:
    """Fetch each recommended source that is missing. One that fails is reported once the others are installed."""
    added, failures = [], []
    for info in missing_sources():
        try:
            download_source(info.name, progress)
            added.append(info.label)
        except DownloadError as error:
            failures.append(f"{info.label} was not installed. {error}")
    outcome = [f"Installed {listed(added)}."] if added else []
    if failures:
        raise DownloadError(" ".join(outcome + failures))
    return outcome[0] if outcome else "Every recommended source is already installed."


def _offer(title: str, sources: Sequence[Source], install: Callable[[Progress], str]) -> Offer:
    licences = [f"{source.label}: {source.licence}" if len(sources) > 1 else source.licence for source in sources]
    hosts = dict.fromkeys(urlsplit(source.address).netloc for source in sources)
    return Offer(title, _size(sum(s.megabytes for s in sources)), "; ".join(licences), ", ".join(hosts), install)


DOWNLOADS: dict[str, Offer] = {
    "knowledge": _offer("The recommended sources of facts and reference texts", recommended(), download_recommended),
    **{
        source.name: _offer(f"{source.label}: {source.gives}", [source], partial(download_source, source.name))
        for source in downloadable()
    },
}
