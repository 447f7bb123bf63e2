"""Charts as PNG or SVG, drawn by an installed Chrome or Chromium that is cut off from the network."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import plotly.graph_objects as go
from choreographer.browsers.chromium import Chromium
from kaleido import Kaleido

from medprobe.errors import MedprobeError
from medprobe.report.html.page import on_paper

BROWSER_VARIABLE = "MEDPROBE_BROWSER"
WIDTH = 1000
_PNG_SCALE = 2
_SECONDS = 180
_INSTEAD = "or export the HTML report and use the buttons under each chart"


class _OfflineChromium(Chromium):
    def get_cli(self) -> Sequence[str]:
        # Left to itself, a browser calls its maker's services as it starts.
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-background-networking"]
        return [*(flag for flag in super().get_cli() if flag != "--disable-web-security"), *offline]


def _can_sandbox() -> bool:
    """Chromium refuses to start as root with its sandbox on."""
    return os.name != "posix" or os.geteuid() != 0


def _browser() -> str:
    if chosen := os.environ.get(BROWSER_VARIABLE):
        if not os.path.isfile(chosen):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            raise MedprobeError(f"{BROWSER_VARIABLE} names {chosen}, which is no program; correct it, {_INSTEAD}.")
        return chosen
    if found := Chromium.find_browser(skip_local=False):
        return found
    raise MedprobeError(
        f"PNG and SVG files need Chrome, Chromium or Edge, and none was found; install one, name it in "
        f"{BROWSER_VARIABLE}, {_INSTEAD}."
    )


async def _draw(figure: go.Figure, options: Any, browser: str) -> bytes:
    # Kaleido would fetch MathJax from the internet.
    async with Kaleido(
        mathjax=False, path=browser, browser_cls=_OfflineChromium, timeout=_SECONDS, enable_sandbox=_can_sandbox()
    ) as kaleido:
        return bytes(await kaleido.calc_fig(figure, opts=options))


def image_bytes(figure: go.Figure, image_format: str) -> bytes:
    """`image_format` is "png" or "svg"."""
    browser, paper = _browser(), on_paper(figure)
    size = {"width": paper.layout.width or WIDTH, "height": paper.layout.height or 500}
    options = {"format": image_format, "scale": _PNG_SCALE if image_format == "png" else 1, **size}
    try:
        # On a thread of its own, since a notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, asyncio.wait_for(_draw(paper, options, browser), _SECONDS)).result()
    except Exception as error:  # the browser's failures have no common class
        raise MedprobeError(
            f"The browser {browser} could not draw the chart ({type(error).__name__}); name another in "
            f"{BROWSER_VARIABLE}, {_INSTEAD}."
        ) from error
