"""Files as they are packed and encoded."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from medprobe.errors import InputError, Stopped
from medprobe.files import limits
from medprobe.files.streams import bounded_lines, open_text, read_blocks

TEXT = "Ménière’s disease\n" + "".join(f"line {number}\n" for number in range(2000))


def zipped(*contents, names=("a.txt", "b.txt")):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in zip(names, contents, strict=False):
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
    "mac zip": lambda data: zipped(data, b"x", names=("a.txt", "__MACOSX/._a.txt")),
    "gzip twice": lambda data: gzip.compress(gzip.compress(data)),
}


@pytest.fixture
def text_of(tmp_path):
    def text_of(content, **options):
        (tmp_path / "file").write_bytes(content)
        with open_text(tmp_path / "file", **options) as stream:
            return stream.read()

    return text_of


@pytest.mark.parametrize("packing", PACKERS)
def test_packing_is_found_from_the_bytes_and_a_cut_is_noticed(text_of, packing):
    packed = PACKERS[packing](TEXT.encode())
    assert text_of(packed) == TEXT
    with pytest.raises(InputError, match="cut off or damaged"):
        text_of(packed[: len(packed) // 2])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(text_of, encoding, newline):
    if (encoding, newline) == ("cp1252", "\r"):
        encoding = "mac-roman"  # what a Mac writes with these line endings
    assert text_of(TEXT.replace("\n", newline).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_an_accent_far_into_the_file(text_of, encoding):
    assert text_of(b"asthma,wheezing\n" * 60_000 + "Behçet".encode(encoding)).endswith("Behçet")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"%PDF-1.7", "PDF"),
        (b"\xd0\xcf\x11\xe0....", "save it as CSV"),
        (bytes(range(256)) * 8, "not a text file"),
        (zipped(b"a", b"b"), "choose one"),
        (zipped(b"a", b"b", names=("[Content_Types].xml", "word/document.xml")), "Office document"),
        (gzip.compress(gzip.compress(gzip.compress(TEXT.encode()))), "packed more than 2 times"),
    ],
    ids=["pdf", "xls", "binary", "two files", "docx", "three layers"],
)
def test_what_is_not_text_is_refused_with_advice(text_of, content, advice):
    with pytest.raises(InputError, match=advice):
        text_of(content)


def test_a_missing_file_and_a_folder(tmp_path):
    for path, advice in ((tmp_path / "absent", "no file"), (tmp_path, "is a folder")):
        with pytest.raises(InputError, match=advice), open_text(path):
            pass


@pytest.mark.parametrize("copies", [2, 11, 1000])
def test_a_bomb_is_refused_before_any_of_it_is_handed_on(tmp_path, copies):
    (tmp_path / "bomb").write_bytes(gzip.compress(b"a short line\n" * 800_000) * copies)
    with pytest.raises(InputError, match="times its size"):
        next(read_blocks(tmp_path / "bomb"))


@pytest.mark.parametrize(
    "text",
    [
        "≥ 5 °C ±\nβ-blocker\n",
        "\x1b[32ma\x1b[0m",
        "a,b\n\x1a",
        "cause,effect\ntea\0,gout\n",
        "a,b\n" + "\0" * 500,
        "BMI,é",
        "",
    ],
)
def test_short_and_untidy_utf8_stays_as_it_is(text_of, text):
    assert text_of(text.encode()) == text


def test_the_name_of_a_file_decides_nothing(tmp_path):
    for content in (b"plain", lzma.compress(b"plain"), zipped(b"plain", names=["a.gz"])):
        (tmp_path / "file.gz").write_bytes(content)
        assert b"".join(read_blocks(tmp_path / "file.gz")) == b"plain"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_limit_holds_whether_or_not_the_file_is_packed(text_of, pack):
    assert len(text_of(pack(b"a" * 2_000_000), limit=2_000_000)) == 2_000_000
    with pytest.raises(InputError, match="limit of 2 MB"):
        text_of(pack(b"a" * 2_000_001), limit=2_000_000)


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="has a line of more than"):
        list(bounded_lines(io.StringIO("a" * (limits.MAX_LINE_CHARACTERS + 1)), "file"))


def test_progress_counts_bytes_on_disk_and_can_stop_the_reading(text_of):
    packed, heard = gzip.compress(TEXT.encode()), []

    def stop(*report):
        heard.append(report)
        raise Stopped

    with pytest.raises(Stopped):
        text_of(packed, progress=stop, stage="Importing")
    assert heard == [("Importing", len(packed), len(packed))]


@pytest.mark.parametrize(("encoding", "newline"), [("mac-roman", "\r"), ("cp1252", "\r\n"), ("cp1252", "\n")])
@pytest.mark.parametrize(
    "name", ["Sjögren syndrome", "Ménière disease", "Behçet disease", "Guillain-Barré syndrome", "Crohn’s disease"]
)
def test_a_csv_from_a_mac_or_from_windows_keeps_its_accents(text_of, encoding, newline, name):
    text = f"disease,symptom\n{name},fatigue\ngout,pain\n"
    assert text_of(text.replace("\n", newline).encode(encoding)) == text
