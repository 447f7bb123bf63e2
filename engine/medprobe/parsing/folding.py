"""When two written names are the same name."""

import html
import re
import unicodedata

_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-")
# A sign that ends a word carries meaning (HER2+, HER2-); a hyphen inside one does not.
_WORD_OR_SIGN = re.compile(r"[^\W_]+|\+|(?<=[^\W_])-(?=$|[\s,;/)])|(?<=\()-(?=\))")
_INLINE_TAGS = "i|b|u|em|strong|su[bp]|inf|span|a|font|mark|small|italic|bold|underline|scp?|mml:\\w+"
_BLOCK_TAGS = "p|br|div|h[1-6]|li|ul|ol|sec|title|abstract|para|jats:[\\w-]+"
# Attributes must have values, so that "a<b and c>d" is no tag.
_TAG = re.compile(
    rf"""(?i)</?(?:(?:jats:|ce:|ns\d:)?({_INLINE_TAGS})|{_BLOCK_TAGS})(?: [\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|\w+))* ?/?>"""
)
_ENTITY = re.compile(r"&#?\w{2,8};")


def without_markup(text: str) -> str:
    """Text without the HTML that publishers leave in it: "B<sub>12</sub>" gives "B12"."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return _TAG.sub(lambda tag: "" if tag[1] else " ", text) if "<" in text else text


def tidy(text: str) -> str:
    """Collapse spacing and drop control characters, leaving the text otherwise as written."""
    if not text.isprintable():
        text = "".join(c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return " ".join(text.split())


def fold(text: str) -> str:
    """The key of a name, without case, spacing and punctuation: "Type-2 Diabetes" gives "type2diabetes"."""
    plain = unicodedata.normalize("NFKC", text).translate(_DASHES).casefold()
    return "".join(_WORD_OR_SIGN.findall(plain))
