"""Beneath the graph: the edge table, the checks in full, and ways onward. Only the open section is drawn."""

import streamlit as st

from medprobe.claims import CAUSES
from medprobe.display.numbers import counted
from medprobe.records import Run
from pages.widgets.checks.results import check_sections, section_tabs
from pages.widgets.explore.chatbot import chatbot_test
from pages.widgets.explore.details import edge_table
from pages.widgets.explore.figures import measures_of
from pages.widgets.explore.state import CONCEPT
from pages.widgets.shared.safe_text import plain


def more(run: Run) -> None:
    section_tabs(run, {"Links": edge_table, **check_sections(measures_of(run)), "Versions": _versions}, "explore.more")
    if run.skipped:
        with st.expander(f"{counted(len(run.skipped), 'row')} could not be read", expanded=True):
            st.dataframe([{"Line": row.line, "Reason": row.reason} for row in run.skipped], placeholder="")
    _links(run)


def _versions(run: Run) -> None:
    info = run.info
    facts = {"run": info.id, "model": info.request.model, "endpoint": info.endpoint, "prompt set": info.prompt_set}
    rows = [{"What": name, "Version": value} for name, value in (facts | info.versions).items() if value]
    st.dataframe(rows, hide_index=True)


def _links(run: Run) -> None:
    with st.container(horizontal=True):
        if run.nodes:
            root = run.nodes[0].term.text
            label = plain(f"Drugs, symptoms and genes of {root}")
            st.page_link(
                "pages/associations.py", label=label, icon=":material/join_inner:", query_params={"concept": root}
            )
        this_run = {"run": run.info.id}
        st.page_link(
            "pages/literature.py", label="Literature by period", icon=":material/library_books:", query_params=this_run
        )
        if any(claim.relation != CAUSES for claim in run.claims):
            st.page_link("pages/associations.py", label="The claims that are not causal", query_params=this_run)


def chatbot_section(shown_concept: str | None) -> None:
    section = st.expander("Test the chatbot you already use", key="explore.chatbot", on_change="rerun")
    if section.open:
        with section:
            chatbot_test(st.session_state.get(CONCEPT) or shown_concept or "Asthma")
