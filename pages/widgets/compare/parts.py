"""Charts and tables as the Compare page shows them."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import streamlit as st

from medprobe.report.style import PLOTLY_CONFIG

if TYPE_CHECKING:
    import plotly.graph_objects as go

_MOST_ROWS_UNSCROLLED = 25


def chart(figure: "go.Figure | None", key: str) -> None:
    if figure is not None:
        st.plotly_chart(figure, config=PLOTLY_CONFIG, key=f"compare.chart.{key}")


def table(title: str, rows: Sequence[dict[str, Any]], percent: Collection[str] = ()) -> None:
    """Rows under a heading, or nothing without rows. Columns that are empty throughout are left out."""
    if not rows:
        return
    filled = [name for name in dict.fromkeys(name for row in rows for name in row) if _has_values(rows, name)]
    fractions = [name for name in filled if any(isinstance(r.get(name), float) and r[name] % 1 for r in rows)]
    formats = {name: st.column_config.NumberColumn(format="%.3f") for name in fractions}
    formats |= {name: st.column_config.NumberColumn(format="%.1f%%") for name in percent}
    st.subheader(title, anchor=False)
    st.dataframe(
        [{name: _cell(row.get(name), name in percent) for name in filled} for row in rows],
        hide_index=True,
        column_config=formats,
        placeholder="–",
        height="content" if len(rows) <= _MOST_ROWS_UNSCROLLED else 500,
    )


def _cell(value: Any, as_percent: bool) -> Any:
    # Streamlit's own percent format cuts digits off instead of rounding.
    return value * 100 if as_percent and value is not None else value


def _has_values(rows: Sequence[dict[str, Any]], name: str) -> bool:
    return any(row.get(name) not in (None, "") for row in rows)
