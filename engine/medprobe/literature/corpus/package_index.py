"""Fetch one file from the package indexes that pip is set up to use.

`pip download` would run a source distribution's setup code, so pip is only asked for its settings.
"""

import ast
import hashlib
import html
import netrc
import os
import re
import ssl
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from medprobe.files import http
from medprobe.files.atomic import write_atomically
from medprobe.files.download import TIMEOUT_SECONDS, DownloadError, download
from medprobe.progress import Progress

_PIP_DEFAULT_INDEX = "https://pypi.org/simple"
_LINK = re.compile(r"""href\s*=\s*["']([^"']+)["']""", re.IGNORECASE)
_MAX_PAGE_BYTES = 20_000_000


def pip_settings() -> dict[str, str]:
    """The settings that `pip download` would use: its files, overridden by the environment."""
    listed = {}
    # Some installers leave pip out; the environment then decides alone.
    with suppress(OSError, subprocess.SubprocessError):
        command = [sys.executable, "-m", "pip", "config", "list"]
        output = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=60, check=False
        )
        for line in output.stdout.splitlines():
            with suppress(ValueError, SyntaxError):
                key, value = line.split("=", 1)
                listed[key] = str(ast.literal_eval(value))
    settings = {
        key.removeprefix(section): value
        for section in ("global.", "download.")
        for key, value in listed.items()
        if key.startswith(section)
    }
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            settings[name[4:].lower().replace("_", "-")] = value
    return settings


def _places(project: str, settings: dict[str, str]) -> list[str]:
    """The pages and folders that may link to the project's files; local ones cost nothing, so they come first."""
    indexes = [settings.get("index-url", _PIP_DEFAULT_INDEX), *settings.get("extra-index-url", "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        indexes = []
    places = [*settings.get("find-links", "").split(), *(f"{index.rstrip('/')}/{project}/" for index in indexes)]
    urls = [place if "://" in place else Path(place).expanduser().resolve().as_uri() for place in places]
    return sorted(urls, key=lambda url: not url.startswith("file:"))


def _client_options(url: str, settings: dict[str, str]) -> dict[str, Any]:
    """pip's certificates, proxy and login for this address. A login within the address needs no option."""
    address, context, login = urlsplit(url), http.ssl_context(), None
    if certificate := settings.get("cert"):
        context.load_verify_locations(*([None, certificate] if Path(certificate).is_dir() else [certificate]))
    if own_certificate := settings.get("client-cert"):
        context.load_cert_chain(own_certificate)
    if {address.netloc.rpartition("@")[2], address.hostname} & set(settings.get("trusted-host", "").split()):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with suppress(OSError, netrc.NetrcParseError):
        if not address.username and (entry := netrc.netrc().authenticators(address.hostname or "")):
            login = entry[0], entry[2]
    proxy = settings.get("proxy")
    return {"verify": context, "auth": login, "proxy": f"http://{proxy}" if proxy and "://" not in proxy else proxy}


def _local(url: str) -> Path | None:
    return Path(url2pathname(urlsplit(url).path)) if url.startswith("file:") else None


def _page(url: str, settings: dict[str, str]) -> tuple[bytes, str]:
    """A page of links, and the address at which it was found."""
    if path := _local(url):
        return path.read_bytes(), url
    with (
        http.requesting(),
        http.client(url, timeout=TIMEOUT_SECONDS, follow_redirects=True, **_client_options(url, settings)) as client,
        client.stream("GET", url, headers={"Accept": "text/html, */*"}) as response,
    ):
        if not response.is_success:
            raise DownloadError(f"HTTP status {response.status_code}")
        return http.read_body(response, _MAX_PAGE_BYTES, 4 * TIMEOUT_SECONDS), str(response.url)


def _links(place: str, file_name: str, settings: dict[str, str]) -> Iterator[str]:
    if (folder := _local(place)) and folder.is_dir():
        if (folder / file_name).is_file():
            yield (folder / file_name).as_uri()
        place = (folder / "index.html").as_uri()
    (page, base), asked = _page(place, settings), urlsplit(place)
    for link in _LINK.findall(page.decode("utf-8", "replace")):
        address = urlsplit(urldefrag(urljoin(base, html.unescape(link))).url)
        if unquote(address.path).endswith(f"/{file_name}") and address.scheme in ("https", "http", asked.scheme):
            # The index's login goes to its own host only.
            same_host = (address.scheme, address.netloc) == (asked.scheme, asked.netloc.rpartition("@")[2])
            yield (address._replace(netloc=asked.netloc) if same_host else address).geturl()


def fetch_file(project: str, file_name: str, size: int, sha256: str, target: Path, progress: Progress) -> None:
    """Save the file as `target`, from the first place that has it with the right checksum."""
    progress("Asking pip which package index to use", 0, None)
    settings = pip_settings()
    problem = "it is not listed there"
    for place in _places(project, settings):
        progress(f"Looking for {file_name}", 0, None)
        try:
            for url in _links(place, file_name, settings):
                if (path := _local(url)) is None:
                    download(url, target, progress, sha256=sha256, most_bytes=size, **_client_options(url, settings))
                    return
                if path.stat().st_size <= size and hashlib.sha256(content := path.read_bytes()).hexdigest() == sha256:
                    write_atomically(target, content)
                    return
                problem = "the file's checksum is not the expected one"
        except FileNotFoundError:
            continue
        except DownloadError as error:
            problem = str(error).partition(";")[0]
        except (http.HttpError, OSError, ValueError) as error:
            # An index's address may hold a password, so neither it nor the error's own text is repeated.
            untrusted = getattr(error, "fault", None) == "certificate"
            problem = "its certificate is not trusted" if untrusted else getattr(error, "strerror", "no connection")
    raise DownloadError(
        f"Cannot get {file_name} from the package index that pip is set up to use ({problem}); "
        "check your connection and `pip config list`, then try again."
    )
