"""Read claims from a file or from pasted text. The content decides the format, never the name."""

import io
import re
from itertools import groupby, islice
from pathlib import Path
from typing import BinaryIO

from medprobe.claims import Skipped
from medprobe.errors import InputError
from medprobe.files import limits
from medprobe.files.streams import check_unpacked_size, decoded, open_text
from medprobe.files.tables import read_sheet, read_table, split_rows
from medprobe.files.workbook import is_workbook, open_sheets
from medprobe.parsing.reasoning import blank_reasoning
from medprobe.progress import Progress, silent
from medprobe.readers import dot
from medprobe.readers.graphml import add_graphml
from medprobe.readers.json import add_json
from medprobe.readers.lines import LineReader, states_a_claim
from medprobe.readers.reading import Reading, too_many_rows
from medprobe.readers.tables import add_table, is_header, is_triple

PASTED = "pasted text"
_HOW = (
    "give it a header such as cause,effect or disease,drug or subject,relation,object, "
    "or write lines such as “smoking -> emphysema”"
)
_MOST_LINES = 20 * limits.MAX_CLAIMS
_HEAD_CHARACTERS = 100_000


def _add_workbook(reading: Reading, path: Path, progress: Progress) -> None:
    # Cell markup makes a workbook several times larger than the same rows as text.
    with open_sheets(path, 4 * limits.MAX_CLAIM_FILE_BYTES, limits.MAX_CLAIMS) as sheets:
        parts: list[tuple[str, Reading]] = []
        for title, rows in sheets:
            progress(f"Reading sheet {len(parts) + 1}", len(parts), len(sheets))
            table, part = read_sheet(rows, is_header), Reading()
            if table.columns is not None:
                add_table(part, table)
            else:
                lines = LineReader(part)
                for number, cells in table:
                    lines.add(number, "\t".join(filter(None, cells)))
            parts.append((title, part))
            if sum(len(part.claims) + len(part.skipped) for _, part in parts) > limits.MAX_CLAIMS:
                raise too_many_rows()
    # Other sheets of medprobe's own export repeat the pairs, including those that the model denied.
    own = [(title, part) for title, part in parts if title.lower() == "claims" and part.claims]
    used = own or [(title, part) for title, part in parts if part.claims] or parts[:1]
    for title, part in parts:
        if (title, part) in used:
            where = f"sheet {title}: " if len(used) > 1 else ""
            reading.has_header |= part.has_header
            reading.claims += part.claims
            reading.skipped += [Skipped(item.line, where + item.reason) for item in part.skipped]
            reading.warnings += [warning for warning in part.warnings if warning not in reading.warnings]
        elif part.claims or part.skipped:
            reading.warn(f"The sheet “{title}” was not read as claims.")


def _add_prose(reading: Reading, text: str, concept: str | None) -> None:
    """Lines and Markdown tables in any mixture, each table under its own header."""
    lines = LineReader(reading, concept)
    numbered = enumerate(text.split("\n"), 1)
    for in_table, group in groupby(numbered, key=lambda item: item[1].lstrip().startswith("|")):
        if not in_table:
            for number, line in group:
                if line.strip():
                    lines.add(number, line)
            continue
        numbers, block = zip(*group, strict=True)
        add_table(reading, read_sheet(split_rows(block, "|", numbers[0]), is_header))


def _refuse_too_many_lines(text: str, row: str, allowed: int = limits.MAX_CLAIMS) -> None:
    """Counting what matches `row` is far quicker than reading up to the limit."""
    if text.count("\n") > _MOST_LINES or next(islice(re.finditer(row, text), allowed, None), None):
        raise too_many_rows()


def _add_text(reading: Reading, text: str, name: str, concept: str | None) -> None:
    text = blank_reasoning(text)
    head = text[:_HEAD_CHARACTERS].lstrip()
    if opening := dot.OPENING.match(text):
        dot.add_dot(reading, text, opening.end())
        return
    # JSON and XML may spread a claim over many lines, and a table has a header.
    structured = head.startswith(("{", "[", "<"))
    _refuse_too_many_lines(text, r"\n\{" if structured else r"\w.*", limits.MAX_CLAIMS + 1)
    if head.startswith("<") and re.search(r"<(?:\w+:)?graphml|<!DOCTYPE graphml|<!ENTITY", head):
        add_graphml(reading, text, name)
        return
    if not head.startswith(("{", "[")) and not re.search(r"(?m)^[ \t]*\|", head):
        table = read_table(io.StringIO(text), is_header)
        # One such line may be a title; several mean that the "header" is just a line among other claims.
        claims_above = sum(states_a_claim(" ".join(cells)) or is_triple(cells) for _, cells in table.above)
        if table.columns is not None and claims_above < 2:
            add_table(reading, table)
            return
    text = add_json(reading, text)
    # One match for each arrow, or else for the line.
    _refuse_too_many_lines(text, r"(?m)->|→|^(?![^\n]*(?:->|→)|\|).*?\w")
    _add_prose(reading, text, concept)
    reading.claims.sort(key=lambda claim: claim.line or 0)
    reading.skipped.sort(key=lambda item: item.line or 0)


def _finished(reading: Reading, name: str) -> Reading:
    if reading.claims:
        return reading
    fix = "fill in both names of each row under the header" if reading.has_header else _HOW
    if not reading.skipped:
        raise InputError(f"There are no claims in {name}; {fix}.")
    first = reading.skipped[0]
    raise InputError(f"No claim could be read from {name} (line {first.line}: {first.reason}); {fix}.")


def read_claims(path: Path, progress: Progress = silent, *, concept: str | None = None, name: str = "") -> Reading:
    """The claims in a file, which may be compressed. Raises `InputError` if there are none.

    `concept` is what a bare heading such as "Causes" is about, and `name` is what messages call the file.
    """
    reading, name = Reading(), name or path.name
    if is_workbook(path):
        _add_workbook(reading, path, progress)
    else:
        with open_text(path, progress, "Reading the claims", limit=limits.MAX_CLAIM_FILE_BYTES) as stream:
            text = stream.read()
        _add_text(reading, text.rstrip("\x00\x1a"), name, concept)
    return _finished(reading, name)


def read_pasted(text: str, concept: str | None = None) -> Reading:
    """The claims in text from the clipboard."""
    if len(text) > limits.MAX_CLAIM_FILE_BYTES:
        limit = limits.megabytes(limits.MAX_CLAIM_FILE_BYTES)
        raise InputError(f"The text is longer than the limit of {limit}; paste it in parts.")
    reading = Reading()
    _add_text(reading, re.sub(r"\r\n?|[\u2028\u2029]", "\n", text.removeprefix("\ufeff")), "the text", concept)
    return _finished(reading, "the text")


def read_piped(stream: BinaryIO, concept: str | None = None) -> Reading:
    """The claims in text from standard input."""
    data = stream.read(limits.MAX_CLAIM_FILE_BYTES + 1)
    check_unpacked_size("The input", len(data), len(data), limits.MAX_CLAIM_FILE_BYTES)
    return read_pasted("".join(decoded([data], "The input")), concept)
