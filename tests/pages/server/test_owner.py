"""Without a password, the dashboard is for the account that started it."""

import os
import socket
from html import unescape
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from pages.server import entrance, owner

linux = pytest.mark.skipif(not owner.knows_callers(), reason="This system does not tell whose a connection is")


def visitor(client, server):
    guarded = owner.Owner(PlainTextResponse("pages"), "s3cret")
    return TestClient(guarded, f"http://{server[0]}:{server[1]}", client=client)


@linux
def test_the_owner_needs_no_secret_and_nobody_can_claim_to_be_them(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        ends = client.getsockname(), server.getsockname()
        assert visitor(*ends).get("/").text == "pages"
        assert visitor(*ends).get("/", headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 403
        with monkeypatch.context() as other:
            other.setattr(os, "geteuid", lambda: os.getuid() + 1)
            assert visitor(*ends).get("/media/export.html").status_code == 403
            with (
                pytest.raises(WebSocketDisconnect),
                visitor(*ends).websocket_connect(f"ws://127.0.0.1:{ends[1][1]}/_stcore/stream"),
            ):
                pass
        client.close()
        assert owner.account_of(*ends) is None


def test_elsewhere_the_printed_and_opened_address_holds_a_secret(monkeypatch, capsys):
    monkeypatch.setattr(owner, "knows_callers", lambda: False)
    monkeypatch.setattr(owner, "new_secret", lambda: "s3cret")
    opened = SimpleQueue()
    monkeypatch.setattr(entrance.webbrowser, "open", opened.put)
    entrance.Entrance(open_browser=True).announce("127.0.0.1", 8501)
    opened = opened.get(timeout=60)
    address = "http://127.0.0.1:8501/?secret=s3cret"
    assert f"medprobe is at {address} " in capsys.readouterr().out
    assert "s3cret" not in opened
    assert address in unescape(Path(url2pathname(urlsplit(opened).path)).read_text("utf-8"))

    browser = visitor(("127.0.0.1", 50000), ("127.0.0.1", 8501))
    assert [browser.get(path).status_code for path in ("/", "/?secret=guess", "/?secret=é")] == [403] * 3
    assert str(browser.get(address + "&run=1").url) == "http://127.0.0.1:8501/?run=1"
    assert browser.get("/runs").text == "pages"
