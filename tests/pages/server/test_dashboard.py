"""The real server and a real browser: who gets in, and where keys go."""

import http.client
import io
import re
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from medprobe.cli import dashboard as launcher
from medprobe.errors import InputError
from medprobe.files.folders import cache
from medprobe.runs.indexing import build_indexes
from tests.support.browser import assert_healthy, browser, choose, dashboard, go_to, open_page, settle
from tests.support.chat_server import ChatServer

ROOT = Path(__file__).parents[3]
KEY = "sk-typed-0123456789"
PASSWORD = "correct horse é"
# A forwarded connection is nobody's, as that of another account is not the owner's.
NOT_THE_OWNER = {"X-Forwarded-For": "127.0.0.1"}
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture
def indexed():
    """Keeps each server from starting an indexing process of its own."""
    build_indexes()


def status(url, path, **headers):
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def press(page, name, place=0):
    page.get_by_role("button", name=name).nth(place).click()
    settle(page)


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_a_model_is_added_and_tested_and_its_key_stays_in_its_session(home, indexed, capsys):
    with ChatServer(key=KEY, models=("clinic-7b",)) as server, dashboard() as url, browser() as chromium:
        port = urlsplit(url).port
        sockets = [each for child in psutil.Process().children() for each in child.net_connections()]
        assert [each.laddr.ip for each in sockets if each.laddr.port == port and not each.raddr] == ["127.0.0.1"]
        for path, headers, accepted in (("/", {}, 200), ("/_stcore/stream", UPGRADE, 101)):
            assert status(url, path, **headers, Origin=url) == accepted
            assert status(url, path, **headers, Host=f"rebound.invalid:{port}") == 403
            assert status(url, path, **headers, Origin="http://other.invalid") == 403
            assert status(url, path, **headers, Origin="http://127.0.0.1") == 403
            assert status(url, path, **headers, **NOT_THE_OWNER) == 403

        page = open_page(chromium, f"{url}/settings")
        assert page.url == f"{url}/settings"
        expect(page.get_by_text("not medical advice")).to_be_visible()
        fill(page, "Address", server.url)
        fill(page, "API key, if the server needs one", "sk-wrong-0123456789")
        press(page, "List the server's models")
        expect(page.get_by_text("refused the API key")).to_be_visible()
        fill(page, "API key, if the server needs one", KEY)
        press(page, "List the server's models")
        choose(page, "Model name", "clinic-7b")
        press(page, "Add model")
        press(page, "Test connection")
        expect(page.get_by_text("answered in")).to_be_visible()

        other = open_page(chromium, f"{url}/settings")
        press(other, "Test connection")
        expect(other.get_by_text("needs an API key")).to_be_visible()
        assert KEY not in other.content()
        assert [request.headers.get("authorization") for request in server.requests] == [f"Bearer {KEY}", None]

        go_to(other, "Explore")
        choose(other, "Model", "clinic-7b")
        other.get_by_label("Concept", exact=True).fill("gout")
        press(other, "Draw graph")
        expect(other.get_by_text("needs an API key")).to_be_visible()
        other.reload()
        expect(other.get_by_role("combobox", name="Model", exact=True)).to_have_value(re.compile("clinic-7b"))
        other.locator('input[aria-label^="API key for"]').fill(KEY)
        other.keyboard.press("Tab")
        expect(other.get_by_label("API key")).to_have_count(0)
        press(other, "Continue")
        expect(other.get_by_role("button", name="Export")).to_be_visible()
        assert server.requests[-1].headers["authorization"] == f"Bearer {KEY}"
        other.close()

        for section in ("Literature", "Vocabularies", "Reference graphs", "Prepare demo"):
            page.get_by_role("tab", name=section).click()
            settle(page)
            assert_healthy(page)
        expect(page.get_by_role("button", name="Prepare demo")).to_be_visible()
    assert KEY not in capsys.readouterr().out
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_shared_server_asks_for_the_password_and_takes_no_addresses(indexed):
    with dashboard({"MEDPROBE_PASSWORD": PASSWORD}) as url, browser() as chromium:
        assert status(url, "/media/anything") == 401
        assert status(url, "/", Cookie="medprobe_login=guess") == 401
        assert status(url, "/_stcore/stream", **UPGRADE, Origin=url) == 403
        page = open_page(chromium, f"{url}/settings", wait=False)
        for guess, result in (("wrong", "not the password"), (PASSWORD, "only the person who runs it can add")):
            page.get_by_label("Password").fill(guess)
            page.keyboard.press("Enter")
            expect(page.get_by_text(result)).to_be_visible()
        settle(page)
        expect(page.get_by_label("Address")).to_have_count(0)
        assert str(cache()) not in page.content()

        [cookie] = [each for each in page.context.cookies() if each["name"] == "medprobe_login"]
        second = page.context.new_page()
        second.goto(f"{url}/settings")
        second.get_by_role("button", name="Sign out").click()
        expect(second.get_by_text("The person who runs this server has the password")).to_be_visible()
        # The first tab is now as after an expiry: still open, and holding a cookie that no longer counts.
        page.context.add_cookies([cookie])
        page.get_by_role("tab", name="Literature").click()
        expect(page.get_by_text("Your sign-in has expired")).to_be_visible()


