"""Lets only the account that started the dashboard into it. Any account can connect to a loopback port."""

import hmac
import os
import secrets
import sys
from contextlib import suppress
from html import escape
from ipaddress import IPv6Address, ip_address
from pathlib import Path

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from medprobe.files.atomic import write_atomically
from medprobe.files.folders import cache

Address = tuple[str, int]

_SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_ESTABLISHED = "01"
_PARAMETER = "secret"
_REFUSAL = "This dashboard is for the account that started it. Open the address with the secret that medprobe printed."


def knows_callers() -> bool:
    """Whether the system tells whose a connection is. Under WSL the browser is outside the system."""
    return _SOCKET_TABLES[0].exists() and "WSL_DISTRO_NAME" not in os.environ


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def secret_address(url: str, secret: str) -> str:
    return f"{url}/?{_PARAMETER}={secret}"


def opening_page(address: str, port: int) -> str:
    """A private file that leads to `address`. Every account can read a browser's command line."""
    path = cache() / f"open-{port}.html"
    page = f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(address)}"><title>medprobe</title>'
    write_atomically(path, page.encode("utf-8"))
    return path.resolve().as_uri()


def _as_listed(address: Address) -> set[str]:
    """As Linux lists it: in 32-bit words of the machine's byte order, and an IPv4 address also in its IPv6 form."""
    host = ip_address(address[0])
    forms = [host.packed] if host.version == 6 else [host.packed, IPv6Address(f"::ffff:{host}").packed]
    words = ([form[at : at + 4] for at in range(0, len(form), 4)] for form in forms)
    return {
        "".join(f"{int.from_bytes(word, sys.byteorder):08X}" for word in each) + f":{address[1]:04X}" for each in words
    }


def account_of(client: Address, server: Address) -> int | None:
    """The user id behind the client's end of a loopback connection; None if the system does not tell."""
    near, far = _as_listed(client), _as_listed(server)
    for table in _SOCKET_TABLES:
        with suppress(OSError), table.open(encoding="ascii") as rows:
            for _, local, remote, state, _, _, _, account, *_ in map(str.split, rows):
                # A closed socket is listed as root's.
                if local in near and remote in far and state == _ESTABLISHED:
                    return int(account)
    return None


class Owner:
    """ASGI middleware. It admits the owner's connections, and a browser that has once shown the secret."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app = app
        self._secret = secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Streamlit's own scripts are the same for everyone.
        if scope["type"] == "lifespan" or scope["path"] == "/_stcore/health" or scope["path"].startswith("/static/"):
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        # A browser shares its cookies among the ports of a host.
        cookie = f"medprobe_owner_{scope['server'][1]}"
        reply: ASGIApp
        if scope["type"] == "http" and self._is_secret(connection.query_params.get(_PARAMETER, "")):
            reply = response = RedirectResponse(connection.url.remove_query_params(_PARAMETER), 303)
            response.set_cookie(cookie, self._secret, httponly=True, samesite="lax")
        elif self._is_secret(connection.cookies.get(cookie, "")) or _is_owners(connection):
            reply = self._app
        else:
            reply = PlainTextResponse(_REFUSAL, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await reply(scope, receive, send)

    def _is_secret(self, shown: str) -> bool:
        return hmac.compare_digest(shown.encode("utf-8", "replace"), self._secret.encode("ascii"))


def _is_owners(connection: HTTPConnection) -> bool:
    # With this header the server reports whatever client the header names.
    if not knows_callers() or "x-forwarded-for" in connection.headers:
        return False
    return account_of(connection.scope["client"], connection.scope["server"]) == os.geteuid()
