"""What the check of sentences stores with a run."""

from medprobe.checks.base import Report


class SentencesReport(Report):
    # "builtin" or a model's name; None if there was no reader.
    reader: str | None
    sources: list[str]
    # Over distinct claims: the sentences read, and the claims on which one takes a stance.
    read: int
    with_evidence: int
