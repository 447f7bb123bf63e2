import sys

from playwright.sync_api import expect

from medprobe.runs.indexing import build_indexes
from pages.server import preload
from tests.support.browser import assert_healthy, browser, dashboard, go_to, open_page, wait_until_preloaded


def test_a_page_at_rest_gets_plotly_ready_and_compare_does_not_fetch_it_again():
    build_indexes()
    with dashboard() as url, browser() as chromium:
        page, replies = open_page(chromium, url + "/runs", preload=True, wait=False), []
        page.on("response", lambda reply: replies.append((reply.url, reply.status)))
        wait_until_preloaded(page)
        assert page.evaluate("typeof Plotly.newPlot") == "function"
        assert (f"{url}/preload", 204) in replies
        go_to(page, "Compare")
        expect(page.locator(".js-plotly-plot .point").first).to_be_attached()
        assert sum("/PlotlyChart." in address and address.endswith(".js") for address, _ in replies) == 1
        assert_healthy(page)


def test_the_server_has_the_libraries_of_compare_afterwards():
    preload._load_compare()
    assert {"scipy.special", "plotly.graph_objs._scatter"} <= set(sys.modules)
