"""Every page and export tells the same of a run, and none hides a source that failed."""

import html

import pytest

import medprobe
from medprobe.report.exports.formats import export_run
from medprobe.runs import examples, pipeline, store
from tests.support.app import open_app, rerun, texts
from tests.support.chat_server import ChatServer
from tests.support.pubmed_server import Fault, Paper, pubmed_server

ANSWER = "Gout is a form of arthritis. Over time it can cause kidney stones. It can also cause hiccups."
PAPERS = [Paper(1, 2016, "Gout and kidney stones"), Paper(2, 2017, "Gout and hiccups")]


def test_explore_runs_and_the_report_open_with_one_sentence():
    run = store.load_run(next(iter(examples.recorded_runs())))
    listed = {claim.key for claim in run.claims if claim.origin == "expansion"}
    lead = f"of the model's {len(listed)} listed links"
    assert len(listed) < len(run.claims)
    assert lead in texts(open_app("explore", run=run.info.id))
    assert lead in open_app("runs", {"runs.section": "Recorded examples"}).markdown[0].value.replace("\\", "")
    assert lead in html.unescape(export_run(run, "html").decode())


@pytest.fixture
def failing_pubmed(monkeypatch):
    """It refuses every search once hiccups have come up."""
    with pubmed_server(PAPERS, monkeypatch) as server, ChatServer(lambda _: "[]") as reader:
        monkeypatch.setenv("OPENAI_BASE_URL", reader.url)
        server.fault_for = lambda asked: Fault(403) if "hiccup" in asked.get("term", "") else None
        yield server


def test_an_answer_and_its_export_say_that_pubmed_failed(failing_pubmed):
    result = medprobe.verify(text=ANSWER, concept="gout", literature="pubmed", reader="openai:any", reference="none")
    run = store.load_run(result.id)
    assert run.info.request.answer
    [unsearched] = [claim for claim in run.claims if claim.object.text == "hiccups"]
    assert unsearched.verdict.status == "not_checked"
    assert "PubMed could not be searched" in unsearched.verdict.reason
    for shown in (texts(open_app("answer", run=result.id)), html.unescape(export_run(run, "html").decode())):
        assert run.reports["literature"]["warnings"][0] in shown


def test_literature_shows_the_finished_half_of_a_failed_check(failing_pubmed):
    result = medprobe.verify(text=ANSWER, concept="gout", literature="none", reference="none")
    pipeline.recheck(result.id, {"literature": "pubmed"})
    assert store.activity(result.id).draft.state == "failed"
    app = open_app("literature", run=result.id)
    assert app.metric[0].value == "100%"
    app.toggle[0].set_value(False)
    assert "has not been checked against the literature" in texts(rerun(app))
