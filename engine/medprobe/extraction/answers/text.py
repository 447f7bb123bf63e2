"""Claims in free text: a list of claims line by line, or an answer as a chatbot wrote it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from medprobe.claims import MAX_TERM_LENGTH, Claim, Skipped, Term
from medprobe.errors import InputError
from medprobe.extraction.answers.concept import infer_concept
from medprobe.extraction.answers.cues import ADVICE, Role
from medprobe.extraction.answers.excerpts import Excerpt, excerpt_of
from medprobe.extraction.answers.items import Items
from medprobe.extraction.answers.links import Link
from medprobe.extraction.answers.naming.names import CONDITION, Name, known_name
from medprobe.extraction.answers.naming.terms import Names
from medprobe.extraction.answers.notation import NOT_PLAIN, Notation, is_furniture, is_notation, skip_line
from medprobe.extraction.answers.outline import Block, Line, lines_of, outline_of
from medprobe.extraction.answers.record import Answer, Span, line_at, new_answer, unread
from medprobe.extraction.answers.scope import Scope
from medprobe.extraction.answers.sections import Sections
from medprobe.extraction.files.tables import add_table, is_header
from medprobe.extraction.reading import Reading, excerpt
from medprobe.files.limits import MAX_ANSWER_CHARACTERS
from medprobe.files.tables import read_sheet, split_rows
from medprobe.parsing.folding import tidy

_UNREAD = "holds medical terms but gave no claim"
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

    In a file, lines such as "a causes b" are a list whose names stay as written; in an answer they are prose.
    """
    lines = [line for line in lines_of(text) if line.text.strip()]
    is_short = len(text) <= MAX_ANSWER_CHARACTERS
    is_list = _is_list(lines, len(reading.claims), sentences=not is_answer)
    if not is_list and not is_short:
        raise too_long(len(text))
    notation = Notation(reading, in_list=is_list, can_defer=is_short)
    rest = list(_beside_tables(reading, lines, notation))
    answer = new_answer(written or text, tidy(concept or "") or None, is_prose=not is_list)
    if rest and sum(len(line.text) for line in rest) <= MAX_ANSWER_CHARACTERS:
        _add_prose(reading, answer, text, rest, notation)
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
    reasons = {item.line: item for item in reading.skipped if not item.reason.startswith(_UNREAD)}
    reading.skipped = []
    for start, end in unread(answer, reading.claims):
        line = line_at(answer["text"], start)
        plain = Skipped(line, f"{_UNREAD}: {excerpt(answer['text'][start:end])}")
        reading.skipped.append(reasons.get(line, plain))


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


def _named(concept: str) -> Name:
    known = known_name(concept)
    return known if known and (known.is_condition or known.is_treatment) else Name(concept, CONDITION, "coined")


def _add_prose(reading: Reading, answer: Answer, text: str, lines: list[Line], notation: Notation) -> None:
    def other_notation(block: Block, scope: Scope) -> bool:
        """In a list of drugs or symptoms an arrow only sets off a remark."""
        causal = all(frame.role in (Role.CAUSE, Role.EFFECT, Role.OTHER) for frame in scope.frames)
        return (
            not notation.in_list
            and block.kind != "table"
            and causal
            and notation.add(block.line.number, block.line.text)
        )

    given, blocks = answer["concept"], outline_of(text, lines)
    names = Names([excerpt_of(text, line.start, line.start + len(line.text)) for line in lines])
    concept = _named(given) if given else infer_concept(blocks, names)
    scope = Scope(drugs=(concept,)) if concept and concept.is_treatment else Scope(concept)
    items = Items(names)
    Sections(items, other_notation).read(blocks, scope)
    links = sorted(items.links, key=lambda each: each.span or (0, 0))
    reading.claims += _claims(links, concept, text)
    for sentence in items.sentences:
        start, end = sentence.span
        if any(each.span and start <= each.span[0] < end for each in links) or _holds_terms(sentence, names, concept):
            answer["sentences"].append((start, end))
    answer["concept"], answer["inferred"] = concept.text if concept else None, bool(concept) and not given


def _holds_terms(sentence: Excerpt, names: Names, concept: Name | None) -> bool:
    """Advice that names only the concept has left nothing unread."""
    found = names.sure(sentence)
    is_advice = ADVICE.search(sentence.text.lower()) or sentence.text.endswith("?")
    others = [name for name in found if not concept or name.key != concept.key]
    return any(name.is_condition or "drug" in name.kinds for name in others) if is_advice else bool(found)


def _claims(links: Sequence[Link], concept: Name | None, text: str) -> list[Claim]:
    """One wording for each condition, so that "HF" and "heart failure" make one node. A line states a claim once."""
    wordings = {concept.key: concept.text} if concept else {}
    claims: dict[object, Claim] = {}
    for each in links:
        subject, object_ = (
            Term((wordings.setdefault(name.key, name.text) if name.is_condition else name.text)[:MAX_TERM_LENGTH])
            for name in (each.subject, each.object)
        )
        claim = Claim(subject, each.relation, object_, line=each.span and line_at(text, each.span[0]), span=each.span)
        claims.setdefault((claim.key, claim.line), claim)
    return list(claims.values())
