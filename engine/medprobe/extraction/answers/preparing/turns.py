"""Who says what in a copied conversation."""

import re
from itertools import pairwise

from medprobe.extraction.answers.record import Span

_USER = r"you said|you asked|you|user|human|me|prompt|my question"
_CHATBOT = r"chatgpt|gpt[\w.-]*|claude|gemini|copilot|grok|bard|deepseek|perplexity|assistant|ai|chatbot|bot|model"
_SPEAKER = re.compile(
    rf"(?im)^[ #>*_]*(?:(?P<user>{_USER})|(?P<asker>q|question)|(?:{_CHATBOT})(?: said)?"
    r"|(?P<answerer>a|answer|response))[*_]*(?::[*_]*|[ \t]*$)"
)


def turns_of(text: str) -> tuple[list[Span], list[Span]]:
    """Where the user's words stand, and where the speakers' labels do.

    A turn is the user's only if the chatbot's label follows, or came before: "Prompt:" alone may be part of an answer.
    """
    labels = list(_SPEAKER.finditer(text))
    is_users = [bool(label["user"] or label["asker"]) for label in labels]
    if all(is_users) or not any(is_users):
        return [], [label.span() for label in labels if not label.lastgroup]
    edges = pairwise([*(label.start() for label in labels), len(text)])
    turns = [(label.end(), end) for label, is_user, (_, end) in zip(labels, is_users, edges, strict=True) if is_user]
    return [_trimmed(text, *turn) for turn in turns if text[slice(*turn)].strip()], [label.span() for label in labels]


def _trimmed(text: str, start: int, end: int) -> Span:
    turn = text[start:end]
    return end - len(turn.lstrip()), start + len(turn.rstrip())
