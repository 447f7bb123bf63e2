"""When two written names are the same name."""

import re
import unicodedata

_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-")
# A sign that ends a word carries meaning (HER2+, HER2-); a hyphen inside one does not.
_WORD_OR_SIGN = re.compile(r"[^\W_]+|\+|(?<=[^\W_])-(?=$|[\s,;/)])|(?<=\()-(?=\))")


def tidy(text: str) -> str:
    """Collapse spacing and drop control characters, leaving the text otherwise as written."""
    if not text.isprintable():
        text = "".join(c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return " ".join(text.split())


def fold(text: str) -> str:
    """The key of a name, without case, spacing and punctuation: "Type-2 Diabetes" gives "type2diabetes"."""
    plain = unicodedata.normalize("NFKC", text).translate(_DASHES).casefold()
    return "".join(_WORD_OR_SIGN.findall(plain))
