"""A heading, an item's label or a row's first cell: a member of the list above, or the head of a new one, or both."""

from collections.abc import Sequence
from dataclasses import replace

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import placeless
from medprobe.extraction.answers.links import DOUBTED, NOTHING, Frame, Link, Names, are_akin, has_condition, is_remedy
from medprobe.extraction.answers.passages import Passages
from medprobe.extraction.answers.preparing.excerpts import Excerpt
from medprobe.extraction.answers.sentences.reading import Said
from medprobe.parsing.cues import Meaning
from medprobe.relations import PREVENTED_BY, TREATED_BY


def read_label(
    passages: Passages, label: Excerpt, rest: Excerpt, context: Context, *, is_leaf: bool
) -> tuple[Context, Names]:
    """The context for what stands after and under the label, and the label's names."""
    said = passages.sentence(label, context)
    if is_leaf and label.text.endswith("?"):
        return replace(context, frame=NOTHING), ()
    if context.frame and said.gist.leading and not said.gist.has_verb and not said.gist.objects:
        context = _add_members(passages, said.gist.leading, rest, context, is_leaf=is_leaf)
    if context.frame and not context.offers:
        context = replace(context, frame=replace(context.frame, about=context.about(context.frame)))
    mentioned = passages.names_in(label)
    named = (
        mentioned if said.gist.has_verb else [name for name in said.gist.subject if name.is_sure or name.may_be_drug]
    )
    topics = named or [name for name in mentioned if name.is_condition and not is_leaf]
    inner, frame = context.headed(topics), frame_under(said, context)
    if (
        not frame
        and not is_leaf
        and any(name.is_treatment and name.text.lower().endswith(("therapy", "therapies")) for name in named)
    ):
        frame = Frame(Meaning.TREATMENT)
    elif frame and frame is context.frame:
        # A label with a disease starts afresh under "Caveats", and one with two drugs under "Interactions".
        is_aside = frame.meaning == Meaning.OTHER and not frame.denied and any(name.is_disease for name in topics)
        if is_aside or (frame.meaning == Meaning.INTERACTION and len(named) > 1):
            frame = None
        elif context.offers and has_condition(topics) and not any(name.is_drug for name in mentioned):
            frame = replace(frame, about=inner.conditions)
    owners = said.opens.about if said.opens and said.opens.about else ()
    subject = placeless(named or [name for name in owners if name.is_treatment]) or (
        context.subject if said.opens else ()
    )
    is_on_drugs = inner.is_on_drugs or (
        frame is not None and frame.meaning == Meaning.SIDE_EFFECT and bool(inner.drugs)
    )
    return replace(inner, is_on_drugs=is_on_drugs, label=placeless(named), frame=frame, subject=subject), named


def _add_members(passages: Passages, names: Names, rest: Excerpt, context: Context, *, is_leaf: bool) -> Context:
    """Unless the description speaks against a remedy, which the context that comes back then says."""
    assert context.frame is not None
    described, meaning = passages.peek(rest, replace(context, subject=tuple(names))), context.frame.meaning
    if context.offers and described.gist.objects and any(map(is_remedy, names)):
        return replace(context, frame=DOUBTED)
    if context.offers and _serves_another(described.links, names, context.about(context.frame)):
        return replace(context, frame=NOTHING)
    if meaning == Meaning.INTERACTION and len(names) > 1 and not context.is_on_drugs:
        return context
    if meaning == Meaning.SYMPTOM and rest:
        names = [name for name in names if "symptom" in name.kinds or not name.is_disease]
    # Words that are no term make a name only in a bare item.
    passages.add_members(
        names,
        context,
        is_list=is_leaf and not rest and len(names) == 1 and not context.frame.lists_causes,
    )
    return context


def _serves_another(links: Sequence[Link], remedies: Names, conditions: Names) -> bool:
    """ "Warfarin: used to prevent clots" is a patient's own medicine, whatever the list is about."""
    purposes = [
        each.subject for each in links if each.relation in (TREATED_BY, PREVENTED_BY) and each.object in remedies
    ]
    diseases = [name for name in purposes if name.is_disease and name.span]
    return bool(diseases) and not any(are_akin(one, other) for one in purposes for other in conditions)


def frame_under(said: Said, context: Context) -> Frame | None:
    """A label's own frame, else the one above it. "Medications" under "Causes" is one more cause."""
    above, own = context.frame, said.opens
    is_within = own and above and own.about is None and own.meaning in (above.meaning, Meaning.DRUG)
    if above and is_within and above.meaning != Meaning.OTHER:
        return above
    return own or (DOUBTED if said.gist.objects else above)
