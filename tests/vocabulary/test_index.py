"""The index is only a cache: it equals a plain scan, and survives damage, crowds and kills."""

import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.errors import Stopped
from medprobe.progress import silent
from medprobe.vocabulary.entries import decode
from medprobe.vocabulary.grounding.matching import literal_hits
from medprobe.vocabulary.index import index_path, letters_key, letters_keys, open_index, words_key, words_keys
from medprobe.vocabulary.library import current_library
from medprobe.vocabulary.releases.catalogue import bundled_release, find_release, read_lines
from medprobe.vocabulary.releases.install import add_vocabulary
from medprobe.vocabulary.spelling import normalize
from tests.support.vocabulary_files import obo


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A small installed release without an index, in a cache of its own."""
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "symp.obo"
    path.write_text(obo(*(f"id: SYMP:{n:07}\nname: invented itch {n}" for n in range(1, 500))), encoding="utf-8")
    installed = add_vocabulary("symp", path).release
    index_path(installed).unlink()
    return installed


def test_the_index_finds_what_a_scan_finds():
    scanned = defaultdict(set)
    for entry in map(decode, read_lines(bundled_release("doid")).split("\n")):
        for slot, name in enumerate(entry.names):
            scanned[name.lower()].add((entry.id, slot))
    index = current_library().index("doid")
    assert len(scanned) > 25_000
    assert {name: {(entry.id, slot) for entry, slot in literal_hits(name, index)} for name in scanned} == scanned


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text("aeos'hp yß-β2é,", max_size=12), min_size=1, max_size=5))
def test_keys_in_bulk_equal_keys_one_by_one(names):
    lines = normalize("\n".join(names))
    assert letters_keys(lines) == list(map(letters_key, names))
    assert words_keys(lines) == list(map(words_key, names))


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-100], lambda b: b[:500] + b"\xff" * 8 + b[508:]])
def test_a_damaged_index_is_rebuilt(release, damage):
    open_index(release, silent)
    intact = index_path(release).read_bytes()
    index_path(release).write_bytes(damage(intact))
    assert open_index(release, silent).get("SYMP:0000007").name == "invented itch 7"
    assert index_path(release).read_bytes() == intact


def test_an_unwritable_cache_costs_only_time(release, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "a file" / "cache"))
    assert open_index(release, silent).get("SYMP:0000007").name == "invented itch 7"


def test_many_threads_build_once(release):
    builds = []

    def watch(stage, done, total):
        if total and not done:
            builds.append(stage)

    with ThreadPoolExecutor(6) as pool:
        names = set(pool.map(lambda _: open_index(release, watch).get("SYMP:0000007").name, range(6)))
    assert (names, builds) == ({"invented itch 7"}, ["Indexing SYMP (first use only)"])


def test_stopping_leaves_no_index_and_no_lock(release):
    def stop(stage, done, total):
        if total:
            raise Stopped

    with pytest.raises(Stopped):
        open_index(release, stop)
    assert not index_path(release).exists()
    assert open_index(release, silent).get("SYMP:0000007")


# Pauses at the given replacement of a file: the first is the release, the second its index, built under a lock.
_PAUSING_INSTALL = """
import pathlib, sys, time
from medprobe.vocabulary.releases.install import add_vocabulary
replace, left = pathlib.Path.replace, [int(sys.argv[2])]
def pausing(*paths):
    left[0] -= 1
    if not left[0]:
        print("paused", flush=True)
        time.sleep(600)
    return replace(*paths)
pathlib.Path.replace = pausing
add_vocabulary("symp", pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize(
    ("step", "version", "name"), [(1, "2030-01-02", "invented itch 1"), (2, "2031-01-01", "new itch")]
)
def test_a_killed_install_leaves_one_whole_release(release, tmp_path, step, version, name):
    path = tmp_path / "newer.obo"
    path.write_text(obo("id: SYMP:0000001\nname: new itch", version="2031-01-01"), encoding="utf-8")
    with subprocess.Popen([sys.executable, "-c", _PAUSING_INSTALL, path, str(step)], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"paused"
        child.kill()
    assert find_release("symp").version == version
    assert ground_terms([Term(name)], "symptom")[0].id == "SYMP:0000001"