def test_plain_streamlit_run_works_from_a_deep_link_and_shows_untrusted_text_as_written(tmp_path, indexed):
    texts = [
        "![x](http://127.0.0.1/x.png) <img src=x onerror=alert(1)> **b** `c` $x^2$ &amp; \\",
        "http://127.0.0.1/a www.example.invalid a@example.invalid",
        "# :smile: :red[x] :material/home: :streamlit: a -> b <- c -- d >= e ~= f",
    ]
    (tmp_path / "texts.py").write_text(
        "import streamlit as st\nfrom pages.widgets.shared.safe_text import plain\n"
        f"for t in {texts!r}: st.markdown(plain(t))",
        encoding="utf-8",
    )
    streamlit = [sys.executable, "-m", "streamlit", "run", "--server.headless", "true"]
    with browser() as chromium:
        with dashboard(command=[*streamlit, "app.py", "--server.port"], cwd=ROOT) as url:
            page = open_page(chromium, f"{url}/settings")
            expect(page.get_by_test_id("stTopNavLink").first).to_contain_text("Explore")
            expect(page).to_have_title("Settings · medprobe")
            assert status(url, "/_stcore/stream", **UPGRADE, **NOT_THE_OWNER) == 403
            assert_healthy(page)
        with dashboard(command=[*streamlit, str(tmp_path / "texts.py"), "--server.port"], cwd=ROOT) as url:
            page = open_page(chromium, url, wait=False)
            shown = page.get_by_test_id("stMarkdown")
            expect(shown.locator("p")).to_have_count(len(texts))
            assert [text.replace("\u2060", "") for text in shown.all_inner_texts()] == texts
            assert shown.locator("p *").count() == 0


@pytest.mark.parametrize(("password", "words"), [("", "needs a login"), ("short", "too easy")])
def test_listening_beyond_loopback_is_refused_without_a_good_password(monkeypatch, password, words):
    monkeypatch.setenv("MEDPROBE_PASSWORD", password)
    monkeypatch.setattr(launcher, "_free_port", lambda host, port: pytest.fail("It was about to listen"))
    with pytest.raises(InputError, match=words):
        launcher.launch(host="0.0.0.0")


def test_pages_refuse_to_serve_beyond_loopback_without_the_login(monkeypatch):
    import streamlit as st
    from streamlit.testing.v1 import AppTest

    real = st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: "0.0.0.0" if name == "server.address" else real(name))
    page = AppTest.from_file(ROOT / "pages" / "settings.py", default_timeout=120).run()
    assert "needs a login" in page.error[0].value
    assert not page.button


def test_a_taken_port_gives_one_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, "-m", "medprobe", "dashboard", "--port", str(taken.getsockname()[1])]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "choose another --port" in result.stderr


@pytest.mark.parametrize(
    ("name", "ending"),
    [("../../claims.csv", ".csv"), ("C:\\x\\NUL.xml.gz", ".xml.gz"), ("é" * 400 + ".tsv", ".tsv"), ("..", "")],
)
def test_an_upload_keeps_its_ending_but_not_its_path(name, ending):
    from pages.widgets.shared.tasks import saved_upload

    upload = io.BytesIO(b"content")
    upload.name = name
    path = saved_upload(upload)
    assert path.resolve().parents[1] == (cache() / "uploads").resolve()
    assert ("".join(path.suffixes), path.read_bytes()) == (ending, b"content")


def test_an_upload_goes_by_its_own_name():
    from pages.widgets.shared.tasks import saved_upload

    upload = io.BytesIO(b"content")
    upload.name = "Lée ratings (2).csv"
    assert saved_upload(upload).name == upload.name


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "medprobe", "--help"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    heavy = {"torch", "streamlit", "openai", "numpy", "pandas", "scipy", "plotly", "networkx", "pydantic", "tantivy"}
    assert "typer" in imported
    assert imported & heavy == set()
