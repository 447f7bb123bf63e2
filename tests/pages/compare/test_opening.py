"""What Compare opens with, what it saves, and what it keeps."""

import io
import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import etree
from PIL import Image
from playwright.sync_api import expect

from medprobe.compare.comparison import short_names
from medprobe.models.saved import model_entry, save_model
from medprobe.runs.store import delete_run, list_runs
from medprobe.studies.file import study_from
from medprobe.studies.running import run_study
from tests.compare.samples import CONDITIONS, stored_exam, stored_graph
from tests.support.app import open_app, press, rerun, texts
from tests.support.browser import assert_healthy, browser, dashboard, expand, open_page, pick, settle
from tests.support.examinee import examinee

LONG_NAME = "Meditron-WWW-70B-medical-preview"


def test_a_link_outlives_a_deleted_run():
    ids = [stored_graph(model, "Gout", [("Diet", "Gout")]).info.id for model in "abc"]
    delete_run(ids[0])
    app = open_app("compare", runs=",".join(ids))
    assert "deleted, or not stored here: 1 of the link's 3 runs" in texts(app)
    assert "between b and c" in texts(app)
    assert "None of the runs in this link" in texts(open_app("compare", runs=ids[0]))


def test_a_study_that_was_left_has_its_card_in_a_new_session(server):
    design = {"models": ["openai:a", "openai:b"], "concepts": ["Gout", "Acne"], "size": "quick", "refine": False}
    run_study(study_from(design | {"reference": "none", "max_requests": 6, "concurrency": 1}))
    app = open_app("compare")
    assert re.search("[23] of 4 runs done", texts(app))
    app.number_input[0].set_value(8)
    press(rerun(app), "Continue")
    assert "4 runs named in the link" in texts(app)
    assert "Continue" not in [button.label for button in app.button]


@pytest.mark.parametrize("graphs", [2, 0])
def test_the_exam_button_compares_the_users_models_and_no_others(server, graphs):
    server.script = examinee
    for name in ("perfect", "yes"):
        save_model(model_entry("openai", name))
        if graphs:
            stored_graph(f"openai:{name}", "Gout", [("Diet", "Gout")])
            stored_exam(f"openai:{name}", "yn yy", key="0")
    app = open_app("compare")
    press(app, "Give the exam")
    models = ["openai:perfect", "openai:yes"]
    assert app.multiselect("study.models").value == models[:graphs]
    app.multiselect("study.models").set_value(models)
    app.session_state["compare.study"] = True
    rerun(app)
    assert app.number_input("study.price.input.openai:yes").proto.format % 0.075 == "0.075"
    assert ("400 questions" in texts(app), server.requests) == (True, [])
    app.number_input("study.exam.questions").set_value(40)
    # The test's browser does not keep an expander open.
    app.session_state["compare.study"] = True
    rerun(app).session_state["compare.study"] = True
    press(app, "Start study")
    assert "perfect is ahead of yes on the exam." in texts(app)
    assert f"{2 + graphs} runs named in the link" in texts(app)
    assert "accepted a harmful treatment" in texts(app)
    assert re.search(r"Yes to (\d+) of \1 harmful treatments", texts(app))
    said = [block.value for block in app.markdown]
    rerun(app.checkbox("backdrop").check().root)
    assert [block.value for block in app.markdown] == said
    for section in app.segmented_control(key="section").options if graphs else ():
        rerun(app.segmented_control(key="section").set_value(section).root)
        assert not app.error, section


@pytest.mark.parametrize("section", ["Overview", "Differences", "Exam", "Tables"])
def test_exams_alone_have_these_sections(section):
    stored_exam("a", "yn yn yy")
    stored_exam("b", "yy -n yy")
    app = open_app("compare", section=section)
    assert app.segmented_control(key="section").options == ["Overview", "Differences", "Exam", "Aids", "Tables"]
    assert "b refused or gave no readable answer to 1 of its 6" in texts(app)
    assert app.dataframe or "<table>" in texts(app)


def test_a_model_that_refused_everything_is_not_headed_as_faultless():
    app = open_app("exam", run=stored_exam("mute", "-- --").id)
    assert "It answered no question" in texts(app)
    assert "No wrong answer" not in texts(app)


