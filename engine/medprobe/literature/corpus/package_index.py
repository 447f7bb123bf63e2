"""Fetch one file from the package indexes that pip is set up to use.

`pip download` would run a source distribution's setup code, so pip is only asked for its settings.
"""

import ast
import base64
import hashlib
import html
import http.client
import netrc
import os
import re
import ssl
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from medprobe.files.download import TIMEOUT_SECONDS, DownloadError, ssl_context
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


def _open(url: str, settings: dict[str, str]) -> Any:
    address = urlsplit(url)
    host = address.netloc.rpartition("@")[2]
    context = ssl_context()
    if certificate := settings.get("cert"):
        context.load_verify_locations(*([None, certificate] if Path(certificate).is_dir() else [certificate]))
    if own_certificate := settings.get("client-cert"):
        context.load_cert_chain(own_certificate)
    if {host, address.hostname} & set(settings.get("trusted-host", "").split()):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    proxy = settings.get("proxy")
    proxies = urllib.request.ProxyHandler({"http": proxy, "https": proxy} if proxy else None)
    headers = {"User-Agent": "medprobe", "Accept": "text/html, */*"}
    request = urllib.request.Request(address._replace(netloc=host).geturl(), headers=headers)
    login = f"{unquote(address.username)}:{unquote(address.password or '')}" if address.username else ""
    with suppress(OSError, netrc.NetrcParseError):
        if not login and (entry := netrc.netrc().authenticators(address.hostname or "")):
            login = f"{entry[0]}:{entry[2]}"
    if login:
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(login.encode()).decode()}")
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=context), proxies)
    return opener.open(request, timeout=TIMEOUT_SECONDS)


def _links(place: str, file_name: str, settings: dict[str, str]) -> Iterator[str]:
    if place.startswith("file:") and (folder := Path(urllib.request.url2pathname(urlsplit(place).path))).is_dir():
        if (folder / file_name).is_file():
            yield (folder / file_name).as_uri()
        place = (folder / "index.html").as_uri()
    with _open(place, settings) as response:
        page, base = response.read(_MAX_PAGE_BYTES).decode("utf-8", "replace"), response.url
    asked = urlsplit(place)
    for link in _LINK.findall(page):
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
                digest, done = hashlib.sha256(), 0
                with _open(url, settings) as response, target.open("wb") as file:
                    while done <= size and (chunk := response.read(1 << 18)):
                        file.write(chunk)
                        digest.update(chunk)
                        done += len(chunk)
                        progress(f"Downloading {file_name}", min(done, size), size)
                if digest.hexdigest() == sha256:
                    return
                problem = "the download was cut off" if done < size else "the file's checksum is not the expected one"
        except (OSError, http.client.HTTPException, ValueError) as error:
            # An index's address may hold a password, so neither it nor the error's own text is repeated.
            cause = getattr(error, "reason", error)
            if not isinstance(cause, FileNotFoundError):
                code = getattr(error, "code", None)
                problem = f"HTTP status {code}" if code else getattr(cause, "strerror", None) or "no connection"
    raise DownloadError(
        f"Cannot get {file_name} from the package index that pip is set up to use ({problem}); "
        "check your connection and `pip config list`, then try again."
    )
