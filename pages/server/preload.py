"""Import the pages' libraries while the browser is still starting and fetching its scripts."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from starlette.types import ASGIApp, Receive, Scope, Send

# Not streamlit_agraph, whose component is registered only when it is imported within a session; nor pandas, which only
# the table beneath the graph needs.
_MODULES = (
    "pages.widgets.explore.viewer",
    "pages.widgets.explore.replay",
    "huggingface_hub.file_download",
    "pyarrow",
)


def _load() -> None:
    from medprobe.runs.examples import recorded_runs

    for name in _MODULES:
        import_module(name)
    recorded_runs()


class Preload:
    """Sessions wait until it is done, since two threads that import one package can meet it half made."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._loading = ThreadPoolExecutor(1).submit(_load)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            # A failure is left for the page that needs the module, which can show it.
            await asyncio.to_thread(self._loading.exception)
        await self._app(scope, receive, send)
