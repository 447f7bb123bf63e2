"""A real dashboard and a real Chromium.

    with dashboard() as url, browser() as chromium:
        page = open_page(chromium, url + "/settings")
        go_to(page, "Runs")
        choose(page, "Model", "openai:scripted")
        assert_healthy(page)
        screenshots(page, folder / "runs")      # runs-light.png and runs-dark.png

The server inherits the environment, and so the test's home and cache.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

import pytest
from playwright.sync_api import Browser, Locator, Page, Route, expect, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

PATIENCE_SECONDS = 120
LAPTOP = (1366, 768)
SMALL_LAPTOP = (1280, 720)
PROJECTOR = (1024, 768)
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_outside: WeakKeyDictionary[Page, list[str]] = WeakKeyDictionary()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def dashboard(
    env: Mapping[str, str] | None = None, *, command: Sequence[str] | None = None, cwd: Path | None = None
) -> Iterator[str]:
    """Start the dashboard as a user does and give its address. `command` is everything before the port number."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = command or [sys.executable, "-m", "medprobe", "dashboard", "--no-browser", "--port"]
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            [*command, str(port)], env={**os.environ, **(env or {})}, cwd=cwd, stdout=log, stderr=subprocess.STDOUT
        )
        try:
            _wait_until_up(url, server)
            yield url
        finally:
            server.kill()
            server.wait()
            log.seek(0)
            print(log.read().decode("utf-8", "replace"))


def _wait_until_up(url: str, server: subprocess.Popen) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{url}/_stcore/health", timeout=5):
            return
        time.sleep(0.1)
    raise RuntimeError("The dashboard did not start; its output is printed with this error.")


@contextmanager
def browser() -> Iterator[Browser]:
    """Chromium or Chrome from MEDPROBE_TEST_BROWSER, the PATH or Playwright. Without one the test is skipped."""
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    found = os.environ.get("MEDPROBE_TEST_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if not found and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("No Chromium was found; install it, or name it in MEDPROBE_TEST_BROWSER")
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        chromium = playwright.chromium.launch(executable_path=found, args=_QUIET)
        try:
            yield chromium
        finally:
            chromium.close()


def open_page(
    chromium: Browser,
    url: str,
    *,
    dark: bool = False,
    size: tuple[int, int] = LAPTOP,
    wait: bool = True,
    preload: bool = False,
) -> Page:
    """A new browser session. Requests to any other host are stopped, and listed by `outside_requests`.

    Without `preload` it does not get ready for charts, which would cost every test some seconds.
    """
    context = chromium.new_context(
        viewport={"width": size[0], "height": size[1]}, color_scheme="dark" if dark else "light"
    )
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    if not preload:
        context.add_init_script("window.medprobePreload = 'off'")
    page = context.new_page()
    stopped = _outside[page] = []

    def stop(route: Route) -> None:
        stopped.append(route.request.url)
        route.abort()

    context.route(re.compile(rf"^https?://(?!{re.escape(urlsplit(url).netloc)}/)"), stop)
    page.goto(url)
    if wait:
        page.get_by_test_id("stHeading").first.wait_for()
        settle(page)
    return page


def wait_until_preloaded(page: Page) -> None:
    page.wait_for_function("window.medprobePreload === 'done'", polling=100)


def outside_requests(page: Page) -> list[str]:
    return _outside[page]


def settle(page: Page) -> None:
    """Wait until the script has run and the page is drawn. Prefer `expect` on what should appear."""
    page.wait_for_timeout(300)
    page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def go_to(page: Page, title: str) -> None:
    """Change page through the navigation bar."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    expect(page).to_have_title(f"{title} · medprobe")
    settle(page)


def expand(page: Page, title: str) -> None:
    """Open an expander and wait until it stands still, since a click on its moving content can miss."""
    page.get_by_text(title).click()
    settle(page)
    page.wait_for_function("() => [...document.querySelectorAll('details')].every(d => !d.getAnimations().length)")


def choose(page: Page, label: str, option: str) -> None:
    """Pick, or type, an option of the select box with this label."""
    pick(page.get_by_test_id("stSelectbox").filter(has=page.get_by_label(label, exact=True)), option)


def pick(widget: Locator, option: str) -> None:
    """Pick an option of a select box or a multiselect."""
    page, box = widget.page, widget.locator("input")
    found = page.get_by_role("option").filter(has_text=option).first
    # Any scroll closes the list, even the late event of the scroll that brought the box into view.
    for patience in (3, 10, PATIENCE_SECONDS):
        box.click()
        box.fill(option)
        try:
            found.click(timeout=patience * 1000)
            break
        except PlaywrightTimeout:
            if patience == PATIENCE_SECONDS:
                raise
    settle(page)


def assert_healthy(page: Page) -> None:
    """No exception is on show and no other host was asked for."""
    problems = [*page.get_by_test_id("stException").all_inner_texts(), *outside_requests(page)]
    assert not problems, problems


def screenshot(page: Page, path: Path) -> Path:
    """The whole page. Streamlit scrolls inside the window, so the window is stretched for it."""
    size = page.viewport_size
    height = page.evaluate("document.querySelector('[data-testid=stMain]')?.scrollHeight ?? 0")
    page.set_viewport_size({"width": size["width"], "height": min(max(size["height"], height), 4000)})
    page.wait_for_timeout(700)
    page.screenshot(path=path)
    page.set_viewport_size(size)
    return path


def screenshots(page: Page, stem: Path) -> list[Path]:
    """The page as it stands, in both themes."""
    paths = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        # What the script draws for a theme changes only with a rerun.
        page.evaluate("document.activeElement?.blur()")
        page.wait_for_timeout(300)
        page.keyboard.press("r")
        settle(page)
        paths.append(screenshot(page, Path(f"{stem}-{theme}.png")))
    return paths
