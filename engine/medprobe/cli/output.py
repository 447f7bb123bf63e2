"""Results go to standard output; progress and warnings go to standard error. No text is read as markup."""

import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from medprobe.progress import Progress

_SECONDS_BETWEEN_LINES = 5
_WIDEST = 120


def printable(text: object) -> str:
    """Text that cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in str(text))


def say(message: str) -> None:
    """A line of the result."""
    print(printable(message))


def say_wrapped(text: str, indent: int = 0) -> None:
    """A paragraph of the result, as wide as the terminal."""
    width = max(40, min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST))
    first, later = " " * indent, " " * (indent + 2 if indent else 0)
    say(textwrap.TextWrapper(width, first, later, break_long_words=False, break_on_hyphens=False).fill(text))


def note(message: str) -> None:
    """A line about the work, beside the result."""
    print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def emit(document: Any, as_json: bool, show: Callable[[], None]) -> None:
    """Write `document`, which may hold records, as JSON, or call `show` for people."""
    if as_json:
        from medprobe.runs.encoding import to_json

        print(to_json(document))
    else:
        show()


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never cut, so that ids can be copied. None shows as a dash."""
    cells = [list(columns), *([printable("-" if cell is None else cell) for cell in row] for row in rows)]
    widths = [min(48, max(len(row[place]) for row in cells)) for place in range(len(columns))]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A live bar on a terminal; otherwise a line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TextColumn("{task.fields[amount]}"),
        rich.TimeElapsedColumn(),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None, amount="")

        def report(stage: str, done: int, total: int | None) -> None:
            if stage:
                bar.tasks[0].total = total
                bar.update(task, description=printable(stage), completed=done, amount=_amount(done, total))

        yield report


def _progress_lines() -> Progress:
    last_time, announced = time.monotonic() - _SECONDS_BETWEEN_LINES + 1, set()

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal last_time
        # The start of a download or of loading may be the last word for a while, so it is never held back.
        starts_wait = stage.startswith(("Downloading", "Loading", "Waiting")) and stage not in announced
        if starts_wait or (stage and time.monotonic() - last_time >= _SECONDS_BETWEEN_LINES):
            last_time = time.monotonic()
            announced.add(stage)
            note(f"{stage} {_amount(done, total)}".rstrip())

    return report


def _amount(done: int, total: int | None) -> str:
    return f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
