"""What the text around a sentence lends it."""

from dataclasses import dataclass, replace

from medprobe.extraction.answers.grammar.names import Name, is_vague, placeless
from medprobe.extraction.answers.grammar.rows import Fits
from medprobe.extraction.answers.links import Frame, Names, has_condition, is_remedy
from medprobe.parsing.cues import Meaning


@dataclass(frozen=True, slots=True)
class Context:
    # What a claim that names no condition, or no drug, is about.
    conditions: tuple[Name, ...] = ()
    drugs: tuple[Name, ...] = ()
    # What a differential diagnosis would explain.
    complaints: tuple[Name, ...] = ()
    # What else the patient has, as in "gout in kidney disease": the likely reason to avoid a drug.
    beside: tuple[Name, ...] = ()
    # Whether the section is about its drugs, rather than its conditions.
    is_on_drugs: bool = False
    # Whether a heading above, this very paragraph or the opening of an article names the condition.
    is_near: bool = False
    # From the heading or lead-in above.
    frame: Frame | None = None
    # The names of the item's label.
    label: tuple[Name, ...] = ()
    # From the sentence before: what "it" would mean, and what "these include" would continue.
    subject: tuple[Name, ...] = ()
    carried: Frame | None = None
    # The treatments that an earlier sentence of the paragraph announced without naming them.
    announced: Frame | None = None

    @property
    def offers(self) -> bool:
        """Whether it is within a list of remedies."""
        return self.frame is not None and self.frame.offers

    def topic(self, fits: Fits) -> tuple[Name, ...]:
        """What "it" means where nothing nearer does."""
        first, second = (self.drugs, self.conditions) if self.is_on_drugs else (self.conditions, self.drugs)
        return tuple(filter(fits, first)) or tuple(filter(fits, second))

    def about(self, frame: Frame) -> tuple[Name, ...]:
        """The end that the frame leaves unsaid."""
        if frame.about is not None:
            # A list of diagnoses need not explain any one of many complaints.
            return () if frame.meaning == Meaning.DIFFERENTIAL and len(frame.about) > 2 else frame.about
        above = self.frame
        if above and above.about and frame.lists_causes and above.lists_causes and not has_condition(self.label):
            return above.about
        # A bare list of drugs may be a patient's own, for any number of conditions.
        is_offered = self.offers and above is not None and above.meaning == Meaning.TREATMENT
        if frame.meaning == Meaning.DRUG and not (self.is_near or is_offered):
            return ()
        if frame.meaning == Meaning.AVOIDANCE and frame.lists_agents and self.beside and not has_condition(self.label):
            return self.beside
        if frame.meaning == Meaning.DIFFERENTIAL:
            return self.complaints
        # A list of symptoms or causes under several conditions may be about any of them.
        if (frame.lists_causes or frame.lists_symptoms) and len(
            {name.concept or name.key for name in self.conditions}
        ) > 1:
            return ()
        if frame.lists_causes:
            return self.conditions or self.complaints
        if frame.meaning == Meaning.COMPLICATION:
            return self.drugs if self.is_on_drugs else self.conditions
        if frame.meaning == Meaning.CAUSE:
            return self.subject
        return self.conditions if frame.lists_agents and frame.meaning != Meaning.INTERACTION else self.drugs

    def headed(self, names: Names) -> "Context":
        """Under a heading or label with these names."""
        is_on_drugs = not has_condition(names) and (self.is_on_drugs or any(map(is_remedy, names)))
        return replace(self.turned_to(names), is_on_drugs=is_on_drugs, is_near=self.is_near or has_condition(names))

    def turned_to(self, names: Names) -> "Context":
        """With these names as what is now spoken of. "Pain" does not replace "hip pain"."""
        names = placeless(self._in_full(name) for name in names if name.is_sure or name.may_be_drug)
        conditions = tuple(name for name in names if (name.is_condition or name.is_state) and not is_vague(name))
        drugs = tuple(filter(is_remedy, names))
        kept = self.drugs if self.is_on_drugs or not conditions else ()
        return replace(self, conditions=conditions or self.conditions, drugs=drugs or kept)

    def _in_full(self, name: Name) -> Name:
        fuller = (each for each in self.conditions if each.text.lower().endswith(f" {name.text.lower()}"))
        return next(fuller, name)
