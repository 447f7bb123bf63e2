import json
import re
import threading

from playwright.sync_api import expect

from medprobe.literature.sources import set_default_source
from medprobe.runs import store
from tests.support.browser import (
    SMALL_LAPTOP,
    assert_healthy,
    browser,
    choose,
    dashboard,
    expand,
    go_to,
    open_page,
    settle,
)
from tests.support.chat_server import ChatServer
from tests.support.graph_frame import click_node, cut_off, drawn, drawn_marks, drawn_nodes, graph_frame, overlapping
from tests.support.scripted_world import MODEL, ever_new, medprobe, question_of, script

HOSTILE = "<img src=x onerror=alert(1)>"


def test_a_run_survives_a_page_change_and_its_nodes_and_edges_open(tmp_path):
    record = {"pmid": "123456", "year": 2016, "title": "An invented title", "abstract": "Smoking worsens asthma."}
    (tmp_path / "one.jsonl").write_text(json.dumps(record), encoding="utf-8")
    medprobe("corpus", "add", "one", tmp_path / "one.jsonl")
    set_default_source("one")
    listing, refining = threading.Event(), threading.Event()

    def reply(request):
        kind, *concepts = question_of(request)
        if kind != "edge":
            listing.wait(240)
            return f"[Smoking] [{HOSTILE}]" if kind == "causes" else "[Cough]"
        refining.wait(240)
        return "Smoke inflames the airways. [yes]" if concepts == ["Smoking", "Asthma"] else "[no]"

    with ChatServer(reply) as server, dashboard(server.env) as url, browser() as chromium:
        page = open_page(chromium, url)
        dialogs = []
        page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
        expect(page.get_by_text("Recorded example: a real run of")).to_be_visible()

        page.get_by_role("button", name="Draw graph").click()
        expect(page.get_by_text("The concept is empty")).to_be_visible()
        concept = page.get_by_role("textbox", name="Concept", exact=True)
        concept.fill("gou")
        page.get_by_role("button", name="Gout", exact=True).click()
        expect(concept).to_have_value("Gout")
        choose(page, "Model", "360m")
        expect(page.get_by_role("combobox", name="Model", exact=True)).to_have_value("SmolLM2 360M (small, local)")
        choose(page, "Model", MODEL)
        page.get_by_text("Quick", exact=True).click()
        expect(page.get_by_text("Up to 44 questions")).to_be_visible()
        concept.fill("Asthma")  # with no Enter
        page.get_by_role("button", name="Draw graph").click()
        expect(page.get_by_test_id("stMain").get_by_role("button", name="Stop")).to_be_visible()
        settle(page)
        canvas = graph_frame(page).content_frame.locator("canvas").element_handle()
        place = canvas.bounding_box()
        listing.set()
        expect(page.get_by_text("Asking about every pair")).to_be_visible()
        expect(page.get_by_text("Concepts 4")).to_be_visible()
        growing = drawn_nodes(page, 4)
        assert canvas.bounding_box() == place  # the very same canvas, so it neither went blank nor moved
        assert cut_off(page) == []

        go_to(page, "Runs")
        expect(page.get_by_text("Running")).to_be_visible()
        refining.set()
        expect(page.get_by_text("Done")).to_be_visible()
        go_to(page, "Explore")
        expect(page.get_by_text(re.compile("^In the literature"))).to_contain_text("1 of 3")
        nodes = drawn_nodes(page, 4)
        assert nodes["Smoking"][0] < nodes["Asthma"][0] < nodes["Cough"][0]
        assert growing.keys() == nodes.keys()

        click_node(page, next(label for label in nodes if "<img" in label))
        expect(page.get_by_text("contradicted itself")).to_have_count(0)
        expect(page.get_by_role("button", name=re.compile("^Asthma ·"))).to_be_visible()
        click_node(page, "Asthma")
        expect(page.get_by_text("DOID:").first).to_contain_text("2841")
        expect(page.get_by_role("button", name=re.compile("<img src=x onerror=alert"))).to_be_visible()
        page.get_by_role("button", name=re.compile("^Smoking ·")).click()
        expect(page.get_by_text("Smoke inflames the airways.")).to_be_visible()
        expect(page.get_by_text("The reverse direction: No")).to_be_visible()
        expand(page, "Co-mention and reference path")
        expect(page.get_by_role("link", name="123456", exact=True)).to_be_visible()
        assert (dialogs, [frame.locator("img[src=x]").count() for frame in page.frames]) == ([], [0] * len(page.frames))
        assert_healthy(page)
        link = page.url.removeprefix(url)
        assert len(server.requests) == 2 + 12

        with dashboard() as second:
            reopened = open_page(chromium, second + link)
            expect(reopened.get_by_text("Smoke inflames the airways.")).to_be_visible()
            assert_healthy(reopened)
    assert len(store.list_runs(recorded=False)) == 1


def test_a_graph_is_replayed_grown_stopped_continued_checked_again_and_deleted():
    go_on, answer = threading.Event(), script(ever_new)
    go_on.set()

    def reply(request):
        if question_of(request)[0] == "edge":
            go_on.wait(240)
        return answer(request)

    with ChatServer(reply) as server, dashboard(server.env) as url, browser() as chromium:
        run_id = medprobe("graph", "Gout", "--model", MODEL, "--size", "quick", env=server.env)[1]["run"]
        page = open_page(chromium, f"{url}/?run={run_id}", size=SMALL_LAPTOP)

        def press(name):
            page.get_by_role("button", name=name).click()

        press("Replay")
        expect(page.get_by_text("This is a replay")).to_be_visible()
        expect(page.get_by_text("It says that")).to_be_visible()
        assert drawn_marks(page) == {}
        expect(page.get_by_text("Sources do not settle 6")).to_be_visible()
        # The model's seven, and the four causes and four effects that it missed.
        assert (len(drawn_nodes(page, 15)), len(drawn_marks(page))) == (15, 6)
        assert cut_off(page) == []
        expect(page.locator(".legend")).to_be_in_viewport(ratio=1)
        press("Start again")
        expect(page.get_by_text("It says that")).to_be_visible()
        press("Leave replay")

        go_on.clear()
        press("Grow")
        press("Grow to medium size")
        expect(page.get_by_text("Asking about every pair")).to_be_visible()
        press("Stop")
        expect(page.get_by_text("This run was stopped")).to_be_visible()
        go_on.set()
        press("Continue")
        expect(page.get_by_text("answers came from the cache")).to_be_visible()
        expect(page.get_by_text("Concepts 21")).to_be_visible()
        assert overlapping(drawn(page, 21)) == []
        questions = [request.text for request in server.requests]
        assert len(questions) == len(set(questions))  # not even those that were in flight at the stop

        press("Check again")
        page.get_by_role("textbox", name="Periods").fill("soon")
        page.get_by_role("textbox", name="Periods").press("Enter")
        page.get_by_role("button", name="Check", exact=True).click()
        expect(page.get_by_test_id("stAlert").filter(has_text="soon")).to_be_visible()
        page.keyboard.press("Escape")
        assert len(server.requests) == len(questions)

        go_to(page, "Runs")
        page.get_by_role("button", name="Delete").first.click()
        page.get_by_role("button", name="Delete this run").dblclick()
        expect(page.get_by_role("button", name="Open")).to_have_count(1)
        assert_healthy(page)
    assert [info.id for info in store.list_runs(recorded=False)] == [run_id]
