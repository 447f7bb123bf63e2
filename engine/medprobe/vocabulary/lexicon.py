"""Which strings are real words. The lists are counted from the bundled vocabularies' names and definitions."""

import lzma
from collections import defaultdict
from functools import cache, lru_cache

from medprobe.vocabulary.releases.catalogue import BUNDLE

_SHORTEST_CORRECTED = 7
_KEPT_START = 3


@cache
def _lists() -> tuple[frozenset[str], frozenset[str]]:
    ordinary, known = lzma.decompress((BUNDLE / "words.txt.xz").read_bytes()).decode("utf-8").split("\n")
    return frozenset(ordinary.split()), frozenset(known.split())


@cache
def _by_start() -> dict[str, list[str]]:
    groups = defaultdict(list)
    for word in _lists()[1]:
        groups[word[:_KEPT_START]].append(word)
    return dict(groups)


def is_ordinary_word(text: str) -> bool:
    """Whether prose uses this in lower case, as with "all" and "cat" but not "copd" or "alzheimer"."""
    return text.lower() in _lists()[0]


@lru_cache(maxsize=20_000)
def respellings(word: str) -> tuple[str, ...]:
    """Known words one slip away from an unknown one.

    A known word is never a slip (dysphasia, dysphagia), nor is a changed start, where prefixes reverse the meaning.
    """
    if len(word) < _SHORTEST_CORRECTED or word in _lists()[1]:
        return ()
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    near = extract(word, _by_start().get(word[:_KEPT_START], []), scorer=OSA.distance, score_cutoff=1, limit=None)
    return tuple(sorted(known for known, _, _ in near))
