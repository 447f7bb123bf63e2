"""Where things live. Paths are looked up on every call, so a changed environment takes effect."""

import hashlib
import os
import re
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
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("medprobe", appauthor=False)


def cache() -> Path:
    """Anything that can be rebuilt; safe to delete."""
    if chosen := os.environ.get("MEDPROBE_CACHE"):
        return Path(chosen).expanduser()
    root = checkout()
    return root / "cache" if root else platformdirs.user_cache_path("medprobe", appauthor=False)


def file_name_for(name: str) -> str:
    """A file name that stands for a user's name without ever being it; the hash keeps names apart."""
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:32]
    digest = hashlib.sha256(name.encode("utf-8", "replace")).hexdigest()[:10]
    return f"{readable or 'item'}-{digest}"
