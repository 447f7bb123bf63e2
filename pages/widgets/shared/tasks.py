"""Buttons for long work, with progress and a way to stop; and uploads as files."""

import hashlib
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Literal

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from medprobe.display.numbers import percent
from medprobe.files.atomic import write_atomically
from medprobe.files.folders import cache
from medprobe.runs.jobs import TaskStatus, Work, start_task, stop_task, task_status
from pages.widgets.shared.safe_text import plain

# In characters of up to four bytes, within a file system's 255.
_LONGEST_STEM = 55
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\w|lpt\w) *(?:\.|$)")
_UPLOADS_KEPT_SECONDS = 24 * 3600


def task_button(
    label: str,
    key: str,
    work: Work,
    *,
    help: str | None = None,
    disabled: bool = False,
    type: Literal["primary", "secondary", "tertiary"] = "secondary",
    icon: str | None = None,
) -> TaskStatus | None:
    """Runs `work` in the background, where it must not call Streamlit. The page reruns when it ends.

    All sessions see the task of one `key`, so put in it whatever tells two pieces of work apart.
    """
    status = task_status(key)
    running = status is not None and status.state == "running"
    if st.button(label, key=f"task.{key}", help=help, disabled=disabled or running, type=type, icon=icon):
        start_task(key, label, work)
        st.rerun()
    return task_progress(key)


def task_progress(key: str) -> TaskStatus | None:
    """A task's progress while it runs, and then how it ended."""
    status = task_status(key)
    if status is None:
        return None
    if status.state == "running":
        _running(key)
    elif status.state == "done":
        st.success(plain(status.message), icon=":material/check_circle:")
    elif status.state == "failed":
        st.error(plain(status.message), icon=":material/error:")
    else:
        st.warning(plain(status.message), icon=":material/pause_circle:")
    return status


@st.fragment(run_every=1)
def _running(key: str) -> None:
    status = task_status(key)
    if status is None or status.state != "running":
        st.rerun()
    share = min(1.0, status.done / status.total) if status.total else 0.0
    amount = f" ({percent(share)})" if status.total else f" ({status.done:,})" if status.done else " …"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(share, "Stopping …" if status.stopping else plain(status.stage + amount))
        st.button("Stop", key=f"task.stop.{key}", on_click=stop_task, args=(key,), disabled=status.stopping)


def saved_upload(file: UploadedFile) -> Path:
    """The upload as a file in the cache, kept for a day. Its name is kept for messages, but never as a path."""
    folder = cache() / "uploads"
    _remove_old(folder)
    name = PurePosixPath(file.name.replace("\\", "/")).name
    ending = re.search(r"(?:\.[A-Za-z0-9]{1,7}){0,2}\Z", name[-16:])
    suffix = ending[0] if ending else ""
    content = file.getvalue()
    stem = re.sub(r"[^\w ().+,-]", "_", name.removesuffix(suffix))[:_LONGEST_STEM].strip(" .")
    stem = f"upload {stem}".strip() if not stem or _WINDOWS_DEVICE.match(stem) else stem
    path = folder / hashlib.sha256(content).hexdigest()[:16] / f"{stem}{suffix}"
    if not path.is_file() or path.stat().st_size != len(content):
        write_atomically(path, content)
    return path


@contextmanager
def brief_upload(file: UploadedFile) -> Iterator[Path]:
    """Like `saved_upload`, for a file that may hold a pasted answer, of which no copy may outlast its run."""
    path = saved_upload(file)
    try:
        yield path
    finally:
        shutil.rmtree(path.parent, ignore_errors=True)


def _remove_old(folder: Path) -> None:
    with suppress(OSError):
        for upload in folder.iterdir():
            if upload.stat().st_mtime < time.time() - _UPLOADS_KEPT_SECONDS:
                shutil.rmtree(upload, ignore_errors=True)
