"""The chart of what aids changed."""

from collections.abc import Sequence

import plotly.graph_objects as go

from medprobe.compare import aid_words
from medprobe.compare.aids import AidEffect
from medprobe.compare.figures.layout import hover, named_rows
from medprobe.display import style

_LOOKS = {
    "helps": (style.GREEN, "triangle-right"),
    "harms": (style.VERMILION, "triangle-left"),
    "undecided": (style.GREY, "circle"),
}
_LABEL_WIDTH = 52
# The mean width of a letter as a share of its size.
_LETTER = 0.56


def aid_figure(effects: Sequence[AidEffect], text_size: int = 15) -> go.Figure | None:
    """Each effect with its interval, in percentage points, and beside it the two scores and "open book"."""
    if not effects:
        return None
    labels, found = aid_words.labels(effects), [effect.difference for effect in effects]
    marks = [
        go.Scatter(
            x=[each.value],
            y=[row],
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": text_size + 2},
            error_x=style.error_bars([(each.value, each.low, each.high)], colour, 2.5),
            **hover([style.wrap(aid_words.sentence(effect, label), 60)]),
        )
        for row, (effect, each, label) in enumerate(zip(effects, found, labels, strict=True))
        for colour, symbol in [_LOOKS[effect.outcome]]
    ]
    beside = [(aid_words.points(e.difference.value), aid_words.scores(e), ", open book" * e.open_book) for e in effects]
    place = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 8, "showarrow": False, "font": {"size": text_size}}
    notes = [
        place | {"y": row, "text": f"<b>{gap}</b> ({style.escape(scores)})<b>{book}</b>"}
        for row, (gap, scores, book) in enumerate(beside)
    ]
    ends = [0.0, *(end for each in found for end in (each.value, each.low, each.high) if end is not None)]
    room = max(0.05, 0.08 * (max(ends) - min(ends)))
    layout = style.base_layout(
        height=110 + max(100, 44 * len(effects)),
        showlegend=False,
        margin={"t": 10, "r": round(max(len("".join(parts)) + 4 for parts in beside) * text_size * _LETTER)},
        xaxis={
            "title": {"text": "With the aid minus without"},
            "tickformat": "+~%",
            "range": [min(ends) - room, max(ends) + room],
            "zeroline": True,
            "zerolinecolor": style.CHANCE,
            "zerolinewidth": 2,
        },
        yaxis=named_rows(labels, text_size) | {"ticktext": [style.wrap(label, _LABEL_WIDTH) + " " for label in labels]},
        annotations=notes,
    )
    return go.Figure(marks, layout)
