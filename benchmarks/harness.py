"""What every benchmark shares."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil


@dataclass(frozen=True)
class Row:
    """One line of the table. `met` is None when the row has no target."""

    work: str
    ours: str
    peer: str
    target: str
    met: bool | None


def real_data() -> Path:
    """The folder of other people's files."""
    folder = os.environ.get("MEDPROBE_TEST_DATA")
    if not folder:
        raise SystemExit("Set MEDPROBE_TEST_DATA to the folder of real test data.")
    return Path(folder)


@contextmanager
def fresh_folders() -> Iterator[Path]:
    """An empty home and cache, for this process and its children."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with mock.patch.dict(os.environ, MEDPROBE_HOME=str(folder / "home"), MEDPROBE_CACHE=str(folder / "cache")):
            yield folder


def timed_command(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak gigabytes of one medprobe command."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "medprobe", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        watched = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, watched.memory_info().rss)
            time.sleep(0.02)
    if child.returncode:
        raise RuntimeError(f"medprobe {arguments[0]} failed with exit status {child.returncode}")
    return time.perf_counter() - started, peak / 1e9


def clock_and_cpu(*arguments: object) -> tuple[float, float]:
    """The seconds of one medprobe command: on the clock, and of all its processes on the processor."""
    before = os.times()
    seconds, _ = timed_command(*arguments)
    after = os.times()
    return seconds, after.children_user + after.children_system - before.children_user - before.children_system


def load() -> str:
    """To stand beside a time on the clock, which means little on a busy machine."""
    return f"load {psutil.getloadavg()[0]:.1f}"
