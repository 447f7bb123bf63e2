"""One request to an OpenAI-compatible server, with its answer left unread."""

import ssl
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx2
import openai

from medprobe.files.download import ssl_context
from medprobe.models.remote.presets import is_loopback

CONNECT_SECONDS = 10.0
REPLY_SECONDS = 600.0
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}


@dataclass(frozen=True, slots=True)
class Response:
    """A status and a body, or else the `fault` that prevented them."""

    status: int = 0
    body: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    fault: Literal["unreachable", "certificate", "timeout", "dropped"] | None = None


class Connection:
    """A client that sends the given key and no other credential."""

    def __init__(self, address: str, key: str | None, *, ambient_headers: bool) -> None:
        """`ambient_headers` lets through the organisation, project and custom headers of the environment."""

        def own_headers_only(request: httpx2.Request) -> None:
            for name in [name for name in request.headers if name.lower() not in _PLAIN_HEADERS]:
                del request.headers[name]
            if key:
                request.headers["Authorization"] = f"Bearer {key}"

        parts = urlsplit(address)
        http = openai.DefaultHttpxClient(
            verify=ssl_context(),
            # A proxy cannot reach this computer's own servers, and a redirect would take the prompt elsewhere.
            trust_env=not is_loopback(parts.hostname or ""),
            follow_redirects=False,
            event_hooks={"request": [] if ambient_headers else [own_headers_only]},
        )
        # The package refuses an empty key, and would otherwise take the environment's.
        self._client = openai.OpenAI(base_url=address, api_key=key or "none", max_retries=0, http_client=http)
        weakref.finalize(self, http.close)

    def chat(self, body: dict[str, Any]) -> Response:
        return self._send("/chat/completions", body, REPLY_SECONDS)

    def models(self) -> Response:
        return self._send("/models", None, CONNECT_SECONDS)

    def _send(self, path: str, body: dict[str, Any] | None, seconds: float) -> Response:
        options: openai.RequestOptions = {"timeout": httpx2.Timeout(seconds, connect=CONNECT_SECONDS)}
        try:
            if body is None:
                raw = self._client.get(path, cast_to=httpx2.Response, options=options)
            else:
                raw = self._client.post(path, cast_to=httpx2.Response, body=body, options=options)
        except openai.APIStatusError as error:
            raw = error.response
        except openai.APIConnectionError as error:
            return _fault(error)
        return Response(raw.status_code, raw.text, {name.lower(): value for name, value in raw.headers.items()})


def _fault(error: BaseException) -> Response:
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return Response(fault="certificate")
    if any(isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError) for cause in causes):
        return Response(fault="unreachable")
    return Response(fault="timeout" if isinstance(error, openai.APITimeoutError) else "dropped")
