"""A scripted OpenAI-compatible server on a loopback port of its own.

    with ChatServer(lambda request: "[yes]" if "Smoking" in request.text else "[no]") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)      # or: env=os.environ | server.env
        ... ask "openai:scripted" ...
        assert len(server.requests) == 42

A script returns the reply's text, or a `Raw` from `completion`, `error` or `HANG_UP`. It runs on the request's thread,
so it may block.
"""

import json
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class ChatRequest:
    number: int
    body: dict[str, Any]
    headers: dict[str, str]
    time: float

    @property
    def text(self) -> str:
        """The last message."""
        return self.body["messages"][-1]["content"]


@dataclass(frozen=True)
class Raw:
    body: str
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    # Send the body again and again without end, with this many seconds between.
    endless: float | None = None


HANG_UP = Raw("", 0)


def completion(content: Any, finish: str | None = "stop", model: str | None = None, **message: Any) -> Raw:
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25}
    return Raw(json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage, "model": model}))


def error(status: int, message: str, code: Any = None, headers: dict[str, str] | None = None, **fields: Any) -> Raw:
    return Raw(json.dumps({"error": {"message": message, "code": code, **fields}}), status, headers or {})


def in_turn(*replies: str | Raw) -> Callable[[ChatRequest], str | Raw]:
    """A script that gives these replies in order, and then the last one for ever."""
    return lambda request: replies[min(request.number, len(replies) - 1)]


class ChatServer:
    """`key` and `models`, when given, are the only ones accepted. `requests` holds every chat request received."""

    def __init__(
        self,
        script: Callable[[ChatRequest], str | Raw] = lambda request: "[yes]",
        *,
        latency: float = 0.0,
        key: str | None = None,
        models: tuple[str, ...] | None = None,
    ) -> None:
        self.script, self.latency, self.key, self.models = script, latency, key, models
        self.requests: list[ChatRequest] = []
        self.listings: list[dict[str, str]] = []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()
        self._connections: list[socket.socket] = []
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.chat = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.env = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": key or "none"}

    def __enter__(self) -> "ChatServer":
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.shutdown()
        self._http.server_close()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _refusal(self, headers: dict[str, str]) -> Raw | None:
        given = headers.get("authorization", "").removeprefix("Bearer ")
        if self.key is not None and given != self.key:
            return error(401, f"Incorrect API key provided: {given}", "invalid_api_key")
        return None

    def _answer(self, body: dict[str, Any], headers: dict[str, str]) -> Raw:
        with self._lock:
            request = ChatRequest(len(self.requests), body, headers, time.monotonic())
            self.requests.append(request)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            time.sleep(self.latency)
            if refusal := self._refusal(headers):
                return refusal
            if self.models is not None and body["model"] not in self.models:
                return error(404, f"The model `{body['model']}` does not exist", "model_not_found")
            reply = self.script(request)
            return completion(reply) if isinstance(reply, str) else reply
        finally:
            with self._lock:
                self.in_flight -= 1


class _Http(ThreadingHTTPServer):
    request_queue_size = 256
    chat: ChatServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Http

    def handle(self) -> None:
        self.server.chat._connections.append(self.connection)
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        chat = self.server.chat
        chat.listings.append(self._headers())
        listing = Raw(json.dumps({"data": [{"id": name} for name in chat.models or ("scripted",)]}))
        self._send(chat._refusal(self._headers()) or (listing if self.path == "/v1/models" else Raw("Not found", 404)))

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            self._send(HANG_UP)
        elif self.path == "/v1/chat/completions":
            self._send(self.server.chat._answer(json.loads(body), self._headers()))
        else:
            self._send(Raw("Not found", 404))

    def _headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self.headers.items()}

    def _send(self, raw: Raw) -> None:
        if raw is HANG_UP:
            self.close_connection = True
            return
        body = raw.body.encode("utf-8")
        self.send_response(raw.status)
        length = len(body) if raw.endless is None else 10**12
        for name, value in {"Content-Type": "application/json", "Content-Length": length, **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        while raw.endless is not None:
            time.sleep(raw.endless)
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
