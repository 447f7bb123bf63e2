"""A text as it was read, which is stored with its run. The spans of the claims point into it."""

from collections.abc import Iterable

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


def new_answer(text: str, concept: str | None, *, is_prose: bool = False) -> Answer:
    return Answer(text=text, is_prose=is_prose, concept=concept, inferred=False, sentences=[], found_by=RULES)


def unread(answer: Answer, claims: Iterable[Claim]) -> list[Span]:
    """The sentences that gave no claim."""
    spans = [claim.span for claim in claims if claim.span]
    return [(start, end) for start, end in answer["sentences"] if not any(a < end and start < b for a, b in spans)]


def line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1
