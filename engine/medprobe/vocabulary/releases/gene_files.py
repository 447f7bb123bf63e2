"""HGNC's table of genes, and GO's annotation files (GAF)."""

import re
from collections import defaultdict
from collections.abc import Iterable

from medprobe.errors import InputError
from medprobe.files.tables import Table
from medprobe.parsing.folding import tidy
from medprobe.vocabulary.entries import EXACT, RELATED, Entry
from medprobe.vocabulary.releases.parsed import MAX_TERMS, Parsed, known_id

# The complete set's headings first, then those of a custom download.
_SYMBOL = ("symbol", "approved_symbol")
_NAME = ("name", "approved_name")
_OTHER_SYMBOLS = ("alias_symbol", "prev_symbol", "alias_symbols", "previous_symbols", "synonyms")
_OTHER_NAMES = ("alias_name", "prev_name")
_DATES = ("date_modified", "date_approved_reserved")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")

_GAF_COLUMNS = 15  # GAF 1 has 15 columns and GAF 2 has 17.
_HUMAN = re.compile(r"(?:ncbi)?taxon:9606\b", re.IGNORECASE)


def is_hgnc_header(columns: list[str]) -> bool:
    """Whether these normalised headings are those of an HGNC table."""
    return "hgnc_id" in columns and any(column in columns for column in _SYMBOL)


def read_hgnc(table: Table, parsed: Parsed) -> None:
    """Collect the genes. The table names no release, so its latest date stands for one."""
    columns = table.columns or []
    latest = ""
    for line, cells in table:
        row = dict(zip(columns, cells, strict=False))
        typed_id = row["hgnc_id"]
        term_id = known_id(f"HGNC:{typed_id}" if typed_id.isdigit() else typed_id)
        symbol, name = (next((row[key] for key in keys if key in row), "") for keys in (_SYMBOL, _NAME))
        if term_id is None or not symbol:
            parsed.warn(f"Line {line}", "this row has no HGNC id or no symbol")
            continue
        entry = Entry(
            term_id, [symbol.removesuffix("~withdrawn")], obsolete="withdrawn" in row.get("status", "").lower()
        )
        if entry.obsolete:
            entry.replaced_by = re.findall(r"HGNC:[0-9]+", name)
        else:
            entry.add_synonyms([name], EXACT)
            entry.add_synonyms(re.split("[|,]", "|".join(row.get(key, "") for key in _OTHER_SYMBOLS)), RELATED)
            entry.add_synonyms("|".join(row.get(key, "") for key in _OTHER_NAMES).split("|"), RELATED)
        parsed.add(entry, "HGNC", f"Line {line}")
        latest = max([latest, *(row[key] for key in _DATES if _DATE.fullmatch(row.get(key, "")))])
    if latest:
        parsed.version = f"as of {latest}"


def is_gaf(head: str) -> bool:
    """Whether a file that starts like this holds GO annotations."""
    return (
        "!gaf-version" in head.lower()
        or re.search(r"\tGO:\d{7}\t[^\t]*\t[A-Z]{2,3}\t[^\t]*\t[PFC]\t", head) is not None
    )


def read_gaf(lines: Iterable[str], parsed: Parsed) -> list[str]:
    """A line for each human gene: its symbol, its processes, and the processes that it is known not to take part in."""
    genes: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for number, line in enumerate(lines, 1):
        if line.startswith("!") or not line.strip():
            if not parsed.version and "generated" in line.lower() and _DATE.search(line):
                parsed.name_release(line)
            continue
        cells = line.rstrip("\n").split("\t")
        process = known_id(cells[4].strip()) if len(cells) >= _GAF_COLUMNS else None
        if process is None or not process.startswith("GO:") or not tidy(cells[2]):
            parsed.warn(f"Line {number}", "this is not a GAF row with a symbol and a GO id")
        # ND records that nothing is known about the gene.
        elif cells[8].strip() == "P" and cells[6] != "ND" and _HUMAN.match(cells[12]):
            genes[tidy(cells[2]).upper()]["NOT" in cells[3].upper().split("|")].add(process)
            if len(genes) > MAX_TERMS:
                raise InputError(f"The file annotates more than {MAX_TERMS:,} genes; use the file for humans.")
    return [f"{symbol}\t{' '.join(sorted(yes))}\t{' '.join(sorted(no))}" for symbol, (yes, no) in sorted(genes.items())]
