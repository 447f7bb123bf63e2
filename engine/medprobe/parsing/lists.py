"""Lists as people write them: marks before an item, and several names in one place."""

import re
from collections.abc import Callable

_LIST_MARK = re.compile(
    r"\s*(?:> ?)*(?:[-*+•‣◦▪–] +(?:\[[ xX]\] )?|[•‣◦▪]|[(\[]?\d{1,6}[.)\]] +|\d{1,6}[.)](?=[(\[<])"
    r"|\(?(?:[a-h]|[ivx]{1,4})\) +)"
)
_BRACKETS = {"(": ")", "[": "]", "<": ">", "{": "}", "⟨": "⟩"}
_SURE_JOINT = re.compile(r"\s*(?:\n|<br ?/?>|\||•|;(?!\d))\s*(?:(?:and|or) )?")
_LIKELY_JOINT = re.compile(r"(?<!\d),(?: ?(?:and|or|&) )?\s*|,\s+(?:(?:and|or|&) )?| (?:&|and/or|and|or|/) ")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|&#?\w{2,8};")
# What follows the comma in an inverted name such as "Diabetes mellitus, type 2".
QUALIFIER = re.compile(
    r"(?:type|stage|grade|class) \w{1,4}|unspecified|acute|chronic|primary|secondary|familial|congenital|essential",
    re.I,
)


def without_list_mark(line: str) -> str:
    """The item after a bullet, a number or a quotation mark."""
    mark = _LIST_MARK.match(line)
    return line[mark.end() if mark else 0 :].strip()


def unbracketed(text: str) -> str:
    """What stands in brackets that enclose all of `text`: "(a, b)." gives "a, b", but "(R)-x (y)" stays."""
    bare = text.strip().rstrip(".,;")
    closing, depth = _BRACKETS.get(bare[:1]), 0
    for place, mark in enumerate(bare if closing else ""):
        depth += (mark == bare[0]) - (mark == closing)
        if not depth:
            return bare[1:-1].strip() if place == len(bare) - 1 else text
    return text


def _split(text: str, joint: re.Pattern[str]) -> list[str]:
    masked = _BRACKETED.sub(lambda found: "_" * len(found[0]), text)
    edges = [0, *(edge for found in joint.finditer(masked) for edge in found.span()), len(text)]
    parts = (without_list_mark(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [part for part in parts if part]


def _completed(parts: list[str], is_term: Callable[[str], bool]) -> list[str]:
    """Words that share the last one's noun get it too: "liver and kidney failure" is about liver failure."""
    *_, noun = last = parts[-1].split()
    shared = [f"{part} {noun}" for part in parts[:-1] if " " not in part]
    fits = len(last) > 1 and len(shared) == len(parts) - 1 and all(map(is_term, shared))
    return [*shared, parts[-1]] if fits else parts


def several_names(text: str, is_term: Callable[[str], bool]) -> list[str]:
    """The names in a cell or at the end of an arrow.

    Semicolons, bars and line breaks part names. Commas, "and" and "&" occur inside names too, as in "head and neck
    cancer", so they part only what `is_term` does not know whole and mostly knows in parts.
    """
    if re.fullmatch(r"\[(['\"]).*\1\]", text):
        return re.split(r"['\"], ?['\"]", text[2:-2])
    if re.fullmatch(r"\{[^{}]*[,;][^{}]*\}", text):
        return [name.strip("'\" ") for name in re.split("[,;]", text[1:-1])]
    items = _split(text, _SURE_JOINT)
    if not items or (len(items) > 1 and "\n" in text and is_term(" ".join(text.split()))):
        return [text]
    names = []
    for item in items if len(items) > 1 else [text]:
        parts = _split(item, _LIKELY_JOINT)
        is_list = len(parts) > 1 and not any(map(QUALIFIER.fullmatch, parts)) and not is_term(item)
        spelled_out = re.search(", (?:and|or) ", item) and len(parts) > 2
        parts = _completed(parts, is_term) if is_list else parts
        names += parts if is_list and (spelled_out or 3 * sum(map(is_term, parts)) >= 2 * len(parts)) else [item]
    return names


def may_be_several(name: str) -> bool:
    """Whether a name that was left whole has a comma or "&" that could part names."""
    parts = _split(name, _LIKELY_JOINT)
    return len(parts) > 1 and bool(re.search(", | & ", name)) and not any(map(QUALIFIER.fullmatch, parts))
