"""One request to an OpenAI-compatible server, with its answer left unread."""

import time
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from medprobe.files import http
from medprobe.models.remote.presets import is_loopback

CONNECT_SECONDS = 10.0
REPLY_SECONDS = 600.0
SHORT_REPLY_SECONDS = 120.0
MOST_BYTES = 4_000_000
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}


@dataclass(frozen=True, slots=True)
class Response:
    """A status and a body, or else the `fault` that prevented them."""

    status: int = 0
    body: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    fault: http.Fault | None = None


class _Bounded(httpx2.SyncByteStream):
    """The openai package reads a body to its end, and one that trickles in never trips a socket's timeout."""

    def __init__(self, response: httpx2.Response) -> None:
        self._stream: Any = response.stream
        self._deadline = time.monotonic() + response.request.extensions["timeout"]["read"]

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            if (size := size + len(chunk)) > MOST_BYTES:
                raise http.HttpError("too_large")
            if time.monotonic() > self._deadline:
                raise http.HttpError("timeout")
            yield chunk

    def close(self) -> None:
        self._stream.close()


def _bound(response: httpx2.Response) -> None:
    response.stream = _Bounded(response)


class Connection:
    """A client that sends the given key and no other credential."""

    def __init__(
        self, address: str, key: str | None, *, ambient_headers: bool, listing_headers: Mapping[str, str]
    ) -> None:
        """`ambient_headers` lets through the organisation, project and custom headers of the environment."""
        self._listing_headers = {name: value.format(key=key or "") for name, value in listing_headers.items()}
        allowed = {*_PLAIN_HEADERS, *listing_headers}

        def own_headers_only(request: httpx2.Request) -> None:
            for name in [name for name in request.headers if name.lower() not in allowed]:
                del request.headers[name]
            if key:
                request.headers["Authorization"] = f"Bearer {key}"

        # A proxy cannot reach this computer's own servers. No redirect is followed: it would take the prompt elsewhere.
        client = http.client(
            address,
            direct=is_loopback(urlsplit(address).hostname or ""),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
            event_hooks={"request": [] if ambient_headers else [own_headers_only], "response": [_bound]},
        )
        # The package refuses an empty key, and would otherwise take the environment's.
        self._client = openai.OpenAI(base_url=address, api_key=key or "none", max_retries=0, http_client=client)
        weakref.finalize(self, client.close)

    def chat(self, body: dict[str, Any], *, short: bool = False) -> Response:
        return self._send(
            "/chat/completions", body, min(SHORT_REPLY_SECONDS, REPLY_SECONDS) if short else REPLY_SECONDS
        )

    def models(self) -> Response:
        return self._send("/models", None, CONNECT_SECONDS)

    def _send(self, path: str, body: dict[str, Any] | None, seconds: float) -> Response:
        options: openai.RequestOptions = {"timeout": httpx2.Timeout(seconds, connect=CONNECT_SECONDS)}
        # Uncompressed, a body's size is known while it arrives.
        options["headers"] = {"Accept-Encoding": "identity", **(self._listing_headers if body is None else {})}
        try:
            with http.requesting():
                if body is None:
                    raw = self._client.get(path, cast_to=httpx2.Response, options=options)
                else:
                    raw = self._client.post(path, cast_to=httpx2.Response, body=body, options=options)
        except openai.APIStatusError as error:
            raw = error.response
        except (openai.APIConnectionError, http.HttpError) as error:
            return Response(fault=http.fault_of(error))
        return Response(raw.status_code, raw.text, {name.lower(): value for name, value in raw.headers.items()})
