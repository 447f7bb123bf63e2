"""The reference graphs that can be named: the built-in ones, and those that the user imported."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from medprobe.errors import InputError, StorageError
from medprobe.files.atlas import version as atlas_version
from medprobe.files.atomic import cannot_write
from medprobe.files.folders import cache, file_name_for, home, make_folder
from medprobe.files.preferences import preference, set_preference
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent
from medprobe.reference.storage import FORMAT, DamagedReferenceError, ReferenceInfo, read_graph, read_info

if TYPE_CHECKING:
    from medprobe.reference.graph import ReferenceGraph

ATLAS, HPO = "atlas", "hpo"
BUILT_IN = {ATLAS: "The atlas", HPO: "HPO annotations"}
"""Their titles, by name."""
NONE = "none"
MAX_NAME_LENGTH = 100
_PREFERENCE = "reference"


def _folder() -> Path:
    return home() / "references"


def _path(name: str) -> Path:
    # A file whose header cannot be read is listed, and so removed, under its file name.
    listed = (path for path in _folder().glob("*.graph") if path.stem == name)
    return next(listed, _folder() / f"{file_name_for(tidy(name).casefold())}.graph")


def _version(name: str) -> str:
    from medprobe.reference import hpo

    return atlas_version() if name == ATLAS else hpo.release()


def _embedded_path(name: str) -> Path:
    from medprobe import __version__

    return cache() / "references" / f"{file_name_for(f'{name} {_version(name)} {FORMAT} {__version__}')}.graph"


def _listed(path: Path) -> ReferenceInfo:
    try:
        return read_info(path)
    except StorageError as error:
        return ReferenceInfo(path.stem, path.stem, problem=str(error))


def _built_in(name: str) -> ReferenceInfo:
    info = _listed(_embedded_path(name))
    unindexed = ReferenceInfo(name, BUILT_IN[name], causal_edges=0 if name == HPO else None, embedded=True)
    return unindexed if info.problem else info


def list_references() -> list[ReferenceInfo]:
    """The built-in graphs, then the imported ones by name. Nothing is indexed or loaded."""
    imported = sorted(map(_listed, _folder().glob("*.graph")), key=lambda info: info.name.casefold())
    return [*(_built_in(name) for name in BUILT_IN if is_built_in(name)), *imported]


def is_built_in(name: str) -> bool:
    """An earlier release let users import a graph under the name "atlas". It keeps that name until it is removed."""
    return tidy(name).casefold() in BUILT_IN and not is_imported(name)


def default_reference() -> str:
    """The user's choice, which may be "none"; the atlas if there is none or it was removed."""
    chosen = str(preference(_PREFERENCE) or ATLAS)
    return chosen if chosen in (NONE, *BUILT_IN) or _path(chosen).is_file() else ATLAS


def resolve_reference(name: str | None) -> str | None:
    """The graph's own name. None gives the user's default, and "none" gives None."""
    name = default_reference() if name is None else name
    special = tidy(name).casefold()
    if special == NONE:
        return None
    if is_built_in(name):
        return special
    if _path(name).is_file():
        return read_info(_path(name)).name
    known = ", ".join([*(info.name for info in list_references()), NONE])
    raise InputError(
        f"There is no reference graph named {name!r}; choose one of {known}, "
        "or import it with `medprobe reference add NAME FILE`."
    )


def set_default_reference(name: str) -> None:
    """Use this graph, or "none", wherever no other is named."""
    set_preference(_PREFERENCE, resolve_reference(name) or NONE)


def open_reference(name: str, progress: Progress = silent) -> "ReferenceGraph":
    """Open a graph by name. A built-in one is indexed on first use, and again if the cache was damaged."""
    from medprobe.reference.graph import ReferenceGraph

    resolved = resolve_reference(name)
    if resolved is None:
        raise InputError("No reference graph is chosen; name one with --reference.")
    if not is_built_in(resolved):
        return ReferenceGraph(*read_graph(_path(resolved)))
    path = _embedded_path(resolved)
    with suppress(StorageError):
        return ReferenceGraph(*read_graph(path))
    with _indexing_alone(path, progress):
        # Whoever held the lock has probably just done the work.
        with suppress(StorageError):
            return ReferenceGraph(*read_graph(path))
        _index_embedded(resolved, progress)
    return ReferenceGraph(*read_graph(path))


@contextmanager
def _indexing_alone(path: Path, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            make_folder(path.parent)
            lock.acquire(timeout=1)
        except Timeout:
            progress("Waiting for the built-in reference graph to be indexed", 0, None)
        except OSError as error:
            raise cannot_write(path, error) from error
    try:
        yield
    finally:
        lock.release()


def _index_embedded(name: str, progress: Progress) -> None:
    from medprobe.reference import atlas, hpo
    from medprobe.reference.builder import GraphBuilder
    from medprobe.reference.importing import store

    builder = GraphBuilder()
    (atlas.read_atlas if name == ATLAS else hpo.read_annotations)(builder, progress)
    info = ReferenceInfo(name, BUILT_IN[name], _version(name), layout="HPO" if name == HPO else "Atlas", embedded=True)
    store(builder, info, _embedded_path(name), progress)


def check_name(name: str) -> str:
    """The name under which an import will be stored."""
    name = tidy(name)
    if not name or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A reference graph needs a name of 1 to {MAX_NAME_LENGTH} characters; choose another.")
    if name.casefold() == NONE or is_built_in(name):
        raise InputError(f"The name {name!r} is reserved; choose another for this reference graph.")
    return name


def is_imported(name: str) -> bool:
    """Whether an import under this name would replace a graph."""
    return _path(name).is_file()


def add_reference(
    name: str, paths: Sequence[Path], progress: Progress = silent, *, title: str | None = None
) -> ReferenceInfo:
    """Import files as one graph. An earlier graph of that name is replaced, but only once the new one is whole."""
    from medprobe.reference.builder import GraphBuilder
    from medprobe.reference.importing import read_files, store

    name = check_name(name)
    if not paths:
        raise InputError("No file was given; name the files of the reference graph.")
    # Refuses a graph in a newer format before any work is done.
    with suppress(DamagedReferenceError):
        read_info(_path(name))
    builder = GraphBuilder()
    layout = read_files(paths, builder, progress)
    info = ReferenceInfo(name, title or name, layout=layout, files=[path.name for path in paths])
    return store(builder, info, _path(name), progress)


def remove_reference(name: str) -> None:
    """Delete an imported graph. Runs keep their results, and corrections wait for a graph of the same name."""
    path = _path(name)
    if not path.is_file():
        resolve_reference(name)
        raise InputError(f"{name!r} is built in and cannot be removed; choose another default instead.")
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error
