"""A run for claims that were read from a file or pasted."""

from medprobe.readers.reading import Reading
from medprobe.records import Changes
from medprobe.report.numbers import counted
from medprobe.runs.pipeline import OpenedRun, open_claims_run


def open_reading(
    reading: Reading,
    *,
    source: str,
    checks: Changes,
    model: str | None = None,
    concept: str | None = None,
    single_prompt: bool = False,
) -> OpenedRun:
    """Like `open_claims_run`, and what the reader had to assume stays with the run as its warnings."""
    run = open_claims_run(
        reading.claims,
        reading.skipped,
        source=source,
        model=model,
        concept=concept,
        single_prompt=single_prompt,
        checks=checks,
    )
    unread = len(reading.skipped)
    listed = [f"{counted(unread, 'row')} could not be read; each is listed with the reason."]
    run.reports["reader"] = {"warnings": reading.warnings + (listed if unread else [])}
    return run
