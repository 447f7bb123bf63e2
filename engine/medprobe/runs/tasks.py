"""Background work other than runs, such as downloads, imports and indexing. It outlives the page that started it."""

import logging
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from medprobe.errors import MedprobeError, Stopped, describe
from medprobe.files.folders import cache, file_name_for, home
from medprobe.progress import Progress

Work = Callable[[Progress], str]
"""Does the task, and returns one sentence on the result."""


@dataclass(frozen=True, slots=True)
class TaskStatus:
    label: str
    state: Literal["running", "done", "stopped", "failed", "interrupted"] = "running"
    stage: str = ""
    done: int = 0
    total: int | None = None
    # The result, or why there is none.
    message: str = ""
    stopping: bool = False


_lock = threading.Lock()
# By marker file, which keeps the tasks of different homes apart.
_tasks: dict[Path, TaskStatus] = {}


def start_task(key: str, label: str, work: Work) -> bool:
    """Start `work` on a thread of its own. False, and nothing starts, if the task of that key is still running."""
    marker = _marker(key)
    with _lock:
        if marker in _tasks and _tasks[marker].state == "running":
            return False
        _tasks[marker] = TaskStatus(label, stage=label)
    threading.Thread(target=_run, args=(marker, label, work), name="medprobe-task", daemon=True).start()
    return True


def task_status(key: str) -> TaskStatus | None:
    """How the last task of that key stands; None if there was none."""
    marker = _marker(key)
    if status := _tasks.get(marker):
        return status
    # A marker whose lock nobody holds was left by a process that died.
    with suppress(OSError, Timeout):
        label = marker.read_text(encoding="utf-8", errors="replace")
        with FileLock(f"{marker}.lock", timeout=0):
            return TaskStatus(label, "interrupted", message="Interrupted when medprobe closed; start it again.")
    return None


def stop_task(key: str) -> None:
    """Ask the task to end at its next safe point."""
    marker = _marker(key)
    with _lock:
        if marker in _tasks and _tasks[marker].state == "running":
            _tasks[marker] = replace(_tasks[marker], stopping=True)


def _marker(key: str) -> Path:
    return cache() / "tasks" / file_name_for(f"{key} {home()}")


def _run(marker: Path, label: str, work: Work) -> None:
    def progress(stage: str, done: int, total: int | None) -> None:
        with _lock:
            if _tasks[marker].stopping:
                raise Stopped
            if stage:
                _tasks[marker] = replace(_tasks[marker], stage=stage, done=done, total=total)

    alive = FileLock(f"{marker}.lock", timeout=1)
    # The marker only reports an interruption, so work that can succeed without it goes ahead.
    with suppress(OSError, Timeout):
        marker.parent.mkdir(parents=True, exist_ok=True)
        alive.acquire()
        marker.write_text(label, encoding="utf-8")
    ended = _attempt(label, work, progress)
    if alive.is_locked:
        with suppress(OSError):
            marker.unlink(missing_ok=True)
        alive.release()
    with _lock:
        _tasks[marker] = ended


def _attempt(label: str, work: Work, progress: Progress) -> TaskStatus:
    try:
        return TaskStatus(label, "done", message=work(progress))
    except Stopped:
        return TaskStatus(label, "stopped", message="Stopped before it was finished.")
    except Exception as error:
        if not isinstance(error, MedprobeError | OSError):
            # Without the error's own text, which could hold a key.
            trace = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("A task failed with %s:\n%s", type(error).__name__, trace)
        return TaskStatus(label, "failed", message=describe(error))
