"""CauseNet, as JSON lines or as one JSON list."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from medprobe.errors import InputError
from medprobe.files.streams import open_text
from medprobe.progress import Progress
from medprobe.reference.builder import GraphBuilder

MARK = re.compile(r'"causal_relation"\s{0,100}:\s{0,100}')
_BLOCK = 1 << 22
_LONGEST_RELATION = 1 << 14
_DECODER = json.JSONDecoder()


def _concept(relation: Any, role: str) -> str:
    end = relation.get(role) if isinstance(relation, dict) else None
    name = end.get("concept") if isinstance(end, dict) else None
    return name.replace("_", " ") if isinstance(name, str) else ""


def _relation_at(text: str, position: int) -> tuple[str, str]:
    try:
        relation = _DECODER.raw_decode(text[position : position + _LONGEST_RELATION])[0]
    except (ValueError, RecursionError):
        relation = None
    return _concept(relation, "cause"), _concept(relation, "effect")


def _batches(stream: TextIO, name: str) -> Iterator[list[tuple[str, str]]]:
    # Nearly all of the file is source sentences, megabytes for some relations, so only the relations are decoded.
    text, last = "", ""
    while block := stream.read(_BLOCK):
        text += block
        last = block.rstrip()[-1:] or last
        settled = max(0, len(text) - 2 * _LONGEST_RELATION)
        yield [_relation_at(text, mark.end()) for mark in MARK.finditer(text) if mark.start() < settled]
        text = text[settled:]
    if last not in ("}", "]"):
        raise InputError(f"{name} ends in the middle of a record; download it again.")
    yield [_relation_at(text, mark.end()) for mark in MARK.finditer(text)]


def read_causenet(path: Path, builder: GraphBuilder, progress: Progress) -> None:
    """Add every relation as a "causes" edge."""
    with open_text(path, progress, f"Reading {path.name}") as stream:
        for pairs in _batches(stream, path.name):
            builder.add_edges(
                builder.by_name.column([cause for cause, _ in pairs]),
                builder.relations.column(["causes"] * len(pairs)),
                builder.by_name.column([effect for _, effect in pairs]),
            )
