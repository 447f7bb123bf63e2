"""Data that medprobe can fetch when the user asks for it."""

from collections.abc import Callable
from dataclasses import dataclass

from medprobe.progress import Progress


@dataclass(frozen=True, slots=True)
class Offer:
    """What the user is told before a download, and the work itself."""

    title: str
    size: str
    licence: str
    origin: str
    # Fetches and installs, and returns one sentence on what is now there.
    install: Callable[[Progress], str]
