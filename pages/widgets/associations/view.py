"""One dataset: its figures, and the sections beneath them. Only the open section is drawn."""

import streamlit as st

from medprobe.checks.facts.words import MISSED, missed_note, missed_rows
from medprobe.checks.registry import FACTS
from medprobe.checks.verdict.words import lead_of
from medprobe.claims import CAUSES
from medprobe.display.numbers import counted
from medprobe.probes.base import probe_report
from medprobe.probes.registry import ASSOCIATIONS, VERIFY
from medprobe.records import Run, RunInfo
from medprobe.report.associations.words import collection_sentences
from medprobe.runs import store
from medprobe.runs.store import Activity
from pages.widgets.associations.claims import claims_section
from pages.widgets.associations.network import network_section
from pages.widgets.associations.state import linked_notice, pick_dataset
from pages.widgets.checks.evidence import evidence_offer
from pages.widgets.checks.heading import actions, notices, title_row
from pages.widgets.checks.history import earlier_notice
from pages.widgets.checks.results import Sections, check_sections, figure_line, section_tabs
from pages.widgets.checks.verdict import headline
from pages.widgets.shared.run_status import show_activity
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import on_show


def viewer(datasets: list[RunInfo], activity: Activity) -> None:
    run = on_show(activity)
    has_ids = any(claim.subject.given_id or claim.object.given_id for claim in run.claims)
    ids = {"id_accuracy": "Ids right"} if has_ids else {}
    measures = {"terms_recognised": "Terms recognised", **ids, "coverage": "Pairs in the literature"}
    with st.container(gap="xxsmall"):
        linked_notice(run.info.id)
        with title_row(run):
            pick_dataset(run.info.id, datasets)
            actions(run, activity.info)
        earlier_notice(activity.info)
        notices(run, activity.info)
        show_activity(activity)
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall"):
                headline(lead_of(run))
                figure_line(run, measures, {})
            evidence_offer(run, activity.info)
        _skipped(run)
    papers = {"term_accuracy": "Term accuracy"} | measures
    sections: Sections = {"Claims": claims_section, "Network": network_section, MISSED: _missed}
    sections |= check_sections(papers)
    if ASSOCIATIONS.made(run.info):
        sections["Prompts and replies"] = _exchanges
    section_tabs(run, sections, "associations.section")
    _links(run)


def _missed(run: Run) -> None:
    report = FACTS.report_of(run)
    if report and report["missed"]:
        st.caption(f"{missed_note(run.info.request)} A gap is not an error.")
        st.dataframe(missed_rows(report), hide_index=True)
    else:
        st.caption("No gap is known. Gaps are looked for once the claims about a disease have been checked.")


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
    st.caption(" ".join(collection_sentences(run)))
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
