"""A table in an answer. A row is read as an item, and each further cell as an item under it, labelled by its column."""

from collections.abc import Sequence
from dataclasses import replace

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import placeless
from medprobe.extraction.answers.labels import frame_under, read_label
from medprobe.extraction.answers.links import DOUBTED
from medprobe.extraction.answers.passages import Passages
from medprobe.extraction.answers.preparing.excerpts import Excerpt
from medprobe.parsing.cues import Meaning

Row = Sequence[Excerpt]
# A cell this short, such as "Avoid", speaks of its whole row.
_WORDS_IN_VERDICT = 4


def read_table(passages: Passages, rows: Sequence[Row], context: Context) -> None:
    if all(not row[0] or row[0].text.isdigit() for row in rows[1:]):
        rows = [row[1:] for row in rows if len(row) > 1]
    if not rows:
        return
    is_turned = sum(bool(passages.names_in(cell)) for cell in rows[0][1:]) > 1 and len(set(map(len, rows))) == 1
    header, *body = list(zip(*rows, strict=True)) if is_turned else rows
    frames = [passages.peek(title).opens for title in header]
    # A table that gives each drug's uses offers none of them for the section's condition.
    has_uses = any(frame and frame.meaning == Meaning.TREATMENT and not frame.lists_agents for frame in frames)
    first = None if has_uses or is_turned else frame_under(passages.peek(header[0], context), context)
    for row in body:
        _read_row(passages, header, row, replace(context, frame=first))


def _read_row(passages: Passages, header: Row, row: Row, context: Context) -> None:
    verdicts = (cell for cell in row[1:] if len(cell.text.split()) <= _WORDS_IN_VERDICT)
    if context.offers and any(passages.peek(cell).gist.objects for cell in verdicts):
        context = replace(context, frame=DOUBTED)
    context, names = read_label(passages, row[0], Excerpt(), context, is_leaf=False)
    for title, cell in zip(header[1:], row[1:], strict=False):
        frame = frame_under(passages.peek(title, context), context)
        # Without a cue of its own, a column can only give more of the row's drugs, such as their class.
        is_shared = frame is context.frame
        column = replace(context, frame=None if is_shared and not context.offers else frame)
        if "brand" not in title.text.lower():
            _, said = passages.read(cell, column if is_shared else replace(column, label=()), is_item=True)
            if column.offers and not any(name.is_treatment for name in names):
                drugs = placeless(name for name in said.gist.leading if name.is_treatment)
                context = replace(context, drugs=drugs or context.drugs, subject=drugs or context.subject)
