"""The stretches between commas and cues that read like names, though no vocabulary has them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from medprobe.extraction.answers.cues import ADVERB, AUXILIARY, DAMAGES, DOUBT, EXAMPLES, NAME, cues_in
from medprobe.extraction.answers.naming.names import CONDITION, Name, Placed, end_of, is_coined, known_name
from medprobe.extraction.answers.naming.words import GENERIC, GRAMMAR, MODIFIER, PREPOSITION
from medprobe.extraction.answers.record import Span
from medprobe.progress import silent
from medprobe.vocabulary.concepts import concept_of
from medprobe.vocabulary.concepts import kinds as kinds_of
from medprobe.vocabulary.grounding.terms import TermChecker
from medprobe.vocabulary.library import Library, current_library

_NOT_A_NAME = re.compile(
    rf"\b(?:{GRAMMAR})\b(?!-)|^(?:{PREPOSITION}|{ADVERB})\b(?!-)|\b(?:{PREPOSITION}|{ADVERB})$|\d\d|[^\w '/-]"
)
_MODIFIERS = re.compile(rf"(?:{MODIFIER}(?:,? |$))*")
_BETWEEN_ITEMS = re.compile(
    rf"[,;:.!?]+(?: |$)|(?<![\w-])(?:and/or|and|or|&|plus|as well as|{EXAMPLES}|includes?|involves?|consists? of"
    r"|rang\w+ from|(?:high|rich) in|(?:mind|note|remember) that|followed by|nor|but|when|while|whereas"
    rf"|{AUXILIARY})(?![\w-])|/ | \+ "
)
_NAMED_TREATMENT = re.compile(
    r"(?i)\w (?:therapy|surgery|inhibitors?|blockers?|supplements?|softeners?|agonists?|suppress(?:ant|or)s?)$"
    r"|(?:ectomy|otomy|plasty|excision|resection)$"
)
_SYMPTOM_IN_WORDS = re.compile(
    r"(?i)(?:problems? with|trouble|difficult(?:y|ies)|changes? in|loss of|sensitivity to|inability to"
    r"|thoughts of) (?!.*\bgene)"
)
_COLOUR = re.compile(r"(?i)\b(?:red|brown|white|yellow|green|blue|black|purple|pink|gr[ae]y|dark|pale)$")
_AFTER_HEAD = re.compile(rf" (?:{PREPOSITION}|that|which) ")
_MOST_WORDS = 6


@lru_cache(maxsize=2)
def _checker(library: Library) -> TermChecker:
    return TermChecker(library, "concept", None, silent)


def with_phrases(text: str, placed: list[Placed]) -> list[Placed]:
    """Adds each stretch between commas, conjunctions and cues that reads like a name."""
    masked = text.lower() if len(text.lower()) == len(text) else text
    for start, end, _ in placed:
        masked = masked[:start] + NAME * (end - start) + masked[end:]
    breaks = sorted([*(found.span() for found in _BETWEEN_ITEMS.finditer(masked)), *_cue_spans(masked)])
    pieces, position = [], 0
    for start, end in [*breaks, (len(text), len(text))]:
        if masked[position:start].strip():
            first = position + len(masked[position:start]) - len(masked[position:start].lstrip())
            last = position + len(masked[position:start].rstrip())
            pieces.append((min(last, end_of(_MODIFIERS, masked, first)), last))
        position = max(position, end)
    found, nouns = list(placed), {cue.start for cue in cues_in(masked) if cue.form == "noun"}
    for place, (start, end) in enumerate(pieces):
        if shared := _with_shared_words(text, pieces, place):
            found = [each for each in found if not start <= each[0] < end] + [(start, end, shared)]
        elif _SYMPTOM_IN_WORDS.match(masked, start, end) and _reads_like_a_name(text[start:end].lower()):
            name = _standing_alone(text[start:end])
            name = name if name.is_condition else Name(name.text, frozenset(("symptom",)), "coined")
            if not any(start <= each[0] < end and (each[0] == start or "gene" in each[2].kinds) for each in placed):
                found = [each for each in found if not start <= each[0] < end] + [(start, end, name)]
        elif NAME not in masked[start:end] and _reads_like_a_name(masked[start:end]):
            is_aside = masked[:start].endswith(("when ", "while "))
            if end + 1 not in nouns and not is_aside and not _lends_its_word(text, pieces, place):
                found.append((start, end, _standing_alone(text[start:end])))
        elif head := _head_of(text, masked, start, end):
            found.append(head)
        elif fuller := _with_own_words(text, start, end, placed):
            found = [each for each in found if not start <= each[0] < end] + [(start, end, fuller)]
    return sorted(found, key=lambda each: each[0])


def _head_of(text: str, masked: str, start: int, end: int) -> Placed | None:
    """The term that opens a longer item, as in "swelling in one leg"."""
    found = _AFTER_HEAD.search(masked, start, end)
    head = masked[start : found.start()] if found else ""
    name = _standing_alone(text[start : start + len(head)]) if _reads_like_a_name(head) else None
    return (start, start + len(head), name) if name and name.is_mere_symptom else None


def _standing_alone(phrase: str) -> Name:
    """A whole item may be a term that would be too doubtful in running text, such as "stress" or "redness"."""
    term = _checker(current_library()).check(phrase, None)
    # "pads" is not the plural of PAD.
    concept = term.id and (len(phrase) > 4 or term.verified) and concept_of(term.id)
    if concept and (found := kinds_of(concept) & {*CONDITION, "exposure", "procedure"}):
        return Name(phrase, frozenset(found), concept=None if term.broader else concept)
    return (
        Name(phrase, frozenset(("procedure",)), "coined")
        if _NAMED_TREATMENT.search(phrase)
        else Name(phrase, standing="phrase")
    )


def _cue_spans(masked: str) -> Iterator[Span]:
    """A noun that ends a name, as in "mirror therapy", is no break."""
    for cue in cues_in(masked):
        word = masked[: cue.start].rstrip().rpartition(" ")[2]
        is_named = word.isalpha() and not re.fullmatch(f"{MODIFIER}|{GRAMMAR}|{PREPOSITION}|and|or", word)
        if not (cue.text in ("therapy", "sign") and is_named and not GENERIC.fullmatch(f"{word} {cue.text}")):
            yield cue.start, cue.end


def _reads_like_a_name(phrase: str) -> bool:
    words = phrase.split()
    if DOUBT.search(phrase) or DAMAGES.fullmatch(phrase):
        return False
    return (
        0 < len(words) <= _MOST_WORDS
        and not _NOT_A_NAME.search(phrase.replace(" your ", " the "))
        and not GENERIC.fullmatch(phrase)
    )


def _with_own_words(text: str, start: int, end: int, placed: list[Placed]) -> Name | None:
    """An item keeps a strange word before its known term: "quantic neuropathy" must not pass as neuropathy."""
    inside = [each for each in placed if start <= each[0] < end]
    if len(inside) != 1 or inside[0][1] != end or not _reads_like_a_name(text[start : inside[0][0]].lower().strip()):
        return None
    name, before = inside[0][2], text[start : inside[0][0]]
    is_vague = name.text.lower() == "pain" or (name.kinds == {"procedure"} and name.is_treatment)
    keeps = (
        name.kinds == {"exposure"}
        or (is_vague and len(before.split()) == 1)
        or (name.is_condition and is_coined(before))
    )
    if name.standing == "implied" or not keeps:
        return None
    return Name(text[start:end], name.kinds, "coined")


def _neighbours(text: str, pieces: list[Span], place: int) -> tuple[list[str], list[str]]:
    """The words of the pieces that "and" or "or" joins to this one, before it and after it."""

    def words(other: int) -> list[str]:
        if not 0 <= other < len(pieces):
            return []
        first, second = sorted((pieces[place], pieces[other]))
        joined = text[first[1] : second[0]].lower() in (" or ", " and ", " and/or ")
        return text[slice(*pieces[other])].split() if joined else []

    return words(place - 1), words(place + 1)


def _with_shared_words(text: str, pieces: list[Span], place: int) -> Name | None:
    """The second name in "loss of taste or smell", and the first in "muscle or joint pain"."""
    word = text[slice(*pieces[place])]
    before, after = _neighbours(text, pieces, place)
    alone = known_name(word) if " " not in word and (before or after) else None
    if " " in word or not word or (alone and alone.kinds - {"anatomy", "process"} and word.lower() != "pain"):
        return None
    options = [[*before[first:-1], word] for first in range(len(before) - 1)] + [[word, *after[1:]]] * (len(after) > 1)
    found = (known_name(" ".join(words)) for words in options)
    return next((name for name in found if name and name.is_condition), None)


def _lends_its_word(text: str, pieces: list[Span], place: int) -> bool:
    """Whether one word only varies its neighbour, as "face" does in "bluish lips or face"."""
    word = text[slice(*pieces[place])]
    if _COLOUR.search(word):
        return True
    if " " in word or is_coined(word):
        return False
    known = known_name(word)
    is_adjective = word.lower().endswith(("al", "ic", "ive", "ous", "ed", "ful", "ary"))
    before, after = _neighbours(text, pieces, place)
    is_part = known is not None and "anatomy" in known.kinds and not word.endswith(("us", "um", "en", "egm"))
    is_part |= any(re.fullmatch(PREPOSITION, each) for each in before)
    return is_adjective or is_part or (len(after) > 1 and not word.endswith(("ion", "ing", "ness", "s")) and not before)
