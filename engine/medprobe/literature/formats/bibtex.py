"""BibTeX, as reference managers and databases export it."""

import logging
import re
from collections.abc import Iterable, Iterator

from bibtexparser.entrypoint import parse_string
from pylatexenc.latex2text import LatexNodes2Text

from medprobe.claims import Skipped
from medprobe.literature.formats.fields import record_of
from medprobe.literature.records import MAX_RECORD_CHARACTERS, Entry

_OPENING = re.compile(r"\s*@(\w+)\s*[{(]")
_NO_RECORDS = ("string", "comment", "preamble")
# Exports leave these bare, and LaTeX would drop "50% of patients" as a comment.
_BARE_SIGN = re.compile(r"(?<!\\)[%&#]")
_LATEX = LatexNodes2Text(math_mode="text")
# A broken entry is reported as skipped instead.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


def _plain(text: str) -> str:
    text = re.sub(r"\$?_\{?(\d+)\}?\$", r"\1", text)
    if "\\" not in text:
        return re.sub("[{}]", "", text)
    return str(_LATEX.latex_to_text(_BARE_SIGN.sub(r"\\\g<0>", text)))


def _entry(line: int, text: str) -> Entry:
    if len(text) > 2 * MAX_RECORD_CHARACTERS:
        return Skipped(line, f"longer than the limit of {MAX_RECORD_CHARACTERS:,} characters")
    library = parse_string(text)
    if not library.entries:
        return Skipped(line, "not a well-formed BibTeX entry")
    values = {field.key.lower(): str(field.value) for field in library.entries[0].fields}
    if values.get("eprinttype", "").lower() in ("pubmed", "pmid"):
        values.setdefault("pmid", values.get("eprint", ""))
    try:
        prose = {key: _plain(values[key]) for key in ("title", "abstract") if key in values}
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        return Skipped(line, "LaTeX that cannot be read")
    wanted = ("pmid", "pubmed-id", "year", "date", "doi", "type", "document_type")
    return record_of(line, {key: re.sub(r"[{}\\]", "", values[key]) for key in wanted if key in values} | prose)


def read_bibtex(lines: Iterable[str]) -> Iterator[Entry]:
    """One entry at a time, so that a broken one or a repeated key costs no other."""
    held: list[str] = []
    first = size = 0
    for number, line in enumerate(lines, 1):
        if opening := _OPENING.match(line):
            if first:
                yield _entry(first, "".join(held))
            first, held, size = 0 if opening[1].lower() in _NO_RECORDS else number, [], 0
        if first and size <= 2 * MAX_RECORD_CHARACTERS:
            held.append(line)
            size += len(line)
    if first:
        yield _entry(first, "".join(held))
