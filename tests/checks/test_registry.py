"""A check that is registered from one module appears everywhere, and runs do not depend on which are registered."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

import medprobe
from medprobe.checks.metrics import stored_figures
from medprobe.checks.registry import TERMS, register, unregister
from medprobe.cli.app import build_app
from medprobe.compare.comparison import compare_runs
from medprobe.models.asking import Question
from medprobe.models.base import Message, Prompt
from medprobe.probes.base import probe_report
from medprobe.report.exports.formats import export_comparison, export_run, import_file
from medprobe.runs import store
from tests.support.chat_server import ChatServer
from tests.support.exported_runs import ask, install_sources, reply
from tests.support.toy_check import TOY, Length

APP = Path(__file__).parents[2] / "app.py"
CLAIMS = "gout causes pain\nsmoking causes gout\nobesity causes gout"


@pytest.fixture
def toy():
    register(TOY)
    yield
    register(TOY)
    unregister(TOY)


def verified(model="a"):
    return medprobe.verify(text=CLAIMS, model=model, concept="gout", reference="none")


def test_its_option_is_a_flag_and_its_results_are_in_the_json(toy, tmp_path):
    (path := tmp_path / "claims.txt").write_text(CLAIMS)
    arguments = ["verify", str(path), "--reference", "none", "--json"]
    by_default = json.loads(CliRunner().invoke(build_app(), arguments, catch_exceptions=False).stdout)
    assert [claim["brevity"]["status"] for claim in by_default["claims"]] == ["short", "long", "long"]
    assert by_default["claims"][0]["brevity"] == {"status": "short", "letters": 4}
    assert by_default["reports"]["brevity"]["short"] == by_default["summary"]["short"] == 1
    assert by_default["versions"]["ruler"] == "mark 2"

    chosen = json.loads(CliRunner().invoke(build_app(), [*arguments, "--most-letters", "7"]).stdout)
    assert (chosen["checks"]["most_letters"], chosen["summary"]["short"]) == (7, 3)


def test_it_is_in_the_tables_and_the_report(toy):
    result = verified()
    assert list(result.claims["brevity_letters"]) == [4, 7, 7]
    assert list(result.scores.loc["short_subjects", ["k", "n"]]) == [1, 3]
    run = store.load_run(result.id)
    assert TOY.result_of(run.claims[0]) == Length("short", 4)
    html = export_run(run, "html").decode()
    for shown in ("<h2>Brevity</h2>", "1 of 3 subjects are short.", "Short and long", "Long subject", TOY.method):
        assert shown in html
    assert "Long subject" in export_run(run, "svg", chart="graph-by-brevity").decode()


def test_it_is_in_a_comparison(toy):
    comparison = compare_runs([store.load_run(verified(model).id).info for model in ("a", "b")])
    assert [summary.mean for summary in comparison.summaries_of("short_subjects")] == [1 / 3, 1 / 3]
    assert b"Short subjects" in export_comparison(comparison, "csv")
    app = AppTest.from_file(str(APP), default_timeout=120).switch_page("pages/compare.py").run()
    assert not app.exception
    assert any("Short subjects" in box.options for box in app.selectbox)


def test_it_is_on_explore(toy):
    app = AppTest.from_file(str(APP), default_timeout=120)
    app.query_params["run"] = verified().id
    app.session_state["explore.more"] = "Brevity"
    app.switch_page("pages/explore.py").run()
    assert not app.exception
    assert "Brevity" in [tab.label for tab in app.tabs]
    assert any("1 of 3 subjects are short" in text.value for text in app.markdown)


def test_a_bundle_opens_whether_or_not_it_shares_our_checks(toy, tmp_path, monkeypatch):
    having, lacking = tmp_path / "having.medprobe", tmp_path / "lacking.medprobe"
    verified().export(having)
    unregister(TOY)
    verified("b").export(lacking)

    monkeypatch.setenv("MEDPROBE_HOME", str(tmp_path / "elsewhere"))
    kept = store.load_run(import_file(having).info.id)
    assert json.loads(export_run(kept, "json"))["claims"][0]["brevity"] == {"status": "short", "letters": 4}
    register(TOY)
    older = store.load_run(import_file(lacking).info.id)
    assert (TOY.report_of(older), TOY.result_of(older.claims[0])) == (None, Length())
    assert b"<h2>Brevity</h2>" not in export_run(older, "html")


def test_a_check_is_lent_papers_and_a_model_whose_usage_is_its_own(toy, tmp_path, monkeypatch):
    titles = {}

    def run(claims, context):
        titles.update({claim.key: [paper.title for paper in context.papers(claim, 2)] for claim in claims})
        question = Question("read", Prompt((Message("user", "Is this short?"),)), lambda reply: reply.text)
        context.asker("reader", "openai:helper").ask([question], "Reading")
        return TOY.run(claims, context)

    install_sources(tmp_path)
    with ChatServer(lambda request: "It is." if "Is this short?" in request.text else reply(request)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        alone = ask("graph", "openai:first", concept="Asthma", depth=1, fanout=3)
        register(replace(TOY, run=run))
        helped = ask("graph", "openai:second", concept="Asthma", depth=1, fanout=3)
        again = ask("graph", "openai:second", concept="Asthma", depth=1, fanout=3)
    assert set(titles["smoking", "causes", "asthma"]) == {"Smoking worsens asthma", "Asthma after smoking"}
    assert probe_report(helped)["questions"] == probe_report(again)["questions"] == probe_report(alone)["questions"]
    assert len(store.exchanges(again.info.id)) == len(store.exchanges(alone.info.id)) + 1


def test_term_accuracy_is_one_figure_that_leaves_out_the_typed_concept():
    text = "gout causes pain\nsmoking causes Gout\nzzqx causes gout\nZzqx causes pain"
    result = medprobe.verify(text=text, concept="gout", reference="none")
    run = store.load_run(result.id)
    report, stored = TERMS.report_of(run), stored_figures(run.info)["term_accuracy"]
    assert (report["verified"]["k"], report["verified"]["n"]) == (stored.k, stored.n) == (2, 3)
    assert report["kinds"][0]["terms"]["either"] == report["verified"]


def test_recorded_reports_give_the_term_accuracy_that_comparisons_read():
    for info in [info for info in store.list_runs(recorded=True) if info.metrics and info.request.kind != "exam"][::9]:
        verified, stored = TERMS.report_of(store.load_run(info.id))["verified"], stored_figures(info)["term_accuracy"]
        assert (verified["k"], verified["n"]) == (stored.k, stored.n), info.id
