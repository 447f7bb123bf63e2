"""Whether a warning's limit, such as "eGFR below 30" or "third trimester", holds for the patient."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from medprobe.checks.facts.matching import unmet_limit
from medprobe.evidence.facts.nodes import stems_of
from medprobe.extraction.situation.states import ADULT_FROM, SEVERE_BELOW, YEARS_IN
from medprobe.extraction.situation.things import Measure

Range = tuple[Measure, float, float]
_ANY = 1e9
_NUMBER = r"(\d+(?:\.\d+)?)"
_KIDNEYS = r"(?:e?gfr|crcl|creatinine clearance)"
_YOUNG = {"neonat|newborn|preterm|prematur": 28 / 365, "infan": 1, "young child": 6, "child": ADULT_FROM}
# Each gives the range, from the first number up to the second, in which the limit holds.
_RANGES: list[tuple[str, Callable[[re.Match[str]], Range]]] = [
    (
        rf"(?:under|below|younger than) (?:age )?{_NUMBER} ?(y|m|w|d)(?:ear|onth|eek|ay)",
        lambda found: ("age", 0, float(found[1]) * YEARS_IN[found[2]]),
    ),
    (rf"(?:under age|^under) {_NUMBER}$", lambda found: ("age", 0, float(found[1]))),
    (
        rf"first {_NUMBER} weeks of life|^first (4) weeks",
        lambda found: ("age", 0, float(found[1] or found[2]) * 7 / 365),
    ),
    (
        rf"(?:over|above|from) (?:age {_NUMBER}|{_NUMBER} years)|{_NUMBER} years (?:or|and) (?:older|over)"
        r"|^over (\d\d)$",
        lambda found: ("age", float(next(filter(None, found.groups()))), _ANY),
    ),
    (rf"{_KIDNEYS} {_NUMBER} to {_NUMBER}", lambda found: ("egfr", float(found[1]), float(found[2]) + 1)),
    (rf"(?:{_KIDNEYS}|^clearance) (?:below|under|<) ?{_NUMBER}", lambda found: ("egfr", 0, float(found[1]))),
    (rf"{_KIDNEYS} {_NUMBER} or (?:below|less)", lambda found: ("egfr", 0, float(found[1]) + 1)),
    (rf"{_KIDNEYS} above {_NUMBER}", lambda found: ("egfr", float(found[1]), _ANY)),
    (r"^chronic kidney disease$", lambda _: ("egfr", 0, 60)),
    (r"^on dialysis|end-stage (?:renal|kidney)|^kidney failure$", lambda _: ("egfr", 0, 15)),
    (rf"(?:from|after|beyond) (?:about )?{_NUMBER} weeks", lambda found: ("weeks", float(found[1]), _ANY)),
    (r"first trimester|early pregnancy", lambda _: ("weeks", 0, 14)),
    (r"second (?:and|or) third trimester", lambda _: ("weeks", 14, _ANY)),
    (r"(?:third|last) trimester|late pregnancy", lambda _: ("weeks", 28, _ANY)),
    (r"(?:at|near) term", lambda _: ("weeks", 37, _ANY)),
    (r"adolescen", lambda _: ("age", 12, ADULT_FROM)),
    (
        "|".join(f"({words})" for words in _YOUNG),
        lambda found: ("age", 0, [*_YOUNG.values()][(found.lastindex or 1) - 1]),
    ),
]
# These words of a limit, and the words of a text that meet them.
_LIKE = {
    "severe|advanced|marked|serious|significant|clinically significant|moderate": (
        r"severe|\bbad|serious|advanced|end-stage|decompensated|marked|significant|class (?:iii|iv|3|4)"
    ),
    "uncontrolled|untreated|uncorrected": "uncontrolled|poorly controlled|untreated",
    "decompensated|acute decompensated|uncompensated": "decompensated|acute",
    "recent|acute recovery \\w+|(?:within|in the last) \\d+ (?:days|weeks|months)": "recent|acute",
    "acute|significantly active disease": "severe|flare|acute",
    "contraceptive doses": "contracepti|ethinyl",
    "recently decompensated": "decompensated",
    "severe uncontrolled": "uncontrolled|poorly controlled",
    "intravenous|parenteral|by injection": r"\biv\b|intravenous",
    "intramuscular": r"\bim\b|intramuscular",
    "second or third degree|second|third degree": "(?:second|third|2nd|3rd)-degree|complete",
}
# These hold of whoever has the condition or takes the drug, unless the text says otherwise.
_USUAL = re.compile(
    r"oral(?: \w+)?|by mouth|over the counter|systemic(?: use)?|unmonitored|solid oral forms|known"
    r"|starting(?: it| treatment)?"
    r"|(?:analgesic|treatment|usual|full|pharmacologic) doses?|especially .*|taken at the same time|within \d hours"
)
_OTHER_ROUTE = re.compile(r"\bi[vm]\b|intra|rectal|transdermal|patch|low[- ]dose")
_HISTORY = re.compile("history of|past|prior|previous|current")
_PAST = re.compile("history|prior|previous|past")
_FILLERS = stems_of("a an the as for in of on or and to with such due acute disease treatment dose use used it is")
_DECOMPENSATED = re.compile("ascites|varices|encephalopathy|jaundice")
_PURPOSE = re.compile(r"(?:as|in) (?:an? )?(\w+) (?:drug|medicine)")
_EXCEPTION = re.compile(r"(?:without|unless|except(?: for)?|not(?: on)?) (?:an? |prior )?(.+)")


@dataclass(frozen=True, slots=True)
class Patient:
    """What the texts say that may meet a limit."""

    figures: Mapping[Measure, float]
    # The two things with their qualifiers, and then whatever else is said of the patient or beside the drug.
    own: str
    around: str
    # Whether the condition is one of the kidneys, whose severity the eGFR tells.
    is_renal: bool = False
    # False where the condition is only what the answer is about, or what the drug is given for.
    has_it: bool = True


def holds(scope: str, patient: Patient) -> bool | None:
    """None if the texts do not say. Commas join conditions that must all hold, unless an "or" ends the list."""
    scope = re.sub(r"(?<=\d),(?=\d)", "", scope.lower()).replace("moderate to severe", "moderate or severe")
    if not scope:
        return True
    if ", or " in scope:
        return _any([holds(part, patient) for part in re.split(", (?:or )?", scope)])
    # "From 30 weeks, limit from 20 weeks" has one limit and a remark on it.
    parts = [_part_holds(part, patient) for part in re.sub(", (?:limit|especially|below) .*", "", scope).split(", ")]
    return False if False in parts else None if None in parts else True


def _any(found: list[bool | None]) -> bool | None:
    return True if True in found else None if None in found else False


def _part_holds(part: str, patient: Patient) -> bool | None:
    if exception := _EXCEPTION.fullmatch(part):
        return None if (stems_of(exception[1]) & stems_of(patient.around)) - _FILLERS else True
    options = re.split(r" or (?!below|less|older|more|over|third)", part)
    return _any([_option_holds(option, patient) for option in options])


@lru_cache(maxsize=4_096)
def _range_of(option: str) -> Range | None:
    return next((read(found) for pattern, read in _RANGES if (found := re.search(pattern, option))), None)


def _option_holds(option: str, patient: Patient) -> bool | None:
    if span := _range_of(option):
        measure, low, high = span
        return None if measure not in patient.figures else low <= patient.figures[measure] < high
    if purpose := _PURPOSE.fullmatch(option):
        return not unmet_limit(purpose[1], stems_of(patient.around)) or None
    if _USUAL.fullmatch(option):
        return None if _OTHER_ROUTE.search(patient.own) else True
    if _HISTORY.fullmatch(option):
        return patient.has_it or bool(_PAST.search(patient.own)) or None
    if re.fullmatch("active(?: pathological)?|acute phase", option):
        return None if _PAST.search(patient.own) else True
    if (
        patient.is_renal
        and option in ("severe", "advanced", "significant", "significant impairment")
        and "egfr" in patient.figures
    ):
        return patient.figures["egfr"] < SEVERE_BELOW or None
    if option in ("severe", "decompensated") and "cirrhosis" in patient.own and _DECOMPENSATED.search(patient.around):
        return True
    if any(re.fullmatch(limit, option) and re.search(words, patient.own) for limit, words in _LIKE.items()):
        return True
    # One word, such as "severe", must be said of the thing itself.
    words = patient.own if len(option.split()) == 1 else f"{patient.own} {patient.around}"
    return not unmet_limit(option, stems_of(words)) or None
