"""Fetch a file so that it arrives whole or not at all."""

import hashlib
import http.client
import os
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from medprobe.errors import InputError, MedprobeError
from medprobe.files import limits
from medprobe.files.atomic import replacing
from medprobe.progress import Progress, silent

TIMEOUT_SECONDS = 30.0
_REPORT_SECONDS = 0.2


class DownloadError(MedprobeError):
    """The file did not arrive, and what was there before is unchanged."""


def ssl_context() -> ssl.SSLContext:
    """Trusts what the system trusts, which is where a hospital installs the certificate of its proxy."""
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for variable in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        if (bundle := os.environ.get(variable)) and Path(bundle).is_file():
            try:
                context.load_verify_locations(bundle)
            except OSError as error:
                raise InputError(f"{variable} names {bundle}, which holds no certificates; correct it.") from error
    return context


def _failure(host: str, error: Exception) -> DownloadError:
    if isinstance(error, urllib.error.HTTPError):
        fix = "try again later" if error.code == 429 or error.code >= 500 else "fetch the file yourself and add it"
        return DownloadError(f"{host} answered with HTTP status {error.code}; {fix}.")
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return DownloadError(
            f"The certificate of {host} is not trusted; behind a proxy, set SSL_CERT_FILE to its certificate."
        )
    if isinstance(cause, TimeoutError):
        return DownloadError(f"{host} sent nothing for {TIMEOUT_SECONDS:g} s; check your connection and try again.")
    if isinstance(cause, http.client.IncompleteRead | ConnectionResetError):
        return DownloadError(f"The download from {host} was cut off; try again.")
    detail = getattr(cause, "strerror", None) or type(cause).__name__
    return DownloadError(f"Cannot reach {host} ({detail}); check your connection, or set HTTPS_PROXY behind a proxy.")


def _chunks(url: str, host: str) -> Iterator[tuple[bytes, int | None]]:
    """The body as it arrives, with its announced length."""
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=ssl_context()))
    request = urllib.request.Request(url, headers={"User-Agent": "medprobe"})
    try:
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            total = getattr(response, "length", None)
            while chunk := response.read1(1 << 18):
                yield chunk, total
            if getattr(response, "length", None):
                raise http.client.IncompleteRead(b"")
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise _failure(host, error) from error


def download(url: str, target: Path, progress: Progress = silent, *, sha256: str | None = None) -> Path:
    """Save `url` as `target`, through the system's proxy. `progress` hears bytes."""
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise InputError("Only web addresses can be downloaded; give one that starts with https://.")
    host = address.hostname
    stage = f"Downloading {address.path.rpartition('/')[2] or target.name}"
    digest = hashlib.sha256()
    done = 0
    next_report = 0.0
    progress(f"Connecting to {host}", 0, None)
    with replacing(target) as file:
        for chunk, total in _chunks(url, host):
            done += len(chunk)
            if max(done, total or 0) > limits.MAX_DOWNLOAD_BYTES:
                limit = limits.megabytes(limits.MAX_DOWNLOAD_BYTES)
                raise DownloadError(f"The file at {host} is over the limit of {limit}; fetch it yourself and add it.")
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
    return target
