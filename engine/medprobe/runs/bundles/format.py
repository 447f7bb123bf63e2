"""A whole run in one file: what another installation imports, and how recorded examples ship."""

import json
import lzma
from dataclasses import dataclass, field
from pathlib import Path

from medprobe.errors import InputError
from medprobe.files.limits import MEGABYTE
from medprobe.files.streams import read_blocks
from medprobe.records import Exchange, Run
from medprobe.runs.encoding import from_plain, to_json

FORMAT = 1
MAX_BUNDLE_BYTES = 500 * MEGABYTE


@dataclass(frozen=True)
class Bundle:
    run: Run
    exchanges: list[Exchange]
    # The run's other finished checks, oldest first.
    earlier: list[Run] = field(default_factory=list)


def bundle_bytes(bundle: Bundle) -> bytes:
    """JSON, compressed with xz."""
    document = {"medprobe_run": FORMAT, **vars(bundle)}
    return lzma.compress(to_json(document).encode("ascii"), preset=4)


def read_bundle(path: Path) -> Bundle:
    """Read and validate a bundle, compressed or not."""
    data = b"".join(read_blocks(path, limit=MAX_BUNDLE_BYTES))
    try:
        document = json.loads(data, parse_constant=int)  # int refuses NaN and Infinity, which JSON does not have
        if document["medprobe_run"] > FORMAT:
            raise InputError(f"{path.name} was written by a newer medprobe; upgrade to import it.")
        return from_plain(Bundle, document)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"{path.name} is not a run bundle, or is damaged; make one with `medprobe export RUN --format bundle`."
        ) from error
