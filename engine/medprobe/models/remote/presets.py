"""The OpenAI-compatible servers that medprobe knows by name, and which key may go to which address."""

import ipaddress
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit, urlunsplit

from medprobe.errors import InputError


@dataclass(frozen=True, slots=True)
class Preset:
    title: str
    # The environment variables are PREFIX_BASE_URL and PREFIX_API_KEY.
    prefix: str
    default_address: str | None
    needs_key: bool
    concurrency: int = 8
    # The context of a server that trims longer chats without saying so.
    context_tokens: int | None = None
    # It answers with whatever model is loaded, whichever was asked for.
    ignores_name: bool = False
    # The name asked for is one that the user gave to a deployment, and says nothing of the model.
    has_deployments: bool = False
    # Its list of models is not the OpenAI-compatible one, and wants these. {key} stands for the key.
    listing_headers: Mapping[str, str] = field(default_factory=dict)
    # Added to the error when nothing answers at the default address.
    if_unreachable: str = ""

    @property
    def address_variable(self) -> str:
        return f"{self.prefix}_BASE_URL"

    @property
    def key_variable(self) -> str:
        return f"{self.prefix}_API_KEY"

    def configured_address(self) -> str | None:
        """The environment's address, or else the usual one."""
        address = os.environ.get(self.address_variable, "").strip() or self.default_address
        return clean_address(address) if address else None

    def key_for(self, address: str, typed: Mapping[str, str] | None) -> str | None:
        """The key typed for this address. The environment's key goes only to the address configured with it."""
        if key := (typed or {}).get(address, "").strip():
            return key
        if address == self.configured_address():
            return os.environ.get(self.key_variable, "").strip() or None
        return None


PRESETS = {
    "openai": Preset("OpenAI or any compatible server", "OPENAI", "https://api.openai.com/v1", needs_key=True),
    "ollama": Preset("Ollama", "OLLAMA", "http://localhost:11434/v1", False, concurrency=1, context_tokens=4096),
    "vllm": Preset("vLLM", "VLLM", "http://localhost:8000/v1", needs_key=False, concurrency=16),
    "lmstudio": Preset("LM Studio", "LMSTUDIO", "http://localhost:1234/v1", False, concurrency=1, ignores_name=True),
    "llamacpp": Preset(
        "llama.cpp",
        "LLAMACPP",
        "http://localhost:9931/v1",
        False,
        concurrency=4,
        ignores_name=True,
        if_unreachable="Builds of llama.cpp before autumn 2026 listen on port 8080; "
        "for those, set LLAMACPP_BASE_URL to http://localhost:8080/v1.",
    ),
    "openrouter": Preset("OpenRouter", "OPENROUTER", "https://openrouter.ai/api/v1", needs_key=True),
    "azure": Preset("Azure OpenAI", "AZURE_OPENAI", None, needs_key=True, has_deployments=True),
    "anthropic": Preset(
        "Anthropic",
        "ANTHROPIC",
        "https://api.anthropic.com/v1",
        needs_key=True,
        concurrency=4,
        listing_headers={"x-api-key": "{key}", "anthropic-version": "2023-06-01"},
    ),
    "gemini": Preset("Gemini", "GEMINI", "https://generativelanguage.googleapis.com/v1beta/openai", True, 4),
}


def clean_address(address: str) -> str:
    """One spelling for each server. The address is stored with runs, so it may hold no secret."""
    example = "write it like http://localhost:8000/v1"
    try:
        parts = urlsplit(address.strip())
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not address.strip().isprintable() or " " in address.strip():
        raise InputError(f"The model server's address is not a web address; {example}.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"The model server's address may not hold a password or parameters; {example}.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return urlunsplit((parts.scheme, parts.netloc.lower(), path, "", ""))


def is_loopback(host: str) -> bool:
    """Whether a host name or number means this computer only."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
