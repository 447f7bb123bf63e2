"""JSON as models and people write it: inside prose, loosely quoted, with repeated keys, or cut off.

A library that repairs JSON would close a cut-off string, and so invent a half name. Here nothing is completed: a
container that does not close keeps its whole members and is marked. The scan takes time linear in the text.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from medprobe.errors import InputError
from medprobe.files.limits import MAX_NESTING

# Numbers stay as written, so that an id keeps its leading zeros.
Value: TypeAlias = "str | bool | JsonObject | JsonList | None"


@dataclass(slots=True)
class JsonObject:
    """Members in order, repeated keys included."""

    line: int
    pairs: list[tuple[str, Value]] = field(default_factory=list)
    # The line of each pair, when it is known.
    lines: list[int] = field(default_factory=list)
    closed: bool = False

    def get(self, *keys: str) -> Value:
        """The value of the first of `keys` that is present."""
        return next((value for wanted in keys for key, value in self.pairs if key == wanted), None)


@dataclass(slots=True)
class JsonList:
    line: int
    items: list[Value] = field(default_factory=list)
    closed: bool = False


_OPENING = re.compile(r"[{\[]")
_SPACE = re.compile(r"(?:\s++|//[^\n]*+|/\*[^\n*]{0,500}+\*/|#[^\n]*+|\.\.\.|\u2026)*+")
_STRING = re.compile(r"""\"((?:[^"\\\n]++|\\.)*+)\"|'((?:[^'\\\n]++|\\.)*+)'|[“”]([^“”\n]*+)[“”]""")
_BARE_KEY = re.compile(r"[A-Za-z]{2,12}:\d{1,12}(?=\s?:)|\w{1,60}(?=\s?:)")
_BARE_VALUE = re.compile(
    r"(?:[A-Za-z]{2,12}:\w{1,20}|-?\d[\d.eE+-]{0,40}|true|false|null|True|False|None|NaN)(?=[\s,\]}])"
)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")
_LITERALS: dict[str, Value] = {"true": True, "false": False, "null": None, "none": None, "nan": None}


def _unescape(found: re.Match[str]) -> str:
    try:
        return str(json.loads(f'"{found[0]}"'))
    except ValueError:
        return found[0][1:]


class _BrokenError(Exception):
    """The text stops being JSON at the scanner's position."""


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self._counted = 0
        self._line = 1

    def line(self) -> int:
        self._line += self.text.count("\n", self._counted, self.position)
        self._counted = self.position
        return self._line

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def _peek(self) -> str:
        self._take(_SPACE)
        return self.text[self.position : self.position + 1]

    def _string(self) -> str | None:
        if found := self._take(_STRING):
            content = found[found.lastindex or 0]
            return _ESCAPE.sub(_unescape, content) if "\\" in content else content
        return None

    def _key(self) -> str:
        key = self._string()
        if key is None and (bare := self._take(_BARE_KEY)):
            key = bare[0]
        if key is None or self._peek() != ":":
            raise _BrokenError
        self.position += 1
        return key

    def _scalar(self) -> Value:
        value: Value = self._string()
        if value is None:
            if not (bare := self._take(_BARE_VALUE)):
                raise _BrokenError
            value = _LITERALS.get(bare[0].lower(), bare[0])
        # An unescaped quote inside a name ends the string early, and only what follows gives that away.
        end = self.position
        if self._peek() not in ",]}" and "\n" not in self.text[end : self.position]:
            raise _BrokenError
        return value

    def open(self) -> JsonObject | JsonList:
        container = JsonObject(self.line()) if self.text[self.position] == "{" else JsonList(self.line())
        self.position += 1
        return container

    def fill(self, container: JsonObject | JsonList, depth: int) -> None:
        if depth > MAX_NESTING:
            raise InputError(f"The JSON is nested more than {MAX_NESTING} levels deep, which is the limit; flatten it.")
        closing = "}" if isinstance(container, JsonObject) else "]"
        while (mark := self._peek()) != closing:
            if mark == ",":
                self.position += 1
                continue
            key = self._key() if isinstance(container, JsonObject) else ""
            value = self.open() if self._peek() in ("{", "[") else self._scalar()
            if isinstance(container, JsonObject):
                container.pairs.append((key, value))
                container.lines.append(self.line())
            else:
                container.items.append(value)
            if isinstance(value, JsonObject | JsonList):
                self.fill(value, depth + 1)
        self.position += 1
        container.closed = True


def json_spans(text: str) -> Iterator[tuple[JsonObject | JsonList, int, int]]:
    """Each outermost object or list with its start and end. After a fault, the scan goes on from the fault."""
    scanner = _Scanner(text)
    while opening := _OPENING.search(text, scanner.position):
        scanner.position = opening.start()
        container = scanner.open()
        try:
            scanner.fill(container, 1)
        except _BrokenError:
            if not (container.pairs if isinstance(container, JsonObject) else container.items):
                continue
        yield container, opening.start(), scanner.position


def json_values(text: str) -> Iterator[JsonObject | JsonList]:
    """Each outermost object or list in `text`. Raises `InputError` past the limit on nesting."""
    return (container for container, _, _ in json_spans(text))
