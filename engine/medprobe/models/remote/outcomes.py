"""What a server's response means: a reply, a reason to wait, a setting to drop, or the end of asking."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from medprobe.files.http import retry_after
from medprobe.models.base import Finish, Reply
from medprobe.parsing.folding import tidy
from medprobe.parsing.reasoning import without_reasoning

if TYPE_CHECKING:
    from medprobe.models.remote.http import Response

LONGEST_RESPONSE = 4_000_000
Setting = Literal["temperature", "system"]

_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("length", "max_tokens", "model_length"), "length"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "prohibited_content"), "filtered"),
    **dict.fromkeys(("error", "abort", "tool_calls", "function_call"), "error"),
    "refusal": "refused",
}
_NO_CREDIT = re.compile(r"insufficient[_ ](?:quota|credits?|balance|funds)|credit balance|billing_hard_limit")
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
class Halt:
    """No prompt will be answered until the user mends something."""

    message: str


Outcome = Reply | Wait | Drop | Halt


def outcome_of(response: "Response", request: Mapping[str, Any], server: Server, *, has_answered: bool) -> Outcome:
    """`has_answered` says that this server has worked before, so that a fault is likelier to pass."""
    if response.fault:
        return _connection_fault(response.fault, server, has_answered)
    if len(response.body) > LONGEST_RESPONSE:
        return Reply("the response was implausibly long", "error")
    document = parse_json(response.body)
    choice = _first(document.get("choices"))
    error = document.get("error") or choice.get("error")
    status = response.status
    if status == 200 and not error:
        if not isinstance(choice.get("message"), dict) and not choice.get("finish_reason"):
            page = response.body.lstrip().startswith("<")
            return Reply(f"the server sent {'a web page' if page else 'no readable reply'}", "error")
        return _reply(choice, _first(document.get("usage")), server)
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
    return Reply(
        text,
        finish,
        reasoning,
        prompt_tokens=_count(usage.get("prompt_tokens")),
        reply_tokens=_count(usage.get("completion_tokens")),
    )


def _connection_fault(fault: str, server: Server, has_answered: bool) -> Outcome:
    if fault == "certificate":
        return Halt(
            f"The certificate of {server.address} is not trusted; set SSL_CERT_FILE to one that vouches for it."
        )
    if fault == "timeout":
        return Halt(f"The model server at {server.address} did not answer in time; lower the concurrency and continue.")
    if fault == "unreachable" and not has_answered:
        return Halt(f"Cannot reach the model server at {server.address}; check that it is running at that address.")
    return Wait("outage", "it cannot be reached" if fault == "unreachable" else "it closed the connection")


def _failure(
    response: "Response", details: Mapping[str, Any], request: Mapping[str, Any], server: Server, has_answered: bool
) -> Outcome:
    said = details.get("message") or details.get("detail") or ""
    said = tidy(_text(said if isinstance(said, str) else json.dumps(said), server))[:1000]
    signs = " ".join([*(str(details.get(name) or "")[:100] for name in ("code", "type", "param")), said]).lower()
    status = response.status
    if status == 200:
        # An error inside a 200 carries its real status, if any, as its code.
        code = str(details.get("code"))
        status = int(code) if re.fullmatch(r"4[0-9][0-9]", code) else 429 if "rate_limit" in signs else 200
    cause = ": ".join(filter(None, [f"status {status}" if status != 200 else "an error", said[:200].rstrip(".")]))
    address = server.address

    if status == 402 or _NO_CREDIT.search(signs):
        return Halt(f"The account at {address} has no credit left; add some, then continue the run.")
    if status == 401 or _BAD_KEY.search(signs):
        return Halt(f"{address} {'refused the API key' if server.key else 'needs an API key'}; {server.key_advice}.")
    if status in (200, 400, 403) and _FILTERED.search(signs):
        return Reply(said[:200], "filtered")
    if status == 413 or _TOO_LONG.search(signs):
        return Reply(f"the prompt is too long for this model, {cause}", "error")
    if status == 429:
        return Wait("rate", cause, retry_after(response.headers))
    if status not in (502, 503, 504) and _NO_MODEL.search(signs):
        return Halt(f"{address} has no model named {server.model}; check the name against the server's list.")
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
            f"{address} has no model named {server.model}, or is not a chat server; "
            "check the name, and that the address ends like /v1."
        )
    if 300 <= status < 400:
        return Halt(f"{address} redirects elsewhere; give the server's final address.")
    return Halt(f"{address} refused the request ({cause}); check the model's name and your access to it.")
