"""Compare and Review in Chromium."""

import csv
import re
from functools import partial

from playwright.sync_api import expect

from medprobe.reviews.store import list_ratings
from tests.compare.samples import CONDITIONS, stored_graph
from tests.support.browser import assert_healthy, browser, dashboard, expand, open_page, pick, settle
from tests.support.graph_frame import drawn_nodes

MODELS = ["openai:zebrafinch-7b", "ollama:quokka3"]


def press(page, text, nth=0):
    page.locator("button").filter(has_text=re.compile(f"^{re.escape(text)}$")).nth(nth).click()
    settle(page)


def record(frames, socket):
    socket.on("framereceived", lambda frame: frames.append(frame))


def sign_in(page, name):
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    drawn_nodes(page)
    settle(page)


def test_a_blind_review_from_start_to_export_and_results(tmp_path):
    runs = [
        stored_graph(
            model,
            concept,
            # The model names itself in a node, as one in the paper did.
            [("Smoking", concept), (concept, f"{model.partition(':')[2]} syndrome"), ("Smoking", "Cough", 0.987654)],
            ids={"Smoking": "MESH:D012907"},
        )
        for model, concept in zip(MODELS, CONDITIONS[:1] * 2, strict=True)
    ]
    telltales = ["zebrafinch", "quokka", "openai", "ollama", "0.987654", "d012907", *(run.info.id for run in runs)]
    with dashboard() as url, browser() as chromium:
        for done, (accuracy, comprehensiveness) in enumerate([("3.5", "2"), ("1", "4")]):
            # A new session for each graph: the reviewer leaves and comes back.
            page = open_page(chromium, url + "/_stcore/health", wait=False)
            sent = []
            page.on("websocket", partial(record, sent))
            page.goto(url + "/review")
            sign_in(page, ["Reviewer A", "reviewer a "][done])
            expect(page.get_by_text(f"{done} of 2 rated")).to_be_visible()
            assert any("[name hidden]" in name for name in drawn_nodes(page, at_least=4))
            seen = [page.url, page.content()]
            press(page, accuracy)
            press(page, comprehensiveness, nth=1)
            if done == 0:
                pick(page.get_by_test_id("stMultiSelect").last, "Smoking → Cough")
                page.keyboard.press("Escape")
                page.get_by_label("Comment (optional)").fill("=too vague")
            press(page, "Save and continue")
            expect(page.get_by_text(f"{done + 1} of 2 rated")).to_be_visible()
            seen += [page.url, page.content(), *(frame.decode("latin-1") for frame in sent)]
            assert any("Smoking" in text for text in seen[4:])
            assert [word for word in telltales if any(word in text.lower() for text in seen)] == []

        expect(page.get_by_text("You have rated every graph here")).to_be_visible()
        expand(page, "Import and export ratings")
        with page.expect_download() as download:
            page.get_by_role("button", name="Export all ratings").click()
        download.value.save_as(tmp_path / "ratings.csv")

        # A larger set of runs that nobody rated is what Compare would open on.
        for model in "abc":
            stored_graph(model, "Gout", [("Diet", "Gout")], size="quick")
        results = page
        results.get_by_text("See the results on Compare").click()
        expect(results.locator(".js-plotly-plot").first).to_contain_text("too few")
        press(results, "Conditions")
        cell = results.locator(".heatmap-label").first
        cell.scroll_into_view_if_needed()
        box = cell.bounding_box()
        # Well off the cell's centre: the whole cell must take the click.
        results.mouse.move(box["x"] + 80, box["y"] + 4, steps=3)
        results.locator(".hovertext").wait_for()
        results.mouse.click(box["x"] + 80, box["y"] + 4)
        expect(results).to_have_url(re.compile(rf"\?run={runs[1].info.id}"))
        assert_healthy(results)

    first, second = list_ratings()
    assert (first.accuracy, first.comprehensiveness, first.flagged) == (3.5, 2, (("Smoking", "Cough"),))
    assert (second.accuracy, second.comprehensiveness, second.flagged) == (1, 4, ())
    assert {(r.run, r.model) for r in (first, second)} == {(run.info.id, run.info.request.model) for run in runs}
    with (tmp_path / "ratings.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["comment"] for row in csv.DictReader(file)] == ["'=too vague", ""]
