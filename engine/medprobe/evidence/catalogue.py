"""Which sources are installed: listing, adding, downloading and removing them."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

from medprobe.claims import Claim, Skipped
from medprobe.display.numbers import counted, listed
from medprobe.errors import InputError, StorageError
from medprobe.evidence.sources import BUNDLED, DOWNLOADABLE, HPO, MEDQUAD, Source, source_named
from medprobe.evidence.statements import End, Statement, read_header, write_statements
from medprobe.evidence.texts import medquad
from medprobe.files.atomic import cannot_write
from medprobe.files.download import DownloadError, download
from medprobe.files.folders import DATA, file_name_for, home
from medprobe.files.offers import Offer
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent

BUNDLE = DATA / "facts"
SUFFIX = ".jsonl.xz"
MAX_NAME_LENGTH = 60


class Table(Protocol):
    """What `readers.files.read_claims` gives."""

    claims: list[Claim]
    skipped: list[Skipped]
    warnings: list[str]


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


def _path(name: str) -> Path:
    if name in BUNDLED:
        return BUNDLE / f"{name}{SUFFIX}"
    # A file whose header cannot be read is listed, and so removed, under its file name.
    as_listed = (path for path in _folder().glob(f"*{SUFFIX}") if path.name == f"{name}{SUFFIX}")
    stem = name if name in DOWNLOADABLE else file_name_for(name.casefold())
    return next(as_listed, _folder() / f"{stem}{SUFFIX}")


def statement_files() -> list[Path]:
    """The bundled files, then the installed ones."""
    return [*(_path(name) for name in BUNDLED if name != HPO), *sorted(_folder().glob(f"*{SUFFIX}"))]


def _size(megabytes: float) -> str:
    return f"about {max(1, round(megabytes))} MB"


def _info(source: Source, notes: Sequence[str] = ()) -> SourceInfo:
    content = version = problem = None
    if source.name == HPO:
        from medprobe.reference.hpo import release

        content, version = "read in place", release()
    elif source.name == MEDQUAD:
        if pages := medquad.installed():
            content, version = counted(pages, "page"), medquad.version()
    elif _path(source.name).is_file():
        try:
            header = read_header(_path(source.name))
            content, version = counted(header.size, "fact"), header.version
        except StorageError as error:
            problem = str(error)
    return SourceInfo(
        source.name,
        source.label,
        source.gives,
        source.licence,
        bundled=source.name in BUNDLED,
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
    names = dict.fromkeys([*BUNDLED, *DOWNLOADABLE, *map(_name_in, sorted(_folder().glob(f"*{SUFFIX}")))])
    return [_info(source_named(name)) for name in names]


def missing_sources() -> list[SourceInfo]:
    """What `download_recommended` would fetch."""
    return [info for info in map(_info, DOWNLOADABLE.values()) if not info.installed]


def _checked_name(typed: str) -> str:
    name = tidy(typed)
    known = name.lower().replace("_", "-")
    if known in BUNDLED:
        raise InputError(f"{known} is bundled, so it can be neither replaced nor removed; choose another name.")
    if not name or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A source needs a name of 1 to {MAX_NAME_LENGTH} characters; choose another.")
    return known if known in DOWNLOADABLE else name


def _statements_of(claims: Sequence[Claim]) -> Iterator[Statement]:
    for claim in claims:
        subject, object_ = (End(term.text, term.given_id or "") for term in (claim.subject, claim.object))
        yield Statement(subject, claim.relation, object_, "")


def _install(source: Source, path: Path, progress: Progress) -> None:
    if source.read is None:
        medquad.install(path, progress)
        return
    statements = [each for each in source.read(path, progress) if each.subject.name and each.object.name]
    if not statements:
        raise InputError(f"{path.name} holds none of {source.label}'s facts; the right file is at {source.address}.")
    write_statements(_path(source.name), source.name, "", statements)


def add(
    name: str, path: Path, read_table: Callable[[Path, Progress], Table], progress: Progress = silent
) -> SourceInfo:
    """Install a known source from its file, or else the user's own table, which `read_table` reads.

    What was there under that name is replaced, but only once the whole file has been read.
    """
    source = source_named(_checked_name(name))
    if source.address:
        _install(source, path, progress)
        return _info(source)
    table = read_table(path, progress)
    write_statements(_path(source.name), source.name, "", _statements_of(table.claims))
    notes = list(table.warnings)
    if table.skipped:
        first = table.skipped[0]
        notes.append(f"{counted(len(table.skipped), 'row')} gave no fact (line {first.line}: {first.reason}).")
    return _info(source, notes)


def remove(name: str) -> None:
    """Delete an installed source. Runs keep their results."""
    name = _checked_name(name)
    if name == MEDQUAD and medquad.installed():
        medquad.remove()
        return
    path = _path(name)
    if not path.is_file():
        raise InputError(f"No source named {name!r} is installed; `medprobe knowledge list` shows those that are.")
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def download_source(name: str, progress: Progress = silent) -> str:
    """Fetch and install one source, and say what is now there."""
    source = DOWNLOADABLE[name]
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
    """Fetch every source that is missing. One that fails does not keep the others away, and is reported at the end."""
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
    return outcome[0] if outcome else "Every source is already installed."


def _offer(title: str, sources: Sequence[Source], install: Callable[[Progress], str]) -> Offer:
    licences = [f"{source.label}: {source.licence}" if len(sources) > 1 else source.licence for source in sources]
    hosts = dict.fromkeys(urlsplit(source.address).netloc for source in sources)
    return Offer(title, _size(sum(s.megabytes for s in sources)), "; ".join(licences), ", ".join(hosts), install)


DOWNLOADS: dict[str, Offer] = {
    "knowledge": _offer("All six sources of facts and reference texts", [*DOWNLOADABLE.values()], download_recommended),
    **{
        name: _offer(f"{source.label}: {source.gives}", [source], partial(download_source, name))
        for name, source in DOWNLOADABLE.items()
    },
}
