"""A claim that is denied by a remark after it, or by another column of its row."""

import re
from functools import lru_cache
from typing import Literal

from medprobe.parsing.fields import plain_name

Attitude = Literal["asserted", "denied", "unclear"]

_FALSE = (
    r"not (?:true|correct|so|real|the case|at all|really|causal|effective|supported)|untrue|false|incorrect|wrong"
    r"|(?:an? )?(?:\w+ )?(?:myth|misconception)|debunked|disproved|disproven|refuted|ineffective|nope|no|not|never"
    r"|no (?:causal )?(?:link|effect|benefit|relation(?:ship)?)|(?:it )?(?:does|do|is)(?: not|n['’]t)(?: work)?"
)
_DOUBTED = (
    r"unproven|unproved|not proven|unconfirmed|unsupported|unlikely|uncertain|unclear|unsure|unanswered|disputed"
    r"|doubtful|controversial|maybe|(?:no|insufficient) (?:good )?evidence|not sure"
)
_REMARK = (
    r"(?:but |however,? )?(?:(?:this|that|which|it)(?: claim)?(?: is|['’]s| has been| was) |(?:answer|verdict): )?"
    rf"(?:(?:actually|simply|probably|completely) )?(?:(?P<false>{_FALSE})|{_DOUBTED})"
)
# A remark ends the line, or is followed by its reason. "Nitric oxide (NO)" is none.
_TRAILING = re.compile(
    rf"(?i)(?<!oxide)(?<! )(?:(?:[:;.?]| [-–—=#]{{1,2}}) |[—\t]| ?[(\[]|, (?=but |however|which ))"
    rf"[*_]{{0,2}}{_REMARK}[*_]{{0,2}}"
    r"(?:[)\].!]{0,3}[*_]{0,2}\s*$|[)\].,;:!] .*| [-–—(].*)"
    r"| ?(?P<cross>[❌✗✘🚫])\ufe0f?\s*$"
)
_LEADING = re.compile(
    r"(?i)[*_\[(]{0,2}(?:myth|misconception|false|untrue|not true|incorrect|wrong)[*_]{0,2}[:\])][*_]{0,2} "
)
_STRUCK_OUT = re.compile(r"~~([^~]+)~~(?:$|[.:]| [-–—(])")
_LONGEST = 5000

_YES = re.compile(r"(?:true|yes|y|t|1|1\.0|x|✓|✔|✅)(?:[.,!:;] ?.*)?")
_NO = re.compile(r"(?:false|no|n|f|0|0\.0|✗|✘|❌)(?:[.,!:;] ?.*)?")
_DENYING = re.compile(rf"{_FALSE}|neg|negated|negation|denied|denies|deny|absent|excluded")
_DOUBTING = re.compile(rf"{_DOUBTED}|unknown|negative|hypothetical|speculative|-1|\?")
_NEUTRAL = re.compile(r"|-|n/?a|nan|none|null|affirmed|asserted|positive|present")
_KEY_FILLER = re.compile(r"^(?:is|was|model|llm|final)|(?:flag|status)$")
_KEYS_THAT_DENY = frozenset(["negated", "negation", "neg", "negative", "not", "denied", "false", "myth", "excluded"])
_KEYS_THAT_AFFIRM = frozenset(
    [
        *("answer", "response", "reply", "yesno", "true", "truth", "truefalse", "holds", "asserted", "exists", "valid"),
        *("correct", "causal", "effective", "works", "indicated"),
        # Without the question mark these head a column of names.
        *("cause?", "causes?", "treats?", "symptom?", "associated?", "related?", "linked?"),
    ]
)
# These may hold names too, so only a yes denies.
_KEYS_THAT_OPPOSE = frozenset(["contraindicated", "ineffective", "refuted", "debunked"])
_KEYS_OF_REMARKS = re.compile(r"(?i)(?:.*[ _])?(?:status|verdict|result|decision|conclusion|notes?|comments?|remarks?)")
_KEYS_OF_MARKS = re.compile(
    r"(?i)(?!subject|object|literature|reference)(?:.*[ _])?"
    r"(?:label|answer|gold|truth|expected|rating|status|verdict|result|decision|conclusion"
    r"|notes?|comments?|remarks?)"
)
_KEYS_IN_WORDS = frozenset(["polarity", "assertion", "qualifier", "modality", "factuality", "stance", "certainty"])


def split_denial(text: str) -> tuple[str, Attitude]:
    """A statement without its remark: "a causes b (myth)" gives ("a causes b", "denied")."""
    if found := _LEADING.match(text):
        return text[found.end() :], "denied"
    if found := _STRUCK_OUT.match(text):
        return found[1], "denied"
    if len(text) <= _LONGEST and (found := _TRAILING.search(text)) and found.start():
        return text[: found.start()].rstrip(), "denied" if found["false"] or found["cross"] else "unclear"
    return text, "asserted"


@lru_cache(maxsize=4096)
def _bare_key(key: str) -> str:
    bare = _KEY_FILLER.sub("", re.sub(r"[^a-z]", "", key[:80].lower()))
    return f"{bare}?" if key.endswith("?") and f"{bare}?" in _KEYS_THAT_AFFIRM else bare


def may_deny(key: str) -> bool:
    """Whether a column or JSON key says if the claim of its row holds. A gold `label` does not."""
    bare = _bare_key(key)
    return bare in _KEYS_THAT_DENY or bare in _KEYS_THAT_AFFIRM or bare in _KEYS_IN_WORDS or bare in _KEYS_THAT_OPPOSE


@lru_cache(maxsize=4096)
def holds_remarks(key: str) -> bool:
    """Whether a column may speak against its row either as the author's denial or as someone's marking of it."""
    return len(key) < 80 and _KEYS_OF_REMARKS.fullmatch(key) is not None and not may_deny(key)


@lru_cache(maxsize=4096)
def may_judge(key: str) -> bool:
    """Whether a column may hold someone's marking of its row, and is not about one of the row's terms."""
    return len(key) < 80 and _KEYS_OF_MARKS.fullmatch(key) is not None


def says_false(value: str) -> bool:
    """Whether a value is no more than a word such as "refuted"."""
    return _DENYING.fullmatch(value[:80].lower().strip(" .")) is not None


@lru_cache(maxsize=1024)
def attitude_of(key: str, value: str) -> Attitude:
    """What a value under a key that `may_deny` says of the claim."""
    key, word = _bare_key(key), " ".join(plain_name(value).lower().split()).strip("[].")
    if _NEUTRAL.fullmatch(word):
        return "asserted"
    if key in _KEYS_THAT_OPPOSE:
        return "denied" if _YES.fullmatch(word) else "asserted"
    if key in _KEYS_THAT_DENY:
        if _NO.fullmatch(word) or word == "not negated":
            return "asserted"
        return "denied" if _YES.fullmatch(word) or _DENYING.fullmatch(word) else "unclear"
    if _DENYING.fullmatch(word) or (key in _KEYS_THAT_AFFIRM and _NO.fullmatch(word)):
        return "denied"
    return "unclear" if _DOUBTING.fullmatch(word) else "asserted"
