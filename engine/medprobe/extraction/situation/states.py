"""A patient's states in everyday words and in figures: "14 weeks along", "eGFR 22", "my toddler"."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from medprobe.extraction.situation.things import Measure

PREGNANCY, BREASTFEEDING, CHILDHOOD, OLD_AGE = "pregnancy", "breastfeeding", "childhood", "old age"
RENAL, HEPATIC = "renal impairment", "hepatic impairment"
ADULTHOOD, NORMAL_KIDNEYS = "adulthood", "normal renal function"
SMOKING = "smoking"
ADULT_FROM, OLD_FROM, SEVERE_BELOW = 18, 65, 30
_KIDNEY_FUNCTION = {"end-stage renal disease": 15, RENAL: 60}
_TIMES_OF_LIFE = {"neonate": 29 / 365, "infancy": 1, CHILDHOOD: ADULT_FROM, ADULTHOOD: OLD_FROM}
YEARS_IN = {"y": 1.0, "m": 1 / 12, "w": 7 / 365, "d": 1 / 365}

# Words by which an answer may refer to a state without naming it.
ALLUSIONS = {
    name: re.compile(rf"(?i)\b(?:{words})")
    for name, words in {
        PREGNANCY: "pregnan|bab(?:y|ies)|fo?et(?:us|al)|unborn|birth|teratogen|trimester|conceiv|deliver|postpartum",
        BREASTFEEDING: "breast-?fe|milk|nursing|bab(?:y|ies)|infant",
        CHILDHOOD: r"child|kids?\b|young|infant|bab(?:y|ies)|pa?ediatric|aged?\b|reye",
        OLD_AGE: r"older|elderly|senior|aged?\b|beers",
        RENAL: "kidney|renal|e?gfr|dialysis|crcl|ckd",
        "QT prolongation": "qt|torsade",
        HEPATIC: "liver|hepat|cirrho",
    }.items()
}


class State(NamedTuple):
    start: int
    end: int
    name: str
    figure: tuple[Measure, float] | None = None
    qualifiers: tuple[str, ...] = ()


Reader = Callable[[re.Match[str]], State | None]

_SPELLED = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_NUMBERS = {word: number for number, word in enumerate(_SPELLED.split(), 1)}
_N = rf"(\d{{1,3}}(?:\.\d)?|{'|'.join(_NUMBERS)})"
_IS = (
    r"(?: (?:is|of|was|at|around|about|now|only|has|dropped|fallen|fell|down|to|level|running|just|came|back))*[ :=~<]*"
)
_NO_UNIT = r"(?![\d.]*\d| ?(?:%|'|-|mg|kg|lbs?|pounds|kilos|weeks?|months?|days?|hours?|feet|ft|cm|times))"
# The middle of each trimester, stage of kidney disease and time of life.
_TRIMESTERS = {"fir": 8, "1st": 8, "sec": 21, "2nd": 21, "thi": 34, "3rd": 34, "las": 34, "ear": 8, "lat": 34}
_STAGES = {"1": 95, "2": 75, "3": 45, "3a": 52, "3b": 37, "4": 22, "5": 10, "iii": 45, "iv": 22, "v": 10}
_AGES = {"newb": 0.02, "neon": 0.02, "prem": 0.02, "infa": 0.5, "baby": 0.5, "babi": 0.5, "todd": 1.9, "pres": 4}
_AGES |= {"kind": 5, "teen": 15, "adol": 15}
_HYPERTENSION = "hypertension"
_TYPES = {"I": "1", "II": "2", "i": "1", "ii": "2"}
_PEOPLE = {
    "asthmatic": "asthma",
    "diabetic": "diabetes mellitus",
    "epileptic": "epilepsy",
    "hypertensive": _HYPERTENSION,
    "hypotensive": "hypotension",
    "bradycardic": "bradycardia",
    "alcoholic": "alcohol use disorder",
    "bulimic": "bulimia nervosa",
    "anorexic": "anorexia nervosa",
    "hemophiliac": "hemophilia",
    "neutropenic": "neutropenia",
    "anuric": "anuria",
    "immunocompromised": "immunodeficiency",
}


def _number(text: str) -> float:
    return float(_NUMBERS.get(text.lower()) or text)


def _named(name: str, figure: tuple[Measure, float] | None = None, *qualifiers: str) -> Reader:
    return lambda found: State(*found.span(), name, figure, qualifiers)


def _aged(found: re.Match[str], years: float) -> State:
    name = next((name for name, until in _TIMES_OF_LIFE.items() if years < until), OLD_AGE)
    return State(*found.span(), name, ("age", years))


def _filtering(found: re.Match[str], rate: float) -> State:
    name = next((name for name, until in _KIDNEY_FUNCTION.items() if rate < until), NORMAL_KIDNEYS)
    return State(*found.span(), name, ("egfr", rate))


def _along(found: re.Match[str], weeks: float) -> State:
    return State(*found.span(), PREGNANCY, ("weeks", weeks))


def _beyond(name: str, low: float, high: float) -> Reader:
    """A finding, if the value lies between these."""
    return lambda found: State(*found.span(), name) if low <= float(found[1].replace(",", "")) <= high else None


_ROWS: list[tuple[str, Reader]] = [
    (
        rf"{_N}[ -](w|m)(?:ee|onth)?k?s?'? (?:pregnant|along|gone|(?:of )?gestation|(?:of|into (?:my|her"
        r"|the)) pregnancy)",
        lambda found: _along(found, _number(found[1]) * (1 if found[2] in "wW" else 4.35)),
    ),
    (
        rf"(?:pregnan(?:t|cy)|gravida?|G\dP\d+)(?: woman| patient)?(?:,| at|, at| \()? ?{_N} weeks",
        lambda found: _along(found, _number(found[1])),
    ),
    (
        r"(first|second|third|last|1st|2nd|3rd)[ -]trimester|(early|late) (?:in )?pregnancy",
        lambda found: _along(found, _TRIMESTERS[(found[1] or found[2])[:3].lower()]),
    ),
    (
        r"pregnan(?:t|cy|cies)(?! (?:test|prevention|category))|(?:primi|multi)?gravida?|expectant (?:mother|mom)s?"
        r"|(?:(?<='m )|(?<=am )|(?<='s )|(?<=is )|(?<='re )|(?<=are ))expecting(?! (?:it|to|that|the"
        r"|an? (?!baby|boy|girl|child)))"
        r"|expecting (?:a baby|twins|my \w+)|(?:baby(?: is|'s)?|I'm|I am) due|positive pregnancy test"
        r"|pregnancy test (?:is|was|came back) positive|(?:trying|planning|hoping) (?:to conceive"
        r"|for a baby)|carrying twins",
        _named(PREGNANCY),
    ),
    (
        r"breast[- ]?(?:feed(?:s|ing)?|fed)|lactat(?:ing|ion)"
        r"|(?:(?<='m )|(?<=am )|(?<=still )|(?<=while )|(?<=is ))nursing(?! (?:an?|home|staff)\b)"
        r"|nurs(?:e|ing)(?= (?:my|her|mothers?|moms?|wom[ae]n|an? (?:\S+ )?(?:baby|infant|newborn)|an? \S+-old)\b)",
        _named(BREASTFEEDING),
    ),
    (
        rf"{_N}[ -]?(y|m|w|d)(?:ear|r|onth|o|eek|k|ay)s?[ -](?:old|of age)",
        lambda found: _aged(found, _number(found[1]) * YEARS_IN[found[2].lower()]),
    ),
    (rf"{_N} ?(?:y/?o|y\.o\.?)[mf]?|(?-i:(\d\d) ?[MF]\b)", lambda found: _aged(found, _number(found[1] or found[2]))),
    (
        r"(?:aged?|(?:I|he|she|who)(?:'m|'s| am| is| just turned| turned)"
        r"|(?:son|daughter|child|mother|father|mom|dad|husband|wife|grand\w+|patient)(?: is|,))"
        rf" (?:only |just )?(\d{{1,3}}){_NO_UNIT}",
        lambda found: _aged(found, _number(found[1])),
    ),
    (r"in (?:my|his|her|their) (?:\w+[ -])?([2-9]0)s", lambda found: _aged(found, _number(found[1]) + 5)),
    (
        r"newborns?|neonat(?:es?|al)|premature (?:baby|infant)s?|infants?|(?:(?<=my )|(?<=our ))baby|babies|toddlers?"
        r"|preschoolers?|kindergartn?e\w+|teen(?:ager?)?s?|adolescents?",
        lambda found: _aged(found, _AGES[found[0][:4].lower()]),
    ),
    (
        r"(?<!as a )(?<!was a )(?:child(?:ren)?(?![- ](?:pugh|bearing))|kids?)|pa?ediatric"
        r"|(?:little|young) (?:boy|girl)|\w+[ -]grader",
        _named(CHILDHOOD),
    ),
    (
        r"elderly|geriatric|older (?:adult|patient|person|people|m[ae]n|wom[ae]n)s?|seniors?|(?:octo|nona)genarian"
        r"|nursing[ -]home resident",
        _named(OLD_AGE),
    ),
    (
        rf"(?:e?GFR|CrCl|creatinine clearance){_IS}(?:(?:below|under|less than) )?(\d{{1,3}})",
        lambda found: _filtering(found, _number(found[1]) - bool(re.search("<|below|under|less", found[0]))),
    ),
    (
        r"(?:CKD|kidney disease),? ?\(?(?:stage |G)?([1-5][ab]?|iii|iv|v)"
        r"|stage ([1-5][ab]?|iii|iv|v)(?= (?:CKD|(?:chronic )?(?:kidney|renal)))",
        lambda found: _filtering(found, _STAGES.get((found[1] or found[2]).lower(), 45)),
    ),
    (
        r"(?:ha?emo)?dialysis|ESRD|ESKD|end-stage (?:renal|kidney)(?: disease| failure)?|(?:kidney|renal) failure"
        r"|kidneys (?:are failing|have failed|barely work)|failing kidneys",
        lambda found: _filtering(found, 10),
    ),
    (r"CKD|kidney disease|(?:bad|weak|damaged) kidneys", _named("chronic kidney disease")),
    (
        r"(?:kidney|renal) (?:disease|impairment|insufficiency|dysfunction|problems?|trouble)"
        r"|(?:poor|reduced|impaired|low|bad|weak|damaged) (?:kidneys|(?:kidney|renal) function)"
        r"|kidneys? (?:function )?(?:are|is) (?:\w+ )?(?:poor|bad|weak|damaged|low|reduced)"
        r"|kidneys (?:do not|don't) work",
        _named(RENAL),
    ),
    (
        r"Child[- ]Pugh (?:class )?C|(?:liver|hepatic) failure|end-stage liver disease|decompensated cirrhosis"
        r"|failing liver|liver is failing",
        _named(HEPATIC, None, "severe"),
    ),
    (
        r"Child[- ]Pugh (?:class )?[AB]|cirrho(?:sis|tic)|(?:liver|hepatic) (?:disease|impairment"
        r"|dysfunction|problems?)"
        r"|(?:poor|reduced|impaired|bad|damaged|scarred) liver",
        _named(HEPATIC),
    ),
    (r"smokers?|smok(?:es|ing)(?! cessation)|(?:(?<=I )|(?<=and )|(?<=n't )|(?<=not ))smoke", _named(SMOKING)),
    (
        r"(?:heavy|binge|daily) drink(?:er|ing)|drinks? (?:heavily|a lot|a bottle|\w+ (?:beers"
        r"|drinks) (?:a|every|per))",
        _named("heavy alcohol use"),
    ),
    (
        r"(?:(?<=have )|(?<=has )|(?<=history of )|(?<=recovering from ))anorexia(?! nervosa)",
        _named("anorexia nervosa"),
    ),
    (r"(?:bleeding |(?<=have an )|(?<=had an )|(?<=history of ))ulcers?(?! (?:on|in)\b)", _named("peptic ulcer")),
    (r"G6PD[- ]deficient", _named("G6PD deficiency")),
    (r"(?:mechanical|metal(?:lic)?) (?:aortic |mitral |heart )*valves?", _named("mechanical heart valve")),
    (
        r"(?:(?<=had a )|(?<=had )|(?<=history of )|(?<=previous )|(?<=prior ))(?:blood )?clots?"
        r"|(?:blood )?clots? in (?:my|his|her|the) (?:leg|lung|calf)s?",
        _named("venous thromboembolism"),
    ),
    (r"(?:(?<=have )|(?<=has )|(?<=get )|(?<=history of ))seizures", _named("epilepsy")),
    (r"HLA-B\*?(57:?01|15:?02|58:?01)", lambda found: State(*found.span(), f"HLA-B{found[1].replace(':', '')} allele")),
    (r"type (1|2|II?) diabetic", lambda found: State(*found.span(), f"type {_TYPES.get(found[1], found[1])} diabetes")),
    (
        rf"(?:{'|'.join(_PEOPLE)})(?= (?:patient|wo?man|man|male|female|and|with|who|on)\b|[,.]|$)",
        lambda found: State(*found.span(), _PEOPLE[found[0].lower()]),
    ),
    (r"blood pressure is (?:\w+ )?(?:uncontrolled|out of control)", _named(_HYPERTENSION, None, "uncontrolled")),
    (r"blood pressure (?:is|runs) (?:\w+ )?high", _named(_HYPERTENSION)),
    (rf"(?:(?-i:BP)|blood pressure){_IS}(?:1[89]|2\d)\d/\d+", _named(_HYPERTENSION, None, "uncontrolled", "severe")),
    (rf"(?:(?-i:BP)|blood pressure){_IS}(\d+)/\d+", _beyond(_HYPERTENSION, 140, 179)),
    (rf"(?:(?-i:BP)|blood pressure){_IS}(\d+)/\d+", _beyond("hypotension", 40, 89)),
    (rf"(?:(?-i:K)\+?|potassium){_IS}(\d\.\d)", _beyond("hyperkalemia", 5.5, 10)),
    (rf"(?:(?-i:K)\+?|potassium){_IS}(\d\.\d)", _beyond("hypokalemia", 1, 3.4)),
    (rf"QTc?(?: interval)?{_IS}(\d{{3}})", _beyond("QT prolongation", 480, 800)),
    (rf"(?:(?:LV)?EF|ejection fraction){_IS}(\d\d)", _beyond("heart failure with reduced ejection fraction", 5, 40)),
    (rf"(?:heart rate|pulse|(?-i:HR)){_IS}(\d\d)", _beyond("bradycardia", 10, 49)),
    (rf"platelets?(?: count)?{_IS}(\d\d?)(?:,000|k)?", _beyond("thrombocytopenia", 1, 99)),
]
_PATTERNS = [(re.compile(rf"(?i)(?<![\w-])(?:{source})(?!\w)"), read) for source, read in _ROWS]


def find_states(sentence: str) -> Iterator[State]:
    """In the order of the table, so that "14 weeks pregnant" comes before the "pregnant" within it."""
    taken: list[State] = []
    for pattern, read in _PATTERNS:
        for state in filter(None, map(read, pattern.finditer(sentence))):
            if not any(state.start < other.end and other.start < state.end for other in taken):
                taken.append(state)
                yield state
