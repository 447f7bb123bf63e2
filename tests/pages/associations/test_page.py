"""Generating, uploading and pasting in a real browser."""

import json

from playwright.sync_api import expect

from medprobe.runs import store
from medprobe.runs.indexing import build_indexes
from tests.support.browser import assert_healthy, browser, choose, dashboard, expand, open_page
from tests.support.chat_server import ChatServer

REPLY = """Here is what I know:
1. **Smoking** -> **Asthma**
2. Asthma -> Wheezing
3. Asthma -> <img src=x onerror=alert(1)>
Some believe that asthma causes gout."""
RECORDS = [
    {"disease": "hypertension", "disease_id": "DOID:9351", "drug": "lisinopril", "drug_id": "CHEBI:43755"},
    {"disease": "asthma", "disease_id": "DOID:2841", "drug": "zzqx", "drug_id": "DRUG:1"},
]


def test_pasting_generating_and_uploading(tmp_path):
    build_indexes()
    with ChatServer(lambda request: json.dumps(RECORDS)) as server, dashboard(server.env) as url, browser() as chromium:
        page = open_page(chromium, url + "/?concept=Asthma")
        expand(page, "Test the chatbot you already use")
        expect(page.get_by_text("I am mapping the causes and effects of Asthma")).to_be_visible()
        expect(page.get_by_text("Leave out anything about a real patient")).to_be_visible()
        page.get_by_label("Paste the chatbot's reply").fill(REPLY)
        page.get_by_role("button", name="Options").click()
        page.get_by_label("Which chatbot wrote it?").fill("Ward bot")
        page.get_by_role("button", name="Check the reply").click()
        expect(page.get_by_text("Single-prompt result from Ward bot")).to_be_in_viewport()
        page.get_by_role("tab", name="The papers' measures").click()
        expect(page.get_by_test_id("stMetric").filter(has_text="Term accuracy")).to_contain_text("2 of 3")
        assert_healthy(page)
        [pasted] = [store.load_run(info.id) for info in store.list_runs(recorded=False)]
        assert f"run={pasted.info.id}" in page.url
        assert (pasted.nodes[0].term.id, len(pasted.claims)) == ("DOID:2841", 3)
        assert [item.line for item in pasted.skipped] == [5]

        page.get_by_role("link", name="Drugs, symptoms and genes of Asthma").click()
        expect(page.get_by_text("At least 8 questions")).to_be_visible()
        choose(page, "Model", "openai:scripted")
        expect(page.get_by_text("At least 2 questions")).to_be_visible()
        assert server.requests == []
        page.get_by_role("button", name="Generate").click()
        expect(page.get_by_text("the model only repeats itself")).to_be_visible()
        page.get_by_role("textbox", name="Search").fill("lisinopril")
        page.keyboard.press("Enter")
        expect(page.get_by_text("is diabetes mellitus; hypertension is")).to_be_visible()
        assert "about Asthma" in server.requests[0].text

        (file := tmp_path / "ward list.csv").write_text("disease;drug\ngout;colchicine\nflu;\n", encoding="utf-8")
        page.get_by_role("tab", name="Upload a file").click()
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("button", name="Check the file").click()
        expect(page.get_by_role("heading", name="colchicine treats gout")).to_be_visible()
        expect(page.get_by_text("1 row could not be read", exact=True)).to_be_visible()
        assert_healthy(page)
