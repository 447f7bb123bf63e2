"""Serves the dashboard. `medprobe dashboard` runs this as: HOST PORT browser|no-browser."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from medprobe.models.remote.presets import is_loopback
from pages.server.guard import Guard
from pages.server.login import LOGIN_IN_FORCE, Login
from pages.server.preload import Preload

_ENTRY = Path(__file__).resolve().parents[2] / "app.py"


def serve(host: str, port: int, open_browser: bool) -> None:
    password = os.environ.pop("MEDPROBE_PASSWORD", "")
    middleware = [Middleware(Guard, any_host=bool(password))]
    if password:
        middleware.append(Middleware(Login, password=password))
        LOGIN_IN_FORCE.set()
    middleware.append(Middleware(Preload))

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        name = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
        url = f"http://{name}:{port}"
        reach = "this computer only" if is_loopback(host) else "open to your network"
        print(f"medprobe is at {url} ({reach}{', with a password' if password else ''}). Ctrl+C ends it.", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        yield

    # Streamlit finds its configuration and secrets beside the script that it takes to have been launched.
    sys.argv = [str(_ENTRY)]
    st.App(_ENTRY, middleware=middleware, lifespan=announce).run(
        config={
            "server.address": host,
            "server.port": port,
            "server.allowedHosts": ["*"],  # left to Guard
            "server.baseUrlPath": "",
            "server.headless": True,
            "browser.gatherUsageStats": False,
            "logger.hideWelcomeMessage": True,
            "logger.level": "warning",
        }
    )


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(sys.argv[1], int(sys.argv[2]), sys.argv[3] == "browser")
