"""The report of the facts check."""

from typing import NotRequired

from typing_extensions import TypedDict

from medprobe.checks.base import Report


class Missed(TypedDict):
    """A well-established fact that no claim gives."""

    # As the run writes it.
    concept: str
    # "causes", "effects", "drugs", "symptoms" or "genes".
    group: str
    name: str
    sources: list[str]
    # What the first of the sources states.
    text: str
    url: str | None
    bundled: bool


class FactsReport(Report):
    # Every source of facts, whether or not it bears on the run's relations.
    installed: list[str]
    # For each concept and group, the best established first.
    missed: list[Missed]
    # Each holds the wordings, among the causal claims, that mean one thing.
    same_names: NotRequired[list[list[str]]]
