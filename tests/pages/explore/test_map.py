"""The sources' own map, and a model's graph over it."""

import threading

from playwright.sync_api import expect

from medprobe.runs.indexing import build_indexes
from tests.support.app import open_app, press, texts
from tests.support.browser import PROJECTOR, assert_healthy, browser, choose, dashboard, open_page
from tests.support.chat_server import ChatServer
from tests.support.graph_frame import click_at, click_node, cut_off, drawn, drawn_marks, drawn_nodes, overlapping
from tests.support.scripted_world import MODEL, question_of

CAUSES = "[high blood pressure] [hypertension] [environmental factors]"


def test_a_typed_concept_shows_its_map_and_the_models_links_get_verdicts_before_the_pair_questions():
    build_indexes()
    refining = threading.Event()

    def reply(request):
        kind = question_of(request)[0]
        if kind == "edge":
            refining.wait(240)
        return {"causes": CAUSES, "effects": "[pulmonary edema]", "edge": "[no]"}[kind]

    with ChatServer(reply) as server, dashboard(server.env) as url, browser() as chromium:
        try:
            page = open_page(chromium, url, size=PROJECTOR)
            concept, panel = page.get_by_role("textbox", name="Concept", exact=True), page.locator(".evidence")
            concept.fill("Heart failure")
            expect(page.get_by_text("The sources' own map")).to_be_visible()
            expect(panel).to_contain_text("furosemide")
            expect(panel.get_by_role("link", name="Wikipedia: Heart failure").first).to_be_attached()
            nodes = drawn_nodes(page, 9)
            assert nodes["hypertension"][0] < nodes["heart failure"][0]
            assert (cut_off(page), overlapping(drawn(page))) == ([], [])

            steps = page.evaluate("history.length")
            click_at(page, drawn_marks(page)["hypertension", "heart failure"]["at"])
            expect(panel.locator("cite").first).to_be_visible()
            assert page.evaluate("history.length") == steps + 1
            click_node(page, "hypertension")
            expect(concept).to_have_value("hypertension")
            page.go_back()
            expect(concept).to_have_value("Heart failure")
            assert server.requests == []

            choose(page, "Model", MODEL)
            page.get_by_text("Quick", exact=True).click()
            page.get_by_role("button", name="Draw graph").click()
            expect(page.locator(".lead")).to_contain_text("agree with 3 of the model's 4 links")
            expect(page.locator(".lead")).to_contain_text("(1 vague)")
            expect(page.get_by_text("Asking about every pair")).to_be_visible()
            expect(page.get_by_text("asked for only 3 causes and 3 effects")).to_be_visible()
            boxes = {item["label"]: " ".join(item["text"].split()) for item in drawn(page, 8)}
            assert boxes["high blood pressure"] == "high blood pressure = hypertension"
            assert "coronary artery disease" in boxes
            assert not any("coronary" in request.text for request in server.requests)
            click_node(page, "coronary artery disease")
            expect(page.get_by_text("the model did not give it")).to_be_visible()
            assert_healthy(page)
        finally:
            refining.set()


def test_a_drug_has_a_map_and_a_concept_that_the_atlas_lacks_offers_the_nearest():
    app = open_app("explore", map="warfarrin sodeum")
    assert "The atlas has nothing on “warfarrin sodeum”." in texts(app)
    press(app, "warfarin")
    assert "pregnancy (contraindicated" in texts(app)
    assert "US drug label: warfarin" in texts(app)
