"""Open a file whatever it is packed in and however its text is encoded. The bytes decide, never the name."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from medprobe.errors import InputError
from medprobe.files import limits
from medprobe.progress import Progress, silent

_BUFFER = 1 << 18
_REPORT_SECONDS = 0.2
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
ARCHIVE_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)
_NOT_TEXT = {
    b"%PDF-": "a PDF; copy its text into a text file",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as CSV or as .xlsx without a password",
    b"{\\rtf": "rich text; save it as plain text",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive; unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive; unpack it first",
    b"Rar!\x1a": "a RAR archive; unpack it first",
}


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    # Byte by byte, because the first accented letter of a Windows file can come after megabytes of ASCII.
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error("medprobe-cp1252", _as_windows_text)


class _Watched(io.RawIOBase):
    """A stream that tells `on_read` how many bytes have passed, and words its failures for the user."""

    def __init__(self, source: Any, name: str, on_read: Callable[[int], None]) -> None:
        self._source = source
        self._name = name
        self._on_read = on_read
        self._passed = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._source.read(len(buffer))
        except ARCHIVE_ERRORS as error:
            raise damaged(self._name) from error
        buffer[: len(data)] = data
        self._passed += len(data)
        self._on_read(self._passed)
        return len(data)


def damaged(name: str) -> InputError:
    """The error for an archive that cannot be unpacked."""
    return InputError(f"{name} is cut off or damaged; download or save it again.")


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


def _only_member(file: BinaryIO, name: str, stack: ExitStack) -> Any:
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
        members = [
            member
            for member in archive.infolist()
            if not member.filename.endswith(("/", ".DS_Store")) and not member.filename.startswith("__MACOSX/")
        ]
        if any(member.filename == "[Content_Types].xml" for member in members):
            raise InputError(f"{name} is an Office document, which cannot be read here; save it as text or CSV.")
        if len(members) != 1:
            raise InputError(f"{name} is an archive of {len(members)} files; unpack it and choose one of them.")
        if members[0].flag_bits & 1:
            raise InputError(f"{name} is protected by a password; unpack it first.")
        return stack.enter_context(archive.open(members[0]))
    except (*ARCHIVE_ERRORS, ValueError, OverflowError) as error:
        raise damaged(name) from error


def _unpacker(stream: io.BufferedReader, name: str, stack: ExitStack) -> Any | None:
    head = stream.peek(16)[:16]
    if head.startswith(b"\x1f\x8b"):
        return stack.enter_context(gzip.GzipFile(fileobj=stream))
    if _BZIP2.match(head):
        return stack.enter_context(bz2.BZ2File(stream))
    if head.startswith(b"\xfd7zXZ\x00"):
        return stack.enter_context(lzma.LZMAFile(stream))
    if head.startswith(_ZIP):
        if not stream.seekable():
            raise InputError(f"{name} holds a zip archive inside another archive or a pipe; unpack it first.")
        return _only_member(stream, name, stack)
    return None


@contextmanager
def open_binary(
    path: Path, progress: Progress = silent, stage: str = "Reading", *, limit: int = limits.MAX_UNPACKED_BYTES
) -> Iterator[BinaryIO]:
    """The content of a plain, gzip, bzip2, xz or one-file zip file. The stream can `peek` but not seek.

    `progress` hears how many bytes of the file on disk have been consumed.
    """
    with ExitStack() as stack:
        file = stack.enter_context(open_file(path))
        size = os.fstat(file.fileno()).st_size
        check_unpacked_size(path.name, size, size, limit)
        seekable = file.seekable()
        next_report = 0.0

        def on_read(unpacked: int) -> None:
            nonlocal next_report
            consumed = file.tell() if seekable else unpacked
            check_unpacked_size(path.name, consumed, unpacked, limit)
            if time.monotonic() >= next_report:
                next_report = time.monotonic() + _REPORT_SECONDS
                progress(stage, consumed, size or None)

        stream = file
        layers = 0
        while (unpacker := _unpacker(stream, path.name, stack)) is not None:
            layers += 1
            if layers > limits.MAX_ARCHIVE_LAYERS:
                raise InputError(f"{path.name} is packed more than {limits.MAX_ARCHIVE_LAYERS} times; unpack it first.")
            stream = io.BufferedReader(_Watched(unpacker, path.name, on_read), _BUFFER)
        if not layers:
            stream = io.BufferedReader(_Watched(file, path.name, on_read), _BUFFER)
        yield cast(BinaryIO, stream)


def encoding_of(head: bytes, name: str) -> tuple[str, str]:
    """The codec and error handler for text that starts with these bytes."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32", "replace"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16", "replace"
    for magic, advice in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(f"{name} is {advice}.")
    if head[257:262] == b"ustar":
        raise InputError(f"{name} is a tar archive; unpack it and choose one of its files.")
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 40:
        return ("utf-16-le" if odd > even else "utf-16-be"), "replace"
    # A stray NUL, or padding at the end, does not make a text file binary.
    content = head.rstrip(b"\x00")
    controls = len(content) - len(content.translate(None, bytes([*range(9), *range(14, 26)])))
    if (head and not content) or controls > 2 + len(content) / 50:
        raise InputError(f"{name} is not a text file; check that it is the right file, or export it as text or CSV.")
    return "utf-8-sig", "medprobe-cp1252"


@contextmanager
def open_text(
    path: Path, progress: Progress = silent, stage: str = "Reading", *, limit: int = limits.MAX_UNPACKED_BYTES
) -> Iterator[TextIO]:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with every line ending read as a line feed."""
    with open_binary(path, progress, stage, limit=limit) as stream:
        encoding, errors = encoding_of(cast(io.BufferedReader, stream).peek(4096)[:4096], path.name)
        yield io.TextIOWrapper(stream, encoding=encoding, errors=errors)


def bounded_lines(text: TextIO, name: str) -> Iterator[str]:
    """The lines of `text`, refusing one so long that it would fill the memory."""
    while line := text.readline(limits.MAX_LINE_CHARACTERS + 1):
        if len(line) > limits.MAX_LINE_CHARACTERS:
            raise InputError(
                f"{name} has a line of more than {limits.MAX_LINE_CHARACTERS:,} characters, which is the limit; "
                "check that it is the right file."
            )
        yield line
