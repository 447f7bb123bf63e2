"""Walks an answer's tree, and carries what a heading or lead-in says down to the items under it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import Name, placeless
from medprobe.extraction.answers.labels import read_label
from medprobe.extraction.answers.links import HEARSAY, REMEDIES, Frame, sure
from medprobe.extraction.answers.passages import Passages
from medprobe.extraction.answers.preparing.excerpts import Excerpt
from medprobe.extraction.answers.preparing.outline import Block, mark_of, split_label
from medprobe.extraction.answers.sentences.reading import Said
from medprobe.extraction.answers.tables import read_table
from medprobe.parsing.cues import Meaning


class Walk:
    """`is_notation` reads a line such as "a -> b", and says whether it was one."""

    def __init__(self, passages: Passages, is_notation: Callable[[Block, Context], bool]) -> None:
        self._passages, self._is_notation = passages, is_notation
        # The items of the list that has just ended, which "these" would mean.
        self._listed: list[Name] = []

    def read(self, blocks: Sequence[Block], context: Context) -> Frame | None:
        """Returns the frame of a closing lead-in, whose list must be the headings that come next."""
        # Among items that each name a disease, one that names none is not about the answer's.
        if context.frame and context.offers and not context.frame.about and sum(map(self._names_a_disease, blocks)) > 1:
            context = replace(context, conditions=())
        lead = closing = None
        for block in blocks:
            closing = None
            if block.kind == "question":
                context, lead = self._asked(block.content, context), None
            elif block.kind == "table":
                read_table(self._passages, block.rows, context)
            elif self._is_notation(block, context):
                self.read(block.children, context)
            elif block.kind == "paragraph":
                context, lead = self._paragraph(block, context)
                closing = lead if block.content.text.endswith(":") else None
            else:
                lead = self._item(block, replace(context, frame=lead or context.frame)) or lead
        return closing

    def _names_a_disease(self, block: Block) -> bool:
        title = block.content if block.kind == "heading" else split_label(block.content)[0]
        return block.kind != "paragraph" and any(name.is_disease for name in self._passages.names_in(title))

    def _asked(self, question: Excerpt, context: Context) -> Context:
        named = self._passages.names_in(question)
        conditions, drugs = [name for name in named if name.is_condition], [name for name in named if name.is_drug]
        return replace(
            context.headed([*conditions[:1], *drugs[:1]]), subject=placeless(named if len(named) == 1 else ())
        )

    def _paragraph(self, block: Block, context: Context) -> tuple[Context, Frame | None]:
        """The context for the next block, and the frame for the headings that follow in place of a list."""
        listed, self._listed = self._listed, []
        points_back = listed and block.content.text.startswith(("These", "All of these", "Any of these"))
        opening = replace(context, carried=None, subject=placeless(listed) if points_back else context.subject)
        after, said = self._passages.read(block.content, opening)
        leads_in = block.content.text.endswith(":")
        frame = _led_in(said, after) if leads_in else None if context.frame else _implied(said, after, block.children)
        if frame and frame.meaning == Meaning.DRUG and not (context.is_near or (said.opens and said.opens.about)):
            frame = replace(frame, about=())
        self.read(
            block.children,
            replace(after, frame=frame or context.frame, carried=None, subject=after.subject if leads_in else ()),
        )
        if not context.conditions and not context.is_on_drugs:
            context = replace(context, conditions=after.conditions)
        is_open = not block.children and (leads_in or bool(said.opens and said.opens.about))
        if (
            not block.children
            and after.carried
            and after.carried.meaning == Meaning.DIFFERENTIAL
            and after.carried.about
        ):
            frame, is_open = after.carried, True
        return replace(
            context, subject=context.subject if block.children else after.subject
        ), frame if is_open else None

    def _item(self, block: Block, context: Context) -> Frame | None:
        passages, context = self._passages, replace(context, carried=None, announced=None, label=())
        label, rest = split_label(block.content)
        if label and (said := passages.peek(label)).gist.has_verb and said.links:
            label, rest = Excerpt(), block.content
        if not label and (
            block.kind == "heading" or not (len(list(rest.sentences())) > 1 or passages.peek(rest).gist.has_verb)
        ):
            label, rest = rest, Excerpt()
        is_leaf = not block.children and block.kind != "heading"
        inner, names = read_label(passages, label, rest, context, is_leaf=is_leaf) if label else (context, ())
        after, said = passages.read(rest, inner, is_item=True)
        self._listed = [] if block.kind == "heading" else [*self._listed, *names]
        # What stands under a member, or under a whole sentence, describes it. Only remedies are named so.
        is_member = not label or any(name.standing == "known" and name.is_condition for name in names)
        is_inherited = inner.frame and context.frame and inner.frame.meaning == context.frame.meaning
        if rest.text.endswith(":") and (frame := _led_in(said, after)):
            inner = replace(after, frame=frame)
        elif is_member and is_inherited and not inner.offers and not (inner.frame and inner.frame.denied):
            inner = replace(inner, frame=None)
        elif (
            label
            and rest
            and inner.frame is not context.frame
            and not inner.offers
            and not mark_of(block.line)[0].strip()
        ):
            inner = context  # The bullets after a line "Signs: fever, rash" are no further signs.
        return self.read(block.children, inner if label else replace(after, frame=inner.frame, carried=None))


def _led_in(said: Said, context: Context) -> Frame | None:
    """The frame for a list after a colon."""
    return _bound(said.opens or (context.carried if said.gist.points_back else context.announced), context)


def _implied(said: Said, context: Context, items: Sequence[Block]) -> Frame | None:
    """The frame for a list that no colon announces. Labelled items may be anything, so they can only be remedies."""
    frame = context.announced or (context.carried if context.carried and not context.carried.offers else None)
    is_plain = said.opens and said.opens != HEARSAY and not (items and split_label(items[0].content)[0])
    is_offer = frame and frame.meaning in REMEDIES and frame.lists_agents and (frame.about is None or sure(frame.about))
    return _bound(frame, context) if is_offer or (is_plain and frame and frame.meaning not in REMEDIES) else None


def _bound(frame: Frame | None, context: Context) -> Frame | None:
    return replace(frame, about=context.about(frame) or None) if frame and frame.meaning != HEARSAY.meaning else frame
