"""The sentences of a reference text or a paper that hold two terms."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from medprobe.evidence.texts.topics import LONGEST, Quote
from medprobe.literature.mentions import Form, Text, Wording, words_of
from medprobe.literature.passages import passage_of, split_sentences
from medprobe.literature.records import Record
from medprobe.parsing.abbreviations import abbreviates

_DEFINED = re.compile(r"\(([A-Za-z0-9-]{2,10})[),;]")
_LONGEST_NAME = 120


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A sentence, with the two terms as it writes them."""

    quote: Quote
    terms: tuple[str, str]
    # Of its paper; a reference text has neither.
    title: str | None = None
    study: str = ""


def _terms(sentence: str, first: Wording, second: Wording) -> tuple[str, str] | None:
    """The two mentions that stand closest."""
    if len(sentence) > LONGEST or (passage := passage_of(Record(sentence, ""), first, second)) is None:
        return None
    marks = passage.sentences[0].highlights if passage.same_sentence else ()
    pairs = [(one, other) for one in marks for other in marks if (one[2], other[2]) == ("subject", "object")]
    if not pairs:
        return None
    one, other = min(pairs, key=lambda pair: max(pair)[0] - min(pair)[1])
    return sentence[one[0] : one[1]], sentence[other[0] : other[1]]


def in_texts(quotes: Iterable[Quote], first: Wording, second: Wording) -> Iterator[Excerpt]:
    for quote in quotes:
        if terms := _terms(quote.text, first, second):
            yield Excerpt(quote, terms)


def _with_short_forms(wording: Wording, abstract: str) -> Wording:
    """An abstract that writes "heart failure (HF)" goes on to conclude about "HF"."""
    short = []
    for found in _DEFINED.finditer(abstract):
        before = words_of(abstract[max(0, found.start() - _LONGEST_NAME) : found.start()])
        for (_, end), words in Text(before).spans(wording.forms).items():
            if end == len(before.split()) and abbreviates(found[1], " ".join(words)):
                short.append(Form(tuple(words_of(found[1]).split()), cased=True))
    return wording._replace(forms=(*wording.forms, *short), weak=())


def in_paper(record: Record, source: str, first: Wording, second: Wording) -> Iterator[Excerpt]:
    """Its findings first, which stand at the end."""
    if record.retracted or (passage := passage_of(record, first, second)) is None:
        return
    first, second = (_with_short_forms(wording, record.abstract) for wording in (first, second))
    url = f"https://doi.org/{record.doi}" if record.doi and not record.pmid else None
    for sentence in (*reversed(split_sentences(record.abstract)), record.title):
        if terms := _terms(sentence, first, second):
            yield Excerpt(Quote(sentence, source, url, record.pmid), terms, record.title, passage.label)
