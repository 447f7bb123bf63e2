"""A heading, an item's label or a row's first cell: a member of the list above, or the head of a new one, or both."""

from dataclasses import replace

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import placeless
from medprobe.extraction.answers.links import DOUBTED, NOTHING, Frame, Names, has_condition
from medprobe.extraction.answers.passages import Passages
from medprobe.extraction.answers.preparing.excerpts import Excerpt
from medprobe.extraction.answers.sentences import Said
from medprobe.parsing.cues import Meaning


def read_label(
    passages: Passages, label: Excerpt, rest: Excerpt, context: Context, *, is_leaf: bool
) -> tuple[Context, Names]:
    """The context for what stands after and under the label, and the label's names."""
    said = passages.sentence(label, context)
    if is_leaf and label.text.endswith("?"):
        return replace(context, frame=NOTHING), ()
    if context.frame and said.leading and not said.has_verb and not said.objects:
        described = passages.peek(rest, replace(context, subject=said.leading))
        if context.offers and described.objects:
            context = replace(context, frame=DOUBTED)
        # Words that are no term make a name only in a bare item, or before their description.
        is_name = not rest or (described.has_verb and not context.offers)
        # A pair under "Interactions" is left to its description, and a described disease is no symptom.
        is_pair = (
            context.frame
            and context.frame.meaning == Meaning.INTERACTION
            and len(said.leading) > 1
            and not context.frame.about
            and not context.is_on_drugs
        )
        is_entry = context.frame and context.frame.meaning == Meaning.SYMPTOM and rest
        members = [
            name
            for name in said.leading
            if not (is_pair or (is_entry and name.is_disease and "symptom" not in name.kinds))
        ]
        passages.add_members(members, context, is_list=is_leaf and is_name)
    if context.frame and not context.offers:
        context = replace(context, frame=replace(context.frame, about=context.about(context.frame)))
    mentioned = passages.names_in(label)
    named = mentioned if said.has_verb else [name for name in said.subject if name.is_sure or name.may_be_drug]
    topics = named or [name for name in mentioned if name.is_condition and not is_leaf]
    inner = context.headed(topics)
    frame = frame_under(said, context)
    # Under "Caveats", a label that names a condition starts afresh.
    if (
        frame == context.frame
        and frame
        and frame.meaning == Meaning.OTHER
        and not frame.denied
        and any(name.is_disease for name in topics)
    ):
        frame = None
    named = named or [name for name in (said.opens.about or () if said.opens else ()) if name.is_treatment]
    if frame and frame is context.frame and context.offers and has_condition(topics):
        frame = replace(frame, about=inner.conditions)
    if frame and frame.meaning == Meaning.INTERACTION and frame is context.frame and len(named) > 1:
        frame = None
    return replace(
        inner, follows_label=True, frame=frame, subject=placeless(named) or (context.subject if said.opens else ())
    ), named


def frame_under(said: Said, context: Context) -> Frame | None:
    """A label's own frame, else the one above it. "Medications" under "Causes" is one more cause."""
    above, own = context.frame, said.opens
    if (
        own
        and above
        and own.about is None
        and above.meaning != Meaning.OTHER
        and own.meaning in (above.meaning, Meaning.DRUG)
    ):
        return above
    return own or (DOUBTED if said.objects else above)
