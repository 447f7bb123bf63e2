"""Requests to NCBI's E-utilities. No message repeats a reply or an address, since either may hold the key."""

import http.client
import os
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from email.utils import parsedate_to_datetime
from threading import Thread
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode, urlsplit

from medprobe.errors import InputError, MedprobeError
from medprobe.files.download import ssl_context
from medprobe.files.preferences import preference, set_preference
from medprobe.literature.pubmed import pace as pubmed_pace
from medprobe.progress import Progress

T = TypeVar("T")

KEY_VARIABLE = "NCBI_API_KEY"
CONNECT_SECONDS = 5.0
REPLY_SECONDS = 20.0
RETRY_SECONDS = 0.5
MAX_REPLY_BYTES = 200_000_000

_BASE_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
_EMAIL = "literature.email"
_ATTEMPTS = 3
_RATE_LIMIT_ATTEMPTS = 6
_LONGEST_GET = 300


class PubMedError(MedprobeError):
    """One request gave no usable answer; the next may."""


class PubMedUnavailableError(PubMedError):
    """Asking further is pointless for now."""


class _Reply(NamedTuple):
    status: int
    retry_after: str
    body: bytes


def base_url() -> str:
    url = os.environ.get("MEDPROBE_PUBMED_URL") or _BASE_URL
    if not re.match(r"https?://[^/\s]+", url):
        raise InputError("MEDPROBE_PUBMED_URL is not a web address; start it with https://, or unset it.")
    return url.rstrip("/") + "/"


def contact_email() -> str:
    """The address at which NCBI can reach the user, if one was given."""
    return str(preference(_EMAIL) or os.environ.get("NCBI_EMAIL", "")).strip()


def set_contact_email(address: str) -> None:
    if address.strip() and not re.fullmatch(r"[^@\s]{1,64}@[^@\s]{1,255}", address.strip()):
        raise InputError("That is not an e-mail address; correct it, or leave it empty.")
    set_preference(_EMAIL, address.strip() or None)


class _PatientOnceConnected(http.client.HTTPConnection):
    """A host that cannot be reached fails quickly, while a slow search still gets its time."""

    def connect(self) -> None:
        super().connect()
        self.sock.settimeout(REPLY_SECONDS)


class _SecurePatientOnceConnected(_PatientOnceConnected, http.client.HTTPSConnection):
    pass


class _Handler(urllib.request.HTTPHandler, urllib.request.HTTPSHandler, urllib.request.HTTPRedirectHandler):
    def http_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_PatientOnceConnected, req)

    def https_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_SecurePatientOnceConnected, req, context=ssl_context())

    def redirect_request(self, *_: Any, **__: Any) -> None:
        # A redirect is a sign-in page or NCBI's notice of a block, never a result.
        return None


def _send(request: urllib.request.Request) -> _Reply:
    try:
        with urllib.request.build_opener(_Handler()).open(request, timeout=CONNECT_SECONDS) as response:
            body = response.read(MAX_REPLY_BYTES)
            if response.length or len(body) == MAX_REPLY_BYTES:
                raise http.client.IncompleteRead(b"")
            return _Reply(response.status, "", body)
    except urllib.error.HTTPError as error:
        with error:
            return _Reply(error.code, error.headers.get("Retry-After", ""), error.read(2000))


def _send_watched(request: urllib.request.Request, progress: Progress) -> _Reply:
    """Send on another thread, so that the user hears of a slow reply and can stop."""
    future: Future[_Reply] = Future()

    def work() -> None:
        try:
            future.set_result(_send(request))
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    # A reply that trickles in never trips the socket's timeout.
    deadline = time.monotonic() + 6 * REPLY_SECONDS
    while not wait([future], timeout=2).done:
        if time.monotonic() > deadline:
            raise TimeoutError
        progress("Waiting for PubMed to answer", 0, None)
    return future.result()


def _seconds_asked(retry_after: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0.0)
    except ValueError:
        return None


def _unreachable(error: urllib.error.URLError) -> PubMedUnavailableError:
    if isinstance(error.reason, ssl.SSLCertVerificationError):
        return PubMedUnavailableError("PubMed's certificate is not trusted; behind a proxy, set SSL_CERT_FILE.")
    return PubMedUnavailableError("PubMed cannot be reached; check your connection, or set HTTPS_PROXY behind a proxy.")


class Eutils:
    """One user's way to PubMed."""

    def __init__(self, progress: Progress, api_key: str | None = None) -> None:
        self.base = base_url()
        self._progress = progress
        self._key = (api_key or os.environ.get(KEY_VARIABLE, "")).strip()
        identity = {"db": "pubmed", "tool": "medprobe", "email": contact_email(), "api_key": self._key}
        self._identity = {name: value for name, value in identity.items() if value}

    def _request(self, utility: str, parameters: Mapping[str, str]) -> urllib.request.Request:
        url, form = f"{self.base}{utility}.fcgi", urlencode({**self._identity, **parameters})
        headers = {"User-Agent": "medprobe"}
        # Addresses end up in the logs of proxies, so a key travels in the body.
        if self._key or len(form) > _LONGEST_GET:
            return urllib.request.Request(url, form.encode("ascii"), headers)
        return urllib.request.Request(f"{url}?{form}", headers=headers)

    def _refusal(self, reply: _Reply) -> PubMedError:
        if self._key and reply.status in (400, 401) and b"key" in reply.body.lower():
            return PubMedUnavailableError(f"PubMed rejected the API key; correct it in Settings or in {KEY_VARIABLE}.")
        if reply.status in (400, 413, 414):
            return PubMedError(f"PubMed refused this query (HTTP status {reply.status}).")
        host = urlsplit(self.base).hostname
        return PubMedUnavailableError(
            f"{host} answered with HTTP status {reply.status}; check that no proxy blocks it."
        )

    def ask(self, utility: str, parameters: Mapping[str, str], read: Callable[[bytes], T]) -> T:
        """The reply as `read` makes it out. Passing faults, and a `read` that raises PubMedError, are tried again."""
        request = self._request(utility, parameters)
        rate = pubmed_pace.RATE_WITH_KEY if self._key else pubmed_pace.RATE_WITHOUT_KEY
        failures = limited = 0
        while True:
            try:
                with pubmed_pace.turn(rate, self._progress):
                    reply = _send_watched(request, self._progress)
            except urllib.error.URLError as error:
                raise _unreachable(error) from None
            except TimeoutError:
                raise PubMedUnavailableError("PubMed did not answer in time; try again later.") from None
            except (OSError, http.client.HTTPException):
                failure = PubMedError("PubMed's reply was cut off.")
            else:
                asked = _seconds_asked(reply.retry_after)
                if reply.status == 429 or (reply.status == 503 and asked is not None):
                    limited += 1
                    if limited == _RATE_LIMIT_ATTEMPTS or (asked or 0) > pubmed_pace.MAX_PAUSE_SECONDS:
                        raise PubMedUnavailableError("PubMed is limiting requests from this address; try again later.")
                    pubmed_pace.pause(2.0 if asked is None else asked)
                    continue
                if reply.status != 200 and reply.status < 500:
                    raise self._refusal(reply)
                failure = PubMedError(f"PubMed failed with HTTP status {reply.status}.")
                if reply.status == 200:
                    try:
                        return read(reply.body)
                    except PubMedError as error:
                        failure = error
            failures += 1
            if failures == _ATTEMPTS:
                raise failure
            time.sleep(RETRY_SECONDS * failures)
