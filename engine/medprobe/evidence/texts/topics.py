"""Sentences of a page about one topic, each made to stand alone.

Such a page seldom repeats its topic's name. It is put in within square brackets, as an editor would in a quotation:
"Symptoms [of pneumonia] include … fever".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from medprobe.literature.passages import split_sentences
from medprobe.parsing.folding import fold

LONGEST = 450

_BULLET = re.compile(r"(?:^|(?<=\s))-\s+")
_PARAGRAPH = re.compile(r"\n\s*\n(?!\s*- )|(?<=\S) {7,}(?=[A-Z])")
_LEADS_A_LIST = re.compile(r"(?::|[a-z,])$")
_SAME_DISEASE = re.compile(
    r"\b[Tt]h(?:is|e) (?:condition|disorder|disease|syndrome)\b(?! of| called| known| that|[-'])"
)
_IT = re.compile(r"^It\b(?!'| (?:is|may be|can be) (?:\w+ )?(?:important|possible|\w*clear|\w*known|thought|hard)\b)")
_THEY = re.compile(r"^(?:They|These)(?= (?:\w+ ){0,2}include)")
_PATIENTS = re.compile(r"\b[Aa]ffected (?:individuals|people|children|infants|males|females)\b(?! with)")
_UNATTACHED = r"\b(?=:|$| (?:\w+ly |also |often |may |can |might )*(?:include|are|is|consist|involve))"
# What a page has sections on, with the word that joins each to the topic.
_ASPECTS = {
    "symptoms": (re.compile(rf"\b(?:symptoms?|signs|features){_UNATTACHED}", re.IGNORECASE), "of"),
    "complications": (re.compile(rf"\bcomplications{_UNATTACHED}", re.IGNORECASE), "of"),
    "causes": (re.compile(rf"\b(?:causes|common cause|risk factors){_UNATTACHED}", re.IGNORECASE), "of"),
    "treatment": (re.compile(rf"\b(?:treatments?|treatment options|medicines){_UNATTACHED}", re.IGNORECASE), "for"),
}
_OPENING_WORDS = 6
_SPLICE = " … "


@dataclass(frozen=True, slots=True)
class Quote:
    """A sentence, and where it stands."""

    text: str
    source: str
    url: str | None = None
    pmid: int | None = None
    # Whether the text comes with medprobe.
    bundled: bool = False
    # Whether its page is about one of the terms that were looked for.
    on_topic: bool = False
    # Where it stands, if we composed it. The source's own words need none.
    citation: str | None = None


def page_quote(sentence: str, source: str, url: str | None, *, bundled: bool = False, on_topic: bool = True) -> Quote:
    """For a sentence from `standing_alone`, whose brackets and ellipses mark what we changed."""
    citation = None
    if _SPLICE in sentence:
        lead = sentence.partition(_SPLICE)[0].lower()
        aspects = [aspect for aspect in _ASPECTS if lead.startswith(aspect)]
        citation = f"Listed under {aspects[0].capitalize()} in {source}" if aspects else f"Listed in {source}"
    elif "[" in sentence:
        citation = f"Adapted from {source}"
    return Quote(sentence, source, url, bundled=bundled, on_topic=on_topic, citation=citation)


def _sentences(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each sentence, with the items of the list that it introduces."""
    for paragraph in _PARAGRAPH.split(text):
        prose, *items = (split_sentences(" ".join(part.split())) for part in _BULLET.split(paragraph))
        # One dash is a dash.
        if len(items) > 1 and prose and _LEADS_A_LIST.search(prose[-1]):
            yield from ((sentence, []) for sentence in prose[:-1])
            yield prose[-1], [item[0] for item in items if item]
            yield from ((sentence, []) for item in items for sentence in item[1:])
        else:
            yield from ((sentence, []) for part in (prose, *items) for sentence in part)


def _with_topic(sentence: str, before: str, topic: str, section: str | None) -> str:
    if fold(topic) in fold(sentence):
        return sentence
    # "It" is the topic only while the sentences have been about nothing else.
    if _IT.match(sentence) and re.match(rf"\[?(?:an? |the )?{re.escape(topic)}", before, re.IGNORECASE):
        return f"[{topic}]{sentence[2:]}"
    if found := _SAME_DISEASE.search(sentence):
        return f"{sentence[: found.start()]}[{topic}]{sentence[found.end() :]}"
    for aspect, (pattern, joint) in _ASPECTS.items():
        if section not in (None, aspect):
            continue
        if (found := pattern.search(sentence)) and sentence.count(" ", 0, found.start()) <= _OPENING_WORDS:
            return f"{sentence[: found.end()]} [{joint} {topic}]{sentence[found.end() :]}"
        # After "Nausea can be among the symptoms of many conditions", "these" are the conditions.
        of_another = f"{aspect} {joint} " in before.lower() and fold(f"{aspect} {joint} {topic}") not in fold(before)
        if (found := _THEY.match(sentence)) and aspect in before.lower().split()[:_OPENING_WORDS] and not of_another:
            return f"[{aspect.capitalize()} {joint} {topic}]{sentence[found.end() :]}"
    if found := _PATIENTS.search(sentence):
        return f"{sentence[: found.end()]} [with {topic}]{sentence[found.end() :]}"
    return sentence


def standing_alone(text: str, topic: str, section: str | None = None) -> Iterator[str]:
    """The sentences of a text, and each item of a list with its lead.

    Within a `section` such as "treatment", only that aspect is the topic's: symptoms there may be a drug's.
    """
    before = ""
    for sentence, items in _sentences(text):
        before = _with_topic(sentence, before, topic, section)
        whole = [f"{before.rstrip(':')}{_SPLICE}{item}" for item in items] or [before]
        yield from (each for each in whole if len(each) <= LONGEST)
