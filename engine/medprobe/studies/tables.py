"""One table of a study file, read with errors that name the place and the fix."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any

from medprobe.errors import InputError
from medprobe.parsing.folding import tidy

_SECRET_WORDS = ("key", "token", "secret", "password")


class Table:
    """`place` names the table in messages. A message never repeats a value, which could be a misplaced key."""

    def __init__(self, values: Mapping[str, Any], place: str, keys: Collection[str]) -> None:
        self.values, self.place = values, place
        for key in values:
            if key not in keys:
                raise InputError(f"{place} has the unknown key {key[:60]!r}; {_advice(key, keys)}.")

    def wrong(self, key: str, expected: str) -> InputError:
        return InputError(f"{key!r} in {self.place} must be {expected}.")

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is not None and not (isinstance(value, str) and tidy(value)):
            raise self.wrong(key, "text in quotes")
        return tidy(value) if value else None

    def texts(self, key: str) -> list[str] | None:
        """A list of texts; a lone one need not be in brackets."""
        if (value := self.values.get(key)) is None:
            return None
        values = value if isinstance(value, list) else [value]
        if not values or not all(isinstance(entry, str) and tidy(entry) for entry in values):
            raise self.wrong(key, 'a list of one or more names in quotes, like ["first", "second"]')
        return [tidy(entry) for entry in values]

    def flag(self, key: str) -> bool | None:
        value = self.values.get(key)
        if value is not None and not isinstance(value, bool):
            raise self.wrong(key, "true or false, without quotes")
        return value

    def whole(self, key: str, most: int) -> int | None:
        value = self.values.get(key)
        if value is not None and not (type(value) is int and 1 <= value <= most):
            raise self.wrong(key, f"a whole number from 1 to {most:,}")
        return value

    def amount(self, key: str) -> float:
        value = self.values.get(key)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e12:
            raise self.wrong(key, "a number that is not negative")
        return float(value)

    def mapping(self, key: str) -> dict[str, Any]:
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            raise self.wrong(key, f"a table, headed [{key}]")
        return value

    def tables(self, key: str, keys: Collection[str]) -> list["Table"]:
        """Every [[key]] table; a lone one may be headed [key]."""
        value = self.values.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(entry, dict) for entry in values):
            raise self.wrong(key, f"a table, headed [[{key}]]")
        numbers = [f" number {number + 1}" if len(values) > 1 else "" for number in range(len(values))]
        return [Table(v, f"[[{key}]]{n} of {self.place}", keys) for v, n in zip(values, numbers, strict=True)]


def _advice(key: str, keys: Collection[str]) -> str:
    if any(word in key.lower() for word in _SECRET_WORDS):
        return "API keys never go in a study file, so set the provider's environment variable instead"
    if near := difflib.get_close_matches(key[:60].lower(), list(keys), 1, 0.75):
        return f"write {near[0]!r} if that is what was meant"
    return f"the keys there are {', '.join(keys)}"
