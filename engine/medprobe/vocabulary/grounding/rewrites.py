"""Other ways to read a text that no vocabulary knows as it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from medprobe.parsing.abbreviations import abbreviates, is_abbreviation
from medprobe.vocabulary.sources import Domain
from medprobe.vocabulary.spelling import is_ordinary_word, normalize, respell

_BRACKET = re.compile(r"(.*?\S)\s+[(\[]([^()\[\]]+)[)\]](\s.*)?")
_EXAMPLES = re.compile(r"(?:e\.?g\b|such as |including |for example)", re.IGNORECASE)
_GENE_NOUN = re.compile(r"(.+) (?:gene|protein)", re.IGNORECASE)
# Each says how much or how often, and leaves the condition what it is. Acute, chronic, left and right do not.
_DEGREE = re.compile(
    r"(?:(?:mild|moderate|severe|marked|profound|significant|massive|excessive|persistent|prolonged|recurrent|frequent"
    r"|transient|refractory|uncontrolled|untreated|symptomatic|worsening|sustained|intermittent|extensive|overt"
    r"|bilateral|unilateral|reversible|irreversible|permanent|fatal|life-threatening)\s+)+(.+)",
    re.IGNORECASE,
)
_HARM_TO = re.compile(r"(injury|damage) to (?:the )?(.+)", re.IGNORECASE)
_ANION = re.compile(r"(\S{4,})ate", re.IGNORECASE)
_EPISODES = re.compile(r"(.+) (?:episodes?|events?|attacks?|symptoms?|states?|activity)", re.IGNORECASE)
_SALT = re.compile(
    r"(.{6,}?) (?:(?:di)?hydrochloride|hcl|hydrobromide|mesylate|besylate|maleate|tartrate|succinate|fumarate|citrate"
    r"|sulfate|sulphate|bromide|acetate|sodium|disodium|potassium|calcium|(?:mono|di|tri)?hydrate)",
    re.IGNORECASE,
)
# Here the salt is the substance: magnesium citrate is not a form of the metal.
_ION = re.compile(
    r".*(?:ium|yl|ene|ic|ous|gen|copper|silver|nickel|cobalt|bismuth|manganese|mercury|um)", re.IGNORECASE
)
_DOSE = re.compile(
    r"(.+?) (?:\d[\d.,]* ?(?:mg|mcg|µg|g|ml|iu)\b.*|tablets?|capsules?|injections?|therapy)", re.IGNORECASE
)
_LONG_WORD = re.compile(r"[a-z]{7,}")


@dataclass(frozen=True, slots=True)
class Rewrite:
    """A text to try instead, the sorts of term that it may lead to, and how to tell the user."""

    text: str
    domains: tuple[Domain, ...] | None
    reason: str
    # Whether it is the same name otherwise written, rather than only close.
    faithful: bool = False


def split_bracket(text: str) -> tuple[str, str] | None:
    """The text without its bracket, and what the bracket holds."""
    found = _BRACKET.fullmatch(text)
    return (found[1] + (found[3] or ""), found[2].strip()) if found else None


def rewrite_text(text: str) -> Iterator[Rewrite]:
    """The readings worth trying."""
    if parts := split_bracket(text):
        outside, inside = parts
        if abbreviates(inside, normalize(outside)):
            yield Rewrite(outside, None, f"“{inside}” is its abbreviation", faithful=True)
        elif abbreviates(outside, normalize(inside)):
            yield Rewrite(inside, None, f"“{outside}” is its abbreviation", faithful=True)
        elif _EXAMPLES.match(inside):
            yield Rewrite(outside, None, "the examples in brackets are left out")
    if found := _GENE_NOUN.fullmatch(text):
        yield Rewrite(found[1], ("gene",), f"read as the gene “{found[1]}”", faithful=True)
    if found := _HARM_TO.fullmatch(text):
        yield Rewrite(f"{found[2]} {found[1]}", ("condition",), f"read as “{found[2]} {found[1]}”", faithful=True)
    if found := _ANION.fullmatch(text):
        yield Rewrite(f"{found[1]}ic acid", ("chemical",), "read as its acid")
    for pattern in (_DEGREE, _EPISODES):
        if found := pattern.fullmatch(text):
            yield _without(text, found[1], "condition")
    if (found := _SALT.fullmatch(text)) and not _ION.fullmatch(found[1]):
        yield _without(text, found[1], "chemical")
    if found := _DOSE.fullmatch(text):
        yield _without(text, found[1], "chemical")
    yield from _respelled(text)
    if _is_eponym(text):
        yield Rewrite(f"{text} disease", ("condition",), "read as the disease of that name")


def _without(text: str, kept: str, domain: Domain) -> Rewrite:
    return Rewrite(kept, (domain,), f"“{text.replace(kept, '', 1).strip()}” is left out")


def _respelled(text: str) -> Iterator[Rewrite]:
    """One slip in one word. Never for substances, whose names differ by single letters."""
    lowered = normalize(text)
    slips = [(word, respell(word)) for word in _LONG_WORD.findall(lowered)]
    slips = [(word, known) for word, known in slips if known]
    if len(slips) == 1:
        word, known = slips[0]
        for right in known:
            yield Rewrite(lowered.replace(word, right), ("condition", "process"), f"“{word}” is read as “{right}”")


def _is_eponym(text: str) -> bool:
    surname = normalize(text).removesuffix("'s")
    return surname.isalpha() and len(surname) > 4 and not is_abbreviation(text) and not is_ordinary_word(surname)
