"""What the text around a sentence lends it."""

from dataclasses import dataclass, replace

from medprobe.extraction.answers.grammar.names import Name, is_vague, placeless
from medprobe.extraction.answers.links import REMEDIES, Frame, Names, has_condition
from medprobe.parsing.cues import Meaning


@dataclass(frozen=True, slots=True)
class Context:
    # What a claim that names no condition, or no drug, is about.
    conditions: tuple[Name, ...] = ()
    drugs: tuple[Name, ...] = ()
    # What a differential diagnosis would explain.
    complaints: tuple[Name, ...] = ()
    # Which of the two the section is about, as its heading or label says.
    is_on_drugs: bool = False
    is_on_condition: bool = False
    # Whether a heading above, or this very paragraph, names the condition.
    is_near: bool = False
    # Whether no sentence has come since the label.
    follows_label: bool = False
    # From the heading or lead-in above.
    frame: Frame | None = None
    # From the sentence or label before: what "it" would mean, and what "these include" would continue.
    subject: tuple[Name, ...] = ()
    carried: Frame | None = None

    @property
    def offers(self) -> bool:
        """Whether it is within a list of remedies."""
        return self.frame is not None and self.frame.meaning in REMEDIES and self.frame.lists_agents

    def about(self, frame: Frame) -> tuple[Name, ...]:
        """The end that the frame leaves unsaid."""
        if frame.about is not None:
            return frame.about
        if (
            self.frame
            and self.frame.about
            and frame.meaning == Meaning.CAUSE
            and self.frame.meaning in (Meaning.CAUSE, Meaning.DIFFERENTIAL)
            and frame.lists_agents
            and self.frame.lists_agents
        ):
            return self.frame.about
        is_disease = self.is_on_condition and any(name.is_disease for name in self.conditions)
        # A bare list of drugs may be a patient's own, for any number of conditions.
        if frame.meaning in (Meaning.DRUG, Meaning.OFFER) and not (
            self.is_near or is_disease or (self.offers and frame is not self.frame)
        ):
            return ()
        if frame.meaning == Meaning.DIFFERENTIAL:
            return self.complaints
        if frame.meaning == Meaning.CAUSE and frame.lists_agents:
            return self.conditions or self.complaints
        if frame.meaning == Meaning.COMPLICATION:
            return self.drugs if self.is_on_drugs else self.conditions
        if frame.meaning == Meaning.CAUSE and not frame.lists_agents:
            return self.subject
        return self.conditions if frame.lists_agents and frame.meaning != Meaning.INTERACTION else self.drugs

    def headed(self, names: Names) -> "Context":
        """Under a heading or label with these names."""
        turned = self.turned_to(names)
        is_on_drugs = not any(name.is_condition for name in names) and (
            self.is_on_drugs or any(name.is_treatment for name in names)
        )
        is_on_condition = self.is_on_condition or any(name.is_condition for name in names)
        return replace(
            turned,
            is_on_drugs=is_on_drugs,
            is_on_condition=is_on_condition,
            is_near=self.is_near or has_condition(names),
        )

    def turned_to(self, names: Names) -> "Context":
        """With these names as what is now spoken of."""
        names = placeless(name for name in names if name.is_sure or name.may_be_drug)
        conditions = tuple(name for name in names if (name.is_condition or name.is_state) and not is_vague(name))
        drugs = tuple(name for name in names if name.is_treatment or name.may_be_drug)
        return replace(
            self, conditions=conditions or self.conditions, drugs=drugs or (() if conditions else self.drugs)
        )
