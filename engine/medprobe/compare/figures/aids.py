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
_LABEL_WIDTH = 44
# For the words to the right of the plot, in letters' heights.
_ROOM_BESIDE = 12


def aid_figure(effects: Sequence[AidEffect], text_size: int = 15) -> go.Figure | None:
    """Each effect with its interval, in percentage points, and beside it the two scores and "open book"."""
    if not effects:
        return None
    marks, notes, ends = [], [], [0.0]
    place = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 12, "align": "left", "showarrow": False}
    for row, (effect, sentence) in enumerate(zip(effects, aid_words.sentences(effects), strict=True)):
        found, (colour, symbol) = effect.difference, _LOOKS[effect.outcome]
        value, low, high = (None if each is None else 100 * each for each in (found.value, found.low, found.high))
        ends += filter(None, (value, low, high))
        marks.append(
            go.Scatter(
                x=[value],
                y=[row],
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": text_size + 2},
                error_x=style.error_bars([(value, low, high)], colour, 2.5),
                **hover([style.wrap(sentence, 60)]),
            )
        )
        gap = aid_words.points(found.value) + ", open book" * effect.open_book
        text = f"<b>{gap}</b><br>{style.escape(aid_words.scores(effect))}"
        notes.append(place | {"y": row, "text": text, "font": {"size": text_size}})
    names = ["<br>".join(style.wrap(line, _LABEL_WIDTH) + " " for line in label) for label in aid_words.labels(effects)]
    room = max(5.0, 0.08 * (max(ends) - min(ends)))
    layout = style.base_layout(
        height=90 + max(100, 52 * len(effects)),
        showlegend=False,
        margin={"t": 10, "r": _ROOM_BESIDE * text_size},
        xaxis={
            "title": {"text": "Percentage points gained with the aid"},
            "range": [min(ends) - room, max(ends) + room],
            "zeroline": True,
            "zerolinecolor": style.CHANCE,
            "zerolinewidth": 2,
        },
        yaxis=named_rows(names, text_size) | {"ticktext": names},
        annotations=notes,
    )
    return go.Figure(marks, layout)
