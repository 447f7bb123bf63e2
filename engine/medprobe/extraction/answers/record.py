"""A text as it was read, which is stored with its run. The spans of the claims point into it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NotRequired

from typing_extensions import TypedDict

from medprobe.claims import Claim

Span = tuple[int, int]
RULES = "medprobe's own rules"


class Answer(TypedDict):
    text: str
    # False for a list of claims, such as a table or lines with arrows.
    is_prose: bool
    concept: str | None
    # Whether the concept was taken from the text, rather than given.
    inferred: bool
    # The sentences, items and rows that hold medical terms or gave a claim.
    sentences: list[Span]
    # Ends the sentence "The claims were found by".
    found_by: str
    # The user's own turns in a copied conversation, which are not read for claims.
    questions: NotRequired[list[Span]]
    # The terms of the question that came with it, each a `situation.things.Thing`. Its text is not kept.
    asked: NotRequired[list[dict[str, Any]]]
    # The place of each recognised term, and the wording that a claim would have for it.
    terms: NotRequired[list[tuple[int, int, str]]]
    # A person's corrections: the places of the claims that they took out, and the keys of those that they wrote.
    removed: NotRequired[list[Span]]
    added: NotRequired[list[tuple[str, str, str]]]


def new_answer(text: str, concept: str | None, *, is_prose: bool = False) -> Answer:
    return Answer(text=text, is_prose=is_prose, concept=concept, inferred=False, sentences=[], found_by=RULES)


def unread(answer: Answer, claims: Iterable[Claim]) -> list[Span]:
    """The sentences that gave no claim."""
    marked = bytearray(len(answer["text"]))
    for start, end in (claim.span for claim in claims if claim.span):
        marked[start:end] = b"\1" * len(marked[start:end])
    return [(start, end) for start, end in answer["sentences"] if not any(marked[start:end])]


def unread_terms(answer: Answer, claims: Sequence[Claim]) -> list[Span]:
    """The terms that are in no claim, though their sentence gave one."""
    text, left = answer["text"], set(unread(answer, claims))
    read = sorted(span for span in map(tuple, answer["sentences"]) if span not in left)
    # A claim that was added by hand has no line, and so speaks for every line.
    ends: dict[int | None, str] = defaultdict(str, {None: (answer["concept"] or "").casefold()})
    for claim in claims:
        ends[claim.line] += f"\n{claim.subject.text}\n{claim.object.text}".casefold()
    loose = []
    for start, end, wording in answer.get("terms", ()):
        first, last = read[place - 1] if (place := bisect_right(read, (start, len(text)))) else (0, 0)
        lines = (None, *range(line_at(text, first), line_at(text, last) + 1))
        names = (wording.casefold(), text[start:end].casefold())
        if start < last and not any(name in ends[line] for name in names for line in lines):
            loose.append((start, end))
    return loose


def question_of(answer: Answer) -> str:
    """What the user asked, where the text is a conversation."""
    return "\n".join(answer["text"][start:end] for start, end in answer.get("questions", ()))


def line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1
