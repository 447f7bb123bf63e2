"""What somebody sees who has just installed medprobe, and has no network."""

from playwright.sync_api import expect

from medprobe.models.registry import BEST_MODEL
from medprobe.runs import store
from medprobe.runs.examples import recorded_runs
from tests.support.browser import SMALL_LAPTOP, assert_healthy, browser, dashboard, open_page
from tests.support.graph_frame import click_at, cut_off, drawn, drawn_marks, overlapping

WRONG = {"⇄": "Sources say the reverse", "✕": "Sources disagree"}


def test_a_wrong_arrow_opens_on_its_evidence_and_a_model_that_cannot_be_had_leads_back(home, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "no models")}
    assert not home.exists()
    with dashboard(offline) as url, browser() as chromium:
        page = open_page(chromium, url, size=SMALL_LAPTOP)
        run = store.load_run(next(iter(recorded_runs())))
        listed = [claim for claim in run.claims if claim.origin != "refinement"]
        agreed = sum(claim.verdict.status == "supported" for claim in listed)
        expect(page.locator(".lead")).to_contain_text(f"Sources agree with {agreed} of the model's {len(listed)} ")
        for part in (".lead", ".figures", ".legend"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        marks = drawn_marks(page)
        assert (cut_off(page), overlapping(drawn(page))) == ([], [])
        assert run.info.request.model == BEST_MODEL

        mark = next(mark for mark in marks.values() if mark["label"] in WRONG)
        click_at(page, mark["at"])
        expect(page.locator(".verdict")).to_contain_text(WRONG[mark["label"]])
        quotation = page.locator(".cited.deciding")
        expect(quotation).to_be_in_viewport(ratio=1)
        against = [e for claim in run.claims for e in claim.verdict.evidence if e.stance != "support"]
        assert any(
            e.text in quotation.inner_text() and (e.citation or e.source) in quotation.inner_text() for e in against
        )

        page.get_by_role("textbox", name="Concept", exact=True).fill("Gout")
        page.get_by_role("button", name="Draw graph").click()
        expect(page.get_by_text("is not on this computer")).to_be_visible()
        page.get_by_role("button", name="Dementia").click()
        expect(page.get_by_role("heading", name="Dementia")).to_be_visible()
        expect(page.get_by_text("Recorded example: a real run of")).to_be_visible()
        assert_healthy(page)
