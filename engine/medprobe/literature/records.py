"""One paper as a corpus keeps it, whatever file it came from."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from medprobe.claims import Skipped
from medprobe.parsing.fields import TERMINAL_COLOUR
from medprobe.parsing.folding import fold

MAX_RECORD_CHARACTERS = 200_000

_YEAR = re.compile(r"(?<!\d)(1[6-9]\d\d|2[01]\d\d)(?!\d)|^(1[6-9]\d\d|2[01]\d\d)[01]\d[0-3]\d$")
# A spreadsheet turns 123 into "123.0" or "1,234"; reference managers add a prefix or keep the link.
_PMID = re.compile(
    r"(?:pmid:?\s*|pubmed:|med:|\S*(?:pubmed|pubmed\.ncbi\.nlm\.nih\.gov)/)?0*([1-9][0-9]{0,9})(?:\.0+|/)?"
)
_THOUSANDS = re.compile(r"(?<=\d)[,\s'.](?=\d{3}(?!\d))")
_POWER = re.compile(r"([1-9])[.,]([0-9]+)e\+?(0?[0-9])")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_RETRACTED_TITLE = re.compile(r"\[?(?:retracted(?: article)?|retraction(?: note| notice)?(?: to)?)\s*:", re.IGNORECASE)
# Lists of types come joined, quoted or numbered in many ways.
_RETRACTION_TYPE = re.compile(
    r"retracted[ _-]?(?:publication|article|paper)|retraction[ _-]?(?:of publication|notice|in\b)"
    r"|(?:^|[;,] ?)retract(?:ed|ion)(?:$|[;,])"
)
_LABELS = (
    ("meta-analysis", "Meta-analysis"),
    ("systematic review", "Systematic review"),
    ("randomized controlled trial", "Randomised trial"),
    ("clinical trial", "Clinical trial"),
    ("guideline", "Guideline"),
    ("review", "Review"),
    ("case reports", "Case report"),
)


class Record(NamedTuple):
    title: str
    abstract: str
    pmid: int | None = None
    year: int | None = None
    doi: str = ""
    # The kind of study, such as "Review", when the file gives one worth showing.
    label: str = ""
    # Retraction notices are included, since they repeat the title of the paper that they withdraw.
    retracted: bool = False
    # Orders the versions and revisions of one PMID; empty when the file does not say.
    edition: str = ""
    # The file's own id, which keeps apart records that have the same text and no PMID.
    own_id: str = ""


class Deletion(NamedTuple):
    """NLM has withdrawn this PMID."""

    pmid: int


Entry = Record | Deletion | Skipped


def first_year(date: str) -> int | None:
    """The first year in a date however it is written: "Winter 2016" and "2016 Dec-2017 Jan" give 2016."""
    found = _YEAR.search(unicodedata.normalize("NFKC", date))
    return int(found[1] or found[2]) if found else None


def read_pmid(text: str) -> int | None:
    """The PMID in a field, or None when it holds something else."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    # A spreadsheet's 3.0922926e+07 is still exact, but its 3.09e+07 has lost digits.
    if (power := _POWER.fullmatch(text)) and len(power[2]) >= int(power[3]):
        text = f"{power[1]}{power[2][: int(power[3])]}"
    found = _PMID.fullmatch(_THOUSANDS.sub("", text))
    return int(found[1]) if found else None


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text))


def same_paper(first: Record, second: Record) -> bool:
    """Whether two records with one DOI are one paper. Chapters share their book's, and abstracts their meeting's."""
    titles = sorted((_letters(_RETRACTED_TITLE.sub("", each.title)) for each in (first, second)), key=len)
    if titles[0] and titles[0] == titles[1]:
        return True
    shorter, longer = sorted((_letters(each.abstract) for each in (first, second)), key=len)
    if shorter:
        return shorter in longer
    # Some databases leave out a subtitle.
    main_titles = {_letters(re.split(r"[:.?] ", each.title)[0]) for each in (first, second)}
    return not titles[0] or main_titles == {titles[0]}


def _clean(text: str) -> str:
    # Nearly all text is clean already, and splitting it into words is a tenth of an import.
    if text.isprintable() and "  " not in text:
        return text.strip()
    if not text.isascii():
        # JSON can carry half a surrogate pair, which no database accepts.
        text = text.encode("utf-8", "replace").decode("utf-8")
    return " ".join(TERMINAL_COLOUR.sub("", text).replace("\x00", "").split())


def make_record(
    line: int | None,
    title: str,
    abstract: str,
    *,
    pmid: str = "",
    date: str = "",
    doi: str = "",
    types: Iterable[str] = (),
    retracted: bool = False,
    edition: str = "",
    own_id: str = "",
    may_be_empty: bool = False,
) -> Record | Skipped:
    """A record from fields as a file writes them, or the reason why there is none."""
    if len(title) + len(abstract) > MAX_RECORD_CHARACTERS:
        return Skipped(line, f"longer than the limit of {MAX_RECORD_CHARACTERS:,} characters")
    title, abstract = _clean(title), _clean(abstract)
    if not (title or abstract or may_be_empty):
        return Skipped(line, "neither a title nor an abstract")
    joined = ";".join(kind.strip().lower() for kind in types)
    number = read_pmid(pmid)
    found_doi = _DOI.search(doi)
    return Record(
        title,
        abstract,
        number,
        first_year(date),
        _clean(found_doi[0]).lower().rstrip(".") if found_doi else "",
        next((label for words, label in _LABELS if words in joined), ""),
        retracted or bool(("retract" in joined and _RETRACTION_TYPE.search(joined)) or _RETRACTED_TITLE.match(title)),
        _clean(edition),
        "" if number else _clean(pmid or own_id),
    )
