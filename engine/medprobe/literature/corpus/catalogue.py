"""Create, extend, list and delete local corpora."""

import hashlib
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from medprobe.errors import InputError, StorageError
from medprobe.files.streams import open_file
from medprobe.literature.corpus import store
from medprobe.literature.corpus.importing import Change, FileReport, changing, check_same_origin, locked
from medprobe.literature.corpus.store import CorpusInfo
from medprobe.literature.formats.detection import open_entries
from medprobe.literature.records import make_record
from medprobe.literature.sources import NONE, PUBMED, corpus_info, find_corpus
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent

MAX_NAME_LENGTH = 100
MAX_DESCRIPTION_LENGTH = 500


@dataclass(frozen=True, slots=True)
class ImportReport:
    corpus: CorpusInfo
    files: list[FileReport]
    warnings: list[str]


def checked_name(name: str, simulated_by: str | None = None) -> str:
    """The name as it is kept. Raises InputError when such records cannot go into a corpus of that name."""
    name = tidy(name)
    if not name or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A corpus needs a name of 1 to {MAX_NAME_LENGTH} characters; choose one such as my-papers.")
    if name.casefold() in (PUBMED, NONE):
        raise InputError(f"{name!r} already has a meaning as a literature source; choose another name for the corpus.")
    if known := find_corpus(name):
        check_same_origin(known, simulated_by)
    return name


def checked_description(description: str | None) -> str | None:
    if description is not None and len(description) > MAX_DESCRIPTION_LENGTH:
        raise InputError(f"The description is over the limit of {MAX_DESCRIPTION_LENGTH} characters; shorten it.")
    return None if description is None else tidy(description)


def add_file(change: Change, path: Path, progress: Progress) -> FileReport:
    """Read one file into an open change."""
    report = FileReport(tidy(path.name))
    # A pipe can be read only once.
    if path.is_file():
        progress(f"Opening {report.file}", 0, None)
        with open_file(path) as file:
            report.already_added = not change.is_new_file(hashlib.file_digest(file, "sha256").hexdigest(), report.file)
    if report.already_added:
        return report
    with open_entries(path, progress, prose=change.info.simulated_by is not None) as (report.format, entries):
        change.apply(entries, report)
    if not report.read and not report.deletions_listed:
        cause = f" (the first entry: {report.skipped[0].reason})" if report.skipped else ""
        raise InputError(f"{report.file} holds no record that can be read{cause}; check that it is the right file.")
    return report


def _warnings(report: FileReport, simulated: bool) -> list[str]:
    if report.already_added:
        return [f"{report.file} was added before, so nothing changed."]
    warnings = [f"{report.file}: skipped {count:,}: {reason}." for reason, count in report.skipped_by_reason.items()]
    if report.read and report.without_abstract == report.read:
        warnings.append(
            f"{report.file} has no abstracts, so only titles are searched. PubMed's CSV export never has them: "
            "choose Save, then the format PubMed."
        )
    if report.without_year and not simulated:
        warnings.append(f"{report.file}: {report.without_year:,} without a year count in totals but in no period.")
    return warnings


def add_files(
    name: str,
    paths: Sequence[Path],
    progress: Progress = silent,
    *,
    description: str | None = None,
    simulated_by: str | None = None,
) -> ImportReport:
    """Create or extend a corpus, in the order given. Each file goes in whole or not at all."""
    if simulated_by is not None and not (simulated_by := tidy(simulated_by)):
        raise InputError("Simulated abstracts need the name of the model that wrote them; give one such as gpt-4o.")
    name, description = checked_name(name, simulated_by), checked_description(description)
    if not paths:
        raise InputError("No file was given; name at least one file of records.")
    for path in paths:
        if not path.is_fifo():
            open_file(path).close()
    reports = []
    for path in paths:
        with changing(name, progress, description=description, simulated_by=simulated_by) as change:
            reports.append(add_file(change, path, progress))
    warnings = [warning for report in reports for warning in _warnings(report, simulated_by is not None)]
    return ImportReport(change.info, reports, warnings)


def add_simulated(name: str, model: str, texts: Sequence[str]) -> int:
    """Keep a model's invented abstracts, each distinct text once, and return the corpus's size."""
    with changing(checked_name(name, model), silent, simulated_by=model) as change:
        change.apply((make_record(None, "", text) for text in texts), FileReport(model))
    return change.info.records


def delete_corpus(name: str, progress: Progress = silent) -> None:
    """Remove a corpus. Runs that were checked against it keep their counts and PMIDs."""
    folder = store.folder_of(tidy(name))
    # One that cannot be opened can still be removed.
    with suppress(StorageError):
        corpus_info(name)
    with locked(folder, progress):
        try:
            # Renaming is atomic, so a crash cannot leave half a corpus under its name.
            folder.rename(folder.with_name(f"{uuid.uuid4().hex}.deleted"))
        except OSError as error:
            raise StorageError(
                f"Cannot remove {folder} ({error.strerror}); close what uses it and try again."
            ) from error
    for leftover in folder.parent.glob("*.deleted"):
        shutil.rmtree(leftover, ignore_errors=True)
