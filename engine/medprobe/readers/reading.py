"""What a file of claims held."""

from dataclasses import dataclass, field

from medprobe.claims import CAUSES, Claim, Skipped
from medprobe.errors import InputError
from medprobe.files.limits import MAX_CLAIMS
from medprobe.parsing.fields import field_of, name_and_id
from medprobe.parsing.json_scan import JsonList, JsonObject, Value
from medprobe.parsing.record_shapes import Flattener, Named, Row
from medprobe.parsing.records import row_claims, shape_of

_QUOTED_CHARACTERS = 60
# Keys that name the relation of an edge, though elsewhere they mean other things.
_EDGE_LABELS = ("label", "interaction", "edge", "edge_type", "edge_label", "link", "verb", "type")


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
        rows = _around_a_concept(record) or Flattener().rows(_with_relation(record))
        for row in rows or [Row(record.line, whole=record.closed)]:
            self.add(row)


def roles_of(keys: list[str]) -> frozenset[str]:
    """The roles that these headings name."""
    return frozenset(found.role for key in keys if (found := field_of(key)) and found.role)


def _around_a_concept(record: JsonObject) -> list[Row]:
    """A concept with lists of its causes and effects, in which no cause is said to lead to an effect."""
    lists = [(key, value) for key, value in record.pairs if isinstance(value, JsonList)]
    sides = [(side, value) for key, value in lists for side in ("cause", "effect") if key.lower().endswith(f"{side}s")]
    name = record.get("concept", "disease", "condition", "name", "node") if sides else None
    if not isinstance(name, str):
        return [Row(record.line, {"effect": Named()})] if len(sides) > 1 else []
    concept = Named(*name_and_id(name))
    rest = JsonObject(record.line, [pair for pair in record.pairs if all(pair[1] is not v for _, v in sides)], [], True)
    return [
        row.over({"effect" if side == "cause" else "cause": concept})
        for side, value in sides
        for row in Flattener().rows(value, record.line, side)
    ] + [row for row in Flattener().rows(rest) if len(row.roles) > 1]


def _labels_edge(key: str, value: Value) -> bool:
    return (
        key.lower() in _EDGE_LABELS and isinstance(value, str) and value.lower() not in ("", "directed", "undirected")
    )


def _with_relation(record: JsonObject) -> JsonObject:
    label = next((value for key, value in record.pairs if _labels_edge(key, value)), None)
    if label is None:
        return record
    roles = roles_of([key for key, _ in record.pairs])
    if "relation" in roles or any(relation for _, relation, _ in shape_of(roles)):
        return record
    return JsonObject(record.line, [*record.pairs, ("relation", label)], closed=record.closed)
