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
        passages.add_members(said.leading, context, is_list=is_leaf and is_name)
    if context.frame and not context.offers:
        context = replace(context, frame=replace(context.frame, about=context.about(context.frame)))
    mentioned = passages.names_in(label)
    named = mentioned if said.has_verb else [name for name in said.subject if name.is_sure or name.may_be_drug]
    topics = named or [name for name in mentioned if name.is_condition and not is_leaf]
    inner = context.headed(topics)
    frame = frame_under(said, context)
    if frame and frame is context.frame and context.offers and has_condition(topics):
        frame = replace(frame, about=inner.conditions)
    return replace(inner, frame=frame, subject=placeless(named) or (context.subject if said.opens else ())), named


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
