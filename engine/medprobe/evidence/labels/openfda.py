"""Requests to openFDA's drug labels."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from medprobe.errors import InputError, MedprobeError
from medprobe.files import http

ADDRESS_VARIABLE = "MEDPROBE_OPENFDA_URL"
_ADDRESS = "https://api.fda.gov/drug/label.json"
_CONNECT_SECONDS, _REPLY_SECONDS = 5.0, 20.0
_MOST_BYTES = 30_000_000
_FAULTS: dict[http.Fault, str] = {
    "certificate": "openFDA's certificate is not trusted; behind a proxy, set SSL_CERT_FILE.",
    "unreachable": "openFDA cannot be reached; check your connection, or set HTTPS_PROXY behind a proxy.",
    "timeout": "openFDA did not answer in time; try again later.",
    "dropped": "openFDA's reply was cut off; try again.",
    "too_large": "openFDA's reply was too large to read; look the drug up at dailymed.nlm.nih.gov.",
}
_LIMITED = "openFDA is limiting requests from this address, which has 1,000 a day; try again later."
_UNREADABLE = "The reply is not openFDA's; check that no proxy or sign-in page stands in the way."


class LabelUnavailableError(MedprobeError):
    """openFDA gave no usable answer."""


def address() -> str:
    url = os.environ.get(ADDRESS_VARIABLE) or _ADDRESS
    if not re.match(r"https?://[^/\s]+", url):
        raise InputError(f"{ADDRESS_VARIABLE} is not a web address; start it with https://, or unset it.")
    return url


def quoted(field: str, value: str) -> str:
    """One clause of a search. Nothing in the value can end the quotation."""
    plain = " ".join(re.sub(r'["\\]|[^ -~]', " ", value).split())
    return f'{field}:"{plain}"'


def counted_values(search: str, field: str) -> list[str]:
    """The values that a field has among the labels found, the commonest first."""
    rows = _results({"search": search, "count": f"{field}.exact"})
    return [row["term"] for row in rows if isinstance(row.get("term"), str)]


def newest(search: str, most: int) -> list[dict[str, Any]]:
    return _results({"search": search, "sort": "effective_time:desc", "limit": str(most)})


def _results(parameters: Mapping[str, str]) -> list[dict[str, Any]]:
    status, body = _send(parameters)
    if status == 429:
        raise LabelUnavailableError(_LIMITED)
    if status not in (200, 404):
        fix = "try again later" if status >= 500 else "check that no proxy blocks it"
        raise LabelUnavailableError(f"openFDA answered with HTTP status {status}; {fix}.")
    try:
        reply = json.loads(body)
        # openFDA answers a search without a match with 404, but so does a proxy that knows no such address.
        if status == 404 and reply["error"]["code"] == "NOT_FOUND":
            return []
        return [dict(row) for row in reply["results"]]
    except (ValueError, KeyError, TypeError):
        raise LabelUnavailableError(_UNREADABLE) from None


def _send(parameters: Mapping[str, str]) -> tuple[int, bytes]:
    url = address()
    try:
        with (
            http.requesting(),
            http.client(url, timeout=(_CONNECT_SECONDS, _REPLY_SECONDS, _REPLY_SECONDS, None)) as client,
            client.stream("GET", url, params=parameters) as response,
        ):
            return response.status_code, http.read_body(response, _MOST_BYTES, 3 * _REPLY_SECONDS)
    except http.HttpError as error:
        raise LabelUnavailableError(_FAULTS[error.fault]) from None
