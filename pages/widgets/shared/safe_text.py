"""Text from models, files and users, made safe for the places where Streamlit reads Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit looks for links, emoji and arrows after escapes are resolved, so an unseen word joiner must break them up.
_STILL_READ = re.compile(r"(?<=:)(?=\S)|(?<=\bwww)(?=\.)|(?=@)|(?<=[-<>~])(?=[-=>])", re.I)


def plain(text: object) -> str:
    """Show as written, on one line, in Markdown, labels, tooltips and alerts: no link, image, formula or colour."""
    line = _STILL_READ.sub("\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)
