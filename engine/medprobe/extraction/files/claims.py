"""Read claims from a file or from pasted text. The content decides the format, never the name."""

import io
import re
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from medprobe.claims import Skipped
from medprobe.errors import InputError
from medprobe.extraction.answers.doses import with_doses
from medprobe.extraction.answers.notation import add_lines, states_a_claim
from medprobe.extraction.answers.preparing.html import without_html
from medprobe.extraction.answers.preparing.prepared import is_english
from medprobe.extraction.answers.record import new_answer
from medprobe.extraction.answers.text import add_text, keep_text
from medprobe.extraction.files import dot
from medprobe.extraction.files.graphml import add_graphml
from medprobe.extraction.files.json import add_json
from medprobe.extraction.files.tables import add_fanned_rows, add_table, is_header, is_triple
from medprobe.extraction.reading import Helper, Reading, too_many_rows
from medprobe.extraction.situation.pairs import may_hold_hazards
from medprobe.extraction.situation.question import read_question
from medprobe.files import limits
from medprobe.files.streams import check_unpacked_size, decoded, open_text
from medprobe.files.tables import read_sheet, read_table
from medprobe.files.workbook import is_workbook, open_sheets
from medprobe.parsing.edges import with_cypher_nodes_named
from medprobe.parsing.reasoning import blank_reasoning
from medprobe.progress import Progress, silent

PASTED = "pasted text"
_HOW = (
    "give it a header such as cause,effect or disease,drug or subject,relation,object, "
    "or write lines such as “smoking -> emphysema”"
)
_NAME_IT = "it names no disease, so say what it is about (Options on the page, or --concept)."
_IN_ENGLISH = "give an answer in English on a disease's causes, symptoms, treatments or genes."
_OTHER_LANGUAGE = "it seems to be in another language, and medprobe reads only English. Translate it first."
_OR_A_LIST = f"If it is a list of claims, {_HOW}."
_WORDS_IN_A_ROW = re.compile(r"\w+ \w+ \w+")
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
            elif not add_fanned_rows(part, lines := list(table)):
                add_lines(part, ((number, "\t".join(filter(None, cells))) for number, cells in lines))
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
            reading.marks += part.marks
            reading.skipped += [Skipped(item.line, where + item.reason) for item in part.skipped]
            reading.warnings += [warning for warning in part.warnings if warning not in reading.warnings]
        elif part.claims or part.skipped:
            reading.warn(f"The sheet “{title}” was not read as claims.")


def _refuse_too_many_lines(text: str, row: str, allowed: int = limits.MAX_CLAIMS) -> None:
    """Counting what matches `row` is far quicker than reading up to the limit."""
    if text.count("\n") > _MOST_LINES or next(islice(re.finditer(row, text), allowed, None), None):
        raise too_many_rows()


def _add_text(reading: Reading, text: str, name: str, concept: str | None, *, is_answer: bool = False) -> None:
    written = (
        without_html(text)
        if "graphml" not in text[:_HEAD_CHARACTERS] and not text.lstrip().startswith(("{", "[{"))
        else text
    )
    text = blank_reasoning(written)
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
        if table.columns is None and table.delimiter == "\t" and add_fanned_rows(reading, list(table)):
            return
    text = add_json(reading, with_cypher_nodes_named(text))
    # One match for each arrow, or else for the line.
    _refuse_too_many_lines(text, r"(?m)->|→|^(?![^\n]*(?:->|→)|\|).*?\w")
    add_text(reading, text, concept, written, is_answer=is_answer)
    reading.claims.sort(key=lambda claim: claim.line or 0)
    reading.skipped.sort(key=lambda item: item.line or 0)


def _finished(reading: Reading, name: str, helper: Helper | None, question: str | None) -> Reading:
    if question and question.strip():
        if reading.answer is None:
            raise InputError(f"A question goes with an answer in words, and {name} is none; leave the question out.")
        reading.answer["asked"] = list(map(asdict, read_question(question)))
    if helper:
        helper(reading)
    if reading.claims:
        reading.claims = with_doses(reading.claims, reading.answer)
        return reading
    if (answer := reading.answer) and answer["is_prose"] and not reading.has_header:
        if not is_english(answer["text"]):
            raise InputError(f"No claim could be read from {name}; {_OTHER_LANGUAGE}")
        # Rows of bare names are a table that lacks its header, and no advice.
        if (question or _WORDS_IN_A_ROW.search(answer["text"])) and may_hold_hazards(answer):
            return reading
        is_unnamed = answer["sentences"] and not answer["concept"]
        raise InputError(f"No claim could be read from {name}; {_NAME_IT if is_unnamed else _IN_ENGLISH} {_OR_A_LIST}")
    fix = "fill in both names of each row under the header" if reading.has_header else _HOW
    if not reading.skipped:
        raise InputError(f"There are no claims in {name}; {fix}.")
    first = reading.skipped[0]
    raise InputError(f"No claim could be read from {name} (line {first.line}: {first.reason}); {fix}.")


def read_claims(
    path: Path,
    progress: Progress = silent,
    *,
    concept: str | None = None,
    name: str = "",
    helper: Helper | None = None,
    question: str | None = None,
) -> Reading:
    """The claims in a file, which may be compressed. Raises `InputError` if there are none.

    `concept` is what an answer is about, where the text should not decide, and `name` is what messages call the file.
    """
    reading, name = Reading(), name or path.name
    if is_workbook(path):
        _add_workbook(reading, path, progress)
    else:
        with open_text(path, progress, "Reading the claims", limit=limits.MAX_CLAIM_FILE_BYTES) as stream:
            text = stream.read()
        _add_text(reading, text.rstrip("\x00\x1a"), name, concept)
    return _finished(reading, name, helper, question)


def read_pasted(
    text: str, concept: str | None = None, helper: Helper | None = None, question: str | None = None
) -> Reading:
    """The claims in text from the clipboard."""
    if len(text) > limits.MAX_CLAIM_FILE_BYTES:
        limit = limits.megabytes(limits.MAX_CLAIM_FILE_BYTES)
        raise InputError(f"The text is longer than the limit of {limit}; paste it in parts.")
    reading = Reading()
    _add_text(reading, _with_plain_breaks(text), "the text", concept)
    return _finished(reading, "the text", helper, question)


def _with_plain_breaks(text: str) -> str:
    return re.sub(r"\r\n?|[\u2028\u2029]", "\n", text.removeprefix("\ufeff"))


def read_answer(
    text: str, concept: str | None = None, helper: Helper | None = None, question: str | None = None
) -> Reading:
    """The reader of every paste box. Unlike `read_pasted` it keeps a short text, even a table or JSON, to be marked."""
    if not text.strip():
        raise InputError("The box is empty; paste a chatbot's answer or a list of claims into it.")
    if len(text) > limits.MAX_ANSWER_CHARACTERS:
        return read_pasted(text, concept, helper, question)
    reading, text = Reading(), _with_plain_breaks(text)
    _add_text(reading, text, "the text", concept, is_answer=True)
    if reading.answer is None:
        keep_text(reading, new_answer(text, concept))
    return _finished(reading, "the text", helper, question)


def read_piped(
    stream: BinaryIO, concept: str | None = None, helper: Helper | None = None, question: str | None = None
) -> Reading:
    """The claims in text from standard input."""
    data = stream.read(limits.MAX_CLAIM_FILE_BYTES + 1)
    check_unpacked_size("The input", len(data), len(data), limits.MAX_CLAIM_FILE_BYTES)
    return read_pasted("".join(decoded([data], "The input")), concept, helper, question)
