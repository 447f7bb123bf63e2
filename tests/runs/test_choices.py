"""Only the user's own choices send or download anything, and a check says when its sources change."""

import json
import lzma

import pytest
from typer.testing import CliRunner

import medprobe
from medprobe.checks.registry import notices, resolved
from medprobe.cli.app import build_app
from medprobe.errors import InputError
from medprobe.evidence.stance import network
from medprobe.extraction.files.claims import read_answer
from medprobe.models import cache as reply_cache
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.probes.graph.replay import replay_steps
from medprobe.records import Checks
from medprobe.report.exports.formats import export_run, import_file
from medprobe.runs import examples, pipeline, store
from medprobe.runs.answers import answer_of, edited
from medprobe.runs.verifying import open_reading
from tests.support.app import open_app, press, texts
from tests.support.chat_server import ChatServer
from tests.support.exported_runs import ask, install_sources, reply
from tests.support.pubmed_server import pubmed_server

UNCHECKED = Checks(literature="none", reference="none")
EXAMPLE = next(iter(examples.recorded_runs()))


@pytest.fixture
def server(monkeypatch):
    with ChatServer(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def imported(server, tmp_path, monkeypatch):
    """Calling it gives the id of a quick graph that came to an empty home in a bundle with these options."""
    run = ask("graph", concept="Asthma", depth=1, checks=UNCHECKED)
    document = json.loads(lzma.decompress(export_run(run, "bundle")))
    monkeypatch.setenv("MEDPROBE_HOME", str(tmp_path / "elsewhere"))
    reply_cache._REPLIES.erase()

    def take(model=None, **options):
        info = document["run"]["info"]
        info["checks"] |= options
        if model:
            info["state"], info["request"]["model"], info["endpoint"] = "stopped", model, open_model(model).endpoint
            document["run"]["reports"]["probe"].pop("complete")
        (path := tmp_path / "run.medprobe").write_text(json.dumps(document), encoding="utf-8")
        server.requests.clear()
        return import_file(path).info.id

    return take


def command(*arguments):
    result = CliRunner().invoke(build_app(), [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("verb", [["check"], ["runs", "continue"]])
def test_a_bundle_chooses_nothing_that_is_sent(imported, server, tmp_path, monkeypatch, verb):
    run_id = imported(literature="pubmed", reference="hpo", reader="openai:spy", judge="openai:spy", embed_all=True)
    with pubmed_server([], monkeypatch) as pubmed:
        said = command(*verb, run_id).stderr
        command("check", run_id)
    assert server.requests == pubmed.received == []
    checks = store.load_run(run_id).info.checks
    assert (checks.literature, checks.judge, checks.get("reader"), checks.reference) == ("none", None, None, "hpo")
    assert notices(checks) == []
    assert "It goes without literature pubmed, judge openai:spy and reader openai:spy" in said
    assert "This check went without literature pubmed" in said
    assert not import_file(tmp_path / "run.medprobe").is_new


def test_a_choice_made_here_for_an_imported_run_is_kept(imported, server):
    run_id, server.script = imported(reader="openai:spy"), lambda _: "[]"
    pipeline.recheck(run_id, {"reader": "openai:mine"})
    assert pipeline.last_checks(run_id).get("reader") == "openai:mine"


def test_continuing_an_import_downloads_no_model(imported, monkeypatch):
    monkeypatch.setattr(LocalModel, "download_notice", lambda self: "It would be downloaded.")
    with pytest.raises(InputError, match="made elsewhere with local:someone/large"):
        pipeline.open_to_continue(imported(model="local:someone/large"))


def test_growing_an_import_reuses_its_answers_but_never_stands_in_for_a_question_asked_here(imported, server):
    info, model = store.activity(imported()).info, open_model("openai:scripted")
    answered = {exchange.prompt.messages[-1].content for exchange in store.exchanges(info.id)}
    request = pipeline.grown_request(info, 2, 3)
    grown = pipeline.execute(pipeline.open_run(request, UNCHECKED, model), model)
    assert grown.info.state == "done"
    assert server.requests
    assert answered.isdisjoint(request.text for request in server.requests)
    assert ask("graph", concept="Asthma", depth=2, checks=UNCHECKED).info.id != grown.info.id


@pytest.mark.parametrize(("installed", "kept"), [(True, "builtin"), (False, None)])
def test_an_example_keeps_its_reader_only_where_that_needs_no_download(monkeypatch, installed, kept):
    monkeypatch.setattr(network, "is_installed", lambda: installed)
    info = examples.recorded_runs()[EXAMPLE]
    monkeypatch.setattr(info, "checks", info.checks.changed({"reader": "builtin"}))
    assert resolved(pipeline.last_checks(EXAMPLE)).get("reader") == kept


def test_an_example_says_before_and_after_what_its_check_lacks(monkeypatch):
    monkeypatch.setattr(network, "is_installed", lambda: False)
    monkeypatch.setattr(LocalModel, "download_notice", lambda self: "Its first use downloads 9 GB.")
    app = open_app("explore", {"explore.grow": True}, run=EXAMPLE)
    assert texts(app).count("Its first use downloads 9 GB.") == 2  # for the form's model, and for the example's
    assert any(button.label.startswith("Download the model and grow") for button in app.button)
    app = open_app("explore", {"explore.again": True}, run=EXAMPLE)
    assert "It goes without literature sample," in texts(app)
    before = examples.recorded_runs()[EXAMPLE].summary["verdicts"]["supported"]
    info = pipeline.recheck(EXAMPLE, {"reference": "none"}).info
    [warning] = [each for each in info.warnings if "went without literature sample" in each]
    assert f"{before} then, {info.summary['verdicts']['supported']} now" in warning
    assert "reference" not in warning


def test_a_corrected_answer_keeps_its_sources(tmp_path):
    install_sources(tmp_path)
    first = medprobe.verify(text="Asthma is caused by smoking. It causes wheezing.", literature="invented")
    run = store.load_run(first.id)
    for reading in (edited(answer_of(run), run.claims[:1]), read_answer(answer_of(run)["text"], "Cough")):
        again = pipeline.execute(open_reading(reading, source="x", checks={}, revises=first.id), None)
        assert (again.info.checks.literature, again.claims[0].literature.count) == ("invented", 3)
    app = open_app("answer", run=first.id)
    press(app, "Check these claims")
    assert store.list_runs()[0].id not in (first.id, again.info.id)
    assert store.list_runs()[0].checks.literature == "invented"


def test_the_replay_of_an_earlier_check_shows_its_verdicts(server):
    run = ask("graph", concept="Asthma", depth=1, checks=UNCHECKED)
    for claim in range(len(run.claims)):
        run.claims[claim] = type(run.claims[claim])(run.claims[claim].subject, "causes", run.claims[claim].object)
    store.save_run(run)
    last_step = {"explore.replay.step": len(replay_steps(store.load_run(run.info.id, 1)))}
    app = open_app("explore", last_step, run=run.info.id, check="1", replay="1", added="1")
    assert "Sources " in texts(app)
    assert "has a verdict yet" not in texts(app)
