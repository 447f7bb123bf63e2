import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from medprobe.errors import InputError, MedprobeError, Stopped, StorageError
from medprobe.literature import sources
from medprobe.literature.corpus import downloads, store
from medprobe.literature.corpus.catalogue import add_files, add_simulated, delete_corpus
from medprobe.literature.corpus.importing import FileReport, changing
from medprobe.literature.records import Record
from medprobe.progress import silent
from tests.literature.samples import add, check, claim, result, stored
from tests.support.pubmed_server import Paper, article_set


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def json_lines(path, pmids):
    return write(
        path, "".join(json.dumps({"pmid": pmid, "title": "Gout pain.", "year": 2016}) + "\n" for pmid in pmids)
    )


def test_updates_revise_and_delete_and_a_repeated_file_undoes_neither(tmp_path):
    baseline = write(tmp_path / "a.xml", article_set(*(Paper(n, 2016, "Gout pain.").xml() for n in (1, 2, 3))))
    deletion = "<DeleteCitation><PMID>3</PMID><PMID>99</PMID></DeleteCitation>"
    update = write(tmp_path / "b.xml", article_set(Paper(1, 2016, "Gout fever.").xml(), deletion))
    report = add_files("c", [baseline, update, baseline])
    assert [(f.added, f.revised, f.deleted, f.already_added) for f in report.files] == [
        (3, 0, 0, False),
        (0, 1, 1, False),
        (0, 0, 0, True),
    ]
    assert (report.corpus.records, result("c", "gout", "pain").count, result("c", "gout", "fever").count) == (2, 1, 1)


def test_one_paper_in_several_files_is_one_record():
    add("c", Record("Gout.", "Pain.", doi="10.1/a"), Record("No id.", ""), Record("No id.", ""))
    add("c", Record("Gout.", "", 5, 2016, "10.1/a", edition="002:"), Record("Old title.", "", 5, edition="001:"))
    assert stored("c") == [Record("No id.", ""), Record("Gout.", "Pain.", 5, 2016, "10.1/a", edition="002:")]


def test_a_failed_or_stopped_import_changes_nothing(tmp_path):
    before = add_files("c", [json_lines(tmp_path / "a", [1])]).corpus

    def stop_at_the_end(stage, *_):
        if stage.startswith("Saving"):
            raise Stopped

    with pytest.raises(Stopped):
        add_files("c", [json_lines(tmp_path / "b", [2, 3])], stop_at_the_end)
    with pytest.raises(InputError, match="no file"):
        add_files("c", [tmp_path / "b", tmp_path / "missing"])
    assert (sources.corpus_info("c"), result("c", "gout", "pain").count) == (before, 1)
    assert add_files("c", [tmp_path / "b"]).corpus.records == result("c", "gout", "pain").count == 3


_KILLED = """
import sys, time
from pathlib import Path
from medprobe.literature.corpus import catalogue, index

method, calls, seen = sys.argv[2], int(sys.argv[3]), []
original = getattr(index.IndexWriter, method)

def wait_to_be_killed(*arguments):
    seen.append(1)
    if len(seen) == calls:
        print("now", flush=True)
        time.sleep(600)
    return original(*arguments)

setattr(index.IndexWriter, method, wait_to_be_killed)
catalogue.add_files("c", [Path(sys.argv[1])])
"""


@pytest.mark.parametrize(
    ("held", "method", "calls", "survives"),
    [(0, "add", 50, 0), (3, "add", 50, 3), (3, "commit", 1, 103), (3, "close", 1, 103)],
)
def test_kill_during_an_import(tmp_path, held, method, calls, survives):
    if held:
        add("c", *["Gout pain."] * held)
    file = json_lines(tmp_path / "a", range(100, 200))
    with subprocess.Popen([sys.executable, "-c", _KILLED, file, method, str(calls)], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"now"
        child.kill()
    assert sum(info.records for info in sources.list_corpora()) == survives
    if survives:
        assert result("c", "gout", "pain").count == survives
    assert add_files("c", [file]).corpus.records == result("c", "gout", "pain").count == held + 100


def test_commands_and_threads_writing_at_once_lose_nothing(tmp_path):
    files = [json_lines(tmp_path / str(n), range(1 + 50 * n, 81 + 50 * n)) for n in range(5)]
    command = [sys.executable, "-m", "medprobe", "corpus", "add", "c"]
    children = [subprocess.Popen([*command, file, "--json"], stdout=subprocess.PIPE) for file in files[:2]]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda file: add_files("c", [file]), files[2:]))
    assert all(80 <= json.loads(child.communicate()[0])["records"] <= 280 for child in children)
    assert result("c", "gout", "pain").count == 280


def test_reading_during_an_import_sees_the_corpus_as_it_was():
    add("c", "Gout pain.")
    with changing("c", silent) as change:
        change.apply([Record("Gout pain.", "", 2)], FileReport(""))
        assert result("c", "gout", "pain").count == 1
    assert result("c", "gout", "pain").count == 2


