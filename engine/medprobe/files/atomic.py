"""Replace a file so that a crash leaves either the old content or the new."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from medprobe.errors import StorageError
from medprobe.files.folders import make_folder

_ABANDONED_AFTER_SECONDS = 3600
_REPLACE_ATTEMPTS = 20


def _remove_abandoned(folder: Path) -> None:
    """A killed process cannot remove its own unfinished file."""
    for part in folder.glob(".medprobe-*.part"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                part.unlink()


def _replace(part: Path, path: Path) -> None:
    # Windows refuses for as long as another process is reading the old file.
    for _ in range(_REPLACE_ATTEMPTS - 1):
        with suppress(PermissionError):
            part.replace(path)
            return
        time.sleep(0.05)
    part.replace(path)


def cannot_write(path: Path, error: OSError) -> StorageError:
    """The error for a full disk or a folder that is not the user's."""
    return StorageError(
        f"Cannot write {path} ({error.strerror or error}); free some disk space or choose a folder that you can write."
    )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only if the block ends without an exception."""
    part = path.parent / f".medprobe-{secrets.token_hex(8)}.part"
    try:
        make_folder(path.parent)
        _remove_abandoned(path.parent)
        with part.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(part, path)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            part.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    """Write `data` to `path`, making its folder if need be."""
    with replacing(path) as file:
        file.write(data)


def write_output(path: Path, data: bytes) -> None:
    """Write to a path that the user named, without replacing a link, a pipe or a device."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
    else:
        write_atomically(path.resolve(), data)
