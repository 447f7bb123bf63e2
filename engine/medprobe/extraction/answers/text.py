"""Claims in free text: a list of claims line by line, or an answer as a chatbot wrote it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from medprobe.claims import Skipped
from medprobe.errors import InputError
from medprobe.extraction.answers.notation import NOT_PLAIN, Notation, is_furniture, is_notation, skip_line
from medprobe.extraction.answers.preparing.outline import Line, lines_of, unwrapped
from medprobe.extraction.answers.preparing.turns import turns_of
from medprobe.extraction.answers.prose import add_prose
from medprobe.extraction.answers.record import Answer, Span, line_at, new_answer, unread, unread_terms
from medprobe.extraction.files.tables import add_table, is_header
from medprobe.extraction.reading import Reading, excerpt
from medprobe.files.limits import MAX_ANSWER_CHARACTERS
from medprobe.files.tables import read_sheet, split_rows
from medprobe.parsing.folding import tidy

_UNREAD = "holds medical terms but gave no claim"
UNREAD_TERMS = "holds terms that are in no claim"
_SAMPLED_LINES = 300
_WORDS_IN_CELL = 5


def too_long(length: int) -> InputError:
    return InputError(
        f"The text has {length:,} characters, and the limit for an answer is {MAX_ANSWER_CHARACTERS:,}; "
        "check it in parts, or give its claims as a table or as lines such as “smoking -> emphysema”."
    )


def add_text(
    reading: Reading, text: str, concept: str | None = None, written: str | None = None, *, is_answer: bool = False
) -> None:
    """Add the claims in `text`. `written` is the text before any part of it, such as JSON, was blanked out.

    Lines such as "a causes b" are a list whose names stay as written, unless in an answer they end with full stops.
    """
    lines = [line for line in lines_of(text) if line.text.strip()]
    is_short = len(text) <= MAX_ANSWER_CHARACTERS
    has_stops = any(line.text.rstrip().endswith(".") for line in lines)
    is_prose = is_short and ((is_answer and has_stops) or _is_copied(text, lines))
    is_list = _is_list(lines, len(reading.claims), sentences=not is_prose)
    if not is_list and not is_short:
        raise too_long(len(text))
    notation = Notation(reading, in_list=is_list, can_defer=is_short)
    rest = list(_beside_tables(reading, lines, notation))
    answer = new_answer(written or text, tidy(concept or "") or None, is_prose=not is_list)
    if rest and sum(len(line.text) for line in rest) <= MAX_ANSWER_CHARACTERS:
        add_prose(reading, answer, text, {line.number for line in rest}, notation)
    if is_list or not (reading.claims or answer["sentences"]):
        stated = {claim.line for claim in reading.claims} | {item.line for item in reading.skipped}
        for line in rest:
            if line.number not in stated and not _is_title(line):
                skip_line(reading, line.number, line.text)
    if is_short:
        keep_text(reading, answer)
    if not is_list and answer["sentences"]:
        list_unread(reading, answer)


def keep_text(reading: Reading, answer: Answer) -> None:
    """Keep the text with its claims. One that was read from a whole line is marked by that line."""
    spans = {line.number: _span_of(line) for line in lines_of(answer["text"]) if line.text.strip()}
    whole = {claim.line for claim in reading.claims if claim.span is None}
    whole |= {item.line for item in reading.skipped if not item.reason.startswith(NOT_PLAIN)}
    reading.claims = [replace(claim, span=claim.span or spans.get(claim.line or 0)) for claim in reading.claims]
    answer["sentences"] = sorted([*answer["sentences"], *(spans[line] for line in whole if line and line in spans)])
    reading.answer = answer


def list_unread(reading: Reading, answer: Answer) -> None:
    """List each sentence that gave no claim as skipped, keeping any reason that its line already has."""
    reasons = {item.line: item for item in reading.skipped if not item.reason.startswith((_UNREAD, UNREAD_TERMS))}
    reading.skipped = []
    for start, end in unread(answer, reading.claims):
        line = line_at(answer["text"], start)
        plain = Skipped(line, f"{_UNREAD}: {excerpt(answer['text'][start:end])}")
        reading.skipped.append(reasons.get(line, plain))
    text = answer["text"]
    for line, spans in groupby(unread_terms(answer, reading.claims), key=lambda span: line_at(text, span[0])):
        terms = ", ".join(dict.fromkeys(excerpt(text[start:end]) for start, end in spans))
        reading.skipped.append(Skipped(line, f"{UNREAD_TERMS}: {terms}"))
    reading.skipped.sort(key=lambda item: item.line or 0)


def _is_copied(text: str, lines: Sequence[Line]) -> bool:
    """Whether it is a conversation or wrapped prose, in which no line can be read alone."""
    first_lines = (line.text.partition("\n")[0] for line in unwrapped(lines) if "\n" in line.text)
    return bool(turns_of(text)[0]) or any(
        not is_notation(line, sentences=True) and not is_furniture(line) for line in first_lines
    )


def _span_of(line: Line) -> Span:
    return line.start + len(line.text) - len(line.text.lstrip()), line.start + len(line.text.rstrip())


def _is_title(line: Line) -> bool:
    return line.text.lstrip().startswith("#") or line.text.rstrip("*_ ").endswith(":")


def _is_row(line: Line) -> bool:
    return line.text.lstrip().startswith("|")


def _has_header(rows: Sequence[Line]) -> bool:
    return any(is_header(cells) for _, cells in split_rows([row.text for row in rows[:3]], "|"))


def _is_list(lines: Sequence[Line], found: int, *, sentences: bool) -> bool:
    """Whether at least half of the text spells its claims out."""
    listed, prose = found, 0
    sample = islice((line for line in lines if not is_furniture(line.text)), _SAMPLED_LINES)
    for in_table, group in groupby(sample, key=_is_row):
        run = list(group)
        count = (
            len(run)
            if in_table and _names_its_claims(run)
            else sum(is_notation(line.text, sentences=sentences) for line in run)
        )
        listed, prose = listed + count, prose + len(run) - count
    return listed >= prose


def _names_its_claims(rows: Sequence[Line]) -> bool:
    """Whether a table's header says what the claims are, and its cells are names rather than descriptions."""
    if not _has_header(rows):
        return False
    (_, header), *body = split_rows([row.text for row in rows[:_SAMPLED_LINES]], "|")
    places = [place for place in range(len(header)) if not is_header(header[:place] + header[place + 1 :])]
    cells = [cells[place] for _, cells in body for place in places if place < len(cells)]
    wordy = sum(len(cell.split()) > _WORDS_IN_CELL or bool(re.search(r", |\([^:]*\)", cell)) for cell in cells)
    return (wordy * 4 <= len(cells) and not re.search(r"(?i)\bindication", " ".join(header))) or len(rows) > 100


def _beside_tables(reading: Reading, lines: Sequence[Line], notation: Notation) -> Iterator[Line]:
    """Reads the tables of claims and, in a list, the lines in a notation; gives the other lines."""
    for in_table, group in groupby(lines, key=_is_row):
        run = list(group)
        if in_table and _names_its_claims(run):
            add_table(reading, read_sheet(split_rows([line.text for line in run], "|", run[0].number), is_header))
        elif notation.in_list:
            yield from (line for line in run if not notation.add(line.number, line.text))
        else:
            yield from (
                line
                for line in run
                if not (is_furniture(line.text) and notation.add(line.number, line.text)) or "--" in line.text
            )
