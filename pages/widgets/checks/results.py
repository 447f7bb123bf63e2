"""The results of every registered check. One without a widget of its own is shown as in the exported report."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from medprobe.checks.base import Check
from medprobe.checks.metrics import all_measures, figures_of
from medprobe.checks.registry import COMENTION, PATHS, TERMS, all_checks
from medprobe.claims import Claim
from medprobe.records import Run
from medprobe.report.numbers import out_of, percent, scaled, share_detail
from medprobe.report.sections import Block, Chart, Pubmed, Quotes, Section, Table
from medprobe.report.style import PLOTLY_CONFIG
from medprobe.stats.intervals import share
from pages.widgets.checks.comention import evidence_panel
from pages.widgets.checks.paths import path_panel, reference_report
from pages.widgets.checks.terms import terms_report
from pages.widgets.shared.safe_text import plain

Sections = dict[str, Callable[[Run], None]]

_OF_RUN: Sections = {TERMS.name: terms_report, PATHS.name: reference_report}
_OF_CLAIM: dict[str, Callable[[Run, Claim], None]] = {COMENTION.name: evidence_panel, PATHS.name: path_panel}


def check_sections() -> Sections:
    """By title."""
    return {check.title: _OF_RUN.get(check.name) or partial(_section, check) for check in all_checks()}


def section_tabs(run: Run, sections: Sections, key: str) -> None:
    """Only the open tab is drawn."""
    for tab, show in zip(st.tabs(list(sections), key=key, on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab:
                show(run)


def claim_results(run: Run, claim: Claim) -> None:
    """What each check found about one claim."""
    for check in all_checks():
        if check.name in _OF_CLAIM:
            _OF_CLAIM[check.name](run, claim)
            continue
        for heading, cell in check.cells_of(claim).items():
            if cell is not None:
                st.markdown(f"**{plain(heading)}:** {plain(_cell(cell))}")


def figure_metrics(run: Run, labels: dict[str, str]) -> None:
    """The run's figures for these measures, each under the label given."""
    figures, measures = figures_of(run), all_measures()
    for key, label in labels.items():
        measure, value, below = measures[key], "not checked", None
        meaning = f"{measure.meaning} {measure.caveat}"
        if figure := figures.get(key):
            value = ("at least " if figure.at_least else "") + scaled(figure.value, measure.scale)
            if figure.k is not None and figure.n:
                k, n = int(figure.k), int(figure.n)
                below = out_of(k, n) + ("" if figure.chance is None else f", chance {percent(figure.chance)}")
                meaning += f" {share_detail(share(k, n))}."
        st.metric(plain(label), value, below, "off", delta_arrow="off", help=plain(meaning), width="content")


def frame_of(table: Table) -> dict[str, list[object]]:
    """For `st.dataframe`."""
    return {heading: [_cell(row.get(heading)) for row in table.rows] for heading in table.columns}


def _cell(value: object) -> object:
    if isinstance(value, Quotes):
        return str(value)
    return ", ".join(value.pmids) if isinstance(value, Pubmed) else value


def _section(check: Check[Any, Any], run: Run) -> None:
    report = check.report_of(run)
    blocks = [] if report is None else Section(check.title, check.section(run, report)).shown
    if not blocks:
        st.caption("This check comes later." if run.info.state == "running" else "This check has no results here.")
    for place, block in enumerate(blocks):
        _block(block, f"section.{check.name}.{place}")


def _block(block: Block, key: str) -> None:
    if isinstance(block, str):
        st.markdown(plain(block))
    elif isinstance(block, Table | Chart):
        with st.expander(plain(block.title), expanded=not block.folded):
            if isinstance(block, Chart):
                st.plotly_chart(block.figure, config=PLOTLY_CONFIG, key=key)
            else:
                st.dataframe(frame_of(block), hide_index=True, placeholder="")
                st.caption(plain(block.note))
