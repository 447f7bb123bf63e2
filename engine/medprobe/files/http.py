"""The one HTTP client: the system's proxy and trust store, bounded replies, and failures that repeat no address.

httpx2 is imported on first use, since most commands never leave the machine.
"""

import logging
import math
import os
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from medprobe.errors import InputError

if TYPE_CHECKING:
    import httpx2

Fault = Literal["unreachable", "certificate", "timeout", "dropped", "too_large"]

# httpx2 logs every address, and one can hold a token. The requests of a program that embeds medprobe stay logged.
_requesting = ContextVar("requesting", default=False)
logging.getLogger("httpx2").addFilter(lambda _: not _requesting.get())


class HttpError(Exception):
    """No whole reply arrived. The library's own error is withheld, because its text can hold a key."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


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


def respell_socks_proxy() -> None:
    """GNOME writes socks:// for what httpx calls socks5://. Other libraries' clients read the environment too."""
    for name, value in os.environ.copy().items():
        if name.lower() in ("all_proxy", "https_proxy", "http_proxy") and value.lower().startswith("socks://"):
            os.environ[name] = f"socks5://{value.partition('://')[2]}"


def client(
    address: str, *, direct: bool = False, verify: ssl.SSLContext | None = None, **options: Any
) -> "httpx2.Client":
    """A client for the server at `address`, through the system's proxy unless `direct`. Use it within `requesting`."""
    from urllib.request import getproxies_environment, proxy_bypass

    import httpx2

    respell_socks_proxy()
    # httpx2 reads NO_PROXY, but not the exceptions in the settings of Windows and macOS.
    direct = direct or (not getproxies_environment() and bool(proxy_bypass(urlsplit(address).hostname or "")))
    try:
        return httpx2.Client(
            verify=verify or ssl_context(), trust_env=not direct, headers={"User-Agent": "medprobe"}, **options
        )
    except (ValueError, httpx2.InvalidURL):
        raise InputError("The proxy's address cannot be used; correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY.") from None


@contextmanager
def requesting() -> Iterator[None]:
    """Requests made within are not logged, and their failures become `HttpError`."""
    import httpx2

    token = _requesting.set(True)
    try:
        yield
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        raise HttpError(fault_of(error)) from None
    finally:
        _requesting.reset(token)


def fault_of(error: BaseException) -> Fault:
    """What lies behind an error of httpx2, or of a library that wraps it."""
    import httpx2

    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    if own := next((cause for cause in causes if isinstance(cause, HttpError)), None):
        return own.fault
    kinds: dict[Fault, Any] = {
        "certificate": ssl.SSLCertVerificationError,
        "unreachable": httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | httpx2.InvalidURL,
        "timeout": httpx2.TimeoutException,
    }
    return next((fault for fault, kind in kinds.items() if any(isinstance(c, kind) for c in causes)), "dropped")


def read_body(response: "httpx2.Response", most_bytes: int, seconds: float) -> bytes:
    """The body of a streamed reply. One that trickles in never trips a socket's timeout, hence `seconds` for all."""
    body, deadline = bytearray(), time.monotonic() + seconds
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > most_bytes:
            raise HttpError("too_large")
        if time.monotonic() > deadline:
            raise HttpError("timeout")
    return bytes(body)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that the server asks for, given in milliseconds, seconds or as a date."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers[name]) * scale
        except KeyError:
            continue
        except ValueError:
            try:
                seconds = parsedate_to_datetime(headers[name]).timestamp() - time.time()
            except (ValueError, OverflowError):
                continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
