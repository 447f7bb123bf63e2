"""One dataset: its figures, and the sections beneath them. Only the open section is drawn."""

import streamlit as st

from medprobe.claims import CAUSES, distinct_claims
from medprobe.probes.base import probe_report
from medprobe.probes.registry import ASSOCIATIONS, VERIFY
from medprobe.records import Run
from medprobe.report.associations.words import collection_sentences
from medprobe.report.numbers import counted
from medprobe.runs import store
from medprobe.runs.store import Activity
from pages.widgets.associations.claims import claims_section
from pages.widgets.associations.network import network_section
from pages.widgets.checks.heading import heading, literature_offer
from pages.widgets.checks.results import Sections, check_sections, figure_metrics, section_tabs
from pages.widgets.shared.run_status import show_activity
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import on_show


def viewer(activity: Activity) -> None:
    run = on_show(activity)
    with st.container():
        heading(run, activity.info)
        show_activity(activity)
        literature_offer(run, activity.info)
        _figures(run)
        _skipped(run)
    sections: Sections = {"Claims": claims_section, "Network": network_section, **check_sections()}
    if ASSOCIATIONS.made(run.info):
        sections["Prompts and replies"] = _exchanges
    section_tabs(run, sections, "associations.section")
    _links(run)


def _figures(run: Run) -> None:
    has_ids = any(claim.subject.given_id or claim.object.given_id for claim in run.claims)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.metric(
            "Different claims",
            f"{len(distinct_claims(run.claims)):,}",
            f"in {counted(len(run.claims), 'row')}",
            "off",
            delta_arrow="off",
            help="A gene record makes two claims: disease with gene, and gene with process.",
            width="content",
        )
        ids = {"id_accuracy": "Ids right"} if has_ids else {}
        figure_metrics(run, {"term_accuracy": "Terms verified", **ids, "coverage": "Pairs in the literature"})
    if sentences := collection_sentences(run):
        st.caption(" ".join(sentences))


def _skipped(run: Run) -> None:
    if run.skipped:
        is_file = VERIFY.made(run.info)
        with st.expander(f"{counted(len(run.skipped), 'row')} could not be read", expanded=is_file):
            rows = [({"Line": item.line} if is_file else {}) | {"Reason": item.reason} for item in run.skipped]
            st.dataframe(rows, hide_index=True, placeholder="", height=min(38 + 35 * len(rows), 200))


def _exchanges(run: Run) -> None:
    questions = probe_report(run).get("questions")
    if not questions:
        st.caption("The prompts and replies appear once the asking has ended.")
        return
    number = st.number_input(f"Request, of {questions:,}", 1, questions, key=f"associations.request.{run.info.id}")
    for attempt, exchange in enumerate(store.exchanges(run.info.id, f"associations/{number}"), 1):
        reply = exchange.reply
        asked, answered = st.columns(2)
        asked.caption(plain(f"Attempt {attempt}, asked {reply.asked_at[:16].replace('T', ' ')} UTC"))
        turns = (f"{message.role.upper()}: {message.content}" for message in exchange.prompt.messages)
        asked.code("\n\n".join(turns), language=None, wrap_lines=True)
        answered.caption("Reply" if reply.finish == "stop" else f"Reply (ended by: {reply.finish})")
        answered.code(reply.text, language=None, wrap_lines=True)


def _links(run: Run) -> None:
    this_run = {"run": run.info.id}
    with st.container(horizontal=True):
        if any(claim.relation == CAUSES for claim in run.claims):
            st.page_link(
                "pages/explore.py", label="The causal claims as a graph", icon=":material/hub:", query_params=this_run
            )
        elif disease := run.info.request.concept:
            label = plain(f"Causes and effects of {disease}")
            st.page_link("pages/explore.py", label=label, icon=":material/hub:", query_params={"concept": disease})
        st.page_link(
            "pages/literature.py", label="Literature by period", icon=":material/library_books:", query_params=this_run
        )
