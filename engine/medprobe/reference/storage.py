"""A reference graph on disk: one file with a JSON header and raw arrays, replaced whole and mapped into memory."""

import json
import mmap
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from medprobe.errors import StorageError
from medprobe.files.atomic import replacing
from medprobe.files.database import NewerFormatError

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT = 1
_MAGIC = b"medprobe reference\n"
_ALIGNMENT = 64
_LONGEST_HEADER = 10_000_000
# Larger files are checked by their length only, since reading them whole would cost more than a search.
_CHECKSUM_UP_TO = 50_000_000


class DamagedReferenceError(StorageError):
    """The file is not what was written."""


@dataclass(frozen=True, slots=True)
class ReferenceInfo:
    """What is known about a reference graph without opening it."""

    name: str
    title: str
    # The release, where known, and a checksum of the content.
    version: str = ""
    layout: str = ""
    # None for the embedded graph before its first use.
    concepts: int | None = None
    edges: int | None = None
    causal_edges: int | None = None
    # Rows that are not edges, by reason: "is_a", "negated", "self_loop" and "unreadable".
    left_out: dict[str, int] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    embedded: bool = False
    # Why it cannot be opened.
    problem: str | None = None


def checksum(arrays: Mapping[str, "NDArray[Any]"]) -> str:
    """A fingerprint of the arrays' content."""
    value = 0
    for array in arrays.values():
        value = zlib.crc32(array.data, value)
    return f"{value:08x}"


def _padding(length: int) -> int:
    return -length % _ALIGNMENT


def write_graph(path: Path, info: ReferenceInfo, arrays: Mapping[str, "NDArray[Any]"]) -> None:
    """Store a graph, leaving any earlier one in place until the new one is whole."""
    shapes = [[key, array.dtype.str, len(array)] for key, array in arrays.items()]
    description = json.dumps({"info": asdict(info), "arrays": shapes, "checksum": checksum(arrays)})
    header = {"format": FORMAT, "description": description, "checksum": zlib.crc32(description.encode())}
    opening = _MAGIC + json.dumps(header).encode() + b"\n"
    with replacing(path) as file:
        file.write(opening + bytes(_padding(len(opening))))
        for array in arrays.values():
            file.write(array.data)
            file.write(bytes(_padding(array.nbytes)))


def _damaged(path: Path) -> DamagedReferenceError:
    return DamagedReferenceError(f"{path} is damaged; import that reference graph again.")


def _read_header(file: BinaryIO, path: Path) -> dict[str, Any]:
    try:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise _damaged(path)
        header = json.loads(file.readline(_LONGEST_HEADER))
        if header["format"] > FORMAT:
            raise NewerFormatError(
                f"{path} was written by a newer medprobe (format {header['format']}, this one reads {FORMAT}) "
                "and was left untouched; upgrade medprobe to open it."
            )
        if zlib.crc32(header["description"].encode()) != header["checksum"]:
            raise _damaged(path)
        return dict(json.loads(header["description"]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(path) from error


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise DamagedReferenceError(f"Cannot read {path} ({error.strerror}); check its permissions.") from error


def read_info(path: Path) -> ReferenceInfo:
    """The header alone."""
    with _open(path) as file:
        return ReferenceInfo(**_read_header(file, path)["info"])


def read_graph(path: Path) -> tuple[ReferenceInfo, dict[str, "NDArray[Any]"]]:
    """The header and read-only arrays, which the system loads as they are touched."""
    import numpy as np

    with _open(path) as file:
        header = _read_header(file, path)
        position = file.tell()
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    arrays = {}
    try:
        for key, dtype, length in header["arrays"]:
            position += _padding(position)
            arrays[key] = np.frombuffer(content, dtype, length, position)
            position += arrays[key].nbytes
    except ValueError as error:
        raise _damaged(path) from error
    if position <= _CHECKSUM_UP_TO and checksum(arrays) != header["checksum"]:
        raise _damaged(path)
    return ReferenceInfo(**header["info"]), arrays
