"""Where things live. Paths are looked up on every call, so a changed environment takes effect."""

import hashlib
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
DATA = PACKAGE / "data"


def checkout() -> Path | None:
    """The repository root when running from a checkout."""
    root = PACKAGE.parents[1]
    return root if (root / "app.py").is_file() and (root / "run.py").is_file() else None


def home() -> Path:
    """The user's own data: runs, reviews, corpora, corrections and installed releases."""
    chosen = os.environ.get("MEDPROBE_HOME")
    return private(Path(chosen).expanduser() if chosen else platformdirs.user_data_path("medprobe", appauthor=False))


def cache() -> Path:
    """Anything that can be rebuilt; safe to delete."""
    if chosen := os.environ.get("MEDPROBE_CACHE"):
        return private(Path(chosen).expanduser())
    root = checkout()
    return private(root / "cache" if root else platformdirs.user_cache_path("medprobe", appauthor=False))


def private(path: Path) -> Path:
    """Close a file or folder to other accounts, if it exists and is this user's to close."""
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        # The sticky bit marks a folder for everyone, such as /tmp.
        if os.name == "posix" and mode & 0o077 and not mode & stat.S_ISVTX:
            path.chmod(mode & 0o700)
    return path


def make_folder(path: Path) -> None:
    """Make a folder with its parents. If that begins the home or the cache, it is private from the start."""
    for root in (home(), cache()):
        if path.is_relative_to(root):
            root.mkdir(0o700, parents=True, exist_ok=True)
    path.mkdir(parents=True, exist_ok=True)


def file_name_for(name: str) -> str:
    """A file name that stands for a user's name without ever being it; the hash keeps names apart."""
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:32]
    digest = hashlib.sha256(name.encode("utf-8", "replace")).hexdigest()[:10]
    return f"{readable or 'item'}-{digest}"
