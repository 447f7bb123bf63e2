"""Charts and tables as the Compare page shows them."""

from collections.abc import Collection, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import streamlit as st

from medprobe.compare import words
from medprobe.compare.records import Comparison
from medprobe.display import numbers
from medprobe.display.style import PLOTLY_CONFIG
from pages.widgets.shared.safe_text import plain

if TYPE_CHECKING:
    import plotly.graph_objects as go

# All pairs of five models.
_MOST_SENTENCES = 10
_MOST_ROWS_UNSCROLLED = 25
# Past this, writing each cell keeps the page waiting, so numbers are shown as they are.
_MOST_CELLS_WRITTEN = 30_000


def chart(figure: "go.Figure | None", key: str, *, camera: bool = True) -> None:
    """A chart without a heading gets no `camera`, since its picture would not say what it shows."""
    if figure is not None:
        config = PLOTLY_CONFIG if camera else PLOTLY_CONFIG | {"displayModeBar": False}
        st.plotly_chart(figure, config=config, key=f"compare.chart.{key}")


def show_warnings(comparison: Comparison) -> None:
    if text := "  \n".join(map(plain, comparison.warnings)):
        if comparison.credit:
            st.caption(text)
        else:
            st.warning(text, icon=":material/warning:")


def pair_sentences(comparison: Comparison, measure: str) -> None:
    """Each pair's outcome; of many pairs, only the first that are decided."""
    place = {summary.model: rank for rank, summary in enumerate(words.ranked(comparison, measure))}
    differences = sorted(comparison.differences_of(measure), key=lambda d: (d.group, sorted((place[d.a], place[d.b]))))
    shown = differences
    if len(differences) > _MOST_SENTENCES:
        shown = [difference for difference in differences if words.ordered_pair(difference)][:_MOST_SENTENCES]
    st.markdown("\n".join(f"- {plain(words.sentence(comparison, difference))}" for difference in shown))
    if len(shown) < len(differences):
        st.caption(f"The table under Differences has all {len(differences):,} pairs.")
    if hint := words.correction_hint(comparison, measure):
        st.caption(hint)


def table(title: str, rows: Sequence[dict[str, Any]], percent: Collection[str] = ()) -> None:
    """Rows under a heading, or nothing without rows. Columns that are empty throughout are left out."""
    if not rows:
        return
    filled = [name for name in dict.fromkeys(name for row in rows for name in row) if _has_values(rows, name)]
    # Loaded only now, so that the chart above does not wait for it.
    import pandas as pd

    frame = pd.DataFrame(rows, columns=filled)
    # Written so, numbers read as they do elsewhere and still sort as numbers.
    writers: Any = {name: numbers.percent if name in percent else numbers.cell for name in frame.select_dtypes(float)}
    st.subheader(title, anchor=False)
    st.dataframe(
        frame.style.format(writers, na_rep=numbers.MISSING) if writers and frame.size <= _MOST_CELLS_WRITTEN else frame,
        hide_index=True,
        placeholder=numbers.MISSING,
        height="content" if len(rows) <= _MOST_ROWS_UNSCROLLED else 500,
    )


def text_table(title: str, rows: Sequence[dict[str, str]]) -> None:
    """Rows that are only read. A browser takes a second to load the grid of `table`, which also cuts long cells."""
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    lines = ("".join(f"<td>{escape(cell)}</td>" for cell in row.values()) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    st.subheader(title, anchor=False)
    st.html(f'<div class="text-table" tabindex="0"><table><tr>{head}</tr>{body}</table></div>')


def _has_values(rows: Sequence[dict[str, Any]], name: str) -> bool:
    return any(row.get(name) not in (None, "") for row in rows)
