"""The recorded runs that ship with medprobe."""

import json
from functools import lru_cache

from medprobe.files.folders import DATA
from medprobe.records import RunInfo
from medprobe.runs.bundles.format import Bundle, read_bundle
from medprobe.runs.encoding import from_plain

FOLDER = DATA / "examples"
INDEX = FOLDER / "index.json"
SUFFIX = ".json.xz"
PREFIX = "example-"


@lru_cache(maxsize=1)
def recorded_runs() -> dict[str, RunInfo]:
    """By id. The first is the one that the first screen opens."""
    if not INDEX.exists():
        return {}
    return {info.id: info for info in from_plain(list[RunInfo], json.loads(INDEX.read_bytes()))}


def recorded_bundle(run_id: str) -> Bundle | None:
    """A recorded run with its exchanges, or None if there is none of that id."""
    if run_id.startswith(PREFIX) and run_id in recorded_runs():
        return read_bundle(FOLDER / f"{run_id}{SUFFIX}")
    return None
