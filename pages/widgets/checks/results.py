"""The results of every registered check. One without a widget of its own is shown as in the exported report."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from medprobe.checks.base import Check
from medprobe.checks.metrics import all_measures, figures_of
from medprobe.checks.registry import COMENTION, FACTS, PATHS, SENTENCES, TERMS, VERDICT, all_checks
from medprobe.claims import Claim
from medprobe.display.numbers import out_of, percent, scaled, share_detail
from medprobe.display.sections import Block, Chart, Pubmed, Quotes, Section, Table
from medprobe.display.style import PLOTLY_CONFIG
from medprobe.records import Run
from medprobe.report.run_words import provenance
from medprobe.stats.intervals import share
from pages.widgets.checks.comention import evidence_panel
from pages.widgets.checks.heading import literature_offer
from pages.widgets.checks.paths import path_panel, reference_report
from pages.widgets.checks.terms import terms_report
from pages.widgets.checks.verdict import error_rates
from pages.widgets.shared.safe_text import plain

Sections = dict[str, Callable[[Run], None]]

PAPERS_MEASURES = "The papers' measures"
_OF_VERDICTS = (VERDICT.name, FACTS.name, SENTENCES.name)
_OF_PAPERS = (TERMS.name, COMENTION.name, PATHS.name)


def _further_checks() -> list[Check[Any, Any]]:
    return [check for check in all_checks() if check.name not in (*_OF_VERDICTS, *_OF_PAPERS)]


def check_sections(measures: dict[str, str]) -> Sections:
    """By title. `measures` has the labels of the papers' figures that suit this kind of run."""
    further: Sections = {check.title: partial(_section, check) for check in _further_checks()}
    return {"About the verdicts": _verdicts, **further, PAPERS_MEASURES: partial(_papers, measures)}


def _verdicts(run: Run) -> None:
    error_rates()
    for check in all_checks():
        if check.name in _OF_VERDICTS:
            st.markdown(f"##### {plain(check.title)}")
            _section(check, run)


def _papers(measures: dict[str, str], run: Run) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        figure_metrics(run, measures)
    st.caption(plain(f"These say nothing on whether a claim is right. {provenance(run)}"))
    literature_offer(run, run.info)
    paths = PATHS.report_of(run)
    for warning in paths.get("warnings", []) if paths else []:
        st.warning(plain(warning), icon=":material/info:")
    sections: Sections = {
        TERMS.title: terms_report,
        COMENTION.title: partial(_section, COMENTION),
        PATHS.title: reference_report,
    }
    section_tabs(run, sections, "papers.section")


def section_tabs(run: Run, sections: Sections, key: str) -> None:
    """Only the open tab is drawn."""
    for tab, show in zip(st.tabs(list(sections), key=key, on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab:
                show(run)


def claim_results(run: Run, claim: Claim) -> None:
    """What the checks found about one claim, apart from its verdict."""
    for check in _further_checks():
        for heading, cell in check.cells_of(claim).items():
            if cell is not None:
                st.markdown(f"**{plain(heading)}:** {plain(_cell(cell))}")
    papers = st.expander("Co-mention and reference path", key="papers.claim", on_change="rerun")
    if papers.open:
        with papers:
            evidence_panel(run, claim)
            path_panel(run, claim)


def _worded(run: Run, keys: Iterable[str]) -> Iterator[tuple[str, str, str | None, str]]:
    """Each measure's key, its value, the counts behind a share, and its meaning."""
    figures, measures = figures_of(run), all_measures()
    for key in keys:
        measure, value, counts = measures[key], "none yet" if run.info.state == "running" else "not checked", None
        meaning = f"{measure.meaning} {measure.caveat}"
        if figure := figures.get(key):
            value = ("at least " if figure.at_least else "") + scaled(figure.value, measure.scale)
            if figure.k is not None and figure.n:
                k, n = int(figure.k), int(figure.n)
                counts = out_of(k, n) + ("" if figure.chance is None else f", chance {percent(figure.chance)}")
                meaning += f" {share_detail(share(k, n))}."
        yield key, value, counts, meaning


def figure_metrics(run: Run, labels: Mapping[str, str]) -> None:
    """The run's figures for these measures, each under the label given."""
    for key, value, counts, meaning in _worded(run, labels):
        st.metric(plain(labels[key]), value, counts, "off", delta_arrow="off", help=plain(meaning), width="content")


def figure_line(run: Run, labels: Mapping[str, str], caveats: Mapping[str, str]) -> None:
    """The same on one small line."""
    spans = []
    for key, value, counts, meaning in _worded(run, labels if run.info.summary else ()):
        title, behind = escape(f"{meaning} {caveats.get(key, '')}"), f" ({counts})" if counts else ""
        spans.append(f'<span title="{title}">{escape(labels[key])} <b>{escape(value)}</b>{behind}</span>')
    st.html(f'<div class="figures">{"".join(spans)}&nbsp;</div>')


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
        show_block(block, f"section.{check.name}.{place}")


def show_block(block: Block, key: str) -> None:
    if isinstance(block, str):
        st.markdown(plain(block))
    elif isinstance(block, Table | Chart):
        with st.expander(plain(block.title), expanded=not block.folded):
            if isinstance(block, Chart):
                st.plotly_chart(block.figure, config=PLOTLY_CONFIG, key=key)
            else:
                st.dataframe(frame_of(block), hide_index=True, placeholder="")
                st.caption(plain(block.note))
