"""Fetch a file so that it arrives whole or not at all."""

import hashlib
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from medprobe.errors import InputError, MedprobeError
from medprobe.files import http, limits
from medprobe.files.atomic import replacing
from medprobe.progress import Progress, silent

TIMEOUT_SECONDS = 30.0
_REPORT_SECONDS = 0.2


class DownloadError(MedprobeError):
    """The file did not arrive, and what was there before is unchanged."""


def _failure(host: str, fault: http.Fault) -> str:
    return {
        "certificate": f"The certificate of {host} is not trusted; behind a proxy, set SSL_CERT_FILE to the proxy's.",
        "timeout": f"{host} sent nothing for {TIMEOUT_SECONDS:g} s; check your connection and try again.",
        "unreachable": f"Cannot reach {host}; check your connection, or set HTTPS_PROXY behind a proxy.",
    }.get(fault, f"The download from {host} was cut off; try again.")


def download(
    url: str,
    target: Path,
    progress: Progress = silent,
    *,
    sha256: str | None = None,
    most_bytes: int | None = None,
    **client_options: Any,
) -> Path:
    """Save `url` as `target`. `progress` hears bytes."""
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise InputError("Only web addresses can be downloaded; give one that starts with https://.")
    host, most_bytes = address.hostname, most_bytes or limits.MAX_DOWNLOAD_BYTES
    # A login or a token may stand before the host or among the parameters.
    yourself = f"fetch {address._replace(netloc=address.netloc.rpartition('@')[2], query='').geturl()} yourself"
    stage = f"Downloading {address.path.rpartition('/')[2] or target.name}"
    digest, done, next_report = hashlib.sha256(), 0, 0.0
    progress(f"Connecting to {host}", 0, None)
    try:
        with (
            http.requesting(),
            http.client(url, timeout=TIMEOUT_SECONDS, follow_redirects=True, **client_options) as client,
            client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response,
            replacing(target) as file,
        ):
            if not response.is_success:
                status = response.status_code
                fix = "try again later" if status == 429 or status >= 500 else f"{yourself} and add it"
                raise DownloadError(f"{host} answered with HTTP status {status}; {fix}.")
            total = int(response.headers.get("Content-Length", 0)) or None
            for chunk in response.iter_raw():
                done += len(chunk)
                if max(done, total or 0) > most_bytes:
                    limit = limits.megabytes(most_bytes)
                    raise DownloadError(f"The file at {host} is over the limit of {limit}; {yourself} and add it.")
                file.write(chunk)
                digest.update(chunk)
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
    except http.HttpError as error:
        raise DownloadError(_failure(host, error.fault)) from None
    return target
