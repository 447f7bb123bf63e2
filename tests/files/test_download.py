"""Downloads from a loopback server, and the writes that must survive a crash."""

import base64
import gzip
import hashlib
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from medprobe.errors import InputError, Stopped, StorageError
from medprobe.files import download as downloads
from medprobe.files.atomic import write_atomically
from medprobe.files.download import DownloadError, download
from medprobe.files.preferences import preference, set_preference
from medprobe.literature.corpus import package_index
from medprobe.progress import silent

BODY = bytes(range(256)) * 4000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        route = self.path.rpartition("/")[2]
        if not route:  # a package index's page of links
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'<a href="/files/whole#sha256=0">whole</a>')
            return
        if route.startswith("busy") and not self.server.was_busy:
            self.server.was_busy = True
            self.send_response(429)
            self.send_header("Retry-After", route.removeprefix("busy"))
            self.end_headers()
            return
        if route in ("unmeasured", "unmeasured.gz") or route.startswith("busy"):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(gzip.compress(BODY) if route.endswith(".gz") else BODY)
            return
        self.send_response({"missing": 404, "moved": 302}.get(route, 200))
        self.send_header("Location", "/whole")
        self.send_header("Content-Length", str({"huge": 10**12, "empty": 0}.get(route, len(BODY))))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(BODY if route in ("whole", "moved") else BODY[: len(BODY) // 2])
        if route == "stalls":
            self.server.released.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.released, server.was_busy = threading.Event(), False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.released.set()
        server.shutdown()


@pytest.fixture
def target(tmp_path):
    write_atomically(path := tmp_path / "data" / "release", b"old")
    return path


def test_a_download_follows_a_redirect_and_reports_its_bytes(url, target):
    heard = []
    download(f"{url}/moved", target, lambda *report: heard.append(report), sha256=hashlib.sha256(BODY).hexdigest())
    assert target.read_bytes() == BODY
    assert heard[-1][1:] == (len(BODY), len(BODY))


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("missing", "404"),
        ("half", "cut off"),
        ("stalls", "sent nothing"),
        ("huge", "over the limit"),
        ("empty", "empty"),
        ("whole", "checksum"),
    ],
)
def test_a_failed_download_leaves_the_old_file_and_nothing_else(url, target, monkeypatch, route, cause):
    if route == "stalls":
        monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.5)
    with pytest.raises(DownloadError, match=cause):
        download(f"{url}/{route}", target, sha256="0" * 64)
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"old"]


def test_a_file_whose_end_cannot_be_told_needs_a_checksum_or_an_end_of_its_own(url, target):
    with pytest.raises(DownloadError, match="may be cut off"):
        download(f"{url}/unmeasured", target)
    assert target.read_bytes() == b"old"
    assert download(f"{url}/unmeasured", target, sha256=hashlib.sha256(BODY).hexdigest()).read_bytes() == BODY
    assert gzip.decompress(download(f"{url}/unmeasured.gz", target).read_bytes()) == BODY


def test_a_busy_server_is_given_the_time_that_it_asks_for(url, target, monkeypatch):
    naps = []
    monkeypatch.setattr(downloads.time, "sleep", naps.append)
    assert download(f"{url}/busy30", target, sha256=hashlib.sha256(BODY).hexdigest()).read_bytes() == BODY
    assert sum(naps) == pytest.approx(30, abs=0.3)


def test_a_long_wait_is_left_to_the_user(url, target):
    with pytest.raises(DownloadError, match="wait of 3,600 seconds"):
        download(f"{url}/busy3600", target)


