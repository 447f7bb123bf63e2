"""Tables that describe drugs or symptoms row by row, or compare diseases column by column."""

import re
from dataclasses import replace

from medprobe.extraction.answers.cues import Role, cues_in
from medprobe.extraction.answers.excerpts import Excerpt, joined
from medprobe.extraction.answers.items import NOTHING, RETRACTS, Items, as_owner
from medprobe.extraction.answers.links import Frame
from medprobe.extraction.answers.scope import Said, Scope
from medprobe.extraction.answers.sentences.brackets import Sentences

_COLUMN_OF_KINDS = re.compile(r"(?i)\b(?:class(?:es)?|categor(?:y|ies)|group|type)\b")
_COLUMN_OF_NAMES = re.compile(r"(?i)\b(?:examples?|names?|brands?|generic)\b")
_COLUMN_OF_USES = re.compile(r"(?i)\b(?:purpose|uses?|used|indications?|treats)\b")


def read_table(items: Items, rows: list[list[Excerpt]], scope: Scope) -> None:
    header, *body = rows
    if not re.search(r"[^\W\d_]", "".join(row[0].text for row in body)):
        header, *body = (row[1:] or row for row in rows)
    topics = [Sentences(items.names).read(cell, scope) for cell in header]
    compares = any(
        topic.is_list and topic.leading[:1] and topic.leading[0].standing != "phrase" for topic in topics[1:]
    )
    for row in body:
        start = len(items.links)
        items.sentences.append(joined(row))
        if compares:
            _compared(items, row, topics, scope)
        elif (
            not _column(items, header[0], scope)
            and (asked := _column(items, row[0], scope))
            and not items.names.sure(row[0])
        ):
            for sentence in (sentence for cell in row[1:2] for sentence in cell.sentences()):
                items.rest(sentence, asked, (), is_retracted=bool(RETRACTS.search(sentence.text)))
        else:
            _described(items, row, header, scope)
        items.settle(start)


def _compared(items: Items, row: list[Excerpt], topics: list[Said], scope: Scope) -> None:
    """Each column is about its own disease or drug, and each row about one topic or symptom."""
    for topic, cell in zip(topics[1:], row[1:], strict=False):
        if cell and (owned := as_owner([name for name in topic.leading if name.is_sure], replace(scope, frames=()))):
            frames = tuple(replace(frame, about=()) for frame in scope.frames if frame.role == Role.SYMPTOM)
            inner = replace(
                owned, frames=frames or ((Frame(Role.SYMPTOM),) if owned.condition != scope.condition else ())
            )
            start = len(items.links)
            sentences = list(cell.sentences())
            inner = items.labelled(row[0], sentences[0], inner, (), is_item=True)
            for sentence in sentences[1:]:
                inner = items.plain(sentence, inner)
            items.links[start:] = [
                each if each.span and each.span[0] >= cell.span[0] else replace(each, span=cell.span)
                for each in items.links[start:]
            ]


def _described(items: Items, row: list[Excerpt], header: list[Excerpt], scope: Scope) -> None:
    """The first cell is an item, and each further one says what its column's heading asks."""
    listed = _column(items, header[0], scope) or scope
    is_retracted = any(RETRACTS.search(cell.text) and len(cell.text.split()) > 1 for cell in row[1:])
    inner = items.labelled(row[0], Excerpt(), replace(listed, frames=()) if is_retracted else listed, (), is_item=True)
    if not inner.subject and listed.frames:
        inner = replace(inner, is_explaining=False)
    for heading, cell in zip(header[1:], row[1:], strict=False):
        own = _column(items, heading, inner)
        if own is None and _COLUMN_OF_USES.search(heading.text) and inner.drugs:
            own = replace(inner, frames=(Frame(Role.TREATED),), is_explaining=False)
        elif own is None:
            lists = _COLUMN_OF_NAMES.search(heading.text) or _COLUMN_OF_KINDS.search(heading.text)
            own = replace(inner, frames=listed.frames if lists else ())
        if is_retracted:
            own = replace(own, frames=tuple(frame for frame in own.frames if frame.role != Role.TREATMENT))
        for sentence in cell.sentences():
            after = items.rest(sentence, own, (), is_retracted=bool(RETRACTS.search(sentence.text)))
            inner = inner if _COLUMN_OF_KINDS.search(heading.text) else replace(inner, drugs=after.drugs)


def _column(items: Items, heading: Excerpt, scope: Scope) -> Scope | None:
    said = Sentences(items.names).read(heading, replace(scope, subject=()))
    if not said.opens or not any(cue.form == "noun" for cue in cues_in(heading.text.lower())):
        return None
    frames = items.frames(heading, said, scope, is_heading=False)
    # Beside a drug, "Effect" is what it is given for.
    frames = NOTHING if frames[0].role == Role.EFFECT and scope.drugs else frames
    return replace(scope, frames=frames, is_explaining=False)
