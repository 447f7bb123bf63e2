"""From a fresh home folder to a comparison chart and an exported report, with no outside request."""

from playwright.sync_api import expect

from medprobe.report.exports.formats import export_run
from medprobe.runs.encoding import to_json
from medprobe.runs.store import load_run
from tests.support.browser import PATIENCE_SECONDS, assert_healthy, browser, dashboard, open_page, settle
from tests.support.exported_runs import MARKUP


def open_report(chromium, path):
    """The page, with every request but its own and every error that it raises."""
    page, faults = chromium.new_context(offline=True).new_page(), []
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.on(
        "request",
        lambda request: request.url.startswith((path.as_uri(), "blob:", "data:")) or faults.append(request.url),
    )
    page.on("pageerror", lambda error: faults.append(str(error)))
    # Whatever the page's policy stops is logged as an error.
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto(path.as_uri())
    return page, faults


def saved(page, button, folder):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_fresh_home_leads_to_a_chart_and_a_report_that_need_no_network(home, made, tmp_path, monkeypatch):
    run = made[1]["graph"]
    with monkeypatch.context() as other:
        other.setenv("MEDPROBE_HOME", str(made[0]))
        (bundle := tmp_path / "run.medprobe").write_bytes(export_run(run, "bundle"))
    assert not home.exists()

    with dashboard() as url, browser() as chromium:
        app = open_page(chromium, f"{url}/compare")
        verdict = app.get_by_text("the data do not decide between it and granite-3.3-2b.").first
        expect(verdict).to_be_visible()
        expect(app.locator(".js-plotly-plot").first).to_contain_text("SmolLM3-3B")
        expect(app.get_by_text("Recorded examples · 1,512 exam questions").first).to_be_visible()
        app.get_by_role("button", name="Export").click()
        report = saved(app, app.get_by_role("button", name="Report (HTML)"), tmp_path)

        page, faults = open_report(chromium, report)
        expect(page.locator(".gtitle").first).to_contain_text("SmolLM3-3B is ahead of")
        expect(page.get_by_role("heading", name="Data versions")).to_be_visible()
        assert saved(page, page.get_by_role("button", name="Save PNG").first, tmp_path).read_bytes()[1:4] == b"PNG"
        chart = saved(page, page.get_by_role("button", name="Save SVG").first, tmp_path)
        assert "SmolLM2" in chart.read_text(encoding="utf-8")
        assert faults == []
        page.close()

        # A run from another installation, with markup in a node's name, goes in and comes out as a report.
        app.goto(f"{url}/runs")
        app.get_by_role("tab", name="Import").click()
        app.locator("input[type=file]").set_input_files(bundle)
        expect(app.get_by_text(f"Imported run {run.info.id}")).to_be_visible()
        assert to_json(load_run(run.info.id)) == to_json(run)
        app.get_by_role("button", name="Open").click()
        app.get_by_role("button", name="Export").wait_for()
        settle(app)
        app.get_by_role("button", name="Export").click()
        report = saved(app, app.get_by_role("button", name="Report (HTML)"), tmp_path)
        assert_healthy(app)
        app.close()

        page, faults = open_report(chromium, report)
        expect(page.locator(".picture svg").first).to_be_visible()
        expect(page.locator(".plot .main-svg").first).to_be_visible()
        expect(page.locator("td:visible", has_text=MARKUP).first).to_be_visible()
        assert page.evaluate("window.hacked") is None
        assert faults == []
