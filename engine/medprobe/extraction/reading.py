"""What a file of claims held."""

from collections.abc import Callable
from dataclasses import dataclass, field

from medprobe.claims import CAUSES, Claim, Skipped
from medprobe.errors import InputError
from medprobe.extraction.answers.record import Answer
from medprobe.extraction.files.records import record_rows
from medprobe.files.limits import MAX_CLAIMS
from medprobe.parsing.denials import holds_remarks, may_judge, says_false
from medprobe.parsing.json_scan import JsonList, JsonObject
from medprobe.parsing.record_shapes import Row
from medprobe.parsing.records import row_claims, shape_of

_QUOTED_CHARACTERS = 60


def too_many_rows() -> InputError:
    return InputError(f"There are more than {MAX_CLAIMS:,} rows, which is the limit; split them into several files.")


def excerpt(text: str) -> str:
    """Enough of a line for the user to recognise it."""
    shown = " ".join(text[: 4 * _QUOTED_CHARACTERS].split())
    return f"“{shown[:_QUOTED_CHARACTERS]}{'…' if len(shown) > _QUOTED_CHARACTERS else ''}”"


@dataclass(slots=True)
class Reading:
    """The claims in the order written, each row that gave none, and what had to be assumed."""

    claims: list[Claim] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Whether a header said what the cells are, so that a refusal need not explain the columns.
    has_header: bool = False
    # For free text within the limit of an answer.
    answer: Answer | None = None
    # Each claim with the heading and cell of any column that may judge it, such as a gold label or a verdict.
    marks: list[tuple[Claim, str, str]] = field(default_factory=list)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def skip(self, line: int | None, reason: str) -> None:
        self.skipped.append(Skipped(line, reason))
        if len(self.skipped) > MAX_CLAIMS:
            raise too_many_rows()

    def add(self, row: Row) -> None:
        claims, skipped = row_claims(row)
        self.claims += claims
        if len(self.claims) > MAX_CLAIMS:
            raise too_many_rows()
        if skipped:
            self.skip(skipped.line, skipped.reason)
        if claims and "relation" not in row.roles and not shape_of(frozenset(row.roles))[0][1]:
            self.warn(f"No relation is given, so each pair is read as “the first {CAUSES} the second”.")

    def add_record(self, record: JsonObject) -> None:
        """Add a record that must hold a claim, or else be listed."""
        before = len(self.claims)
        for row in record_rows(record, self.warn) or [Row(record.line, whole=record.closed)]:
            self.add(row)
        for key, value in record.pairs:
            if may_judge(key) and not isinstance(value, JsonObject | JsonList):
                self.marks += [(claim, key, str(value)) for claim in self.claims[before:]]
            if holds_remarks(key) and isinstance(value, str | bool) and says_false(str(value)):
                self.warn(
                    f"Rows that {excerpt(key)} calls false were read as claims all the same; "
                    "name it “answer” if they are denials."
                )


Helper = Callable[[Reading], None]
"""Reads an answer again after the rules, with a model."""
