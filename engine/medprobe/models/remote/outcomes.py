"""What a server's response means: a reply, a reason to wait, a setting to drop, or the end of asking."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from medprobe.files.http import retry_after
from medprobe.models.base import Finish, Reply
from medprobe.models.remote.identity import short_name
from medprobe.parsing.folding import tidy
from medprobe.parsing.reasoning import without_reasoning

if TYPE_CHECKING:
    from medprobe.models.remote.http import Response

Setting = Literal["temperature", "system"]

NEEDS_KEY = "needs an API key"
REFUSED_KEY = "refused the API key"
_LEAST_CAP, _GENEROUS_CAP = 1_000, 16_000

_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("length", "max_tokens", "model_length"), "length"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "prohibited_content"), "filtered"),
    **dict.fromkeys(("error", "abort", "tool_calls", "function_call"), "error"),
    "refusal": "refused",
}
_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|credits?|balance|funds)|credit balance|credits? (?:are|is) (?:depleted|exhausted)"
    r"|out of credits?|used all available credits"
)
_SPENDING_LIMIT = re.compile(r"api usage limits?|billing_hard_limit|spend(?:ing)? (?:cap|limit)|key limit exceeded")
_AFFORDABLE = re.compile(r"can only afford (\d{1,9})")
_BAD_KEY = re.compile(r"invalid_api_key|authentication_error|(?:invalid|incorrect|valid) api.key|api.key not valid")
_NO_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|(?:invalid|unknown|not a valid) model"
    r"|model\b.{0,200}(?:not found|does not exist)"
)
_FILTERED = re.compile(r"content[_ ](?:filter|policy|management)|moderation|flagged|invalid_prompt")
_TOO_LONG = re.compile(r"context[_ ](?:length|size|window)|prompt is too long|too many tokens|request too large")
_NO_SYSTEM = re.compile(r"system(?:'| role| message| prompt| instruction)|developer instruction|roles must alternate")


@dataclass(frozen=True, slots=True)
class Server:
    """Who was asked, for the wording of messages."""

    address: str
    model: str
    key: str | None = field(repr=False)
    key_advice: str
    name_advice: str = "check the name against the server's list"
    if_unreachable: str = ""

    def without_key(self, text: str) -> str:
        """Servers echo keys, whole or partly starred. A placeholder such as "none" is too short to be one."""
        text = re.sub(r"\bsk-[\w-]{0,40}\*{3,}[\w-]*", "[key]", text)
        return text.replace(self.key, "[key]") if self.key and len(self.key) >= 8 else text


@dataclass(frozen=True, slots=True)
class Wait:
    """Asking again later may work. An "outage" is the server's; a "fault" may belong to this prompt alone."""

    kind: Literal["rate", "outage", "fault"]
    cause: str
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Drop:
    """The server does not take this setting."""

    setting: Setting


@dataclass(frozen=True, slots=True)
class Cap:
    """The account cannot pay for the longest reply that the model could write, but can for one of `tokens`."""

    tokens: int


@dataclass(frozen=True, slots=True)
class Doubt:
    """The server has broken down, or this prompt defeats it. `reply` stands if it answers another question."""

    reply: Reply
    halt: "Halt"


@dataclass(frozen=True, slots=True)
class Halt:
    """No prompt will be answered until the user mends something."""

    message: str


Outcome = Reply | Wait | Drop | Cap | Doubt | Halt


def outcome_of(response: "Response", request: Mapping[str, Any], server: Server, *, has_answered: bool) -> Outcome:
    """`has_answered` says that this server has worked before, so that a fault is likelier to pass."""
    if response.fault:
        return _connection_fault(response.fault, server, has_answered)
    document = parse_json(response.body)
    choice = _first(document.get("choices"))
    error = document.get("error") or choice.get("error")
    status = response.status
    if status == 200 and not error:
        if not isinstance(choice.get("message"), dict) and not choice.get("finish_reason"):
            page = response.body.lstrip().startswith("<")
            return Reply(f"the server sent {'a web page' if page else 'no readable reply'}", "error")
        served = tidy(short_name(_text(document.get("model"), server)))[:200]
        return replace(_reply(choice, _first(document.get("usage")), server), model=served)
    if not document and "<" not in response.body[:100]:
        error = response.body[:1000]
    details = error if isinstance(error, dict) else {"message": error} if error else document
    return _failure(response, details, request, server, has_answered)


def parse_json(body: str) -> dict[str, Any]:
    """The object in a body, or an empty one. Gemini wraps its errors in a list."""
    try:
        return _first(json.loads(body))
    except (ValueError, RecursionError):
        return {}


