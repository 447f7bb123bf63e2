"""Tell from its content what kind of file of records this is."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from medprobe.errors import InputError
from medprobe.files import limits
from medprobe.files.streams import bounded_lines, open_text
from medprobe.files.tables import Table, open_tables, read_table, split_at_headers
from medprobe.files.workbook import is_workbook
from medprobe.literature.formats import fields as read_fields
from medprobe.literature.formats import plain as read_plain
from medprobe.literature.formats import tagged as read_tagged
from medprobe.literature.formats import xml as read_xml
from medprobe.literature.records import Entry
from medprobe.progress import Progress

_HEAD = 1 << 16
_CHUNK = 1 << 20
_MEDLINE = re.compile(r"^[ \t\ufeff]*PMID\s?[-\u2013]\s*\d", re.MULTILINE)
_RIS = re.compile(r"^[ \t\ufeff]*TY\s{1,2}[-\u2013]\s*\w", re.MULTILINE)
_WEB_OF_SCIENCE = re.compile(r"^\ufeff?PT [A-Z] *\n[A-Z][A-Z0-9] ", re.MULTILINE)
_ENDNOTE = re.compile(r"^\ufeff?%0 \w", re.MULTILINE)
_BIBTEX = re.compile(r"^[ \t]*@\w+\s*\{[^,\n]*,\s*[\w-]+\s*=", re.MULTILINE)
_PLAIN = re.compile(r"^PMID: *\d+ *(\[.*)?$", re.MULTILINE)
_JSON = re.compile(r'\{\s*["}]|\[\s*[\[{"\]]')
_JSON_LINE = re.compile(r'^[ \t]*\{\s*".*\}[ \t]*\n\s*(?:\{|\Z)', re.MULTILINE)


def _unknown(name: str) -> InputError:
    return InputError(
        f"{name} is not a file of records that medprobe knows; give PubMed XML, MEDLINE, RIS, PubMed's abstract text, "
        "a Web of Science, EndNote or BibTeX export, JSON, JSON Lines, or a table with a title or abstract column."
    )


def _table_entries(tables: Iterator[Table], name: str) -> Iterator[Entry]:
    before: list[Entry] = []
    for table in tables:
        if table.columns is not None:
            return chain(before, read_fields.read_tables(chain([table], tables)))
        before += read_fields.read_tables([table])
    raise _unknown(name)


@contextmanager
def open_entries(path: Path, progress: Progress, *, prose: bool = False) -> Iterator[tuple[str, Iterator[Entry]]]:
    """The name of the file's format, and its entries as a stream. With `prose`, bare paragraphs are records too."""
    name, stage = path.name, f"Reading {path.name}"
    if path.is_file() and is_workbook(path):
        with open_tables(path, read_fields.is_header, progress, stage) as tables:
            yield "Excel", _table_entries(tables, name)
        return
    with open_text(path, progress, stage) as text:
        head = text.read(_HEAD) + text.readline(limits.MAX_LINE_CHARACTERS)
        start = head.lstrip("\ufeff \t\n")
        chunks = chain([head], iter(lambda: text.read(_CHUNK), ""))
        lines = chain(io.StringIO(head), bounded_lines(text, name))
        if not start:
            raise InputError(f"{name} is empty; check that it is the right file.")
        if start.startswith("<") and not _MEDLINE.search(start):
            yield (
                "EndNote XML" if read_xml.ENDNOTE.search(start) else "PubMed XML",
                read_xml.read_articles(chunks, name),
            )
        elif not start.startswith("[") and _JSON_LINE.search(start[:_HEAD]):
            yield "JSON Lines", read_fields.read_json_lines(lines)
        elif _JSON.match(start):
            yield "JSON", read_fields.read_json(chunks, name)
        elif _RIS.search(start):
            yield "RIS", read_tagged.read_ris(lines)
        elif _MEDLINE.search(start):
            yield "MEDLINE", read_tagged.read_medline(lines)
        elif _WEB_OF_SCIENCE.search(start):
            yield "Web of Science", read_tagged.read_web_of_science(lines)
        elif _ENDNOTE.search(start):
            yield "EndNote", read_tagged.read_endnote(lines)
        elif _BIBTEX.search(start):
            from medprobe.literature.formats.bibtex import read_bibtex

            yield "BibTeX", read_bibtex(lines)
        elif _PLAIN.search(start):
            yield "PubMed abstract text", read_plain.read_abstract_text(lines)
        elif prose and read_table(io.StringIO(head), read_fields.is_header).columns is None:
            yield "text", read_plain.read_paragraphs(lines, by_line="\n\n" not in start.strip())
        else:
            first = read_table(lines, read_fields.is_header)
            if first.columns is None:
                raise _unknown(name)
            yield "table", read_fields.read_tables(split_at_headers(first, read_fields.is_header))
