"""Importing a graph in Settings, then reading and correcting its results on Explore, in a real browser."""

import json
from urllib.parse import urlencode

from playwright.sync_api import expect

from medprobe.claims import Claim, Term
from medprobe.literature.sources import list_corpora
from medprobe.records import Checks
from medprobe.runs.pipeline import execute, open_claims_run
from tests.literature.samples import add
from tests.support.browser import assert_healthy, browser, choose, dashboard, expand, open_page, settle

EDGES = "cause,effect\nsmoking,![x](http://127.0.0.1:9/x.png)\n![x](http://127.0.0.1:9/x.png),asthma\nasthma,cough\n"


def test_import_then_check_correct_and_export(tmp_path):
    claims = [Claim(Term(cause), "causes", Term("asthma")) for cause in ("smoking", "zzqx")]
    run = execute(open_claims_run(claims, [], source="test", concept="asthma", checks=Checks()), None)
    (tmp_path / "edges.csv").write_text(EDGES, encoding="utf-8")
    with dashboard() as url, browser() as chromium:
        page = open_page(chromium, f"{url}/settings?{urlencode({'section': 'Reference graphs'})}")
        page.get_by_label("Name", exact=True).fill("mine")
        page.keyboard.press("Enter")
        page.locator("input[type=file]").set_input_files(tmp_path / "edges.csv")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("Imported mine")).to_contain_text("4 concepts and 3 edges")

        page.goto(f"{url}/?run={run.info.id}")
        page.get_by_role("tab", name="The papers' measures").click()
        page.get_by_role("tab", name="Reference graph").click()
        expect(page.get_by_text("The atlas covers 2 of 3 terms")).to_be_visible()
        expect(page.get_by_role("button", name="Download CauseNet")).to_be_visible()
        choose(page, "Reference graph", "mine")
        page.get_by_role("button", name="Check against it").click()
        expect(page.get_by_text("mine covers 2 of 3 terms")).to_be_visible()

        expect(page.get_by_text("True recall, ignoring direction")).to_be_visible()
        expand(page, "How terms were matched")
        choose(page, "Stands for", "cough")
        page.get_by_role("button", name="Save and check again").click()
        expect(page.get_by_text("mine covers 3 of 3 terms")).to_be_visible()
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Export as JSON").click()
        mappings = json.loads(download.value.path().read_bytes())["mappings"]
        assert [(m["text"], m["concept"]["name"]) for m in mappings if m["by"] == "user"] == [("zzqx", "cough")]

        page.goto(f"{url}/?{urlencode({'run': run.info.id, 'cause': 'smoking', 'effect': 'asthma'})}")
        expand(page, "Co-mention and reference path")
        expect(page.get_by_text("in 2 steps of causal relations")).to_be_visible()
        expect(page.get_by_role("listitem").filter(has_text="smoking causes ![x]")).to_be_visible()

        add("first", "Gout.")
        add("second", "Pain.")
        page.goto(f"{url}/settings?section=Literature")
        page.get_by_role("button", name="Remove").first.click()
        page.get_by_role("button", name="Remove first").click()
        expect(page.get_by_role("button", name="Remove")).to_have_count(1)
        settle(page)
        expect(page.get_by_role("button", name="Remove second")).to_have_count(0)
        assert [corpus.name for corpus in list_corpora()] == ["second"]
        assert_healthy(page)
