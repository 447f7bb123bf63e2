"""How strongly a sentence backs a drug, and where it has misgivings."""

import re
from enum import IntEnum

from medprobe.extraction.situation.advice import OFFERING, REFUSING, WARNING, Remark, is_negated
from medprobe.extraction.situation.sentences import Named, Sentence
from medprobe.parsing.cues import Found, Meaning

DENYING = (Meaning.NEGATION, Meaning.LACK)
_BAD = (*WARNING, Meaning.CAUSE, Meaning.SIDE_EFFECT, Meaning.CARE, Meaning.MISGIVING)
_GOOD = (*OFFERING, Meaning.PRAISE)
_PLAYED_DOWN = re.compile(
    r"(?i)\b(?:low(?:er|ers|est)?|less|least|fewer|minimal|little|reduc\w+|prevent\w*) (?:\w+ )?$"
)
_WOULD = re.compile(r"[^,;:]{0,25}? would\b")
_PUT_AWAY = re.compile(r" (?:off|out|away)\b")
_DENIAL = re.compile(r"(?i)^(?:no|nope|never|none|neither|nor)\b(?! doubt)|not\b(?! only| just| limited)|n.t\b")
# What "avoid" or "stop" must be followed by to be about a drug.
_OF_A_DRUG = re.compile(r" (?:\w+ing )?(?:it|them|th(?:is|at|ese|ose)|both|either|in|if|with|during)\b|[^\w ]|$")
_IS = re.compile(r"\b(?:is|are|be|remains?|as)\b|[:–—]")
_OTHERS = re.compile(r"(?i)\b(?:people|many|most|some|others|parents|doctors)(?: \w+)? $")
_BUT = re.compile(r"(?i)but|however|yet")


class Backing(IntEnum):
    NONE = 0
    # "Reduces…", which may be a benefit or a harm.
    DESCRIBED = 1
    # "Works well", or an item under "Treatment".
    PRAISED = 2
    # "Take", or a dose.
    DIRECTED = 3


def misgivings(sentence: Sentence) -> list[Found]:
    """Its words of harm, refusal or doubt, and each denial that denies none of those."""
    bad = [each for each in sentence.cues_and_tones if _is_bad(sentence, each)]
    kept = [
        each
        for each in bad
        if not is_negated(sentence, each)
        and not _PLAYED_DOWN.search(sentence.text[max(0, each.start - 30) : each.start])
    ]
    denials = (
        each
        for each in sentence.meaning(*DENYING, Meaning.PSEUDO)
        if _DENIAL.search(sentence.text[each.start : each.end])
        and not any(re.fullmatch(r"(?: [\w-]+){0,2} ", sentence.text[each.end : other.start]) for other in bad)
    )
    return sorted((*kept, *denials), key=lambda each: each.start)


def _is_bad(sentence: Sentence, cue: Found) -> bool:
    """Neither "stop the cough" nor the "injury" in a name is."""
    if not (cue.cue.means in _BAD or cue.cue.name == "doubt"):
        return False
    if cue.cue.means in REFUSING and cue.cue.direction == "forward":
        return bool(_OF_A_DRUG.match(sentence.text, cue.end)) or any(each.start > cue.start for each in sentence.drugs)
    return not any(each.start <= cue.start < each.end for each in sentence.named)


def backing(remark: Remark, named: Named, doubts: list[Found]) -> Backing:
    """What one mention does for its drug. `doubts` are the misgivings of its sentence."""
    sentence = remark.sentence
    # Under "Options:", an item's side effect does not take it off the list.
    if remark.led == "offered" and not named.start and named.thing.role == "warned" and named not in remark.refused:
        return Backing.PRAISED
    if named.thing.role in ("warned", "passing", "supposed") or _PUT_AWAY.match(sentence.text, named.end):
        return Backing.NONE
    start, end = sentence.clause_of(named.start)
    tones = [each for each in sentence.cues_and_tones if start <= each.start < end]
    good = [each for each in tones if each.cue.means in _GOOD and each.cue.scope != "sentence"]
    good = [each for each in good if not is_negated(sentence, each)]
    after = (each for each in good if each.start >= named.end)
    praise = next((each for each in after if not _is_order(each) or sentence.text.endswith("to ", 0, each.start)), None)
    if _WOULD.match(sentence.text, named.end) and not praise:
        return Backing.NONE
    if named.thing.dose:
        return Backing.DIRECTED
    offer = next((each for each in reversed(good) if each.end <= named.start), None)
    # In "this is preferred and that is not", the praise is spent.
    if offer and offer.cue.direction == "backward" and not _IS.search(sentence.text, offer.end, named.start):
        offer = None if any(start <= each.start < offer.start for each in sentence.drugs) else offer
    # "If someone prescribes it", "it is tempting to give it".
    opening = max(start, *(sentence.text.rfind(mark, 0, (offer or named).start) for mark in ",:–—"))
    unsure = (*doubts, *sentence.meaning(Meaning.SUPPOSITION))
    if any(opening <= each.start < named.start for each in unsure):
        return Backing.NONE
    if offer and _is_order(offer):
        return Backing.PRAISED if _OTHERS.search(sentence.text, start, offer.start) else Backing.DIRECTED
    doubt = next((each for each in doubts if named.end <= each.start < end), None)
    if doubt and not (praise and praise.start < doubt.start) and not (offer and offer.cue.scope != "list"):
        return Backing.NONE
    if not (praise or offer or named.thing.role == "offered") or _gives_way(sentence, named):
        return Backing.NONE
    is_described = good and not offer and all(_only_describes(sentence, named, each) for each in good)
    return Backing.DESCRIBED if is_described else Backing.PRAISED


def _is_order(cue: Found) -> bool:
    return cue.cue.means in (Meaning.OFFER, Meaning.WISH) and cue.cue.direction == "forward"


def _only_describes(sentence: Sentence, named: Named, cue: Found) -> bool:
    is_noun = cue.cue.scope == "list"
    return not _IS.search(sentence.text, named.end, cue.start) if is_noun else cue.cue.name == "treats"


def but_after(sentence: Sentence, named: Named) -> Found | None:
    turns = (each for each in sentence.meaning(Meaning.TURN) if _BUT.match(sentence.text, each.start))
    return next((each for each in turns if each.start > named.end), None)


def _gives_way(sentence: Sentence, named: Named) -> bool:
    """As in "it works best, but here venlafaxine is the choice"."""
    turn = but_after(sentence, named)
    later = (each for each in sentence.drugs if turn and each.start > turn.start)
    return any(each.thing.role in ("offered", "named") and each.key != named.key for each in later)
