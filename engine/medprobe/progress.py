"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with (what is being done, units done, units in all or None).

Call it at least every second or two. It may raise `Stopped`, so call it only where stopping loses nothing.
An empty stage is a sign of life only: it changes nothing that is shown.
"""


def silent(stage: str, done: int, total: int | None) -> None:
    """The `Progress` of a caller who does not watch."""
