"""Words: their spellings, plurals and stems, and which strings are real words.

`make_skeletons` and `stem` make the index's keys. They merge generously, because `likeness.py` judges every hit.
"""

import lzma
import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from itertools import product

from medprobe.files.folders import DATA

_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρσςτφχψω",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma sigma tau phi chi psi "  # noqa: SIM905
        "omega".split(),
        strict=True,
    )
)
_FOREIGN = str.maketrans(
    {letter: f" {name} " for letter, name in _GREEK.items()}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u02bc\u2032\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u00ae\u2122\u2022\u00b7", " ")
    | {"æ": "ae", "œ": "oe", "ø": "o", "ß": "ss", "±": "+/-"}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
)
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum() and code != ord("\n"))
_ALIKE_LETTERS = bytes.maketrans(b"ykz", b"ics")
_POSSESSIVE = re.compile(r"'s\b")
# A sign that ends a word or stands in brackets carries meaning: HER2+, (-)-menthol.
_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|\+(?:/?-(?=\)))?|(?<=[^\W_])-(?=$|[;/)]|\s(?!and |or ))|(?<=\()-(?=\))")
_SPELLINGS = (("ae", "e"), ("oe", "e"), ("our", "or"), ("sulph", "sulf"), ("leuco", "leuko"), ("iz", "is"))
_ROMAN = dict(zip("ii iii iv vi vii viii ix xi xii xiii".split(), "2 3 4 6 7 8 9 11 12 13".split(), strict=True))  # noqa: SIM905
# These are numbers only after a word that counts: fragile X is not fragile 10.
_NUMERALS_IN_CONTEXT = {"i": "1", "v": "5", "x": "10", "one": "1", "two": "2", "three": "3", "four": "4"}
_COUNTING_WORDS = frozenset(("type", "stage", "grade", "class", "group", "factor", "phase", "complex"))
FILLERS = frozenset(("of", "the", "type"))

_IRREGULAR = {"teeth": "tooth", "feet": "foot", "calves": "calf", "children": "child", "lice": "louse"}
_PLURALS = (
    ("ies", "y"),
    ("ses", "sis"),
    ("omata", "oma"),
    ("itides", "itis"),
    ("ices", "ix"),
    ("es", ""),
    ("s", ""),
    ("i", "us"),
    ("ae", "a"),
    ("ia", "ium"),
)
# Endings that turn one noun or adjective into another. Those that change the disease (-itis, -oma) are absent.
_DERIVATIONS = (
    ("otic", "os"),
    ("osis", "os"),
    ("oses", "os"),
    ("itic", "itis"),
    ("itides", "itis"),
    ("omata", "oma"),
    ("ytic", "ys"),
    ("yzed", "ys"),
    ("ices", "ix"),
    ("tous", ""),
)
_ENDING = re.compile(
    r"(?:ations?|ities|ity|ions?|isms?|ives?|ness|ments?|ings?|ical|ous|ium|ies|i[acs]s?|als?|ed|us|es|[aeisy])$"
)
_KIN = (
    "ic/ia ic/y ic/ism ic/ ic/es ic/a ic/is ic/ical ic/ium tic/sis tic/tis zed/sis sed/sis ia/is ia/y ia/ism ive/ion "
    "ive/ ed/ion ed/ment ing/ion ing/ed ion/ ation/ ation/e ity/ ity/e ness/ al/ al/a al/um al/us al/ium ous/a ous/ "
    "tous/"
)
_KIN_ENDINGS = frozenset(frozenset(pair.split("/")) for pair in _KIN.split())
_SHORTEST_ROOT = 4
_SHORTEST_CORRECTED = 7
_KEPT_START = 3
_SAME_SENSE = (
    "kidney renal",
    "liver hepatic",
    "heart cardiac",
    "lung pulmonary",
    "brain cerebral",
    "eye ocular",
    "stomach gastric",
    "skin cutaneous",
    "muscle muscular",
    "nerve neural",
    "artery arterial",
    "vein venous",
    "ventricle ventricular",
    "mouth oral",
    "nose nasal",
    "vision visual",
    "hearing auditory",
    "ovary ovarian",
    "uterus uterine",
    "pancreas pancreatic",
    "cognition cognitive",
    "neurologic neurological",
    "neoplasm tumor",
    "hemorrhage bleeding bleed",
    "disease disorder disturbance",
    "injury damage",
    "abnormality anomaly",
    "dilatation dilation",
    "infarction infarct",
    "increased elevated raised",
    "decreased reduced diminished",
    "associated related",
)


