"""Running text: PubMed's "Abstract (text)" export, and bare paragraphs."""

import re
from collections.abc import Iterable, Iterator

from medprobe.claims import Skipped
from medprobe.literature.records import MAX_RECORD_CHARACTERS, Entry, first_year, make_record

_PMID = re.compile(r"(?:^|\n)PMID: *(\d+)")
_IDS = re.compile(r"(?:DOI|PMCID|PMID): ")
_NUMBER = re.compile(r"\d+[.:] ")
_DATE = re.compile(r"[.;] (\d{4})(?=[ ;:.])")
_NOT_THE_ABSTRACT = re.compile(
    r"\[Article in |Author information:|Collaborators?(?: \(\d+\))?:|Copyright\b|©|\(c\) ?\d|Published by |"
    r"Conflict of interest|Publisher:|Plain Language Summary:|"
    r"(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern|Corrected and republished)"
    r" (?:in|on|of|for|from)\s*\n"
)
_SENTENCE_WORD = re.compile(r"\b(?:is|are|was|were|we|with|that|to|has|have)\b")
_AUTHOR = re.compile(r"\w [A-Z]{1,4}(?: Jr| \d\w\w)?(?:\(#?\d*\))*[,.;]")
_MAX_PARAGRAPHS = 200


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    first = size = 0
    for number, line in enumerate(lines, 1):
        if text := line.strip("\ufeff \t\n\xa0"):
            first = first or number
            # Past the limit the record is skipped anyway, so the rest need not be held.
            if size <= MAX_RECORD_CHARACTERS:
                held.append(text)
                size += len(text) + 1
        elif held:
            yield first, "\n".join(held)
            held, first, size = [], 0, 0
    if held:
        yield first, "\n".join(held)


def _record(paragraphs: list[tuple[int, str]], ids: str, pmid: str) -> Entry:
    """The export has no tags. Its order is citation, title, authors, then notes and the abstract."""
    # The previous record's conflict-of-interest statement follows its PMID.
    start = next((i for i, (_, text) in enumerate(paragraphs) if _NUMBER.match(text) and first_year(text)), 0)
    texts = [text for _, text in paragraphs[start:]]
    retracted = any(text.startswith(("Retraction in\n", "Retraction of\n", "RETRACTED ARTICLE")) for text in texts)
    citation, title, *rest = [*(text for text in texts if text.strip("0123456789. ") != "RETRACTED ARTICLE"), "", ""]
    if not first_year(citation):
        # A book chapter opens with its title, and its citation starts with "In:".
        title, rest = _NUMBER.sub("", citation, 1), [title, *rest]
        citation = next((text for text in rest if text.startswith("In: ")), "")
    body = [text for text in rest if text and text != citation and not _NOT_THE_ABSTRACT.match(text)]
    if body and (body[0].startswith("[No authors") or (_AUTHOR.search(body[0]) and not _SENTENCE_WORD.search(body[0]))):
        del body[0]
    citation = _NUMBER.sub("", citation.replace("\n", " "), 1)
    date = _DATE.search(citation)
    return make_record(
        paragraphs[start][0] if paragraphs else None,
        title,
        " ".join(body),
        pmid=pmid,
        date=date[1] if date else citation,
        doi=f"{ids} {citation}",
        retracted=retracted,
    )


def read_abstract_text(lines: Iterable[str]) -> Iterator[Entry]:
    held: list[tuple[int, str]] = []
    for line, text in _paragraphs(lines):
        if _IDS.match(text) and (pmid := _PMID.search(text)):
            yield _record(held, text, pmid[1])
            held = []
        elif len(held) < _MAX_PARAGRAPHS:
            held.append((line, text))
    if unfinished := [line for line, text in held if _NUMBER.match(text)]:
        yield Skipped(unfinished[0], "the file ends before this record's PMID")


def read_paragraphs(lines: Iterable[str], *, by_line: bool) -> Iterator[Entry]:
    """One abstract in each paragraph, or on each line."""
    pieces = ((number, line) for number, line in enumerate(lines, 1) if line.strip()) if by_line else _paragraphs(lines)
    return (make_record(number, "", text) for number, text in pieces)
