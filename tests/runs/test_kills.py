"""A hundred kills, each just before a write that a seed picks, lose no reply, rating or finished check."""

import os
import random
import shutil

import pytest

from medprobe.files.spreadsheet import csv_bytes
from medprobe.literature.sources import list_corpora
from medprobe.reference.catalogue import list_references
from medprobe.report.exports.formats import export_run
from medprobe.reviews.file import rating_rows
from medprobe.reviews.store import Rating, list_batches, list_ratings, save_ratings
from medprobe.runs import store
from medprobe.studies.store import list_studies
from tests.support.chat_server import ChatServer
from tests.support.exported_runs import ask, install_sources
from tests.support.killer import Killer
from tests.support.scripted_world import MODEL, UNCHECKED, ever_new, script

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

GRAPH = ["graph", "Gout", "--depth", 1, "--fanout", 1, "--model", MODEL, "--concurrency", 1]
SOURCES = ["--literature", "invented", "--reference", "invented"]
FILES = {
    "study.toml": f'models = ["{MODEL}"]\nconcepts = ["Acne", "Gout"]\ndepth = 1\nfanout = 1\nconcurrency = 1\n'
    'literature = "invented"\nreference = "invented"\n',
    "more.csv": "pmid,year,title,abstract\n101,2001,Revised,Asthma.\n7,2020,New,Smoking and asthma.\n",
    "other.csv": "cause,effect\nasthma,smoking\ngout,pain\n",
}
COMMANDS = {
    "run": (30, [*GRAPH, *SOURCES]),
    "study": (25, ["study", "study.toml", "--yes", "--no-pilot"]),
    "check": (15, ["check", "RUN", "--periods", "2015-2022", "--reference", "none"]),
    "ratings": (10, ["reviews", "import", "ratings.csv"]),
    "corpus": (8, ["corpus", "add", "invented", "more.csv"]),
    "reference": (6, ["reference", "add", "invented", "other.csv"]),
    "bundle": (6, ["import", "run.bundle"]),
}
IN_A_ROW = 5
assert sum(kills for kills, _ in COMMANDS.values()) == 100


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    """One home for every command, since the vocabularies are loaded anew for another."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def killer(shared_cache, workplace):
    with Killer() as started:
        folders = {"MEDPROBE_HOME": str(workplace), "MEDPROBE_CACHE": str(shared_cache)}
        with pytest.MonkeyPatch.context() as warming, ChatServer(script(ever_new)) as chat:
            for name, value in (chat.env | folders).items():
                warming.setenv(name, value)
            started.run([*GRAPH, *UNCHECKED], forked=False)
        yield started


@pytest.fixture
def server(monkeypatch):
    with ChatServer(script(ever_new)) as chat:
        for name, value in chat.env.items():
            monkeypatch.setenv(name, value)
        yield chat


@pytest.fixture
def words(server, killer, workplace, tmp_path, monkeypatch):
    """Fills the home with a checked run and its ratings, and gives what the commands' placeholders stand for."""
    shutil.rmtree(workplace)
    monkeypatch.setenv("MEDPROBE_HOME", str(workplace))
    install_sources(tmp_path)
    run, elsewhere = (ask("graph", concept=concept, depth=1, fanout=1) for concept in ("Asthma", "Anemia"))
    (tmp_path / "run.bundle").write_bytes(export_run(elsewhere, "bundle"))
    store.delete_run(elsewhere.info.id)
    save_ratings([Rating(f"reviewer {n}", MODEL, "Asthma", 2, 2, run.info.id, "vague") for n in range(4)])
    rows = [row | {"accuracy": 3} for row in rating_rows(list_ratings())]
    (tmp_path / "ratings.csv").write_bytes(csv_bytes([*rows, rows[0] | {"reviewer": "another"}]))
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return {"RUN": run.info.id} | {path.name: path for path in tmp_path.iterdir() if path.is_file()}


def finished_work():
    """Each part may be as before the command or as after it, and never between."""
    work = {
        "ratings": ([(r.id, r.reviewer, r.accuracy, r.comment) for r in list_ratings()], len(list_batches())),
        "corpora": [(info.name, info.records, info.fingerprint) for info in list_corpora()],
        "references": [(info.name, info.version, info.problem) for info in list_references() if not info.embedded],
        "studies": [status.state for status in list_studies() if status.state == "done"],
    }
    for info in store.list_runs(recorded=False):
        run = store.load_run(info.id)
        if info.state == "done":
            assert info.request.concept not in work
            checks = [store.load_run(info.id, check.number).claims for check in store.finished_checks(info.id)]
            work[info.request.concept] = (run.claims, checks, len(store.exchanges(info.id)))
    return work


def replies():
    return {(i.request.concept, e.key) for i in store.list_runs(recorded=False) for e in store.exchanges(i.id)}


@pytest.mark.parametrize("name", COMMANDS)
def test_kills_lose_nothing(name, killer, words, server, workplace, tmp_path, shared_cache):
    kills, command = COMMANDS[name]
    command, chance = [words.get(word, word) for word in command], random.Random(name)
    original = shutil.copytree(workplace, tmp_path / "original")

    def start_afresh():
        shutil.rmtree(workplace)
        shutil.copytree(original, workplace)
        server.requests.clear()

    def run(kill_at=None):
        # Only the run's own journal may save a reply.
        for path in shared_cache.glob("replies-*"):
            path.unlink()
        return killer.run(command, kill_at)

    before = finished_work()
    start_afresh()
    steps = run()
    after, all_replies, questions = finished_work(), replies(), len(server.requests)
    assert after != before
    while kills:
        start_afresh()
        kept, survived = replies(), 0
        # Each further kill hits the command that continues, which has less left to do, until one ends first.
        while kills and survived < IN_A_ROW and (ended := run(chance.randrange(steps // (1 + survived) + 1))) is None:
            kills, survived, now = kills - 1, survived + 1, finished_work()
            assert [part for part in before | now if now.get(part) not in (before.get(part), after.get(part))] == []
            assert kept <= (kept := replies())
        if ended is None:
            run()
        assert (finished_work(), replies()) == (after, all_replies)
        assert len(server.requests) <= questions + survived
