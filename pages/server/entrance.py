"""The checks in front of the pages, and the address that leads through them."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from medprobe.models.remote.presets import is_loopback
from pages.server import owner
from pages.server.guard import Guard
from pages.server.login import LOGIN_IN_FORCE, Login
from pages.server.preload import Preload


class Entrance:
    """With a password, whoever knows it gets in. Without one, only the account that runs the server does."""

    def __init__(self, password: str = "", *, open_browser: bool = False) -> None:
        self._password = password
        self._open_browser = open_browser
        self._secret = owner.new_secret()

    def middleware(self) -> list[Middleware]:
        if self._password:
            LOGIN_IN_FORCE.set()
        gate = (
            Middleware(Login, password=self._password)
            if self._password
            else Middleware(owner.Owner, secret=self._secret)
        )
        return [Middleware(Guard, any_host=bool(self._password)), gate, Middleware(Preload)]

    @asynccontextmanager
    async def lifespan(self, app: st.App) -> AsyncIterator[None]:
        self.announce(st.get_option("server.address") or "localhost", st.get_option("server.port"))
        yield

    def announce(self, host: str, port: int) -> None:
        name = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
        url = f"http://{name}:{port}"
        with_secret = owner.secret_address(url, self._secret)
        needs_secret = not self._password and not owner.knows_callers()
        reach = "this computer only" if is_loopback(host) else "open to your network"
        who = f"{reach}, with a password" if self._password else "for your account only"
        print(f"medprobe is at {with_secret if needs_secret else url} ({who}). Ctrl+C ends it.", flush=True)
        if not self._password and not needs_secret:
            print(f"If your browser runs under another account, use {with_secret}", flush=True)
        if self._open_browser:
            page = owner.opening_page(with_secret, port) if needs_secret else url
            threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
