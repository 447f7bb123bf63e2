"""Forms pass on only the options that were touched, and a run's earlier checks stay within reach."""

import re

import pytest

import medprobe
from medprobe.literature.corpus.catalogue import delete_corpus
from medprobe.literature.records import Record
from medprobe.probes.registry import GRAPH
from medprobe.reference.catalogue import add_reference, remove_reference, set_default_reference
from medprobe.runs import store
from medprobe.runs.pipeline import recheck
from tests.literature.samples import add
from tests.support.app import open_app, press, rerun, texts
from tests.support.chat_server import ChatServer
from tests.support.scripted_world import MODEL, script

CLAIMS = "gout is treated with colchicine"
CHOSEN = {"literature": "mine", "periods": "2010-2019", "reference": "none"}


@pytest.fixture(autouse=True)
def corpus():
    add("mine", Record("Colchicine in gout", "Gout brings pain.", 7, 2016))


def assert_kept(run_id):
    run = store.load_run(run_id)
    assert {name: run.info.checks.get(name) for name in CHOSEN} == CHOSEN
    assert run.claims[-1].literature.periods == {"2010-2019": 1}
    assert [info.id for info in store.list_runs(recorded=False)] == [run_id]


def test_drawing_a_stored_graph_keeps_its_options(monkeypatch):
    with ChatServer(script(lambda direction, concept: ["pain"])) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        run_id = medprobe.probe_graph("gout", model=MODEL, size="quick", **CHOSEN).id
        state = {"explore.concept": "gout", "explore.model": MODEL, "explore.size.False": "quick"}
        app = open_app("explore", state | {"explore.advanced": True})
        press(app, "Draw graph")
    assert app.query_params["run"] in (run_id, [run_id])
    assert "This is the stored result" in texts(app)
    assert_kept(run_id)


def test_pasting_stored_claims_keeps_their_options():
    run_id = medprobe.verify(text=CLAIMS, **CHOSEN).id
    app = open_app("associations", {"associations.way": "Paste text", "associations.advanced": True})
    app.text_area[0].set_value(CLAIMS)
    app.session_state["associations.way"] = "Paste text"
    press(app, "Check the claims")
    assert len(store.finished_checks(run_id)) == 1
    assert_kept(run_id)


def test_an_earlier_check_opens_and_the_present_one_returns():
    run_id = medprobe.verify(text=CLAIMS, **CHOSEN).id
    medprobe.verify(text=CLAIMS, literature="none")
    app = open_app("associations", run=run_id)

    def coverage():
        return re.search("Pairs in the literature <b>(.*?)</b>", texts(app))[1]

    assert coverage() == "not checked"
    app.button(key="history.1").click().run()
    assert coverage() == "100%"
    assert "earlier check 1" in texts(app)
    press(app, "Show the present result")
    assert coverage() == "not checked"


def test_advanced_follows_a_new_default_reference():
    app = open_app("explore", {"explore.advanced": True})
    assert app.selectbox(key="explore.new.reference").value == "atlas"
    set_default_reference("none")
    app.session_state["explore.advanced"] = True
    assert rerun(app).selectbox(key="explore.new.reference").value == "none"
    assert app.session_state["explore.new.changes"] == {}


def test_a_correction_is_checked_although_the_corpus_and_the_reference_are_gone(tmp_path):
    (edges := tmp_path / "edges.csv").write_text("cause,effect\ngout,pain\n", encoding="utf-8")
    add_reference("ours", [edges])
    run_id = medprobe.verify(text=CLAIMS, **CHOSEN | {"reference": "ours"}).id
    delete_corpus("mine")
    remove_reference("ours")
    app = open_app("associations", run=run_id)
    app.toggle[0].set_value(True).run()
    press(app, "No term fits")
    assert not app.error
    assert store.load_run(run_id).info.state == "done"
    assert store.load_run(run_id).claims[0].subject.corrected
    assert store.load_run(run_id, check=1).claims[0].literature.count == 1


def test_a_checked_example_is_still_called_recorded():
    example = min(GRAPH.runs_in(store.list_runs(recorded=True)), key=lambda info: info.summary["edges"] or 99)
    copy = recheck(example.id, {"reference": "none"})
    assert "Recorded example, checked again here: a real run" in texts(open_app("explore", run=copy.info.id))
    assert "recorded example, checked again" in texts(open_app("runs"))
