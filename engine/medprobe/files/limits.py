"""The stated limits on what is read. docs/file-formats.md gives users the main ones."""

MEGABYTE = 1_000_000

# A file of claims is held in memory whole; corpora, vocabularies and reference graphs are streamed.
MAX_CLAIM_FILE_BYTES = 50 * MEGABYTE
MAX_CLAIMS = 200_000
# Of prose. Lists of claims, such as lines with arrows, have only the limits above.
MAX_ANSWER_CHARACTERS = 30_000

MAX_UNPACKED_BYTES = 20_000 * MEGABYTE
MAX_WORKBOOK_UNPACKED_BYTES = 1_000 * MEGABYTE
# Real text packs about tenfold. Past the first part, a far higher ratio is refused without unpacking the rest.
MAX_PACKING_RATIO = 300
RATIO_APPLIES_FROM_BYTES = 10 * MEGABYTE
MAX_ARCHIVE_LAYERS = 2

MAX_LINE_CHARACTERS = 10_000_000
MAX_COLUMNS = 1_000
MAX_NESTING = 64
MAX_DOWNLOAD_BYTES = 5_000 * MEGABYTE


def megabytes(size: int) -> str:
    """A limit as it is written in a message."""
    return f"{size // MEGABYTE:,} MB"
