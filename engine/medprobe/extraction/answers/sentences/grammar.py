"""Just enough grammar: where a clause ends, which names are listed together, and which of them a verb speaks of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from medprobe.extraction.answers.cues import ADVERB, AUXILIARY, EXAMPLES, NEGATION, PERSON, Cue, Role, cues_in
from medprobe.extraction.answers.naming.names import Name
from medprobe.extraction.answers.naming.words import MODIFIER, PREPOSITION

Place = Literal["plain", "setting", "taking", "aside"]
"""Setting: "for people with gout". Taking: "when using steroids". An aside follows any other preposition."""

_CONTRAST = re.compile(
    r";|,? \b(?:but(?! also| (?:are |is )?not limited)|however|whereas|(?<!not )yet|although|though)\b,? "
)
_OPENING = re.compile(
    r"\s*(?:(?P<muted>if|when|unless|once|unlike|(?:for|in)(?= [^,]*\b(?:that|who|whose|where)\b))|although|though"
    r"|while|because(?! of)|since)\b[^,]*(?:(?<=§), (?:or |and )?§(?=,))*, "
)
_CLAUSE_START = re.compile(
    r"\b(?P<muted>if(?! left| not| un)|unless|until|whenever|when(?! left| used| taken| (?:first )?\w+ing| §(?=,"
    r"|$)))\b|\b(?:because(?! of)|while(?! (?:using|taking|on)\b)|so(?= \w+ing| it| they| you| §)|which is why|meaning"
    rf"|(?:as|since)(?= it| they| this| these| § {AUXILIARY})|(?:shows?|shown|suggests?|found|note|means|indicates?"
    r"|know|remember|aware|mind) that|and(?= (?:it|they|this|these|there|you)\b| (?:some|many|most|others) (?!§)))\b"
    r"|, with(?= § being)|(?<=\w)—(?=\w)| [–—-] |: "
)
_NEXT_VERB = rf"(?:,? {EXAMPLES} (?:§|,| |and|or)+)? (?:{AUXILIARY}|\w+s §)(?!\w)"
_DESCRIBED = r"(?<!, §), and(?= §, (?:which|caused))"
_SECOND_SUBJECT = re.compile(
    rf"(?:(?<!§), and|(?<!, §), and)(?= (?:[\w-]+ ){{0,2}}§(?: (?:or|and) §)?{_NEXT_VERB})"
    rf"|,? and(?= (?:[\w-]+ ){{0,2}}§{_NEXT_VERB})|{_DESCRIBED}"
)
_AND = re.compile(", and")
_OUTCOME = re.compile(r",(?= (?:causing|leading to|resulting in|which (?:\w+ )?(?:causes?|leads? to)))(?: which)?")
VERB = re.compile(rf"\b(?:{AUXILIARY}|includes?|involves?)\b")
_JOINT = re.compile(
    rf"(?: [\w-]+)?(?P<marks>,? (?:and/or|and|or|nor|&|\+|plus|as well as|along with|followed by|{EXAMPLES}),? |, "
    rf"| ?/ ?)(?:(?:{MODIFIER}|in (?:some|severe|rare) cases|(?<=or )by),? )*(?:(?!(?:{PREPOSITION}|{AUXILIARY}|no|not"
    r"|\w+(?:at|uc|it|id|pp|tt|er)ing)\b)[\w-]+ )?| "
)
_UP_TO_BREAK = re.compile(rf".*(?:,|\b(?:and|or|as well as|along with)\b)(?! {EXAMPLES})")
# Words before a name that leave it the thing spoken of: "a combination of", "mutations in".
_TRANSPARENT = re.compile(
    r"\b(?:(?:combinations?|variety|range|number|types?|kinds?|forms?|class(?:es)?|groups?|use|courses?|doses?|onset"
    r"|development|episodes?|bouts?|presence|feelings?|sensation|injections?|administration|cases?|one|some|any"
    r"|history|reactivation|patterns?|amounts?|overgrowth|consumption|strains?|buildup|accumulation|periods?"
    r"|attacks?) of|(?:increased |higher |greater )risk of|exposure to|(?:mutations?|changes?|variants?|variations?"
    r"|defects?|alterations?) (?:in|of|to)|infections? (?:with|by)|not limited to|in (?:some|many|most|severe|rare"
    rf"|advanced) cases|over time|along with|as well as|{EXAMPLES})\b ?"
)
MECHANISM = re.compile(
    r"\b(?:no|less|fewer|without|lacks?|stopping|quitting|reducing|limiting|moderating|lowering|cutting|losing"
    r"|managing|treating|controlling|(?:increas|decreas|block|inhibit|boost|rais|kill|target|releas|stimulat|replac"
    r"|produc|absorb|mak)(?:e|es|s|ing)?)\b(?!-)"
)
_PREPOSITION = re.compile(rf"(?<![\w-]){PREPOSITION}(?![\w-])")
_FEW_WORDS = rf"(?:(?!{PREPOSITION} )[\w-]+ ){{0,2}}"
_SETTING = re.compile(
    rf"(?:\b(?:{PERSON}|you)(?: \w+)? (?:with|suffering from|diagnosed with)|\b(?:if you|who) (?:also )?(?:have|has)"
    rf"|\b(?:for|in|against|during)(?: (?:the treatment|the management) of)?) {_FEW_WORDS}$"
)
_TAKING = re.compile(rf"\b(?:using|taking|starting|(?:{PERSON}|while|when) on|who take|users of) (?:\w+ )?$")
_RELATIVE = re.compile(rf"(?P<noun>.*?),? (?:which|that|who) (?:(?:{AUXILIARY}|{ADVERB}|in turn|not|known to) )*")
_PARTICIPLE = re.compile(r"\w+(?:ed|en)\b|due|secondary|resulting from|because|as a")
_ADVERBS = re.compile(rf",? (?:(?:{ADVERB}|most|known to) )*")
_PREDICATE = re.compile(rf"(?:\b(?:is|are|refers to)|'s)(?: {ADVERB})? (?:an?|the|one of)\b")
_PRONOUN = re.compile(
    rf"\s*(?:[^,§]*, )*(?:(?:less |more |most )?{ADVERB} )?(?:(?:(?:it|they|this|these|both)(?:'s"
    rf"|'re)? )?(?:(?:{ADVERB}|to|not|most) )*$|(?:the|this|these|such) (?:medications?|medicines?|drugs?|agents?"
    r"|treatments?|class|gene)\b|[^§]* (?:it|they) $|(?:taking|using) (?:it|them)\b|(?:mutations?"
    r"|variants?) in (?:this|these) genes?)"
)
# What may stand between two verbs that share their subject and object: "may be used to help treat".
CHAINED = re.compile(rf"(?: |,|\b(?:{AUXILIARY}|{ADVERB}|to|for|in|at|and|or|very|most)\b)*")
_NOUN_LIKE = re.compile(r"(?:ness|ion|ing|ity|ure|ia|ism|ches|ps)$")
_SHORTEST_LIST = 3
_LONGEST_LEAD = 5


class Stretch(NamedTuple):
    start: int
    end: int
    # A condition, such as "if you have asthma", claims nothing.
    is_condition: bool = False


def contrasts(text: str) -> Iterator[Stretch]:
    """The parts between "but" and its like, which a doubt does not cross."""
    start = 0
    for found in _CONTRAST.finditer(text):
        yield Stretch(start, found.start())
        start = found.end()
    yield Stretch(start, len(text))


def _opens_a_clause(text: str) -> bool:
    """Whether a few words and then a verb follow, as in "severe cases need dialysis"."""
    verb = next((cue for cue in cues_in(text) if cue.form == "verb"), None)
    is_finite = verb and not _PARTICIPLE.match(verb.text) and not verb.text.split()[0].endswith("ing")
    return bool(verb and is_finite and re.fullmatch(r" (?:(?!that|which|to )[\w§-]+ ){1,3}", text[: verb.start]))


def clauses(text: str, part: Stretch) -> Iterator[Stretch]:
    start, end, muted = part
    if opening := _OPENING.match(text, start, end):
        yield Stretch(start, opening.end() - 2, bool(opening["muted"]))
        start = opening.end()
    breaks = (found for each in (_CLAUSE_START, _SECOND_SUBJECT, _OUTCOME) for found in each.finditer(text, start, end))
    joints = (found for found in _AND.finditer(text, start, end) if _opens_a_clause(text[found.end() : end]))
    for found in sorted([*breaks, *joints], key=re.Match.start):
        before = text[start : found.start()]
        has_verb = VERB.search(before) or any(c.form == "verb" and not c.text.endswith("ing") for c in cues_in(before))
        if before.strip() and (muted if found.re is _OUTCOME else found.re is _CLAUSE_START or has_verb):
            yield Stretch(start, found.start(), muted)
            start, muted = found.end(), bool(found.groupdict().get("muted"))
    yield Stretch(start, end, muted)


@dataclass(slots=True, eq=False)
class Group:
    """Names that are listed together."""

    start: int
    end: int
    names: list[Name]
    place: Place
    used: bool = False

    @property
    def sure(self) -> tuple[Name, ...]:
        return tuple(name for name in self.names if name.is_sure)


class Clause:
    """`before` is the subject of the clause before, which a pronoun stands for."""

    def __init__(self, text: str, names: dict[int, Name], before: tuple[Name, ...]) -> None:
        self.text, self.cues = text, cues_in(text)
        self.groups: list[Group] = []
        for at, name in names.items():
            self._add(at, name)
        verbs = [cue.start for cue in self.verbs] + [found.start() for found in VERB.finditer(text)]
        self.verb_at = min(verbs, default=len(text))
        plain = [g for g in self.groups if g.place == "plain" and g.start < self.verb_at and not self._is_owner(g)]
        plain = plain or [g for g in self.groups[:1] if g.place == "taking" and text.startswith(("taking", "using"))]
        self.subject_group = next((group for group in plain if group.sure), plain[0] if plain else None)
        self.is_pronoun = not self.subject_group and bool(_PRONOUN.match(text[: self.verb_at]))
        self.subject = self.subject_group.sure if self.subject_group else before if self.is_pronoun else ()

    @property
    def verbs(self) -> list[Cue]:
        return [cue for cue in self.cues if cue.form == "verb"]

    @property
    def has_verb(self) -> bool:
        return self.verb_at < len(self.text)

    def _add(self, at: int, name: Name) -> None:
        last = self.groups[-1] if self.groups else None
        joint = last and _JOINT.fullmatch(self.text, last.end, at)
        is_cued = last and any(last.end <= cue.start < at for cue in self.cues)
        if joint and not joint["marks"] and not name.is_treatment:
            joint = None
        if last and joint and not is_cued and not self._leaves_phrase(last, joint, name):
            last.names.append(name)
            last.end = at + 1
        else:
            self.groups.append(Group(at, at + 1, [name], self._place_of(at, last.end if last else 0, name)))

    def _leaves_phrase(self, group: Group, joint: re.Match[str], name: Name) -> bool:
        """The comma of "In diabetes, neuropathy ..." or "pain after meals, fever" joins no list."""
        marks = joint["marks"] or ""
        if group.place == "plain" or not marks.startswith(",") or re.search(EXAMPLES, marks):
            return False
        goes_on = re.match(r"(?:, §)*,? (?:and|or) ", self.text[joint.end() + 1 :]) or len(group.names) > 1
        return not goes_on or name.is_treatment != group.names[0].is_treatment or self._is_within_list(group)

    def _is_within_list(self, group: Group) -> bool:
        return group.place == "aside" and any(each.place == "plain" for each in self.groups[-2:-1])

    def _place_of(self, at: int, after: int, name: Name) -> Place:
        if name.is_treatment and _TAKING.search(self.text, 0, at):
            return "taking"
        start = max([after, *(cue.end for cue in self.cues if cue.end <= at)])
        is_object = any(0 < at - cue.end < 20 and cue.text.endswith((" in", " for", " with")) for cue in self.verbs)
        if name.is_condition and not is_object and _SETTING.search(_TRANSPARENT.sub("", self.text[after:at])):
            return "setting"
        lead = self.lead(start, at)
        return "aside" if _PREPOSITION.search(lead) or MECHANISM.search(lead) else "plain"

    def lead(self, start: int, at: int) -> str:
        """The words of the same list item that stand before a name."""
        words = re.split(r"\b(?:includ(?:es?|ing)|consists? of|ranges? from)\b(?! of)", self.text[start:at])
        listed = words[-1] if not self.text[start:at].rstrip().endswith("including") else self.text[start:at]
        return _TRANSPARENT.sub("", _UP_TO_BREAK.sub("", listed))

    def _is_owner(self, group: Group) -> bool:
        return any(self.owner_before(cue) is group for cue in self.cues if cue.form == "noun")

    def owner_before(self, noun: Cue) -> Group | None:
        """As in "asthma symptoms"."""
        return next((group for group in self.groups if self.text[group.end : noun.start] in (" ", "'s ")), None)

    def split_examples(self, group: Group) -> None:
        """In "features of gout, including pain", the examples are features."""
        if len(group.names) > 1 and (found := re.compile(rf"§,? {EXAMPLES}").search(self.text, group.start, group.end)):
            kept = self.text.count("§", group.start, found.end())
            examples = Group(self.text.index("§", found.end()), group.end, group.names[kept:], "plain")
            group.names, group.end = group.names[:kept], found.start() + 1
            self.groups.insert(self.groups.index(group) + 1, examples)

    def placed(self, place: Place, start: int = 0, end: int | None = None) -> tuple[Name, ...]:
        found = (
            g for g in self.groups if g.place == place and not g.used and start <= g.start < (end or len(self.text))
        )
        return next((group.sure for group in found), ())

    def listed(self, start: int, end: int, *, phrases: bool = False) -> list[Name]:
        """The names that a stretch lists. An unknown phrase counts in a list of several, or where told to."""
        names: list[Name] = []
        position = start
        for group in (each for each in self.groups if start <= each.start < end):
            gap, lead = self.text[position : group.start], self.lead(position, group.start)
            if names and VERB.search(lead):
                break
            is_item = position == start or _UP_TO_BREAK.match(gap) or re.search(rf"{EXAMPLES}|includ", gap)
            is_plain = group.place == "plain" or (position == start and not lead.strip() and group.place == "aside")
            if (
                is_plain
                and not group.used
                and is_item
                and len(lead.split()) <= _LONGEST_LEAD
                and not NEGATION.search(lead.replace("neither", ""))
            ):
                names += group.names
            position = group.end
        if phrases or (any(name.is_sure for name in names) and len(names) >= _SHORTEST_LIST):
            return names
        has_sure = any(name.is_sure for name in names)
        return [name for name in names if name.is_sure or (has_sure and _NOUN_LIKE.search(name.text))]

    def is_denied(self, cue: Cue) -> bool:
        first = self.first_of_chain(cue)
        earlier = [each.end for each in self.verbs if each.end <= first.start]
        before = self.text[earlier[-1] if earlier else 0 : cue.start]
        before = re.split(r"\b(?:which|that|who)\b|, (?:it|they)\b|\band (?=can|may|is|are)", before)[-1]
        return (
            bool(NEGATION.search(re.sub(r"\bif not [^,]*,|not limited to", "", before))) or first.text == "ineffective"
        )

    def first_of_chain(self, cue: Cue) -> Cue:
        for each in reversed(self.verbs):
            cue = each if each.end <= cue.start and CHAINED.fullmatch(self.text, each.end, cue.start) else cue
        return cue

    def subject_of(self, cue: Cue) -> tuple[Name, ...] | None:
        """Empty where it is left out or is nobody in particular; None where it is something that we cannot name."""
        last = next((group for group in reversed(self.groups) if group.end <= cue.start), None)
        since = max([last.end if last else 0, *(c.end for c in self.cues if c.form == "noun" and c.end < cue.start)])
        gap = self.text[since : cue.start]
        if last and last.end == since and gap == " to " and last.names[0].is_treatment:
            return last.sure
        relative = _RELATIVE.fullmatch(gap)
        is_finite = re.search(rf"\b(?:{AUXILIARY}|and|or)\b|'s\b", gap) or cue.start <= self.verb_at
        hangs = (_PARTICIPLE.match(cue.text) and not is_finite and "risk" not in cue.text) or (
            _ADVERBS.fullmatch(gap) and "known to" in gap
        )
        if not (relative or hangs):
            return self.subject
        if _PREDICATE.search(self.text, 0, cue.start) and not any(each.start < cue.start for each in self.verbs):
            return self.subject if self.subject or self.is_pronoun else None
        if last is None or last.end < since:
            return ()
        is_adjacent = not relative["noun"] if relative else _ADVERBS.fullmatch(gap)
        if not is_adjacent or not last.sure or (last.place == "aside" and not last.names[0].is_treatment and not hangs):
            # What the subject's effect leads to, the subject leads to.
            effects = [each for each in self.verbs if each.role == Role.EFFECT and each.start <= cue.start]
            return self.subject if relative and len(effects) > 1 and effects[-1] == cue else None
        if examples := re.compile(rf"§,? {EXAMPLES}").search(self.text, last.start, last.end):
            return tuple(last.names[self.text.count("§", last.start, examples.end()) :])
        is_singular = cue.text.split()[0].endswith("s")
        return last.sure[-1:] if is_singular or (len(last.names) >= _SHORTEST_LIST and "," not in gap) else last.sure
