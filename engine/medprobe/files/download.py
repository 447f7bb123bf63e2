"""Fetch a file so that it arrives whole or not at all."""

import hashlib
import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult, urlsplit

from medprobe.errors import InputError, MedprobeError
from medprobe.files import http, limits
from medprobe.files.atomic import replacing
from medprobe.progress import Progress, silent

if TYPE_CHECKING:
    import httpx2

TIMEOUT_SECONDS = 30.0
_TRIES = 3
_LONGEST_WAIT_SECONDS = 120
# gzip, bzip2, xz and zip mark their own end, so whoever unpacks them notices a cut.
_ARCHIVES = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"PK\x03\x04")
_REPORT_SECONDS = 0.2


class DownloadError(MedprobeError):
    """The file did not arrive, and what was there before is unchanged."""


def _failure(host: str, fault: http.Fault) -> str:
    return {
        "certificate": f"The certificate of {host} is not trusted; behind a proxy, set SSL_CERT_FILE to the proxy's.",
        "timeout": f"{host} sent nothing for {TIMEOUT_SECONDS:g} s; check your connection and try again.",
        "unreachable": f"Cannot reach {host}; check your connection, or set HTTPS_PROXY behind a proxy.",
    }.get(fault, f"The download from {host} was cut off; try again.")


class _AskedToWaitError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def download(
    url: str,
    target: Path,
    progress: Progress = silent,
    *,
    sha256: str | None = None,
    most_bytes: int | None = None,
    **client_options: Any,
) -> Path:
    """Save `url` as `target`, waiting where the server asks for that. `progress` hears bytes.

    Give `sha256` for an address whose content never changes. Without it, the file is taken only if a cut would show.
    """
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise InputError("Only web addresses can be downloaded; give one that starts with https://.")
    host, most_bytes = address.hostname, most_bytes or limits.MAX_DOWNLOAD_BYTES
    for tries_left in reversed(range(_TRIES)):
        progress(f"Connecting to {host}", 0, None)
        try:
            with (
                http.requesting(),
                http.client(url, timeout=TIMEOUT_SECONDS, follow_redirects=True, **client_options) as client,
                client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response,
            ):
                _refuse_failure(response, address)
                _save(response, address, target, progress, sha256, most_bytes)
            break
        except http.HttpError as error:
            raise DownloadError(_failure(host, error.fault)) from None
        except _AskedToWaitError as asked:
            if not tries_left or asked.seconds > _LONGEST_WAIT_SECONDS:
                wait = f"{math.ceil(asked.seconds):,} seconds"
                raise DownloadError(f"{host} is busy and asks for a wait of {wait}; try again after that.") from None
            _wait(asked.seconds, f"Waiting, as {host} asked", progress)
    return target


def _wait(seconds: float, stage: str, progress: Progress) -> None:
    """In steps, since a job is stopped through its progress."""
    for _ in range(math.ceil(seconds / _REPORT_SECONDS)):
        progress(stage, 0, None)
        time.sleep(_REPORT_SECONDS)


def _yourself(address: SplitResult) -> str:
    # A login or a token may stand before the host or among the parameters.
    public = address._replace(netloc=address.netloc.rpartition("@")[2], query="")
    return f"fetch {public.geturl()} yourself and add it"


def _refuse_failure(response: "httpx2.Response", address: SplitResult) -> None:
    if response.is_success:
        return
    status = response.status_code
    passing = status == 429 or status >= 500
    if passing and (seconds := http.retry_after(response.headers)) is not None:
        raise _AskedToWaitError(seconds)
    fix = "try again later" if passing else _yourself(address)
    raise DownloadError(f"{address.hostname} answered with HTTP status {status}; {fix}.")


def _save(
    response: "httpx2.Response",
    address: SplitResult,
    target: Path,
    progress: Progress,
    sha256: str | None,
    most_bytes: int,
) -> None:
    host, stage = address.hostname, f"Downloading {address.path.rpartition('/')[2] or target.name}"
    total = int(response.headers.get("Content-Length", 0)) or None
    digest, done, next_report, start = hashlib.sha256(), 0, 0.0, b""
    with replacing(target) as file:
        for chunk in response.iter_raw():
            done += len(chunk)
            if max(done, total or 0) > most_bytes:
                limit = limits.megabytes(most_bytes)
                raise DownloadError(f"The file at {host} is over the limit of {limit}; {_yourself(address)}.")
            file.write(chunk)
            digest.update(chunk)
            start = (start + chunk[:8])[:8]
            if time.monotonic() >= next_report or done == total:
                next_report = time.monotonic() + _REPORT_SECONDS
                progress(stage, done, total)
        if not done:
            raise DownloadError(f"{host} sent an empty file; try again later.")
        if sha256 and digest.hexdigest() != sha256.lower():
            raise DownloadError(
                f"The file from {host} is not the expected one (its checksum differs); "
                "check that no proxy or sign-in page is in the way, and try again."
            )
        is_chunked = "chunked" in response.headers.get("Transfer-Encoding", "").lower()
        if not (sha256 or total or is_chunked or start.startswith(_ARCHIVES)):
            raise DownloadError(
                f"{host} did not say where the file ends, so it may be cut off; try again, or {_yourself(address)}."
            )
