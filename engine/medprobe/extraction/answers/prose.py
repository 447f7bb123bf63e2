"""The claims of an answer's prose, lists and tables."""

import re
from collections.abc import Collection, Iterator, Sequence

from medprobe.claims import MAX_TERM_LENGTH, Claim, Term
from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.pieces import Splitter
from medprobe.extraction.answers.links import Link
from medprobe.extraction.answers.notation import Notation
from medprobe.extraction.answers.passages import Passages
from medprobe.extraction.answers.preparing.outline import Block
from medprobe.extraction.answers.preparing.prepared import Prepared, is_english, prepare
from medprobe.extraction.answers.record import Answer, Span, line_at
from medprobe.extraction.answers.sections import Walk
from medprobe.extraction.answers.topics import opening_context
from medprobe.extraction.reading import Reading
from medprobe.parsing.cues import Meaning

_ARROW_IN_BRACKETS = re.compile(r"\([^()]*(?:→|->)")


def add_prose(reading: Reading, answer: Answer, text: str, lines: Collection[int], notation: Notation) -> None:
    """Read these lines of the text, and note in `answer` what it is about and where its medical terms stand."""

    def is_notation(block: Block, context: Context) -> bool:
        """In a list of drugs or symptoms an arrow only sets off a remark."""
        is_causal = not context.frame or context.frame.meaning in (Meaning.CAUSE, Meaning.COMPLICATION, Meaning.OTHER)
        is_plain = is_causal and not notation.in_list and not _ARROW_IN_BRACKETS.search(block.line.text)
        return is_plain and notation.add(block.line.number, block.line.text)

    if not is_english(text):
        return
    prepared, splitter, given = prepare(text, lines), Splitter(), answer["concept"]
    concept, context = opening_context(prepared, splitter, given)
    passages = Passages(splitter)
    Walk(passages, is_notation).read(prepared.blocks, context)
    links = sorted(passages.links, key=lambda each: each.span or (0, 0))

    # One wording for each condition, so that "HF" and "heart failure" make one node.
    conditions = (name for link in links for name in (link.subject, link.object) if name.is_condition)
    wordings = {name.key: name.text for name in reversed([*filter(None, [concept]), *conditions])}
    aliases = {alias.key: name for alias, name in passages.aliases}
    whole = {line for line in (claim.line for claim in reading.claims) if line}
    reading.claims += _claims(links, wordings, text)
    terms = {span: aliases.get(name.key, name) for span, name in sorted(splitter.terms.items())}
    answer["terms"] = [(*span, wordings.get(name.key, name.text)) for span, name in terms.items()]
    answer["sentences"] += [span for span in _medical(prepared, terms, links) if line_at(text, span[0]) not in whole]
    answer["concept"], answer["inferred"] = concept.text if concept else None, bool(concept) and not given
    answer["questions"] = prepared.questions


def _claims(links: Sequence[Link], wordings: dict[str, str], text: str) -> list[Claim]:
    """A line states a claim once."""
    claims: dict[object, Claim] = {}
    for each in links:
        subject, object_ = (
            Term(wordings.get(name.key, name.text)[:MAX_TERM_LENGTH]) for name in (each.subject, each.object)
        )
        claim = Claim(subject, each.relation, object_, line=each.span and line_at(text, each.span[0]), span=each.span)
        claims.setdefault((claim.key, claim.line), claim)
    return list(claims.values())


def _medical(prepared: Prepared, terms: dict[Span, Name], links: Sequence[Link]) -> Iterator[Span]:
    """The sentences that gave a claim or hold a term. A heading that only lends its names to claims is neither."""
    linked = {name.key for link in links for name in (link.subject, link.object)}
    marks = {link.span[0] for link in links if link.span}
    keys = {start: name.key for (start, _), name in terms.items()}
    for sentence, blocks in prepared.sentences():
        held = {keys[place] for place in sentence.places if place in keys}
        is_title = blocks[-1].kind == "heading" or sentence.text.endswith(":")
        if not marks.isdisjoint(sentence.places) or (held and not (is_title and held <= linked)):
            yield sentence.span
