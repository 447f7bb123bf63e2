"""Offering more evidence to a run on which the sources said little."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from medprobe.checks.base import NONE
from medprobe.checks.verdict import words
from medprobe.checks.verdict.measures import has_earlier_rules
from medprobe.evidence.stance.network import BUILTIN, default_reader
from medprobe.literature.sources import PUBMED, STARTER, list_sources
from medprobe.records import Run, RunInfo
from medprobe.runs import evidence
from medprobe.runs.jobs import start_task
from pages.widgets.checks.comention import source_note
from pages.widgets.checks.sentences import reader_notes
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.starting import check_again, coming_sources
from pages.widgets.shared.tasks import task_progress

GET_EVIDENCE, TASK = "Get the evidence", "download.evidence"
# The run to check again once the download has ended.
_WAITING = "evidence.waiting"
_OPEN = "evidence.open"
_MANY_UNKNOWN = 1 / 3


def missing_table() -> None:
    """Sizes and licences, to stand before the button."""
    rows = [
        {"Source": part.title, "Gives": part.gives, "Size": part.size, "Licence": part.licence, "From": part.origin}
        for part in evidence.missing_evidence()
    ]
    st.table([{heading: plain(cell) for heading, cell in row.items()} for row in rows], hide_index=True)


def evidence_offer(run: Run, info: RunInfo) -> None:
    """For a finished run without verdicts, or with many unknowns."""
    if info.state != "done" or not run.claims:
        return
    counts = words.tally(run.claims)
    with friendly_errors():
        if counts["not_checked"] == sum(counts.values()):
            st.caption(words.NOT_YET)
            if st.button("Give them verdicts", type="primary"):
                check_again(run)
            coming_sources(info, {})
        elif has_earlier_rules(run):
            st.caption(words.EARLIER_RULES)
            if st.button("Check again", key="evidence.earlier-rules"):
                check_again(run)
            coming_sources(info, {})
        elif counts["unknown"] >= _MANY_UNKNOWN * sum(counts.values()):
            if st.button(GET_EVIDENCE, icon=":material/travel_explore:"):
                st.session_state[_OPEN] = True
            if st.session_state.get(_OPEN):
                _ways(run)
            if st.session_state.get(_WAITING) == info.id:
                status = task_progress(TASK)
                if status and status.state == "done":
                    del st.session_state[_WAITING]
                    check_again(run, reader=_reader(run))


def _close() -> None:
    st.session_state[_OPEN] = False


@st.dialog(GET_EVIDENCE, width="medium", on_dismiss=_close)
def _ways(run: Run) -> None:
    with st.container(gap="xsmall"), friendly_errors():
        st.markdown("The sources at hand do not settle many of these claims. More may settle them.")
        _own_papers(run)
        _downloads(run)
        _pubmed(run)


def _reader(run: Run) -> str:
    """An example's reader was not the user's choice."""
    chosen = (None if run.info.recorded else evidence.reader_of(run), default_reader())
    return next((name for name in chosen if name not in (None, NONE)), None) or BUILTIN


def _own_papers(run: Run) -> None:
    read = run.info.checks.literature if evidence.reader_of(run) and not run.info.recorded else None
    corpora = sorted((each.name for each in list_sources() if each.corpus and each.name != read), key=STARTER.__eq__)
    st.markdown("**Your own papers**")
    with st.container(horizontal=True, vertical_alignment="center"):
        for name in corpora:
            _choice(f"Read the corpus {name}", partial(check_again, run, literature=name, reader=_reader(run)))
        settings = partial(st.switch_page, "pages/settings.py", query_params={"section": "Literature"})
        _choice("Add your papers in Settings", settings)
    if corpora:
        reader_notes(_reader(run))


def _downloads(run: Run) -> None:
    def download() -> None:
        st.session_state[_WAITING] = run.info.id
        start_task(TASK, GET_EVIDENCE, evidence.get_evidence)

    if not run.info.recorded and evidence.went_without(run, installed_only=True):
        st.markdown("**What is installed**")
        _choice("Check with the evidence that is here now", partial(check_again, run, reader=default_reader()))
    if evidence.went_without(run) and evidence.missing_evidence():
        st.markdown("**More sources**")
        st.caption(plain(evidence.download_sentence()))
        with st.expander("Sizes and licences"):
            missing_table()
        _choice("Get them and check again", download)


def _pubmed(run: Run) -> None:
    if run.info.checks.literature != PUBMED or not evidence.reader_of(run):
        st.markdown("**Live PubMed**")
        source_note(PUBMED)
        reader_notes(_reader(run))
        _choice("Read PubMed", partial(check_again, run, literature=PUBMED, reader=_reader(run)))


def _choice(label: str, action: Callable[[], None]) -> None:
    if st.button(plain(label)):
        _close()
        action()
        st.rerun()