@pytest.mark.parametrize("pattern", ["*", "meta.json", "*.idx", "*.term", "*.pos", "*.fast"])
def test_a_damaged_index_is_rebuilt(pattern):
    add("c", "Gout with knee pain.", "Gout.")
    for file in store.folder_of("c").glob(f"index-*/{pattern}"):
        file.write_bytes(file.read_bytes()[:20])
    assert result("c", "gout", "knee pain").count == 1


def test_a_corpus_from_a_newer_release_is_refused_untouched(tmp_path):
    file = store.folder_of(add("c", "Gout.")) / "records.sqlite"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(StorageError, match="newer"):
        add_files("c", [json_lines(tmp_path / "a", [1])])
    assert file.read_bytes() == before
    assert "newer" in sources.unreadable_corpora()[0]


def test_names_never_become_paths(tmp_path, home):
    file = json_lines(tmp_path / "a", [1])
    add_files("../../Up", [file])
    assert [path.parent.parent for path in tmp_path.rglob("records.sqlite")] == [home / "corpora"]
    assert sources.resolve_source("../../up") == "../../Up"
    for name in ("", "PubMed", "none", "x" * 101):
        with pytest.raises(InputError):
            add_files(name, [file])


def test_the_default_source():
    add("mine", "Gout.")
    assert sources.resolve_source(None) is None
    add(sources.STARTER, "Gout.")
    assert sources.resolve_source(None) == sources.STARTER
    for choice, expected in (("none", None), ("PubMed", "pubmed"), ("mine", "mine")):
        sources.set_default_source(choice)
        assert sources.resolve_source(None) == expected
    delete_corpus("mine")
    assert sources.resolve_source(None) == sources.STARTER
    with pytest.raises(InputError, match="choose one of starter-corpus, pubmed, none"):
        sources.resolve_source("mine")


def test_simulated_abstracts_are_never_evidence(tmp_path):
    assert add_simulated("made-up", "some-model", ["Gout pain.", "Gout."]) == 2
    assert add_simulated("made-up", "some-model", ["Gout pain."]) == 2
    assert [source.name for source in sources.list_sources()] == ["pubmed"]
    [checked], report = check([claim("gout", "pain")], "made-up")
    assert (checked.literature.status, checked.literature.count, checked.literature.simulated) == (
        "not_checked",
        None,
        1,
    )
    assert (report["kind"], report["overall"]["coverage"]["n"]) == ("simulated", 0)
    with pytest.raises(InputError, match="never evidence"):
        sources.set_default_source("made-up")
    with pytest.raises(InputError, match="must not be mixed"):
        add_files("made-up", [json_lines(tmp_path / "a", [1])])
    with pytest.raises(InputError, match="must not be mixed"):
        add_simulated(add("real", "Gout."), "some-model", ["Gout pain."])


def test_imported_simulated_abstracts_lose_invented_pmids(tmp_path):
    prose = write(tmp_path / "b", "First about\ngout.\n\nSecond about pain.\n")
    add_files("s", [json_lines(tmp_path / "a", [1]), prose], simulated_by="some-model")
    assert [(record.pmid, record.abstract) for record in stored("s")] == [
        (None, ""),
        (None, "First about gout."),
        (None, "Second about pain."),
    ]


@pytest.fixture
def package_index(tmp_path, monkeypatch):
    """A folder that pip is told to use as its only index, with a small stand-in for the source distribution."""
    release = tmp_path / "pubmed_parser-0.5.1"
    (release / "data").mkdir(parents=True)
    for pmid, name in enumerate(downloads.FILES, 1):
        write(release / "data" / name, article_set(Paper(pmid, 1978, "Gout pain.").xml()))
    write(release / "setup.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    project = tmp_path / "simple" / "pubmed-parser"
    project.mkdir(parents=True)
    archive = tmp_path / f"{release.name}.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(release, release.name)
    write(project / "index.html", f'<a href="../../{archive.name}#sha256=0">file</a>')
    monkeypatch.setattr(downloads, "_SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"):
        monkeypatch.setenv(name, project.parent.as_uri())
    monkeypatch.delenv("PIP_NO_INDEX", raising=False)
    return archive


def test_the_starter_corpus_comes_through_pips_index_and_becomes_the_default(package_index, tmp_path):
    sources.set_default_source("none")
    assert "2 records" in downloads.install_starter(silent)
    shutil.rmtree(tmp_path / "cache")
    _, report = check([claim("gout", "pain")], sources.resolve_source(None))
    assert "small sample" in report["description"]
    assert report["outside_records"] == {"before 2009": 2}
    assert not (tmp_path / "ran").exists()


def test_a_starter_archive_with_another_checksum_is_refused(package_index, monkeypatch):
    monkeypatch.setattr(downloads, "_BYTES", package_index.stat().st_size)
    package_index.write_bytes(package_index.read_bytes() + b"!")
    with pytest.raises(MedprobeError, match="checksum"):
        downloads.install_starter(silent)
    assert sources.list_corpora() == []
