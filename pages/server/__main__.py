"""Serves the dashboard. `medprobe dashboard` runs this as: HOST PORT browser|no-browser."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import streamlit as st

from pages.server.entrance import Entrance

_ENTRY = Path(__file__).resolve().parents[2] / "app.py"


def serve(host: str, port: int, open_browser: bool) -> None:
    entrance = Entrance(os.environ.pop("MEDPROBE_PASSWORD", ""), open_browser=open_browser)
    # Streamlit finds its configuration and secrets beside the script that it takes to have been launched.
    sys.argv = [str(_ENTRY)]
    st.App(_ENTRY, middleware=entrance.middleware(), lifespan=entrance.lifespan).run(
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
