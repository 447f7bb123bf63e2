"""Ratings to and from tables."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from medprobe.claims import Skipped
from medprobe.errors import InputError
from medprobe.files.spreadsheet import unguarded
from medprobe.files.tables import Table, open_tables
from medprobe.parsing.folding import tidy
from medprobe.reviews.store import LEVELS, SCALES, Rating, Scale, moment, validated

MAX_ROWS = 200_000
_MAX_BYTES = 100 * 2**20

_HEADINGS = {
    "condition": ("condition", "concept", "disease", "root", "condition_name"),
    "model": ("model", "model_name", "llm"),
    "reviewer": ("reviewer", "rater", "reviewer_name", "reviewer_id", "rater_id", "annotator"),
    "accuracy": ("accuracy", "acc", "accuracy_score", "accuracy_rating"),
    "comprehensiveness": ("comprehensiveness", "comp", "comprehensiveness_score", "comprehensiveness_rating"),
    "comment": ("comment", "comments", "notes", "note"),
    "flagged_edges": ("flagged_edges",),
    "run": ("run", "run_id"),
    "saved": ("saved",),
    "rating_id": ("rating_id",),
}
_REQUIRED = ("condition", "model", "reviewer", *SCALES)
_EMPTY = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_NUMBER = r"'?\+?(?P<number>\d{1,3}(?:[.,]\d+)?(?:[eE][+-]?\d{1,2})?)(?: ?(?:/|(?:out )?of) ?4)?"
_SCORE = re.compile(_NUMBER + r"(?:(?: ?[-–—:=.(] ?| )(?P<label>[^\W\d_]\D*))?")
_LABELLED_SCORE = re.compile(r"(?P<label>[^\W\d_]\D*?) ?[(\[]" + _NUMBER + r"[)\]]")
_IMPORT_KEY = '"ImportId"'
_QUESTION = re.compile(
    rf"^\D{9}.*\?|{_IMPORT_KEY}|^(open-ended )?response$|^(please )?rate\b|^accuracy|^comprehensiveness", re.I
)
_ID = re.compile(r"r-[0-9a-f]{12}")
_TOTALS = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    """A rating as a file gives it. Its `saved` and `id` are empty where the file has none."""

    line: int
    sheet: str
    rating: Rating
    # The columns of its table, since a missing column says less than an empty cell.
    columns: frozenset[str]

    @property
    def place(self) -> str:
        """Where it stands, for a message."""
        return _place(self.line, self.sheet)


class WrongRowError(InputError):
    """One wrong row refuses the whole file, since a partial import would bias the means."""

    def __init__(self, place: str, file: str, cause: object) -> None:
        super().__init__(f"Nothing was imported, because in {place} of {file} {cause}.")


def read_ratings(path: Path) -> list[Rating]:
    """The ratings in a file, without storing them."""
    return [row.rating for row in read_rows(path)[0]]


def rating_rows(ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    """Rows that `import_ratings` reads back without loss."""
    return [
        {
            "condition": rating.concept,
            "model": rating.model,
            "reviewer": rating.reviewer,
            "accuracy": rating.accuracy,
            "comprehensiveness": rating.comprehensiveness,
            "comment": rating.comment,
            "flagged_edges": json.dumps(rating.flagged, ensure_ascii=False) if rating.flagged else "",
            "run": rating.run or "",
            "saved": rating.saved,
            "rating_id": rating.id,
        }
        for rating in ratings
    ]


def read_rows(path: Path) -> tuple[list[Row], list[Skipped]]:
    """The ratings of every sheet and table in a file, and the rows that hold none."""
    rows: list[Row] = []
    skipped: list[Skipped] = []
    has_header = False
    with open_tables(path, lambda cells: len(_places(cells)) >= 3, limit=_MAX_BYTES) as tables:
        for table in tables:
            if table.columns is None:
                if unread := table.unread():
                    skipped.append(Skipped(None, f"{unread}, without the headings of ratings"))
                continue
            has_header = True
            for found in _table_rows(table, path.name):
                if isinstance(found, Row):
                    rows.append(found)
                else:
                    skipped.append(found)
    if not has_header:
        raise _missing_columns(path.name, _REQUIRED)
    if not rows:
        raise InputError(f"{path.name} holds no scores; fill in accuracy and comprehensiveness from 1 to 4.")
    return rows, skipped


def _place(line: int, sheet: str) -> str:
    return f"line {line}" + (f" of the sheet “{sheet}”" if sheet else "")


def _places(columns: Sequence[str]) -> dict[str, int]:
    # "Accuracy (1-4)" and "Acc." are the same column.
    plain = [re.sub(r"[(\[].*", "", column).strip("_.") for column in columns]
    found = {field: [plain.index(name) for name in names if name in plain] for field, names in _HEADINGS.items()}
    return {field: places[0] for field, places in found.items() if places}


def _missing_columns(where: str, missing: Sequence[str]) -> InputError:
    return InputError(
        f"{where} has no column for {', '.join(missing)}; "
        f"give it a header row with {', '.join(_REQUIRED)}, and one row for each rating."
    )


def _table_rows(table: Table, file: str) -> Iterator[Row | Skipped]:
    places = _places(table.columns or [])
    if missing := [field for field in _REQUIRED if field not in places]:
        raise _missing_columns(f"The sheet “{table.sheet}” of {file}" if table.sheet else file, missing)
    # Counted before any is read closely, which takes ten times as long.
    lines = list(islice(table, MAX_ROWS + 1))
    if len(lines) > MAX_ROWS:
        raise InputError(f"{file} has more than {MAX_ROWS:,} rows; split it and import each part.")
    columns, extra = frozenset(places), _survey_header_rows([cells for _, cells in lines[:2]], places)
    for index, (line, cells) in enumerate(lines):
        row = {field: unguarded(cells[place]) for field, place in places.items()}
        if reason := "part of the header" if index < extra else _why_no_rating(row):
            yield Skipped(line, reason + (f", in the sheet “{table.sheet}”" if table.sheet else ""))
            continue
        try:
            if any(cells[len(table.headings) :]):
                raise InputError('there are more cells than headings; put quotes round text with a comma, or "3,5"')
            yield Row(line, table.sheet, _rating(row), columns)
        except InputError as error:
            raise WrongRowError(_place(line, table.sheet), file, error) from error


def _survey_header_rows(first_rows: Sequence[Sequence[str]], places: Mapping[str, int]) -> int:
    """Survey tools put the questions, or their own keys for them, in up to two rows under the header."""

    def is_header(cells: Sequence[str]) -> bool:
        return all(_QUESTION.search(cells[places[scale]]) for scale in SCALES)

    if len(first_rows) > 1 and _IMPORT_KEY in first_rows[1][places["accuracy"]]:
        return 2
    return len(list(takewhile(is_header, first_rows)))


def _why_no_rating(row: Mapping[str, str]) -> str | None:
    if all(row[scale].casefold() in _EMPTY for scale in SCALES):
        return "no scores"
    names = [row["condition"], row["model"], row["reviewer"]]
    if any(_TOTALS.fullmatch(name) for name in names) or not any(names):
        return "a total, not a rating"
    return None


def _rating(row: Mapping[str, str]) -> Rating:
    return validated(
        Rating(
            # A spreadsheet turns reviewer 1 into 1.0.
            reviewer=re.sub(r"^(\d+)[.,]0+$", r"\1", row["reviewer"]),
            model=row["model"],
            concept=row["condition"],
            accuracy=_score(row["accuracy"], "accuracy"),
            comprehensiveness=_score(row["comprehensiveness"], "comprehensiveness"),
            run=None if row.get("run", "").casefold() in _EMPTY else tidy(row["run"]),
            comment=row.get("comment", ""),
            flagged=_edges(row.get("flagged_edges", "")),
            saved=_time(row.get("saved", "")),
            id=id_ if _ID.fullmatch(id_ := row.get("rating_id", "").lower()) else "",
        )
    )


def _score(cell: str, scale: Scale) -> float | None:
    """A number, the name of a level, or both, as in "3 - Mostly accurate"."""
    if cell.casefold() in _EMPTY:
        return None
    text = tidy(unicodedata.normalize("NFKC", cell[:200]))
    parts = _SCORE.fullmatch(text) or _LABELLED_SCORE.fullmatch(text)
    label = ((parts["label"] or "") if parts else text).casefold().strip(" ).").removesuffix(" comprehensive")
    named = LEVELS[scale].index(label) + 1.0 if label in LEVELS[scale] else None
    score = float(parts["number"].replace(",", ".")) if parts else named
    if score is None:
        raise InputError(f'{scale} is "{text[:30]}"; give 1 to 4 in whole or half points')
    if named and abs(named - score) >= 1:
        raise InputError(f'{scale} is "{text[:40]}", but "{label}" is {named:g} here; give the scores on that scale')
    return score


def _edges(cell: str) -> tuple[tuple[str, str], ...]:
    if cell.casefold() in _EMPTY:
        return ()
    try:
        edges = json.loads(cell)
    except (ValueError, RecursionError):
        edges = None
    if not isinstance(edges, list) or not all(
        isinstance(edge, list) and [type(end) for end in edge] == [str, str] for edge in edges
    ):
        raise InputError('flagged_edges is unreadable; write it as [["cause", "effect"]] or leave it empty')
    return tuple((tidy(cause), tidy(effect)) for cause, effect in edges)


def _time(cell: str) -> str:
    """Empty for a time that a spreadsheet has rewritten so that it is no longer ISO."""
    try:
        return moment(cell).isoformat(timespec="seconds")
    except ValueError:
        return ""
