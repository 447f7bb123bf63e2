"""Claims in Graphviz's DOT. pydot needs minutes for a large graph, and gives no line numbers."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

from medprobe.extraction.files.edges import UNDIRECTED, add_edge
from medprobe.extraction.reading import Reading, excerpt, too_many_rows
from medprobe.files.limits import MAX_CLAIMS

OPENING = re.compile(r'(?:\s*+(?://.*+|/\*[^*]*+\*/))*+\s*+(?:strict )?(?:di)?graph(?: +(?:\w+|"[^"\n]*"))?\s*\{')
_QUOTED = r'"(?:[^"\\]++|\\[\s\S])*+"'
_HTML = r"<(?:[^<>]++|<[^<>]*+>)*+>"
_WORD = r"(?:[\w.'’+]|-(?![->]))++"
_TOKEN = re.compile(
    rf"(?m)(?P<comment>//.*|/\*[^*]*+\*/|^[ \t]*#.*)|(?P<arrow>--?>|--)"
    rf"|(?P<name>{_QUOTED}|{_WORD}(?: +{_WORD})*+)(?::\w+)*"
    rf'|(?P<attributes>\[(?:{_QUOTED}|[^\[\]"]++)*+\])|(?P<group>\{{(?:{_QUOTED}|[\w\s,;]++)*+\}})|\S'
)
_ATTRIBUTE = re.compile(rf"({_QUOTED}|\b\w++)\s*=\s*({_QUOTED}|{_HTML}|{_WORD})")
_MEMBER = re.compile(rf"{_QUOTED}|\w+")
_ESCAPE = re.compile(r"\\([\s\S])")

Token = tuple[str, str]


def _text(written: str) -> str:
    if written[0] not in '"<':
        return written
    return _ESCAPE.sub(lambda found: " " if found[1] in "nlr\n" else found[1], written[1:-1])


def _statements(text: str, start: int) -> Iterator[tuple[int, list[Token]]]:
    """Each statement's line and tokens. One ends at a semicolon, a brace, or a name that no arrow leads to."""
    tokens: list[Token] = []
    line, counted = 1, 0
    for found in _TOKEN.finditer(text, start):
        kind = found.lastgroup or found[0]
        begins = kind in ("name", "group") and tokens and tokens[-1][0] not in ("arrow", "=", ",")
        if tokens and (kind in (";", "{", "}") or (begins and tokens[-1][0] in ("name", "group", "attributes"))):
            yield line, tokens
            tokens = []
        if kind not in ("comment", ";", "{", "}"):
            if not tokens:
                line, counted = line + text.count("\n", counted, found.start()), found.start()
            tokens.append((kind, found[found.lastgroup or 0]))
    if tokens:
        yield line, tokens


def _attributes(tokens: list[Token]) -> dict[str, str]:
    written = " ".join(text for kind, text in tokens if kind == "attributes")
    data = {_text(key).lower(): _text(value) for key, value in _ATTRIBUTE.findall(written)}
    return data | {"label": html.unescape(data["label"])} if "label" in data else data


def _ends(tokens: list[Token]) -> list[list[str]]:
    """The nodes between the arrows: "a -> {b c}" gives [[a], [b, c]]."""
    ends: list[list[str]] = [[]]
    for kind, text in tokens:
        if kind == "arrow":
            ends.append([])
        elif kind in ("name", "group"):
            ends[-1] += map(_text, _MEMBER.findall(text) if kind == "group" else [text])
    return ends


def add_dot(reading: Reading, text: str, start: int) -> None:
    """Add one claim for each edge of the graph whose body begins at `start`."""
    if text.count("->") > MAX_CLAIMS:
        raise too_many_rows()
    nodes: dict[str, dict[str, str]] = defaultdict(dict)
    edges: list[tuple[int, tuple[str, str], dict[str, str]]] = []
    defaults: dict[str, str] = {}
    for line, tokens in _statements(text, start):
        kinds, ends, data = {kind for kind, _ in tokens}, _ends(tokens), _attributes(tokens)
        if "=" in kinds and "arrow" not in kinds:
            continue
        if not kinds <= {"name", "group", "arrow", "attributes", ","} or not all(ends):
            reading.skip(line, f"not valid DOT; quote each name: {excerpt(' '.join(text for _, text in tokens))}")
            continue
        if tokens[0] == ("name", "edge"):
            defaults |= data
        elif len(ends) == 1:
            for key in ends[0]:
                nodes[key] |= data
        if ("arrow", "--") in tokens:
            reading.warn(UNDIRECTED)
        data = defaults | data
        for first, second in (pair for step in pairwise(ends) for pair in product(*step)):
            edges.append((line, (second, first) if data.get("dir") == "back" else (first, second), data))
            if len(edges) > MAX_CLAIMS:
                raise too_many_rows()
    for line, pair, data in edges:
        add_edge(reading, line, pair, data, nodes)