def normalize(text: str) -> str:
    """Lower case without accents, and with Greek letters spelled out."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text.lower().translate(_FOREIGN)).lower().translate(_FOREIGN)


def make_skeletons(plain_lines: str) -> list[bytes]:
    """Each line without spacing, punctuation, regional spelling and plural: "sulphates" and "sulfate" share one."""
    letters = plain_lines.encode("utf-8", "replace").replace(b"ph", b"f").translate(_ALIKE_LETTERS, _PUNCTUATION + b"h")
    letters = letters.replace(b"ae", b"e").replace(b"oe", b"e").replace(b"our", b"or")
    return [line.rstrip(b"es") for line in letters.split(b"\n")]


def split_words(text: str) -> list[str]:
    """The words that carry the meaning of a name, in order, with numerals as digits."""
    found: list[str] = _WORD.findall(_POSSESSIVE.sub("", normalize(text)))
    kept = []
    before = ""
    for word in found:
        if word in _NUMERALS_IN_CONTEXT and before in _COUNTING_WORDS and (word != "x" or before == "factor"):
            kept.append(_NUMERALS_IN_CONTEXT[word])
        elif word not in FILLERS:
            kept.append(_ROMAN.get(word, word))
        before = word
    return kept


@lru_cache(maxsize=50_000)
def americanize(word: str) -> str:
    """One spelling for both sides of the Atlantic; not always a real word."""
    if len(word) > 4 and word[1:4] != "our":  # "Hours" is not "hors".
        for british, spelling in _SPELLINGS:
            word = word.replace(british, spelling)
        if word.endswith(("tre", "bre")):
            return word[:-2] + "er"
    return word


@lru_cache(maxsize=50_000)
def singularize(word: str) -> frozenset[str]:
    """The word and what its singular might be. Two words are variants if one is among the other's forms."""
    singulars = [word[: -len(ending)] + singular for ending, singular in _PLURALS if word.endswith(ending)]
    singulars.append(_IRREGULAR.get(word, word))
    return frozenset(americanize(form) for form in (word, *singulars) if len(form) > 2 or form == word)


def stem(word: str) -> str:
    """What a word shares with its plural, its adjective, and its everyday or Latin equivalent."""
    if len(word) < 4:
        return _NUMERALS_IN_CONTEXT.get(word) or _ROMAN.get(word) or _SENSES.get(word, word)
    root = _root(_IRREGULAR.get(word, word))
    return _NUMERALS_IN_CONTEXT.get(word) or _ROMAN.get(word) or _SENSES.get(root, root)


def _root(word: str) -> str:
    word = americanize(word)
    for ending, root in _DERIVATIONS:
        if word.endswith(ending):
            return _trim(word[: -len(ending)] + root)
    return _trim(word)


def _trim(word: str) -> str:
    # Repeatedly, so that "abscess" meets "abscesses" and "paralysis" meets "paralyzed".
    while ending := _ENDING.search(word, max(3, len(word) - 6)):
        word = word[: ending.start()]
    return word


_SENSES = {_root(word): _root(group.split()[0]) for group in _SAME_SENSE for word in group.split()}
_SENSE_OF = {americanize(word): group for group in _SAME_SENSE for word in group.split()}


def are_akin(first: str, second: str) -> bool:
    """Whether one word is derived from the other ("ischemic", "ischemia") or means the same ("renal", "kidney")."""
    for one, other in product(singularize(first), singularize(second)):
        if one in _SENSE_OF and _SENSE_OF[one] == _SENSE_OF.get(other):
            return True
        for cut in range(_SHORTEST_ROOT, len(one) + 1):
            if one[:cut] == other[:cut] and frozenset((one[cut:], other[cut:])) in _KIN_ENDINGS:
                return True
    return False


@cache
def _word_lists() -> tuple[frozenset[str], frozenset[str]]:
    """Ordinary words and all known words, counted from the bundled vocabularies' names and definitions."""
    ordinary, known = lzma.decompress((DATA / "vocabularies" / "words.txt.xz").read_bytes()).decode("utf-8").split("\n")
    return frozenset(ordinary.split()), frozenset(known.split())


@cache
def _by_start() -> dict[str, list[str]]:
    groups = defaultdict(list)
    for word in _word_lists()[1]:
        groups[word[:_KEPT_START]].append(word)
    return dict(groups)


def is_known_word(text: str) -> bool:
    """Whether any bundled name or definition has this word."""
    return text.lower() in _word_lists()[1]


def is_ordinary_word(text: str) -> bool:
    """Whether prose uses this in lower case, as with "all" and "cat" but not "copd" or "alzheimer"."""
    return text.lower() in _word_lists()[0]


@lru_cache(maxsize=20_000)
def respell(word: str) -> tuple[str, ...]:
    """Known words one slip away from an unknown one.

    A known word is never a slip (dysphasia, dysphagia), nor is a changed start, where prefixes reverse the meaning.
    """
    if len(word) < _SHORTEST_CORRECTED or word in _word_lists()[1]:
        return ()
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    near = extract(word, _by_start().get(word[:_KEPT_START], []), scorer=OSA.distance, score_cutoff=1, limit=None)
    return tuple(sorted(known for known, _, _ in near))
