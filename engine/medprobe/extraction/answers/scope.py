"""What the text around a sentence lends it, and what the sentence gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from medprobe.extraction.answers.cues import Role
from medprobe.extraction.answers.links import Frame, Link, link
from medprobe.extraction.answers.naming.names import Name


@dataclass(frozen=True, slots=True)
class Scope:
    # What a claim that names no disease, or no drug, is about.
    condition: Name | None = None
    drugs: tuple[Name, ...] = ()
    # From the headings and lead-ins above.
    frames: tuple[Frame, ...] = ()
    # From the sentence before: what "they may include" would continue, and what "it" would mean.
    topic: Frame | None = None
    subject: tuple[Name, ...] = ()
    # Under an item that is itself the claim, further names mostly describe it.
    is_explaining: bool = False

    def has(self, *roles: Role) -> bool:
        return any(frame.role in roles for frame in self.frames)

    @property
    def is_on_treatment(self) -> bool:
        if self.frames:
            return self.has(Role.TREATMENT) and not any(frame.denied for frame in self.frames)
        return self.topic is not None and self.topic.role == Role.TREATMENT and not self.topic.denied

    def about(self, frame: Frame) -> tuple[Name, ...]:
        if frame.about:
            return frame.about
        if frame.role in (Role.SIDE_EFFECT, Role.CONTRAINDICATION, Role.TREATED):
            return self.drugs
        return (self.condition,) if self.condition else self.drugs if frame.role == Role.EFFECT else ()

    def within(self, frame: Frame) -> Frame:
        """A frame that is about nothing takes the subject of the heading above, if the role is the same."""
        above = next((each for each in self.frames if each.role == frame.role), None)
        return replace(frame, about=above.about) if above and not frame.about else frame

    def links(self, frame: Frame, members: Sequence[Name]) -> list[Link]:
        """Each member, and each example of it, with each thing that the frame is about."""
        about = [each for name in self.about(frame) for each in (name, *name.examples) if each.is_sure]
        every = [each for name in members for each in (name, *name.examples)]
        # The words to mark are those that set this claim apart from its neighbours.
        is_concept = all(self.condition and name.key == self.condition.key for name in every)
        marks_about = frame.about and (is_concept or len(about) > len(every))
        pairs = ((one, member) for member in every for one in about)
        found = (link(frame, one, member, (one.span if marks_about else None) or member.span) for one, member in pairs)
        return [each for each in found if each]


@dataclass(slots=True)
class Said:
    """What a sentence states, and what it leaves open for the list or the words after it."""

    links: list[Link] = field(default_factory=list)
    opens: tuple[Frame, ...] = ()
    topic: Frame | None = None
    subject: tuple[Name, ...] = ()
    # The names that it opens with, where no cue has placed them and nothing denies them.
    leading: tuple[Name, ...] = ()
    # Whether it has no verb, like an item of a list.
    is_list: bool = False
