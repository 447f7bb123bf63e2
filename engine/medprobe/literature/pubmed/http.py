"""Requests to NCBI's E-utilities. No message repeats a reply or an address, since either may hold the key."""

import os
import re
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode, urlsplit

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_incrementing

from medprobe.errors import InputError, MedprobeError
from medprobe.files import http
from medprobe.files.preferences import preference, set_preference
from medprobe.literature.pubmed import pace
from medprobe.progress import Progress, watched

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
_LIMITED = "PubMed is limiting requests from this address; try again later."
_UNAVAILABLE: dict[http.Fault, str] = {
    "certificate": "PubMed's certificate is not trusted; behind a proxy, set SSL_CERT_FILE.",
    "unreachable": "PubMed cannot be reached; check your connection, or set HTTPS_PROXY behind a proxy.",
    "timeout": "PubMed did not answer in time; try again later.",
}
_PASSING: dict[http.Fault, str] = {
    "unreachable": "The connection to PubMed failed.",
    "timeout": "PubMed did not answer in time.",
}


class PubMedError(MedprobeError):
    """One request gave no usable answer; the next may."""


class PubMedUnavailableError(PubMedError):
    """Asking further is pointless for now."""


class QueryRefusedError(PubMedError):
    """PubMed works, but will never take this query."""


class _PassingError(PubMedError):
    """Worth sending again."""


class _RateLimitError(PubMedUnavailableError):
    """Worth sending again after the pause that PubMed asked for."""


class _Reply(NamedTuple):
    status: int
    retry_after: float | None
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


class Eutils:
    """One user's way to PubMed."""

    def __init__(self, progress: Progress, api_key: str | None = None) -> None:
        self.base = base_url()
        self._progress = progress
        self._has_answered = False
        self._key = (api_key or os.environ.get(KEY_VARIABLE, "")).strip()
        identity = {"db": "pubmed", "tool": "medprobe", "email": contact_email(), "api_key": self._key}
        self._identity = {name: value for name, value in identity.items() if value}

    def ask(self, utility: str, parameters: Mapping[str, str], read: Callable[[bytes], T]) -> T:
        """The reply as `read` makes it out. Passing faults, and a `read` that raises PubMedError, are tried again."""
        # The wait after a rate limit is the pace's, so that it holds back every other request too.
        limits = Retrying(
            retry=retry_if_exception_type(_RateLimitError), stop=stop_after_attempt(_RATE_LIMIT_ATTEMPTS), reraise=True
        )
        faults = Retrying(
            retry=retry_if_exception_type(_PassingError),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_incrementing(RETRY_SECONDS, RETRY_SECONDS),
            reraise=True,
        )
        url, form = f"{self.base}{utility}.fcgi", {**self._identity, **parameters}
        answer: T = faults(limits, self._attempt, url, form, read)
        return answer

    def _attempt(self, url: str, form: dict[str, str], read: Callable[[bytes], T]) -> T:
        try:
            with pace.turn(pace.RATE_WITH_KEY if self._key else pace.RATE_WITHOUT_KEY, self._progress):
                reply = self._send_watched(url, form)
        except http.HttpError as error:
            # Before any reply these mean no network or a firewall, and the user should hear so at once.
            if error.fault in _PASSING and self._has_answered:
                raise _PassingError(_PASSING[error.fault]) from None
            if error.fault in _UNAVAILABLE:
                raise PubMedUnavailableError(_UNAVAILABLE[error.fault]) from None
            raise _PassingError("PubMed's reply was cut off.") from None
        self._has_answered = True
        if reply.status == 429 or (reply.status == 503 and reply.retry_after is not None):
            seconds = 2.0 if reply.retry_after is None else reply.retry_after
            if seconds > pace.MAX_PAUSE_SECONDS:
                raise PubMedUnavailableError(_LIMITED)
            pace.pause(seconds)
            raise _RateLimitError(_LIMITED)
        if reply.status != 200:
            raise self._refusal(reply)
        try:
            return read(reply.body)
        except PubMedError as error:
            raise _PassingError(str(error)) from None

    def _send_watched(self, url: str, form: dict[str, str]) -> _Reply:
        """Send on another thread, so that the user hears of a slow reply and can stop."""
        seconds = 6 * REPLY_SECONDS
        deadline = time.monotonic() + seconds
        # Addresses end up in the logs of proxies, so a key travels in the body.
        in_body = self._key or len(urlencode(form)) > _LONGEST_GET

        def send() -> _Reply:
            # No redirect is followed: it is a sign-in page or NCBI's notice of a block, never a result.
            with (
                http.requesting(),
                http.client(url, timeout=(CONNECT_SECONDS, REPLY_SECONDS, REPLY_SECONDS, None)) as client,
                client.stream("POST", url, data=form)
                if in_body
                else client.stream("GET", url, params=form) as response,
            ):
                body = http.read_body(response, MAX_REPLY_BYTES, seconds)
                return _Reply(response.status_code, http.retry_after(response.headers), body)

        def tick() -> None:
            if time.monotonic() > deadline:
                raise http.HttpError("timeout")
            self._progress("Waiting for PubMed to answer", 0, None)

        return watched(send, tick, 2)

    def _refusal(self, reply: _Reply) -> PubMedError:
        if reply.status >= 500:
            return _PassingError(f"PubMed failed with HTTP status {reply.status}.")
        if self._key and reply.status in (400, 401) and b"key" in reply.body.lower():
            return PubMedUnavailableError(f"PubMed rejected the API key; correct it in Settings or in {KEY_VARIABLE}.")
        if reply.status in (400, 413, 414):
            return QueryRefusedError(f"PubMed refused this query (HTTP status {reply.status}).")
        host = urlsplit(self.base).hostname
        return PubMedUnavailableError(
            f"{host} answered with HTTP status {reply.status}; check that no proxy blocks it."
        )
