"""Charts and tables as the Compare page shows them."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import streamlit as st

from medprobe.report import numbers
from medprobe.report.style import PLOTLY_CONFIG

if TYPE_CHECKING:
    import plotly.graph_objects as go

_MOST_ROWS_UNSCROLLED = 25
# Past this, writing each cell keeps the page waiting, so numbers are shown as they are.
_MOST_CELLS_WRITTEN = 30_000


def chart(figure: "go.Figure | None", key: str) -> None:
    if figure is not None:
        st.plotly_chart(figure, config=PLOTLY_CONFIG, key=f"compare.chart.{key}")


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


def _has_values(rows: Sequence[dict[str, Any]], name: str) -> bool:
    return any(row.get(name) not in (None, "") for row in rows)
