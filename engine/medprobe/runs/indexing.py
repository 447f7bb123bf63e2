"""One-time indexing of vocabularies and facts, in a process of its own, where it cannot slow the dashboard's pages."""

import gc
import json
import subprocess
import sys
import time
from contextlib import suppress

from medprobe.errors import MedprobeError
from medprobe.progress import Progress, silent

_REPORT_SECONDS = 0.2


def is_indexed() -> bool:
    """Whether a check would start without building an index."""
    from medprobe.evidence.facts import records as facts
    from medprobe.vocabulary import lookup

    return lookup.is_ready() and facts.is_ready()


def build_indexes(progress: Progress = silent) -> None:
    """Of the vocabularies, of the facts, which are filed by their concepts, and of the atlas as a reference graph."""
    from medprobe.evidence.facts.records import open_sources
    from medprobe.reference.catalogue import ATLAS, open_reference
    from medprobe.vocabulary.lookup import prepare

    prepare(progress)
    open_sources(progress=progress)
    open_reference(ATLAS, progress)


def index_vocabularies(progress: Progress) -> str:
    """The `Work` of indexing. Stopping it ends the process, which indexing is built to survive."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="ascii") as child:
        try:
            for line in child.stdout or ():
                report = json.loads(line)
                if isinstance(report, str):
                    raise MedprobeError(report)
                progress(*report)
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        raise MedprobeError("Indexing the vocabularies failed; the terminal running medprobe has details.")
    return "The vocabularies are indexed."


def _index_and_report() -> None:
    next_report = 0.0

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal next_report
        if time.monotonic() >= next_report:
            next_report = time.monotonic() + _REPORT_SECONDS
            print(json.dumps([stage, done, total]), flush=True)

    try:
        build_indexes(report)
    except MedprobeError as error:
        print(json.dumps(str(error)), flush=True)


if __name__ == "__main__":
    gc.disable()
    # Either means that the dashboard has closed.
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _index_and_report()
