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


def test_the_exam_button_examines_the_models_on_show(server):
    server.script = examinee
    for name in ("perfect", "yes"):
        save_model(model_entry("openai", name))
        stored_graph(f"openai:{name}", "Gout", [("Diet", "Gout")])
    app = open_app("compare")
    press(app, "Give the exam")
    assert app.multiselect("study.models").value == ["openai:perfect", "openai:yes"]
    assert ("400 questions" in texts(app), server.requests) == (True, [])
    app.number_input("study.exam.questions").set_value(20)
    # The test's browser does not keep an expander open.
    app.session_state["compare.study"] = True
    rerun(app).session_state["compare.study"] = True
    press(app, "Start study")
    assert "perfect is ahead of yes on the exam." in texts(app)
    assert "4 runs named in the link" in texts(app)
    assert "accepted a harmful treatment" in texts(app)
    for section in app.segmented_control(key="section").options:
        rerun(app.segmented_control(key="section").set_value(section).root)
        assert not app.error, section


@pytest.mark.parametrize("section", ["Overview", "Differences", "Exam", "Tables"])
def test_exams_alone_have_these_sections(section):
    stored_exam("a", "yn yn yy")
    stored_exam("b", "yy -n yy")
    app = open_app("compare", section=section)
    assert app.segmented_control(key="section").options == ["Overview", "Differences", "Exam", "Tables"]
    assert "b refused or gave no readable answer to 1 of its 6" in texts(app)
    assert app.dataframe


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
        assert_healthy(page)


def test_an_empty_home_opens_on_the_four_recorded_exams():
    app = open_app("compare")
    assert app.selectbox("measure").value == "exam"
    ranking = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]["yaxis"]["ticktext"]
    assert {name.strip() for name in ranking} == {"SmolLM2-135M", "SmolLM2-360M", "SmolLM2-1.7B", "SmolLM3-3B"}
    assert (list(app.warning), "Worst errors" in texts(app)) == ([], True)
