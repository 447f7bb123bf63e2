"""NCBI's rate limit, kept by every thread and process of this user together.

There are as many places as requests allowed in a second. A request holds one until it has ended, and the place
then rests for a second. However the network delays them, NCBI never sees more requests in a second than places.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from medprobe.errors import StorageError
from medprobe.files.folders import cache, make_folder
from medprobe.progress import Progress

RATE_WITHOUT_KEY = 3
RATE_WITH_KEY = 10
MAX_PAUSE_SECONDS = 120

_REST_SECONDS = 1.02
_POLL_SECONDS = 0.02


def _folder() -> Path:
    return cache() / "pubmed-pace"


def _seconds_left(file: Path, longest: float) -> float:
    """Until the moment noted in a file. A damaged note, or one from before the clock was set back, holds nobody."""
    try:
        left = float(file.read_text(encoding="ascii")) - time.time()
    except (OSError, ValueError):
        return 0.0
    return left if 0 < left <= longest + 1 else 0.0


def _note(file: Path, seconds: float) -> None:
    make_folder(file.parent)
    file.write_text(repr(time.time() + seconds), encoding="ascii")


def pause(seconds: float) -> None:
    """Hold back every request, as PubMed asked."""
    _note(_folder() / "pause", min(seconds, MAX_PAUSE_SECONDS))


def _take_place(rate: int) -> tuple[filelock.BaseFileLock, Path] | None:
    make_folder(_folder())
    # The three places open to everyone are tried last by those who have more.
    for number in reversed(range(rate)):
        place = _folder() / f"place-{number}"
        if _seconds_left(place, _REST_SECONDS):
            continue
        lock = filelock.FileLock(place.with_suffix(".lock"))
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            continue
        if not _seconds_left(place, _REST_SECONDS):
            return lock, place
        lock.release()
    return None


@contextmanager
def turn(rate: int, progress: Progress) -> Iterator[None]:
    """Wait until one request may be sent, and send it inside."""
    taken = None
    while taken is None:
        if paused := _seconds_left(_folder() / "pause", MAX_PAUSE_SECONDS):
            progress("Waiting, because PubMed asked for a pause", 0, None)
            time.sleep(min(paused, 0.5))
            continue
        try:
            taken = _take_place(rate)
        except OSError as error:
            raise StorageError(
                f"Cannot write in {cache()} ({error.strerror}); set MEDPROBE_CACHE to a folder that you can write."
            ) from error
        if taken is None:
            progress("", 0, None)
            time.sleep(_POLL_SECONDS)
    lock, place = taken
    try:
        yield
    finally:
        try:
            _note(place, _REST_SECONDS)
        finally:
            lock.release()
