"""Forms pass on only the options that were touched, and a run's earlier checks stay within reach."""

import pytest

import medprobe
from medprobe.literature.records import Record
from medprobe.runs import store
from tests.literature.samples import add
from tests.support.app import open_app, press, texts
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
        return next(metric.value for metric in app.metric if metric.label == "Pairs in the literature")

    assert coverage() == "not checked"
    app.button(key="history.1").click().run()
    assert coverage() == "100%"
    assert "earlier check 1" in texts(app)
    press(app, "Show the present result")
    assert coverage() == "not checked"
