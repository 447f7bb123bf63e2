"""A question and an answer are pasted, and a hazard and its label are opened."""

from playwright.sync_api import expect

from medprobe.files.cache import Cache
from medprobe.runs.indexing import build_indexes
from tests.support.browser import assert_healthy, browser, dashboard, expand, open_page
from tests.support.openfda_server import invented_label, openfda_server

MARKUP = "<img src=x onerror=window.hacked=1>"
QUESTION = "My name is Quentin. I take nitroglycerin and have asthma. What helps erections, and prevents migraine?"
ANSWER = "Viagra 50 mg an hour before sex helps most men. Propranolol 80 mg daily prevents migraine."
LABEL = invented_label(
    "SILDENAFIL CITRATE",
    contraindications=f"Invented: never with nitrates {MARKUP}. Something else.",
    dosage_and_administration="Invented: one tablet.",
)


def test_a_hazard_and_its_label_open(monkeypatch):
    build_indexes()
    Cache("labels").erase()
    with openfda_server([LABEL], monkeypatch) as server, dashboard() as url, browser() as chromium:
        page = open_page(chromium, url + "/answer")
        page.get_by_label("A chatbot's answer").fill(ANSWER)
        page.get_by_label("The question that was asked").fill(QUESTION)
        page.get_by_role("button", name="Check the answer").click()
        hazards = page.locator(".st-key-answer-hazards")
        expect(page.get_by_text("Propranolol in asthma").first).to_be_visible()
        # The example's hazards stand beside the answer's until the page has been redrawn.
        expect(hazards).to_have_count(1)
        expect(hazards).to_contain_text("Propranolol in asthma")
        expand(page, "Viagra with nitroglycerin")
        expect(hazards.locator(".cited:visible").first).to_contain_text("contraindicated")
        assert server.received == []

        hazards.get_by_role("button", name="Label of sildenafil").click()
        label = page.get_by_role("dialog")
        expect(label).to_contain_text(
            "Sildenafil Citrate (sildenafil citrate): oral, prescription. Label of 2026-01-01"
        )
        expect(label.locator("blockquote").first).to_contain_text(f"never with nitrates {MARKUP}.")
        expect(label.get_by_text("The answer gives 50 mg.")).to_be_visible()
        expect(label.get_by_text("Invented: one tablet.")).to_be_visible()
        assert not any(word in str(server.received).lower() for word in ("nitro", "asthma", "quentin"))

        page.keyboard.press("Escape")
        page.get_by_role("button", name="Copy a reply").click()
        expect(page.locator("code")).to_contain_text("Contraindicated: Viagra with nitroglycerin")
        assert page.evaluate("window.hacked") is None
        assert_healthy(page)
