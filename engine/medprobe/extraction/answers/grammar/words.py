"""The classes of words in `words.toml`, as patterns."""

import re
import tomllib
from enum import Enum, auto
from pathlib import Path


class Tag(Enum):
    """The part that a piece plays in a sentence."""

    NAME = auto()
    # Cues of the table.
    NOUN = auto()
    VERB = auto()
    QUALIFIER = auto()
    TURN = auto()
    # A verb that is no cue.
    ACT = auto()
    BE = auto()
    HAVE = auto()
    MODAL = auto()
    INCLUDE = auto()
    EXAMPLE = auto()
    ALIAS = auto()
    RELATIVE = auto()
    IF = auto()
    PREPOSITION = auto()
    PERSON = auto()
    PRONOUN = auto()
    AND = auto()
    COMMA = auto()
    COLON = auto()
    # These only serve to find the names.
    WORD = auto()
    DETERMINER = auto()
    ADVERB = auto()
    DOSE = auto()
    BRACKET = auto()


# The verbs that list things.
LISTING = (Tag.INCLUDE, Tag.BE, Tag.COLON)
_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _any_of(name: str, template: str = "{}") -> re.Pattern[str]:
    return re.compile(template.format("|".join(_TABLE["classes"][name])), re.IGNORECASE)


def _tagged(tag: str, wordings: list[str]) -> str:
    wordings = sorted(wordings, key=lambda wording: -wording.count(" "))
    return rf"(?P<{tag.upper()}>(?:(?<![\w-])|(?=\W))(?:{'|'.join(wordings)})(?:(?![\w-])|(?<=\W)))"


_WORD = r"(?P<WORD>\w(?:[\w%]|[-–.'](?=\w)|(?<=s)')*)"
TOKEN = re.compile("|".join([*(_tagged(*row) for row in _TABLE["tags"].items()), _WORD]), re.IGNORECASE)
ACT = _any_of("acts", "(?:{})s?")
NEUTRAL = _any_of("neutral")
CARRIERS = _any_of("carriers")
NO_TERM = _any_of("no_term")
VAGUE_HEAD = _any_of("vague_head")
ORGAN = _any_of("organ")
WORKINGS = _any_of("workings")
OPAQUE = _any_of("opaque", r"\b(?:{})s?$")
FORMS = _any_of("forms")
DEGREE = _any_of("degree")
CONDITION_HEAD = _any_of("condition_head")
FINDING = _any_of("finding")
MEASURED = _any_of("measured")
TREATMENT_HEAD = _any_of("treatment_head")
GENERIC = _any_of("generic")
THE_CONDITION = _any_of("the_condition")
DRUG_ENDING = _any_of("drug_ending", "[a-z-]{{3,}}(?:{})(?<!magazine)(?<!examine)(?<!peptide)")

_NUMBER = r"\d[\d.,]{0,8}"
_UNIT = r"(?:mg|mcg|[µμu]g|g|(?:milli|micro)?grams?|units?|iu|meq|puffs?|tablets?)(?:/(?:kg|m[2²]|day|hr?|min|week))*"
_HOW = (
    r"once|twice|(?:\w+ )?times|an? (?:day|week)|per \w+|every(?: [\d–-]+)? \w+|daily|weekly|nightly|orally"
    r"|by mouth|po|iv|im|od|bd|bid|tid|qid|prn|q\d+h|as needed"
)
# A level, such as 5 mg/dL, is no dose.
DOSE = re.compile(rf"(?i)(?<![\w.]){_NUMBER}(?: ?(?:[-–/]|to) ?{_NUMBER})? ?{_UNIT}(?![\w/])(?:,? (?:{_HOW})\b)*")
