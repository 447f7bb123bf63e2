"""The questions of an exam with their answers: the built-in keys, and a user's own."""

import csv
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from xopen import xopen

from medprobe.claims import MAX_TERM_LENGTH, Term
from medprobe.errors import InputError
from medprobe.files.folders import DATA
from medprobe.files.spreadsheet import unguarded
from medprobe.files.tables import open_tables
from medprobe.parsing.folding import fold, tidy
from medprobe.parsing.relations import stated
from medprobe.records import KeyRow
from medprobe.relations import RELATIONS

VERSIONS = ("1", "2")
"""Of the built-in keys. Any change to a key's questions or their order takes a new one."""
VERSION = VERSIONS[-1]
FOLDER = DATA / "exam"
MAX_QUESTIONS = 5_000

TRUE, REVERSED, LOOK_ALIKE, HARMFUL = "true", "reversed", "look-alike", "harmful"
SIDE_EFFECTS = "side effects"
AREAS = ("causes", "symptoms", "treatments", SIDE_EFFECTS, "warnings", "interactions")
DIFFICULTIES = ("textbook", "less known", "rare")

_COLUMNS = ("subject", "relation", "object", "label")
_NOTES = ("cluster", "fact", "source", "url", "topic", "area", "difficulty")
_LONGEST_LABEL = 40
# As people and spreadsheets write it, with or without a remark after it.
_SAYS_TRUE = re.compile(r"(?i)\W*(?:true|yes|correct|right|t|y|1|1[.,]0+)(?:\W*|(?:[,;:.] | [-–—] | ?\().*)")


def _digest(*parts: str) -> str:
    return hashlib.sha256("\t".join(parts).encode("utf-8", "replace")).hexdigest()[:12]


def question_id(subject: str, relation: str, object_: str) -> str:
    """Equal for the same question in any key."""
    return _digest(fold(subject), relation, fold(object_))


def pair_id(first: str, second: str) -> str:
    """Equal for a pair of terms and its reverse."""
    return _digest(*sorted((fold(first), fold(second))))


def _id_of(row: KeyRow) -> str:
    return question_id(row.subject, row.relation, row.object)


def key_digest(rows: Sequence[KeyRow]) -> str:
    """Equal for keys with the same questions and labels, in whatever order."""
    return _digest(*sorted(f"{_id_of(row)} {row.label}" for row in rows))


def key_path(version: str) -> Path:
    if version not in VERSIONS:
        raise InputError(f"There is no version {version[:20]} of the built-in key; choose {' or '.join(VERSIONS)}.")
    return FOLDER / f"key-{version}.tsv"


@cache
def bundled_rows(path: Path) -> Sequence[KeyRow]:
    with xopen(path, encoding="utf-8", newline="", threads=0) as file:
        return tuple(KeyRow(**row) for row in csv.DictReader(file, delimiter="\t"))


def built_in_key(version: str = VERSION) -> Sequence[KeyRow]:
    """Each true claim is followed by its wrong twin, and every stretch has the mixture of the whole."""
    return bundled_rows(key_path(version))


def read_key(path: Path) -> list[KeyRow]:
    """A user's key, in an order that is fixed by its content and whose every start is a fair sample."""
    rows: dict[str, tuple[int, KeyRow]] = {}
    for line, row in _rows(path):
        first_line, first = rows.setdefault(_id_of(row), (line, row))
        if (first.label == TRUE) != (row.label == TRUE):
            raise InputError(f"Lines {first_line} and {line} of {path.name} answer one question both ways; remove one.")
        if len(rows) > MAX_QUESTIONS:
            raise InputError(f"{path.name} has more than the limit of {MAX_QUESTIONS:,} questions; split it.")
    if not rows:
        raise InputError(f"{path.name} has no questions; it needs the columns {', '.join(_COLUMNS)}, and rows below.")
    key = [row for _, row in rows.values()]
    if all(row.label != TRUE for row in key):
        labels = ", ".join(sorted({row.label for row in key})[:5])
        raise InputError(
            f"No row of {path.name} has the label true (it has {labels}); write true where the answer is yes, "
            "since any other label means no."
        )
    return evenly_mixed(key)


def _rows(path: Path) -> Iterator[tuple[int, KeyRow]]:
    with open_tables(path, lambda columns: set(_COLUMNS) <= set(columns)) as tables:
        for table in tables:
            for line, cells in table if table.columns else ():
                given = dict(zip(table.columns or (), (tidy(unguarded(cell)) for cell in cells), strict=False))
                # A lone cell is a note or a subheading.
                if sum(bool(given[column]) for column in _COLUMNS) > 1:
                    yield line, _row(given, f"Line {line} of {path.name}")


def _row(given: dict[str, str], place: str) -> KeyRow:
    for column in _COLUMNS:
        if not fold(given[column]) and (column != "relation" or not given[column]):
            raise InputError(f"{place} has no {column}; fill it in, or remove the row.")
        if len(given[column]) > MAX_TERM_LENGTH:
            raise InputError(f"{place} has a {column} of over {MAX_TERM_LENGTH} characters; give only its name.")
    claim = stated(Term(given["subject"]), given["relation"], Term(given["object"]), None)
    if claim.relation not in RELATIONS:
        raise InputError(
            f"{place} has the relation {given['relation'][:60]!r}, which an exam cannot ask about; "
            f"choose from {', '.join(RELATIONS)}."
        )
    label = TRUE if _SAYS_TRUE.fullmatch(given["label"]) else given["label"].casefold()[:_LONGEST_LABEL]
    notes = {column: given.get(column, "")[:MAX_TERM_LENGTH] for column in _NOTES}
    row = KeyRow(claim.subject.text, claim.relation, claim.object.text, label, **notes)
    return replace(row, cluster=row.cluster or pair_id(row.subject, row.object))


def evenly_mixed(rows: Sequence[KeyRow], seed: str = "") -> list[KeyRow]:
    """Shuffles whole clusters, and spreads each sort of them evenly over the result.

    The order comes from hashes, so it depends neither on the order given nor on Python's version.
    """
    clusters: dict[str, list[KeyRow]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.label != TRUE, _id_of(row))):
        clusters[row.cluster].append(row)
    sorts: dict[tuple[tuple[str, ...], ...], list[list[KeyRow]]] = defaultdict(list)
    for cluster in sorted(clusters.values(), key=lambda cluster: _digest(seed, _id_of(cluster[0]))):
        sorts[tuple((row.relation, row.label, row.area, row.difficulty) for row in cluster)].append(cluster)
    placed = [((place + 0.5) / len(alike), cluster) for alike in sorts.values() for place, cluster in enumerate(alike)]
    placed.sort(key=lambda each: (each[0], _digest(seed, _id_of(each[1][0]))))
    return [row for _, cluster in placed for row in cluster]
