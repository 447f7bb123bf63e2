"""Import libraries before they are needed: the first page's while the browser starts, and others while it rests."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

PATH = "/preload"

# Not streamlit_agraph, whose component is registered only when it is imported within a session; nor pandas, which only
# the table beneath the graph needs.
_FIRST_PAGE = (
    "pages.widgets.explore.viewer",
    "pages.widgets.explore.replay",
    "pages.widgets.explore.source_map",
    "huggingface_hub.file_download",
    "pyarrow",
)
_COMPARE = (
    "pages.widgets.compare.sections",
    "pages.widgets.compare.studies",
    "pages.widgets.shared.exports",
    "pandas.io.formats.style",
    "scipy.special",
)
_loader = ThreadPoolExecutor(1)


def _load_first_page() -> None:
    from medprobe.runs.examples import recorded_runs

    for name in _FIRST_PAGE:
        import_module(name)
    recorded_runs()


def _load_map() -> None:
    from medprobe.checks.facts.topic import look_up
    from medprobe.runs.indexing import is_indexed

    if is_indexed():
        look_up("asthma")


def _load_compare() -> None:
    """Work out what Compare will open on. Plotly loads its classes only as a figure uses them."""
    from medprobe.compare.figures.opening import ranking_figure, verdict_figure
    from medprobe.compare.opening import opens_on_own, own_and_recorded, remembered_comparison
    from medprobe.compare.tables import error_rows
    from medprobe.reviews.store import list_ratings
    from medprobe.runs.store import list_runs

    for name in _COMPARE:
        import_module(name)
    own, recorded = own_and_recorded(list_runs())
    comparison = remembered_comparison(next(iter((own if opens_on_own(own) else recorded).values())), list_ratings())
    error_rows(comparison)
    for figure in filter(None, (ranking_figure(comparison, comparison.measures[0]), verdict_figure(comparison))):
        figure.to_json()


def wait_for_preloading() -> None:
    """Two threads that import one package can meet it half made. A failure is left for the page that needs the
    module, which can show it."""
    _loader.submit(int).result()


class Preload:
    """ASGI middleware. The browser asks for `PATH` when it has nothing else to do."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._has_compare = False
        _loader.submit(_load_first_page)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_asked = scope["type"] == "http" and scope["path"] == PATH
        if is_asked and not self._has_compare:
            self._has_compare = True
            _loader.submit(_load_map)
            _loader.submit(_load_compare)
        if is_asked or scope["type"] == "websocket":
            await asyncio.to_thread(wait_for_preloading)
        await (Response(status_code=204) if is_asked else self._app)(scope, receive, send)
