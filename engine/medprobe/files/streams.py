"""Open a file whatever it is packed in and however its text is encoded. The bytes decide, never the name."""

import codecs
import io
import os
import time
import zipfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TextIO

import chardet
from xopen import xopen

from medprobe.errors import InputError, MedprobeError
from medprobe.files import limits
from medprobe.progress import Progress, silent

_BLOCK = 1 << 18
_REPORT_SECONDS = 0.2
_PACKED_BYTES_TRIED = 600_000
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman")
# Colour codes, DOS's end mark and padding with NULs occur in real text, but would count as binary in a sample.
_STRAY_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"  ")
_NOT_TEXT = {
    "application/pdf": "a PDF; copy its text into a text file",
    "application/zip": "a zip archive that is cut off or damaged, or inside another archive or a pipe; unpack it first",
    "application/gzip": f"packed more than {limits.MAX_ARCHIVE_LAYERS} times; unpack it first",
    "application/x-tar": "a tar archive; unpack it and choose one of its files",
}
_OTHER_BINARY = "not a text file; unpack it if it is an archive, or save it as CSV, text or .xlsx without a password"


@contextmanager
def failures_as_damage(name: str) -> Iterator[None]:
    """Unpackers and openpyxl let almost any exception out of a malformed file."""
    try:
        yield
    except MedprobeError:
        raise
    except Exception as error:
        raise InputError(f"{name} is cut off or damaged; download or save it again.") from error


def check_unpacked_size(name: str, packed: int, unpacked: int, limit: int) -> None:
    """Refuse what is larger than `limit` once unpacked, or swells as no real data does."""
    if unpacked > limit:
        raise InputError(f"{name} holds more than the limit of {limits.megabytes(limit)}; split it into smaller files.")
    if unpacked > limits.RATIO_APPLIES_FROM_BYTES and unpacked > packed * limits.MAX_PACKING_RATIO:
        raise InputError(
            f"{name} unpacks to more than {limits.MAX_PACKING_RATIO} times its size, which is the limit; "
            "if you trust it, unpack it yourself first."
        )


def open_file(path: Path) -> io.BufferedReader:
    """The file's bytes as they are on disk."""
    try:
        return path.open("rb")
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}; check the name and the folder.") from error
    except (OSError, ValueError) as error:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
            raise InputError(f"{path} is a folder; name a file in it.") from error
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path} ({cause}); check its name and permissions.") from error


def zip_members(path: Path) -> list[zipfile.ZipInfo]:
    """The files in a zip archive, without those that macOS adds; none if it is no whole archive."""
    try:
        if not path.is_file():
            return []
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError):
        return []
    return [m for m in members if not m.filename.endswith(("/", ".DS_Store")) and "__MACOSX/" not in m.filename]


def _only_member(members: list[zipfile.ZipInfo], name: str) -> str:
    if any(member.filename == "[Content_Types].xml" for member in members):
        raise InputError(f"{name} is an Office document, which cannot be read here; save it as text or CSV.")
    if len(members) > 1:
        raise InputError(f"{name} is an archive of {len(members)} files; unpack it and choose one of them.")
    if members[0].flag_bits & 1:
        raise InputError(f"{name} is protected by a password; unpack it first.")
    return members[0].filename


def _unpacked(path: Path, limit: int) -> Iterator[tuple[bytes, int, int]]:
    """Each block of content, with the bytes on disk that have been consumed and their total."""
    with ExitStack() as stack, failures_as_damage(path.name):
        # Reopened without its name, by which xopen would otherwise go.
        file = stack.enter_context(os.fdopen(stack.enter_context(open_file(path)).fileno(), "rb", closefd=False))
        size, unpacked = os.fstat(file.fileno()).st_size, 0
        check_unpacked_size(path.name, size, size, limit)
        stream: Any = file
        if members := zip_members(path):
            stream = stack.enter_context(zipfile.ZipFile(file)).open(_only_member(members, path.name))
            stream.name = ""
        for _ in range(limits.MAX_ARCHIVE_LAYERS - bool(members)):
            stream = stack.enter_context(xopen(stream, "rb", threads=0))
        while block := stream.read(_BLOCK):
            unpacked += len(block)
            consumed = file.tell() if file.seekable() else unpacked
            check_unpacked_size(path.name, consumed, unpacked, limit)
            yield block, consumed, size


def read_blocks(
    path: Path, progress: Progress = silent, stage: str = "Reading", *, limit: int = limits.MAX_UNPACKED_BYTES
) -> Generator[bytes, None, None]:
    """The content of a plain, gzip, bzip2, xz, Zstandard or one-file zip file. `progress` hears bytes on disk."""
    # Unpacking is far quicker than parsing, so a file that swells past a limit is refused before any of it is parsed.
    for _, consumed, _ in _unpacked(path, limit) if os.path.isfile(path) else ():  # noqa: PTH113 - see open_file
        if consumed > _PACKED_BYTES_TRIED:
            break
    next_report = 0.0
    for block, consumed, size in _unpacked(path, limit):
        if time.monotonic() >= next_report:
            next_report = time.monotonic() + _REPORT_SECONDS
            progress(stage, consumed, size or None)
        yield block


def decoded(blocks: Iterable[bytes], name: str) -> Iterator[str]:
    """Bytes as text. The first block that is more than ASCII settles the encoding, however late it comes."""
    encoding, decoder = "ascii", None
    for block in blocks:
        if decoder is None or (encoding == "ascii" and not block.isascii()):
            sample = (block.rstrip(b"\0") if block.endswith(bytes(4)) else block).translate(_STRAY_CONTROLS)
            found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample) + 1)
            if found["encoding"] is None:
                raise InputError(f"{name} is {_NOT_TEXT.get(found['mime_type'] or '', _OTHER_BINARY)}.")
            if block.startswith(b"{\\rtf"):
                raise InputError(f"{name} is rich text; save it as plain text.")
            encoding = found["encoding"]
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True) if decoder else ""


class _Utf8Stream(io.RawIOBase):
    """Pieces of text as a stream, for which the standard library splits lines."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._rest = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._pieces, "").encode())
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


@contextmanager
def open_text(
    path: Path, progress: Progress = silent, stage: str = "Reading", *, limit: int = limits.MAX_UNPACKED_BYTES
) -> Iterator[TextIO]:
    """The text of a file in UTF-8, UTF-16, UTF-32, Windows-1252 or Mac Roman. Any line ending is a line feed."""
    with closing(read_blocks(path, progress, stage, limit=limit)) as blocks:
        stream = io.BufferedReader(_Utf8Stream(decoded(blocks, path.name)), _BLOCK)
        # What is missing or no text is refused here, and not at the first read.
        stream.peek()
        yield io.TextIOWrapper(stream, encoding="utf-8")


def bounded_lines(text: TextIO, name: str) -> Iterator[str]:
    """The lines of `text`, refusing one so long that it would fill the memory."""
    while line := text.readline(limits.MAX_LINE_CHARACTERS + 1):
        if len(line) > limits.MAX_LINE_CHARACTERS:
            raise InputError(
                f"{name} has a line of more than {limits.MAX_LINE_CHARACTERS:,} characters, which is the limit; "
                "check that it is the right file."
            )
        yield line
