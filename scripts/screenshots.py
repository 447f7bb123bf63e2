"""Photograph the dashboard, as it is on an empty home.

python -m scripts.screenshots           # the README's pictures, into docs/
python -m scripts.screenshots FOLDER    # every page, in two windows and both themes; names what overflows
"""

import argparse
import os
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from medprobe.runs.indexing import build_indexes
from tests.support.browser import SMALL_LAPTOP, assert_healthy, browser, dashboard, go_to, open_page, settle
from tests.support.graph_frame import drawn

_DOCS = Path(__file__).parents[1] / "docs"
_WINDOWS = (SMALL_LAPTOP, (1440, 900))
_README = {"Explore": "explore.png", "Check an answer": "answer.png"}
_PAINTING_MILLISECONDS = 1500
_TOO_WIDE = (
    "() => { const main = document.querySelector('[data-testid=stMain]'); return main.scrollWidth > innerWidth }"
)


def _photograph(page: Page, title: str, path: Path) -> None:
    go_to(page, title)
    if title == "Explore":
        drawn(page)
    page.mouse.move(0, 0)
    page.wait_for_timeout(_PAINTING_MILLISECONDS)
    settle(page)
    assert_healthy(page)
    page.screenshot(path=path)
    print(path, "is wider than its window" if page.evaluate(_TOO_WIDE) else "")


def _every_page(chromium: Browser, url: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for size, theme in product(_WINDOWS, ("light", "dark")):
        page = open_page(chromium, url, size=size, dark=theme == "dark")
        for link in page.get_by_test_id("stTopNavLink").locator("visible=true").all_inner_texts():
            title = link.strip().splitlines()[-1]
            _photograph(page, title, folder / f"{title.lower().replace(' ', '-')}-{size[0]}-{theme}.png")
        page.context.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    with TemporaryDirectory() as home:
        os.environ["MEDPROBE_HOME"] = home
        build_indexes()
        with dashboard() as url, browser() as chromium:
            if folder:
                _every_page(chromium, url, folder)
            else:
                page = open_page(chromium, url, size=SMALL_LAPTOP)
                for title, name in _README.items():
                    _photograph(page, title, _DOCS / name)


if __name__ == "__main__":
    main()
