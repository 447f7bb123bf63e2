"""Names wrapped onto lines, measured in font sizes."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache

# A longer text is no name. A page shows it whole once it is selected.
LONGEST_NAME = 120
_WIDEST_WORD = 14.0
_WORD = re.compile(r"(?:= )?[^ ]+?(?:[-/](?=[^ ]{4})| |$)")


def breadth(text: str) -> float:
    """No less than Arial takes."""
    return sum(map(_letter, text))


def _letter(letter: str) -> float:
    for letters, width in (("ijl'", 0.23), (" ft.,:;/I", 0.28), ("r-()", 0.34), ("ckszvxy", 0.5), ("w", 0.73)):
        if letter in letters:
            return width
    return (
        1.02
        if letter in "MW@%" or ord(letter) > 0x24F
        else 0.84
        if letter == "m"
        else 0.78
        if letter.isupper()
        else 0.57
    )


def _words(name: str) -> Iterator[str]:
    """Each with the space or hyphen after it. Only a word wider than any box is broken."""
    for word in _WORD.findall(name):
        while breadth(word) > _WIDEST_WORD:
            fitting = bisect([breadth(word[: end + 1]) for end in range(len(word))], _WIDEST_WORD / 2)
            yield word[:fitting]
            word = word[fitting:]
        yield word


def _filled(words: list[str], room: float) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and breadth((lines[-1] + word).rstrip()) > room:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


@lru_cache(maxsize=4096)
def wrapped(name: str, room: float) -> tuple[str, ...]:
    """On the fewest lines that `room` allows, and those about equally long."""
    name = " ".join(name.split())
    words = list(_words(name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME] + "…"))
    lines = _filled(words, room)
    narrower = (_filled(words, room * share) for share in (0.6, 0.7, 0.8, 0.9))
    return tuple(next((each for each in narrower if len(each) == len(lines)), lines))
