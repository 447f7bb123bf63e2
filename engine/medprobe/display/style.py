"""The look that every chart shares.

Backgrounds are transparent and text has no colour of its own, so one figure suits the light theme, the dark theme and
an exported page.
"""

import html
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from medprobe.stats.intervals import Share

# Okabe and Ito's colours, which stay apart under every common form of colour blindness.
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
YELLOW = "#F0E442"
ORANGE = "#E69F00"
VERMILION = "#D55E00"
PINK = "#CC79A7"
GREY = "#8A8F98"
# Darker than vermilion, for harm alone.
CRIMSON = "#C2184A"

PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, GREY)
# Paired with the palette, so that colour is never the only cue.
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "triangle-down")
PATTERNS = ("", "/", ".", "x", "\\", "-", "+")

# For text on a light plate, in either theme.
INK = "#1A1C20"
# For saved pictures, which cannot use the dashboard's own font.
PAPER_FONT = "Arial, Helvetica, sans-serif"
CHANCE = GREY
GRID = "rgba(138, 143, 152, 0.25)"
TRANSPARENT = "rgba(0, 0, 0, 0)"

_PIECE = re.compile(r"[^-_/:]*[-_/:]+|[^-_/:]+")

PLOTLY_CONFIG: dict[str, Any] = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["lasso2d", "select2d", "autoScale2d", "zoomIn2d", "zoomOut2d", "sendChartToCloud"],
    "toImageButtonOptions": {"format": "png", "scale": 3},
}


def colour(index: int) -> str:
    """The colour of the `index`th series."""
    return PALETTE[index % len(PALETTE)]


def ink_on(fill: str) -> str:
    """The colour of text on a plate of this colour."""
    return "#FFFFFF" if fill in (BLUE, VERMILION, CRIMSON) else INK


def symbol(index: int) -> str:
    """The marker of the `index`th series."""
    return SYMBOLS[index % len(SYMBOLS)]


def bar(fill: str, pattern: str) -> dict[str, Any]:
    """The marker of a bar with this colour and hatching."""
    return {"color": fill, "pattern": {"shape": pattern, "fillmode": "overlay", "fgopacity": 0.3, "solidity": 0.2}}


def series_bar(index: int) -> dict[str, Any]:
    """The marker of the `index`th series' bars."""
    return bar(colour(index), PATTERNS[index % len(PATTERNS)])


def error_bars(
    intervals: Iterable[tuple[float | None, float | None, float | None]], colour: str = GREY, thickness: float = 1.5
) -> dict[str, Any]:
    """From each mark's value, low and high. A mark without an interval gets no bar."""
    arms = [
        (None, None) if value is None or low is None or high is None else (max(0, value - low), max(0, high - value))
        for value, low, high in intervals
    ]
    return {
        "visible": any(below is not None for below, _ in arms),
        "arrayminus": [below for below, _ in arms],
        "array": [above for _, above in arms],
        "color": colour,
        "thickness": thickness,
        "width": 2 * thickness,
    }


def share_bars(shares: Sequence[Share], colour: str = GREY) -> dict[str, Any]:
    """The error bars of shares."""
    return error_bars(((share["value"], share["low"], share["high"]) for share in shares), colour)


def escape(text: str) -> str:
    """Keep text as text in Plotly, which reads some HTML tags, `%{...}` in templates and `$...$` as mathematics."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def wrap(text: str, width: int) -> str:
    """Escaped text broken into lines, as Plotly never wraps by itself.

    A name stays whole if it fits on a line. A longer one breaks after its hyphens, slashes and the like.
    """
    lines: list[str] = []
    for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False):
        lines.append("")
        for piece in _PIECE.findall(line) if len(line) > width else [line]:
            if len(lines[-1] + piece) <= width:
                lines[-1] += piece
            else:
                lines += textwrap.wrap(piece, width)
    return "<br>".join(escape(line) for line in lines if line)


def base_layout(title: str | None = None, height: int = 380, **overrides: Any) -> dict[str, Any]:
    """Keyword arguments for `Figure(layout=...)` or `update_layout`. `title` is escaped; dicts are merged in."""
    axis = {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True}
    layout: dict[str, Any] = {
        "height": height,
        "paper_bgcolor": TRANSPARENT,
        "plot_bgcolor": TRANSPARENT,
        "colorway": list(PALETTE),
        "font": {"size": 14},
        "margin": {"l": 10, "r": 10, "t": 80 if title else 40, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": {"text": ""}},
        "xaxis": axis,
        "yaxis": axis,
    }
    if title:
        layout["title"] = {"text": escape(title), "x": 0, "xref": "container", "xanchor": "left", "pad": {"l": 8}}
    for key, value in overrides.items():
        mergeable = isinstance(value, dict) and isinstance(layout.get(key), dict)
        layout[key] = layout[key] | value if mergeable else value
    return layout