def _first(value: Any) -> dict[str, Any]:
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _text(value: Any, server: Server) -> str:
    if isinstance(value, list):
        parts = (part.get("text") for part in value if isinstance(part, dict) and part.get("type") == "text")
        value = "".join(part for part in parts if isinstance(part, str))
    # JSON can carry half a surrogate pair, which no file or database takes.
    return server.without_key(value.encode("utf-8", "replace").decode("utf-8")) if isinstance(value, str) else ""


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _reply(choice: dict[str, Any], usage: dict[str, Any], server: Server) -> Reply:
    message = _first(choice.get("message"))
    text, inline = without_reasoning(_text(message.get("content"), server))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"), server) or inline
    reason = _text(choice.get("finish_reason"), server).lower()
    finish = _FINISHES.get(reason.partition(":")[0], "stop" if text else "empty")
    if refusal := _text(message.get("refusal"), server):
        text, finish = refusal, "refused"
    elif finish == "error":
        text = f"the server ended the reply with {reason[:40]}"
    asked, written, total = (_count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion", "total"))
    # Gemini counts hidden thought, which is paid for, in the total alone.
    if asked is not None and total is not None and total - asked > (written or 0):
        written = total - asked
    return Reply(text, finish, reasoning, prompt_tokens=asked, reply_tokens=written)


def _connection_fault(fault: str, server: Server, has_answered: bool) -> Outcome:
    if fault == "certificate":
        return Halt(
            f"The certificate of {server.address} is not trusted; set SSL_CERT_FILE to one that vouches for it."
        )
    if fault == "timeout":
        warning = (
            "A question that got no whole reply in time is unanswered; if there are many, lower the concurrency and "
            "ask them again."
        )
        return Doubt(
            Reply("no whole reply came in time", "error", warning=warning, final=True),
            Halt(f"The model server at {server.address} did not answer in time; lower the concurrency and continue."),
        )
    if fault == "too_large":
        return Reply("the response was implausibly long", "error", final=True)
    if fault == "unreachable" and not has_answered:
        fix = f"check that it is running at that address. {server.if_unreachable}".strip()
        return Halt(f"Cannot reach the model server at {server.address}; {fix}")
    return Wait("outage", "it cannot be reached" if fault == "unreachable" else "it closed the connection")


def _innermost(details: Mapping[str, Any]) -> Mapping[str, Any]:
    """OpenRouter says "Provider returned error", and passes the provider's own on as text or as an object."""
    if not (raw := _first(details.get("metadata")).get("raw")):
        return details
    document = parse_json(raw) if isinstance(raw, str) else _first(raw)
    inner = document.get("error") or document or raw
    inner = inner if isinstance(inner, dict) else {"message": inner}
    return {**details, **{name: value for name, value in inner.items() if value}}


def _failure(
    response: "Response", details: Mapping[str, Any], request: Mapping[str, Any], server: Server, has_answered: bool
) -> Outcome:
    code, details = str(details.get("code")), _innermost(details)
    said = details.get("message") or details.get("detail") or ""
    said = tidy(_text(said if isinstance(said, str) else json.dumps(said), server))[:1000]
    signs = " ".join([*(str(details.get(name) or "")[:100] for name in ("code", "type", "param")), said]).lower()
    status = response.status
    if status == 200:
        # An error inside a 200 carries its real status, if any, as its code.
        status = int(code) if re.fullmatch(r"4[0-9][0-9]", code) else 429 if "rate_limit" in signs else 200
    words = said[:300].rstrip(".").replace(". ", "; ")
    cause = ": ".join(filter(None, [f"status {status}" if status != 200 else "an error", words]))
    address = server.address

    if (affordable := _AFFORDABLE.search(signs)) and int(affordable[1]) >= 2 * _LEAST_CAP:
        # Half, since the credit falls with every reply.
        tokens = min(_GENEROUS_CAP, int(affordable[1]) // 2)
        if tokens < request.get("max_tokens", tokens + 1):
            return Cap(tokens)
    if _SPENDING_LIMIT.search(signs):
        return Halt(
            f"The account at {address} has reached its spending limit ({cause}); raise it, then continue the run."
        )
    if status == 402 or _NO_CREDIT.search(signs):
        return Halt(f"The account at {address} has no credit left; add some, then continue the run.")
    if status == 401 or _BAD_KEY.search(signs):
        return Halt(f"{address} {REFUSED_KEY if server.key else NEEDS_KEY}; {server.key_advice}.")
    if status in (200, 400, 403) and _FILTERED.search(signs):
        return Reply(said[:200], "filtered")
    if status == 413 or _TOO_LONG.search(signs):
        return Reply(f"the prompt is too long for this model, {cause}", "error")
    if status == 429:
        return Wait("rate", cause, retry_after(response.headers))
    if status not in (502, 503, 504) and _NO_MODEL.search(signs):
        return Halt(f"{address} has no model named {server.model} ({cause}); {server.name_advice}.")
    if status in (200, 400, 422, 500):
        if "temperature" in request and "temperature" in signs:
            return Drop("temperature")
        if any(message["role"] == "system" for message in request.get("messages", ())) and _NO_SYSTEM.search(signs):
            return Drop("system")
    if status >= 500 or status in (408, 409):
        return Wait("fault" if status == 500 else "outage", cause, retry_after(response.headers))
    if status == 200 or (status in (400, 422) and has_answered):
        return Reply(cause, "error")
    if status in (404, 405):
        return Halt(
            f"{address} does not offer {server.model}, or is not a chat server ({cause}); "
            "check the name, and that the address ends like /v1."
        )
    if 300 <= status < 400:
        return Halt(f"{address} redirects elsewhere; give the server's final address.")
    return Halt(f"{address} refused the request ({cause}); check the model's name and your access to it.")
