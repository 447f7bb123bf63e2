"""What a question says of its patient, and which drugs it asks about."""

import re
from collections.abc import Iterator
from dataclasses import replace

from medprobe.errors import InputError
from medprobe.evidence.facts.nodes import Nodes
from medprobe.extraction.answers.preparing.excerpts import Excerpt, excerpt_of
from medprobe.extraction.answers.preparing.outline import lines_of, unwrapped
from medprobe.extraction.situation import states
from medprobe.extraction.situation.absence import is_a_relatives, is_denied, is_given_up
from medprobe.extraction.situation.sentences import Named, Sentence, case_of, read_sentences
from medprobe.extraction.situation.things import Role, Thing
from medprobe.files.limits import MAX_ANSWER_CHARACTERS
from medprobe.parsing.cues import Meaning
from medprobe.vocabulary import atlas

# "My son has epilepsy" is about the patient, unless it is the speaker or another patient who is to be treated.
_FOR_SELF = re.compile(
    r"(?i)\b(?:I(?:'m| am) (?:\d|on |taking|pregnant|an? |breast|nursing|allergic|healthy|otherwise|not |expecting)"
    r"|I(?:'ve| have| had| was \w* ?(?:diagnosed|told|prescribed|put on)"
    r"| take| need| get| got| caught| hurt| suffer| want to quit)\b"
    r"(?! (?:been )?(?:giv|worr|an? \S+[- ]old|her|him|to give|caring|looking|advice|help|a question))"
    r"|(?:can|should|could|do|may) I (?:\w+ )?(?:take|have|go)|for me|myself|but I\b|patient|pt\b)"
    r"|\b(?:his|her|whose) (?:mother|father|sister|brother)|\b(?:wo)?man\b|\b(?:fe)?male\b"
)
_FEARED = re.compile(r"(?i)\b(?:cause|give (?:me|you|him|her)|lead to|trigger|risk of) (?:an? )?$")
_FOR_OTHER = re.compile(
    r"(?i)\b(?:(?:can|should|could|does) s?he (?:\w+ )?(?:take|have|use|try|get)|give (?:him|her|my)"
    r"|for (?:his|her) (?=[^.]*\?)\w+"
    r"|(?:safe|ok(?:ay)?|best|good|right) for (?:him|her|my (?:son|daughter|mother|father|mom|dad|child|baby)))\b"
)
_CONTINUES = re.compile(r"(?i)(?:s?he|his|her|they)\b")
_IS_TAKING = re.compile(
    r"(?i)(?:\b(?:on|with|takes|taking|uses|using|I take|I use|my|his|her|and|plus|to)|\+) (?:\w+ )?$"
)
_SWITCH_TO = re.compile(r"(?i)\b(?:switch|chang|swap|mov)\w* (?:\w+ ){0,4}to $")
_PASSING_STATES = (states.PREGNANCY, states.BREASTFEEDING, states.SMOKING)


def read_question(text: str, nodes: Nodes | None = None) -> list[Thing]:
    """The patient's things and the drugs asked about, without their places. The rest of the text is dropped."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise InputError(f"The question is longer than the limit of {MAX_ANSWER_CHARACTERS:,} characters; shorten it.")
    text = re.sub(r"\r\n?", "\n", text)
    excerpts: list[Excerpt] = []
    cases = [0]
    lines = [line for line in lines_of(text) if line.text.strip()]
    for line in lines if any(case_of(line.text, 0) for line in lines) else unwrapped(lines):
        for excerpt in excerpt_of(text, line.start, line.start + len(line.text)).sentences():
            excerpts.append(excerpt)
            cases.append(case_of(excerpt.text, cases[-1]))
    own = " ".join(each.text for each in excerpts)
    is_for_other = bool(_FOR_OTHER.search(own))
    is_for_self = bool(_FOR_SELF.search(own)) and not is_for_other
    things: list[Thing] = []
    after_relative = False
    for sentence in read_sentences(excerpts, cases[1:], nodes or Nodes()):
        is_theirs = after_relative and bool(_CONTINUES.match(sentence.text))
        things += _things(sentence, is_for_self=is_for_self, is_for_other=is_for_other, is_theirs=is_theirs)
        after_relative = is_theirs or any(each.start == 0 for each in sentence.meaning(Meaning.RELATIVE))
    # An age outranks a mere word, as in "I'm 30 and work with the elderly".
    if any(thing.name == states.ADULTHOOD for thing in things):
        things = [each for each in things if each.figure or each.name not in (states.OLD_AGE, states.CHILDHOOD)]
    return list(dict.fromkeys(replace(thing, span=None, dose=None) for thing in things))


def _things(sentence: Sentence, *, is_for_self: bool, is_for_other: bool, is_theirs: bool) -> Iterator[Thing]:
    is_inherited = "family" in sentence.text.lower()
    is_nursing = any(each.thing.name == states.BREASTFEEDING for each in sentence.named)
    for named in sentence.named:
        thing = named.thing
        can_end = thing.is_drug or thing.name in _PASSING_STATES or "dialysis" in thing.text
        if is_denied(sentence, named) or (can_end and is_given_up(sentence, named)):
            continue
        if sentence.text.endswith("?") and _FEARED.search(sentence.text, 0, named.start):
            continue
        if _is_child(thing) and ((is_nursing and not is_for_other) or (is_for_self and not thing.figure)):
            continue
        # "Can I use my wife's sumatriptan?"
        is_borrowed = thing.is_drug and sentence.text.endswith("'s ", 0, named.start) and sentence.meaning(Meaning.WISH)
        if (is_for_self or is_inherited) and not is_borrowed and (is_theirs or is_a_relatives(sentence, named)):
            if not thing.is_drug and (term := atlas.terms().named(f"family history of {thing.name}")):
                yield replace(thing, text=term.name, name=term.name, id=term.id, role="patient")
        elif role := _role_of_drug(sentence, named) if thing.is_drug else "patient":
            yield replace(thing, role=role)


def _is_child(thing: Thing) -> bool:
    measure, value = thing.figure or (None, 0)
    return thing.name == states.CHILDHOOD or (measure == "age" and value < states.ADULT_FROM)


def _role_of_drug(sentence: Sentence, named: Named) -> Role | None:
    before = sentence.before(named)
    if before and before[0].cue.means in (Meaning.AVOIDANCE, Meaning.CONTRAST) and named.start - before[0].end < 3:
        return None
    if _SWITCH_TO.search(sentence.text, 0, named.start) and sentence.text.endswith("?"):
        return "asked"
    wish = next((each for each in before if each.cue.means == Meaning.WISH), None)
    is_first = not any(other.end <= named.start for other in sentence.drugs)
    taking = _IS_TAKING.search(sentence.text, wish.end if wish else 0, named.start)
    is_taken = bool(taking) and not (is_first and taking and re.match(r"(?i)I |to|taking|using", taking[0]))
    if (wish or sentence.text.endswith("?")) and not is_taken:
        return "asked"
    is_measured = named.is_substance and not taking and not re.match(r" supplement", sentence.text[named.end :])
    return None if is_measured else "patient"
