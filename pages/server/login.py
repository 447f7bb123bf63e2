"""One shared password in front of everything that the server sends, pages and files alike."""

import asyncio
import hmac
import secrets
import threading
import time
from urllib.parse import parse_qs

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOGIN_IN_FORCE = threading.Event()

_COOKIE = "medprobe_login"
_VALID_SECONDS = 12 * 3600
# The cookie outlives the sign-in, which is how the form knows that one has ended.
_COOKIE_SECONDS = 30 * 24 * 3600
_EXPIRED = "Your sign-in has expired; sign in again. Your runs are kept, and those under way go on."
_LONGEST_FORM = 4096
_SECONDS_PER_WRONG_GUESS = 1.0
_FORM = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Sign in · medprobe</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<form method="post" style="font: 1rem system-ui; display: grid; gap: .7rem; max-width: 20rem; margin: 20vh auto">
<h1>medprobe</h1><label for="password">Password</label>
<input id="password" name="password" type="password" required autofocus style="font: inherit; padding: .5rem">
<button style="font: inherit; padding: .5rem">Sign in</button><p role="status">{message}</p></form></html>"""

# For every page. Streamlit can only report "status 401", so a page that has lost its connection looks for itself.
SIGNED_IN = """<form class="sign-out" method="post" action="/sign-out"><button>Sign out</button></form><script>
window.signInWatch ??= setInterval(async () => {
  if (document.querySelector("[data-test-connection-state=CONNECTED]")) return;
  if ((await fetch("/_stcore/host-config").catch(() => ({}))).status === 401) location.reload();
}, 500);
</script>"""


class Login:
    """ASGI middleware. Sign-ins are held in memory, so a restart ends them all."""

    def __init__(self, app: ASGIApp, password: str) -> None:
        self._app = app
        self._password = password.encode("utf-8", "replace")
        self._expiry_by_token: dict[str, float] = {}
        self._guessing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_while_signed_in() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive" and not self._signed_in(scope):
                await send({"type": "websocket.close", "code": 1008})
                return {"type": "websocket.disconnect", "code": 1008}
            return message

        if scope["type"] == "http" and (scope["method"], scope["path"]) == ("POST", "/sign-out"):
            self._expiry_by_token.pop(_token(scope), None)
            response: Response = RedirectResponse("/", 303)
            response.delete_cookie(_COOKIE)
            await response(scope, receive, send)
        elif scope["type"] == "lifespan" or scope["path"] == "/_stcore/health" or self._signed_in(scope):
            await self._app(scope, receive_while_signed_in, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            response = await self._sign_in(Request(scope, receive))
            await response(scope, receive, send)

    def _signed_in(self, scope: Scope) -> bool:
        return self._expiry_by_token.get(_token(scope), 0) > time.time()

    async def _sign_in(self, request: Request) -> Response:
        length = request.headers.get("content-length", "")
        if request.method != "POST" or not length.isdecimal() or int(length) > _LONGEST_FORM:
            return _form(_EXPIRED if _token(request.scope) else "The person who runs this server has the password.")
        guess = parse_qs((await request.body()).decode("utf-8", "replace")).get("password", [""])[0]
        # Guesses queue up, so that sending many at once gains nothing.
        async with self._guessing:
            if not hmac.compare_digest(guess.encode("utf-8"), self._password):
                await asyncio.sleep(_SECONDS_PER_WRONG_GUESS)
                return _form("That is not the password; try again.")
        token = secrets.token_urlsafe(32)
        self._expiry_by_token[token] = time.time() + _VALID_SECONDS
        # One leading slash only, or the browser would read the path as another host.
        back = "/" + request.url.path.lstrip("/\\") + (f"?{request.url.query}" if request.url.query else "")
        response = RedirectResponse(back, 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(_COOKIE, token, max_age=_COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)
        return response


def _token(scope: Scope) -> str:
    return HTTPConnection(scope).cookies.get(_COOKIE, "")


def _form(message: str) -> Response:
    return HTMLResponse(_FORM.format(message=message), 401, {"Cache-Control": "no-store"})
