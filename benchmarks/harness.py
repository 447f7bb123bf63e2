"""What every benchmark shares."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock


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
