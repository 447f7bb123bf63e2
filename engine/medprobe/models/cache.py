"""Whole replies, kept so that no question is paid for twice. Deleting the file loses nothing but time."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from medprobe.files.cache import Cache
from medprobe.models.base import Model, Prompt, Reply

_REPLIES = Cache("replies-1")


def cached_replies(model: Model, prompts: Sequence[Prompt], repeat: int) -> list[Reply | None]:
    """The remembered reply to each prompt, or None."""
    return [_decode(body) if body else None for body in _REPLIES.get([_key(model, p, repeat) for p in prompts])]


def remember(model: Model, prompt: Prompt, repeat: int, reply: Reply) -> None:
    """Keep a reply. A cut-off, refused, failed or doubtful one is left out."""
    if reply.finish == "stop" and not reply.warning:
        _REPLIES.put([(_key(model, prompt, repeat), json.dumps(asdict(reply)).encode("ascii"))])


def _key(model: Model, prompt: Prompt, repeat: int) -> object:
    arithmetic = getattr(model, "arithmetic", None)  # only a local model has one
    return [model.endpoint, model.name, asdict(prompt), repeat, *filter(None, [arithmetic])]


def _decode(body: bytes) -> Reply | None:
    try:
        return Reply(**{**json.loads(body), "cached": True})
    except TypeError:  # written by a later release
        return None
