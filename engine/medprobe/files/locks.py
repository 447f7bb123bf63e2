"""The one lock between threads and processes. The system frees the lock of a process that dies."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from medprobe.errors import MedprobeError, StorageError
from medprobe.files.folders import make_folder
from medprobe.progress import Progress, silent

_REPORT_SECONDS = 0.5


class BusyError(MedprobeError):
    """Another thread or process holds the lock."""


@contextmanager
def locked(
    path: Path, progress: Progress = silent, stage: str = "", *, patience: float | None = None, optional: bool = False
) -> Iterator[None]:
    """Hold the lock file `path`, reporting `stage` while someone else does.

    Raises `BusyError` after `patience` seconds. An `optional` lock is done without where it cannot be written.
    """
    from filelock import FileLock, Timeout  # slow to import, and most commands lock nothing

    lock, started = FileLock(path, thread_local=False), time.monotonic()
    while not lock.is_locked:
        try:
            make_folder(path.parent)
            lock.acquire(_REPORT_SECONDS if patience is None else min(patience, _REPORT_SECONDS), poll_interval=0.02)
        except Timeout:
            if patience is not None and time.monotonic() - started >= patience:
                raise BusyError("Another job is already doing this; wait for it to end.") from None
            progress(stage, 0, None)
        except OSError as error:
            if optional:
                break
            raise StorageError(
                f"Cannot write in {path.parent} ({error.strerror or error}); free some disk space, or set "
                "MEDPROBE_HOME and MEDPROBE_CACHE to folders that you can write."
            ) from error
    try:
        yield
    finally:
        lock.release()
