"""Which names are abbreviations, and of what."""

import re

_LONGEST_IN_OWN_CASE = 5


def is_abbreviation(name: str) -> bool:
    """Whether a name is written like "COPD", "T2DM", "TdP" or "K"."""
    if len(name) > 10 or " " in name:
        return False
    letters = sum(map(str.isalpha, name))
    capitals = sum(map(str.isupper, name))
    if letters <= 2:
        return letters > 0
    return capitals >= 2 and capitals * 2 >= letters and (letters <= 6 or not name.isalpha())


def keeps_case(name: str) -> bool:
    """Whether a name counts only in its own case: ALL is not "all".

    Longer capitals are a word in capitals, or an acronym that no ordinary word shares.
    """
    return len(name) <= _LONGEST_IN_OWN_CASE and not name.islower() and is_abbreviation(name)


def abbreviates(short: str, long: str) -> bool:
    """Whether `short` is written like an abbreviation and spells letters of `long` in order, from a word's start."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    spelled = long.lower()
    if not is_abbreviation(short) or sum(map(str.isalpha, letters)) < 2 or " " not in long.replace("-", " "):
        return is_abbreviation(short) and len(letters) > 2 and _in_order(letters, spelled)
    return any(_in_order(letters, spelled[start.start() :]) for start in re.finditer(r"\b\w", spelled))


def _in_order(letters: list[str], spelled: str) -> bool:
    remaining = iter(spelled)
    return spelled.startswith(letters[0]) and all(letter in remaining for letter in letters)
