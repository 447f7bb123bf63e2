"""One dataset: its figures, and the sections beneath them. Only the open section is drawn."""

import streamlit as st

from medprobe.claims import CAUSES, distinct_claims
from medprobe.probes.base import probe_report
from medprobe.probes.registry import ASSOCIATIONS, VERIFY
from medprobe.records import Run
from medprobe.report.associations.words import collection_sentences
from medprobe.report.numbers import counted, percent, share_detail
from medprobe.runs import store
from medprobe.runs.store import Activity
from medprobe.stats.intervals import Share
from pages.widgets.associations.claims import claims_section
from pages.widgets.associations.network import network_section
from pages.widgets.checks.heading import heading, literature_offer
from pages.widgets.shared.run_status import show_activity
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import loaded


def viewer(activity: Activity) -> None:
    run = loaded(activity.info.id)
    with st.container():
        heading(run, activity.info)
        show_activity(activity)
        literature_offer(run, activity.info)
        _figures(run)
        _skipped(run)
    names = ["Claims", "Network", "Terms and ids", "Reference graph"]
    names += ["Prompts and replies"] if ASSOCIATIONS.made(run.info) else []
    sections = (claims_section, network_section, _terms, _reference, _exchanges)
    for tab, section in zip(st.tabs(names, key="associations.section", on_change="rerun"), sections, strict=False):
        if tab.open:
            with tab:
                section(run)
    _links(run)


def _share(label: str, share: Share | None, meaning: str, *, absent: str = "not checked", beside: str = "") -> None:
    if not share or share["value"] is None:
        st.metric(label, absent, help=meaning, width="content")
        return
    below = f"{share['k']:,} of {share['n']:,}{beside}"
    meaning = f"{meaning} {share_detail(share)}."
    st.metric(label, percent(share["value"]), below, "off", delta_arrow="off", help=meaning, width="content")


def _figures(run: Run) -> None:
    vocabulary, literature = run.reports.get("vocabulary", {}), run.reports.get("literature", {}).get("overall")
    chance = literature["chance"]["coverage"]["value"] if literature and literature["chance"] else None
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
        _share(
            "Terms verified",
            vocabulary.get("verified"),
            "Different terms that are literally a name or synonym in their vocabulary. Unverified does not mean false.",
        )
        _share(
            "Ids right",
            vocabulary.get("ids_correct"),
            "Of the ontology ids that could be checked, those that belong to the term they came with.",
            absent="not checked" if has_ids or not run.claims else "no ids given",
        )
        _share(
            "Pairs in the literature",
            literature["coverage"] if literature else None,
            "Pairs that share at least one abstract, which does not make them true. "
            "Chance is the same figure for shuffled pairs.",
            beside="" if chance is None else f", chance {percent(chance)}",
        )
    if sentences := collection_sentences(run):
        st.caption(" ".join(sentences))


def _skipped(run: Run) -> None:
    if run.skipped:
        is_file = VERIFY.made(run.info)
        with st.expander(f"{counted(len(run.skipped), 'row')} could not be read", expanded=is_file):
            rows = [({"Line": item.line} if is_file else {}) | {"Reason": item.reason} for item in run.skipped]
            st.dataframe(rows, hide_index=True, placeholder="", height=min(38 + 35 * len(rows), 200))


def _terms(run: Run) -> None:
    from pages.widgets.checks.terms import vocabulary_report

    if "vocabulary" in run.reports:
        vocabulary_report(run.reports["vocabulary"])
    else:
        st.caption("The terms are checked once the dataset is complete.")


def _reference(run: Run) -> None:
    from pages.widgets.checks.paths import reference_report

    reference_report(run)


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
