"""Reading a model's final yes or no out of its prose."""

import re
from typing import Literal

from medprobe.parsing.reasoning import without_reasoning
from medprobe.parsing.replies import LONGEST_ANSWER

_LABEL = r"(?:(?:final|short|correct) )?(?:answer|verdict|conclusion)"
# What parts the word from its explanation. Without it, "no" begins a phrase, as in "no known cause".
_BREAK = r"""[*_`"']{0,4}(?:[.,!;:]| [-\u2013(]| ?\u2014|$)"""

# Other ways to set an answer apart, which are read as brackets are.
_WRAPPED = re.compile(
    r"\\boxed ?\{(?: ?\\\w{1,10} ?\{){0,2}\[?([^{}\[\]]{1,300})\]?\}|<answer>\s{0,8}([^<>]{1,300}?)\s{0,8}</answer>"
    rf"""|["']{_LABEL}["']: ?["']([^"'\n]{{1,300}})["']""",
    re.I,
)
_IN_BRACKETS = re.compile(
    rf"""\[[\s*_`"'\\]{{0,8}}(?:{_LABEL}: ?)?(yes|no)(?:[\s*_`"'.!\\]{{0,8}}|{_BREAK}([^\[\]]{{1,300}}))\]""", re.I
)
_BOTH_OPTIONS = re.compile(
    r"\[\W{0,2}(yes|no)\W{0,2}\] ?(?:or|/) ?\[\W{0,2}(?!\1)(?:yes|no)\W{0,2}\]|\[(?:yes, ?no|no, ?yes)\]", re.I
)
_LAST = re.compile(rf"""(?:^|\b{_LABEL}(?: is)?:?|\.)[ *_`"'#:]{{0,8}}(yes|no)[ *_`"'.!]{{0,8}}$()""", re.I)
_LABELLED = re.compile(
    rf"""(?:^[ *_#>-]{{0,8}}|\. |\b(?:the|my) ){_LABEL}[*_]{{0,2}}(?: is:?|:)[\s*_`"']{{1,8}}(yes|no){_BREAK}(.*)""",
    re.I | re.M,
)
_FIRST = re.compile(rf"""[ *_`"'#]{{0,8}}(yes|no){_BREAK}(.*)""", re.I)
_DECLINES = re.compile(
    r"\bI(?: a|['\u2019])m (?:sorry|unable|not able)|\bI (?:cannot|can['\u2019]t|won['\u2019]t)", re.I
)
# After a yes, these deny the very link. "It should not be used" does not, since a question may ask just that.
_DENIES_THE_LINK = re.compile(
    r"\W{0,4}(?:there(?: is| are|['\u2019]s) )?no (?:\w+ ){0,2}(?:evidence|link|association|connection|relationship)\b"
    r"(?! against)"
    r"|\W{0,4}(?:(?!but |though |although )[\w-]+ ){1,4}?(?:does not|do not|doesn['\u2019]t|don['\u2019]t|cannot) "
    r"(?:directly )?(?:cause|treat|prevent)\b",
    re.I,
)


def verdict(text: str) -> Literal["yes", "no"] | None:
    """The last yes or no in brackets or a box; else one that ends the reply, is labelled as its answer, or opens it.

    None if there is none, or if a yes goes on to deny the link, as in "Yes, there is no evidence".
    """
    answer = without_reasoning(text)[0][-LONGEST_ANSWER:]
    answer = _BOTH_OPTIONS.sub("", _WRAPPED.sub(lambda found: f"[{found[found.lastindex or 0]}]", answer))
    if bracketed := _IN_BRACKETS.findall(answer):
        word, explanation = bracketed[-1]
    else:
        answer = re.sub(r"\[\d{1,3}\]", "", answer).strip()
        lines, labelled = answer.splitlines() or [""], list(_LABELLED.finditer(answer))
        found = _LAST.search(lines[-1].strip()) or (labelled[-1] if labelled else _FIRST.match(lines[0].strip()))
        if not found or _DECLINES.search(answer):
            return None
        word, explanation = found.groups()
    if word.lower() == "no":
        return "no"
    return None if _DENIES_THE_LINK.match(explanation) else "yes"
