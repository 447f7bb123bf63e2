"""Damaged and oversized input gives claims or one clear refusal, and nothing else."""

import bz2
import io
import json
import lzma
import os
import random
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.extraction import reading
from medprobe.extraction.files.claims import read_claims, read_pasted
from medprobe.files import limits
from medprobe.parsing.json_scan import JsonList, JsonObject, json_values
from tests.support.claim_files import FORMATS

ROUNDS = int(os.environ.get("MEDPROBE_FUZZ_ROUNDS", "60"))
SAMPLES = {name: content if isinstance(content, bytes) else content.encode() for name, content in FORMATS.items()}
SAMPLES |= {"bzip2": bz2.compress(SAMPLES["csv"]), "xz": lzma.compress(SAMPLES["csv"])}
SPLINTERS = [*(bytes([byte]) for byte in b"\"'{}[]<>|,;:\n\r\t\\&\x00\xff"), b" -> ", b"\\ud800", b'"DOID:1"', b"null"]


def mutated(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 1, 8, 10_000])
        copied = content[chance.randrange(len(content) + 1) :][:30]
        content[start:end] = chance.choice([b"", chance.randbytes(1), chance.choice(SPLINTERS), copied])
    return bytes(content)


def with_a_mutated_part(book, chance):
    """Damage to the archive alone would never reach the XML."""
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(content, "w") as archive:
        chosen = chance.choice(source.namelist())
        for name in source.namelist():
            archive.writestr(name, mutated(source.read(name), chance) if name == chosen else source.read(name))
    return content.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    chance, path = random.Random(name), tmp_path / "claims"
    for number in range(ROUNDS):
        path.write_bytes((with_a_mutated_part if name == "xlsx" and number % 2 else mutated)(SAMPLES[name], chance))
        try:
            found = read_claims(path)
        except InputError as error:
            assert "\n" not in str(error)
            continue
        for claim in found.claims:
            assert 0 < len(claim.subject.text) <= MAX_TERM_LENGTH >= len(claim.object.text) > 0
            assert not re.search(r"[\x00-\x1f\ud800-\udfff]", claim.subject.text + claim.relation + claim.object.text)


def plain(value):
    if isinstance(value, JsonObject):
        return {key: plain(inner) for key, inner in value.pairs}
    return [plain(item) for item in value.items] if isinstance(value, JsonList) else value


DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=5 * ROUNDS, derandomize=True, deadline=None)
@given(DOCUMENTS, st.booleans(), st.sampled_from([None, 1]))
def test_the_scanner_agrees_with_the_json_module(document, escaped, indent):
    text = json.dumps([document], ensure_ascii=escaped, indent=indent)
    [found] = json_values(f"It's here: {text} Done.")
    assert found.closed
    assert plain(found) == json.loads(text, parse_int=str, parse_float=str)


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY e "x"><!ENTITY f "&e;&e;">]', '[<!ENTITY f SYSTEM "secret.txt">]', 'SYSTEM "secret.txt"'],
)
def test_graphml_entities_are_neither_expanded_nor_fetched(tmp_path, monkeypatch, doctype):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.txt").write_text('<!ENTITY f "hidden">', encoding="utf-8")
    graph = '<graph><node id="a"><data key="label">&f;</data></node><edge source="a" target="b"/></graph>'
    with pytest.raises(InputError, match="XML entities"):
        read_pasted(f"<!DOCTYPE graphml {doctype}><graphml>{graph}</graphml>")


@pytest.mark.parametrize(
    "text", ["[" * 100_000, '{"a":' * 100_000, "<graphml>" + "<a>" * 100_000], ids=["list", "object", "xml"]
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match=f"nested more than {limits.MAX_NESTING}"):
        read_pasted(text)


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "claims.csv").open("wb") as file:
        file.truncate(limits.MAX_CLAIM_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_claims(tmp_path / "claims.csv")


@pytest.mark.parametrize("row", ["a -> b\n", "a -/-> b\n", '{"cause": "a", "effect": "b"}\n'])
def test_too_many_rows_are_refused(monkeypatch, row):
    monkeypatch.setattr(reading, "MAX_CLAIMS", 10)
    with pytest.raises(InputError, match="more than 10 rows"):
        read_pasted(row * 11)


@pytest.mark.parametrize("row", ["a -> b\n", '{"cause": "a", "effect": "b"}\n'])
def test_far_too_many_rows_are_refused_before_any_is_read(monkeypatch, row):
    monkeypatch.setattr(reading.Reading, "add", lambda *_: pytest.fail("a row was read"))
    with pytest.raises(InputError, match="more than 200,000 rows"):
        read_pasted(row * (limits.MAX_CLAIMS + 10))
