"""Whole replies, kept so that no question is paid for twice. Deleting the file loses nothing but time."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from medprobe.files.cache import Cache
from medprobe.models.base import Model, Prompt, Reply

_REPLIES = Cache("replies-1")
# Replies about the user's own text repeat its words, so they are kept where they can be erased.
_PRIVATE_REPLIES = Cache("private-replies-1")
# Releases before 0.3.0 kept an extractor's replies with the others. Only those have this key.
_EXTRACTED = rb"\"quote\""


def cached_replies(
    model: Model, prompts: Sequence[Prompt], repeat: int, *, private: bool = False
) -> list[Reply | None]:
    """The remembered reply to each prompt, or None."""
    bodies = (_PRIVATE_REPLIES if private else _REPLIES).get([_key(model, prompt, repeat) for prompt in prompts])
    return [_decode(body) if body else None for body in bodies]


def remember(model: Model, prompt: Prompt, repeat: int, reply: Reply, *, private: bool = False) -> None:
    """Keep a reply. A cut-off, refused, failed or doubtful one is left out."""
    if reply.finish == "stop" and not reply.warning:
        entry = _key(model, prompt, repeat), json.dumps(asdict(reply)).encode("ascii")
        (_PRIVATE_REPLIES if private else _REPLIES).put([entry])


def erase_private_replies() -> None:
    """Forget every reply about the user's own text. Stored runs keep their results."""
    _PRIVATE_REPLIES.erase()
    _REPLIES.erase(_EXTRACTED)


def _key(model: Model, prompt: Prompt, repeat: int) -> object:
    arithmetic = getattr(model, "arithmetic", None)  # only a local model has one
    return [model.endpoint, model.name, asdict(prompt), repeat, *filter(None, [arithmetic])]


def _decode(body: bytes) -> Reply | None:
    try:
        return Reply(**{**json.loads(body), "cached": True})
    except TypeError:  # written by a later release
        return None
