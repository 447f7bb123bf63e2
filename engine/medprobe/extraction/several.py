"""Several names in one cell, or at one end of an arrow. The vocabularies say what is one name."""

import re
from collections.abc import Callable
from functools import lru_cache

from medprobe.parsing.fields import name_and_id
from medprobe.parsing.lists import may_be_several, several_names
from medprobe.vocabulary.index import words_key
from medprobe.vocabulary.library import current_library

_JOINT = re.compile(r"[,;|\n•&]|<br| (?:and|or|and/or|/) |^\[")
# Longer text is no list of names, and is listed as too long.
_LONGEST = 5000


@lru_cache(maxsize=65_536)
def _is_term(text: str) -> bool:
    library, (name, identifier) = current_library(), name_and_id(text)
    if identifier and not _JOINT.search(name or ""):
        return True
    return name is not None and any(library.index(each).named(words_key(name)) for each in library.available())


def names_in(text: str, warn: Callable[[str], None]) -> list[str]:
    """Each name in `text`. Where a comma may or may not part names, `warn` is told."""
    if len(text) > _LONGEST or not _JOINT.search(text):
        return [text]
    names = several_names(text, _is_term)
    if len(names) > 1 and not re.search(r"[;|\n•]|<br|^\[", text):
        warn("Names joined by commas or “and” were read as several, since no vocabulary knows them as one.")
    if any(may_be_several(name) and not _is_term(name) for name in names):
        warn("A name with a comma or “&” in it was read as one name; put semicolons between several.")
    return names
