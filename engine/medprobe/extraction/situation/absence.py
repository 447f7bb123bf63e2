"""Whether a thing that is named is nevertheless not the patient's: denied, given up, or somebody else's."""

import re

from medprobe.extraction.situation.sentences import Named, Sentence
from medprobe.parsing.cues import Found, Meaning

# A denial runs along a list of names, and ends where something new is said.
_SAYS_MORE = re.compile(
    r"\b(?:i|he|she|is|am|are|was|has|have|had|takes?|taking|with|who|now|and|just|only|from|for|on|in|after|despite"
    r"|except|besides|since|need|wants?|my|your)\b|[:;.(]"
)
_LEADS_IN = re.compile(
    r"(?:\s*\b(?:any|an?|known|prior|history|of|on|diagnosed|with|other|evidence|signs?|take|use)\b)*"
)
_WORDS_IN_ITEM = 3
_SELF = re.compile(r"(?i)\b(?:I|me|myself|patient|pt)\b|\bmy\b(?! own)")
_NOT_LONG_AGO = re.compile(
    r"(?i)\b(?:yesterday|today|this morning|last (?:night|week)|(?:hours?|days?|a week) ago|just)\b"
)


def _runs_to(sentence: Sentence, cue: Found, named: Named) -> bool:
    """Whether only a list stands between a cue and the name."""
    if cue.cue.direction == "backward":
        return bool(re.fullmatch(r"(?: (?:\w+|@),?){0,2} ?", gap := sentence.gap(named.end, cue.start))) and (
            "@" not in gap or " and " in gap
        )
    gap = _LEADS_IN.sub("", sentence.gap(cue.end, named.start), count=1)
    items = re.split(r",(?: or)?| (?:or|nor) (?:any |an? |history of )*|/", gap)
    is_one_list = len(items) == 1 or bool(re.search(r"\bn?or\b|/", sentence.text[cue.end :])) or len(items) > 2
    return is_one_list and not any(_SAYS_MORE.search(item) or len(item.split()) > _WORDS_IN_ITEM for item in items)


def _is_reached(sentence: Sentence, named: Named, meaning: Meaning) -> bool:
    before = (each for each in sentence.before(named) if each.cue.direction == "forward")
    after = (each for each in sentence.after(named) if each.cue.direction == "backward")
    return any(each.cue.means == meaning and _runs_to(sentence, each, named) for each in (*before, *after))


def is_denied(sentence: Sentence, named: Named) -> bool:
    """As in "no asthma or heart block", "not pregnant", and "I had glaucoma, they thought, but they ruled it out"."""
    nearest = next(iter(sentence.before(named)), None)
    is_next_to = nearest and re.fullmatch(r" (?:\w+ly |an? )?", sentence.text[nearest.end : named.start])
    if nearest and is_next_to and nearest.cue.means == Meaning.NEGATION:
        return True
    if re.match(r"-free\b|:? \(?(?:no|none|negative)\)?(?:[,.;]|$)", sentence.text[named.end :]):
        return True
    later = (
        each
        for each in sentence.meaning(Meaning.LACK)
        if each.start > named.end and " it " in sentence.text[each.start : each.end]
    )
    cleared = any(not any(named.end <= other.start < each.start for other in sentence.conditions) for each in later)
    return cleared or _is_reached(sentence, named, Meaning.LACK)


def is_given_up(sentence: Sentence, named: Named) -> bool:
    """A drug that was stopped only days ago is still in the body."""
    is_lately = named.thing.is_drug and _NOT_LONG_AGO.search(sentence.text)
    return not is_lately and _is_reached(sentence, named, Meaning.FORMER)


def is_a_relatives(sentence: Sentence, named: Named) -> bool:
    """Whether a relative is the last person whom the sentence has named before it."""
    for cue in sentence.meaning(Meaning.RELATIVE):
        if cue.cue.direction == "backward":
            if named.end <= cue.start and _runs_to(sentence, cue, named):
                return True
        elif cue.start < named.end and not _SELF.search(sentence.text, cue.end, max(cue.end, named.start)):
            return True
    return False
