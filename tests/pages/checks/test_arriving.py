"""Verdicts that a run does not have yet: those of an older run, and those that a reader is still working on."""

import threading
import time
import zipfile
from pathlib import Path

import medprobe
from medprobe.literature.records import Record
from medprobe.probes.registry import GRAPH
from medprobe.runs import jobs, store
from tests.literature.samples import add
from tests.support.app import open_app, press, rerun, texts
from tests.support.chat_server import ChatServer
from tests.support.scripted_world import MODEL


def wait_for(app, words):
    for _ in range(600):
        if words in texts(rerun(app)):
            return
        time.sleep(0.2)
    raise AssertionError(texts(app))


def test_a_run_of_the_first_release_gets_its_verdicts(home):
    with zipfile.ZipFile(Path(__file__).parents[2] / "upgrade" / "format-1.zip") as archive:
        archive.extractall(home)
    [graph] = GRAPH.runs_in(store.list_runs(recorded=False))
    app = open_app("explore", run=graph.id)
    assert "link has a verdict yet" in texts(app)
    press(app, "Give them verdicts")
    assert "Sources agree with" in texts(app)
    assert store.load_run(graph.id).claims[0].verdict.status == "supported"  # smoking causes asthma


def test_verdicts_show_while_the_reader_works_which_is_stopped_and_continued(monkeypatch):
    # No bundled source joins these two, and it takes two papers to support a claim.
    papers = ("Gout causes myopia.", "In adults, gout causes myopia.")
    add("mine", *(Record(f"Invented title {n}", text, n, 2016) for n, text in enumerate(papers, 7)))
    run_id = medprobe.verify(text="smoking -> asthma\ngout -> myopia", literature="mine").id
    asked, go_on = threading.Event(), threading.Event()

    def read(request):
        asked.set()
        go_on.wait(240)
        letter = next(line[0] for line in request.text.splitlines() if line[3:].lower() == "gout causes myopia.")
        return f"1. {letter}: gout causes myopia\n2. {letter}: gout causes myopia"

    with ChatServer(read) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        jobs.start_check(run_id, {"reader": MODEL}, {})
        assert asked.wait(240)
        app = open_app("explore", run=run_id)
        wait_for(app, "Sources agree with 1 of")
        press(app, "Stop")
        wait_for(app, "The new check did not finish")
        go_on.set()
        press(app, "Continue")
        wait_for(app, "Sources agree with 2 of")
    assert len(server.requests) == 1
