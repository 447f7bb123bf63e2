"""One clause while it is being read, and the links that it has given so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from medprobe.extraction.answers.cues import (
    Cue,
    Role,
)
from medprobe.extraction.answers.links import Frame, Link
from medprobe.extraction.answers.naming.names import Name
from medprobe.extraction.answers.scope import Scope
from medprobe.extraction.answers.sentences.grammar import Clause


@dataclass(slots=True)
class Draft:
    clause: Clause
    scope: Scope
    links: list[Link] = field(default_factory=list)
    # What the clause leaves open for the list or the words after it.
    opens: tuple[Frame, ...] = ()
    read_to: int = 0

    @property
    def text(self) -> str:
        return self.clause.text

    def take(self, frame: Frame, members: Sequence[Name]) -> bool:
        links = self.scope.links(self.scope.within(frame), members)
        self.links += links
        for group in self.clause.groups:
            group.used |= bool(links) and any(name is member for name in group.names for member in members)
        return bool(links)

    def next(self, position: int) -> Cue | None:
        return next((cue for cue in self.clause.cues if cue.start >= position), None)

    def before(self, cue: Cue) -> Cue | None:
        return next((each for each in reversed(self.clause.cues) if each.end <= cue.start), None)

    def next_verb(self, position: int) -> int:
        return next((cue.start for cue in self.clause.verbs if cue.start >= position), len(self.text))

    def end_of_list(self, position: int, role: Role) -> int:
        """A list runs to the next cue, but past "drugs such as", which only sorts it."""
        cues = (cue for cue in self.clause.cues if cue.start >= position)
        stops = (cue for cue in cues if cue.form == "verb" or cue.role not in (role, Role.TREATMENT))
        return next((cue.start for cue in stops), len(self.text))


def conditions(names: Sequence[Name]) -> tuple[Name, ...]:
    return tuple(name for name in names if name.is_condition)


def treatments(names: Sequence[Name]) -> tuple[Name, ...]:
    return tuple(name for name in names if name.is_treatment)
