"""BIOS, the paper's reference graph. Its files have no headers, so each is known by the shape of its rows.

Terms:          cid|tid|term|lang|tty (the last may be missing), or cid, tid, term, tty, lang with tabs
Triplets:       id|head cid|head term|relation id|relation name|tail cid|tail term
Relations:      id|head cid|tail cid|relation id
Relation names: relation id|lang|name
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from medprobe.errors import InputError
from medprobe.files.limits import MAX_LINE_CHARACTERS
from medprobe.files.streams import open_text
from medprobe.progress import Progress
from medprobe.reference.builder import UNREADABLE, GraphBuilder, Numbering

Role = Literal["terms", "triplets", "relations", "relation_names"]

UNUSED_FILES = re.compile(r"(?:definitions|semantictype)[\w-]*\.txt(?:\.\w+)?", re.IGNORECASE)
_ID = re.compile(r"[A-Za-z_:]{0,12}\d{1,20}")
_ENGLISH = frozenset({"ENG", "eng", "EN", "en"})
_LANGUAGES = _ENGLISH | {"CHS", "chs", "CHI", "ZH", "zh"}
_PREFERRED = frozenset({"PT", "PN", "pt", "preferred"})
# For a release without its file of relation names.
_KNOWN_RELATIONS = {
    "1": "is a",
    "2": "reverse is a",
    "5": "may treat",
    "6": "reverse may treat",
    "11": "may cause",
    "12": "reverse may cause",
}
_COLUMNS = {"triplets": (1, 4, 5), "relations": (1, 3, 2)}
_BLOCK = 1 << 21


@dataclass(frozen=True, slots=True)
class BiosFile:
    path: Path
    role: Role
    delimiter: str
    width: int


def _role(cells: list[str]) -> Role | None:
    def is_id(index: int) -> bool:
        return _ID.fullmatch(cells[index]) is not None

    if len(cells) == 3 and is_id(0) and cells[1] in _LANGUAGES:
        return "relation_names"
    if len(cells) in (4, 5) and is_id(0) and not _LANGUAGES.isdisjoint(cells[3:]):
        return "terms"
    if len(cells) == 7 and is_id(1) and is_id(5):
        return "triplets"
    if len(cells) >= 4 and is_id(1) and is_id(2) and cells[3].isdigit():
        return "relations"
    return None


def recognise(path: Path, lines: Sequence[str]) -> BiosFile | None:
    """What a file is, if at least half of its first lines have one of the shapes."""
    shapes = Counter(
        BiosFile(path, role, delimiter, len(cells))
        for delimiter in "|\t"
        for line in lines
        if (role := _role(cells := line.split(delimiter)))
    )
    return next((shape for shape, count in shapes.most_common(1) if 2 * count >= len(lines)), None)


def _blocks(file: BiosFile, progress: Progress) -> Iterator[str]:
    """Whole lines, some megabytes at a time, without the last line feed."""
    with open_text(file.path, progress, f"Reading {file.path.name}") as stream:
        while block := stream.read(_BLOCK):
            rest = stream.readline(MAX_LINE_CHARACTERS)
            if len(rest) == MAX_LINE_CHARACTERS:
                raise InputError(f"{file.path.name} has a line of millions of characters; check that it is from BIOS.")
            yield (block + rest).removesuffix("\n")


def _rows(file: BiosFile, progress: Progress) -> Iterator[list[str]]:
    for block in _blocks(file, progress):
        for line in block.split("\n"):
            yield line.split(file.delimiter)


def _cells(block: str, file: BiosFile, builder: GraphBuilder) -> list[str]:
    """The cells of all whole rows, with a line feed between rows. Splitting a block at once makes it fast."""
    joint = f"{file.delimiter}\n{file.delimiter}"
    cells = block.replace("\n", joint).split(file.delimiter)
    stride, breaks = file.width + 1, block.count("\n")
    if len(cells) + 1 == stride * (breaks + 1) and cells[file.width :: stride].count("\n") == breaks:
        return cells
    lines = [line for line in block.split("\n") if line.strip()]
    whole = [line for line in lines if line.count(file.delimiter) == file.width - 1]
    builder.left_out["unreadable"] += len(lines) - len(whole)
    return joint.join(whole).split(file.delimiter) if whole else []


def read_bios(files: Sequence[BiosFile], builder: GraphBuilder, progress: Progress) -> None:
    """Add the relations, then the English terms of the concepts that occur in them."""
    edge_files = [file for file in files if file.role in _COLUMNS]
    term_files = [file for file in files if file.role == "terms"]
    if not (edge_files and term_files):
        missing = "ConceptTerms.txt" if edge_files else "RelationTriplets.txt or Relations.txt"
        raise InputError(f"{files[0].path.name} looks like a part of BIOS; give {missing} together with it.")
    names = dict(_KNOWN_RELATIONS)
    for file in files:
        if file.role == "relation_names":
            names |= {row[0]: row[2] for row in _rows(file, progress) if len(row) == 3 and row[1] in _ENGLISH}

    concepts = Numbering(lambda cid: builder.unnamed_concept(cid) if _ID.fullmatch(cid) else UNREADABLE)
    by_id = Numbering(lambda key: builder.relations[names.get(key, f"relation {key}") if key.isdigit() else ""])
    for file in edge_files:
        relations = by_id if file.role == "relations" else builder.relations
        for block in _blocks(file, progress):
            cells = _cells(block, file, builder)
            heads, labels, tails = (cells[column :: file.width + 1] for column in _COLUMNS[file.role])
            builder.add_edges(concepts.column(heads), relations.column(labels), concepts.column(tails))

    named = 0
    for file in term_files:
        trailing = file.width - 3
        for row in _rows(file, progress):
            concept, marks = concepts.get(row[0], UNREADABLE), row[-trailing:]
            if concept != UNREADABLE and not _ENGLISH.isdisjoint(marks):
                # A term may itself hold the delimiter.
                term = file.delimiter.join(row[2:-trailing])
                builder.add_label(concept, term, preferred=not _PREFERRED.isdisjoint(marks))
                named += 1
    if not named:
        raise InputError(
            f"{term_files[0].path.name} has no English term for any concept in {edge_files[0].path.name}; "
            "give files of the same BIOS release."
        )
