from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from medprobe.literature import sources
from medprobe.literature.corpus.catalogue import add_simulated, delete_corpus
from medprobe.literature.records import Record
from medprobe.records import Checks, Request, Run, RunInfo
from medprobe.runs import store
from pages.widgets.shared.safe_text import plain
from tests.literature.samples import add, check, claim

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def run_id():
    add("c", Record(HOSTILE, f"Gout {HOSTILE} may bring pain.", 7, 2016, label="Review"), Record("Other.", "", 8, 2021))
    claims, report = check([claim("gout", "pain")], "c")
    info = RunInfo("r1", Request("verify", source="a file"), Checks("c"), "done", versions=report["versions"])
    store.save_run(Run(info, claims=claims, reports={"literature": report}))
    return info.id


def opened(run_id, section):
    page = AppTest.from_file(str(Path(__file__).parents[3] / "pages" / "literature.py"), default_timeout=300)
    page.session_state["shell.navigated"] = True
    page.query_params.update(run=run_id, section=section)
    page.run()
    assert [element.value for element in (*page.exception, *page.error)] == []
    return page


def texts(page):
    return " ".join(element.value for element in (*page.markdown, *page.caption, *page.info))


def passages(page):
    return [
        element.proto.body for element in page.get("html") if not element.proto.body.startswith(("<style>", "<script>"))
    ]


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setattr("pages.widgets.shared.shell.is_shared_server", lambda: False)
    monkeypatch.setattr("pages.widgets.shared.shell.indexing_status", lambda: None)


def test_figures_and_charts(run_id):
    page = opened(run_id, "By period")
    assert [metric.value for metric in page.metric] == ["100%", "100%", "0%"]
    assert len(page.get("plotly_chart")) == 2


def test_an_opened_claim_shows_its_sentence_as_text(run_id):
    page = opened(run_id, "Claims")
    [sentence] = passages(page)
    assert sentence.count("<mark") == 2
    assert "&lt;img" in sentence
    assert "<img" not in sentence
    for expected in ("Hedging wording: may", "Review", "https://pubmed.ncbi.nlm.nih.gov/7/", plain(HOSTILE)):
        assert expected in texts(page)


def test_without_its_corpus_a_run_keeps_counts_and_pmids(run_id):
    delete_corpus("c")
    page = opened(run_id, "Claims")
    assert not passages(page)
    assert "not on this computer" in texts(page)
    assert list(page.dataframe[0].value["Verdict"][0]) == ["· Not checked"]
    assert "| 1 | [7](https://pubmed.ncbi.nlm.nih.gov/7/) |" in texts(page)


def test_consistency_is_labelled_as_simulated(run_id):
    add_simulated("s", "some-model", ["Gout brings pain."])
    page = opened(run_id, "Consistency")
    table = page.dataframe[0].value
    assert list(table[table["Simulated by"] == "some-model"]["Found"]) == ["100%"]
    assert "never evidence" in texts(page)


def test_one_click_chooses_live_pubmed_and_says_what_is_sent():
    script = (
        "import streamlit as st\nfrom pages.widgets.checks.options import Checks, choose_checks\n"
        "st.text(choose_checks('k', Checks()).get('literature', st.session_state['k.literature']))"
    )
    page = AppTest.from_string(script, default_timeout=300).run()
    assert (page.text[0].value, sources.default_source()) == ("none", None)
    assert "sends the terms" in texts(page)
    page.button(key="k.live").click().run()
    assert page.text[0].value == "pubmed"
    assert "disclaimer.html" in texts(page)


def test_a_check_that_ends_while_the_page_is_drawn_shows_its_results(run_id, monkeypatch):
    whole, load = store.load_run(run_id), store.load_run
    with ExitStack() as job:
        job.enter_context(store.working_on(run_id))
        store.save_run(Run(replace(whole.info, state="running"), claims=whole.claims))

        def load_then_end(*arguments):
            run = load(*arguments)
            if not run.reports:
                store.save_run(whole)
                job.close()
            return run

        monkeypatch.setattr(store, "load_run", load_then_end)
        assert len(opened(run_id, "By period").metric) == 3


def test_the_period_table_names_a_lone_year_and_leaves_an_empty_period_blank(run_id):
    run = store.load_run(run_id)
    run.claims, run.reports["literature"] = check(run.claims, "c", periods="2016, 2023")
    store.save_run(run)
    table = opened(run_id, "By period").dataframe[0].value
    assert (list(table["Period"]), list(table["Found"])) == (["2016", "2023"], ["100%", "–"])
    assert "undefined" not in table.to_csv()
