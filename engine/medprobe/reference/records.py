"""A node's mapping to a reference concept, as a run stores it."""

from typing import Literal

from typing_extensions import TypedDict

# "name", "synonym" and "id" are look-ups; "judge" and "user" are decisions; the last two leave a node unmapped.
MappedBy = Literal["name", "synonym", "id", "judge", "user", "judge_none", "none"]


class Concept(TypedDict):
    id: str
    name: str
    # The cosine of a candidate's embedding.
    score: float | None


class NodeMapping(TypedDict):
    text: str
    concept: Concept | None
    by: MappedBy
    # The synonym that matched.
    via: str | None
    candidates: list[Concept]
