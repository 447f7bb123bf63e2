"""Names, the embedded graph, downloads, and what survives damage and a killed import."""

import bz2
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from medprobe.checks.paths.words import edge_state, path_lines
from medprobe.errors import InputError, MedprobeError, StorageError
from medprobe.files.database import NewerFormatError
from medprobe.reference import catalogue
from medprobe.reference.downloads import install
from tests.reference.helpers import check, stated_edges, table

EDGE = ("a", "causes", "b")


def test_names_defaults_and_removal(imported, home):
    assert (catalogue.resolve_reference(None), catalogue.resolve_reference("None")) == ("atlas", None)
    imported(table(EDGE), "../My Graph")
    assert [path.parent for path in home.parent.rglob("*.graph")] == [home / "references"]
    catalogue.set_default_reference("../my graph")
    assert catalogue.resolve_reference(None) == "../My Graph"
    catalogue.remove_reference("../My Graph")
    assert catalogue.resolve_reference(None) == "atlas"
    with pytest.raises(InputError, match="choose one of atlas, hpo, none"):
        catalogue.resolve_reference("../My Graph")
    with pytest.raises(InputError, match="built in"):
        catalogue.remove_reference("hpo")
    for name in ("HPO", "none", " ", "x" * 101):
        with pytest.raises(InputError, match="choose another"):
            imported(table(EDGE), name)


def test_the_embedded_graph_needs_no_set_up_and_is_rebuilt_when_damaged(shared_cache):
    pairs = [("Marfan syndrome", "aortic dissection"), ("FBN1", "Marfan syndrome"), ("heart attack", "zzqx")]
    results, report = check(pairs, "hpo")
    assert [edge_state(result) for result in results] == ["linked", "linked", "unmapped"]
    assert path_lines(results[1].path) == [("Marfan syndrome", "associated with gene", "FBN1")]
    assert report["mappings"][3]["concept"]["id"] == "HP:0001658"
    assert check([("Autosomal recessive inheritance", "Marfan syndrome")], "hpo")[0][0].status == "unmapped"
    for path in (shared_cache / "references").glob("*.graph"):
        content = path.read_bytes()
        path.write_bytes(content[:500_000] + bytes(100_000) + content[600_000:])
    assert check(pairs, "hpo") == (results, report)


def test_a_plain_check_loads_no_model_library(imported):
    imported(table(EDGE))
    script = (
        "import sys; from medprobe.claims import Term; from medprobe.checks.paths.run import check_reference;"
        "check_reference([], [Term('a'), Term('zzqx')], 'test', names=lambda term: []);"
        "print([name for name in ('torch', 'sklearn', 'huggingface_hub', 'pandas') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b"[]"


def test_damage_anywhere_is_noticed_and_a_new_import_mends_it(imported, home):
    imported(table(EDGE))
    [path] = (home / "references").iterdir()
    whole = path.read_bytes()
    for place in range(0, len(whole), 37):
        for content in (whole[:place], whole[:place] + b"\x7f" + whole[place + 1 :]):
            path.write_bytes(content)
            try:
                assert stated_edges() == {EDGE}  # only padding was hit
            except StorageError as error:
                assert "import that reference graph again" in str(error)
    path.write_bytes(b"")
    assert "damaged" in catalogue.list_references()[-1].problem
    imported(table(EDGE))
    assert stated_edges() == {EDGE}


def test_a_newer_format_is_refused_untouched(imported, home):
    imported(table(EDGE))
    [path] = (home / "references").iterdir()
    newer = path.read_bytes().replace(b'"format": 1', b'"format": 2')
    path.write_bytes(newer)
    for attempt in (stated_edges, lambda: imported(table(EDGE))):
        with pytest.raises(NewerFormatError):
            attempt()
    assert path.read_bytes() == newer


KILLABLE = """
import os, sys
from pathlib import Path
from medprobe.reference.catalogue import add_reference

def wait_at(moment):
    if moment.startswith(sys.argv[2]):
        print("now", flush=True)
        sys.stdin.read()

os.fsync = lambda file: wait_at("Written")
add_reference("test", [Path(sys.argv[1])], lambda stage, done, total: wait_at(stage))
"""


@pytest.mark.parametrize("moment", ["Reading", "Sorting", "Written"])
def test_a_killed_import_leaves_the_earlier_graph(imported, tmp_path, moment):
    imported(table(EDGE))
    new = tmp_path / "new.csv"
    new.write_text("cause,effect\nc,d\n", encoding="utf-8")
    command = [sys.executable, "-c", KILLABLE, str(new), moment]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"now"
        process.kill()
    assert [info.name for info in catalogue.list_references()] == ["atlas", "hpo", "test"]
    assert stated_edges() == {EDGE}
    catalogue.add_reference("test", [new])
    assert stated_edges() == {("c", "causes", "d")}


def test_imports_at_once_under_one_name_never_mix(imported):
    def import_and_read(number):
        imported({f"{number}.csv": f"cause,effect\nfrom {number},to {number}\n"})
        [(cause, _, effect)] = stated_edges()
        return cause.split()[1] == effect.split()[1]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(import_and_read, range(16)))


def test_a_download_is_imported_and_a_bad_one_is_not_kept(tmp_path, shared_cache):
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    files = {"c.bz2": f"http://127.0.0.1:{server.server_port}/c.bz2"}
    relation = {"causal_relation": {"cause": {"concept": "a"}, "effect": {"concept": "b"}}}
    try:
        (tmp_path / "c.bz2").write_bytes(b"<html>Please sign in</html>")
        with pytest.raises(MedprobeError, match="could not be read"):
            install("test", "Test", files, lambda *_: None)
        (tmp_path / "c.bz2").write_bytes(bz2.compress(json.dumps(relation).encode()))
        assert "2 concepts and 1 edges" in install("test", "Test", files, lambda *_: None)
    finally:
        server.shutdown()
        server.server_close()
    assert stated_edges() == {EDGE}
    assert not list((shared_cache / "downloads").rglob("c.bz2"))