def test_a_desktops_socks_setting_does_not_stop_a_download_through_the_http_proxy(url, target, monkeypatch):
    for name, value in {"ALL_PROXY": url.replace("http", "socks"), "http_proxy": url, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
    assert download(f"{url}/whole", target).read_bytes() == BODY


def test_a_refusal_gives_the_address_without_its_secrets_and_medprobe_names_itself(url, target, monkeypatch):
    agents = []
    monkeypatch.setattr(Handler, "log_message", lambda self, *_: agents.append(self.headers["User-Agent"]))
    with pytest.raises(DownloadError, match=f"fetch {url}/missing yourself"):
        download(f"{url.replace('//', '//me:secret@')}/missing", target)
    assert set(agents) == {"medprobe"}


def test_a_stopped_download_leaves_the_old_file(url, target):
    def stop(stage, done, total):
        if done:
            raise Stopped

    with pytest.raises(Stopped):
        download(f"{url}/whole", target, stop)
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"old"]


def test_the_system_proxy_is_used(url, target, monkeypatch):
    monkeypatch.setenv("http_proxy", url)
    monkeypatch.setenv("no_proxy", "")
    # Only a request that is sent to a proxy carries the whole address.
    monkeypatch.setattr(Handler, "log_message", lambda self, *_: paths.append(self.path))
    paths = []
    download(f"{url}/whole", target)
    assert paths == [f"{url}/whole"]


def test_a_socks_proxy_for_other_traffic_is_no_obstacle_and_a_senseless_one_is_named(url, target, monkeypatch):
    monkeypatch.setenv("all_proxy", url.replace("http", "socks5"))
    assert download(f"{url}/whole", target).read_bytes() == BODY
    monkeypatch.setenv("all_proxy", url.replace("http://", "gopher://user:secret@"))
    with pytest.raises(InputError, match="ALL_PROXY") as raised:
        download(f"{url}/whole", target)
    assert "secret" not in str(raised.value)


def test_no_address_reaches_a_log(url, target, caplog):
    caplog.set_level("DEBUG")
    download(f"{url}/secret-token/whole", target)
    assert caplog.text
    assert "secret-token" not in caplog.text


def test_a_package_index_gets_its_login_and_no_message_repeats_it(url, target, monkeypatch):
    logins = []
    monkeypatch.setattr(Handler, "log_message", lambda self, *_: logins.append(self.headers["Authorization"]))
    settings = {"index-url": url.replace("//", "//me:secret@")}
    monkeypatch.setattr(package_index, "pip_settings", lambda: settings)
    package_index.fetch_file("project", "whole", len(BODY), hashlib.sha256(BODY).hexdigest(), target, silent)
    assert (target.read_bytes(), logins) == (BODY, [f"Basic {base64.b64encode(b'me:secret').decode()}"] * 2)
    with pytest.raises(DownloadError, match="checksum") as raised:
        package_index.fetch_file("project", "whole", len(BODY), "0" * 64, target, silent)
    assert "secret" not in str(raised.value)


def test_only_web_addresses_are_fetched(target):
    with pytest.raises(InputError):
        download(target.as_uri(), target.with_name("copy"))


def test_a_killed_download_loses_nothing_and_its_remains_are_cleared(url, target):
    script = (
        "import pathlib, sys; from medprobe.files.download import download;"
        "download(sys.argv[1], pathlib.Path(sys.argv[2]), lambda _, done, total: done and print(done, flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", script, f"{url}/stalls", target], stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) > 0
        process.kill()
    assert target.read_bytes() == b"old"
    [remains] = set(target.parent.iterdir()) - {target}
    os.utime(remains, (0, 0))
    download(f"{url}/whole", target)
    assert [path.read_bytes() for path in target.parent.iterdir()] == [BODY]


def test_a_place_that_cannot_be_written_is_named(target):
    with pytest.raises(StorageError, match="Cannot write"):
        write_atomically(target / "below a file", b"new")


def test_preferences_set_at_once_are_all_kept(home):
    assert (preference("choice 0"), home.exists()) == (None, False)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: set_preference(f"choice {number}", {"n": number}), range(16)))
    assert [preference(f"choice {number}") for number in range(16)] == [{"n": number} for number in range(16)]


def test_preferences_of_a_newer_release_are_refused(home):
    set_preference("choice", 1)
    with closing(sqlite3.connect(home / "preferences.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="newer"):
        set_preference("choice", 2)
