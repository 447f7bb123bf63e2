import re

from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from medprobe.models.saved import model_entry, save_model
from medprobe.studies import store
from medprobe.studies.file import study_from
from medprobe.studies.running import run_study
from tests.support import aided
from tests.support.browser import assert_healthy, browser, choose, dashboard, expand, go_to, open_page, pick


def form():
    from pages.widgets.compare.study_form import study_form

    study_form()


def test_a_papers_preset_shows_its_departures_and_size_before_anything_is_asked(server):
    save_model(model_entry("openai", "a"))
    page = AppTest.from_function(form, default_timeout=120).run()
    page.selectbox("study.design").set_value("medg-krp")
    page.multiselect("study.models").set_value(["openai:a"]).run()
    shown = " ".join(block.value for block in page.markdown).replace("\\", "")
    assert "the paper's is BIOS" in shown
    assert "Up to 36,400 questions" in shown

    page.selectbox("study.design").set_value("hamed-lee").run()
    assert "drug against nothing" in " ".join(block.value for block in page.markdown)
    assert not page.exception
    assert not page.error
    assert server.requests == []


def test_on_a_shared_server_an_uploaded_study_cannot_name_a_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("pages.widgets.compare.study_choices.is_shared_server", lambda: True)
    page = AppTest.from_function(form, default_timeout=120).run()
    assert not page.multiselect("study.models").proto.accept_new_options
    page.selectbox("study.design").set_value("file").run()
    content = f"models = ['local:{tmp_path}']\nconcepts = ['Asthma']"
    page.file_uploader("study.file").set_value(("mine.toml", content.encode(), "text/plain")).run()
    assert "not one of this server" in page.error[0].value
    assert not page.button


def test_two_picked_models_lead_to_their_comparison_and_a_paused_study_continues(server):
    for name in ("alpha", "beta", "copier"):
        save_model(model_entry("openai", name))
    paused = {"name": "Paused *one*", "models": "openai:alpha", "concepts": ["Gout", "Acne"], "max_requests": 3}
    run_study(study_from(paused | {"size": "quick", "refine": False, "reference": "none"}))
    with dashboard() as url, browser() as chromium:
        page = open_page(chromium, url + "/compare")
        expand(page, "Compare your own models")
        for name in ("alpha", "beta"):
            pick(page.get_by_test_id("stMultiSelect").filter(has_text="Models to compare"), f"openai:{name}")
        page.keyboard.press("Escape")
        expect(page.get_by_text("Up to 432 questions")).to_be_visible()
        expand(page, "Advanced: conditions")
        page.get_by_label("Exam questions").fill("0")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Up to 32 questions")).to_be_visible()
        page.get_by_role("button", name="Start study").click()
        expect(page.get_by_text("16 runs named in the link")).to_be_visible(timeout=200_000)
        expect(page.get_by_test_id("stPlotlyChart").first).to_be_visible()
        assert len(server.requests) == 3 + 32

        go_to(page, "Runs")
        page.get_by_role("tab", name="Studies").click()
        expect(page.get_by_text("Paused *one* · Paused at its cap")).to_be_visible()
        page.get_by_label("New cap").fill("4")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_text("2 of 2 runs done; 4 requests")).to_be_visible()
        expect(page.get_by_role("button", name="Remove from list")).to_have_count(2)
        page.get_by_role("link", name="Compare the quick graphs").last.click()
        expect(page.get_by_text("2 runs named in the link")).to_be_visible()

        # One press gives a model the exam with and without an aid.
        server.script = aided.pupil
        page.get_by_role("radio", name="Aids").click()
        choose(page, "Model", "openai:copier")
        page.get_by_role("button", name="Run with and without").click()
        gain = re.compile(r"With sources, copier went from 50% to [6-9]\d.* The aid helps .* Open book")
        expect(page.get_by_text(gain).first).to_be_visible(timeout=200_000)
        expect(page.get_by_test_id("stPlotlyChart").get_by_text("open book")).to_be_visible()
        assert_healthy(page)
    assert [status.state for status in store.list_studies()] == ["done"] * 3


def test_a_finished_study_replaces_the_results_on_show(server):
    page = AppTest.from_string(
        "from pages.widgets.compare.choice import choose_comparison\n"
        "from pages.widgets.compare.studies import follow_studies\n"
        "follow_studies()\n"
        "choose_comparison()",
        default_timeout=120,
    ).run()
    design = {"models": "openai:a", "concepts": "Gout", "size": "quick", "refine": False, "reference": "none"}
    status = run_study(study_from(design))
    page.session_state["study.followed"] = {status.id}
    page.run()
    assert not page.exception
    assert page.selectbox("source").value == "Chosen runs"
    assert store.outcomes(status)[0].run_id in page.query_params["runs"]
