"""A web page's text, with its headings, lists and tables in Markdown."""

import re
from html.parser import HTMLParser

_BLOCK_TAG = re.compile(r"(?i)</(?:h[1-6]|p|li|ul|ol|div|tr|table|body)>")
_OPENINGS = {f"h{level}": f"\n\n{'#' * level} " for level in range(1, 7)} | {
    "p": "\n\n",
    "div": "\n",
    "br": "\n",
    "table": "\n\n",
    "tr": "\n|",
    "b": "**",
    "strong": "**",
    "del": "~~",
    "s": "~~",
}
_CLOSINGS = {tag: "\n\n" if "\n" in mark else mark for tag, mark in _OPENINGS.items() if tag not in ("br", "div", "tr")}
_UNSEEN = ("script", "style", "title", "sup")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._inside = dict.fromkeys(("ul", "ol", "li", "td", "th", *_UNSEEN), 0)

    def _within(self, *tags: str) -> int:
        return sum(self._inside[tag] for tag in tags)

    def _mark(self, mark: str) -> None:
        """An item or a cell stays on one line."""
        self.pieces.append(" " if "\n" in mark and self._within("li", "td", "th") else mark)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "li":
            self.pieces.append(f"\n{'  ' * (self._within('ul', 'ol') - 1)}- ")
        self._mark(_OPENINGS.get(tag, ""))
        if tag in self._inside:
            self._inside[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if self._inside.get(tag):
            self._inside[tag] -= 1
        if tag in ("ul", "ol") and not self._within("ul", "ol"):
            self._inside["li"] = 0  # An item need not be closed.
            self._mark("\n\n")
        self._mark(" |" if tag in ("td", "th") else _CLOSINGS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self._within(*_UNSEEN):
            self.pieces.append(re.sub(r"\s+", " ", data))


def without_html(text: str) -> str:
    """The text of a page. Any other text comes back as it is."""
    if not _BLOCK_TAG.search(text):
        return text
    page = _Page()
    # Markdown with some HTML in it keeps its own line breaks.
    page.feed(text if text.lstrip().startswith("<") else text.replace("\n", "<br>"))
    page.close()
    lines = (re.sub(r"^ (?=\S)", "", line.rstrip()) for line in "".join(page.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
