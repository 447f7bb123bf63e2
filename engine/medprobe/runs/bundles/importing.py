"""Taking a bundle from another installation into the store."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from medprobe.checks.metrics import measure, summarise
from medprobe.errors import InputError
from medprobe.records import Run, RunInfo
from medprobe.runs import store
from medprobe.runs.bundles.format import Bundle, read_bundle
from medprobe.runs.bundles.validation import UnsoundError, check_bundle
from medprobe.runs.encoding import to_json

# Leaves out the ids of recorded examples, and anything that a link or a terminal could misread.
_OWN_ID = re.compile(r"[0-9a-f]{8,32}")
_FAULTS_OF_SHAPE = (ArithmeticError, AttributeError, LookupError, RecursionError, StopIteration, TypeError, ValueError)


@dataclass(frozen=True, slots=True)
class Imported:
    """`info` describes the run as it is stored here, which may be under another id than `bundle_id`."""

    info: RunInfo
    bundle_id: str
    is_new: bool


def import_run(path: Path, try_showing: Callable[[Run], object]) -> Imported:
    """Store the run in a bundle, unless it is here already. No stored run is ever changed.

    `try_showing` builds whatever the pages would build from the run; if it fails, nothing is stored.
    """
    bundle = read_bundle(path)
    run, bundle_id = bundle.run, bundle.run.info.id
    try:
        check_bundle(bundle)
        digest = _digest(bundle)
        for result in (run, *bundle.earlier):
            _restate(result)
            try_showing(result)
    except (UnsoundError, InputError, *_FAULTS_OF_SHAPE) as error:
        fault = str(error) if isinstance(error, UnsoundError) else "its results do not fit together"
        raise InputError(f"{path.name} is damaged ({fault}), so nothing was imported; export the run again.") from error

    # No request has such a fingerprint, so another installation's answers never stand in for a question asked here.
    fingerprint = store.IMPORTED + digest
    known = store.find_run(fingerprint) or store.find_run(store.IMPORTED_AND_SAVED + digest)
    if found := _same_run(bundle_id, digest) or known:
        return Imported(store.activity(found).info, bundle_id, is_new=False)
    if not _OWN_ID.fullmatch(bundle_id):
        run.info.id = store.new_id()
    store.create_run(run, fingerprint, bundle.exchanges, bundle.earlier)
    while not (stored := store.find_run(fingerprint)):
        run.info.id = store.new_id()  # a different run has that id
        store.create_run(run, fingerprint, bundle.exchanges, bundle.earlier)
    return Imported(store.activity(stored).info, bundle_id, is_new=stored == run.info.id)


def _restate(run: Run) -> None:
    """Comparisons read the summary and metrics alone, so these are worked out here rather than believed."""
    info = run.info
    info.recorded = False
    info.state = "interrupted" if info.state == "running" else info.state
    if info.summary or info.state == "done":
        info.summary = summarise(run)
    if info.metrics or info.state == "done":
        info.metrics = measure(run)


def _digest(bundle: Bundle) -> str:
    """The same for a run before and after an import."""
    info = bundle.run.info
    state = "interrupted" if info.state == "running" else info.state
    neutral = replace(info, id="", recorded=False, state=state, summary={}, metrics={})
    return hashlib.sha256(to_json([replace(bundle.run, info=neutral), bundle.exchanges]).encode("ascii")).hexdigest()


def _same_run(run_id: str, digest: str) -> str | None:
    if not run_id.isascii():
        return None
    try:
        stored = Bundle(store.load_run(run_id), store.exchanges(run_id))
    except InputError:
        return None
    return run_id if _digest(stored) == digest else None
