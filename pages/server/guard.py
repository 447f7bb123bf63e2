"""Refuses what another web site sends to this server through the user's browser."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from medprobe.models.remote.presets import is_loopback

# Should untrusted text ever become an image, the browser still contacts nobody.
_POLICY = "img-src 'self' data: blob:; frame-ancestors 'self'"


class Guard:
    """ASGI middleware. Streamlit's own checks cover only the WebSocket, and trust any port of this computer."""

    def __init__(self, app: ASGIApp, any_host: bool) -> None:
        """`any_host` suits a server behind a login, whose names are not known here."""
        self._app = app
        self._any_host = any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY)
            await send(message)

        reply: ASGIApp = self._app
        if scope["type"] != "lifespan" and not self._is_own(Headers(scope=scope)):
            refusal = PlainTextResponse("This request came under a foreign name or from another site.", 403)
            reply = refusal if scope["type"] == "http" else WebSocketClose(1008)
        elif scope["type"] == "http" and scope["path"] == "/explore":
            # Streamlit knows its first page only as the root.
            reply = RedirectResponse(f"/?{scope['query_string'].decode('latin-1')}".rstrip("?"))
        await reply(scope, receive, send_with_policy)

    def _is_own(self, headers: Headers) -> bool:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            known = self._any_host or ("@" not in host and is_loopback(urlsplit(f"//{host}").hostname or ""))
            return known and (origin is None or urlsplit(origin.lower()).netloc == host)
        except ValueError:
            return False