def test_the_address_names_the_section_on_show():
    stored_exam("a", "yn yn")
    app = open_app("compare", section="Shape")
    assert [heading.value for heading in app.subheader][:2] == ["Density", "Reciprocity"]
    rerun(app.selectbox("source").set_value("Your runs").root)
    assert (app.segmented_control(key="section").value, app.query_params.get("section")) == ("Overview", None)


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def assert_dark_on_white_with_a_clear_edge(content):
    image = Image.open(io.BytesIO(content)).convert("RGBA")
    assert image.getchannel("A").getextrema() == (255, 255)
    names = image.convert("L").crop((0, image.height // 3, image.width // 4, image.height * 3 // 4))
    assert names.getextrema()[0] < 60
    assert names.crop((0, 0, 2, names.height)).getextrema() == (255, 255)
    return image


def test_slides_the_camera_back_and_the_folded_form_in_the_dark_theme():
    save_model(model_entry("openai", "alpha"))
    for model, answers in ((LONG_NAME, "yn " * 12), ("other", "yy " * 12), ("third", "ny " * 12)):
        stored_exam(model, answers)
        for concept in CONDITIONS[:3]:
            stored_graph(model, concept, [("Diet", concept)])
    with dashboard() as url, browser() as chromium:
        page = open_page(chromium, url + "/compare?measures=Exam+score&measures=Edges", dark=True, size=(1280, 720))
        sentence = f"{LONG_NAME} is ahead of other and third on the exam."
        expect(page.get_by_text(sentence)).to_be_in_viewport()
        expect(page.locator(".js-plotly-plot").first).to_be_in_viewport(ratio=1)
        files = {}
        for kind in ("PNG", "SVG"):
            page.get_by_role("button", name="Save as slide").click()
            files[kind] = saved(page, page.get_by_role("menuitem", name=f"Ranking ({kind})"))
        assert assert_dark_on_white_with_a_clear_edge(files["PNG"]).size == (2560, 1440)
        said = list(etree.fromstring(files["SVG"]).itertext())
        assert LONG_NAME in [text.strip() for text in said]
        assert sentence in " ".join(said)
        assert re.search(r"n = 24.*built-in key", " ".join(said))

        expand(page, "Compare your own models")
        pick(page.get_by_test_id("stMultiSelect").filter(has_text="Models to compare"), "openai:alpha")
        page.keyboard.press("Escape")
        expand(page, "Compare your own models")
        expand(page, "Compare your own models")
        expect(page.get_by_test_id("stMultiSelect").filter(has_text="openai:alpha")).to_be_visible()
        expand(page, "Compare your own models")

        for model in (LONG_NAME, "other"):
            pick(page.locator(".st-key-models"), model)
        page.keyboard.press("Escape")
        page.get_by_text("Differences", exact=True).click()
        chart = page.locator(".js-plotly-plot").filter(has_text="minus")
        chart.hover()
        assert_dark_on_white_with_a_clear_edge(saved(page, chart.locator('[data-title^="Download plot"]')))

        page.get_by_text("Conditions", exact=True).first.click()
        cell = page.locator(".heatmap-label").first
        cell.wait_for()
        settle(page)
        page.locator(".js-plotly-plot").filter(has_text="Edges by condition").scroll_into_view_if_needed()
        address, box = page.url, cell.bounding_box()
        assert all(f"{name}=" in address for name in ("models", "measures", "section"))
        page.mouse.move(box["x"] + 10, box["y"] + 4, steps=3)
        page.locator(".hovertext").wait_for()
        page.mouse.click(box["x"] + 10, box["y"] + 4)
        expect(page).to_have_url(re.compile("|".join(f"run={info.id}" for info in list_runs(recorded=False))))
        settle(page)
        page.go_back()
        chart = page.locator(".js-plotly-plot").filter(has_text="Edges by condition")
        expect(chart).to_contain_text("Narrowed to 2 of")
        expect(chart).not_to_contain_text("third")
        assert parse_qs(urlsplit(page.url).query) == parse_qs(urlsplit(address).query)

        press_section = page.locator(".st-key-section").get_by_text
        ways_out = {"Exam": "Every answer of other", "Graphs": "Open this graph"}
        for section, link in ways_out.items():
            press_section(section, exact=True).click()
            page.get_by_text(link).first.wait_for()
            settle(page)
            address = page.url
            page.get_by_text(link).first.click()
            expect(page).not_to_have_title("Compare · medprobe")
            settle(page)
            page.go_back()
            page.get_by_text(link).first.wait_for()
            assert (page.url, f"section={section}" in address) == (address, True)
        # As when a late message of the server's undoes a click: the next drawing puts the section back.
        settle(page)
        page.evaluate("history.replaceState({}, '', location.href.replace('section=Graphs', 'section=Exam'))")
        page.keyboard.press("r")
        expect(page).to_have_url(re.compile("section=Graphs"))
        assert_healthy(page)


def test_an_empty_home_opens_on_the_recorded_exams_of_the_newest_key():
    exams = [info.request for info in list_runs(recorded=True) if info.request.kind == "exam" and not info.request.aid]
    newest = max(request.key_version for request in exams if not request.concept)
    examined = short_names(request.model for request in exams if request.key_version == newest)
    app = open_app("compare")
    assert app.selectbox("measure").value == "exam"
    ranking = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]["yaxis"]["ticktext"]
    assert {name.strip() for name in ranking} == set(examined.values()) >= {"SmolLM2-135M", "SmolLM3-3B"}
    assert f"Exam key: built-in key, version {newest}." in texts(app)
    assert (list(app.warning), "Worst errors" in texts(app)) == ([], True)
    assert {"Shape", "Literature"} <= set(app.segmented_control(key="section").options)
    assert "Exam, built-in key, version 1" in app.selectbox("set").options
