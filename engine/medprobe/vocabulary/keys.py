"""The numbers under which names and ids are filed. Equal keys only suggest a match; the caller checks it."""

import re
from functools import lru_cache
from zlib import crc32

from medprobe.vocabulary.spelling import FILLERS, plain, skeletons, stem

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\n")
_POSSESSIVE = re.compile(r"'s\b")
_MASK = 0xFFFFFFFF


def id_key(term_id: str) -> int:
    """The key of a term's own id, or of an alternative one."""
    return crc32(term_id.encode("utf-8", "replace"), 1)


def xref_key(term_id: str) -> int:
    """The key under which terms that point to `term_id` are filed."""
    return crc32(term_id.encode("utf-8", "replace"), 2)


@lru_cache(maxsize=4096)
def letters_key(name: str) -> int:
    """Shared by names with the same letters in the same order."""
    return crc32(skeletons(plain(name))[0])


@lru_cache(maxsize=4096)
def words_key(name: str) -> int:
    """Shared by names with the same stems in any order."""
    return sum(map(_cached_word_key, _tokens(plain(name)))) & _MASK


def letters_keys(plain_lines: str) -> list[int]:
    """`letters_key` of many names at once."""
    return list(map(crc32, skeletons(plain_lines)))


def words_keys(plain_lines: str) -> list[int]:
    """`words_key` of many names at once."""
    import numpy as np

    tokens = _tokens(plain_lines + "\n")
    line_end = -(1 << 32)
    known = {token: _word_key(token) for token in set(tokens)} | {"\n": line_end}
    values = np.fromiter(map(known.__getitem__, tokens), np.int64, len(tokens))
    totals = np.cumsum(values)[values == line_end]
    return list((np.diff(totals, prepend=0) & _MASK).tolist())


def _tokens(plain_text: str) -> list[str]:
    return _TOKEN.findall(_POSSESSIVE.sub("", plain_text))


def _word_key(word: str) -> int:
    return 0 if word in FILLERS else crc32(stem(word).encode("utf-8", "replace"), 3)


_cached_word_key = lru_cache(maxsize=50_000)(_word_key)
